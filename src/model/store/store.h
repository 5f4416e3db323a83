/* SwoopStore: the file behind a session, and the records on their way into it.
 *
 * A new store is a draft under a hidden name until it is published. Freeing a draft deletes it.
 * Errors stick to its SwoopDb.
 */
#pragma once

#include "model/statistics/sampling.h"
#include "model/store/chunk.h"
#include "model/store/db.h"
#include "model/store/track-chunk.h"

/* Small chunks are merged once there are this many, even if the large one would not be full. */
#define SWOOP_MAX_SMALL_CHUNKS 240

/* The newest records go to disk at once as small chunks. They are also kept in an open chunk in
 * memory, and in time that one takes the place of the small ones. */
typedef struct {
    gint64 first_id; /* of the small ones */
    gint64 next_id;
    guint written; /* how many of the open chunk's records they hold */
} SwoopChunkLog;

typedef struct {
    SwoopDb *db;
    char *path;  /* NULL for a temporary store */
    char *draft; /* NULL once published */
    int file;    /* which it has claimed; or -1 */
    gboolean read_only;
    gboolean finished; /* nothing more will be written */
    gboolean replace;
    gboolean live;        /* see swoop_store_go_live() */
    gint64 held_since_us; /* by another program's lock; or 0 */
    gboolean with_sources;

    SwoopChunk open;
    SwoopTrackChunk *open_tracks;
    SwoopChunkLog samples, tracks;

    gint64 summary_due_us; /* rewriting thousands of rows costs more than saving the samples */
    guint32 keys_written;
    guint32 frames_written;
    guint variables_written;
    GHashTable *sources_written;
    GHashTable *handler_renames; /* from the file's names of interrupts to the program's, or NULL */
} SwoopStore;

SwoopStore *swoop_store_create(const char *path, gboolean replace, GError **error);
SwoopStore *swoop_store_open(const char *path, GCancellable *cancellable, GError **error);
void swoop_store_free(SwoopStore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopStore, swoop_store_free)

/* For a recording. It keeps other writers out, remembers the records that are not yet on disk, and
 * fails if a reader holds its commits off for two seconds. */
void swoop_store_go_live(SwoopStore *self);

/* Unless it `must`, it leaves a commit that is held off for the next call. */
void swoop_store_commit(SwoopStore *self, gboolean must);

/* Commits, and gives a draft its name. After the `last` one nothing more is written. */
gboolean swoop_store_publish(SwoopStore *self, gboolean last, GError **error);

/* Gives a published store another name, in place of any file there. */
gboolean swoop_store_rename(SwoopStore *self, const char *path);

/* Whether its path no longer leads to its file. */
gboolean swoop_store_has_moved(const SwoopStore *self);

/* Its file's permissions, and taking away those that `mode` lacks. */
guint swoop_store_mode(const SwoopStore *self);
void swoop_store_restrict(SwoopStore *self, guint mode);

/* Copies all the records of a live store that has failed, and goes on where that stopped. */
void swoop_store_take_over(SwoopStore *self, SwoopStore *from);

void swoop_store_add_samples(SwoopStore *self, const SwoopSamples *samples, guint32 key_count);
void swoop_store_add_mark(SwoopStore *self, const SwoopMark *mark);
void swoop_store_add_span(SwoopStore *self, const SwoopSpan *span);
void swoop_store_add_counter(SwoopStore *self, const SwoopCounter *counter);
/* `number` is its value as a double, for the summaries. */
void swoop_store_add_reading(SwoopStore *self, const SwoopReading *reading, double number);
void swoop_store_copy_records(SwoopStore *self, SwoopStore *from);

/* Writes the records that are still only in memory; `seal` when no more will come. */
void swoop_store_write_records(SwoopStore *self, guint32 key_count, gboolean seal);

/* Parts of the above, in store-tracks.c and migrate.c. */
void swoop_store_write_tracks(SwoopStore *self, gboolean seal);
void swoop_store_copy_tracks(SwoopStore *self, SwoopStore *from);
void swoop_store_migrate(SwoopStore *self);

