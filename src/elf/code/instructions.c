#include "elf/code/instructions.h"

#include "elf/code/thumb.h"
#include "elf/image/image-private.h"
#include "elf/object/range-map.h"

/* Whether mapping symbols mark `address` as data. `next` is the first symbol not yet looked at. */
static gboolean follow_marks(const GArray *symbols, guint *next, guint64 address, gboolean is_data)
{
    for (; *next < symbols->len; ++*next) {
        const SwoopSymbol *symbol = &g_array_index(symbols, SwoopSymbol, *next);
        if (symbol->address > address)
            break;
        if (symbol->kind == SWOOP_SYMBOL_DATA_MARK || symbol->kind == SWOOP_SYMBOL_CODE_MARK)
            is_data = symbol->kind == SWOOP_SYMBOL_DATA_MARK;
    }
    return is_data;
}

static void walk_range(const SwoopImage *image, const SwoopMappedRange *range, gint64 offset,
                       const SwoopFunction *function, SwoopInstructionFunc *visit, gpointer data)
{
    guint64 size = range->end - range->start;
    const SwoopCode *code = swoop_function_map_code_at(image->function_map, range->start, size);
    if (code == NULL || code->bytes == NULL || function == NULL)
        return;
    const guint8 *bytes = code->bytes + (range->start - code->address);
    guint next = swoop_object_first_symbol(image->named, range->start);
    gboolean is_data = FALSE;
    for (guint64 at = 0; at + 2 <= size;) {
        guint16 first = swoop_read_number(bytes + at, 2, FALSE);
        guint16 second = at + 4 <= size ? swoop_read_number(bytes + at + 2, 2, FALSE) : 0;
        is_data = follow_marks(image->named->symbols, &next, range->start + at, is_data);
        if (!is_data)
            visit(data, function, range->start + offset + at, first, second);
        at += is_data ? 2 : swoop_thumb_size(first);
    }
}

void swoop_program_walk(const SwoopProgram *self, SwoopInstructionFunc *visit, gpointer data)
{
    for (guint i = 0; i < swoop_program_image_count(self); i++) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(self, i, &offset);
        const GArray *map = image->function_map->map;
        for (guint j = 0; image->object->arm && j < map->len; j++) {
            const SwoopMappedRange *range = &g_array_index(map, SwoopMappedRange, j);
            walk_range(image, range, offset, swoop_program_function_at(self, range->start + offset),
                       visit, data);
        }
    }
}
