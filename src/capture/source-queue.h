/* SwoopSourceQueue: the queue from a source's thread to the session's.
 *
 * Threading: the source's thread puts, and the session's thread takes. Putting never waits for a
 *   live source, which must not be late; if the session falls far behind, bytes are dropped and
 *   an overflow is noted. For a file it waits instead.
 */
#pragma once

#include <gio/gio.h>

#include "capture/instruments/instruments.h"
#include "capture/rtos/thread-update.h"
#include "capture/stacks/stack-map.h"
#include "model/records/fault.h"
#include "model/records/record.h"
#include "model/records/settings.h"
#include "swo/records/routes.h"

typedef struct SwoopSourceQueue SwoopSourceQueue;

typedef enum {
    SWOOP_ITEM_SETTINGS,
    SWOOP_ITEM_BYTES,
    SWOOP_ITEM_PACKETS,  /* `bytes` holds SwoopPacket, from a board's SWO */
    SWOOP_ITEM_POLLED,   /* `bytes` holds samples as target/poller.h gives them */
    SWOOP_ITEM_STACK,    /* `bytes` holds a SwoopStackSample */
    SWOOP_ITEM_EXPECTED, /* `count` more samples should have come by now */
    SWOOP_ITEM_BREAK,    /* the next bytes do not follow on; `mark` says why */
    SWOOP_ITEM_MARK,     /* one that interrupts nothing; `message` is its text */
    SWOOP_ITEM_THREAD,
    SWOOP_ITEM_INSTRUMENTS,
    SWOOP_ITEM_STACK_USE, /* `count` is 1 for the last look */
    SWOOP_ITEM_ROUTES,    /* of the packets that follow */
    SWOOP_ITEM_READINGS,  /* `bytes` holds SwoopReading */
    SWOOP_ITEM_SPAN,      /* `bytes` holds a SwoopSpan */
    SWOOP_ITEM_RTT,
    SWOOP_ITEM_FLASH, /* `bytes` holds SwoopFlashBlock */
    SWOOP_ITEM_SIGNS, /* `count` is SwoopSigns */
    SWOOP_ITEM_FAULT, /* `count` is its number, and `bytes` holds a SwoopInspection or is NULL */
    SWOOP_ITEM_WARNING,
    SWOOP_ITEM_END,
} SwoopSourceItemKind;

typedef enum {
    SWOOP_RTT_TEXT,   /* `count` is its channel */
    SWOOP_RTT_TYPES,  /* the nRF Profiler's description of its events, with a NUL */
    SWOOP_RTT_EVENTS, /* whole ones, written between `began_ns` (0 if unknown) and `time_ns` */
    SWOOP_RTT_BREAK,  /* the next events do not follow on, nor need their clock */
    SWOOP_RTT_END,    /* of the recording; what follows only completes earlier events */
} SwoopRttKind;

typedef struct {
    SwoopSourceItemKind kind;
    gint64 time_ns; /* SWOOP_NO_TIME for a file */
    SwoopSettings *settings;
    GBytes *bytes;
    gint64 began_ns;      /* of polled samples, which end at `time_ns` */
    gboolean independent; /* they were not taken in one burst */
    guint32 *threads;     /* the id for each of them, or NULL */
    SwoopThreadUpdate *update;
    SwoopRoutes *routes;
    SwoopFault *fault;
    SwoopInstruments *instruments;
    GArray *stack_use;
    guint64 count;
    SwoopMarkKind mark;
    SwoopRttKind rtt;
    const char *code;
    char *message;
    SwoopRange during; /* of a warning */
    GError *error;     /* at the end, if the source failed */
} SwoopSourceItem;

void swoop_source_item_free(SwoopSourceItem *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSourceItem, swoop_source_item_free)

/* `duration_ns` is 0 for no limit. */
SwoopSourceQueue *swoop_source_queue_new(gboolean live, gint64 duration_ns);
void swoop_source_queue_free(SwoopSourceQueue *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSourceQueue, swoop_source_queue_free)

/* Starts the recording's clock, as of a past time on the monotonic one. The first settings do so
 * if nothing has. */
void swoop_source_queue_start(SwoopSourceQueue *self, gint64 started_us);

