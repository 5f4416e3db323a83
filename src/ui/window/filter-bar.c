#include "ui/window/filter-bar.h"

#include "base/units.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"
#include "ui/window/stretch-chips.h"
#include "ui/window/thread-chips.h"

static const struct {
    const char *name;
    gint64 seconds;
} windows[] = {{"All Time", 0},   {"Last 2 s", 2},     {"Last 10 s", 10},
               {"Last 30 s", 30}, {"Last 2 min", 120}, {"Last 6 min", 360}};

typedef struct {
    SwoopDocument *document;
    GtkWidget *threads;
    GtkToggleButton *running;
    GtkDropDown *event;
    GtkDropDown *core;
    GtkDropDown *window;
    GtkWidget *stretches;
    GtkWidget *range;
    GtkLabel *range_text;
    gboolean showing; /* so a control's change is not the user's */
} Bar;

static gboolean lists_exactly(GtkStringList *list, char **names)
{
    guint count = g_strv_length(names);
    for (guint i = 0; i <= count; i++)
        if (g_strcmp0(gtk_string_list_get_string(list, i), names[i]) != 0)
            return FALSE;
    return TRUE;
}

/* Returns whether there is a choice. */
static gboolean offer(GtkDropDown *choice, GStrvBuilder *builder, guint selected)
{
    g_auto(GStrv) names = g_strv_builder_end(builder);
    GListModel *model = gtk_drop_down_get_model(choice);
    if (!lists_exactly(GTK_STRING_LIST(model), names))
        gtk_string_list_splice(GTK_STRING_LIST(model), 0, g_list_model_get_n_items(model),
                               (const char *const *)names);
    gtk_drop_down_set_selected(choice, selected);
    gtk_widget_set_visible(GTK_WIDGET(choice), g_strv_length(names) > 1);
    return g_strv_length(names) > 1;
}

static gboolean offer_events(Bar *self, const SwoopProfile *profile, const SwoopQuery *query)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    guint selected = 0;
    for (guint i = 0; i < profile->events->len; i++) {
        const char *name = g_array_index(profile->events, SwoopEventKind, i).name;
        g_strv_builder_add(names, name);
        selected = g_strcmp0(name, query->event) == 0 ? i : selected;
    }
    return offer(self->event, names, selected);
}

/* The CPUs of one system can be taken together, which is then the first choice. */
static guint choices_before_cores(const SwoopProfile *profile)
{
    return profile->cores->len > 1 && !swoop_settings_has_streams(&profile->settings);
}

static gboolean offer_cores(Bar *self, const SwoopProfile *profile, const SwoopQuery *query)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    guint before = choices_before_cores(profile), selected = 0;
    if (before > 0)
        g_strv_builder_add(names, "All CPUs");
    for (guint i = 0; i < profile->cores->len; i++) {
        guint8 core = g_array_index(profile->cores, guint8, i);
        g_autofree char *name = g_strdup_printf("%s %u", before > 0 ? "CPU" : "Trace id", core);
        g_strv_builder_add(names, name);
        selected = core == query->core ? before + i : selected;
    }
    return offer(self->core, names, selected);
}

static gboolean offer_windows(Bar *self, const SwoopSnapshot *snapshot, const SwoopQuery *query)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    gboolean slides = query->last_ns > 0 || (snapshot->growing && !swoop_query_has_range(query) &&
                                             snapshot->end_ns != SWOOP_NO_TIME);
    guint selected = 0;
    for (guint i = 0; i < (slides ? G_N_ELEMENTS(windows) : 1); i++) {
        g_strv_builder_add(names, windows[i].name);
        selected = windows[i].seconds * SWOOP_NS_PER_S == query->last_ns ? i : selected;
    }
    return offer(self->window, names, selected);
}

static gboolean show_range(Bar *self, const SwoopSnapshot *snapshot, const SwoopQuery *query)
{
    gboolean fixed = swoop_query_has_range(query) && query->last_ns == 0;
    gtk_widget_set_visible(self->range, fixed);
    if (!fixed)
        return FALSE;
    gint64 from_ns = MAX(query->from_ns, 0);
    gint64 until_ns = query->until_ns != SWOOP_NO_TIME ? query->until_ns : MAX(snapshot->end_ns, 0);
    g_autofree char *text =
        g_strdup_printf("%s from %s", swoop_format_duration((double)(until_ns - from_ns)).text,
                        swoop_format_instant(from_ns, (until_ns - from_ns) / 20).text);
    gtk_label_set_text(self->range_text, text);
    return TRUE;
}

