/* A layout's form in a file. */
#include <json-glib/json-glib.h>
#include <string.h>

#include "ui/tiles/tiling.h"

#define VERSION 1
#define MOST_BRACKETS 256 /* the parser recurses without limit */

static JsonObject *write_node(const SwoopTiling *self)
{
    JsonObject *object = json_object_new();
    if (self->tabs == NULL) {
        json_object_set_boolean_member(object, "vertical", self->vertical);
        json_object_set_double_member(object, "ratio", self->ratio);
        json_object_set_object_member(object, "first", write_node(self->first));
        json_object_set_object_member(object, "second", write_node(self->second));
        return object;
    }
    JsonArray *tabs = json_array_new();
    for (guint i = 0; i < self->tabs->len; i++)
        json_array_add_string_element(tabs, self->tabs->pdata[i]);
    json_object_set_array_member(object, "tabs", tabs);
    json_object_set_int_member(object, "current", self->current);
    return object;
}

char *swoop_tiling_to_json(const SwoopTiling *self)
{
    g_autoptr(JsonObject) object = write_node(self);
    json_object_set_int_member(object, "version", VERSION);
    g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), object);
    return json_to_string(node, TRUE);
}

typedef struct {
    gboolean (*is_known)(const char *id);
    GHashTable *seen;
    gboolean damaged;
} Reader;

/* NULL, which counts as damage, unless the member is there and of this type. */
static JsonNode *member(Reader *reader, JsonNode *node, const char *name, GType type)
{
    JsonNode *found = node != NULL && JSON_NODE_HOLDS_OBJECT(node)
                          ? json_object_get_member(json_node_get_object(node), name)
                          : NULL;
    GType actual = found != NULL ? json_node_get_value_type(found) : G_TYPE_INVALID;
    if (actual == type || (type == G_TYPE_DOUBLE && actual == G_TYPE_INT64))
        return found;
    reader->damaged = TRUE;
    return NULL;
}

static SwoopTiling *read_tile(Reader *reader, JsonNode *node)
{
    JsonNode *tabs = member(reader, node, "tabs", JSON_TYPE_ARRAY);
    JsonNode *current = member(reader, node, "current", G_TYPE_INT64);
    if (reader->damaged)
        return NULL;

    g_autoptr(SwoopTiling) tile = swoop_tiling_new_tile();
    for (guint i = 0; i < json_array_get_length(json_node_get_array(tabs)); i++) {
        JsonNode *tab = json_array_get_element(json_node_get_array(tabs), i);
        if (json_node_get_value_type(tab) != G_TYPE_STRING) {
            reader->damaged = TRUE;
            return NULL;
        }
        const char *id = json_node_get_string(tab);
        if (!reader->is_known(id) || !g_hash_table_add(reader->seen, (char *)id))
            continue;
        if (json_node_get_int(current) == i)
            tile->current = tile->tabs->len;
        g_ptr_array_add(tile->tabs, g_strdup(id));
    }
    return tile->tabs->len > 0 ? g_steal_pointer(&tile) : NULL;
}

static SwoopTiling *read_node(Reader *reader, JsonNode *node)
{
    if (node == NULL)
        return NULL;
    if (json_object_has_member(json_node_get_object(node), "tabs"))
        return read_tile(reader, node);

    JsonNode *vertical = member(reader, node, "vertical", G_TYPE_BOOLEAN);
    JsonNode *ratio = member(reader, node, "ratio", G_TYPE_DOUBLE);
    if (reader->damaged)
        return NULL;
    SwoopTiling *first = read_node(reader, member(reader, node, "first", JSON_TYPE_OBJECT));
    SwoopTiling *second = read_node(reader, member(reader, node, "second", JSON_TYPE_OBJECT));
    if (first == NULL || second == NULL)
        return first != NULL ? first : second;
    return swoop_tiling_new_split(json_node_get_boolean(vertical), json_node_get_double(ratio),
                                  first, second);
}

static guint count_brackets(const char *text)
{
    guint count = 0;
    while ((text = strpbrk(text, "[{")) != NULL) {
        count++;
        text++;
    }
    return count;
}

SwoopTiling *swoop_tiling_from_json(const char *text, gboolean (*is_known)(const char *id))
{
    g_autoptr(JsonNode) root =
        text != NULL && count_brackets(text) <= MOST_BRACKETS ? json_from_string(text, NULL) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {is_known, seen};
    JsonNode *version = member(&reader, root, "version", G_TYPE_INT64);
    if (version == NULL || json_node_get_int(version) != VERSION)
        return NULL;
    g_autoptr(SwoopTiling) layout = read_node(&reader, root);
    return reader.damaged ? NULL : g_steal_pointer(&layout);
}
