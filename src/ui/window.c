#include "ui/window-private.h"

#include "ui/history.h"
#include "ui/shortcuts.h"
#include "ui/start-page.h"
#include "ui/widgets.h"

G_DEFINE_FINAL_TYPE(SwoopWindow, swoop_window, ADW_TYPE_APPLICATION_WINDOW)

static char *elf_name(SwoopWindow *self, const SwoopProfile *profile)
{
    gint64 offset;
    char **chosen = swoop_setup_config(self->setup)->elves;
    guint count = profile != NULL  ? swoop_program_image_count(profile->program)
                  : chosen != NULL ? g_strv_length(chosen)
                                   : 0;
    if (count == 0)
        return g_strdup("Choose ELF…");
    g_autofree char *first = g_filename_display_basename(
        profile != NULL ? swoop_image_path(swoop_program_image(profile->program, 0, &offset))
                        : chosen[0]);
    return count > 1 ? g_strdup_printf("%s +%u", first, count - 1) : g_steal_pointer(&first);
}

static void show_header(SwoopWindow *self)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    const SwoopProfile *profile = snapshot != NULL ? snapshot->profile : NULL;
    const char *path = swoop_document_path(self->document);
    g_autofree char *title = profile == NULL                  ? g_strdup("Swoop")
                             : swoop_history_is_unsaved(path) ? g_strdup(profile->settings.source)
                                                              : g_filename_display_basename(path);
    g_autofree char *line = profile != NULL ? swoop_profile_describe(profile) : g_strdup("");
    g_autofree char *details = profile != NULL ? swoop_settings_details(&profile->settings) : NULL;
    g_autofree char *elf = elf_name(self, profile);
    adw_window_title_set_title(self->title, title);
    adw_window_title_set_subtitle(self->title, line);
    if (g_strcmp0(gtk_window_get_title(GTK_WINDOW(self)), title) != 0)
        gtk_window_set_title(GTK_WINDOW(self), title);
    if (g_strcmp0(gtk_widget_get_tooltip_text(GTK_WIDGET(self->title)), details) != 0)
        gtk_widget_set_tooltip_text(GTK_WIDGET(self->title), details);
    if (g_strcmp0(gtk_button_get_label(GTK_BUTTON(self->elf)), elf) != 0)
        gtk_button_set_label(GTK_BUTTON(self->elf), elf);
}

static void on_updated(SwoopWindow *self)
{
    swoop_banners_show(self->banners, swoop_document_snapshot(self->document),
                       swoop_document_error(self->document));
    show_header(self);
}

static const char *prepare_page(SwoopWindow *self, SwoopDocumentState state)
{
    static const char *const doing[] = {[SWOOP_DOCUMENT_OPENING] = "Opening…",
                                        [SWOOP_DOCUMENT_RECORDING] = "Connecting…",
                                        [SWOOP_DOCUMENT_SAVING] = "Saving…"};
    const GError *error = swoop_document_error(self->document);
    gboolean live = swoop_document_config(self->document)->file == NULL;
    if (swoop_document_snapshot(self->document) != NULL && state != SWOOP_DOCUMENT_SAVING)
        return "profiler";
    if (state != SWOOP_DOCUMENT_IDLE) {
        double progress = swoop_document_progress(self->document);
        swoop_status_set(self->busy, NULL, doing[state], NULL);
        gtk_widget_set_visible(self->progress, progress >= 0);
        gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->progress), MAX(progress, 0));
        return "busy";
    }
    if (error == NULL)
        return "start";
    swoop_status_set(self->failure, "dialog-warning-symbolic",
                     live ? "Cannot Record" : "Cannot Open", error->message);
    gtk_widget_set_visible(self->retry, live);
    return "failure";
}

/* A stack's other pages would still be read out by a screen reader. */
static void show_page(SwoopWindow *self, const char *name)
{
    GtkWidget *wanted = gtk_stack_get_child_by_name(self->pages, name);
    gtk_widget_show(wanted);
    gtk_stack_set_visible_child(self->pages, wanted);
    for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(self->pages)); page != NULL;
         page = gtk_widget_get_next_sibling(page))
        gtk_widget_set_visible(page, page == wanted);
}

