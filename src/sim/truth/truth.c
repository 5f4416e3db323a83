#include "sim/truth/truth.h"

#include "sim/core/board.h"

#include <stdio.h>

#define MAX_VIOLATIONS 100

typedef struct {
    const SimDevice *device;
    const SimSetting *setting;
    guint32 undisturbed; /* its value had the debugger never written it */
} Touched;

void sim_truth_init(SimBoard *board)
{
    board->truth.touched = g_array_new(FALSE, FALSE, sizeof(Touched));
    board->truth.violations = g_ptr_array_new_with_free_func(g_free);
    board->truth.peripheral_reads = g_hash_table_new(NULL, NULL);
}

void sim_truth_clear(SimBoard *board)
{
    g_clear_pointer(&board->truth.touched, g_array_unref);
    g_clear_pointer(&board->truth.violations, g_ptr_array_unref);
    g_clear_pointer(&board->truth.peripheral_reads, g_hash_table_unref);
}

void sim_truth_violation(SimBoard *board, const char *format, ...)
{
    GPtrArray *violations = board->truth.violations;
    va_list args;

    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);

    if (violations->len < MAX_VIOLATIONS &&
        !g_ptr_array_find_with_equal_func(violations, message, g_str_equal, NULL))
        g_ptr_array_add(violations, g_steal_pointer(&message));
}

void sim_truth_note_peripheral_read(SimBoard *board, guint32 address)
{
    g_hash_table_add(board->truth.peripheral_reads, GUINT_TO_POINTER(address));
}

static guint32 current_value(SimBoard *board, const Touched *touched)
{
    return touched->device->read(board, touched->setting->offset, SIM_OBSERVER);
}

void sim_truth_setting_written(SimBoard *board, const SimDevice *device, const SimSetting *setting,
                               SimOrigin origin, guint32 before)
{
    GArray *list = board->truth.touched;

    for (guint i = 0; i < list->len; i++) {
        Touched *touched = &g_array_index(list, Touched, i);

        if (touched->setting != setting)
            continue;
        /* Firmware that reads, modifies and writes carries the debugger's bits along. Only the
         * bits that it flips are its own. */
        if (origin == SIM_FIRMWARE) {
            guint32 after = current_value(board, touched);
            guint32 flipped = before ^ after;

            touched->undisturbed = (touched->undisturbed & ~flipped) | (after & flipped);
        }
        return;
    }
    if (origin == SIM_DEBUGGER)
        g_array_append_vals(list, &(Touched){device, setting, before}, 1);
}

void sim_truth_forget_system_settings(SimBoard *board)
{
    GArray *list = board->truth.touched;

    for (guint i = list->len; i-- > 0;) {
        if (g_array_index(list, Touched, i).device->system_bus)
            g_array_remove_index(list, i);
    }
}

void sim_truth_forget_all_settings(SimBoard *board)
{
    g_array_set_size(board->truth.touched, 0);
}

char *sim_truth_hex(guint32 value)
{
    return g_strdup_printf("0x%08x", value);
}

void sim_truth_set_hex(JsonObject *object, const char *name, guint32 value)
{
    g_autofree char *text = sim_truth_hex(value);

    json_object_set_string_member(object, name, text);
}

static int compare_blocks(gconstpointer left, gconstpointer right)
{
    guint32 a = ((const SimBlock *)left)->address;
    guint32 b = ((const SimBlock *)right)->address;

    return (a > b) - (a < b);
}

gint64 sim_truth_part(const SimBoard *board, SimTally tally, SimPart part)
{
    sim_tally_add(&tally, 0, FALSE, board->truth.polls);
    if (part == SIM_PART_POLLED)
        return tally.at_last_poll - tally.at_first_poll;
    return part == SIM_PART_TRACED ? tally.traced : tally.all;
}

static JsonObject *describe_cycles(SimBoard *board, SimPart part)
{
    g_autoptr(GList) blocks = g_list_sort(sim_blocks_list(board->core.blocks), compare_blocks);
    JsonObject *object = json_object_new();
    JsonObject *addresses = json_object_new();
    gint64 sleep = sim_truth_part(board, board->truth.sleep, part);
    gint64 total = sleep;

    for (const GList *link = blocks; link != NULL; link = link->next) {
        const SimBlock *block = link->data;
        gint64 weight = sim_truth_part(board, block->weight, part);

        for (guint i = 0; weight != 0 && i < block->count; i++) {
            if (block->instructions[i].cycles == 0)
                continue;

            g_autofree char *key = sim_truth_hex(block->instructions[i].address);
            gint64 so_far = json_object_get_int_member_with_default(addresses, key, 0);

            json_object_set_int_member(addresses, key,
                                       so_far + weight * block->instructions[i].cycles);
        }
        total += weight * block->cycles;
    }
    json_object_set_int_member(object, "cycles", total);
    json_object_set_int_member(object, "sleep_cycles", sleep);
    json_object_set_object_member(object, "addresses", addresses);
    if (board->watch.word != NULL)
        json_object_set_object_member(object, "watched", sim_watch_describe(board, part));
    return object;
}

