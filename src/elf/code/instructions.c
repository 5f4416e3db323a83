#include "elf/code/instructions.h"

#include "elf/code/thumb.h"
#include "elf/image/image-private.h"
#include "elf/object/range-map.h"

static void walk_range(const SwoopImage *image, const SwoopMappedRange *range, gint64 offset,
                       const SwoopFunction *function, SwoopInstructionFunc *visit, gpointer data)
{
    guint64 size = range->end - range->start;
    const guint8 *bytes = swoop_function_map_bytes(image->function_map, range->start, size);
    if (bytes == NULL || function == NULL)
        return;
    guint next = swoop_object_first_symbol(image->named, range->start);
    gboolean is_data = FALSE;
    for (guint64 at = 0; at + 2 <= size;) {
        guint16 first = swoop_le16(bytes + at);
        guint16 second = at + 4 <= size ? swoop_le16(bytes + at + 2) : 0;
        is_data = swoop_object_follow_marks(image->named, &next, range->start + at, is_data);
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
