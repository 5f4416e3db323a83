#include "elf/dwarf/data-facts.h"

#include <string.h>

#include "elf/object/build-path.h"

/* A message is a run of numbers of 8 bytes, and of strings with their terminators. */
typedef struct {
    const char *at;
    gsize left;
    gboolean failed;
} Reader;

static void put_number(GString *message, guint64 number)
{
    g_string_append_len(message, (const char *)&number, sizeof number);
}

static void put_text(GString *message, const char *text)
{
    g_string_append_c(g_string_append(message, text != NULL ? text : ""), '\0');
}

static Reader start_reading(GBytes *bytes)
{
    return (Reader){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

static guint64 take_number(Reader *reader, guint64 most)
{
    guint64 number = 0;
    reader->failed |= reader->left < sizeof number;
    if (reader->failed)
        return 0;
    memcpy(&number, reader->at, sizeof number);
    reader->at += sizeof number;
    reader->left -= sizeof number;
    reader->failed = number > most;
    return reader->failed ? 0 : number;
}

static char *take_text(Reader *reader)
{
    gsize length = reader->left > 0 ? strnlen(reader->at, reader->left) : 0;
    reader->failed |= length == reader->left;
    if (reader->failed)
        return g_strdup("");
    char *text = swoop_text_printable(reader->at);
    reader->at += length + 1;
    reader->left -= length + 1;
    return text;
}

static void clear_variable(gpointer data)
{
    SwoopVariableFacts *variable = data;
    g_free(variable->name);
    g_free(variable->unit);
    g_free(variable->type);
}

GArray *swoop_variable_facts_new(void)
{
    return swoop_array_new(sizeof(SwoopVariableFacts), clear_variable);
}

GBytes *swoop_variable_facts_pack(const GArray *variables)
{
    GString *message = g_string_new(NULL);
    SWOOP_FOR_ARRAY (const SwoopVariableFacts, variable, variables) {
        put_text(message, variable->name);
        put_text(message, variable->unit);
        put_text(message, variable->type);
        put_number(message, variable->storage);
        put_number(message, variable->kind);
        put_number(message, variable->entry);
        put_number(message, variable->address);
        put_number(message, variable->base);
    }
    return g_string_free_to_bytes(message);
}

GArray *swoop_variable_facts_unpack(GBytes *bytes)
{
    g_autoptr(GArray) variables = swoop_variable_facts_new();
    Reader reader = start_reading(bytes);
    while (reader.left > 0 && !reader.failed) {
        SwoopVariableFacts variable;
        variable.name = take_text(&reader);
        variable.unit = take_text(&reader);
        variable.type = take_text(&reader);
        variable.storage = take_number(&reader, SWOOP_N_STORAGES - 1);
        variable.kind = take_number(&reader, SWOOP_DATA_STRUCT);
        variable.entry = take_number(&reader, G_MAXUINT64);
        variable.address = take_number(&reader, G_MAXUINT64);
        variable.base = take_number(&reader, G_MAXUINT64);
        g_array_append_val(variables, variable);
    }
    return reader.failed ? NULL : g_steal_pointer(&variables);
}

static void clear_field(gpointer data)
{
    SwoopFieldFacts *field = data;
    g_free(field->name);
    g_free(field->type);
}

SwoopPlaceFacts *swoop_place_facts_new(void)
{
    return SWOOP_NEW(SwoopPlaceFacts,
                     .fields = swoop_array_new(sizeof(SwoopFieldFacts), clear_field));
}

void swoop_place_facts_free(SwoopPlaceFacts *self)
{
    g_free(self->type);
    g_free(self->element_type);
    g_clear_pointer(&self->value, swoop_value_type_unref);
    g_array_unref(self->fields);
    g_free(self);
}

static void put_value_type(GString *message, const SwoopValueType *type)
{
    put_number(message, type != NULL ? type->bits : 0);
    if (type == NULL)
        return;
    put_number(message, type->encoding);
    put_number(message, type->enumerators->len);
    SWOOP_FOR_ARRAY (const SwoopEnumerator, enumerator, type->enumerators) {
        put_text(message, enumerator->name);
        put_number(message, enumerator->value);
    }
}

static SwoopValueType *take_value_type(Reader *reader, const char *name)
{
    guint bits = take_number(reader, 64);
    if (bits == 0)
        return NULL;
    SwoopEncoding encoding = take_number(reader, SWOOP_N_ENCODINGS - 1);
    reader->failed |= encoding == SWOOP_ENCODING_FLOAT && bits != 32 && bits != 64;
    SwoopValueType *type = swoop_value_type_new(name, encoding, bits);
    for (guint64 count = take_number(reader, G_MAXUINT32); count > 0 && !reader->failed; count--) {
        g_autofree char *enumerator = take_text(reader);
        swoop_value_type_add_enumerator(type, enumerator, take_number(reader, G_MAXUINT64));
    }
    return type;
}

GBytes *swoop_place_facts_pack(const SwoopPlaceFacts *self)
{
    GString *message = g_string_new(NULL);
    put_number(message, self->followed);
    put_number(message, self->member.hops);
    for (guint i = 0; i < self->member.hops; i++)
        put_number(message, self->member.hop_offsets[i]);
    put_number(message, self->member.offset);
    put_number(message, self->member.size);
    put_number(message, self->member.element_size);
    put_number(message, self->member.kind);
    put_number(message, self->first_bit);
    put_number(message, self->length);
    put_number(message, self->element_kind);
    put_text(message, self->type);
    put_text(message, self->element_type);
    put_value_type(message, self->value);
    SWOOP_FOR_ARRAY (const SwoopFieldFacts, field, self->fields) {
        put_text(message, field->name);
        put_text(message, field->type);
        put_number(message, field->kind);
    }
    return g_string_free_to_bytes(message);
}

SwoopPlaceFacts *swoop_place_facts_unpack(GBytes *bytes, gsize path_length)
{
    g_autoptr(SwoopPlaceFacts) self = swoop_place_facts_new();
    Reader reader = start_reading(bytes);
    self->followed = take_number(&reader, path_length);
    self->member.hops = take_number(&reader, SWOOP_MAX_HOPS);
    for (guint i = 0; i < self->member.hops; i++)
        self->member.hop_offsets[i] = take_number(&reader, G_MAXUINT64);
    self->member.offset = take_number(&reader, G_MAXUINT64);
    self->member.size = take_number(&reader, G_MAXUINT64);
    self->member.element_size = take_number(&reader, G_MAXUINT64);
    self->member.kind = take_number(&reader, SWOOP_DATA_STRUCT);
    self->first_bit = take_number(&reader, 7);
    self->length = take_number(&reader, G_MAXUINT64);
    self->element_kind = take_number(&reader, SWOOP_DATA_STRUCT);
    self->type = take_text(&reader);
    self->element_type = take_text(&reader);
    self->value = take_value_type(&reader, self->type);
    reader.failed |= self->value != NULL && self->first_bit + self->value->bits > 64;
    while (reader.left > 0 && !reader.failed) {
        SwoopFieldFacts field;
        field.name = take_text(&reader);
        field.type = take_text(&reader);
        field.kind = take_number(&reader, SWOOP_DATA_STRUCT);
        g_array_append_val(self->fields, field);
    }
    return reader.failed ? NULL : g_steal_pointer(&self);
}