static void on_changed(SwoopWindow *self)
{
    SwoopDocumentState state = swoop_document_state(self->document);
    if (self->closing && state == SWOOP_DOCUMENT_IDLE) {
        gtk_window_destroy(GTK_WINDOW(self));
        return;
    }
    const char *page = prepare_page(self, state);
    show_page(self, page);

    gboolean recording = state == SWOOP_DOCUMENT_RECORDING, at_start = g_str_equal(page, "start");
    g_object_set(gtk_button_get_child(GTK_BUTTON(self->record)), "label",
                 recording ? "Stop" : "Record", "icon-name",
                 recording ? "media-playback-stop-symbolic" : "media-record-symbolic", NULL);
    gtk_widget_remove_css_class(self->record,
                                recording ? "suggested-action" : "destructive-action");
    gtk_widget_add_css_class(self->record, recording ? "destructive-action" : "suggested-action");
    gtk_widget_set_visible(self->record, !at_start);
    gtk_widget_set_visible(self->home, !at_start);
    gtk_widget_set_visible(self->elf, !at_start);
    gtk_widget_set_visible(self->save, g_str_equal(page, "profiler"));
    swoop_window_enable_actions(self);
    on_updated(self);
}

static void on_saved(SwoopWindow *self, const GError *error)
{
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    if (error == NULL) {
        swoop_toast(self->pages, "Session saved");
        return;
    }
    self->closing = FALSE;
    GtkWidget *dialog = adw_message_dialog_new(GTK_WINDOW(self), "The Session Was Not Saved", NULL);
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    adw_message_dialog_set_body(ADW_MESSAGE_DIALOG(dialog), message);
    adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", "_Close");
    gtk_window_present(GTK_WINDOW(dialog));
}

/* The worker has to put the target back as it was, and close the session's file. */
static gboolean window_close_request(GtkWindow *window)
{
    SwoopWindow *self = SWOOP_WINDOW(window);
    SwoopDocumentState state = swoop_document_state(self->document);
    self->closing = TRUE;
    swoop_tiles_save(self->tiles);
    if (state != SWOOP_DOCUMENT_SAVING)
        swoop_document_stop(self->document);
    return state != SWOOP_DOCUMENT_IDLE;
}

static GtkWidget *menu_button_new(void)
{
    static const char *const items[][2] = {
        {"_Open…", "win.open"},
        {"_Save As…", "win.save-as"},
        {"Source _Roots…", "win.source-roots"},
        {"_Check Set-up…", "win.doctor"},
        {"Try the _Demo Board", "win.demo"},
        {"_About Swoop", "win.about"},
    };
    g_autoptr(GMenu) menu = g_menu_new();
    for (gsize i = 0; i < G_N_ELEMENTS(items); i++)
        g_menu_append(menu, items[i][0], items[i][1]);
    GtkWidget *button =
        g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "open-menu-symbolic", "menu-model", menu,
                     "primary", TRUE, "tooltip-text", "Main Menu", NULL);
    swoop_set_accessible_name(button, "Main Menu");
    return button;
}

static GtkWidget *header_new(SwoopWindow *self)
{
    self->title = ADW_WINDOW_TITLE(adw_window_title_new("Swoop", ""));
    gtk_widget_add_css_class(GTK_WIDGET(self->title), "numeric");
    self->home = swoop_icon_button_new("go-previous-symbolic", "Probe and Mode");
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->home), "win.home");
    self->record = g_object_new(GTK_TYPE_BUTTON, "child", adw_button_content_new(), "action-name",
                                "win.record", "width-request", 104, NULL);
    gtk_widget_set_halign(gtk_button_get_child(GTK_BUTTON(self->record)), GTK_ALIGN_CENTER);
    self->elf = swoop_button_new("Choose ELF…", "win.choose-elf", NULL);
    g_object_set(gtk_button_get_child(GTK_BUTTON(self->elf)), "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                 "max-width-chars", 28, NULL);
    gtk_widget_set_tooltip_text(self->elf, "Read these samples through another ELF");
    self->save = swoop_button_new("Save As…", "win.save-as", NULL);

    AdwHeaderBar *header = g_object_new(ADW_TYPE_HEADER_BAR, "title-widget", self->title, NULL);
    adw_header_bar_pack_start(header, self->home);
    adw_header_bar_pack_start(header, self->record);
    adw_header_bar_pack_start(header, self->elf);
    adw_header_bar_pack_end(header, menu_button_new());
    adw_header_bar_pack_end(header, self->save);
    return GTK_WIDGET(header);
}

static GtkWidget *centred(GtkWidget *widget)
{
    gtk_widget_set_halign(widget, GTK_ALIGN_CENTER);
    return widget;
}

