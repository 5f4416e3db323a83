#include "import/nrf/nrf-types.h"

#include <json-glib/json-glib.h>
#include <string.h>

#include "base/fields.h"
#include "base/text.h"
#include "import/format.h"

#define ADDRESS_LABEL "_em_mem_address_"
#define OLD_ADDRESS_LABEL "mem_address"
#define CLOCK_PREFIX "sys_clock_hw_cycles_per_sec,"
#define HASH_KEY "csv_hash"

static const struct {
    const char *name;
    guint size;
    gboolean is_signed;
} encodings[] = {{"u8", 1},  {"s8", 1, TRUE},  {"u16", 2}, {"s16", 2, TRUE},
                 {"u32", 4}, {"s32", 4, TRUE}, {"t", 4},   {"s", 0}};

G_GNUC_PRINTF(2, 3) static gboolean fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *clean = swoop_clean_text(message, -1, FALSE);
    g_set_error_literal(error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_UNKNOWN, clean);
    return FALSE;
}

static void argument_clear(gpointer data)
{
    SwoopNrfArgument *argument = data;
    g_free(argument->label);
    g_free(argument->key);
}

static void type_free(gpointer data)
{
    SwoopNrfType *type = data;
    g_free(type->name);
    g_array_unref(type->arguments);
    g_free(type);
}

static SwoopNrfTypes *types_new(void)
{
    return SWOOP_NEW(SwoopNrfTypes, g_hash_table_new_full(NULL, NULL, NULL, type_free));
}

void swoop_nrf_types_free(SwoopNrfTypes *self)
{
    g_hash_table_unref(self->by_id);
    g_free(self->csv_hash);
    g_free(self);
}

const SwoopNrfType *swoop_nrf_types_find(const SwoopNrfTypes *self, guint id)
{
    return g_hash_table_lookup(self->by_id, GUINT_TO_POINTER(id));
}

static SwoopNrfType *add_type(SwoopNrfTypes *self, const char *id_text, const char *name,
                              GError **error)
{
    guint64 id;
    if (!g_ascii_string_to_unsigned(id_text, 10, 0, G_MAXUINT16, &id, NULL)) {
        fail(error, "“%.40s” is not the id of an event type.", id_text);
        return NULL;
    }
    SwoopNrfType *type = g_new0(SwoopNrfType, 1);
    type->name = swoop_clean_text(name, -1, FALSE);
    type->arguments = swoop_array_new(sizeof(SwoopNrfArgument), argument_clear);
    g_hash_table_insert(self->by_id, GUINT_TO_POINTER(id), type);
    return type;
}

static gboolean add_argument(SwoopNrfType *type, const char *encoding, const char *label,
                             GError **error)
{
    gsize row = 0;
    while (row < G_N_ELEMENTS(encodings) && !g_str_equal(encodings[row].name, encoding))
        row++;
    if (row == G_N_ELEMENTS(encodings))
        return fail(error, "The event type %s has an argument of the unknown type “%.40s”.",
                    type->name, encoding);
    if (type->arguments->len == G_MAXUINT8)
        return fail(error, "The event type %s has more than 255 arguments.", type->name);

    guint namesakes = 0;
    for (guint i = 0; i < type->arguments->len; i++)
        namesakes += g_str_equal(g_array_index(type->arguments, SwoopNrfArgument, i).label, label);
    g_autofree char *unique =
        namesakes > 0 ? g_strdup_printf("%s (%u)", label, namesakes + 1) : g_strdup(label);
    GString *key = g_string_new(NULL);
    swoop_json_quote(key, unique);
    SwoopNrfArgument argument = {g_strdup(label), g_string_free(key, FALSE), encodings[row].size,
                                 encodings[row].is_signed};
    g_array_append_val(type->arguments, argument);
    return TRUE;
}

/* The label of a first argument that could be an address, or "". */
static const char *first_label(const SwoopNrfType *type)
{
    const SwoopNrfArgument *first = (const SwoopNrfArgument *)type->arguments->data;
    return type->arguments->len > 0 && first->size == 4 ? first->label : "";
}

/* Older SDKs label the address with a word that a user's own events might have too, so that counts
 * only where processing is traced. */
static SwoopNrfTypes *assign_roles(SwoopNrfTypes *self)
{
    gboolean old_label = FALSE;
    SWOOP_FOR_TABLE (id, value, self->by_id) {
        SwoopNrfType *type = value;
        gboolean has_address = first_label(type)[0] != '\0';
        if (has_address && g_str_equal(type->name, "event_processing_start"))
            type->role = SWOOP_NRF_START;
        else if (has_address && g_str_equal(type->name, "event_processing_end"))
            type->role = SWOOP_NRF_END;
        else if (g_str_equal(type->name, "_nrf_profiler_fatal_error_event_") ||
                 g_str_equal(type->name, "_profiler_fatal_error_event_"))
            type->role = SWOOP_NRF_FATAL;
        self->has_fatal_event |= type->role == SWOOP_NRF_FATAL;
        old_label |=
            type->role == SWOOP_NRF_START && g_str_equal(first_label(type), OLD_ADDRESS_LABEL);
    }
    SWOOP_FOR_TABLE (id, value, self->by_id) {
        SwoopNrfType *type = value;
        if (type->role == SWOOP_NRF_INSTANT &&
            g_str_equal(first_label(type), old_label ? OLD_ADDRESS_LABEL : ADDRESS_LABEL))
            type->role = SWOOP_NRF_SUBMISSION;
    }
    return self;
}

