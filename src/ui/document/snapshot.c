#include "ui/document/snapshot.h"

#include "model/session/idle-marks.h"

static void answer_clear(gpointer data)
{
    SwoopAnswer *answer = data;
    if (answer->result != NULL)
        answer->panel_request.free_result(answer->result);
    g_clear_pointer(&answer->panel_request.request, g_variant_unref);
}

static void answer_unref(gpointer answer)
{
    g_atomic_rc_box_release_full(answer, answer_clear);
}

static SwoopSnapshot *snapshot_new(const SwoopQuery *query)
{
    SwoopSnapshot *self = g_atomic_rc_box_new0(SwoopSnapshot);
    self->query = swoop_query_copy(query);
    self->has_lines = query->detail == SWOOP_DETAIL_LINES;
    self->answers = g_hash_table_new_full(NULL, NULL, NULL, answer_unref);
    return self;
}

SwoopSnapshot *swoop_snapshot_new(SwoopSession *session, const SwoopQuery *query)
{
    SwoopSnapshot *self = snapshot_new(query);
    g_autoptr(GError) error = NULL;
    self->profile = swoop_profile_new(session, query, &error);
    if (self->profile == NULL && swoop_query_has_stretches(query)) {
        self->lacks_stretches = TRUE;
        g_prefix_error(&error, "Not filtered. ");
        g_clear_pointer(&self->query.during, g_free);
        g_clear_pointer(&self->query.when, g_strfreev);
        self->profile = swoop_profile_new(session, &self->query, NULL);
    }
    if (self->profile == NULL) {
        self->query.from_ns = self->query.until_ns = SWOOP_NO_TIME;
        self->query.last_ns = 0;
        self->profile = swoop_profile_new(session, &self->query, NULL);
    }
    self->end_ns = self->profile->end_ns;
    self->functions = swoop_profile_rows(self->profile, SWOOP_BY_FUNCTION);
    self->busy_waits = self->has_lines
                           ? swoop_profile_busy_waits(self->profile, SWOOP_NOTABLE_WAIT_SHARE / 2)
                           : g_array_new(FALSE, FALSE, sizeof(SwoopBusyWait));
    self->idle_marks = g_strdupv(swoop_session_idle_marks(session));
    self->stack_use = swoop_stack_uses_choose(swoop_session_stack_use(session), NULL, NULL);
    self->has_variables = swoop_session_variables(session)->len > 0;
    self->has_fault_report = swoop_session_faults(session)->len > 0 ||
                             swoop_session_settings(session)->core_state[0] != '\0';
    g_auto(GStrv) of_elf = swoop_program_problems(self->profile->program);
    g_autoptr(GStrvBuilder) problems = g_strv_builder_new();
    if (error != NULL || self->profile->ordinary_trouble != NULL)
        g_strv_builder_add(problems,
                           error != NULL ? error->message : self->profile->ordinary_trouble);
    g_strv_builder_addv(problems, (const char **)of_elf);
    self->problems = g_strv_builder_end(problems);
    return self;
}

SwoopSnapshot *swoop_snapshot_new_like(const SwoopSnapshot *other)
{
    SwoopSnapshot *self = snapshot_new(&other->query);
    self->stack_use = g_array_ref(other->stack_use);
    self->end_ns = other->end_ns;
    self->has_variables = other->has_variables;
    self->has_fault_report = other->has_fault_report;
    self->lacks_stretches = other->lacks_stretches;
    self->profile = swoop_profile_ref(other->profile);
    self->functions = g_array_ref(other->functions);
    self->busy_waits = g_array_ref(other->busy_waits);
    self->idle_marks = g_strdupv(other->idle_marks);
    self->problems = g_strdupv(other->problems);
    return self;
}

gboolean swoop_requests_equal(GVariant *a, GVariant *b)
{
    return a == NULL || b == NULL ? a == b : g_variant_equal(a, b);
}

const SwoopAnswer *swoop_snapshot_find_answer(const SwoopSnapshot *self, guint asker)
{
    return g_hash_table_lookup(self->answers, GUINT_TO_POINTER(asker));
}

void swoop_snapshot_answer(SwoopSnapshot *self, SwoopSession *session,
                           const SwoopPanelRequest *panel_request, const SwoopSnapshot *earlier)
{
    const SwoopAnswer *known =
        earlier != NULL ? swoop_snapshot_find_answer(earlier, panel_request->asker) : NULL;
    SwoopAnswer *answer;
    if (known != NULL &&
        swoop_requests_equal(known->panel_request.request, panel_request->request)) {
        answer = g_atomic_rc_box_acquire((gpointer)known);
    } else {
        answer = g_atomic_rc_box_new(SwoopAnswer);
        *answer = (SwoopAnswer){*panel_request,
                                panel_request->compute(session, self, panel_request->request)};
        if (panel_request->request != NULL)
            g_variant_ref(panel_request->request);
    }
    g_hash_table_insert(self->answers, GUINT_TO_POINTER(panel_request->asker), answer);
}

SwoopSnapshot *swoop_snapshot_ref(SwoopSnapshot *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void snapshot_clear(gpointer data)
{
    SwoopSnapshot *self = data;
    g_hash_table_unref(self->answers);
    g_array_unref(self->functions);
    g_array_unref(self->busy_waits);
    g_array_unref(self->stack_use);
    g_strfreev(self->idle_marks);
    g_strfreev(self->problems);
    swoop_profile_unref(self->profile);
    swoop_query_clear(&self->query);
}

void swoop_snapshot_unref(SwoopSnapshot *self)
{
    g_atomic_rc_box_release_full(self, snapshot_clear);
}

void swoop_snapshot_set(SwoopSnapshot **slot, SwoopSnapshot *snapshot)
{
    SwoopSnapshot *old = *slot;
    *slot = snapshot != NULL ? swoop_snapshot_ref(snapshot) : NULL;
    if (old != NULL)
        swoop_snapshot_unref(old);
}
