/* The parts of the reader of LiteOS's perf: its binary records, and its console's lines. */
#pragma once

#include "import/import.h"

#define SWOOP_LITEOS_MAGIC "\x00\xEF\xEF\xEF"
#define SWOOP_LITEOS_HEADER_BYTES 20
#define SWOOP_LITEOS_CHAIN_LIMIT 10 /* PERF_MAX_CALLCHAIN_DEPTH, as shipped */
#define SWOOP_LITEOS_MAX_CHAIN 32
#define SWOOP_LITEOS_NO_MODULE "invalid"
#define SWOOP_LITEOS_MAX_MODULE 32

typedef enum {
    SWOOP_LITEOS_MODULE, /* 32 bits and a module's name */
    SWOOP_LITEOS_32,
    SWOOP_LITEOS_64,
    SWOOP_LITEOS_N_VARIANTS,
} SwoopLiteosVariant;

typedef enum {
    SWOOP_LITEOS_HARDWARE,
    SWOOP_LITEOS_TIMED,
    SWOOP_LITEOS_SOFTWARE,
    SWOOP_LITEOS_RAW,
} SwoopLiteosEventType;

typedef enum {
    SWOOP_LITEOS_CPU = 0x01,
    SWOOP_LITEOS_TASK = 0x02,
    SWOOP_LITEOS_EVENT = 0x04,
    SWOOP_LITEOS_PERIOD = 0x08,
    SWOOP_LITEOS_TIME = 0x10,
    SWOOP_LITEOS_IP = 0x20,
    SWOOP_LITEOS_CHAIN = 0x40,
    SWOOP_LITEOS_PROCESS = 0x80,
} SwoopLiteosField;

typedef struct {
    guint32 type;   /* SwoopLiteosEventType */
    guint32 fields; /* SwoopLiteosField */
    guint32 id;
} SwoopLiteosSection;

typedef struct {
    guint64 address;
    char module[SWOOP_LITEOS_MAX_MODULE + 1]; /* empty if the variant has none */
} SwoopLiteosAddress;

typedef struct {
    guint64 cpu, task, process, event, period, time;
    guint64 chain_length;
    SwoopLiteosAddress addresses[1 + SWOOP_LITEOS_MAX_CHAIN]; /* the pointer, then its callers */
} SwoopLiteosRecord;

/* The first whole header, or NULL. */
const guint8 *swoop_liteos_find_header(const guint8 *bytes, gsize size);

typedef enum {
    SWOOP_LITEOS_JUNK,  /* from `offset` up to the next header */
    SWOOP_LITEOS_CUT,   /* a record or header at `offset` */
    SWOOP_LITEOS_FIELDS /* a header at `offset` asks for none, or for unknown ones */
} SwoopLiteosFault;

/* Goes through the stream under one variant. It is plain data, and starts as zeros but for the
 * first five members, of which the functions may be NULL. */
typedef struct {
    SwoopLiteosVariant variant;
    void (*on_section)(const SwoopLiteosSection *section, gpointer data);
    void (*on_record)(const SwoopLiteosRecord *record, gpointer data);
    void (*on_fault)(SwoopLiteosFault fault, guint64 offset, guint64 size, gpointer data);
    gpointer data;

    guint64 records;
    guint64 unexplained; /* bytes that are no header, record or filling */

    guint64 offset;
    SwoopLiteosSection section;
    gboolean in_section;
    guint64 latest_time;
    guint64 blank_bytes;
    guint64 skip_start, junk_bytes;
    guint8 filling;
} SwoopLiteosWalk;

/* Returns how many bytes it used: all of them if they are the `last`. */
gsize swoop_liteos_walk(SwoopLiteosWalk *self, const guint8 *bytes, gsize size, gboolean last);

/* Appends the bytes of a line of a hex dump, if it is one. Returns FALSE if something else follows
 * them. */
gboolean swoop_liteos_read_hex(const SwoopLine *line, GByteArray *bytes);

/* Counting mode's output. It starts as zeros. */
typedef struct {
    char scope[96];
    guint run; /* from 0 */
    gboolean counted_in_run;
    guint64 counts;
} SwoopLiteosCounts;

/* Whether the line is a count. If so, the count is added to `import`, which may be NULL. */
gboolean swoop_liteos_read_count(SwoopLiteosCounts *self, const SwoopLine *line,
                                 SwoopImport *import);
