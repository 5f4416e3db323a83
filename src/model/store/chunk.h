/* SwoopChunk: a run of samples, and its encoding in a session file (docs/session-format.md). */
#pragma once

#include "model/records/tally.h"

#define SWOOP_CHUNK_MAX_SAMPLES (1 << 19)

typedef struct {
    GArray *keys;     /* guint32 */
    GArray *times_ns; /* gint64; empty if the samples have no time */
    GArray *weights;  /* guint64; empty if each counts once */
} SwoopChunk;

typedef struct {
    GBytes *counts;
    GBytes *keys;
    GBytes *times;   /* or NULL */
    GBytes *weights; /* or NULL */
} SwoopChunkBlobs;

void swoop_chunk_init(SwoopChunk *self);
void swoop_chunk_clear(SwoopChunk *self);
void swoop_chunk_reset(SwoopChunk *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopChunk, swoop_chunk_clear)

void swoop_chunk_blobs_clear(SwoopChunkBlobs *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopChunkBlobs, swoop_chunk_blobs_clear)

/* Appends as many as fit, and returns how many. A chunk takes only samples like those it holds:
 * with times or without, with weights or without. */
gsize swoop_chunk_append(SwoopChunk *self, const SwoopSamples *samples);

/* Its samples from `first` on, borrowed. */
SwoopSamples swoop_chunk_samples(const SwoopChunk *self, gsize first);
SwoopSamples swoop_samples_skip(const SwoopSamples *samples, gsize count);

SwoopChunkBlobs swoop_chunk_encode(const SwoopSamples *samples, guint32 key_count);

/* These return FALSE for a damaged chunk, such as one with a key that is not below `key_count`. */
gboolean swoop_chunk_decode(SwoopChunk *self, const SwoopChunkBlobs *blobs, guint32 key_count);
gboolean swoop_chunk_add_counts(GBytes *counts, guint32 key_count, SwoopTally *tally);
