#include "model/profile/profile.h"

#include <math.h>

#include "model/profile/profile-warnings.h"
#include "model/selection/chosen-samples.h"
#include "model/session/session-private.h"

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

static void add_to_parts(SwoopProfileParts *parts, const SwoopKey *key, const SwoopSite *site)
{
    if (key->activity == SWOOP_ACTIVITY_UNAVAILABLE)
        return;
    SwoopPart part = swoop_site_part(site), bare = {part.samples, part.weight};
    swoop_part_add(&parts->all, &part);
    if (key->activity == SWOOP_ACTIVITY_SLEEP)
        swoop_part_add(&parts->sleep, &bare);
    else if (site->idle)
        swoop_part_add(&parts->idle, &bare);
    else
        swoop_part_add(&parts->busy, &part);
    if (key->activity == SWOOP_ACTIVITY_CODE && site->resolved.function == NULL)
        swoop_part_add(&parts->outside, &bare);
}

static void count_for_thread(SwoopProfile *self, const SwoopKey *key, const SwoopSite *site)
{
    if (key->activity != SWOOP_ACTIVITY_UNAVAILABLE) {
        self->samples_of_all_threads += site->samples;
        self->weight_of_all_threads += site->weight;
    }
    SwoopThreadInfo *thread = swoop_threads_find(self->threads, key->thread);
    if (thread != NULL && key->activity == SWOOP_ACTIVITY_CODE) {
        thread->samples += site->samples;
        thread->weight += site->weight;
    }
}

/* The samples of a range, by key or by group. */
typedef struct {
    GArray *counts; /* SwoopKeyCount */
    double *excess; /* by key, or NULL at a steady rate */
    double scale;   /* which makes the weights add up to the samples */
    GHashTable *scatters;
} Sums;

static void sums_clear(Sums *sums)
{
    g_array_unref(sums->counts);
    g_free(sums->excess);
    g_hash_table_unref(sums->scatters);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sums, sums_clear)

static Sums sum_up(const SwoopProfile *self, const SwoopSampling *sampling, const SwoopTally *tally,
                   const SwoopTally *earlier, gboolean by_key)
{
    const SwoopSession *session = sampling->session;
    SwoopKeyGroups *groups = by_key ? NULL : session->groups;
    Sums sums = {by_key ? swoop_tally_count_keys(tally, earlier)
                        : swoop_key_groups_count(groups, tally, earlier),
                 .scatters = swoop_sampling_scatters(sampling, groups)};
    if (self->estimator.uneven) {
        sums.excess = swoop_sampling_excess(sampling, groups);
        sums.scale = sampling->weights.samples / sampling->weights.weight;
    }
    return sums;
}

static SwoopPart part_of(const Sums *sums, const SwoopKeyCount *count)
{
    double weight = (double)count->samples;
    if (sums->excess != NULL)
        weight = MAX(weight + sums->excess[count->key], 0) * sums->scale;
    return (SwoopPart){count->samples, weight,
                       g_hash_table_lookup(sums->scatters, GUINT_TO_POINTER(count->key))};
}

/* By group whatever the detail, so that every view has the same intervals. */
static void calibrate(SwoopProfile *self, const SwoopQueryFilter *filter, const Sums *grouped)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(SwoopPart));
    SWOOP_FOR_ARRAY (const SwoopKeyCount, own, grouped->counts) {
        const SwoopKey *key = swoop_keys_get(filter->session->keys, own->key);
        SwoopPart part = part_of(grouped, own);
        if (key->activity != SWOOP_ACTIVITY_UNAVAILABLE && swoop_query_filter_passes(filter, key) &&
            swoop_query_filter_passes_thread(filter, key->thread))
            g_array_append_val(parts, part);
    }
    swoop_estimator_calibrate(&self->estimator, parts, &self->parts.all);
}

static void add_sites(SwoopProfile *self, const SwoopQueryFilter *filter, const Sums *sums,
                      SwoopDetail detail)
{
    const SwoopKeys *keys = filter->session->keys;
    double carried = 0; /* so that rounding errors do not add up */
    self->scatters = g_hash_table_ref(sums->scatters);
    self->sites = g_array_sized_new(FALSE, FALSE, sizeof(SwoopSite), sums->counts->len);
    SWOOP_FOR_ARRAY (const SwoopKeyCount, own, sums->counts) {
        const SwoopKey *key = swoop_keys_get(keys, own->key);
        if (!swoop_query_filter_passes(filter, key))
            continue;
        SwoopPart part = part_of(sums, own);
        SwoopSite site = {key->address,          own->samples,          own->recent,
                          .thread = key->thread, .weight = part.weight, .scatter = part.scatter};
        count_for_thread(self, key, &site);
        if (!swoop_query_filter_passes_thread(filter, key->thread)) {
            /* A sample whose thread is unknown may be a chosen thread's. */
            if (key->thread == 0 && key->activity == SWOOP_ACTIVITY_CODE)
                self->estimator.lost += site.samples;
            continue;
        }

        if (key->activity == SWOOP_ACTIVITY_CODE) {
            site.resolved = swoop_resolver_get(self->resolver, own->key, key->address, detail);
            site.address = site.resolved.address;
            site.idle = swoop_query_filter_is_idle(filter, key, &site.resolved);
            if (!self->query.flat)
                site.caller = swoop_resolver_callers(self->resolver, keys, key, detail);
            site.rounded = (guint64)MAX(round(site.weight + carried), 0);
            carried += site.weight - (double)site.rounded;
            if (!(site.idle && self->query.of_busy))
                g_array_append_val(self->sites, site);
        }
        count(&self->counts, key, &site, site.samples);
        count(&self->recent, key, &site, site.recent);
        add_to_parts(&self->parts, key, &site);
    }
}

