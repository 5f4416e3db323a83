#include "elf/dwarf/helper/dwarf-lines.h"

#include "elf/object/build-path.h"
#include "elf/object/range-map.h"

#include <string.h>

#define MAX_FILES (1 << 20)

guint32 swoop_dwarf_add_text(SwoopDwarfJob *job, const char *text)
{
    guint32 offset = job->data->text->len;
    g_array_append_vals(job->data->text, text, strlen(text) + 1);
    return offset;
}

/* Before DWARF 5 the list leaves out directory 0, the build directory. Old libdwarf counts the
 * list from 1 whatever the version, and new libdwarf as DWARF does. */
static const char *directory(Dwarf_Line_Context table, guint version, guint64 number)
{
    const char *name = NULL;
    Dwarf_Error error = NULL;
    if (version >= 5 && dwarf_srclines_include_dir_data(table, 0, &name, &error) != DW_DLV_OK)
        number++;
    if (number == 0 && version < 5)
        return NULL;
    return dwarf_srclines_include_dir_data(table, number, &name, NULL) == DW_DLV_OK ? name : NULL;
}

static void read_paths(SwoopDwarfUnit *unit, Dwarf_Die root, Dwarf_Line_Context table,
                       guint version)
{
    char *build_dir = NULL;
    dwarf_die_text(root, DW_AT_comp_dir, &build_dir, NULL);
    Dwarf_Signed first = 0, count = 0, end = 0;
    if (dwarf_srclines_files_indexes(table, &first, &count, &end, NULL) != DW_DLV_OK)
        return;

    g_ptr_array_set_size(unit->paths, CLAMP(end, 0, MAX_FILES));
    g_array_set_size(unit->checksums, unit->paths->len);
    for (guint i = first; i < unit->paths->len; i++) {
        Dwarf_Form_Data16 *md5 = NULL;
        const char *name;
        Dwarf_Unsigned number, time, size;
        if (dwarf_srclines_files_data_b(table, i, &name, &number, &time, &size, &md5, NULL) !=
                DW_DLV_OK ||
            name == NULL)
            continue;
        if (md5 != NULL)
            memcpy(&g_array_index(unit->checksums, SwoopMd5, i), md5, sizeof(SwoopMd5));
        const char *dir = directory(table, version, number);
        gboolean repeats_build_dir = number == 0 && g_strcmp0(dir, build_dir) == 0;
        unit->paths->pdata[i] = swoop_text_path(repeats_build_dir ? NULL : build_dir, dir, name);
    }
}

/* Also reads the unit's paths, the first time. NULL if it has no line table. */
static Dwarf_Line_Context open_table(SwoopDwarfFile *file, SwoopDwarfUnit *unit)
{
    gboolean first_time = unit->paths == NULL;
    if (first_time) {
        unit->paths = g_ptr_array_new();
        unit->checksums = g_array_new(FALSE, TRUE, sizeof(SwoopMd5));
    }
    g_auto(Dwarf_Die) root = swoop_dwarf_file_entry(file, unit->root);
    if (root == NULL)
        return NULL;

    Dwarf_Line_Context table = NULL;
    Dwarf_Unsigned version;
    Dwarf_Small levels;
    if (dwarf_srclines_b(root, &version, &levels, &table, NULL) != DW_DLV_OK)
        return NULL;
    if (table != NULL && first_time)
        read_paths(unit, root, table, version);
    return table;
}

guint32 swoop_dwarf_add_file(SwoopDwarfJob *job, SwoopDwarfUnit *unit, guint64 number)
{
    if (unit->paths == NULL) {
        Dwarf_Line_Context table = open_table(job->file, unit);
        g_clear_pointer(&table, dwarf_srclines_dealloc_b);
    }
    char *path = number < unit->paths->len ? unit->paths->pdata[number] : NULL;
    if (path == NULL)
        return SWOOP_NO_INDEX;

    gpointer index;
    if (!g_hash_table_lookup_extended(job->file_indexes, path, NULL, &index)) {
        guint32 offset = swoop_dwarf_add_text(job, path);
        index = GUINT_TO_POINTER(job->data->files->len);
        g_array_append_val(job->data->files, offset);
        g_array_append_val(job->data->checksums, g_array_index(unit->checksums, SwoopMd5, number));
        g_hash_table_insert(job->file_indexes, path, index);
    }
    return GPOINTER_TO_UINT(index);
}

