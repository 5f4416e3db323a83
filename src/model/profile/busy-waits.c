#include "model/profile/busy-waits.h"

#include "base/units.h"
#include "model/session/idle-marks.h"

#define FEWEST_SAMPLES 10
#define LARGEST_WAIT_FUNCTION 96 /* bytes; one that is larger probably does other things too */
#define NEARLY_ALL 0.95

/* A getter at -O0 takes a few times as long as the loop that calls it. */
#define MOST_IN_GETTER_PER_SAMPLE 8

/* By function index. A handler that waits holds up other work, which is no idle time. */
static guint64 *count_busy_samples(const SwoopProfile *profile)
{
    guint64 *samples = g_new0(guint64, swoop_program_function_count(profile->program) + 1);
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        const SwoopFunction *function = site->resolved.function;
        if (function != NULL && !function->isr && !site->idle)
            samples[function->index] += site->samples;
    }
    return samples;
}

static gboolean is_hot_enough(const SwoopProfile *profile, guint64 samples, double least_share)
{
    return samples >= FEWEST_SAMPLES && (double)samples * (1 + MOST_IN_GETTER_PER_SAMPLE) >=
                                            least_share * (double)profile->counts.samples;
}

gboolean swoop_profile_may_have_busy_wait(const SwoopProfile *profile)
{
    g_autofree guint64 *samples = count_busy_samples(profile);
    for (guint i = 0; i < swoop_program_function_count(profile->program); i++) {
        if (!is_hot_enough(profile, samples[i], SWOOP_NOTABLE_WAIT_SHARE))
            continue;
        g_autoptr(GArray) loops =
            swoop_find_wait_loops(profile->program, swoop_program_function(profile->program, i));
        if (loops->len > 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_in_loop(const SwoopBusyWait *wait, const SwoopSite *site)
{
    return !site->idle && site->resolved.function == wait->function &&
           swoop_wait_loop_holds(&wait->loop, site->address);
}

gboolean swoop_busy_wait_holds(const SwoopBusyWait *wait, const SwoopSite *site)
{
    return is_in_loop(wait, site) || (wait->loop.getter != NULL && !site->idle &&
                                      site->resolved.function == wait->loop.getter);
}

static void add_mark(SwoopBusyWait *wait, char *taken)
{
    g_autofree char *mark = taken;
    if (!swoop_query_list_has(wait->marks, mark))
        swoop_query_list_set(&wait->marks, mark, TRUE);
}

/* The loop is written in the function that holds its branch. What is inlined there counts for the
 * line that calls it, since other code may share its own lines. */
static void choose_marks(SwoopBusyWait *wait, const SwoopProfile *profile, gboolean is_whole)
{
    SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
    guint depth = swoop_program_frames_at(profile->program, wait->loop.branch, frames);
    wait->location = frames[0].at;
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        const SwoopResolved *resolved = &site->resolved;
        if (is_whole || !is_in_loop(wait, site) || resolved->depth == 0)
            continue;
        SwoopLocation at = resolved->frames[resolved->depth - MIN(depth, resolved->depth)].at;
        if (at.file != NULL && at.line > 0)
            add_mark(wait, swoop_idle_mark_of_line(profile, at));
    }
    if (is_whole)
        add_mark(wait, swoop_idle_mark_of_function(profile->program, wait->function));
    if (wait->marks != NULL && wait->loop.getter != NULL)
        add_mark(wait, swoop_idle_mark_of_function(profile->program, wait->loop.getter));
}

static void add_waits(GArray *waits, const SwoopProfile *profile, const SwoopFunction *function,
                      const guint64 *samples, double least_share)
{
    g_autoptr(GArray) loops = swoop_find_wait_loops(profile->program, function);
    for (guint i = 0; i < loops->len; i++) {
        SwoopBusyWait wait = {function, g_array_index(loops, SwoopWaitLoop, i)};
        guint64 own = 0;
        SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites)
            own += is_in_loop(&wait, site) ? site->samples : 0;
        guint64 in_getter = wait.loop.getter != NULL ? samples[wait.loop.getter->index] : 0;
        if (in_getter / MOST_IN_GETTER_PER_SAMPLE > own) /* the getter mostly serves others */
            wait.loop.getter = NULL;
        SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites)
            if (swoop_busy_wait_holds(&wait, site))
                wait.share += site->weight / profile->parts.all.weight;
        if (own < FEWEST_SAMPLES || wait.share < least_share)
            continue;
        gboolean is_small =
            function->size <= LARGEST_WAIT_FUNCTION && !g_str_equal(function->name, "main");
        gboolean is_all = (double)own >= NEARLY_ALL * (double)samples[function->index];
        choose_marks(&wait, profile, is_small && is_all);
        if (wait.marks == NULL && is_all) /* the loop has no line information */
            choose_marks(&wait, profile, TRUE);
        g_array_append_val(waits, wait);
    }
}

static void wait_clear(gpointer wait)
{
    g_strfreev(((SwoopBusyWait *)wait)->marks);
}

static int compare_waits(gconstpointer left, gconstpointer right)
{
    const SwoopBusyWait *a = left, *b = right;
    return SWOOP_COMPARE(b->share, a->share);
}

GArray *swoop_profile_busy_waits(const SwoopProfile *profile, double least_share)
{
    GArray *waits = swoop_array_new(sizeof(SwoopBusyWait), wait_clear);
    g_autofree guint64 *samples = count_busy_samples(profile);
    for (guint i = 0; i < swoop_program_function_count(profile->program); i++)
        if (is_hot_enough(profile, samples[i], least_share))
            add_waits(waits, profile, swoop_program_function(profile->program, i), samples,
                      least_share);
    g_array_sort(waits, compare_waits);
    return waits;
}

char *swoop_busy_wait_describe(const SwoopBusyWait *wait, const SwoopProfile *profile)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s of the samples are in a loop that looks like a busy wait, in %s",
                    swoop_format_share(wait->share, 0).text, wait->function->short_name);
    if (wait->location.file != NULL && wait->location.line > 0) {
        g_autofree char *line = swoop_idle_mark_of_line(profile, wait->location);
        g_string_append_printf(text, " (%s)", line);
    }
    return g_string_free(g_string_append(text, ". They count as load."), FALSE);
}
