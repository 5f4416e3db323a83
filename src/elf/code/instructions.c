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

static void walk_span(const SwoopImage *image, const SwoopSpan *span, gint64 offset,
                      const SwoopFunction *function, SwoopInstructionFunc *visit, gpointer data)
{
    guint64 size = span->end - span->start;
    const SwoopCode *code = swoop_layout_code_at(image->layout, span->start, size);
    if (code == NULL || code->bytes == NULL || function == NULL)
        return;
    const guint8 *bytes = code->bytes + (span->start - code->address);
    guint next = swoop_object_first_symbol(image->named, span->start);
    gboolean is_data = FALSE;
    for (guint64 at = 0; at + 2 <= size;) {
        guint16 first = swoop_read_number(bytes + at, 2, FALSE);
        guint16 second = at + 4 <= size ? swoop_read_number(bytes + at + 2, 2, FALSE) : 0;
        is_data = follow_marks(image->named->symbols, &next, span->start + at, is_data);
        if (!is_data)
            visit(data, function, span->start + offset + at, first, second);
        at += is_data ? 2 : swoop_thumb_size(first);
    }
}

void swoop_program_walk(const SwoopProgram *self, SwoopInstructionFunc *visit, gpointer data)
{
    for (guint i = 0; i < swoop_program_image_count(self); i++) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(self, i, &offset);
        const GArray *map = image->layout->map;
        for (guint j = 0; image->object->arm && j < map->len; j++) {
            const SwoopSpan *span = &g_array_index(map, SwoopSpan, j);
            walk_span(image, span, offset, swoop_program_function_at(self, span->start + offset),
                      visit, data);
        }
    }
}