static int by_address(gconstpointer a, gconstpointer b, gpointer unused)
{
    return SWOOP_COMPARE(((const SwoopLineRow *)a)->address, ((const SwoopLineRow *)b)->address);
}

static void end_sequence(SwoopUnitData *data, guint first_row, guint64 end)
{
    guint count = data->rows->len - first_row;
    if (count == 0)
        return;
    SwoopLineRow *rows = &g_array_index(data->rows, SwoopLineRow, first_row);
    for (guint i = 1; i < count; i++) {
        if (rows[i].address < rows[i - 1].address) {
            g_qsort_with_data(rows, count, sizeof *rows, by_address, NULL);
            break;
        }
    }
    SwoopSequence sequence = {rows[0].address, end, first_row, count};
    if (sequence.start < end)
        g_array_append_val(data->sequences, sequence);
}

/* libdwarf 20210528 also raises the flag on a row that begins an epilogue, which LLVM marks. */
static gboolean ends_sequence(Dwarf_Line line)
{
    Dwarf_Bool ends = FALSE, prologue_end, epilogue_begin = FALSE;
    Dwarf_Unsigned isa, discriminator;
    dwarf_lineendsequence(line, &ends, NULL);
    if (ends)
        dwarf_prologue_end_etc(line, &prologue_end, &epilogue_begin, &isa, &discriminator, NULL);
    return ends && !epilogue_begin;
}

void swoop_dwarf_read_lines(SwoopDwarfJob *job)
{
    Dwarf_Line_Context table = open_table(job->file, job->unit);
    if (table == NULL)
        return;
    Dwarf_Line *lines = NULL;
    Dwarf_Signed count = 0;
    if (dwarf_srclines_from_linecontext(table, &lines, &count, NULL) != DW_DLV_OK)
        count = 0;

    GArray *rows = job->data->rows;
    guint first_row = 0;
    for (Dwarf_Signed i = 0; i < count; i++) {
        Dwarf_Addr address = 0;
        Dwarf_Unsigned file = 0, line = 0;
        dwarf_lineaddr(lines[i], &address, NULL);
        if (ends_sequence(lines[i])) {
            end_sequence(job->data, first_row, address);
            first_row = rows->len;
            continue;
        }
        dwarf_line_srcfileno(lines[i], &file, NULL);
        dwarf_lineno(lines[i], &line, NULL);
        /* Of several rows at one address, the last describes the instruction. */
        SwoopLineRow row = {address, {swoop_dwarf_add_file(job, job->unit, file), line}};
        if (rows->len > first_row &&
            g_array_index(rows, SwoopLineRow, rows->len - 1).address == address)
            g_array_index(rows, SwoopLineRow, rows->len - 1) = row;
        else
            g_array_append_val(rows, row);
    }
    dwarf_srclines_dealloc_b(table);
}

/* A sequence starts in file 1. libdwarf 20210528 starts those of DWARF 5 in file 0, the unit's own,
 * and so gives it the lines of a header. Where the first functions are defined tells which it is.
 */
void swoop_dwarf_mend_lines(SwoopDwarfJob *job)
{
    SwoopUnitData *data = job->data;
    guint32 own = swoop_dwarf_add_file(job, job->unit, 0);
    if (own == SWOOP_NO_INDEX)
        return;
    guint32 initial = swoop_dwarf_add_file(job, job->unit, 1);
    g_autoptr(GHashTable) starts = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; initial != SWOOP_NO_INDEX && i < data->ranges->len; i++) {
        SwoopAddressRange *range = &g_array_index(data->ranges, SwoopAddressRange, i);
        const SwoopScope *scope = &g_array_index(data->scopes, SwoopScope, range->scope);
        if (scope->caller == SWOOP_NO_INDEX && scope->defined.file == initial)
            g_hash_table_insert(starts, &range->start, range);
    }
    SWOOP_FOR_ARRAY (const SwoopSequence, sequence, data->sequences) {
        SwoopLineRow *rows = &g_array_index(data->rows, SwoopLineRow, sequence->first_row);
        guint64 end = 0;
        for (SwoopLineRow *row = rows; row < rows + sequence->rows && row->place.file == own;
             row++) {
            const SwoopAddressRange *function = g_hash_table_lookup(starts, &row->address);
            end = function != NULL ? function->end : end;
            if (row->address >= end)
                break;
            row->place.file = initial;
        }
    }
}
