#include "ui/document/panel-query.h"

struct SwoopLens {
    GtkWidget *panel;
    SwoopDocument *document;
    const SwoopLensOps *ops;
    SwoopQuestion question;
    SwoopSnapshot *snapshot;
    const SwoopAnswer *answer;
    gboolean has_shown;
};

static gboolean same_program(const SwoopSnapshot *a, const SwoopSnapshot *b)
{
    return a != NULL && b != NULL && a->profile->program == b->profile->program;
}

static void update(SwoopLens *self)
{
    SwoopSnapshot *next = swoop_document_snapshot(self->document);
    if (next != NULL && !gtk_widget_get_mapped(self->panel))
        return;
    const SwoopAnswer *answer =
        next != NULL ? swoop_snapshot_find_answer(next, self->question.asker) : NULL;
    gboolean kept = same_program(next, self->snapshot);
    if (kept && answer == NULL && self->answer != NULL)
        return; /* the old result is better than none, until the new one comes */
    if (self->has_shown && answer == self->answer &&
        (kept ? next->profile == self->snapshot->profile : next == self->snapshot))
        return;

    g_autoptr(SwoopSnapshot) old = g_steal_pointer(&self->snapshot);
    swoop_snapshot_set(&self->snapshot, next);
    self->answer = answer;
    self->has_shown = TRUE;
    self->ops->show(self->panel);
}

static void tell_document(SwoopLens *self)
{
    if (self->ops->look == NULL)
        return;
    self->question.look = gtk_widget_get_mapped(self->panel) ? self->ops->look : NULL;
    swoop_document_ask(self->document, &self->question);
}

static void on_mapping_changed(SwoopLens *self)
{
    tell_document(self);
    if (gtk_widget_get_mapped(self->panel))
        update(self);
}

static void on_destroyed(SwoopLens *self)
{
    g_signal_handlers_disconnect_by_data(self->document, self);
}

static void lens_free(gpointer data)
{
    SwoopLens *self = data;
    on_destroyed(self);
    swoop_snapshot_set(&self->snapshot, NULL);
    g_clear_pointer(&self->question.request, g_variant_unref);
    g_object_unref(self->document);
    g_free(self);
}

SwoopLens *swoop_lens_new(gpointer panel, SwoopDocument *document, const SwoopLensOps *ops)
{
    static guint askers;
    SwoopLens *self = g_new(SwoopLens, 1);
    *self = (SwoopLens){panel, g_object_ref(document), ops,
                        .question = {++askers, .free_result = ops->free_result}};
    g_autofree char *key = g_strdup_printf("swoop-lens-%u", askers);
    g_object_set_data_full(panel, key, self, lens_free);
    g_signal_connect_swapped(document, "updated", G_CALLBACK(update), self);
    g_signal_connect_swapped(panel, "map", G_CALLBACK(on_mapping_changed), self);
    g_signal_connect_swapped(panel, "unmap", G_CALLBACK(on_mapping_changed), self);
    g_signal_connect_swapped(panel, "destroy", G_CALLBACK(on_destroyed), self);
    return self;
}

void swoop_lens_ask(SwoopLens *self, GVariant *request)
{
    g_autoptr(GVariant) old = self->question.request;
    self->question.request = request != NULL ? g_variant_ref_sink(request) : NULL;
    if (!swoop_requests_equal(old, request))
        tell_document(self);
}

SwoopSnapshot *swoop_lens_snapshot(const SwoopLens *self)
{
    return self->snapshot;
}

gconstpointer swoop_lens_result(const SwoopLens *self)
{
    return self->answer != NULL ? self->answer->result : NULL;
}

gboolean swoop_lens_is_waiting(const SwoopLens *self)
{
    return self->snapshot != NULL && self->answer == NULL;
}

gboolean swoop_lens_is_current(const SwoopLens *self)
{
    return self->answer != NULL &&
           swoop_requests_equal(self->answer->question.request, self->question.request);
}
