/* The records that every source produces: samples, spans, counters and marks.
 *
 * Times are nanoseconds from the start of the recording. The numbers of these enumerations are
 * stored in session files, so they never change. Records borrow their arrays and strings.
 */
#pragma once

#include <glib.h>

#include "base/arrays.h"

#define SWOOP_NO_TIME G_MININT64
#define SWOOP_MAX_TIME_NS (G_MAXINT64 / 16) /* 18 years; sums of a few times cannot wrap */
#define SWOOP_NS_PER_S G_GINT64_CONSTANT(1000000000)
#define SWOOP_NS_PER_MS G_GINT64_CONSTANT(1000000)
#define SWOOP_MAX_CORES 128
#define SWOOP_MAX_STACK_DEPTH 1024

/* Includes its start but not its end. Either may be SWOOP_NO_TIME, which leaves it open. */
typedef struct {
    gint64 from_ns;
    gint64 until_ns;
} SwoopRange;

#define SWOOP_ALL_TIME ((SwoopRange){SWOOP_NO_TIME, SWOOP_NO_TIME})

/* Whether `first` is over by the time that `second` starts. */
static inline gboolean swoop_range_precedes(SwoopRange first, SwoopRange second)
{
    return first.until_ns != SWOOP_NO_TIME && first.until_ns <= second.from_ns;
}

typedef enum {
    SWOOP_ACTIVITY_CODE = 0,
    SWOOP_ACTIVITY_SLEEP = 1,
    SWOOP_ACTIVITY_UNAVAILABLE = 2, /* halted, prohibited or unreadable: not a sample */
} SwoopActivity;

/* Other states are a source's own numbers, and all mean that the thread was not running. */
#define SWOOP_THREAD_STATE_RUNNING 1

/* A frame holds a return address, and is looked up at the byte before it, so a PC that an exception
 * interrupted is stored plus 2, and with this bit. */
#define SWOOP_FRAME_INTERRUPTED 1
#define SWOOP_FRAME_CUT G_MAXUINT64 /* the root of a stack that could not be finished */

static inline guint64 swoop_call_address(guint64 frame_address)
{
    return (frame_address & ~G_GUINT64_CONSTANT(1)) - 1;
}

/* Everything that a sample says, apart from when. A zero field means "not recorded". */
typedef struct {
    guint64 address;
    guint32 callers; /* from swoop_keys_intern_frame() */
    guint32 thread;
    guint16 exception; /* the exception number plus one, so that 1 is thread mode */
    guint16 event;     /* what was counted, if not time */
    guint8 activity;   /* SwoopActivity */
    guint8 thread_state;
    guint8 core; /* for SWO, the trace id; below SWOOP_MAX_CORES */
} SwoopKey;

typedef struct {
    gsize count;
    const guint32 *keys;    /* from swoop_keys_intern() */
    const gint64 *times_ns; /* NULL if the source has no time */
    const guint64 *weights; /* NULL if each counts once */
} SwoopSamples;

typedef struct {
    guint32 id;       /* as in SwoopKey.thread */
    const char *name; /* or NULL: it is then named after its entry, else its hottest function */
    guint64 entry;    /* the address of the function that it starts in, or 0 */
    gboolean idle;
} SwoopThread;

#define SWOOP_LANE_INTERRUPTS "Interrupts"
#define SWOOP_LANE_EVENTS "Events"
#define SWOOP_LANE_FUNCTIONS "Functions"
#define SWOOP_LANE_MARKERS "Markers"
#define SWOOP_LANE_THREADS "Threads"     /* a span for each time slice, known by its `thread` */
#define SWOOP_LANE_SERIES "Series"       /* no span has it: the store keeps counters there */
#define SWOOP_LANE_VARIABLES "Variables" /* nor this: each SwoopReading is kept there */

