#include "elf/variables/value-type.h"

#include <string.h>

#include "base/arrays.h"
#include "base/text.h"

static void enumerator_clear(gpointer enumerator)
{
    g_free(((SwoopEnumerator *)enumerator)->name);
}

SwoopValueType *swoop_value_type_new(const char *name, SwoopEncoding encoding, guint bits)
{
    SwoopValueType *self = g_atomic_rc_box_new(SwoopValueType);
    *self = (SwoopValueType){swoop_clean_text(name, -1, FALSE), encoding, bits,
                             swoop_array_new(sizeof(SwoopEnumerator), enumerator_clear)};
    return self;
}

SwoopValueType *swoop_value_type_ref(const SwoopValueType *self)
{
    return g_atomic_rc_box_acquire((SwoopValueType *)self);
}

static void value_type_clear(gpointer data)
{
    SwoopValueType *self = data;
    g_free(self->name);
    g_array_unref(self->enumerators);
}

void swoop_value_type_unref(SwoopValueType *self)
{
    g_atomic_rc_box_release_full(self, value_type_clear);
}

void swoop_value_type_add_enumerator(SwoopValueType *self, const char *name, guint64 value)
{
    SwoopEnumerator enumerator = {swoop_value_cut(self, value), swoop_clean_text(name, -1, FALSE)};
    g_array_append_val(self->enumerators, enumerator);
}

gint64 swoop_value_signed(const SwoopValueType *self, guint64 value)
{
    guint64 sign = G_GUINT64_CONSTANT(1) << (self->bits - 1);
    return (gint64)((value ^ sign) - sign);
}

double swoop_value_number(const SwoopValueType *self, guint64 value)
{
    if (self->encoding == SWOOP_ENCODING_SIGNED)
        return (double)swoop_value_signed(self, value);
    if (self->encoding != SWOOP_ENCODING_FLOAT)
        return (double)value;
    float single;
    double wide;
    memcpy(&single, &(guint32){(guint32)value}, sizeof single);
    memcpy(&wide, &value, sizeof wide);
    return self->bits == 32 ? single : wide;
}

const char *swoop_value_enumerator(const SwoopValueType *self, guint64 value)
{
    SWOOP_FOR_ARRAY (const SwoopEnumerator, enumerator, self->enumerators)
        if (enumerator->value == value)
            return enumerator->name;
    return NULL;
}
