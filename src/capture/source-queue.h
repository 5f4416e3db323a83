/* SwoopFeed: the queue from a source's thread to the session's.
 *
 * Threading: the source's thread puts, and the session's thread takes. Putting never waits for a
 *   live source, which must not be late; if the session falls far behind, bytes are dropped and
 *   an overflow is noted. For a file it waits instead.
 */
#pragma once

#include <gio/gio.h>

#include "capture/rtos/thread-update.h"
#include "capture/stacks/stack-map.h"
#include "model/records/record.h"
#include "model/records/settings.h"

typedef struct SwoopFeed SwoopFeed;

typedef enum {
    SWOOP_FEED_SETTINGS,
    SWOOP_FEED_BYTES,
    SWOOP_FEED_POLLED,   /* `bytes` holds samples as target/poller.h gives them */
    SWOOP_FEED_STACK,    /* `bytes` holds a SwoopStackSample */
    SWOOP_FEED_EXPECTED, /* `count` more samples should have come by now */
    SWOOP_FEED_BREAK,    /* the next bytes do not follow on; `mark` says why */
    SWOOP_FEED_MARK,     /* one that interrupts nothing; `message` is its text */
    SWOOP_FEED_THREAD,
    SWOOP_FEED_RTT,
    SWOOP_FEED_FLASH, /* `bytes` holds SwoopFlashBlock */
    SWOOP_FEED_SIGNS, /* `count` is SwoopSigns */
    SWOOP_FEED_WARNING,
    SWOOP_FEED_END,
} SwoopFeedKind;

typedef enum {
    SWOOP_RTT_TEXT,   /* `count` is its channel */
    SWOOP_RTT_TYPES,  /* the nRF Profiler's description of its events, with a NUL */
    SWOOP_RTT_EVENTS, /* whole ones, written between `began_ns` (0 if unknown) and `time_ns` */
    SWOOP_RTT_BREAK,  /* the next events do not follow on, nor need their clock */
    SWOOP_RTT_END,    /* of the recording; what follows only completes earlier events */
} SwoopRttKind;

typedef struct {
    SwoopFeedKind kind;
    gint64 time_ns; /* SWOOP_NO_TIME for a file */
    SwoopSettings *settings;
    GBytes *bytes;
    gint64 began_ns;      /* of polled samples, which end at `time_ns` */
    gboolean independent; /* they were not taken in one burst */
    guint32 *threads;     /* the id for each of them, or NULL */
    SwoopThreadNews *news;
    guint64 count;
    SwoopMarkKind mark;
    SwoopRttKind rtt;
    const char *code;
    char *message;
    SwoopRange during; /* of a warning */
    GError *error;     /* at the end, if the source failed */
} SwoopFeedItem;

void swoop_feed_item_free(SwoopFeedItem *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopFeedItem, swoop_feed_item_free)

/* `duration_ns` is 0 for no limit. */
SwoopFeed *swoop_feed_new(gboolean live, gint64 duration_ns);
void swoop_feed_free(SwoopFeed *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopFeed, swoop_feed_free)

/* Starts the recording's clock, as of a past time on the monotonic one. The first settings do so
 * if nothing has. */
void swoop_feed_start(SwoopFeed *self, gint64 started_us);

void swoop_feed_settings(SwoopFeed *self, const SwoopSettings *settings);
void swoop_feed_bytes(SwoopFeed *self, GBytes *bytes); /* takes them */
void swoop_feed_bytes_at(SwoopFeed *self, GBytes *bytes, gint64 arrived_us);
void swoop_feed_rtt(SwoopFeed *self, SwoopRttKind kind, guint channel, GBytes *bytes,
                    gint64 began_us, gint64 ended_us); /* takes `bytes`, which may be NULL */
void swoop_feed_polled(SwoopFeed *self, const guint32 *pcs, const guint32 *threads, guint count,
                       gint64 began_us, gint64 ended_us, gboolean independent);
void swoop_feed_thread(SwoopFeed *self, const SwoopThreadNews *news);
void swoop_feed_stack(SwoopFeed *self, GBytes *sample, gint64 taken_us); /* takes it */
void swoop_feed_expect(SwoopFeed *self, guint64 samples);
void swoop_feed_break(SwoopFeed *self, SwoopMarkKind why);
void swoop_feed_gap(SwoopFeed *self, gint64 since_us);
void swoop_feed_mark(SwoopFeed *self, SwoopMarkKind kind, guint64 count, const char *text,
                     gint64 time_us);                   /* `text` may be NULL */
void swoop_feed_damage(SwoopFeed *self, guint64 bytes); /* that were left out here */
void swoop_feed_warning(SwoopFeed *self, const char *code, const char *message); /* static code */
/* The same for a part of the recording, on the monotonic clock. An `until_us` of 0 leaves it open,
 * until the same warning is given again. */
void swoop_feed_warning_during(SwoopFeed *self, const char *code, const char *message,
                               gint64 from_us, gint64 until_us);
void swoop_feed_flash(SwoopFeed *self, GBytes *blocks); /* takes them; may be NULL */
void swoop_feed_signs(SwoopFeed *self, SwoopSigns signs);
void swoop_feed_end(SwoopFeed *self, GError *error); /* takes it; may be NULL */

/* Keeps back all but warnings until the release. Whatever is still held at the end is dropped. */
void swoop_feed_hold(SwoopFeed *self);
void swoop_feed_release(SwoopFeed *self);

/* Passes on what was held already at the call before, and goes on holding the rest. */
void swoop_feed_release_older(SwoopFeed *self);

/* For the source: the recording's clock, and whether to go on. */
gint64 swoop_feed_time_ns(const SwoopFeed *self);
gint64 swoop_feed_time_at(const SwoopFeed *self, gint64 monotonic_us);
gboolean swoop_feed_is_wanted(SwoopFeed *self);

/* The one thing that goes the other way. */
SwoopStackMap *swoop_feed_stack_map(SwoopFeed *self);

/* Cancel it, from any thread, to make the source stop. */
GCancellable *swoop_feed_stop(SwoopFeed *self);

/* NULL if nothing comes in time. */
SwoopFeedItem *swoop_feed_take(SwoopFeed *self, gint64 timeout_us);