typedef struct {
    const char *lane;
    const char *name;
    gint64 begin_ns;       /* SWOOP_NO_TIME if the source has no time */
    gint64 end_ns;         /* SWOOP_NO_TIME if its end was not seen */
    const char *arguments; /* a JSON object, or NULL */
    guint32 thread;
    gint64 paused_ns; /* how much of it went to others, such as nested handlers */
    gboolean was_submitted;
    gint64 waited_ns; /* from its submission to its beginning */
    guint core;       /* as in SwoopKey; 0 concerns every core */

    /* It took at least from its beginning to its end, and at most so much longer. */
    gint64 slack_ns;
    gboolean own_is_unknown; /* else its own time is exactly that least time, less `paused_ns` */
    gint64 period_ns;        /* since the last of its name began, or 0 if that is not known */
    gboolean follows_unseen; /* others of its name have gone unseen, though no loss is marked */
    gboolean includes_interrupts; /* they were not traced, so `paused_ns` lacks them */
} SwoopSpan;

#define SWOOP_ENDLESS_SLACK_NS SWOOP_MAX_TIME_NS

/* For a run that the trace's start, its end or a marked loss cuts: the rest of it lies outside what
 * was recorded. */
#define SWOOP_CUT_SLACK_NS 1

/* These numbers are stored in session files. */
typedef enum {
    SWOOP_READING_TRACED = 0,  /* the variable keeps this value until its next reading */
    SWOOP_READING_POLLED = 1,  /* it may have had others in between */
    SWOOP_READING_UNKNOWN = 2, /* nothing is known of it until its next reading */
} SwoopReadingKind;

/* Of a watched variable, or of a marker's value. One variable's come in the order of their times,
 * and neighbours may have the same time. */
typedef struct {
    const char *name;
    gint64 time_ns; /* SWOOP_NO_TIME if the source has no time */
    SwoopReadingKind kind;
    guint64 value; /* as its SwoopValueType has it */
    guint core;
} SwoopReading;

typedef struct {
    const char *name;
    gint64 time_ns;
    double value;
    guint core;
} SwoopCounter;

typedef enum {
    SWOOP_MARK_GAP = 0,      /* nothing was recorded from here to the next sample */
    SWOOP_MARK_OVERFLOW = 1, /* `count` times, samples were dropped on their way */
    SWOOP_MARK_DAMAGE = 2,   /* `count` bytes could not be decoded */
    SWOOP_MARK_RESET = 3,
    SWOOP_MARK_SECTION = 4,
    SWOOP_MARK_TEXT = 5,    /* a line for the console; `count` is its port or channel */
    SWOOP_MARK_RATE = 6,    /* from here on, samples are taken at another rate */
    SWOOP_MARK_FAULT = 7,   /* the firmware faulted or stopped working; `text` says how */
    SWOOP_MARK_MISSING = 8, /* `count` samples that were due just before this did not arrive */
    SWOOP_MARK_BOOT = 9,    /* this and the next three are moments: see model/records/moment.h */
    SWOOP_MARK_MAIN = 10,
    SWOOP_MARK_SCHEDULER = 11,
    SWOOP_MARK_CLOCK = 12,
    SWOOP_N_MARK_KINDS,
} SwoopMarkKind;

static inline gboolean swoop_mark_is_moment(SwoopMarkKind kind)
{
    return kind >= SWOOP_MARK_BOOT && kind <= SWOOP_MARK_CLOCK;
}

typedef struct {
    SwoopMarkKind kind;
    gint64 time_ns; /* or SWOOP_NO_TIME */
    guint core;     /* 0 concerns every core */
    guint64 count;
    const char *text; /* or NULL */
} SwoopMark;

/* What a mark adds to the total of its kind. */
static inline guint64 swoop_mark_weight(const SwoopMark *mark)
{
    return mark->kind == SWOOP_MARK_TEXT || swoop_mark_is_moment(mark->kind) ? 1 : mark->count;
}

/* What a probe can tell of a running core, besides its samples. These are not stored. */
typedef enum {
    SWOOP_SIGN_STILL,         /* no instruction has completed since the last look */
    SWOOP_SIGN_IN_HANDLER,    /* other than PendSV's */
    SWOOP_SIGN_MASKED,        /* an interrupt is pending */
    SWOOP_SIGN_TICKING,       /* SysTick may yet interrupt */
    SWOOP_SIGN_NO_INTERRUPTS, /* it will not, and no other is enabled */
    SWOOP_N_SIGNS,
} SwoopSign;

typedef guint SwoopSigns; /* a bit for each */
