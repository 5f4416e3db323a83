#include "ui/window/window-private.h"

#include "ui/document/preferences.h"
#include "ui/document/wording.h"
#include "ui/panels/panels.h"
#include "ui/start/start-page.h"
#include "ui/tiles/tile.h"
#include "ui/widgets/widgets.h"
#include "ui/window/filter-bar.h"
#include "ui/window/rate-button.h"
#include "ui/window/shortcuts-window.h"

#define SMALLEST_SIDE 300

G_DEFINE_FINAL_TYPE(SwoopWindow, swoop_window, ADW_TYPE_APPLICATION_WINDOW)

/* Like those added in the window, roots from the command line are kept for the firmware. */
static void remember_roots(SwoopWindow *self, const SwoopProfile *profile)
{
    g_auto(SwoopSourceRules) rules = swoop_sources_get_rules(profile->sources);
    swoop_source_rules_remember(&rules, profile->program, NULL);
    self->has_new_roots = FALSE;
}

static void on_updated(SwoopWindow *self)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    if (snapshot != NULL && self->has_new_roots && swoop_window_is_recording(self))
        remember_roots(self, snapshot->profile);
    swoop_window_update_actions(self);
    swoop_window_update_header(self);
    swoop_banners_show(self->banners, self->document);
}

static void on_reveal(SwoopWindow *self)
{
    const SwoopPlace *place = swoop_document_place(self->document);
    if (place->view == SWOOP_VIEW_SOURCE && place->location.file != NULL) {
        g_autofree char *id = g_strconcat(SWOOP_FILE_TAB, place->location.file, NULL);
        swoop_tiles_open(self->tiles, id);
    } else if (place->view != SWOOP_VIEW_NONE) {
        swoop_tiles_open(self->tiles, "disassembly");
    }
}

static GtkWidget *prepare_page(SwoopWindow *self, SwoopDocumentState state)
{
    static const char *const doing[] = {[SWOOP_DOCUMENT_OPENING] = "Opening…",
                                        [SWOOP_DOCUMENT_RECORDING] = "Connecting…",
                                        [SWOOP_DOCUMENT_SAVING] = "Saving…"};
    const GError *error = swoop_document_error(self->document);
    gboolean live = swoop_document_config(self->document)->file == NULL;
    if (swoop_document_snapshot(self->document) != NULL && state != SWOOP_DOCUMENT_SAVING)
        return self->profile_page;
    if (state != SWOOP_DOCUMENT_IDLE) {
        double progress = swoop_document_progress(self->document);
        swoop_status_set(self->busy_page, NULL, doing[state], NULL);
        gtk_widget_set_visible(self->progress, progress >= 0);
        gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->progress), MAX(progress, 0));
        return self->busy_page;
    }
    if (error == NULL)
        return self->start_page;
    g_autofree char *message = swoop_word_for_window(error->message);
    swoop_status_set(self->failure, "dialog-warning-symbolic",
                     live ? "Cannot Record" : "Cannot Open", message);
    gtk_widget_set_visible(self->retry, live);
    return self->failure_page;
}

/* A stack's other pages would still be read out by a screen reader. */
static void show_page(SwoopWindow *self, GtkWidget *wanted)
{
    gboolean is_new = gtk_stack_get_visible_child(self->pages) != wanted;
    gtk_widget_show(wanted);
    gtk_stack_set_visible_child(self->pages, wanted);
    for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(self->pages)); page != NULL;
         page = gtk_widget_get_next_sibling(page))
        gtk_widget_set_visible(page, page == wanted);
    if (is_new && gtk_widget_get_mapped(wanted))
        gtk_widget_grab_focus(wanted == self->profile_page ? GTK_WIDGET(self->tiles) : wanted);
}

static gboolean holds_only_events(const SwoopProfile *profile)
{
    return swoop_mode_has(profile->settings.mode, SWOOP_TRAIT_ONLY_EVENTS) &&
           profile->cores->len == 0;
}

static void on_changed(SwoopWindow *self)
{
    SwoopDocumentState state = swoop_document_state(self->document);
    if (self->closing && state == SWOOP_DOCUMENT_IDLE) {
        gtk_window_destroy(GTK_WINDOW(self));
        return;
    }
    self->has_unchosen_images |= state == SWOOP_DOCUMENT_OPENING;
    GtkWidget *page = prepare_page(self, state);
    gboolean is_new = gtk_stack_get_visible_child(self->pages) != page;
    if (is_new && page == self->start_page)
        swoop_options_model_set_demo(self->options, FALSE);
    if (is_new && page == self->profile_page &&
        holds_only_events(swoop_document_snapshot(self->document)->profile))
        swoop_tiles_open(self->tiles, "events");
    show_page(self, page);
    on_updated(self);
    swoop_window_go_on(self);
}

static void remember_size(GtkWindow *window)
{
    int width, height;
    gtk_window_get_default_size(window, &width, &height);
    g_settings_set(swoop_preferences(), "size", "(ii)", width, height);
    g_settings_set_boolean(swoop_preferences(), "maximized", gtk_window_is_maximized(window));
}

