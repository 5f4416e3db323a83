/* What passes between Swoop and its DWARF reader, a second process of the same executable.
 *
 * Swoop sends a SwoopHelperSetup and the sections' bytes, and the reader answers with a
 * SwoopHelperReady. Requests follow, answered with SwoopUnitData. All calls block.
 */
#pragma once

#include "elf/dwarf/data-facts.h"
#include "elf/dwarf/source-facts.h"
#include "elf/image/data.h"
#include "elf/object/object.h"
#include "elf/unwind/unwind-rule.h"

typedef enum {
    SWOOP_DEBUG_INFO,
    SWOOP_DEBUG_ABBREV,
    SWOOP_DEBUG_LINE,
    SWOOP_DEBUG_STR,
    SWOOP_DEBUG_LINE_STR,
    SWOOP_DEBUG_STR_OFFSETS,
    SWOOP_DEBUG_ADDR,
    SWOOP_DEBUG_RANGES,
    SWOOP_DEBUG_RNGLISTS,
    SWOOP_DEBUG_FRAME,
    SWOOP_DEBUG_SECTIONS,
} SwoopDebugSection;

extern const char *const swoop_debug_section_names[SWOOP_DEBUG_SECTIONS];

typedef struct {
    struct {
        guint64 size, unpacked_size, packing;
    } sections[SWOOP_DEBUG_SECTIONS];
    guint32 big_endian, wide;
} SwoopHelperSetup;

typedef struct {
    guint32 units;
    guint32 lost; /* damaged headers */
} SwoopHelperReady;

typedef enum {
    SWOOP_HELPER_SKIP,    /* hide this unit from libdwarf; no answer */
    SWOOP_HELPER_OUTLINE, /* an answer with only the ranges, for this unit and each one after it */
    SWOOP_HELPER_SKIM,
    SWOOP_HELPER_READ,
    SWOOP_HELPER_FIND,   /* `unit` bytes of a path follow; the answer is a SwoopHelperFound */
    SWOOP_HELPER_UNWIND, /* a SwoopHelperPlace follows; the answer is a SwoopHelperRule */

    /* These are answered with a size and that many bytes: see data-facts.h. */
    SWOOP_HELPER_VARIABLES,
    SWOOP_HELPER_DESCRIBE, /* `unit` bytes follow: a variable's entry in 8 of them, and steps */
} SwoopHelperVerb;

typedef struct {
    guint32 verb, unit;
} SwoopHelperRequest;

typedef struct {
    guint64 found;
    SwoopMember member;
} SwoopHelperFound;

typedef struct {
    guint64 address;
    guint64 function_start, function_size; /* by the symbol table */
} SwoopHelperPlace;

typedef struct {
    guint32 found;
    SwoopUnwindRule rule;
} SwoopHelperRule;

/* In a path: what a type's name follows, and what ends a name. A `*` after a pointer or an array
 * is a step to its first element. */
#define SWOOP_TYPE_PREFIX "struct "
#define SWOOP_PATH_MARKS ".[-*"

#define SWOOP_NO_INDEX G_MAXUINT32

typedef struct {
    guint32 file; /* in `files`, or SWOOP_NO_INDEX */
    guint32 line;
} SwoopFileLine;

typedef struct {
    guint64 address;
    SwoopFileLine place;
} SwoopLineRow;

/* A run of rows that describes contiguous code. */
typedef struct {
    guint64 start, end;
    guint32 first_row, rows;
} SwoopSequence;

/* A function with code, or an inlined call. Callers come before what was inlined into them. */
typedef struct {
    guint32 caller; /* SWOOP_NO_INDEX for a function */
    guint32 symbol; /* offset in `text`; the plain name if DWARF has no mangled one */
    guint32 plain;  /* likewise: the plain name beside a mangled one, or 0 */
    SwoopFileLine defined, called;
} SwoopScope;

typedef struct {
    guint64 start, end;
    guint64 scope; /* ascending; SWOOP_NO_INDEX for the unit as a whole */
} SwoopAddressRange;

typedef struct {
    GArray *text;      /* char: strings, each with its terminator */
    GArray *files;     /* guint32: offsets in `text` */
    GArray *checksums; /* SwoopMd5, for each of the files */
    GArray *rows, *sequences, *scopes, *ranges;
    gboolean damaged; /* what could be read is still here */
    gboolean split;   /* all but its lines is in a file of its own */
} SwoopUnitData;

SwoopUnitData *swoop_unit_data_new(void);
void swoop_unit_data_free(SwoopUnitData *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopUnitData, swoop_unit_data_free)

static inline const char *swoop_unit_data_symbol(const SwoopUnitData *self, guint scope)
{
    return self->text->data + g_array_index(self->scopes, SwoopScope, scope).symbol;
}

/* FALSE once the other side has gone. */
gboolean swoop_helper_send(int fd, const void *data, gsize size);
gboolean swoop_helper_receive(int fd, void *data, gsize size);
gboolean swoop_helper_send_unit(int fd, SwoopUnitData *unit);
gboolean swoop_helper_send_bytes(int fd, GBytes *bytes);
GBytes *swoop_helper_receive_bytes(int fd);

/* Checks every index and offset, since the reader's memory may have been corrupted. NULL if they
 * are wrong or the reader has gone. */
SwoopUnitData *swoop_helper_receive_unit(int fd);
