#include "capture/stack-use/static-stacks.h"

#include <string.h>

#include "elf/image/data.h"
#include "model/records/stack-use.h"

/* The symbol of a function's own static has a suffix, and no path in DWARF. */
static guint64 size_of_local(SwoopProgram *program, const char *symbol, guint64 start)
{
    guint64 address, size;
    return strchr(symbol, '.') != NULL &&
                   swoop_program_find_symbol(program, symbol, &address, &size) && address == start
               ? size
               : 0;
}

/* An array of numbers, or a row of an array of such arrays, that begins at `low`; else 0. */
static guint64 size_of_array(SwoopProgram *program, guint32 low)
{
    guint64 start;
    const char *symbol = swoop_program_variable_at(program, low, &start);
    if (symbol == NULL)
        return 0;
    g_autoptr(GString) path = g_string_new(symbol);
    SwoopMember array, element;
    if (!swoop_program_find_member(program, symbol, &array))
        return start == low ? size_of_local(program, symbol, start) : 0;
    if (array.address != start)
        return 0;
    for (guint depth = 0; depth < 2 && array.kind == SWOOP_DATA_ARRAY && array.size > 0; depth++) {
        if (!swoop_program_find_member(program, g_string_append(path, "[0]")->str, &element))
            return 0;
        if (element.kind == SWOOP_DATA_INTEGER)
            return (low - start) % array.size == 0 ? array.size : 0;
        array = element;
    }
    return 0;
}

static gboolean is_shared(const GArray *rows, guint32 low, guint64 size)
{
    SWOOP_FOR_ARRAY (const SwoopStackUse, row, rows)
        if ((row->low != low && row->low - low < size) || row->block - low < size)
            return TRUE;
    return FALSE;
}

void swoop_size_static_stacks(SwoopProgram *program, GArray *rows)
{
    SWOOP_FOR_ARRAY (SwoopStackUse, row, rows) {
        if (row->size != SWOOP_NO_BYTES || row->low == 0)
            continue;
        guint64 size = size_of_array(program, row->low);
        if (size == 0 || size > G_MAXUINT32 || row->free > (gint64)size ||
            is_shared(rows, row->low, size))
            continue;
        row->size = (gint64)size;
        row->used = row->free != SWOOP_NO_BYTES ? row->size - row->free : SWOOP_NO_BYTES;
        if (row->exact)
            g_clear_pointer(&row->note, g_free);
    }
}
