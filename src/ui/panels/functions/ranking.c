#include "ui/panels/functions/ranking.h"

#include <math.h>

#include "base/units.h"

static gboolean row_id_equal(SwoopRowId a, SwoopRowId b)
{
    return a.subject == b.subject && a.line == b.line && g_strcmp0(a.part, b.part) == 0;
}

GVariant *swoop_ranking_request(SwoopGrouping by, SwoopSort sort, gboolean reversed,
                                const char *search, GHashTable *expanded)
{
    GVariantBuilder subjects;
    g_variant_builder_init(&subjects, G_VARIANT_TYPE("at"));
    g_autoptr(GList) keys = expanded != NULL ? g_hash_table_get_keys(expanded) : NULL;
    for (GList *key = keys; key != NULL; key = key->next)
        g_variant_builder_add(&subjects, "t", (guint64)GPOINTER_TO_SIZE(key->data));
    g_autofree char *words = g_strstrip(g_strdup(search));
    return g_variant_new("(uubsat)", by, sort, reversed, words, &subjects);
}

static SwoopRowId id_of(SwoopGrouping by, const SwoopRow *row)
{
    if (by == SWOOP_BY_FUNCTION)
        return (SwoopRowId){row->function};
    if (by == SWOOP_BY_FILE || (row->location.file != NULL && row->location.line > 0))
        return (SwoopRowId){row->location.file, row->location.line};
    return (SwoopRowId){row->function != NULL ? (gconstpointer)row->function : row->name};
}

static gboolean is_listed(GVariant *subjects, gconstpointer subject)
{
    gsize count;
    const guint64 *listed = g_variant_get_fixed_array(subjects, &count, sizeof(guint64));
    for (gsize i = 0; i < count; i++)
        if (listed[i] == GPOINTER_TO_SIZE(subject))
            return TRUE;
    return FALSE;
}

/* The parts of a function are what was inlined into it; those of a file, its functions. */
static void add_parts(SwoopRanking *self, SwoopRank whole)
{
    gboolean of_file = self->by == SWOOP_BY_FILE;
    if (!of_file || self->parts->len == 0)
        g_ptr_array_add(self->parts, swoop_profile_rows_within(self->profile, SWOOP_BY_INLINE,
                                                               whole.row->function));
    GArray *parts = self->parts->pdata[self->parts->len - 1];
    SWOOP_FOR_ARRAY (const SwoopRow, part, parts) {
        SwoopRank rank = {part, whole.row, {whole.id.subject, part->location.line, part->name}};
        if (!of_file || part->location.file == whole.row->location.file)
            g_array_append_val(self->ranks, rank);
    }
}

gpointer swoop_ranking_compute(SwoopSession *session, const SwoopSnapshot *snapshot,
                               GVariant *request)
{
    guint by;
    SwoopRowOrder order;
    g_autoptr(GVariant) expanded = NULL;
    g_variant_get(request, "(uub&s@at)", &by, &order.sort, &order.reversed, &order.search,
                  &expanded);

    SwoopRanking *self = SWOOP_NEW(
        SwoopRanking, snapshot->profile, by, swoop_rows_have_totals(snapshot->profile, by),
        swoop_profile_has_ordinary(snapshot->profile), .searched = order.search[0] != '\0',
        .parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref));
    g_autoptr(GArray) all = by == SWOOP_BY_FUNCTION ? g_array_ref(snapshot->functions)
                                                    : swoop_profile_rows(self->profile, by);
    self->rows = swoop_rows_arrange(all, by, order);
    SWOOP_FOR_ARRAY (const SwoopRow, row, all)
        self->highest_share =
            fmax(self->highest_share, fmax(row->share.high, row->ordinary_share.high));

    self->ranks = g_array_sized_new(FALSE, FALSE, sizeof(SwoopRank), self->rows->len);
    SWOOP_FOR_ARRAY (const SwoopRow, row, self->rows) {
        SwoopRank rank = {row, row, id_of(by, row),
                          by == SWOOP_BY_FILE || (by == SWOOP_BY_FUNCTION && row->has_inlined)};
        rank.expanded = rank.expandable && is_listed(expanded, rank.id.subject);
        g_array_append_val(self->ranks, rank);
        if (rank.expanded)
            add_parts(self, rank);
    }
    return self;
}

