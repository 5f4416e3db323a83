#include "elf/dwarf/helper/dwarf-frames.h"

#include "elf/object/range-map.h"

#define COLUMNS 324 /* Arm numbers its floating-point registers up to 287 */

static void list_entries(SwoopDwarfFile *file)
{
    Dwarf_Cie *common;
    Dwarf_Signed common_count, count = 0;
    file->frame_ranges = swoop_range_map_new();
    dwarf_set_frame_rule_table_size(file->debug, COLUMNS);
    dwarf_set_frame_rule_initial_value(file->debug, DW_FRAME_SAME_VAL);
    if (dwarf_get_fde_list(file->debug, &common, &common_count, &file->frames, &count, NULL) !=
        DW_DLV_OK)
        return;
    for (Dwarf_Signed i = 0; i < count; i++) {
        Dwarf_Addr start;
        Dwarf_Unsigned size;
        if (dwarf_get_fde_range(file->frames[i], &start, &size, NULL, NULL, NULL, NULL, NULL,
                                NULL) == DW_DLV_OK)
            swoop_range_map_add(file->frame_ranges, start, start + size, i);
    }
    swoop_range_map_sort(file->frame_ranges);
}

/* The entries of functions that the linker dropped start at 0, over whatever is really there. */
static const SwoopMappedRange *find_entry(const SwoopDwarfFile *file, SwoopHelperPlace place)
{
    const SwoopMappedRange *found = NULL;
    for (guint i = swoop_range_map_rank(file->frame_ranges, place.address | 1); i-- > 0;) {
        const SwoopMappedRange *range = &g_array_index(file->frame_ranges, SwoopMappedRange, i);
        if (range->start > 1)
            return (place.address | (range->start & 1)) < range->end ? range : NULL;
        if (place.function_start != 0 || range->end - range->start != place.function_size)
            continue;
        if (found != NULL)
            return NULL;
        found = range;
    }
    return found;
}

static SwoopKept keeping_of(const SwoopDwarfColumn *column)
{
    if (column->type != DW_EXPR_OFFSET)
        return (SwoopKept){SWOOP_KEPT_UNKNOWN};
    if (column->has_offset)
        return (SwoopKept){SWOOP_KEPT_ON_STACK, (gint32)column->offset};
    if ((guint64)column->number < SWOOP_PC)
        return (SwoopKept){SWOOP_KEPT_IN_REGISTER, (gint32)column->number};
    return (SwoopKept){column->number == DW_FRAME_SAME_VAL        ? SWOOP_KEPT_IN_PLACE
                       : column->number == DW_FRAME_UNDEFINED_VAL ? SWOOP_KEPT_NOWHERE
                                                                  : SWOOP_KEPT_UNKNOWN};
}

gboolean swoop_dwarf_find_rule(SwoopDwarfFile *file, SwoopHelperPlace place, SwoopUnwindRule *rule)
{
    if (!swoop_dwarf_file_open(file))
        return FALSE;
    if (file->frame_ranges == NULL)
        list_entries(file);
    const SwoopMappedRange *range = find_entry(file, place);
    if (range == NULL)
        return FALSE;

    Dwarf_Fde entry = file->frames[range->value];
    Dwarf_Addr address = place.address | (range->start & 1); /* some tools keep the Thumb bit */
    SwoopDwarfColumn column = {0};
    if (swoop_dwarf_cfa_column(entry, address, &column) != DW_DLV_OK ||
        column.type != DW_EXPR_OFFSET || (guint64)column.number >= SWOOP_PC)
        return FALSE;
    *rule = (SwoopUnwindRule){column.number, (gint32)column.offset};
    for (guint i = 0; i < SWOOP_PC; i++) {
        if (swoop_dwarf_column(entry, i, address, &column) != DW_DLV_OK)
            return FALSE;
        rule->kept[i] = keeping_of(&column);
    }
    return TRUE;
}