/* name,id,type1,…,typeN,label1,…,labelN */
static gboolean take_description(SwoopNrfTypes *self, const char *line, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(line, ",", -1);
    guint count = g_strv_length(fields);
    if (count < 2 || count % 2 != 0)
        return fail(error,
                    "“%.140s” does not describe an event type: a name or a label may hold a "
                    "comma, or the description may have been cut.",
                    line);
    SwoopNrfType *type = add_type(self, fields[1], fields[0], error);
    for (guint i = 2, arguments = count / 2 - 1; type != NULL && i < 2 + arguments; i++)
        if (!add_argument(type, fields[i], fields[i + arguments], error))
            return FALSE;
    return type != NULL;
}

SwoopNrfTypes *swoop_nrf_types_from_info(const char *text, GError **error)
{
    const char *start = g_strrstr(text, "<ev_info_start>\n");
    g_auto(GStrv) lines = g_strsplit(start != NULL ? start : text, "\n", -1);
    g_autoptr(SwoopNrfTypes) self = types_new();
    gboolean in_types = TRUE;
    for (char **line = lines; *line != NULL; line++) {
        if (g_str_has_prefix(*line, "<") && g_str_has_suffix(*line, ">") &&
            strchr(*line, ',') == NULL)
            in_types = g_str_equal(*line, "<ev_info_start>");
        else if (!in_types && g_str_has_prefix(*line, CLOCK_PREFIX))
            g_ascii_string_to_unsigned(*line + strlen(CLOCK_PREFIX), 10, 1, G_MAXUINT32,
                                       &self->clock_hz, NULL);
        else if (in_types && **line != '\0' && !take_description(self, *line, error))
            return NULL;
    }
    return assign_roles(g_steal_pointer(&self));
}

static const char *string_of(JsonNode *node)
{
    return node != NULL && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : NULL;
}

static JsonArray *array_of(JsonNode *node)
{
    return node != NULL && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}

static JsonNode *member_of(JsonNode *node, const char *name)
{
    return JSON_NODE_HOLDS_OBJECT(node) ? json_object_get_member(json_node_get_object(node), name)
                                        : NULL;
}

static gboolean take_member(SwoopNrfTypes *self, const char *id, JsonNode *node, GError **error)
{
    const char *name = string_of(member_of(node, "name"));
    JsonArray *kinds = array_of(member_of(node, "data_types"));
    JsonArray *labels = array_of(member_of(node, "data_descriptions"));
    if (name == NULL || kinds == NULL || labels == NULL ||
        json_array_get_length(kinds) != json_array_get_length(labels))
        return fail(error,
                    "“%.40s” is not an event type, which has a name, and as many data_types as "
                    "data_descriptions.",
                    id);
    SwoopNrfType *type = add_type(self, id, name, error);
    for (guint i = 0; type != NULL && i < json_array_get_length(kinds); i++) {
        const char *kind = string_of(json_array_get_element(kinds, i));
        const char *label = string_of(json_array_get_element(labels, i));
        if (kind == NULL || label == NULL)
            return fail(error, "Argument %u of the event type %s is not described by strings.",
                        i + 1, name);
        if (!add_argument(type, kind, label, error))
            return FALSE;
    }
    return type != NULL;
}

SwoopNrfTypes *swoop_nrf_types_from_json(const char *text, GError **error)
{
    g_autoptr(JsonParser) parser = json_parser_new_immutable();
    g_autoptr(GError) failure = NULL;
    if (!swoop_json_is_shallow(text) || !json_parser_load_from_data(parser, text, -1, &failure) ||
        json_parser_get_root(parser) == NULL ||
        !JSON_NODE_HOLDS_OBJECT(json_parser_get_root(parser))) {
        fail(error, "The event types are not a whole JSON object. %s",
             failure != NULL ? failure->message : "");
        return NULL;
    }
    JsonObject *object = json_node_get_object(json_parser_get_root(parser));
    g_autoptr(SwoopNrfTypes) self = types_new();
    g_autoptr(GList) keys = json_object_get_members(object);
    for (GList *key = keys; key != NULL; key = key->next) {
        JsonNode *node = json_object_get_member(object, key->data);
        if (g_str_equal(key->data, HASH_KEY))
            self->csv_hash = g_strdup(string_of(node));
        else if (!take_member(self, key->data, node, error))
            return NULL;
    }
    return assign_roles(g_steal_pointer(&self));
}