void swoop_ranking_free(gpointer ranking)
{
    SwoopRanking *self = ranking;
    g_array_unref(self->rows);
    g_array_unref(self->ranks);
    g_ptr_array_unref(self->parts);
    g_free(self);
}

const SwoopRank *swoop_ranking_at(const SwoopRanking *self, guint position)
{
    return self != NULL && position < self->ranks->len
               ? &g_array_index(self->ranks, SwoopRank, position)
               : NULL;
}

guint swoop_ranking_find(const SwoopRanking *self, SwoopRowId id)
{
    for (guint i = 0; self != NULL && i < self->ranks->len; i++)
        if (row_id_equal(g_array_index(self->ranks, SwoopRank, i).id, id))
            return i;
    return G_MAXUINT;
}

char *swoop_ranking_name(const SwoopRanking *self, const SwoopRank *rank)
{
    const SwoopRow *row = rank->row;
    gboolean is_part = row != rank->whole;
    if (self->by == SWOOP_BY_FILE && !is_part)
        return g_strdup(row->location.file != NULL ? swoop_row_file_name(row) : "Unknown file");
    if (self->by == SWOOP_BY_LINE && rank->id.line > 0)
        return g_strdup_printf("%s:%u", swoop_row_file_name(row), row->location.line);
    if (self->by == SWOOP_BY_FUNCTION && is_part && row->function != NULL)
        return g_strdup("its own code");
    return g_strdup(row->short_name);
}

gboolean swoop_share_is_uncertain(SwoopShare share)
{
    return share.high > 2 * share.low;
}

char *swoop_share_interval_text(SwoopShare share)
{
    if (isnan(share.value))
        return g_strdup("");
    int digits = share.high >= 0.1 ? 1 : 2;
    double scale = digits == 1 ? 10 : 100;
    char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
    const char *format = digits == 1 ? "%.1f" : "%.2f";
    g_ascii_formatd(low, sizeof low, format, floor(MAX(share.low, 0) * 100 * scale) / scale);
    g_ascii_formatd(high, sizeof high, format, ceil(MIN(share.high, 1) * 100 * scale) / scale);
    return g_strdup_printf("%s–%s%%", low, high);
}

void swoop_ranking_append_text(const SwoopRanking *self, const SwoopRank *rank, GString *text)
{
    if (rank == NULL) {
        g_string_append_printf(text, "Function\tSamples\t%s\t95%% interval\t%s%sFile\n",
                               self->has_totals ? "Self" : "Share",
                               self->has_totals ? "Total\t" : "",
                               self->has_ordinary ? "Ordinary runs\t" : "");
        return;
    }
    const SwoopRow *row = rank->row;
    SwoopShare share = row->share;
    g_autofree char *interval = swoop_share_interval_text(share);
    g_string_append_printf(text, "%s%s\t%" G_GUINT64_FORMAT "\t%s\t%s\t",
                           row != rank->whole ? "  " : "", row->name != NULL ? row->name : "",
                           row->samples, swoop_format_share(share.value, 2).text, interval);
    if (self->has_totals)
        g_string_append_printf(text, "%s\t", swoop_format_share(row->total_share.value, 2).text);
    if (self->has_ordinary)
        g_string_append_printf(text, "%s\t", swoop_format_share(row->ordinary_share.value, 2).text);
    g_string_append(text, row->location.file != NULL ? row->location.file : "");
    if (row->location.line > 0)
        g_string_append_printf(text, ":%u", row->location.line);
    g_string_append_c(text, '\n');
}
