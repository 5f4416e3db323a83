/* SwoopValueType: how to read the bits of one scalar of the firmware.
 *
 * A value is its `bits` bits, at the low end of a guint64 whose others are 0.
 * Ownership: reference counted. Threading: immutable once its enumerators have been added.
 */
#pragma once

#include <glib.h>

/* These numbers are stored in session files. */
typedef enum {
    SWOOP_ENCODING_UNSIGNED = 0,
    SWOOP_ENCODING_SIGNED = 1,
    SWOOP_ENCODING_FLOAT = 2, /* of 32 or 64 bits */
    SWOOP_ENCODING_BOOLEAN = 3,
    SWOOP_ENCODING_POINTER = 4,
    SWOOP_N_ENCODINGS,
} SwoopEncoding;

typedef struct {
    guint64 value;
    char *name;
} SwoopEnumerator;

typedef struct {
    char *name; /* as in C: "uint16_t", "enum state" */
    SwoopEncoding encoding;
    guint bits;          /* 1 to 64 */
    GArray *enumerators; /* SwoopEnumerator, as they were declared; empty unless it is an enum */
} SwoopValueType;

SwoopValueType *swoop_value_type_new(const char *name, SwoopEncoding encoding, guint bits);
SwoopValueType *swoop_value_type_ref(const SwoopValueType *self);
void swoop_value_type_unref(SwoopValueType *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopValueType, swoop_value_type_unref)

/* `value` is cut to the type's bits. */
void swoop_value_type_add_enumerator(SwoopValueType *self, const char *name, guint64 value);

/* The type's bits of `raw`, counted from its lowest. */
static inline guint64 swoop_value_cut(const SwoopValueType *self, guint64 raw)
{
    return raw & G_MAXUINT64 >> (64 - self->bits);
}

/* For a signed type. */
gint64 swoop_value_signed(const SwoopValueType *self, guint64 value);

/* The nearest double. That of a float may be NAN or infinite. */
double swoop_value_number(const SwoopValueType *self, guint64 value);

/* The first enumerator with this value, or NULL. */
const char *swoop_value_enumerator(const SwoopValueType *self, guint64 value);