static JsonObject *describe_counters(const SimTruth *truth)
{
    static const char *const names[SIM_COUNTERS] = {"cpi", "exc", "sleep", "lsu", "fold"};
    JsonObject *object = json_object_new();

    for (guint i = 0; i < SIM_COUNTERS; i++)
        json_object_set_int_member(object, names[i], truth->counters[i]);
    return object;
}

static JsonObject *describe_changes(SimBoard *board)
{
    JsonObject *changes = json_object_new();

    for (guint i = 0; i < board->truth.touched->len; i++) {
        const Touched *touched = &g_array_index(board->truth.touched, Touched, i);
        guint32 was = touched->undisturbed & touched->setting->mask;
        guint32 now = current_value(board, touched) & touched->setting->mask;

        if (was != now) {
            JsonObject *change = json_object_new();

            sim_truth_set_hex(change, "was", was);
            sim_truth_set_hex(change, "now", now);
            json_object_set_object_member(changes, touched->setting->name, change);
        }
    }
    return changes;
}

static int compare_addresses(gconstpointer left, gconstpointer right)
{
    guint32 a = GPOINTER_TO_UINT(left);
    guint32 b = GPOINTER_TO_UINT(right);

    return (a > b) - (a < b);
}

static JsonArray *describe_peripheral_reads(const SimTruth *truth)
{
    g_autoptr(GList) addresses =
        g_list_sort(g_hash_table_get_keys(truth->peripheral_reads), compare_addresses);
    JsonArray *array = json_array_new();

    for (const GList *link = addresses; link != NULL; link = link->next) {
        g_autofree char *text = sim_truth_hex(GPOINTER_TO_UINT(link->data));

        json_array_add_string_element(array, text);
    }
    return array;
}

/* Not by renaming, as GLib does it, since the path may be a pipe or a device. */
static gboolean write_in_place(const char *path, const char *text, GError **error)
{
    FILE *file = fopen(path, "we");
    gboolean written = file != NULL && fprintf(file, "%s\n", text) >= 0;

    if (file != NULL && fclose(file) == 0 && written)
        return TRUE;
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno),
                "Cannot write %s: %s; give --truth another path", path, g_strerror(errno));
    return FALSE;
}

gboolean sim_truth_save(SimBoard *board, const char *path, GError **error)
{
    const SimTruth *truth = &board->truth;
    g_autoptr(JsonObject) object = describe_cycles(board, SIM_PART_ALL);
    JsonArray *violations = json_array_new();

    for (guint i = 0; i < truth->violations->len; i++)
        json_array_add_string_element(violations, truth->violations->pdata[i]);
    json_object_set_object_member(object, "traced", describe_cycles(board, SIM_PART_TRACED));
    json_object_set_object_member(object, "polled", describe_cycles(board, SIM_PART_POLLED));
    json_object_set_object_member(object, "boot", sim_boot_describe(board));
    json_object_set_int_member(object, "pcsr_reads", truth->polls);
    json_object_set_boolean_member(object, "swo_pin_claimed", truth->swo_pin_claimed);
    json_object_set_int_member(object, "halts", truth->halts);
    json_object_set_int_member(object, "halted_cycles", truth->halted_cycles);
    json_object_set_boolean_member(object, "halted", board->core.state == SIM_CORE_HALTED);
    json_object_set_array_member(object, "halt_stacks", json_array_ref(board->calls.halts));
    json_object_set_array_member(object, "faults", json_array_ref(board->calls.faults));
    json_object_set_boolean_member(object, "locked_up", board->core.state == SIM_CORE_LOCKED_UP);
    json_object_set_int_member(object, "resets", truth->resets);
    json_object_set_int_member(object, "samples_emitted", truth->samples_emitted);
    json_object_set_int_member(object, "samples_dropped", truth->samples_dropped);
    json_object_set_int_member(object, "packets_dropped", truth->packets_dropped);
    json_object_set_object_member(object, "exceptions", sim_durations_describe(board));
    json_object_set_object_member(object, "calls", sim_timing_describe(board));
    json_object_set_object_member(object, "writes", sim_writes_describe(board));
    json_object_set_array_member(object, "stimulus", sim_writes_describe_stimulus(board));
    json_object_set_array_member(object, "peripheral_reads", describe_peripheral_reads(truth));
    json_object_set_object_member(object, "counters", describe_counters(truth));
    json_object_set_object_member(object, "changed_registers", describe_changes(board));
    json_object_set_array_member(object, "violations", violations);

    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *json = json_to_string(root, TRUE);

    return write_in_place(path, json, error);
}
