#include "elf/image/marker-table.h"

#include <string.h>

#include "base/text.h"

#define PORTS 32
#define FIRST_PORT 64 /* as a record spells port 0 */
#define HEAD_BYTES 3
#define MOST_NAME_BYTES 200
#define MOST_BYTES (1 << 20) /* by which nearly every id has been given several times */

typedef struct {
    const char *letters;
    SwoopMarkerKind kind;
    const char *type, *suffix;
    SwoopEncoding encoding;
} Form;

static const Form forms[] = {
    {"B-", SWOOP_MARKER_BEGIN},
    {"E-", SWOOP_MARKER_END},
    {"Vi", SWOOP_MARKER_VALUE, "int32_t", ":i32", SWOOP_ENCODING_SIGNED},
    {"Vu", SWOOP_MARKER_VALUE, "uint32_t", ":u32", SWOOP_ENCODING_UNSIGNED},
    {"Vf", SWOOP_MARKER_VALUE, "float", ":f32", SWOOP_ENCODING_FLOAT},
};

struct SwoopMarkerTable {
    GHashTable *markers; /* SwoopMarker by port and id; NULL where that is contested */
    GHashTable *types;   /* SwoopValueType by name */
    GStringChunk *names;
    guint32 ports;
};

SwoopMarkerTable *swoop_marker_table_new(void)
{
    return SWOOP_NEW(
        SwoopMarkerTable, g_hash_table_new_full(NULL, NULL, NULL, g_free),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)swoop_value_type_unref),
        g_string_chunk_new(256));
}

void swoop_marker_table_free(SwoopMarkerTable *self)
{
    g_hash_table_unref(self->markers);
    g_hash_table_unref(self->types);
    g_string_chunk_free(self->names);
    g_free(self);
}

static gpointer key_of(guint port, guint16 id)
{
    return GUINT_TO_POINTER(port << 16 | id);
}

/* A name that is sent with two types makes two series. */
static SwoopMarker make_marker(SwoopMarkerTable *self, const Form *form, const char *name)
{
    SwoopMarker marker = {form->kind, g_string_chunk_insert_const(self->names, name)};
    if (form->kind != SWOOP_MARKER_VALUE)
        return marker;
    SwoopValueType *type = g_hash_table_lookup(self->types, marker.name);
    if (type != NULL && type->encoding != form->encoding) {
        g_autofree char *longer = g_strconcat(name, form->suffix, NULL);
        return make_marker(self, form, longer);
    }
    if (type == NULL) {
        type = swoop_value_type_new(form->type, form->encoding, 32);
        g_hash_table_insert(self->types, (gpointer)marker.name, type);
    }
    marker.type = type;
    return marker;
}

static void add_record(SwoopMarkerTable *self, const char *record, guint16 id)
{
    const Form *form = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        if (g_str_has_prefix(record, forms[i].letters))
            form = &forms[i];
    guint port = form != NULL ? (guint8)record[2] - FIRST_PORT : PORTS;
    if (port >= PORTS)
        return;
    char name[MOST_NAME_BYTES];
    swoop_copy_text(name, sizeof name, record + HEAD_BYTES);
    SwoopMarker marker = make_marker(self, form, *name != '\0' ? name : "(unnamed)");
    self->ports |= 1U << port;

    const SwoopMarker *rival;
    if (!g_hash_table_lookup_extended(self->markers, key_of(port, id), NULL, (gpointer *)&rival))
        g_hash_table_insert(self->markers, key_of(port, id), g_memdup2(&marker, sizeof marker));
    else if (rival != NULL && (rival->kind != marker.kind || rival->name != marker.name))
        g_hash_table_insert(self->markers, key_of(port, id), NULL);
}

void swoop_marker_table_add(SwoopMarkerTable *self, const guint8 *bytes, gsize size,
                            guint64 address)
{
    size = MIN(size, MOST_BYTES);
    for (gsize at = 0; at < size;) {
        const char *record = (const char *)bytes + at;
        gsize length = strnlen(record, size - at);
        if (at + length < size)
            add_record(self, record, address + at);
        at += length + 1;
    }
}

guint32 swoop_marker_table_ports(const SwoopMarkerTable *self)
{
    return self->ports;
}

const SwoopMarker *swoop_marker_table_find(const SwoopMarkerTable *self, guint port, guint16 id)
{
    return port < PORTS ? g_hash_table_lookup(self->markers, key_of(port, id)) : NULL;
}
