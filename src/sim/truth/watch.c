#include "sim/truth/watch.h"

#include "sim/bytes.h"
#include "sim/core/board.h"

struct SimWatched {
    guint32 value;
    SimTally cycles, sleep_cycles, handler_cycles, switches;
};

void sim_watch_clear(SimBoard *board)
{
    g_clear_pointer(&board->watch.values, g_hash_table_unref);
}

gboolean sim_watch_start(SimBoard *board, guint32 address)
{
    SimWatch *watch = &board->watch;

    if (watch->values == NULL)
        watch->values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    watch->word = sim_bus_memory(board, address, 4, FALSE);
    return watch->word != NULL;
}

guint32 sim_watch_value(const SimBoard *board)
{
    return sim_get_le(board->watch.word, 4);
}

static void add(const SimBoard *board, SimTally *tally, guint64 amount)
{
    sim_tally_add(tally, amount, board->dwt.sampling, board->truth.polls);
}

void sim_watch_charge(SimBoard *board, guint64 cycles, gboolean asleep)
{
    SimWatch *watch = &board->watch;
    guint32 value = sim_watch_value(board);

    if (watch->current == NULL || watch->current->value != value) {
        watch->current = g_hash_table_lookup(watch->values, GUINT_TO_POINTER(value));
        if (watch->current == NULL) {
            watch->current = g_new0(SimWatched, 1);
            watch->current->value = value;
            g_hash_table_insert(watch->values, GUINT_TO_POINTER(value), watch->current);
        }
        add(board, &watch->current->switches, 1);
    }
    add(board, &watch->current->cycles, cycles);
    if (asleep)
        add(board, &watch->current->sleep_cycles, cycles);
    else if (board->nvic.current != 0)
        add(board, &watch->current->handler_cycles, cycles);
}

JsonObject *sim_watch_describe(SimBoard *board, SimPart part)
{
    g_autoptr(GList) values = g_hash_table_get_values(board->watch.values);
    JsonObject *object = json_object_new();

    for (const GList *link = values; link != NULL; link = link->next) {
        const SimWatched *watched = link->data;
        gint64 cycles = sim_truth_part(board, watched->cycles, part);

        if (cycles == 0)
            continue;

        g_autofree char *key = sim_truth_hex(watched->value);
        JsonObject *row = json_object_new();

        json_object_set_int_member(row, "cycles", cycles);
        json_object_set_int_member(row, "sleep_cycles",
                                   sim_truth_part(board, watched->sleep_cycles, part));
        json_object_set_int_member(row, "handler_cycles",
                                   sim_truth_part(board, watched->handler_cycles, part));
        json_object_set_int_member(row, "switches", sim_truth_part(board, watched->switches, part));
        json_object_set_object_member(object, key, row);
    }
    return object;
}
