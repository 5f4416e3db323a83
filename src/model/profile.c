#include "model/profile.h"

#include <math.h>

#include "model/profile-warnings.h"
#include "model/session-file.h"
#include "model/session-private.h"

static guint64 busy(const SwoopCounts *counts)
{
    return counts->samples - counts->sleep - counts->idle;
}

double swoop_counts_load(const SwoopCounts *counts)
{
    return counts->samples > 0 ? (double)busy(counts) / counts->samples : NAN;
}

static void count(SwoopCounts *counts, const SwoopKey *key, const SwoopSite *site, guint64 samples)
{
    if (key->activity == SWOOP_ACTIVITY_UNAVAILABLE) {
        counts->unavailable += samples;
        return;
    }
    counts->samples += samples;
    if (key->activity == SWOOP_ACTIVITY_SLEEP)
        counts->sleep += samples;
    else if (site->resolved.function == NULL)
        counts->outside += samples;
    counts->idle += site->idle ? samples : 0;
}

static void count_for_thread(SwoopProfile *self, const SwoopKey *key, guint64 samples)
{
    if (key->activity != SWOOP_ACTIVITY_UNAVAILABLE)
        self->samples_of_all_threads += samples;
    SwoopThreadInfo *thread = swoop_threads_find(self->threads, key->thread);
    if (thread != NULL && key->activity == SWOOP_ACTIVITY_CODE)
        thread->samples += samples;
}

static void add_sites(SwoopProfile *self, const SwoopSieve *sieve, const SwoopTally *tally,
                      const SwoopTally *earlier)
{
    const SwoopKeys *keys = sieve->session->keys;
    SwoopDetail detail = self->query.idle != NULL ? SWOOP_DETAIL_LINES : self->query.detail;
    g_autoptr(GArray) counts = detail == SWOOP_DETAIL_LINES
                                   ? swoop_tally_count_keys(tally, earlier)
                                   : swoop_bundles_count(sieve->session->bundles, tally, earlier);
    self->sites = g_array_sized_new(FALSE, FALSE, sizeof(SwoopSite), counts->len);
    for (guint i = 0; i < counts->len; i++) {
        const SwoopKeyCount *own = &g_array_index(counts, SwoopKeyCount, i);
        const SwoopKey *key = swoop_keys_get(keys, own->key);
        SwoopSite site = {key->address, own->samples, own->recent, .thread = key->thread};
        if (!swoop_sieve_passes(sieve, key))
            continue;
        count_for_thread(self, key, site.samples);
        if (!swoop_sieve_passes_thread(sieve, key->thread))
            continue;

        if (key->activity == SWOOP_ACTIVITY_CODE) {
            site.resolved = swoop_resolver_get(self->resolver, own->key, key->address, detail);
            site.idle = swoop_sieve_is_idle(sieve, key, &site.resolved);
            if (!self->query.flat)
                site.caller = swoop_resolver_caller(self->resolver, keys, key->callers, detail);
            if (!(site.idle && self->query.of_busy))
                g_array_append_val(self->sites, site);
        }
        count(&self->counts, key, &site, site.samples);
        count(&self->recent, key, &site, site.recent);
    }
}

static void take_choices(SwoopProfile *self, const SwoopSieve *sieve)
{
    self->threads = g_array_ref(sieve->threads);
    self->events = g_array_ref(sieve->events);
    self->cores = g_array_ref(sieve->cores);
    self->core = sieve->core;
    const GArray *census = swoop_session_census(sieve->session);
    for (guint i = 0; i < census->len; i++) {
        const SwoopKey *key =
            swoop_keys_get(sieve->session->keys, g_array_index(census, SwoopKeyCount, i).key);
        self->has_stacks |= key->callers != 0 && !self->query.flat;
        self->has_thread_states |= key->thread_state > SWOOP_THREAD_STATE_RUNNING;
    }
    for (guint i = 0; i < self->events->len; i++)
        if (g_array_index(self->events, SwoopEventKind, i).id == sieve->event)
            self->event = g_array_index(self->events, SwoopEventKind, i).name;
}

SwoopProfile *swoop_profile_new(SwoopSession *session, const SwoopQuery *query, GError **error)
{
    gboolean ranged = swoop_query_has_range(query);
    SwoopRange times = swoop_session_range(session, query);
    g_autoptr(SwoopTally) range = NULL;
    if (ranged &&
        (range = swoop_session_tally_range(session, times.from_ns, times.until_ns, error)) == NULL)
        return NULL;
    const SwoopTally *tally = ranged ? range : session->totals;
    const SwoopTally *earlier = ranged ? NULL : swoop_session_totals_before_recent(session);

    SwoopProfile *self = g_atomic_rc_box_new0(SwoopProfile);
    self->query = swoop_query_copy(query);
    self->range = times;
    self->settings = session->settings;
    self->end_ns = session->end_ns;
    self->live = earlier != NULL;
    self->expected = ranged || query->threads != NULL ? 0 : session->settings.expected_samples;
    self->span_ns = swoop_session_length_ns(session, times);
    self->warnings = swoop_warnings_new();
    self->figures = swoop_figures_copy(session->figures);
    self->program = swoop_program_ref(session->program);
    self->sources = swoop_sources_ref(session->sources);
    self->resolver = swoop_resolver_ref(session->resolver);

    g_autoptr(SwoopSieve) sieve = swoop_sieve_new(session, query);
    take_choices(self, sieve);
    add_sites(self, sieve, tally, earlier);
    self->overflows = swoop_tally_marks(tally, self->core, SWOOP_MARK_OVERFLOW);
    swoop_profile_add_warnings(self, session, tally);
    return self;
}

SwoopProfile *swoop_profile_ref(SwoopProfile *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void profile_clear(gpointer data)
{
    SwoopProfile *self = data;
    swoop_query_clear(&self->query);
    g_array_unref(self->threads);
    g_array_unref(self->events);
    g_array_unref(self->cores);
    g_ptr_array_unref(self->warnings);
    g_array_unref(self->figures);
    g_array_unref(self->sites);
    swoop_resolver_unref(self->resolver);
    swoop_sources_unref(self->sources);
    swoop_program_unref(self->program);
}

void swoop_profile_unref(SwoopProfile *self)
{
    g_atomic_rc_box_release_full(self, profile_clear);
}

guint64 swoop_profile_whole(const SwoopProfile *self, const SwoopCounts *counts)
{
    return self->query.of_busy ? busy(counts) : counts->samples;
}

SwoopShare swoop_profile_share(const SwoopProfile *self, guint64 samples)
{
    return swoop_share_in_bursts(samples, swoop_profile_whole(self, &self->counts),
                                 self->settings.burst_samples);
}

char *swoop_profile_list_events(const SwoopProfile *self)
{
    GString *list = g_string_new(self->events->len == 0 ? "none" : "");
    for (guint i = 0; i < self->events->len; i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "",
                               g_array_index(self->events, SwoopEventKind, i).name);
    return g_string_free(list, FALSE);
}

gboolean swoop_profile_counts_time(const SwoopProfile *self)
{
    return self->event == NULL || g_str_equal(self->event, "time") ||
           g_str_equal(self->event, "timed") || g_str_has_prefix(self->event, "timed/");
}

char *swoop_profile_describe(const SwoopProfile *self)
{
    gboolean has_rate = self->span_ns > 1; /* a lone sample spans its own nanosecond */
    double rate = has_rate ? self->samples_of_all_threads * 1e9 / self->span_ns : 0;
    return swoop_settings_describe(&self->settings, rate);
}
