/* SwoopObject: the sections and symbols of an ELF file, checked and in the host's byte order.
 *
 * Ownership: it keeps a reference to the file's bytes, into which its pointers lead.
 * Threading: immutable once made.
 */
#pragma once

#include "base/arrays.h"
#include "base/bytes.h"
#include "elf/object/file.h"

typedef enum {
    SWOOP_PACKING_NONE,
    SWOOP_PACKING_ZLIB,
    SWOOP_PACKING_ZSTD,
} SwoopPacking;

typedef struct {
    const char *name;
    guint64 address;
    guint64 load_address;
    guint64 size;        /* of a compressed section, as stored and without its header */
    const guint8 *bytes; /* NULL if the file does not hold them */
    gboolean allocated;
    gboolean executable;
    gboolean writable;
    SwoopPacking packing;
    guint64 unpacked_size;
} SwoopSection;

typedef enum {
    SWOOP_SYMBOL_FUNCTION,
    SWOOP_SYMBOL_DATA,
    SWOOP_SYMBOL_LABEL,
    SWOOP_SYMBOL_CODE_MARK, /* Arm's mapping symbols: $t and $a */
    SWOOP_SYMBOL_DATA_MARK, /* $d */
} SwoopSymbolKind;

typedef struct {
    const char *name;
    const char *file; /* of a local symbol, if the table says */
    guint64 address;  /* without the Thumb bit */
    guint64 size;
    guint section; /* an allocated one */
    SwoopSymbolKind kind;
    gboolean weak;
} SwoopSymbol;

typedef struct {
    GBytes *bytes;
    GArray *sections;  /* SwoopSection, numbered as in the file */
    GArray *symbols;   /* SwoopSymbol, by address; no absolute or undefined ones */
    GArray *constants; /* SwoopSymbol: the absolute ones, with their values as addresses */
    GArray *memory;    /* flattened ranges: the section whose bytes lie at each address */
    guint64 entry;
    gboolean arm; /* 32-bit Arm */
    gboolean big_endian;
    gboolean wide;      /* 64-bit */
    gint64 name_budget; /* while it is being read */
} SwoopObject;

/* An error's message continues a sentence that starts with the file's name. */
SwoopObject *swoop_object_new(GBytes *bytes, GError **error);
void swoop_object_free(SwoopObject *self);

/* The section that holds bytes under this name, or NULL. ".debug_x" also finds ".zdebug_x". */
const SwoopSection *swoop_object_section(const SwoopObject *self, const char *name);

/* The index of the first symbol at or after `address`. */
guint swoop_object_first_symbol(const SwoopObject *self, guint64 address);

/* Whether mapping symbols mark `address` as data, for a caller that goes through rising addresses.
 * `next` is the first symbol not yet looked at, and `is_data` the last answer. */
gboolean swoop_object_follow_marks(const SwoopObject *self, guint *next, guint64 address,
                                   gboolean is_data);

/* Reads the word that the file places at a run address. */
gboolean swoop_object_read_word(const SwoopObject *self, guint64 address, guint32 *word);
