/* SwoopFunctionMap: which function owns each address of one image, at the addresses it was linked
 * for.
 *
 * Ownership: its code points into the object's bytes, so the object must outlive it.
 * Threading: immutable once its image is made.
 */
#pragma once

#include "elf/image/program.h"
#include "elf/object/names.h"
#include "elf/object/object.h"

/* ThreadX idles in a loop within its PendSV handler, from this label on. The loop is made a
 * function of its own, so that the handler's samples are its work alone. */
#define SWOOP_THREADX_WAIT "__tx_ts_wait"

typedef struct {
    SwoopFunction function;
    gboolean sized;     /* its size was stated, rather than taken to be the room it has */
    gboolean contested; /* three or more names have an equal claim to it */
    const char *file;   /* from the symbol table, and only where the name alone is ambiguous */
} SwoopOwner;

typedef struct {
    GArray *owners; /* SwoopOwner; a function's index is its place here */
    GArray *map;    /* flattened ranges of owners */
    GArray *code;   /* SwoopCode */
    GStringChunk *strings;
} SwoopFunctionMap;

/* `symbols` is sorted by address. Their section numbers are those of `object`. */
SwoopFunctionMap *swoop_function_map_new(const SwoopObject *object, const GArray *symbols);
void swoop_function_map_free(SwoopFunctionMap *self);

/* NULL outside the image's code. */
const SwoopOwner *swoop_function_map_owner_at(const SwoopFunctionMap *self, guint64 address);

/* The code that contains the whole of a range, or NULL. */
const SwoopCode *swoop_function_map_code_at(const SwoopFunctionMap *self, guint64 address,
                                            guint64 size);

/* The bytes of such a range, or NULL if the file does not hold them. */
const guint8 *swoop_function_map_bytes(const SwoopFunctionMap *self, guint64 address, guint64 size);

/* The function that starts exactly here, or NULL. */
const SwoopOwner *swoop_function_map_entry_at(const SwoopFunctionMap *self, guint64 address);
