#include "model/profile/profile-warnings.h"

#include "base/units.h"
#include "model/session/session-private.h"
#include "model/statistics/losses.h"

/* Boot ROMs and radio stacks put some samples outside a matching ELF, but seldom this many. */
#define SUSPECT_OUTSIDE_SHARE 0.2

#define SLIGHT_LOST_SHARE 0.002
#define RARE_OVERFLOWS_HZ 20
#define MANY_MISSING_SHARE 0.1

static void warn_of_cores(SwoopProfile *self)
{
    g_autoptr(GString) list = g_string_new(NULL);
    gboolean sampled = self->cores->len == 0 || self->core == SWOOP_ANY_CORE;
    for (guint i = 0; i < self->cores->len; i++) {
        guint8 core = g_array_index(self->cores, guint8, i);
        g_string_append_printf(list, "%s%u", i > 0 ? ", " : "", core);
        sampled = sampled || core == self->core;
    }

    gboolean streams = swoop_settings_has_streams(&self->settings);
    if (!sampled)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_NO_SAMPLES,
                           "%s %d has no PC samples. The %s that do: %s.",
                           streams ? "Trace id" : "CPU", self->core, streams ? "ids" : "CPUs",
                           list->str);
    else if (streams && self->query.core == SWOOP_ANY_CORE && self->cores->len > 1)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_SEVERAL_STREAMS,
                           "The trace holds several cores' streams (trace ids %s). This is id "
                           "%d; choose another with --trace-id.",
                           list->str, self->core);
}

static void warn_of_events(SwoopProfile *self)
{
    if (self->query.event != NULL || self->events->len < 2)
        return;
    g_autofree char *list = swoop_profile_list_events(self);
    swoop_warnings_add(self->warnings, SWOOP_WARNING_SEVERAL_EVENTS,
                       "The samples count several events (%s), which cannot be added up. This is "
                       "%s; choose another with --event.",
                       list, self->event);
}

static void warn_of_waiting(SwoopProfile *self)
{
    if (self->has_thread_states && !self->query.running_only)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_WALL_CLOCK,
                           "Waiting threads were sampled too, so shares and load are not of the "
                           "CPU's time. For that, keep only the running ones (--running).");
}

static void warn_of_outside(SwoopProfile *self)
{
    const SwoopCounts *counts = &self->counts;
    if (counts->outside == 0)
        return;
    if (swoop_program_function_count(self->program) == 0) {
        swoop_warnings_add(self->warnings, SWOOP_WARNING_OUTSIDE_ELF,
                           "No ELF was given, so addresses have no names. Add the firmware's ELF "
                           "file (--elf).");
        return;
    }
    /* Sleep has no address, so a mostly idle board must not hide a wrong ELF. */
    SwoopShare share = swoop_share(counts->outside, counts->samples - counts->sleep);
    if (share.low > SUSPECT_OUTSIDE_SHARE)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_OUTSIDE_ELF,
                           "%s of the samples in code lie outside the ELF, so it probably does not "
                           "match the board. Choose the ELF that was flashed, or add the other "
                           "images that run there.",
                           swoop_format_share(share.value, 0).text);
}

static void warn_of_no_samples(SwoopProfile *self)
{
    if (swoop_warnings_find(self->warnings, SWOOP_WARNING_NO_SAMPLES) != NULL)
        return; /* a better reason is known */
    swoop_warnings_add(
        self->warnings, SWOOP_WARNING_NO_SAMPLES, "%s",
        self->samples_of_all_threads > 0 ? "The chosen threads have no samples."
        : swoop_query_has_stretches(&self->query)
            ? (self->span_ns > 0 ? "No samples lie in the chosen stretches. Record for longer, or "
                                   "sample more often."
               : self->query.during != NULL ? "No run is among those that were chosen."
                                            : "The conditions never hold.")
        : swoop_query_has_range(&self->query) ? "No samples lie in this time range."
        : self->counts.unavailable > 0
            ? "The core was halted, or ran code that may not be traced, the whole time."
        : swoop_mode_has(self->settings.mode, SWOOP_TRAIT_ONLY_EVENTS)
            ? "An nRF Profiler dataset holds only events: see the Events panel, or swoop-cli "
              "events. To get PC samples with them, record through a probe with --rtt."
        : self->settings.target[0] != '\0'
            ? "The core did not run long enough to be sampled. Let it run, and record again."
            : "The trace holds no PC samples. Turn on PC sampling on the target "
              "(DWT_CTRL.PCSAMPLENA), or let Swoop set it up by recording through a probe.");
}

/* Threads and events that the query leaves out lose their samples too. */
static void warn_of_missing(SwoopProfile *self)
{
    if (self->settings.expected_samples > 0 && self->lost_share > MANY_MISSING_SHARE)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_MISSING_SAMPLES,
                           "Only %s of the expected samples arrived, so shares may be biased. "
                           "Either the link is too slow (raise --interval), or the core's clock "
                           "stops in sleep or is lower than it was taken to be (use --mode poll).",
                           swoop_format_share(1 - self->lost_share, 0).text);
}

