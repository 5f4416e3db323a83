#include "sim/truth/boot.h"

#include "sim/core/board.h"

#define PARTS (SIM_PART_POLLED + 1)

/* A tally's counts when they were last converted, and the seconds that they made. */
typedef struct {
    guint64 all, traced;
    double seconds[PARTS];
} Time;

typedef struct {
    double time_ns;
    guint32 hz;
} Step;

static guint timed_count(const SimBoard *board)
{
    return board->config->timed != NULL ? g_strv_length(board->config->timed) : 0;
}

void sim_boot_init(SimBoard *board)
{
    board->boot =
        (SimBoot){g_hash_table_new_full(NULL, NULL, NULL, g_free),
                  g_array_new(FALSE, FALSE, sizeof(Step)), g_new0(double, timed_count(board)), -1};
}

void sim_boot_clear(SimBoard *board)
{
    g_clear_pointer(&board->boot.times, g_hash_table_unref);
    g_clear_pointer(&board->boot.steps, g_array_unref);
    g_clear_pointer(&board->boot.first_run_ns, g_free);
}

/* All that the tally has gained since the last call ran at the present clock. */
static Time *convert(SimBoard *board, SimTally *tally)
{
    Time *time = g_hash_table_lookup(board->boot.times, tally);
    double hz = board->clock_hz;

    if (time == NULL) {
        time = g_new0(Time, 1);
        g_hash_table_insert(board->boot.times, tally, time);
    }
    sim_tally_add(tally, 0, FALSE, board->truth.polls);
    if (tally->at_last_poll >= time->all)
        time->seconds[SIM_PART_POLLED] =
            time->seconds[SIM_PART_ALL] + (double)(tally->at_last_poll - time->all) / hz;
    time->seconds[SIM_PART_ALL] += (double)(tally->all - time->all) / hz;
    time->seconds[SIM_PART_TRACED] += (double)(tally->traced - time->traced) / hz;
    time->all = tally->all;
    time->traced = tally->traced;
    return time;
}

static void convert_all(SimBoard *board, gboolean forgets)
{
    g_autoptr(GList) blocks = sim_blocks_list(board->core.blocks);

    for (const GList *link = blocks;; link = link->next) {
        Time *time =
            convert(board, link != NULL ? &((SimBlock *)link->data)->weight : &board->truth.sleep);

        if (forgets)
            memset(time->seconds, 0, sizeof time->seconds);
        if (link == NULL)
            return;
    }
}

void sim_boot_reset(SimBoard *board)
{
    convert_all(board, TRUE);
    g_array_set_size(board->boot.steps, 0);
    board->boot.began_ns = -1;
    for (guint i = 0; i < timed_count(board); i++)
        board->boot.first_run_ns[i] = -1;
}

void sim_boot_begin(SimBoard *board)
{
    board->boot.began_ns = sim_board_ns_at(board, board->core.cycle);
    g_array_append_vals(board->boot.steps, &(Step){0, board->clock_hz}, 1);
}

void sim_boot_note_clock(SimBoard *board, guint32 hz)
{
    SimBoot *boot = &board->boot;

    convert_all(board, FALSE);
    if (boot->began_ns >= 0 && boot->steps->len < SIM_TRUTH_MAX_ROWS)
        g_array_append_vals(boot->steps, &(Step){sim_board_present_ns(board) - boot->began_ns, hz},
                            1);
}

void sim_boot_note_call(SimBoard *board, guint function, guint64 cycle)
{
    if (board->boot.first_run_ns[function] < 0)
        board->boot.first_run_ns[function] = sim_board_ns_at(board, cycle) - board->boot.began_ns;
}

static JsonObject *describe_part(SimBoard *board, SimPart part)
{
    g_autoptr(GList) blocks = sim_blocks_list(board->core.blocks);
    JsonObject *object = json_object_new();
    JsonObject *addresses = json_object_new();
    double sleep = convert(board, &board->truth.sleep)->seconds[part];
    double total = sleep;

    for (const GList *link = blocks; link != NULL; link = link->next) {
        SimBlock *block = link->data;
        double per_cycle = convert(board, &block->weight)->seconds[part];

        for (guint i = 0; per_cycle > 0 && i < block->count; i++) {
            g_autofree char *key = sim_truth_hex(block->instructions[i].address);
            double so_far = json_object_get_double_member_with_default(addresses, key, 0);

            json_object_set_double_member(addresses, key,
                                          so_far + per_cycle * block->instructions[i].cycles);
        }
        total += per_cycle * block->cycles;
    }
    json_object_set_double_member(object, "seconds", total);
    json_object_set_double_member(object, "sleep_s", sleep);
    json_object_set_object_member(object, "addresses", addresses);
    return object;
}

JsonObject *sim_boot_describe(SimBoard *board)
{
    const SimBoot *boot = &board->boot;
    JsonObject *object = describe_part(board, SIM_PART_ALL);
    JsonObject *first_runs = json_object_new();
    JsonArray *clocks = json_array_new();

    for (guint i = 0; i < boot->steps->len; i++) {
        const Step *step = &g_array_index(boot->steps, Step, i);
        JsonObject *row = json_object_new();

        json_object_set_double_member(row, "time_s", step->time_ns / 1e9);
        json_object_set_int_member(row, "hz", step->hz);
        json_array_add_object_element(clocks, row);
    }
    for (guint i = 0; i < timed_count(board); i++) {
        if (boot->first_run_ns[i] >= 0)
            json_object_set_double_member(first_runs, board->config->timed[i],
                                          boot->first_run_ns[i] / 1e9);
    }
    json_object_set_object_member(object, "traced", describe_part(board, SIM_PART_TRACED));
    json_object_set_object_member(object, "polled", describe_part(board, SIM_PART_POLLED));
    json_object_set_array_member(object, "clocks", clocks);
    json_object_set_object_member(object, "first_run_s", first_runs);
    return object;
}
