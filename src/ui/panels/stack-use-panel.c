/* The Stacks panel. */
#include <math.h>

#include "ui/document/panel-query.h"
#include "ui/panels/panels.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/text-table.h"
#include "ui/widgets/widgets.h"

#define NEARLY_FULL 0.8
#define CRITICAL 0.95

typedef struct {
    SwoopPanelQuery *panel_query;
    GtkStack *pages;
    SwoopTextTable *table;
    GtkLabel *note; /* of the selected stack, in full */
} Stacks;

static const GArray *uses_of(const Stacks *self)
{
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    return snapshot != NULL ? snapshot->stack_use : NULL;
}

static void add_bytes(SwoopTextTable *table, const char *label, gint64 bytes)
{
    swoop_text_table_add_cell(table, label, bytes != SWOOP_NO_BYTES ? (double)bytes : NAN);
}

/* The words say what the bar's colour does. */
static void add_row(SwoopTextTable *table, const SwoopStackUse *use)
{
    SwoopStackUseLabels labels = swoop_stack_use_labels(use);
    double share = swoop_stack_use_share(use);
    g_autofree char *id = g_strdup_printf("%x %s", use->block, use->thread);
    g_autofree char *note = g_strconcat(
        share >= NEARLY_FULL && !use->overflowed ? "Nearly full. " : "", use->note, NULL);
    swoop_text_table_add_row(table, id);
    swoop_text_table_add_cell(table, use->thread, 0);
    add_bytes(table, labels.size, use->size);
    add_bytes(table, labels.used, use->used);
    add_bytes(table, labels.free, use->free);
    swoop_text_table_add_cell(table, labels.share, use->overflowed ? fmax(share, 1) : share);
    swoop_text_table_set_level(table, use->overflowed || share >= CRITICAL ? SWOOP_LEVEL_ERROR
                                      : share >= NEARLY_FULL               ? SWOOP_LEVEL_WARNING
                                                                           : SWOOP_LEVEL_NORMAL);
    swoop_text_table_add_cell(table, g_strchomp(note), 0);
}

static void show_note(Stacks *self)
{
    const GArray *uses = uses_of(self);
    int row = swoop_text_table_selected(self->table);
    const SwoopStackUse *use =
        uses != NULL && row >= 0 ? &g_array_index(uses, SwoopStackUse, row) : NULL;
    g_autofree char *text =
        use != NULL && use->note != NULL
            ? g_strdup_printf("%s: %s", use->thread, use->note)
            : g_strdup("In bytes, since each stack was filled. Filters do not apply.");
    if (!g_str_equal(gtk_label_get_text(self->note), text))
        gtk_label_set_text(self->note, text);
}

static void show(gpointer panel)
{
    Stacks *self = swoop_state_of(panel);
    const GArray *uses = uses_of(self);
    guint count = uses != NULL ? uses->len : 0;
    gtk_stack_set_visible_child_name(self->pages, count > 0 ? "content" : "empty");
    for (guint i = 0; i < count; i++)
        add_row(self->table, &g_array_index(uses, SwoopStackUse, i));
    swoop_text_table_commit(self->table);
    show_note(self);
}

GtkWidget *swoop_stack_use_panel_new(SwoopDocument *document)
{
    Stacks *self = g_new0(Stacks, 1);
    self->table = swoop_text_table_new(
        "Stacks", (SwoopTextColumn[]){{"Thread", SWOOP_CELL_TEXT, 120},
                                      {"Size", SWOOP_CELL_NUMBER, 90},
                                      {"High-Water Mark", SWOOP_CELL_NUMBER, 130},
                                      {"Free", SWOOP_CELL_NUMBER, 90},
                                      {"Used", SWOOP_CELL_BAR, 240},
                                      {"Note", SWOOP_CELL_TEXT, 420},
                                      {NULL}});
    gtk_widget_set_vexpand(GTK_WIDGET(self->table), TRUE);
    g_signal_connect_swapped(self->table, "selected", G_CALLBACK(show_note), self);
    self->note =
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                     "margin-start", 8, "margin-end", 8, "margin-top", 4, "margin-bottom", 4, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self->note), "caption");
    GtkWidget *empty = swoop_empty_state_new(
        "swoop-stack-use-symbolic", "No Stack Use",
        "Turn Stack Use on before recording, to see how much of each stack is left");
    self->pages = swoop_pages_new(swoop_box_new(GTK_ORIENTATION_VERTICAL, 0, self->table,
                                                gtk_separator_new(GTK_ORIENTATION_HORIZONTAL),
                                                self->note, NULL),
                                  empty, self, g_free);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, NULL, NULL);
    return GTK_WIDGET(self->pages);
}