static void add_samples(SwoopProfile *self, const SwoopQueryFilter *filter,
                        SwoopSampling *unsettled, const SwoopTally *tally,
                        const SwoopTally *earlier, const SwoopSubset *subset)
{
    g_autoptr(SwoopSampling) sampling = swoop_sampling_settle(unsettled);
    self->estimator = swoop_estimator_make(sampling, tally, self->span_ns, self->core);
    if (subset != NULL)
        swoop_estimator_narrow(&self->estimator, sampling, subset, self->core);
    SwoopDetail detail = filter->query.idle != NULL ? SWOOP_DETAIL_LINES : self->query.detail;
    g_auto(Sums) grouped = sum_up(self, sampling, tally, earlier, FALSE);
    if (detail == SWOOP_DETAIL_LINES) {
        g_auto(Sums) by_key = sum_up(self, sampling, tally, earlier, TRUE);
        add_sites(self, filter, &by_key, detail);
    } else {
        add_sites(self, filter, &grouped, detail);
    }
    calibrate(self, filter, &grouped);
}

static void take_choices(SwoopProfile *self, const SwoopQueryFilter *filter)
{
    self->threads = g_array_ref(filter->threads);
    self->events = g_array_ref(filter->events);
    self->cores = g_array_ref(filter->cores);
    self->core = filter->core;
    const GArray *group_totals = swoop_session_group_totals(filter->session);
    SWOOP_FOR_ARRAY (const SwoopKeyCount, group, group_totals) {
        const SwoopKey *key = swoop_keys_get(filter->session->keys, group->key);
        self->has_stacks |= key->callers != 0 && !self->query.flat;
        self->has_thread_states |= key->thread_state > SWOOP_THREAD_STATE_RUNNING;
    }
    SWOOP_FOR_ARRAY (const SwoopEventKind, kind, self->events)
        if (kind->id == filter->event)
            self->event = kind->name;
}

static GArray *faults_in(const SwoopSession *session, SwoopRange range)
{
    GArray *faults = swoop_array_new(sizeof(SwoopFault), NULL);
    SWOOP_FOR_ARRAY (const SwoopFault, fault, session->faults)
        if (fault->time_ns == SWOOP_NO_TIME ||
            (fault->time_ns >= range.from_ns &&
             (range.until_ns == SWOOP_NO_TIME || fault->time_ns < range.until_ns)))
            g_array_append_vals(faults, fault, 1);
    return faults;
}

/* `chosen` is NULL unless the query has stretches. */
static SwoopProfile *make(SwoopSession *session, const SwoopQuery *query, const SwoopTally *tally,
                          SwoopSampling *sampling, const SwoopChosenSamples *chosen)
{
    gboolean ranged = tally != session->totals;
    SwoopRange times = swoop_session_range(session, query);
    const SwoopTally *earlier = ranged ? NULL : swoop_session_totals_before_recent(session);

    SwoopProfile *self = g_atomic_rc_box_new0(SwoopProfile);
    self->query = swoop_query_copy(query);
    self->range = times;
    self->settings = session->settings;
    self->end_ns = session->end_ns;
    self->live = earlier != NULL;
    self->expected = ranged || query->threads != NULL ? 0 : session->settings.expected_samples;
    self->span_ns = chosen != NULL ? chosen->length_ns : swoop_session_length_ns(session, times);
    self->runs = chosen != NULL ? chosen->runs : 0;
    self->warnings = swoop_warnings_new();
    self->target_counts = swoop_target_counts_copy(session->target_counts);
    self->faults = faults_in(session, times);
    self->moments = g_array_copy(session->moments);
    self->program = swoop_program_ref(session->program);
    self->sources = swoop_sources_ref(session->sources);
    self->resolver = swoop_resolver_ref(session->resolver);

    g_autoptr(SwoopQueryFilter) filter = swoop_query_filter_new(session, query);
    take_choices(self, filter);
    add_samples(self, filter, sampling, tally, earlier, chosen != NULL ? &chosen->subset : NULL);
    self->overflows = swoop_tally_marks(tally, self->core, SWOOP_MARK_OVERFLOW);
    swoop_profile_add_warnings(self, session, tally);
    return self;
}

