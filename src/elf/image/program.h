/* SwoopProgram: the images that run on one core, and what lies at each address.
 *
 * Ownership: reference counted. Every pointer it returns lives as long as it does. Equal file
 *   paths are the same pointer. All text is valid UTF-8 without control characters.
 * Threading: add the images first; after that any thread may query it. Queries marked "reads
 *   DWARF" index a unit on first use, so keep them off the window's thread.
 */
#pragma once

#include "base/arrays.h"
#include "elf/image/image.h"

typedef struct SwoopProgram SwoopProgram;

typedef struct {
    guint64 address; /* where it runs, image offset included, without the Thumb bit */
    guint64 size;
    const char *name;       /* demangled and whole */
    const char *short_name; /* for display */
    const char *symbol;     /* as the linker saw it */
    guint index;            /* below swoop_program_function_count() */
    _Atomic gboolean isr;   /* a probe's thread may find another vector table */
    gboolean is_section;    /* stands for the code of a section that no function owns */
    gboolean is_plain;      /* from a list of symbols: it has no image, and so no code or lines */
} SwoopFunction;

typedef struct {
    guint64 start;
    guint64 end; /* exclusive */
    const char *name;
} SwoopPlainSymbol;

/* Functions that are known only by name are put here, where no processor has memory. */
#define SWOOP_MADE_UP_ADDRESSES G_GUINT64_CONSTANT(0x7E00000000000000)

/* FALSE for a made-up address, which must never be shown. */
static inline gboolean swoop_address_is_real(guint64 address)
{
    return address >> 48 != SWOOP_MADE_UP_ADDRESSES >> 48;
}

typedef struct {
    const char *file; /* normalised, with forward slashes; NULL when unknown */
    guint line;       /* 0 when unknown */
} SwoopLocation;

/* One level of an inline chain. */
typedef struct {
    const char *name;
    const char *short_name;
    SwoopLocation at;      /* the line that is executing in this function */
    SwoopLocation defined; /* where this function is defined */
} SwoopFrame;

/* Bytes of an executable section. */
typedef struct {
    guint64 address;      /* where they run */
    guint64 load_address; /* where they are stored */
    guint64 size;
    const guint8 *bytes; /* NULL if the file does not hold them */
} SwoopCode;

#define SWOOP_MAX_INLINE_DEPTH 64

/* A program without images is valid: every address is outside it. */
SwoopProgram *swoop_program_new(void);

/* The images of `base`, and plain symbols. Images know better, so if there are any, only the
 * symbols at made-up addresses are taken. No image can be added afterwards. */
SwoopProgram *swoop_program_new_with_symbols(const SwoopProgram *base,
                                             const SwoopPlainSymbol *symbols, guint count);
SwoopProgram *swoop_program_ref(SwoopProgram *self);
void swoop_program_unref(SwoopProgram *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopProgram, swoop_program_unref)

/* Fails if the image's code would overlap that of an earlier one, unless both copy it there at run
 * time: the later image then owns those addresses. */
gboolean swoop_program_add(SwoopProgram *self, SwoopImage *image, gint64 offset, GError **error);

guint swoop_program_image_count(const SwoopProgram *self);
SwoopImage *swoop_program_image(const SwoopProgram *self, guint index, gint64 *offset);
/* NULL for a plain function. */
const char *swoop_program_image_path_of(const SwoopProgram *self, const SwoopFunction *function);
const GArray *swoop_program_code(const SwoopProgram *self); /* of SwoopCode */

/* The code at a run address, or NULL unless one image holds all `size` bytes of it. */
const guint8 *swoop_program_bytes(const SwoopProgram *self, guint64 address, guint64 size);

/* A word of code, of a constant or of a variable's first value. Fails if no image holds it. */
gboolean swoop_program_read_word(const SwoopProgram *self, guint64 address, guint32 *word);

const GPtrArray *swoop_program_functions(const SwoopProgram *self); /* of SwoopFunction */
guint swoop_program_function_count(const SwoopProgram *self);
const SwoopFunction *swoop_program_function(const SwoopProgram *self, guint index);

/* Whether a symbol of this name, mangled or not, starts where the function does: an alias, or a
 * function that the linker folded into it. */
gboolean swoop_program_is_alias(const SwoopProgram *self, const SwoopFunction *function,
                                const char *name);

/* NULL when the address lies in no executable section. */
const SwoopFunction *swoop_program_function_at(const SwoopProgram *self, guint64 address);

/* An alias is a second view of a memory, through which the program's code runs too. Each is a
 * window of 1 MiB, given by its start and by the start of what it shows. */
#define SWOOP_ALIAS_BYTES (1U << 20)
#define SWOOP_MAX_ALIASES 8

typedef struct {
    guint32 window;
    guint32 target;
} SwoopAlias;

/* Replaces the aliases, and returns whether that changed them. Each is stored atomically. */
gboolean swoop_program_set_aliases(SwoopProgram *self, const SwoopAlias *aliases, guint count);

/* The address at which the program knows the code that ran at this one; mostly the same. */
guint64 swoop_program_unalias(const SwoopProgram *self, guint64 address);

/* Sets the ISR badges from the vector table that a live target has at VTOR, in place of those from
 * the image whose handlers it names. `words` starts with the initial stack pointer; give as many
 * entries as the NVIC has, since the table is read to the first word that is no handler. Words
 * that name no handler change nothing. The flags are stored atomically: if another thread may be
 * reading them meanwhile, it should use g_atomic_int_get(). */
void swoop_program_set_vectors(SwoopProgram *self, const guint32 *words, guint count);

/* A new array of guint32: the words last given to swoop_program_set_vectors(), used or not. */
GArray *swoop_program_target_vectors(SwoopProgram *self);

/* A word of the vector table in use, or 0. The first is the initial stack pointer. */
guint32 swoop_program_vector(const SwoopProgram *self, guint number);

/* The function that handles an exception (15 is SysTick, 16 is IRQ 0, 1 is reset), by the live
 * table if there is one, else by the last image's. For a known wrapper it is the function behind
 * it. NULL if unknown. It searches all functions, so keep the answer. */
const SwoopFunction *swoop_program_handler(const SwoopProgram *self, guint exception);

/* Reads all the DWARF, until `stop` is cancelled, for a thread that has nothing else to do. */
void swoop_program_read_ahead(SwoopProgram *self, GCancellable *stop);

/* Reads DWARF. */
SwoopLocation swoop_program_definition(SwoopProgram *self, const SwoopFunction *function);

/* Reads DWARF. Fills `frames` innermost first; the last is the function that owns the address.
 * Returns their number: 0 outside the program, else at least 1. */
guint swoop_program_frames_at(SwoopProgram *self, guint64 address,
                              SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH]);

/* What has been found lacking so far (no DWARF, a damaged unit), each with cause and remedy.
 * Free with g_strfreev(). */
char **swoop_program_problems(SwoopProgram *self);