static GtkWidget *pages_new(SwoopWindow *self)
{
    self->banners = g_object_new(SWOOP_TYPE_BANNERS, NULL);
    self->tiles = swoop_tiles_new(self->document);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "tiles", swoop_tiles_actions(self->tiles));
    self->progress = g_object_new(GTK_TYPE_PROGRESS_BAR, "width-request", 280, NULL);
    GtkWidget *spinner =
        g_object_new(GTK_TYPE_SPINNER, "spinning", TRUE, "height-request", 32, NULL);
    g_object_bind_property(self->progress, "visible", spinner, "visible",
                           G_BINDING_INVERT_BOOLEAN | G_BINDING_SYNC_CREATE);
    self->busy = g_object_new(
        ADW_TYPE_STATUS_PAGE, "child",
        centred(swoop_box_new(GTK_ORIENTATION_VERTICAL, 24, spinner, self->progress,
                              centred(swoop_button_new("Cancel", "win.cancel", "pill")), NULL)),
        NULL);
    self->retry = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12,
                                swoop_button_new("Try Again", "win.record", "pill"),
                                swoop_button_new("Check Set-up…", "win.doctor", "pill"), NULL);
    self->failure = g_object_new(
        ADW_TYPE_STATUS_PAGE, "child",
        centred(swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12,
                              swoop_button_new("Back", "win.home", "pill"), self->retry, NULL)),
        NULL);

    self->pages = g_object_new(GTK_TYPE_STACK, "vexpand", TRUE, "hhomogeneous", FALSE,
                               "vhomogeneous", FALSE, NULL);
    gtk_stack_add_named(self->pages, swoop_start_page_new(self->setup), "start");
    gtk_stack_add_named(self->pages, self->busy, "busy");
    gtk_stack_add_named(
        self->pages,
        g_object_new(ADW_TYPE_CLAMP, "child", self->failure, "maximum-size", 720, NULL), "failure");
    gtk_stack_add_named(
        self->pages, swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->banners, self->tiles, NULL),
        "profiler");
    return g_object_new(ADW_TYPE_TOAST_OVERLAY, "child", self->pages, NULL);
}

/* The start page lists them all, but a command line that names a source goes past it. */
static void offer_unsaved(GtkWidget *overlay)
{
    g_auto(GStrv) unsaved = swoop_history_unsaved();
    if (unsaved[0] == NULL)
        return;
    AdwToast *toast = adw_toast_new("An earlier recording was never saved");
    adw_toast_set_button_label(toast, "Open It");
    adw_toast_set_action_name(toast, "win.open-path");
    adw_toast_set_action_target_value(toast, g_variant_new_bytestring(unsaved[0]));
    adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(overlay), toast);
}

SwoopWindow *swoop_window_new(GtkApplication *application, const SwoopConfig *config)
{
    SwoopWindow *self = g_object_new(SWOOP_TYPE_WINDOW, "application", application, "default-width",
                                     1260, "default-height", 700, "icon-name", SWOOP_APP_ID, NULL);
    self->document = g_object_new(SWOOP_TYPE_DOCUMENT, NULL);
    self->setup = swoop_setup_new(config);
    swoop_window_add_actions(self, application);
    swoop_shortcuts_bind(application);
    GtkWidget *pages = pages_new(self);
    adw_application_window_set_content(
        ADW_APPLICATION_WINDOW(self),
        swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, header_new(self), pages, NULL));

    g_signal_connect_swapped(self->document, "changed", G_CALLBACK(on_changed), self);
    g_signal_connect_swapped(self->document, "updated", G_CALLBACK(on_updated), self);
    g_signal_connect_swapped(self->document, "saved", G_CALLBACK(on_saved), self);
    if (config->file != NULL || config->probe != NULL || config->stream != NULL) {
        offer_unsaved(pages);
        swoop_document_start(self->document, config);
    }
    on_changed(self);
    return self;
}

static void window_dispose(GObject *object)
{
    SwoopWindow *self = SWOOP_WINDOW(object);
    if (self->document != NULL)
        g_signal_handlers_disconnect_by_data(self->document, self);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(swoop_window_parent_class)->dispose(object);
}

static void swoop_window_class_init(SwoopWindowClass *class)
{
    G_OBJECT_CLASS(class)->dispose = window_dispose;
    GTK_WINDOW_CLASS(class)->close_request = window_close_request;
}

static void swoop_window_init(SwoopWindow *self)
{
}
