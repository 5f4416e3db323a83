#include <json-glib/json-glib.h>
#include <string.h>

#include "base/fields.h"
#include "base/hash.h"
#include "import/import.h"
#include "import/overtos/overtos.h"

#define COMMAND 0x04
#define PLUGIN_ANY 0xFFFFFFFE
#define SET_RATE 20
#define OLDER_SET_RATE 100

gboolean swoop_overtos_is_wanted(const guint8 *message, gsize size)
{
    guint32 type = size >= 4 ? swoop_le32(message) : 0;
    return type == SWOOP_OVERTOS_PROFILE || type == SWOOP_OVERTOS_SERIAL ||
           (type == SWOOP_OVERTOS_TRACE && size > 4 && message[4] == SWOOP_OVERTOS_NAMES);
}

gboolean swoop_overtos_read_caps(const guint8 *message, gsize size, SwoopOvertosCaps *caps)
{
    if (size < 13 || swoop_le32(message) != SWOOP_OVERTOS_PROFILE ||
        message[4] != SWOOP_OVERTOS_CAPS)
        return FALSE;
    *caps = (SwoopOvertosCaps){swoop_le32(message + 5), swoop_le32(message + 9),
                               size >= 17 && message[13] & 1};
    return TRUE;
}

guint swoop_overtos_count_samples(const guint8 *message, gsize size)
{
    gboolean is_batch = size >= 9 && swoop_le32(message) == SWOOP_OVERTOS_PROFILE &&
                        message[4] == SWOOP_OVERTOS_SAMPLES;
    return is_batch ? swoop_le16(message + 7) : 0;
}

GBytes *swoop_overtos_rate_command(guint32 rate_hz, gboolean older)
{
    guint32 command = older ? OLDER_SET_RATE : SET_RATE;
    guint8 bytes[] = {LE32(COMMAND), LE32(PLUGIN_ANY), LE32(command), LE32(4), LE32(rate_hz)};
    return g_bytes_new(bytes, sizeof bytes);
}

static void symbol_free(gpointer symbol)
{
    g_free((char *)((SwoopPlainSymbol *)symbol)->name);
    g_free(symbol);
}

GHashTable *swoop_overtos_symbols_new(void)
{
    return g_hash_table_new_full(swoop_hash64, g_int64_equal, symbol_free, NULL);
}

static gboolean read_triple(JsonNode *node, SwoopPlainSymbol *symbol)
{
    JsonArray *triple = JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
    if (triple == NULL || json_array_get_length(triple) < 3)
        return FALSE;
    for (guint i = 0; i < 3; i++)
        if (json_node_get_value_type(json_array_get_element(triple, i)) !=
            (i < 2 ? G_TYPE_INT64 : G_TYPE_STRING))
            return FALSE;
    *symbol = (SwoopPlainSymbol){json_array_get_int_element(triple, 0),
                                 json_array_get_int_element(triple, 1),
                                 json_array_get_string_element(triple, 2)};
    return swoop_address_is_real(symbol->start);
}

int swoop_overtos_read_symbols(const guint8 *json, gsize size, GHashTable *symbols)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autofree char *text = g_strndup((const char *)json, size);
    if (!swoop_json_is_shallow(text) || !json_parser_load_from_data(parser, text, -1, NULL))
        return -1;
    JsonNode *root = json_parser_get_root(parser);
    if (root == NULL || !JSON_NODE_HOLDS_ARRAY(root))
        return -1;

    JsonArray *triples = json_node_get_array(root);
    int changed = 0;
    for (guint i = 0; i < json_array_get_length(triples); i++) {
        SwoopPlainSymbol symbol;
        if (!read_triple(json_array_get_element(triples, i), &symbol))
            return -1;
        g_autofree char *name = g_strndup(symbol.name, strcspn(symbol.name, "@"));
        const SwoopPlainSymbol *known = g_hash_table_lookup(symbols, &symbol);
        if (name[0] == '\0' ||
            (known != NULL && known->end == symbol.end && g_str_equal(known->name, name)))
            continue;
        symbol.name = g_steal_pointer(&name);
        g_hash_table_add(symbols, g_memdup2(&symbol, sizeof symbol));
        changed++;
    }
    return changed;
}