void swoop_source_queue_settings(SwoopSourceQueue *self, const SwoopSettings *settings);
void swoop_source_queue_bytes(SwoopSourceQueue *self, GBytes *bytes); /* takes them */
void swoop_source_queue_packets(SwoopSourceQueue *self, const SwoopPacket *packets, gsize count,
                                gint64 arrived_us);
void swoop_source_queue_rtt(SwoopSourceQueue *self, SwoopRttKind kind, guint channel, GBytes *bytes,
                            gint64 began_us,
                            gint64 ended_us); /* takes `bytes`, which may be NULL */
void swoop_source_queue_polled(SwoopSourceQueue *self, const guint32 *pcs, const guint32 *threads,
                               guint count, gint64 began_us, gint64 ended_us, gboolean independent);
void swoop_source_queue_thread(SwoopSourceQueue *self, const SwoopThreadUpdate *update);
void swoop_source_queue_instruments(SwoopSourceQueue *self, const SwoopInstruments *instruments);
void swoop_source_queue_stack_use(SwoopSourceQueue *self, GArray *uses,
                                  gboolean is_last); /* takes them */

/* The strings of these three must be static or interned. */
void swoop_source_queue_routes(SwoopSourceQueue *self, const SwoopRoutes *routes);
void swoop_source_queue_readings(SwoopSourceQueue *self, const SwoopReading *readings, gsize count);
void swoop_source_queue_span(SwoopSourceQueue *self, const SwoopSpan *span);

void swoop_source_queue_stack(SwoopSourceQueue *self, GBytes *sample,
                              gint64 taken_us); /* takes it */
void swoop_source_queue_expect(SwoopSourceQueue *self, guint64 samples);
void swoop_source_queue_break(SwoopSourceQueue *self, SwoopMarkKind why);
void swoop_source_queue_gap(SwoopSourceQueue *self, gint64 since_us);
void swoop_source_queue_mark(SwoopSourceQueue *self, SwoopMarkKind kind, guint64 count,
                             const char *text, gint64 time_us);        /* `text` may be NULL */
void swoop_source_queue_damage(SwoopSourceQueue *self, guint64 bytes); /* that were left out here */
void swoop_source_queue_warning(SwoopSourceQueue *self, const char *code,
                                const char *message); /* static code */
/* The same for a part of the recording, on the monotonic clock. An `until_us` of 0 leaves it open,
 * until the same warning is given again. */
void swoop_source_queue_warning_during(SwoopSourceQueue *self, const char *code,
                                       const char *message, gint64 from_us, gint64 until_us);
void swoop_source_queue_flash(SwoopSourceQueue *self, GBytes *blocks); /* takes them; may be NULL */
void swoop_source_queue_fault(SwoopSourceQueue *self, guint number, const SwoopFault *fault,
                              GBytes *inspection); /* which may be NULL */
void swoop_source_queue_signs(SwoopSourceQueue *self, SwoopSigns signs);
void swoop_source_queue_end(SwoopSourceQueue *self, GError *error); /* takes it; may be NULL */

/* Keeps back all but warnings and faults until the release. Whatever is still held at the end is
 * dropped. */
void swoop_source_queue_hold(SwoopSourceQueue *self);
void swoop_source_queue_release(SwoopSourceQueue *self);

/* Passes on what was held already at the call before, and goes on holding the rest. */
void swoop_source_queue_release_older(SwoopSourceQueue *self);

/* For the source: the recording's clock, and whether to go on. */
gint64 swoop_source_queue_time_ns(const SwoopSourceQueue *self);
gint64 swoop_source_queue_time_at(const SwoopSourceQueue *self, gint64 monotonic_us);
gboolean swoop_source_queue_is_wanted(SwoopSourceQueue *self);

/* The session's thread fills this map in, and the source's reads it. */
SwoopStackMap *swoop_source_queue_stack_map(SwoopSourceQueue *self);

/* Cancel it, from any thread, to make the source stop. */
GCancellable *swoop_source_queue_stop(SwoopSourceQueue *self);

/* NULL if nothing comes in time. */
SwoopSourceItem *swoop_source_queue_take(SwoopSourceQueue *self, gint64 timeout_us);
