#include "elf/object/range-map.h"

#include "base/arrays.h"

GArray *swoop_range_map_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(SwoopMappedRange));
}

void swoop_range_map_add(GArray *ranges, guint64 start, guint64 end, guint value)
{
    SwoopMappedRange range = {start, end, value};
    if (start < end)
        g_array_append_val(ranges, range);
}

guint swoop_range_map_rank(const GArray *ranges, guint64 address)
{
    /* Sampled addresses come in no order, so a branch on each comparison would be mispredicted. */
    const SwoopMappedRange *all = (const SwoopMappedRange *)ranges->data;
    gsize low = 0;
    for (gsize left = ranges->len; left > 1; left -= left / 2)
        low += all[low + left / 2].start <= address ? left / 2 : 0;
    return low + (ranges->len > 0 && all[low].start <= address);
}

guint swoop_range_map_find(const GArray *ranges, guint64 address)
{
    guint rank = swoop_range_map_rank(ranges, address);
    if (rank == 0)
        return SWOOP_RANGE_MAP_NONE;
    const SwoopMappedRange *range = &g_array_index(ranges, SwoopMappedRange, rank - 1);
    return address < range->end ? range->value : SWOOP_RANGE_MAP_NONE;
}

SWOOP_DEFINE_ORDER(by_start, SwoopMappedRange, start)

void swoop_range_map_sort(GArray *ranges)
{
    g_array_sort(ranges, by_start);
}

/* Cuts the address space at both ends of every range. The last piece is empty. */
static GArray *cut(const GArray *ranges)
{
    GArray *pieces = g_array_sized_new(FALSE, FALSE, sizeof(SwoopMappedRange), ranges->len * 2);
    SWOOP_FOR_ARRAY (const SwoopMappedRange, range, ranges) {
        SwoopMappedRange ends[] = {{range->start, range->start, SWOOP_RANGE_MAP_NONE},
                                   {range->end, range->end, SWOOP_RANGE_MAP_NONE}};
        g_array_append_vals(pieces, ends, 2);
    }
    swoop_range_map_sort(pieces);

    SwoopMappedRange *piece = (SwoopMappedRange *)pieces->data;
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

GArray *swoop_range_map_flatten(const GArray *ranges)
{
    GArray *flat = swoop_range_map_new();
    if (ranges->len == 0)
        return flat;

    /* Ranges claim pieces from the last to the first. `next` skips those already claimed, so that
     * a file in which everything overlaps everything does not take quadratic time. */
    g_autoptr(GArray) pieces = cut(ranges);
    SwoopMappedRange *piece = (SwoopMappedRange *)pieces->data;
    g_autofree guint *next = g_new0(guint, pieces->len);
    for (guint i = 0; i < pieces->len; i++)
        next[i] = i;
    for (guint i = ranges->len; i-- > 0;) {
        const SwoopMappedRange *range = &g_array_index(ranges, SwoopMappedRange, i);
        guint at = first_unclaimed(next, swoop_range_map_rank(pieces, range->start) - 1);
        for (; piece[at].start < range->end; at = first_unclaimed(next, at)) {
            piece[at].value = range->value;
            next[at] = at + 1;
        }
    }

    for (guint i = 0; i < pieces->len; i++) {
        if (piece[i].value == SWOOP_RANGE_MAP_NONE)
            continue;
        if (i > 0 && piece[i - 1].value == piece[i].value)
            g_array_index(flat, SwoopMappedRange, flat->len - 1).end = piece[i].end;
        else
            g_array_append_val(flat, piece[i]);
    }
    return flat;
}
