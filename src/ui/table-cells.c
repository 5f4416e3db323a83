#include "ui/table-cells.h"

#include <string.h>

#include "model/stats.h"
#include "model/units.h"
#include "ui/share-bar.h"
#include "ui/widgets.h"

#define INDENT 18

G_DEFINE_FINAL_TYPE(SwoopRank, swoop_rank, G_TYPE_OBJECT)

static guint changed_signal;

static void swoop_rank_class_init(SwoopRankClass *class)
{
    changed_signal = g_signal_new("changed", SWOOP_TYPE_RANK, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void swoop_rank_init(SwoopRank *self)
{
}

void swoop_rank_set(SwoopRank *self, const SwoopTableEntry *entry)
{
    self->entry = *entry;
    g_signal_emit(self, changed_signal, 0);
}

/* Unlike a label, an inscription takes new text without a new layout of the whole table. */
static GtkWidget *text_new(float xalign, guint chars)
{
    GtkWidget *text = g_object_new(GTK_TYPE_INSCRIPTION, "xalign", xalign, "min-chars", chars,
                                   "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
    gtk_widget_set_valign(text, GTK_ALIGN_CENTER);
    gtk_widget_add_css_class(text, "numeric");
    return text;
}

static void text_set(GtkWidget *text, const char *value)
{
    gtk_inscription_set_text(GTK_INSCRIPTION(text), value);
}

static const SwoopTableEntry *entry_of(GtkListItem *item)
{
    return &SWOOP_RANK(gtk_list_item_get_item(item))->entry;
}

static void on_expander_clicked(GtkWidget *button, GtkListItem *item)
{
    gtk_widget_activate_action(button, "table.expand", "u", gtk_list_item_get_position(item));
}

static GtkWidget *function_new(GtkListItem *item)
{
    GtkWidget *expander = swoop_icon_button_new("pan-end-symbolic", "Inlined Functions");
    GtkWidget *name = text_new(0, 12), *badge = swoop_label_new("ISR", "badge");
    gtk_widget_add_css_class(expander, "expander");
    gtk_widget_set_focusable(expander, FALSE); /* the arrow keys do its work */
    g_signal_connect_object(expander, "clicked", G_CALLBACK(on_expander_clicked), item, 0);
    gtk_widget_set_hexpand(name, TRUE);
    gtk_widget_set_valign(badge, GTK_ALIGN_CENTER);
    gtk_widget_set_tooltip_text(badge, "An interrupt or exception handler");
    return swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 4, expander, name, badge, NULL);
}

static void function_show(GtkWidget *cell, const SwoopTableEntry *entry)
{
    GtkWidget *expander = gtk_widget_get_first_child(cell),
              *name = gtk_widget_get_next_sibling(expander);
    const char *icon = entry->expanded ? "pan-down-symbolic" : "pan-end-symbolic";
    if (g_strcmp0(gtk_button_get_icon_name(GTK_BUTTON(expander)), icon) != 0)
        gtk_button_set_icon_name(GTK_BUTTON(expander), icon);
    gboolean expandable = !entry->is_inlined && entry->row.has_inlined;
    gtk_widget_set_opacity(expander, expandable ? 1 : 0);
    gtk_widget_set_can_target(expander, expandable);
    if (gtk_widget_get_margin_start(name) != (entry->is_inlined ? INDENT : 0))
        gtk_widget_set_margin_start(name, entry->is_inlined ? INDENT : 0);

    text_set(name, entry->is_inlined && entry->row.function != NULL ? "its own code"
                                                                    : entry->row.short_name);
    gtk_widget_set_opacity(name, entry->is_inlined ? 0.7 : 1);
    gtk_widget_set_visible(gtk_widget_get_last_child(cell),
                           !entry->is_inlined && entry->owner->isr);
}

static char *function_tip(const SwoopTableEntry *entry)
{
    if (entry->row.function == NULL)
        return g_strdup_printf("%s\nInlined into %s", entry->row.name, entry->owner->short_name);
    if (!swoop_address_is_real(entry->owner->address))
        return g_strdup(entry->row.name);
    return g_strdup_printf("%s\n0x%08" G_GINT64_MODIFIER "x, %s bytes", entry->row.name,
                           entry->owner->address, swoop_format_count(entry->owner->size).text);
}

static int function_compare(const SwoopRow *a, const SwoopRow *b)
{
    return g_ascii_strcasecmp(a->short_name, b->short_name);
}

static GtkWidget *number_new(GtkListItem *item)
{
    return text_new(1, 6);
}

static void samples_show(GtkWidget *cell, const SwoopTableEntry *entry)
{
    text_set(cell, swoop_format_count(entry->row.samples).text);
}

static int samples_compare(const SwoopRow *a, const SwoopRow *b)
{
    return (a->samples < b->samples) - (a->samples > b->samples);
}

static GtkWidget *share_new(GtkListItem *item)
{
    GtkWidget *text = text_new(1, 6);
    gtk_widget_set_size_request(text, 58, -1);
    return swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 8, text,
                         g_object_new(SWOOP_TYPE_SHARE_BAR, "hexpand", TRUE, NULL), NULL);
}

static void share_show(GtkWidget *cell, const SwoopTableEntry *entry)
{
    text_set(
        gtk_widget_get_first_child(cell),
        swoop_format_share((double)entry->row.samples / entry->profile->counts.samples, 2).text);
    swoop_share_bar_set(SWOOP_SHARE_BAR(gtk_widget_get_last_child(cell)), entry->bar);
}

static void recent_show(GtkWidget *cell, const SwoopTableEntry *entry)
{
    guint64 recent = entry->row.recent;
    text_set(cell, recent > 0
                       ? swoop_format_share((double)recent / entry->profile->recent.samples, 1).text
                       : "");
}

static char *recent_tip(const SwoopTableEntry *entry)
{
    return g_strdup("Its share of the last two seconds");
}

static int recent_compare(const SwoopRow *a, const SwoopRow *b)
{
    return (a->recent < b->recent) - (a->recent > b->recent);
}

static GtkWidget *file_new(GtkListItem *item)
{
    GtkWidget *text = text_new(0, 6);
    gtk_widget_add_css_class(text, "dim-label");
    return text;
}

static const char *file_name(const SwoopRow *row)
{
    const char *file = row->location.file != NULL ? row->location.file : "",
               *slash = strrchr(file, '/');
    return slash != NULL ? slash + 1 : file;
}

static void file_show(GtkWidget *cell, const SwoopTableEntry *entry)
{
    text_set(cell, file_name(&entry->row));
}

static char *file_tip(const SwoopTableEntry *entry)
{
    SwoopLocation at = entry->row.location;
    return at.file != NULL ? g_strdup_printf("%s:%u", at.file, at.line) : NULL;
}

static int file_compare(const SwoopRow *a, const SwoopRow *b)
{
    return g_ascii_strcasecmp(file_name(a), file_name(b));
}

typedef struct {
    const char *title;
    int width;
    GtkWidget *(*make)(GtkListItem *item);
    void (*show)(GtkWidget *cell, const SwoopTableEntry *entry);
    char *(*tip)(const SwoopTableEntry *entry);
    int (*compare)(const SwoopRow *a, const SwoopRow *b); /* the order of a first click */
} Column;

enum {
    FUNCTION,
    SAMPLES,
    SHARE,
    RECENT,
    FILE_NAME
};

static const Column columns[] = {
    [FUNCTION] = {"Function", 226, function_new, function_show, function_tip, function_compare},
    [SAMPLES] = {"Samples", 96, number_new, samples_show, NULL, samples_compare},
    [SHARE] = {"Share", 140, share_new, share_show, NULL, samples_compare},
    [RECENT] = {"Recent", 72, number_new, recent_show, recent_tip, recent_compare},
    [FILE_NAME] = {"File", 96, file_new, file_show, file_tip, file_compare},
};

static const Column *column_of(GtkListItem *item)
{
    return g_object_get_data(G_OBJECT(item), "column");
}

static void show_cell(GtkListItem *item)
{
    column_of(item)->show(gtk_list_item_get_child(item), entry_of(item));
}

static gboolean on_query_tooltip(GtkListItem *item, int x, int y, gboolean keyboard,
                                 GtkTooltip *tooltip)
{
    g_autofree char *text =
        gtk_list_item_get_item(item) != NULL ? column_of(item)->tip(entry_of(item)) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static void on_setup(GtkListItemFactory *factory, GtkListItem *item, gpointer data)
{
    const Column *column = data;
    GtkWidget *cell = column->make(item);
    g_object_set_data(G_OBJECT(item), "column", data);
    gtk_list_item_set_child(item, cell);
    gtk_widget_set_has_tooltip(cell, column->tip != NULL);
    if (column->tip != NULL)
        g_signal_connect_object(cell, "query-tooltip", G_CALLBACK(on_query_tooltip), item,
                                G_CONNECT_SWAPPED);
}

static void on_bind(GtkListItemFactory *factory, GtkListItem *item)
{
    g_signal_connect_swapped(gtk_list_item_get_item(item), "changed", G_CALLBACK(show_cell), item);
    show_cell(item);
}

static void on_unbind(GtkListItemFactory *factory, GtkListItem *item)
{
    g_signal_handlers_disconnect_by_data(gtk_list_item_get_item(item), item);
}

static int compare_ranks(gconstpointer a, gconstpointer b, gpointer column)
{
    return ((const Column *)column)
        ->compare(&((const SwoopRank *)a)->entry.row, &((const SwoopRank *)b)->entry.row);
}

GtkColumnViewColumn *swoop_table_add_columns(GtkColumnView *view)
{
    GtkColumnViewColumn *added[G_N_ELEMENTS(columns)];
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++) {
        GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
        g_signal_connect(factory, "setup", G_CALLBACK(on_setup), (gpointer)&columns[i]);
        g_signal_connect(factory, "bind", G_CALLBACK(on_bind), NULL);
        g_signal_connect(factory, "unbind", G_CALLBACK(on_unbind), NULL);
        g_autoptr(GtkColumnViewColumn) column =
            gtk_column_view_column_new(columns[i].title, factory);
        g_autoptr(GtkCustomSorter) sorter =
            gtk_custom_sorter_new(compare_ranks, (gpointer)&columns[i], NULL);
        g_object_set(column, "fixed-width", columns[i].width, "resizable", TRUE, "expand",
                     i == FUNCTION || i == SHARE || i == FILE_NAME, "sorter", sorter, NULL);
        gtk_column_view_append_column(view, added[i] = column);
    }
    gtk_column_view_sort_by_column(view, added[SHARE], GTK_SORT_ASCENDING);
    return g_object_ref(added[RECENT]);
}

/* A column that is only hidden would keep its width. */
void swoop_table_show_recent(GtkColumnView *view, GtkColumnViewColumn *recent, gboolean shown)
{
    gboolean present = gtk_column_view_column_get_column_view(recent) != NULL;
    if (shown && !present)
        gtk_column_view_insert_column(view, RECENT, recent);
    if (!shown && present)
        gtk_column_view_remove_column(view, recent);
}
