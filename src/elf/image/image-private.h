/* What the rest of src/elf sees of an image. All of it is fixed once the image is made. */
#pragma once

#include "elf/dwarf/debug-info.h"
#include "elf/image/function-map.h"

struct SwoopImage {
    char *path;
    char *display_name; /* for messages */
    gint64 mtime_us;
    SwoopObject *object;
    SwoopObject *companion; /* or NULL */
    char *companion_path;
    const SwoopObject *named; /* whichever of the two has the symbols */
    SwoopFunctionMap *function_map;
    GHashTable *handlers;       /* indexes of the functions that its vector table leads to */
    GArray *vectors;            /* guint32: the words of that table */
    SwoopDebugInfo *debug_info; /* NULL without DWARF */
    char *lack;                 /* why there is no DWARF, and the remedy */
};

/* Where one of the image's variables is when its code is placed at `offset`. Constants move with
 * the code. So does RAM only if the code runs from there. */
guint64 swoop_image_data_address(const SwoopImage *self, gint64 offset, const SwoopSymbol *symbol);

/* The image that a function of this program comes from, and where it was placed. */
const SwoopImage *swoop_program_image_of(const SwoopProgram *self, const SwoopFunction *function,
                                         gint64 *offset);
