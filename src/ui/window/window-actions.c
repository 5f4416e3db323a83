#include "ui/dialogs/preferences-dialog.h"
#include "ui/dialogs/roots-dialog.h"
#include "ui/document/idle-actions.h"
#include "ui/widgets/widgets.h"
#include "ui/window/shortcuts-window.h"
#include "ui/window/window-private.h"

static gboolean is_idle(SwoopWindow *self)
{
    return swoop_document_state(self->document) == SWOOP_DOCUMENT_IDLE;
}

static gboolean has_profile(SwoopWindow *self)
{
    return swoop_document_snapshot(self->document) != NULL;
}

static void on_home(SwoopWindow *self, GVariant *parameter)
{
    swoop_document_close(self->document);
}

static void on_preferences(SwoopWindow *self, GVariant *parameter)
{
    swoop_preferences_dialog_show(GTK_WINDOW(self));
}

static void on_shortcuts(SwoopWindow *self, GVariant *parameter)
{
    swoop_shortcuts_show(GTK_WINDOW(self));
}

static void on_source_roots(SwoopWindow *self, GVariant *parameter)
{
    swoop_roots_dialog_show(GTK_WINDOW(self), self->document);
}

/* The idle marks of the busy wait that the banner points out, or NULL. */
static char **busy_wait_marks(SwoopWindow *self)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    return snapshot != NULL && snapshot->busy_waits->len > 0
               ? g_array_index(snapshot->busy_waits, SwoopBusyWait, 0).marks
               : NULL;
}

static gboolean has_busy_wait(SwoopWindow *self)
{
    return busy_wait_marks(self) != NULL;
}

static void on_mark_busy_wait(SwoopWindow *self, GVariant *parameter)
{
    swoop_mark_idle(self->pages, self->document, busy_wait_marks(self), TRUE);
}

static void on_about(SwoopWindow *self, GVariant *parameter)
{
    adw_show_about_window(GTK_WINDOW(self), "application-name", "Swoop", "application-icon",
                          SWOOP_APP_ID, "version", SWOOP_VERSION, "comments",
                          "A profiler for Arm Cortex-M firmware", "license-type",
                          GTK_LICENSE_GPL_2_0, NULL);
}

static void on_quit(SwoopWindow *self, GVariant *parameter)
{
    gtk_window_close(GTK_WINDOW(self));
}

static const SwoopWindowAction general_actions[] = {
    {"home", on_home, is_idle},
    {"source-roots", on_source_roots, has_profile},
    {"mark-busy-wait", on_mark_busy_wait, has_busy_wait},
    {"preferences", on_preferences},
    {"shortcuts", on_shortcuts},
    {"about", on_about},
    {"quit", on_quit},
    {NULL},
};

static const SwoopWindowAction *const tables[] = {general_actions, swoop_window_file_actions,
                                                  swoop_window_recording_actions,
                                                  swoop_window_instrument_actions};

void swoop_window_update_actions(SwoopWindow *self)
{
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const SwoopWindowAction *action = tables[i]; action->name != NULL; action++) {
            GSimpleAction *simple =
                G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), action->name));
            if (action->is_enabled != NULL)
                g_simple_action_set_enabled(simple, action->is_enabled(self));
            if (action->is_on != NULL)
                g_simple_action_set_state(simple, g_variant_new_boolean(action->is_on(self)));
        }
    }
}

void swoop_window_add_actions(SwoopWindow *self)
{
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const SwoopWindowAction *action = tables[i]; action->name != NULL; action++)
            swoop_action_add(self, action->name, action->parameter_type, action->is_on != NULL,
                             G_CALLBACK(action->activate), self);
    }
}