/* As last time, or roomy the first time, but within the screen. */
static void recall_size(GtkWindow *window)
{
    int width, height;
    g_settings_get(swoop_preferences(), "size", "(ii)", &width, &height);
    width = CLAMP(width, SMALLEST_SIDE, G_MAXINT16);
    height = CLAMP(height, SMALLEST_SIDE, G_MAXINT16);
    GdkRectangle screen = {0};
    GListModel *monitors = gdk_display_get_monitors(gtk_widget_get_display(GTK_WIDGET(window)));
    for (guint i = 0; i < g_list_model_get_n_items(monitors); i++) {
        g_autoptr(GdkMonitor) monitor = g_list_model_get_item(monitors, i);
        GdkRectangle area;
        gdk_monitor_get_geometry(monitor, &area);
        if (area.width > screen.width)
            screen = area;
    }
    gtk_window_set_default_size(window, screen.width > 0 ? MIN(width, screen.width) : width,
                                screen.height > 0 ? MIN(height, screen.height) : height);
    if (g_settings_get_boolean(swoop_preferences(), "maximized"))
        gtk_window_maximize(window);
}

/* The worker has to put the target back as it was, and close the session's file. */
static gboolean window_close_request(GtkWindow *window)
{
    SwoopWindow *self = SWOOP_WINDOW(window);
    SwoopDocumentState state = swoop_document_state(self->document);
    self->closing = TRUE;
    self->when_free = NULL;
    swoop_tiles_save(self->tiles);
    if (swoop_options_model_has_changed(self->options))
        swoop_options_model_remember(self->options);
    remember_size(window);
    if (state != SWOOP_DOCUMENT_SAVING)
        swoop_document_stop(self->document);
    return state != SWOOP_DOCUMENT_IDLE;
}

/* Adds to the template the parts that need the document or the options. */
static void add_parts(SwoopWindow *self)
{
    self->setup = swoop_setup_new(self->options);
    adw_bin_set_child(ADW_BIN(self->start_page), swoop_start_page_new(self->setup));
    self->tiles = swoop_tiles_new(self->document);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "tiles", swoop_tiles_actions(self->tiles));
    gtk_box_append(GTK_BOX(self->profile_page), swoop_filter_bar_new(self->document));
    gtk_box_append(GTK_BOX(self->profile_page), GTK_WIDGET(self->tiles));
    gtk_box_append(GTK_BOX(self->live_tools), swoop_rate_button_new(self->document, self->options));
    g_autoptr(GMenu) panels = swoop_panels_menu_new("tiles.open");
    g_menu_prepend_section(self->panels_menu, NULL, G_MENU_MODEL(panels));
}

SwoopWindow *swoop_window_new(GtkApplication *application, const SwoopConfig *config)
{
    SwoopWindow *self = g_object_new(SWOOP_TYPE_WINDOW, "application", application, NULL);
    recall_size(GTK_WINDOW(self));
    self->document = g_object_new(SWOOP_TYPE_DOCUMENT, NULL);
    self->options = swoop_options_model_new(config);
    self->has_new_roots = config->source_rules.roots != NULL || config->source_rules.maps != NULL;
    swoop_window_add_instruments(self);
    swoop_window_add_actions(self);
    swoop_window_accept_drops(self);
    swoop_shortcuts_bind(application);
    add_parts(self);

    g_signal_connect_swapped(self->document, "changed", G_CALLBACK(on_changed), self);
    g_signal_connect_swapped(self->document, "updated", G_CALLBACK(on_updated), self);
    g_signal_connect_swapped(self->document, "filtered", G_CALLBACK(on_updated), self);
    g_signal_connect_swapped(self->document, "reveal", G_CALLBACK(on_reveal), self);
    g_signal_connect_swapped(self->document, "saved", G_CALLBACK(swoop_window_report_saved), self);
    SWOOP_CONNECT(self->options, "changed", swoop_window_update_actions, self);
    g_signal_connect_swapped(self->setup, "listed", G_CALLBACK(swoop_window_go_on), self);
    if (config->file != NULL || config->probe != NULL || config->stream != NULL)
        swoop_window_offer_unsaved(self);
    if (config->file != NULL)
        swoop_document_start(self->document, config);
    else if (config->probe != NULL || config->stream != NULL || config->from_reset)
        swoop_window_record(self, config);
    on_changed(self);
    return self;
}

static void window_dispose(GObject *object)
{
    SwoopWindow *self = SWOOP_WINDOW(object);
    if (self->document != NULL)
        g_signal_handlers_disconnect_by_data(self->document, self);
    self->closing = TRUE;
    G_OBJECT_CLASS(swoop_window_parent_class)->dispose(object);
    if (self->instruments != NULL)
        g_object_run_dispose(G_OBJECT(self->instruments));
    g_clear_object(&self->instruments);
    g_clear_object(&self->document);
    g_clear_object(&self->options);
}

static void swoop_window_class_init(SwoopWindowClass *class)
{
    GtkWidgetClass *widget = swoop_class_set_template(class, "window");
    G_OBJECT_CLASS(class)->dispose = window_dispose;
    GTK_WINDOW_CLASS(class)->close_request = window_close_request;
    g_type_ensure(SWOOP_TYPE_BANNERS);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, toasts);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, pages);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, start_page);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, busy_page);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, failure_page);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, profile_page);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, progress);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, failure);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, retry);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, banners);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, title);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, record);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, record_content);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, elf);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, live_tools);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, profile_tools);
    gtk_widget_class_bind_template_child(widget, SwoopWindow, panels_menu);
}

static void swoop_window_init(SwoopWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