/* Reading. What a callback is given lasts until it returns. */
SwoopTally *swoop_store_tally(SwoopStore *self, guint32 key_count, SwoopRange range,
                              SwoopSampling *sampling);

/* Gives every sample in the range, and some around it. Of a chunk that lasts no longer than
 * `coarse_ns`, only the counts are read; they go to `summed` with the time that they cover. */
typedef struct {
    void (*samples)(const SwoopSamples *samples, gpointer data);
    void (*summed)(const SwoopTally *tally, SwoopRange covered, gpointer data);
    gint64 coarse_ns;
    gpointer data;

    /* If this is TRUE, the chunk is decoded however short it is. It may be NULL; and so may
     * `summed`, which leaves the others out. */
    gboolean (*needs)(SwoopRange covered, gpointer data);
} SwoopSampleReader;

void swoop_store_read_samples(SwoopStore *self, guint32 key_count, SwoopRange range,
                              const SwoopSampleReader *reader);

/* Gives the spans and the counters' readings that begin in the range, chunk by chunk and not in
 * order. Records whose callback is NULL are left out. */
typedef struct {
    void (*span)(const SwoopSpan *span, gpointer data);
    void (*counter)(const SwoopCounter *counter, gpointer data);
    gpointer data;
    gboolean overlapping; /* also the spans that began before the range and reach into it */

    /* A chunk is not decoded if each kind in it lies within the range and lasts less than
     * `coarse_ns`. Its summaries are given instead. */
    void (*summary)(const SwoopTrackSummary *summary, gpointer data);
    gint64 coarse_ns;

    /* A chunk is skipped unless this is TRUE for one of its kinds. */
    gboolean (*wants)(const SwoopTrackSummary *summary, gpointer data);

    /* No record that is still to come begins before `time_ns`. */
    void (*reached)(gint64 time_ns, gpointer data);

    /* Unless `reached` is set, each variable's readings and summaries come in the order in which
     * they were added. */
    void (*reading)(const SwoopReading *reading, gpointer data);

    gboolean with_classes; /* the summaries' histograms are read too */

    /* If this is FALSE for one of the kinds that are wanted, the chunk is decoded after all. */
    gboolean (*suffices)(const SwoopTrackSummary *summary, gpointer data);
} SwoopTrackReader;

void swoop_store_read_tracks(SwoopStore *self, SwoopRange range, const SwoopTrackReader *reader);
SwoopTrackReader swoop_tallying_reader(SwoopSpanTally *tally);
SwoopSpanTally *swoop_store_tally_spans(SwoopStore *self, SwoopRange range);

/* In store-readings.c. Readings come in the order in which they were added. */
typedef void (*SwoopReadingFunc)(const SwoopReading *reading, gpointer data);
void swoop_store_read_variable(SwoopStore *self, const char *name, SwoopRange range,
                               SwoopReadingFunc func, gpointer data);

/* A range, both of whose ends are times, with at least the reading before it and the one after. */
SwoopRange swoop_store_widen_to_readings(SwoopStore *self, const char *name, SwoopRange range);

/* The last one before a time, without its name; of the kind SWOOP_READING_UNKNOWN if none. */
SwoopReading swoop_store_reading_before(SwoopStore *self, const char *name, gint64 time_ns);

/* The rising times (gint64), from a range's start to its end, that cut it into parts which each
 * have about so many chunks of tracks. */
GArray *swoop_store_cut_by_tracks(SwoopStore *self, SwoopRange range, guint chunks);

/* By rising time. */
typedef void (*SwoopMarkFunc)(const SwoopMark *mark, gpointer data);
void swoop_store_read_marks(SwoopStore *self, SwoopRange range, SwoopMarkFunc func, gpointer data);

/* The newest `limit` lines of console text that were added after the mark numbered `after`, oldest
 * first. Returns the number of the last mark there is. */
gint64 swoop_store_read_text(SwoopStore *self, SwoopRange range, gint64 after, guint limit,
                             SwoopMarkFunc func, gpointer data);
