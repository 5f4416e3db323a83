/* What DWARF says of variables and their types, and the form in which its reader sends that. */
#pragma once

#include "elf/image/data.h"
#include "elf/variables/value-type.h"

typedef enum {
    SWOOP_STORAGE_STATIC,   /* at `address`, unless the linker dropped it */
    SWOOP_STORAGE_DECLARED, /* defined in a unit that may have no DWARF */
    SWOOP_STORAGE_NONE,     /* the compiler removed it */
    SWOOP_STORAGE_REWORKED, /* the compiler split it up, or stores it in another form */
    SWOOP_STORAGE_LOCAL,    /* a parameter too */
    SWOOP_STORAGE_THREAD,
    SWOOP_N_STORAGES,
} SwoopStorage;

typedef struct {
    char *name;            /* with its namespaces, classes and function: "dsp::run::count" */
    char *unit;            /* the path of the source file that was compiled */
    char *type;            /* as in C; empty unless it is static or declared */
    guint32 storage, kind; /* SwoopStorage, SwoopDataKind */
    guint64 entry;         /* its offset in .debug_info */
    guint64 address;
    guint64 base; /* what the linker filled in: the address of it, or of a group that it is in */
} SwoopVariableFacts;

typedef struct {
    char *name; /* "Base.x" if "x" alone would be another member, or several */
    char *type;
    guint32 kind; /* SwoopDataKind */
} SwoopFieldFacts;

/* Where a path from a variable leads. If a step cannot be taken, this is the place before it. */
typedef struct {
    guint32 followed;   /* bytes of the path */
    SwoopMember member; /* without its address */
    guint32 first_bit;
    guint64 length; /* of an array; 0 if unknown */
    char *type, *element_type;
    guint32 element_kind;  /* of an array: SwoopDataKind */
    SwoopValueType *value; /* NULL unless it is a scalar that can be shown */
    GArray *fields;        /* SwoopFieldFacts */
} SwoopPlaceFacts;

GArray *swoop_variable_facts_new(void);
SwoopPlaceFacts *swoop_place_facts_new(void);
void swoop_place_facts_free(SwoopPlaceFacts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopPlaceFacts, swoop_place_facts_free)

GBytes *swoop_variable_facts_pack(const GArray *variables);
GBytes *swoop_place_facts_pack(const SwoopPlaceFacts *self);

/* These take any bytes, since the reader's memory may have been corrupted, and make the text fit to
 * show. NULL if a number is out of range. */
GArray *swoop_variable_facts_unpack(GBytes *bytes);
SwoopPlaceFacts *swoop_place_facts_unpack(GBytes *bytes, gsize path_length);
