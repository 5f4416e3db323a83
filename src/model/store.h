/* SwoopStore: the file behind a session, and the records on their way into it.
 *
 * A new store is a draft under a hidden name until it is published. Freeing a draft deletes it.
 * Errors stick to its SwoopDb.
 */
#pragma once

#include "model/chunk.h"
#include "model/db.h"

typedef struct {
    SwoopDb *db;
    char *path;  /* NULL for a temporary store */
    char *draft; /* NULL once published */
    gboolean read_only;
    gboolean replace;
    gboolean with_sources;

    /* The newest samples go to disk at once as small chunks. They are also kept here, and in time
     * one large chunk takes the place of the small ones. */
    SwoopChunk open;
    gsize open_written;
    gint64 open_first_id;
    gint64 next_id;

    guint32 keys_written;
    guint32 frames_written;
    GHashTable *sources_written;
} SwoopStore;

SwoopStore *swoop_store_create(const char *path, gboolean replace, GError **error);
SwoopStore *swoop_store_open(const char *path, GError **error);
void swoop_store_free(SwoopStore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopStore, swoop_store_free)

gboolean swoop_store_publish(SwoopStore *self, GError **error);

void swoop_store_add_samples(SwoopStore *self, const SwoopSamples *samples, guint32 key_count);
void swoop_store_add_mark(SwoopStore *self, const SwoopMark *mark);
void swoop_store_add_span(SwoopStore *self, const SwoopSpan *span);
void swoop_store_add_counter(SwoopStore *self, const SwoopCounter *counter);
void swoop_store_copy_records(SwoopStore *self, SwoopStore *from);

/* Writes the samples that are still only in memory; `seal` when no more will come. */
void swoop_store_write_samples(SwoopStore *self, guint32 key_count, gboolean seal);

/* Adds up the records of a time range. Either end may be SWOOP_NO_TIME. */
SwoopTally *swoop_store_tally(SwoopStore *self, guint32 key_count, gint64 from_ns, gint64 until_ns);
