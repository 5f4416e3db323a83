/* The markers that firmware has from swoop-markers.h.
 *
 * A marker writes its 16-bit id to its ITM stimulus port. One of a value then writes the value's 32
 * bits to the same port.
 *
 * Ownership: what is returned lives as long as the program. Threading: any thread may ask. Nothing
 * here reads DWARF.
 */
#pragma once

#include "elf/image/program.h"
#include "elf/variables/value-type.h"

typedef enum {
    SWOOP_MARKER_BEGIN,
    SWOOP_MARKER_END,
    SWOOP_MARKER_VALUE,
} SwoopMarkerKind;

typedef struct {
    SwoopMarkerKind kind;
    const char *name;           /* fit to show; equal names are the same pointer */
    const SwoopValueType *type; /* of a value, else NULL; the same pointer for equal names */
} SwoopMarker;

/* A bit for each stimulus port that markers write to; 0 if the firmware has none. */
guint32 swoop_program_marker_ports(const SwoopProgram *self);

/* NULL if there is no such marker. It is quick. */
const SwoopMarker *swoop_program_marker(const SwoopProgram *self, guint port, guint16 id);
