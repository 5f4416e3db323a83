#include "ui/document/instrument-words.h"

#include "ui/document/wording.h"

static char *describe_watches(SwoopInstrumentsModel *model, const GPtrArray *watches)
{
    guint traced = 0, polled = 0, count = watches->len;
    SWOOP_FOR_POINTERS (const SwoopWatch, watch, watches) {
        SwoopWatchMethod method = swoop_instruments_model_method(model, watch);
        traced += method == SWOOP_WATCH_TRACED;
        polled += method == SWOOP_WATCH_POLLED;
    }
    GString *text = g_string_new(((const SwoopWatch *)watches->pdata[0])->type->name);
    if (count > 1)
        g_string_printf(text, "%u values", count);
    if (traced == count)
        g_string_append(text, " · Every write is traced");
    else if (polled == count)
        g_string_append(text, " · Polled, so brief values may be missed");
    else if (traced + polled == count)
        g_string_append_printf(text, " · %u traced at every write, %u polled", traced, polled);
    else if (swoop_instruments_model_is_live(model))
        g_string_append(text, " · Starting…");
    return g_string_free(text, FALSE);
}

char *swoop_describe_choice(SwoopInstrumentsModel *model, const SwoopChoice *choice)
{
    static const char *const ways[] = {
        [SWOOP_TIMING_UNKNOWN] = "The method is chosen when a recording has found the core",
        [SWOOP_TIMING_BY_EXCEPTIONS] = "By the exception trace",
        [SWOOP_TIMING_BY_COMPARATORS] = "By instruction comparators (experimental)",
        [SWOOP_TIMING_BY_HALTING] = "By halting the core",
        [SWOOP_TIMING_NEEDS_CONSENT] = "Not timed unless you allow halting",
        [SWOOP_TIMING_IMPOSSIBLE] = "Cannot be timed in this recording",
    };
    if (choice->problem != NULL)
        return swoop_word_for_window(choice->problem);
    if (choice->watches != NULL)
        return describe_watches(model, choice->watches);
    return g_strconcat(
        ways[swoop_instruments_model_way(model, choice)],
        choice->bounds->has_copies ? " · Its inlined or cloned copies are not seen" : "", NULL);
}

const char *swoop_describe_timing_methods(SwoopInstrumentsModel *model)
{
    SwoopControlState state = swoop_instruments_model_state(model);
    if (!state.knows_timing)
        return "An Armv8-M core times every call by its comparators, which is experimental. Other "
               "cores must be halted for it, and Swoop asks before it does that.";
    if (state.timing.comparators)
        return "This core times every call by its instruction comparators, without a halt. That "
               "is experimental. It can also send markers (swoop-markers.h).";
    if (state.timing.halting)
        return state.timing.swo
                   ? "This core can time a function only by halting. Without a halt, it times "
                     "interrupt handlers, and markers in the firmware (swoop-markers.h)."
                   : "Without SWO, this core can time a function only by halting.";
    return state.timing.swo ? "In this recording the core can time only interrupt handlers, and "
                              "markers in the firmware (swoop-markers.h)."
                            : "In this recording the core has no way to time a function.";
}