static SwoopProfile *of_stretches(SwoopSession *session, const SwoopQuery *query, GError **error)
{
    g_autoptr(SwoopChosenSamples) chosen = swoop_chosen_samples_new(session, query, error);
    return chosen != NULL ? make(session, query, chosen->tally, chosen->sampling, chosen) : NULL;
}

static void add_ordinary(SwoopProfile *self, SwoopSession *session)
{
    SwoopQuery query = self->query;
    query.ordinary = TRUE;
    g_autoptr(GError) error = NULL;
    self->ordinary = of_stretches(session, &query, &error);
    if (error != NULL)
        self->ordinary_trouble =
            g_strconcat("The ordinary runs have no shares. ", error->message, NULL);
}

SwoopProfile *swoop_profile_new(SwoopSession *session, const SwoopQuery *query, GError **error)
{
    if (swoop_query_has_stretches(query)) {
        SwoopProfile *self = of_stretches(session, query, error);
        if (self != NULL && swoop_query_splits_runs(query) && !query->ordinary)
            add_ordinary(self, session);
        return self;
    }
    if (!swoop_query_has_range(query))
        return make(session, query, session->totals, session->sampling, NULL);
    SwoopRange range = swoop_session_range(session, query);
    g_autoptr(SwoopTally) tally =
        swoop_session_tally_range(session, range.from_ns, range.until_ns, error);
    return tally != NULL ? make(session, query, tally, session->last_range.sampling, NULL) : NULL;
}

SwoopProfile *swoop_profile_ref(SwoopProfile *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void profile_clear(gpointer data)
{
    SwoopProfile *self = data;
    g_clear_pointer(&self->ordinary, swoop_profile_unref);
    g_free(self->ordinary_trouble);
    swoop_query_clear(&self->query);
    g_array_unref(self->threads);
    g_array_unref(self->events);
    g_array_unref(self->cores);
    g_ptr_array_unref(self->warnings);
    g_array_unref(self->target_counts);
    g_array_unref(self->faults);
    g_array_unref(self->moments);
    g_array_unref(self->sites);
    g_hash_table_unref(self->scatters);
    swoop_part_clear(&self->parts.all);
    swoop_part_clear(&self->parts.busy);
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

const SwoopPart *swoop_profile_whole_part(const SwoopProfile *self)
{
    return self->query.of_busy ? &self->parts.busy : &self->parts.all;
}

gboolean swoop_profile_has_ordinary(const SwoopProfile *self)
{
    return self->ordinary != NULL && swoop_profile_whole_part(self->ordinary)->weight > 0;
}

static double divide(double weight, const SwoopPart *whole)
{
    return whole->weight > 0 ? MIN(weight / whole->weight, 1) : NAN;
}

double swoop_profile_fraction(const SwoopProfile *self, double weight)
{
    return divide(weight, swoop_profile_whole_part(self));
}

double swoop_profile_fraction_of_all(const SwoopProfile *self, const SwoopPart *part)
{
    return divide(part->weight, &self->parts.all);
}

SwoopEstimate swoop_profile_estimate(const SwoopProfile *self, const SwoopPart *part)
{
    return swoop_estimator_apply(&self->estimator, part, swoop_profile_whole_part(self));
}

SwoopEstimate swoop_profile_load(const SwoopProfile *self)
{
    return swoop_estimator_apply(&self->estimator, &self->parts.busy, &self->parts.all);
}

guint64 swoop_profile_effective_samples(const SwoopProfile *self)
{
    return (guint64)swoop_estimator_effective(&self->estimator, self->counts.samples);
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

static char *describe_runs(const SwoopProfile *self, const char *kind)
{
    g_autofree char *mean = g_strdup_printf(
        ", %s each",
        swoop_format_duration((double)self->span_ns / (double)MAX(self->runs, 1)).text);
    return g_strdup_printf("%s %srun%s (%s%s)", swoop_format_count(self->runs).text, kind,
                           self->runs == 1 ? "" : "s",
                           swoop_format_samples(self->counts.samples).text,
                           self->runs > 0 && self->query.when == NULL ? mean : "");
}

char *swoop_profile_describe_runs(const SwoopProfile *self)
{
    if (self->query.during == NULL)
        return NULL;
    g_autofree char *chosen = describe_runs(self, "");
    g_autofree char *ordinary =
        self->ordinary != NULL ? describe_runs(self->ordinary, "ordinary ") : NULL;
    return g_strconcat(chosen, ordinary != NULL ? ", beside " : NULL, ordinary, NULL);
}
