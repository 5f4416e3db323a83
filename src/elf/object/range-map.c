#include "elf/object/range-map.h"

GArray *swoop_spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(SwoopSpan));
}

void swoop_spans_add(GArray *spans, guint64 start, guint64 end, guint value)
{
    SwoopSpan span = {start, end, value};
    if (start < end)
        g_array_append_val(spans, span);
}

guint swoop_spans_rank(const GArray *spans, guint64 address)
{
    /* Sampled addresses come in no order, so a branch on each comparison would be mispredicted. */
    const SwoopSpan *all = (const SwoopSpan *)spans->data;
    gsize low = 0;
    for (gsize left = spans->len; left > 1; left -= left / 2)
        low += all[low + left / 2].start <= address ? left / 2 : 0;
    return low + (spans->len > 0 && all[low].start <= address);
}

guint swoop_spans_find(const GArray *spans, guint64 address)
{
    guint rank = swoop_spans_rank(spans, address);
    if (rank == 0)
        return SWOOP_SPAN_NONE;
    const SwoopSpan *span = &g_array_index(spans, SwoopSpan, rank - 1);
    return address < span->end ? span->value : SWOOP_SPAN_NONE;
}

static int by_start(gconstpointer a, gconstpointer b)
{
    return swoop_compare(((const SwoopSpan *)a)->start, ((const SwoopSpan *)b)->start);
}

void swoop_spans_sort(GArray *spans)
{
    g_array_sort(spans, by_start);
}

/* Cuts the address space at both ends of every span. The last piece is empty. */
static GArray *cut(const GArray *spans)
{
    GArray *pieces = g_array_sized_new(FALSE, FALSE, sizeof(SwoopSpan), spans->len * 2);
    for (guint i = 0; i < spans->len; i++) {
        const SwoopSpan *span = &g_array_index(spans, SwoopSpan, i);
        SwoopSpan ends[] = {{span->start, span->start, SWOOP_SPAN_NONE},
                            {span->end, span->end, SWOOP_SPAN_NONE}};
        g_array_append_vals(pieces, ends, 2);
    }
    swoop_spans_sort(pieces);

    SwoopSpan *piece = (SwoopSpan *)pieces->data;
    guint last = 0;
    for (guint i = 1; i < pieces->len; i++) {
        if (piece[i].start != piece[last].start) {
            piece[last].end = piece[i].start;
            piece[++last] = piece[i];
        }
    }
    return g_array_set_size(pieces, last + 1);
}

static guint first_unclaimed(guint *next, guint index)
{
    while (next[index] != index)
        index = next[index] = next[next[index]];
    return index;
}

GArray *swoop_spans_flatten(const GArray *spans)
{
    GArray *flat = swoop_spans_new();
    if (spans->len == 0)
        return flat;

    /* Spans claim pieces from the last to the first. `next` skips those already claimed, so that
     * a file in which everything overlaps everything does not take quadratic time. */
    g_autoptr(GArray) pieces = cut(spans);
    SwoopSpan *piece = (SwoopSpan *)pieces->data;
    g_autofree guint *next = g_new0(guint, pieces->len);
    for (guint i = 0; i < pieces->len; i++)
        next[i] = i;
    for (guint i = spans->len; i-- > 0;) {
        const SwoopSpan *span = &g_array_index(spans, SwoopSpan, i);
        guint at = first_unclaimed(next, swoop_spans_rank(pieces, span->start) - 1);
        for (; piece[at].start < span->end; at = first_unclaimed(next, at)) {
            piece[at].value = span->value;
            next[at] = at + 1;
        }
    }

    for (guint i = 0; i < pieces->len; i++) {
        if (piece[i].value == SWOOP_SPAN_NONE)
            continue;
        if (i > 0 && piece[i - 1].value == piece[i].value)
            g_array_index(flat, SwoopSpan, flat->len - 1).end = piece[i].end;
        else
            g_array_append_val(flat, piece[i]);
    }
    return flat;
}
