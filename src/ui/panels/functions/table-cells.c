#include "ui/panels/functions/table-cells.h"

#include <math.h>

#include "base/units.h"
#include "ui/widgets/share-bar.h"
#include "ui/widgets/widgets.h"

#define INDENT 16

/* Unlike a label, an inscription takes new text without a new layout of the whole table. */
static GtkWidget *text_new(float xalign, const char *css_class)
{
    GtkWidget *text =
        g_object_new(GTK_TYPE_INSCRIPTION, "xalign", xalign, "valign", GTK_ALIGN_CENTER,
                     "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(text, css_class);
    return text;
}

static void text_set(GtkWidget *text, const char *value)
{
    gtk_inscription_set_text(GTK_INSCRIPTION(text), value);
}

static gboolean is_uncertain(const SwoopCell *cell)
{
    const SwoopRow *row = cell->rank->row;
    return swoop_share_is_uncertain(row->total > row->samples ? row->total_share : row->share);
}

static gboolean is_part(const SwoopCell *cell)
{
    return cell->rank->row != cell->rank->whole;
}

gboolean swoop_cell_is_expander(GtkWidget *widget)
{
    return gtk_widget_has_css_class(widget, "expander") && gtk_widget_get_opacity(widget) > 0;
}

static GtkWidget *badge_new(const char *text, const char *css_class)
{
    GtkWidget *badge = swoop_label_new(text, "badge");
    gtk_widget_add_css_class(badge, css_class);
    g_object_set(badge, "valign", GTK_ALIGN_CENTER, "visible", FALSE, NULL);
    return badge;
}

static GtkWidget *name_new(void)
{
    GtkWidget *expander =
        g_object_new(GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    GtkWidget *name = text_new(0, "name");
    gtk_widget_add_css_class(expander, "expander");
    gtk_widget_set_hexpand(name, TRUE);
    return swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 2, expander, name, badge_new("idle", "idle"),
                         badge_new("ISR", "isr"), NULL);
}

static void label_show(GtkWidget *text, const SwoopCell *cell)
{
    g_autofree char *name = swoop_ranking_name(cell->ranking, cell->rank);
    text_set(text, name);
    swoop_set_css_class(text, "uncertain", is_uncertain(cell));
}

static gboolean is_isr(const SwoopCell *cell)
{
    const SwoopFunction *function = cell->rank->row->function;
    return function != NULL && g_atomic_int_get(&function->isr) &&
           !(is_part(cell) && cell->ranking->by == SWOOP_BY_FUNCTION);
}

static void name_show(GtkWidget *box, const SwoopCell *cell)
{
    GtkWidget *expander = gtk_widget_get_first_child(box),
              *name = gtk_widget_get_next_sibling(expander);
    const char *icon = cell->rank->expanded ? "pan-down-symbolic" : "pan-end-symbolic";
    if (g_strcmp0(gtk_image_get_icon_name(GTK_IMAGE(expander)), icon) != 0)
        gtk_image_set_from_icon_name(GTK_IMAGE(expander), icon);
    gtk_widget_set_opacity(expander, cell->rank->expandable ? 1 : 0);
    if (gtk_widget_get_margin_start(name) != (is_part(cell) ? INDENT : 0))
        gtk_widget_set_margin_start(name, is_part(cell) ? INDENT : 0);
    label_show(name, cell);
    gtk_widget_set_visible(gtk_widget_get_next_sibling(name), cell->rank->row->idle);
    gtk_widget_set_visible(gtk_widget_get_last_child(box), is_isr(cell));
}

static char *place_tip(const SwoopCell *cell)
{
    SwoopLocation at = cell->rank->row->location;
    return at.file != NULL && at.line > 0 ? g_strdup_printf("%s:%u", at.file, at.line)
                                          : g_strdup(at.file);
}

static char *name_tip(const SwoopCell *cell)
{
    const SwoopRow *row = cell->rank->row;
    if (row->name == NULL)
        return row->location.file != NULL ? place_tip(cell)
                                          : g_strdup("Code that was built without -g");
    GString *tip = g_string_new(row->name);
    if (row->function == NULL)
        g_string_append(tip, "\nInlined");
    else if (swoop_address_is_real(row->function->address))
        g_string_append_printf(tip, "\n0x%08" G_GINT64_MODIFIER "x, %s bytes",
                               row->function->address,
                               swoop_format_count(row->function->size).text);
    if (is_isr(cell))
        g_string_append(tip, "\nAn interrupt or exception handler");
    if (row->idle)
        g_string_append(tip, "\nCounts as idle time");
    return g_string_free(tip, FALSE);
}

static GtkWidget *line_new(void)
{
    GtkWidget *text = text_new(0, "line");
    gtk_inscription_set_text_overflow(GTK_INSCRIPTION(text),
                                      GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_MIDDLE);
    return text;
}

static GtkWidget *code_new(void)
{
    return text_new(0, "code");
}

static const char *code_of(const SwoopCell *cell)
{
    return swoop_line_texts_get(cell->texts, cell->ranking->profile->sources,
                                cell->rank->row->location);
}

static void code_show(GtkWidget *text, const SwoopCell *cell)
{
    text_set(text, cell->rank->id.line > 0 ? code_of(cell) : "no line information");
    swoop_set_css_class(text, "dim-label", cell->rank->id.line == 0);
}

static char *code_tip(const SwoopCell *cell)
{
    g_autofree char *name = name_tip(cell);
    return g_strstrip(g_strconcat(code_of(cell), "\n", name, NULL));
}

static GtkWidget *number_new(void)
{
    return text_new(1, "numeric");
}

static void samples_show(GtkWidget *text, const SwoopCell *cell)
{
    text_set(text, swoop_format_count(cell->rank->row->samples).text);
    swoop_set_css_class(text, "uncertain", is_uncertain(cell));
}

static GtkWidget *share_new(void)
{
    GtkWidget *text = number_new();
    gtk_inscription_set_min_chars(GTK_INSCRIPTION(text), 7);
    return swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 6, text,
                         g_object_new(SWOOP_TYPE_SHARE_BAR, "hexpand", TRUE, NULL), NULL);
}

