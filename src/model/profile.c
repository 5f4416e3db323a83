#include "model/profile.h"

#include <math.h>

#include "model/session-file.h"
#include "model/session-private.h"
#include "model/units.h"

/* Boot ROMs and radio stacks put some samples outside a matching ELF, but seldom this many. */
#define SUSPECT_OUTSIDE_SHARE 0.2

#define MANY_MISSING_SHARE 0.1
#define UNDECODED_SAMPLES 256 /* the most that a live decoder has yet to hand on */

gboolean swoop_query_has_range(const SwoopQuery *query)
{
    return query->from_ns != SWOOP_NO_TIME || query->until_ns != SWOOP_NO_TIME;
}

double swoop_counts_load(const SwoopCounts *counts)
{
    return counts->samples > 0 ? (double)(counts->samples - counts->sleep) / counts->samples : NAN;
}

/* The choice rests on the whole session, so that every range of it shows the same core. */
static void choose_core(SwoopProfile *self, SwoopSession *session, int wanted)
{
    gboolean sampled[SWOOP_MAX_CORES] = {0};
    swoop_session_sampled_cores(session, sampled);

    g_autoptr(GString) list = g_string_new(NULL);
    guint count = 0;
    for (guint core = 0; core < SWOOP_MAX_CORES; core++) {
        if (sampled[core] && count++ == 0)
            self->core = core;
        if (sampled[core])
            g_string_append_printf(list, "%s%u", count > 1 ? ", " : "", core);
    }

    if (wanted == SWOOP_ANY_CORE) {
        if (count > 1)
            swoop_warnings_add(self->warnings, SWOOP_WARNING_SEVERAL_STREAMS,
                               "The trace holds several cores' streams (trace ids %s). This is id "
                               "%u; choose another with --trace-id.",
                               list->str, self->core);
        return;
    }
    if (count == 1 && self->core == 0)
        return; /* an unframed stream carries no id, and is the only one */
    self->core = wanted;
    if (count > 0 && !sampled[wanted])
        swoop_warnings_add(self->warnings, SWOOP_WARNING_NO_SAMPLES,
                           "Trace id %d has no PC samples. The ids that do: %s.", wanted,
                           list->str);
}

static void count(SwoopCounts *counts, const SwoopKey *key, gboolean outside, guint64 samples)
{
    if (key->activity == SWOOP_ACTIVITY_UNAVAILABLE) {
        counts->unavailable += samples;
        return;
    }
    counts->samples += samples;
    counts->sleep += key->activity == SWOOP_ACTIVITY_SLEEP ? samples : 0;
    counts->outside += outside ? samples : 0;
}

static void add_sites(SwoopProfile *self, SwoopSession *session, const SwoopTally *tally,
                      const SwoopTally *earlier, SwoopDetail detail)
{
    for (guint32 id = 0; id < swoop_keys_count(session->keys); id++) {
        const SwoopKey *key = swoop_keys_get(session->keys, id);
        SwoopSite site = {.address = key->address, .samples = swoop_tally_get(tally, id)};
        if (site.samples == 0 || key->core != self->core)
            continue;
        if (earlier != NULL)
            site.recent = site.samples - swoop_tally_get(earlier, id);

        gboolean outside = FALSE;
        if (key->activity == SWOOP_ACTIVITY_CODE) {
            site.resolved = swoop_resolver_get(self->resolver, id, key->address, detail);
            outside = site.resolved.function == NULL;
            g_array_append_val(self->sites, site);
        }
        count(&self->counts, key, outside, site.samples);
        count(&self->recent, key, outside, site.recent);
    }
}

static guint64 marks_of(const SwoopProfile *self, const SwoopTally *tally, SwoopMarkKind kind)
{
    /* Without a sampled core, the trace's losses are still worth knowing. */
    guint64 sum = 0;
    for (guint core = 0; core < SWOOP_MAX_CORES; core++)
        if (core == 0 || core == self->core || self->core == 0)
            sum += tally->marks[core][kind];
    return sum;
}