static void show(GtkWidget *bar)
{
    Bar *self = swoop_state_of(bar);
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    const SwoopQuery *query = swoop_document_query(self->document);
    if (snapshot == NULL) {
        gtk_widget_set_visible(bar, FALSE);
        return;
    }
    const SwoopProfile *profile = snapshot->profile;
    self->showing = TRUE;
    swoop_thread_chips_show(self->threads, profile, query);
    gtk_widget_set_visible(GTK_WIDGET(self->running), profile->has_thread_states);
    gtk_toggle_button_set_active(self->running, query->running_only);
    guint shown = profile->threads->len + profile->has_thread_states +
                  offer_events(self, profile, query) + offer_cores(self, profile, query) +
                  offer_windows(self, snapshot, query) + show_range(self, snapshot, query) +
                  swoop_stretch_chips_show(self->stretches, snapshot, query);
    self->showing = FALSE;
    gtk_widget_set_visible(bar, shown > 0);
}

static void on_chosen(Bar *self)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(self->document);
    if (self->showing || snapshot == NULL)
        return;
    const SwoopProfile *profile = snapshot->profile;
    SwoopQuery query = *swoop_document_query(self->document);
    guint event = gtk_drop_down_get_selected(self->event);
    guint core = gtk_drop_down_get_selected(self->core) - choices_before_cores(profile);
    query.running_only = gtk_toggle_button_get_active(self->running);
    query.last_ns = windows[gtk_drop_down_get_selected(self->window)].seconds * SWOOP_NS_PER_S;
    if (profile->events->len > 1 && event < profile->events->len)
        query.event = g_array_index(profile->events, SwoopEventKind, event).name;
    if (profile->cores->len > 1)
        query.core = core < profile->cores->len ? g_array_index(profile->cores, guint8, core)
                                                : SWOOP_ANY_CORE;
    swoop_document_set_query(self->document, &query);
}

static void on_range_cleared(Bar *self)
{
    swoop_document_set_range(self->document, SWOOP_ALL_TIME);
}

static GtkDropDown *choice_new(Bar *self, const char *name)
{
    GtkWidget *choice = gtk_drop_down_new(G_LIST_MODEL(gtk_string_list_new(NULL)), NULL);
    swoop_set_accessible_name(choice, name);
    gtk_widget_set_tooltip_text(choice, name);
    g_signal_connect_swapped(choice, "notify::selected", G_CALLBACK(on_chosen), self);
    return GTK_DROP_DOWN(choice);
}

static GtkWidget *range_new(Bar *self)
{
    self->range_text = GTK_LABEL(swoop_label_new("", "numeric"));
    GtkWidget *button = g_object_new(
        GTK_TYPE_BUTTON, "tooltip-text", "Show the whole session again", "child",
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 6,
                      gtk_image_new_from_icon_name("swoop-timeline-symbolic"), self->range_text,
                      gtk_image_new_from_icon_name("window-close-symbolic"), NULL),
        NULL);
    swoop_set_accessible_name(button, "Clear the time range");
    gtk_widget_add_css_class(button, "suggested-action");
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_range_cleared), self);
    return button;
}

GtkWidget *swoop_filter_bar_new(SwoopDocument *document)
{
    Bar *self = g_new0(Bar, 1);
    self->document = document;
    self->threads = swoop_thread_chips_new(document);
    self->running =
        swoop_toggle_new("Running Only", "Leave out the samples of threads that were waiting",
                         G_CALLBACK(on_chosen), self);
    self->event = choice_new(self, "Event that was counted");
    self->core = choice_new(self, "Core");
    self->window = choice_new(self, "Sliding window");
    self->stretches = swoop_stretch_chips_new(document);
    self->range = range_new(self);

    GtkWidget *row =
        swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 6, self->threads, self->running, self->event,
                      self->core, self->window, self->stretches, self->range, NULL);
    gtk_widget_add_css_class(row, "filter-bar");
    GtkWidget *bar = GTK_WIDGET(swoop_pages_new(row, NULL, self, g_free));
    SWOOP_CONNECT(document, "updated", show, bar);
    SWOOP_CONNECT(document, "filtered", show, bar);
    show(bar);
    return bar;
}
