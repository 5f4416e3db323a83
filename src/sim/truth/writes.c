#include "sim/truth/writes.h"

#include "sim/core/board.h"

typedef struct {
    guint64 cycle;
    guint64 value;
    gboolean traced;
} Store;

struct SimVariable {
    SimBoard *board;
    guint32 address;
    guint size;
    uc_hook hook;
    GArray *stores; /* of Store */
};

void sim_writes_init(SimBoard *board)
{
    SimWrites *writes = &board->writes;

    writes->count = board->config->written != NULL ? g_strv_length(board->config->written) : 0;
    writes->variables = g_new0(SimVariable, writes->count);
    writes->stimulus = g_array_new(FALSE, FALSE, sizeof(SimStimulus));
    for (guint i = 0; i < writes->count; i++) {
        writes->variables[i].board = board;
        writes->variables[i].stores = g_array_new(FALSE, FALSE, sizeof(Store));
    }
}

void sim_writes_clear(SimBoard *board)
{
    for (guint i = 0; i < board->writes.count; i++)
        g_array_unref(board->writes.variables[i].stores);
    g_clear_pointer(&board->writes.variables, g_free);
    g_clear_pointer(&board->writes.stimulus, g_array_unref);
}

/* The store has not happened yet, so its bytes are laid over the memory's. */
static void on_write(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                     void *data)
{
    SimVariable *variable = data;
    SimBoard *board = variable->board;

    if (address + size <= variable->address || variable->stores->len == SIM_TRUTH_MAX_ROWS)
        return;

    const guint8 *memory = sim_bus_memory(board, variable->address, variable->size, TRUE);
    Store store = {.cycle = sim_core_access_cycle(board), .traced = board->dwt.sampling};
    for (guint i = 0; i < variable->size; i++) {
        guint64 at = variable->address + i - address;
        guint8 byte = at < (guint)size ? (guint64)value >> (8 * at) : memory[i];

        store.value |= (guint64)byte << (8 * i);
    }
    g_array_append_val(variable->stores, store);
}

static void hook(SimVariable *variable)
{
    variable->hook = sim_cpu_hook_stores(variable->board->core.uc, variable->address,
                                         variable->size, on_write, variable);
}

gboolean sim_writes_start(SimBoard *board, guint index, guint32 address, guint size)
{
    SimVariable *variable = &board->writes.variables[index];

    if (size == 0 || 8 % size != 0 || sim_bus_memory(board, address, size, TRUE) == NULL)
        return FALSE;
    if (variable->hook != 0)
        sim_cpu_check(uc_hook_del(board->core.uc, variable->hook));
    variable->address = address;
    variable->size = size;
    hook(variable);
    sim_core_follow_instructions(board);
    return TRUE;
}

void sim_writes_hook(SimBoard *board)
{
    for (guint i = 0; i < board->writes.count; i++)
        hook(&board->writes.variables[i]);
}

void sim_writes_note_stimulus(SimBoard *board, const SimStimulus *stimulus)
{
    if (board->config->truth_path != NULL && board->writes.stimulus->len < SIM_TRUTH_MAX_ROWS)
        g_array_append_vals(board->writes.stimulus, stimulus, 1);
}

static JsonArray *describe_stores(const SimVariable *variable)
{
    JsonArray *array = json_array_new();

    for (guint i = 0; i < variable->stores->len; i++) {
        const Store *store = &g_array_index(variable->stores, Store, i);
        g_autofree char *value =
            g_strdup_printf("0x%0*" G_GINT64_MODIFIER "x", 2 * (int)variable->size, store->value);
        JsonObject *row = json_object_new();

        json_object_set_int_member(row, "cycle", store->cycle);
        json_object_set_string_member(row, "value", value);
        json_object_set_boolean_member(row, "traced", store->traced);
        json_array_add_object_element(array, row);
    }
    return array;
}

JsonObject *sim_writes_describe(const SimBoard *board)
{
    JsonObject *object = json_object_new();

    for (guint i = 0; i < board->writes.count; i++)
        json_object_set_array_member(object, board->config->written[i],
                                     describe_stores(&board->writes.variables[i]));
    return object;
}

JsonArray *sim_writes_describe_stimulus(const SimBoard *board)
{
    JsonArray *array = json_array_new();

    for (guint i = 0; i < board->writes.stimulus->len; i++) {
        const SimStimulus *stimulus = &g_array_index(board->writes.stimulus, SimStimulus, i);
        JsonObject *row = json_object_new();

        json_object_set_int_member(row, "cycle", stimulus->cycle);
        json_object_set_int_member(row, "port", stimulus->port);
        json_object_set_int_member(row, "size", stimulus->size);
        json_object_set_int_member(row, "value", stimulus->value);
        json_object_set_boolean_member(row, "sent", stimulus->sent);
        json_array_add_object_element(array, row);
    }
    return array;
}