static void warn_of_outside(SwoopProfile *self)
{
    const SwoopCounts *counts = &self->counts;
    if (counts->outside == 0)
        return;
    if (swoop_program_image_count(self->program) == 0) {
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

static void warn_of_no_samples(SwoopProfile *self, gboolean ranged)
{
    for (guint i = 0; i < self->warnings->len; i++)
        if (g_str_equal(((SwoopWarning *)self->warnings->pdata[i])->code, SWOOP_WARNING_NO_SAMPLES))
            return; /* a better reason is known */
    swoop_warnings_add(
        self->warnings, SWOOP_WARNING_NO_SAMPLES, "%s",
        ranged ? "No samples lie in this time range."
        : self->counts.unavailable > 0
            ? "The core was halted, or ran code that may not be traced, the whole time."
        : self->settings.target[0] != '\0'
            ? "The core did not run long enough to be sampled. Let it run, and record again."
            : "The trace holds no PC samples. Turn on PC sampling on the target "
              "(DWT_CTRL.PCSAMPLENA), or let Swoop set it up by recording through a probe.");
}

static void warn_of_missing(SwoopProfile *self)
{
    guint64 received = self->counts.samples + self->counts.unavailable;
    if (received + UNDECODED_SAMPLES >= self->expected * (1 - MANY_MISSING_SHARE))
        return;
    swoop_warnings_add(self->warnings, SWOOP_WARNING_MISSING_SAMPLES,
                       "Only %s of %s expected samples arrived, so shares may be biased. Either "
                       "the link is too slow (raise --interval), or the core's clock stops in "
                       "sleep or is lower than it was taken to be (use --mode poll).",
                       swoop_format_count(received).text, swoop_format_count(self->expected).text);
}

static void add_warnings(SwoopProfile *self, SwoopSession *session, const SwoopTally *tally,
                         gboolean ranged)
{
    swoop_warnings_add_all(self->warnings, session->warnings);
    if (session->interrupted)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_TRUNCATED,
                           "The recording was interrupted or is still running. This is what it "
                           "had written, which is all but its last second.");
    if (self->counts.samples == 0 && !self->live)
        warn_of_no_samples(self, ranged);
    if (self->overflows > 0)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_OVERFLOW,
                           "The trace overflowed %s time%s, so samples are missing and shares may "
                           "be biased. Sample less often (--interval) or raise the baud rate.",
                           swoop_format_count(self->overflows).text,
                           self->overflows == 1 ? "" : "s");
    guint64 damaged = marks_of(self, tally, SWOOP_MARK_DAMAGE);
    if (damaged > 0)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_DAMAGED,
                           "Damaged trace was skipped (%s byte%s). A target reset, a clock change "
                           "or a poor SWO connection does this.",
                           swoop_format_count(damaged).text, damaged == 1 ? "" : "s");
    warn_of_missing(self);
    warn_of_outside(self);
    swoop_sources_add_warnings(self->sources, self->warnings);
}

static gint64 span_of(const SwoopSession *session, const SwoopQuery *query)
{
    if (session->end_ns == SWOOP_NO_TIME)
        return SWOOP_NO_TIME;
    gint64 from_ns = MAX(query->from_ns, 0);
    gint64 until_ns =
        query->until_ns == SWOOP_NO_TIME ? session->end_ns : MIN(query->until_ns, session->end_ns);
    return MAX(until_ns - from_ns, 0);
}

SwoopProfile *swoop_profile_new(SwoopSession *session, const SwoopQuery *query, GError **error)
{
    gboolean ranged = swoop_query_has_range(query);
    g_autoptr(SwoopTally) range = NULL;
    if (ranged && (range = swoop_session_tally_range(session, query->from_ns, query->until_ns,
                                                     error)) == NULL)
        return NULL;
    const SwoopTally *tally = ranged ? range : session->totals;
    const SwoopTally *earlier = ranged ? NULL : swoop_session_totals_before_recent(session);

    SwoopProfile *self = g_atomic_rc_box_new0(SwoopProfile);
    self->settings = session->settings;
    self->live = earlier != NULL;
    self->expected = ranged ? 0 : session->settings.expected_samples;
    self->span_ns = span_of(session, query);
    self->warnings = swoop_warnings_new();
    self->sites = g_array_sized_new(FALSE, FALSE, sizeof(SwoopSite), tally->samples->len);
    self->program = swoop_program_ref(session->program);
    self->sources = swoop_sources_ref(session->sources);
    self->resolver = swoop_resolver_ref(session->resolver);

    choose_core(self, session, query->core);
    add_sites(self, session, tally, earlier, query->detail);
    self->overflows = marks_of(self, tally, SWOOP_MARK_OVERFLOW);
    add_warnings(self, session, tally, ranged);
    return self;
}

SwoopProfile *swoop_profile_ref(SwoopProfile *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void profile_clear(gpointer data)
{
    SwoopProfile *self = data;
    g_ptr_array_unref(self->warnings);
    g_array_unref(self->sites);
    swoop_resolver_unref(self->resolver);
    swoop_sources_unref(self->sources);
    swoop_program_unref(self->program);
}

void swoop_profile_unref(SwoopProfile *self)
{
    g_atomic_rc_box_release_full(self, profile_clear);
}

SwoopShare swoop_profile_share(const SwoopProfile *self, guint64 samples)
{
    return swoop_share_in_bursts(samples, self->counts.samples, self->settings.burst_samples);
}

char *swoop_profile_describe(const SwoopProfile *self)
{
    double rate = self->span_ns > 0 ? self->counts.samples * 1e9 / self->span_ns : 0;
    return swoop_settings_describe(&self->settings, rate);
}
