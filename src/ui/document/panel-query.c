#include "ui/document/panel-query.h"

struct SwoopPanelQuery {
    GtkWidget *panel;
    SwoopDocument *document;
    void (*show)(gpointer panel);
    SwoopComputeFunc compute;
    SwoopPanelRequest panel_request;
    SwoopSnapshot *snapshot;
    const SwoopAnswer *answer;
    gboolean has_shown;
};

static gboolean same_program(const SwoopSnapshot *a, const SwoopSnapshot *b)
{
    return a != NULL && b != NULL && a->profile->program == b->profile->program;
}

static void update(SwoopPanelQuery *self)
{
    SwoopSnapshot *next = swoop_document_snapshot(self->document);
    if (next != NULL && !gtk_widget_get_mapped(self->panel))
        return;
    const SwoopAnswer *answer =
        next != NULL ? swoop_snapshot_find_answer(next, self->panel_request.asker) : NULL;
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
    self->show(self->panel);
}

static void tell_document(SwoopPanelQuery *self)
{
    if (self->compute == NULL)
        return;
    self->panel_request.compute = gtk_widget_get_mapped(self->panel) ? self->compute : NULL;
    swoop_document_ask(self->document, &self->panel_request);
}

static void on_mapping_changed(SwoopPanelQuery *self)
{
    tell_document(self);
    if (gtk_widget_get_mapped(self->panel))
        update(self);
}

static void on_destroyed(SwoopPanelQuery *self)
{
    g_signal_handlers_disconnect_by_data(self->document, self);
}

static void panel_query_free(gpointer data)
{
    SwoopPanelQuery *self = data;
    on_destroyed(self);
    swoop_snapshot_set(&self->snapshot, NULL);
    g_clear_pointer(&self->panel_request.request, g_variant_unref);
    g_object_unref(self->document);
    g_free(self);
}

SwoopPanelQuery *swoop_panel_query_new(gpointer panel, SwoopDocument *document,
                                       void (*show)(gpointer panel), SwoopComputeFunc compute,
                                       GDestroyNotify free_result)
{
    static guint askers;
    SwoopPanelQuery *self = SWOOP_NEW(SwoopPanelQuery, panel, g_object_ref(document), show, compute,
                                      .panel_request = {++askers, .free_result = free_result});
    g_autofree char *key = g_strdup_printf("swoop-panel-query-%u", askers);
    g_object_set_data_full(panel, key, self, panel_query_free);
    g_signal_connect_swapped(document, "updated", G_CALLBACK(update), self);
    g_signal_connect_swapped(panel, "map", G_CALLBACK(on_mapping_changed), self);
    g_signal_connect_swapped(panel, "unmap", G_CALLBACK(on_mapping_changed), self);
    g_signal_connect_swapped(panel, "destroy", G_CALLBACK(on_destroyed), self);
    return self;
}

void swoop_panel_query_ask(SwoopPanelQuery *self, GVariant *request)
{
    g_autoptr(GVariant) old = self->panel_request.request;
    self->panel_request.request = request != NULL ? g_variant_ref_sink(request) : NULL;
    if (!swoop_requests_equal(old, request))
        tell_document(self);
}

SwoopSnapshot *swoop_panel_query_snapshot(const SwoopPanelQuery *self)
{
    return self->snapshot;
}

gconstpointer swoop_panel_query_result(const SwoopPanelQuery *self)
{
    return self->answer != NULL ? self->answer->result : NULL;
}

gboolean swoop_panel_query_is_waiting(const SwoopPanelQuery *self)
{
    return self->snapshot != NULL && self->answer == NULL;
}

gboolean swoop_panel_query_is_current(const SwoopPanelQuery *self)
{
    return self->answer != NULL &&
           swoop_requests_equal(self->answer->panel_request.request, self->panel_request.request);
}