static void show_with_bar(GtkWidget *box, guint64 samples, SwoopShare share, double full)
{
    gboolean uncertain = swoop_share_is_uncertain(share);
    g_autofree char *figure = g_strdup(swoop_format_share(share.value, uncertain ? 1 : 2).text);
    g_autofree char *text =
        g_strconcat(uncertain && g_ascii_isdigit(figure[0]) ? "~" : "", figure, NULL);
    text_set(gtk_widget_get_first_child(box), samples > 0 ? text : "");
    swoop_set_css_class(gtk_widget_get_first_child(box), "uncertain", uncertain);
    swoop_share_bar_set_range(SWOOP_SHARE_BAR(gtk_widget_get_last_child(box)),
                              samples > 0 ? share.low / full : 0,
                              samples > 0 ? share.high / full : 0);
}

static void share_show(GtkWidget *box, const SwoopCell *cell)
{
    show_with_bar(box, cell->rank->row->samples, cell->rank->row->share,
                  cell->ranking->highest_share);
}

static char *describe_share(const SwoopProfile *profile, guint64 samples, SwoopShare share,
                            const char *where)
{
    g_autofree char *interval = swoop_share_interval_text(share);
    return g_strdup_printf(
        "%s of %s %ssamples%s\nWith 95%% confidence the true share is %s%s",
        swoop_format_count(samples).text,
        swoop_format_count(swoop_profile_whole(profile, &profile->counts)).text,
        profile->query.of_busy ? "busy " : "", where, interval,
        swoop_share_is_uncertain(share) ? "\nToo few samples to rely on: record for longer" : "");
}

static char *share_tip(const SwoopCell *cell)
{
    return describe_share(cell->ranking->profile, cell->rank->row->samples, cell->rank->row->share,
                          "");
}

static void ordinary_show(GtkWidget *box, const SwoopCell *cell)
{
    const SwoopRow *row = cell->rank->row;
    if (!cell->ranking->has_ordinary) /* the column is about to go */
        return;
    show_with_bar(box, row->ordinary_samples, row->ordinary_share, cell->ranking->highest_share);
    if (row->ordinary_samples == 0 && row->samples > 0)
        text_set(gtk_widget_get_first_child(box), "none");
}

static char *ordinary_tip(const SwoopCell *cell)
{
    const SwoopProfile *ordinary = cell->ranking->profile->ordinary;
    if (ordinary == NULL)
        return NULL;
    g_autofree char *where =
        g_strdup_printf(" in the %s other runs", swoop_format_count(ordinary->runs).text);
    return describe_share(ordinary, cell->rank->row->ordinary_samples,
                          cell->rank->row->ordinary_share, where);
}

static gboolean differs_from_ordinary(const SwoopRow *row)
{
    return row->share.low > row->ordinary_share.high || row->share.high < row->ordinary_share.low;
}

static void excess_show(GtkWidget *text, const SwoopCell *cell)
{
    const SwoopRow *row = cell->rank->row;
    double excess = cell->ranking->has_ordinary ? swoop_row_excess(row) : 0;
    g_autofree char *figure = g_strconcat(excess > 0   ? "+"
                                          : excess < 0 ? "−"
                                                       : "",
                                          swoop_format_share(fabs(excess), 1).text, NULL);
    text_set(text, row->samples > 0 ? figure : "");
    swoop_set_css_class(text, "uncertain", !differs_from_ordinary(row));
    swoop_set_css_class(text, "error", excess > 0 && differs_from_ordinary(row));
}

static char *excess_tip(const SwoopCell *cell)
{
    return g_strconcat("Its share of the selected runs, less its share of the others",
                       differs_from_ordinary(cell->rank->row)
                           ? NULL
                           : "\nThe two intervals overlap, so this may be chance",
                       NULL);
}

static GtkWidget *interval_new(void)
{
    GtkWidget *text = number_new();
    gtk_widget_add_css_class(text, "secondary");
    return text;
}

