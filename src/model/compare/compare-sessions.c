#include "model/compare/compare-sessions.h"

#include "model/profile/find-function.h"
#include "model/records/warning.h"
#include "model/session/idle-anchors.h"

static gboolean check_names(const SwoopProfile *profile, char **idle, GError **error)
{
    SwoopProfile view = *profile;
    view.query.idle = idle;
    return swoop_profile_check_names(&view, error);
}

static gboolean have_runs(const SwoopEventChanges *events)
{
    return events != NULL && events->events[SWOOP_BEFORE]->rows->len > 0 &&
           events->events[SWOOP_AFTER]->rows->len > 0;
}

/* The samples and the runs are each compared even if the others cannot be. */
static SwoopComparison *compare(SwoopSession *const sessions[2], const SwoopQuery *const queries[2],
                                SwoopProfile *old, SwoopProfile *new, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    SwoopEventChanges *events = swoop_event_changes_new(sessions, queries, &trouble);
    SwoopComparison *self =
        have_runs(events) && (old->counts.samples == 0 || new->counts.samples == 0)
            ? swoop_comparison_new_empty(old, new)
            : swoop_comparison_new(old, new, error);
    if (self == NULL) {
        g_clear_pointer(&events, swoop_event_changes_free);
        return NULL;
    }
    self->events = events;
    if (trouble != NULL)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_NO_EVENTS, "%s", trouble->message);
    return self;
}

SwoopComparison *swoop_compare_sessions(SwoopComparisonSide before, SwoopComparisonSide after,
                                        gboolean checks_idle, GError **error)
{
    g_auto(SwoopQuery) old_query = swoop_query_copy(&before.query);
    g_auto(SwoopQuery) new_query = swoop_query_copy(&after.query);
    if (before.session != after.session)
        swoop_share_idle_marks(before.session, &old_query, after.session, &new_query);
    g_autoptr(SwoopProfile) old = swoop_profile_new(before.session, &old_query, error);
    g_autoptr(SwoopProfile) new =
        old != NULL ? swoop_profile_new(after.session, &new_query, error) : NULL;
    if (old != NULL && (new == NULL || !check_names(new, NULL, error)))
        return NULL;
    if (old == NULL || !check_names(old, NULL, error)) {
        g_prefix_error(error, "In the baseline: ");
        return NULL;
    }
    for (char **name = new_query.idle; checks_idle && name != NULL && *name != NULL; name++) {
        char *one[] = {*name, NULL};
        if (!check_names(old, one, NULL) && !check_names(new, one, error))
            return NULL;
    }

    SwoopComparison *self =
        compare((SwoopSession *[]){before.session, after.session},
                (const SwoopQuery *[]){&old_query, &new_query}, old, new, error);
    if (self != NULL && before.session == after.session &&
        !swoop_range_precedes(old->range, new->range) &&
        !swoop_range_precedes(new->range, old->range))
        swoop_warnings_add(self->warnings, SWOOP_WARNING_OVERLAP,
                           "The two ranges have samples in common, which hides differences. Choose "
                           "ranges that lie apart.");
    return self;
}