/* Short handlers overflow the chip's FIFO now and then on any link. Where Swoop has counted what
 * that cost, the intervals allow for it, and events and text are marked where they stand. */
static gboolean has_rare_counted_overflows(const SwoopProfile *self)
{
    gboolean counted =
        self->settings.grid_shifted != 0 || swoop_mode_has(self->settings.mode, SWOOP_TRAIT_POLLS);
    return counted && self->lost_share <= SLIGHT_LOST_SHARE &&
           self->overflows <= RARE_OVERFLOWS_HZ * (1 + (double)self->span_ns / SWOOP_NS_PER_S);
}

static void warn_of_overflows(SwoopProfile *self)
{
    if (self->overflows > 0 && !has_rare_counted_overflows(self) &&
        swoop_warnings_find(self->warnings, SWOOP_WARNING_OVERFLOW) == NULL)
        swoop_warnings_add(
            self->warnings, SWOOP_WARNING_OVERFLOW, "The trace overflowed %s time%s, so %s",
            swoop_format_count(self->overflows).text, self->overflows == 1 ? "" : "s",
            swoop_mode_has(self->settings.mode, SWOOP_TRAIT_POLLS)
                ? "some interrupts, thread switches or text are missing. The "
                  "samples are polled, and not affected."
                : "samples are missing and shares may be biased. Sample less often "
                  "(--interval) or raise the baud rate.");
}

static void warn_of_aliasing(SwoopProfile *self)
{
    const SwoopLock *lock = &self->estimator.lock;
    if (lock->share == 0 || swoop_warnings_find(self->warnings, SWOOP_WARNING_ALIASING) != NULL)
        return;
    guint64 phases = (guint64)(lock->phases + 0.5);
    swoop_warnings_add(self->warnings, SWOOP_WARNING_ALIASING,
                       "The fixed sampling interval seems locked to the firmware's period, and to "
                       "see only %s point%s of it. What runs between them is missed, which the "
                       "intervals allow for. Record by polling, or with another interval.",
                       swoop_format_count(phases).text, phases == 1 ? "" : "s");
}

/* The recording's warning says only when. The cause is added here, since an inspection may come
 * later, and names depend on the ELF. */
static void explain_fault(SwoopProfile *self, const SwoopSession *session)
{
    SwoopWarning *warning = swoop_warnings_find(self->warnings, SWOOP_WARNING_FAULT);
    if (warning == NULL || session->faults->len == 0)
        return;
    const SwoopFault *fault = &g_array_index(session->faults, SwoopFault, 0);
    g_autofree char *cause = swoop_fault_describe(fault);
    GString *message = g_string_new(warning->message);
    if (cause != NULL)
        g_string_append_printf(message, " Cause: %s.", cause);

    guint32 address;
    const SwoopFunction *function =
        swoop_fault_address(fault, &address)
            ? swoop_program_function_at(self->program,
                                        swoop_program_unalias(self->program, address))
            : NULL;
    if (function != NULL)
        g_string_append_printf(message, " It was in %s.", function->short_name);
    else if (!(fault->flags & SWOOP_FAULT_INSPECTED))
        g_string_append(message, " To learn where, use --inspect-faults.");
    g_free(warning->message);
    warning->message = g_string_free(message, FALSE);
}

void swoop_profile_add_warnings(SwoopProfile *self, SwoopSession *session, const SwoopTally *tally)
{
    warn_of_cores(self);
    warn_of_events(self);
    swoop_warnings_add_all(self->warnings, session->warnings);
    explain_fault(self, session);
    if (session->interrupted)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_TRUNCATED,
                           "The recording was interrupted or is still running. This is what it "
                           "had written, which is all but its last second.");
    if (self->counts.samples == 0 && !self->live && self->settings.core_state[0] == '\0')
        warn_of_no_samples(self);
    SwoopLosses losses = swoop_session_losses(session, tally, self->span_ns, self->core);
    self->lost_share = losses.lost > 0 ? losses.lost / (losses.lost + losses.received) : 0;
    warn_of_overflows(self);
    guint64 damaged = swoop_tally_marks(tally, self->core, SWOOP_MARK_DAMAGE);
    if (damaged > 0)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_DAMAGED,
                           "Damaged trace was skipped (%s byte%s). A target reset, a clock change "
                           "or a poor SWO connection does this.",
                           swoop_format_count(damaged).text, damaged == 1 ? "" : "s");
    warn_of_missing(self);
    warn_of_aliasing(self);
    warn_of_waiting(self);
    warn_of_outside(self);
    swoop_sources_add_warnings(self->sources, self->warnings);
}