static void interval_show(GtkWidget *text, const SwoopCell *cell)
{
    guint64 samples = cell->rank->row->samples;
    g_autofree char *interval = swoop_share_interval_text(cell->rank->row->share);
    text_set(text, samples > 0 ? interval : "");
}

static void total_show(GtkWidget *box, const SwoopCell *cell)
{
    show_with_bar(box, cell->rank->row->total, cell->rank->row->total_share, 1);
}

static char *total_tip(const SwoopCell *cell)
{
    return describe_share(cell->ranking->profile, cell->rank->row->total,
                          cell->rank->row->total_share, " have it anywhere in the stack");
}

static void recent_show(GtkWidget *text, const SwoopCell *cell)
{
    const SwoopProfile *profile = cell->ranking->profile;
    guint64 recent = cell->rank->row->recent,
            whole = swoop_profile_whole(profile, &profile->recent);
    text_set(text,
             recent > 0 && whole > 0 ? swoop_format_share((double)recent / whole, 1).text : "");
}

static char *recent_tip(const SwoopCell *cell)
{
    return g_strdup("Its share of the last two seconds");
}

static GtkWidget *secondary_new(void)
{
    return text_new(0, "secondary");
}

static void file_show(GtkWidget *text, const SwoopCell *cell)
{
    text_set(text, swoop_row_file_name(cell->rank->row));
}

static void function_show(GtkWidget *text, const SwoopCell *cell)
{
    text_set(text, cell->rank->row->short_name);
}

const SwoopColumn swoop_columns[SWOOP_N_COLUMNS] = {
    [SWOOP_COLUMN_NAME] = {180, TRUE, 9, SWOOP_SORT_NAME, name_new, name_show, name_tip},
    [SWOOP_COLUMN_LINE] = {116, FALSE, 9, SWOOP_SORT_FILE, line_new, label_show, place_tip},
    [SWOOP_COLUMN_CODE] = {190, TRUE, 7, -1, code_new, code_show, code_tip},
    [SWOOP_COLUMN_SAMPLES] = {78, FALSE, 3, SWOOP_SORT_SAMPLES, number_new, samples_show,
                              share_tip},
    [SWOOP_COLUMN_SHARE] = {118, FALSE, 9, SWOOP_SORT_SAMPLES, share_new, share_show, share_tip},
    [SWOOP_COLUMN_ORDINARY] = {118, FALSE, 9, -1, share_new, ordinary_show, ordinary_tip},
    [SWOOP_COLUMN_EXCESS] = {72, FALSE, 9, SWOOP_SORT_EXCESS, number_new, excess_show, excess_tip},
    [SWOOP_COLUMN_INTERVAL] = {96, FALSE, 5, -1, interval_new, interval_show, share_tip},
    [SWOOP_COLUMN_TOTAL] = {118, FALSE, 8, SWOOP_SORT_TOTAL, share_new, total_show, total_tip},
    [SWOOP_COLUMN_RECENT] = {62, FALSE, 4, SWOOP_SORT_RECENT, number_new, recent_show, recent_tip},
    [SWOOP_COLUMN_FILE] = {88, TRUE, 2, SWOOP_SORT_FILE, secondary_new, file_show, place_tip},
    [SWOOP_COLUMN_FUNCTION] = {120, TRUE, 3, SWOOP_SORT_NAME, secondary_new, function_show,
                               name_tip},
};

const char *swoop_column_title(const SwoopColumn *column, const SwoopRanking *ranking)
{
    gboolean by_function = ranking->by == SWOOP_BY_FUNCTION, by_line = ranking->by == SWOOP_BY_LINE;
    const char *name = by_function ? "Function" : "File";
    const char *share = ranking->profile->query.of_busy ? "Share of busy" : "Share";
    const char *const titles[SWOOP_N_COLUMNS] = {
        [SWOOP_COLUMN_NAME] = by_line ? NULL : name,
        [SWOOP_COLUMN_LINE] = by_line ? "Line" : NULL,
        [SWOOP_COLUMN_CODE] = by_line ? "Code" : NULL,
        [SWOOP_COLUMN_SAMPLES] = "Samples",
        [SWOOP_COLUMN_SHARE] = ranking->has_totals ? "Self" : share,
        [SWOOP_COLUMN_ORDINARY] = ranking->has_ordinary ? "Ordinary runs" : NULL,
        [SWOOP_COLUMN_EXCESS] = ranking->has_ordinary ? "Excess" : NULL,
        [SWOOP_COLUMN_INTERVAL] = ranking->has_ordinary ? NULL : "95% interval",
        [SWOOP_COLUMN_TOTAL] = ranking->has_totals ? "Total" : NULL,
        [SWOOP_COLUMN_RECENT] = ranking->profile->live ? "Recent" : NULL,
        [SWOOP_COLUMN_FILE] = by_function ? "File" : NULL,
        [SWOOP_COLUMN_FUNCTION] = by_line ? "Function" : NULL,
    };
    return titles[column - swoop_columns];
}
