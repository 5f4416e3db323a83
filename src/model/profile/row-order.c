#include "model/profile/row-order.h"

#include <string.h>

static gboolean contains(const char *text, const char *lower_case)
{
    if (text == NULL)
        return FALSE;
    if (g_str_is_ascii(lower_case))
        return strcasestr(text, lower_case) != NULL;
    g_autofree char *folded = g_utf8_strdown(text, -1);
    return strstr(folded, lower_case) != NULL;
}

const char *swoop_row_file_name(const SwoopRow *row)
{
    const char *file = row->location.file != NULL ? row->location.file : "",
               *slash = strrchr(file, '/');
    return slash != NULL ? slash + 1 : file;
}

static int compare_counts(double a, double b)
{
    return SWOOP_COMPARE(b, a);
}

static int compare_by(SwoopSort sort, const SwoopRow *a, const SwoopRow *b)
{
    if (sort == SWOOP_SORT_NAME && a->thread != NULL && b->thread != NULL)
        return g_ascii_strcasecmp(a->thread->name, b->thread->name);
    if (sort == SWOOP_SORT_NAME && a->short_name != NULL && b->short_name != NULL)
        return g_ascii_strcasecmp(a->short_name, b->short_name);
    if (sort == SWOOP_SORT_NAME || sort == SWOOP_SORT_FILE) {
        int order = g_ascii_strcasecmp(swoop_row_file_name(a), swoop_row_file_name(b));
        return order != 0 ? order : compare_counts(b->location.line, a->location.line);
    }
    if (sort == SWOOP_SORT_EXCESS)
        return compare_counts(swoop_row_excess(a), swoop_row_excess(b));
    return sort == SWOOP_SORT_TOTAL    ? compare_counts(a->total_share.value, b->total_share.value)
           : sort == SWOOP_SORT_RECENT ? compare_counts((double)a->recent, (double)b->recent)
                                       : compare_counts(a->weight, b->weight);
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer data)
{
    const SwoopRowOrder *order = data;
    return order->reversed ? compare_by(order->sort, b, a) : compare_by(order->sort, a, b);
}

static gboolean matches(SwoopGrouping by, const SwoopRow *row, const char *search)
{
    g_autofree char *line =
        by == SWOOP_BY_LINE && row->location.file != NULL && strchr(search, ':') != NULL
            ? g_strdup_printf("%s:%u", row->location.file, row->location.line)
            : NULL;
    return contains(row->name, search) ||
           (by == SWOOP_BY_THREAD && row->thread != NULL && contains(row->thread->name, search)) ||
           contains(line != NULL ? line : row->location.file, search);
}

GArray *swoop_rows_arrange(const GArray *rows, SwoopGrouping by, SwoopRowOrder order)
{
    g_autofree char *search =
        g_strstrip(g_utf8_strdown(order.search != NULL ? order.search : "", -1));
    GArray *chosen = g_array_sized_new(FALSE, FALSE, sizeof(SwoopRow), rows->len);
    for (guint i = 0; i < rows->len; i++)
        if (search[0] == '\0' || matches(by, &g_array_index(rows, SwoopRow, i), search))
            g_array_append_vals(chosen, &g_array_index(rows, SwoopRow, i), 1);
    if (order.sort != SWOOP_SORT_SAMPLES || order.reversed)
        g_array_sort_with_data(chosen, compare_rows, &order);
    return chosen;
}
