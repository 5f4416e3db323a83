/* SwoopMarkerTable: the records that swoop-markers.h leaves in a program's images.
 *
 * Threading: add the images first; after that any thread may ask.
 */
#pragma once

#include "elf/image/markers.h"

#define SWOOP_MARKER_SECTION ".swoop_markers"

typedef struct SwoopMarkerTable SwoopMarkerTable;

SwoopMarkerTable *swoop_marker_table_new(void);
void swoop_marker_table_free(SwoopMarkerTable *self);

/* Takes what is sound of one image's section, which was linked for `address`. */
void swoop_marker_table_add(SwoopMarkerTable *self, const guint8 *bytes, gsize size,
                            guint64 address);

guint32 swoop_marker_table_ports(const SwoopMarkerTable *self);

/* NULL too if different markers have that port and id, as those of two images may. */
const SwoopMarker *swoop_marker_table_find(const SwoopMarkerTable *self, guint port, guint16 id);
