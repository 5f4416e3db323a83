/* Lets the tests call a driver: a command on each line in, a line out that starts with "ok" or with
 * the kind of error. Numbers come back in decimal. */
#include <unistd.h>

#include "target/chips/chips.h"
#include "target/registers.h"

#define PATIENCE_US (20 * G_TIME_SPAN_SECOND)

static SwoopProbe *probe;
static GString *out;

static gboolean read_words(guint32 address, gsize count, gboolean repeatedly, GError **error)
{
    g_autofree guint32 *words = g_new(guint32, count);
    if (!(repeatedly ? probe->ops->read_repeatedly : probe->ops->read)(probe, address, words, count,
                                                                       error))
        return FALSE;
    for (gsize i = 0; i < count; i++)
        g_string_append_printf(out, " %u", words[i]);
    return TRUE;
}

/* One list: writes `count` words from `address` on, and reads them back singly and as a block. */
static gboolean run_list(guint32 address, guint count, GError **error)
{
    g_autofree SwoopAccess *list = g_new0(SwoopAccess, 2 * count + 1);
    g_autofree guint32 *words = g_new0(guint32, count);
    for (guint i = 0; i < count; i++) {
        list[i] = (SwoopAccess){SWOOP_ACCESS_WRITE, address + 4 * i, ~i};
        list[count + 1 + i] = (SwoopAccess){SWOOP_ACCESS_READ, address + 4 * i};
    }
    list[count] = (SwoopAccess){SWOOP_ACCESS_READ_BLOCK, address, .count = count, .words = words};
    if (!probe->ops->access(probe, list, 2 * count + 1, error))
        return FALSE;
    for (guint i = 0; i < count; i++)
        g_string_append_printf(out, " %u %u", ~words[i], ~list[count + 1 + i].value);
    return TRUE;
}

/* One list, as at the end of a halt: reads `count` words, and writes to three that lie elsewhere.
 */
static gboolean read_then_write(guint32 address, guint count, GError **error)
{
    g_autofree guint32 *words = g_new0(guint32, count);
    SwoopAccess list[] = {{SWOOP_ACCESS_READ_BLOCK, address, .count = count, .words = words},
                          {SWOOP_ACCESS_WRITE, address - 0x20, 1},
                          {SWOOP_ACCESS_WRITE, address - 0x1C, 2},
                          {SWOOP_ACCESS_WRITE, address - 0x08, 3}};
    return probe->ops->access(probe, list, G_N_ELEMENTS(list), error);
}

/* Prints the number of overruns, and then the bytes. */
static gboolean read_trace(guint count, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    guint overruns = 0;
    for (gint64 end_us = g_get_monotonic_time() + PATIENCE_US;
         bytes->len < count && g_get_monotonic_time() < end_us; g_usleep(1000)) {
        gboolean overrun = FALSE;
        if (!probe->ops->trace_read(probe, bytes, &overrun, error))
            return FALSE;
        overruns += overrun;
    }
    g_string_append_printf(out, " %u", overruns);
    for (guint i = 0; i < bytes->len; i++)
        g_string_append_printf(out, " %u", bytes->data[i]);
    return TRUE;
}

/* Prints the USB address of the probe, or 0 if there is none. */
static void print_address(gpointer data)
{
    g_autoptr(GPtrArray) infos = swoop_probe_list();
    guint address = infos->len > 0 ? ((SwoopProbeInfo *)infos->pdata[0])->address : 0;
    g_string_append_printf(out, " %u", address);
    *(guint *)data = address;
}

static gboolean give_up(gpointer data)
{
    g_error("The watch stayed silent.");
    return G_SOURCE_REMOVE;
}

/* Prints the address at first and at each change, until the probe is back at another. */
static gboolean watch(void)
{
    guint first, now;
    g_autoptr(SwoopHotplug) watcher = swoop_hotplug_new(print_address, &now);
    guint timeout = g_timeout_add(PATIENCE_US / 1000, give_up, NULL);
    print_address(&first);
    for (now = first; now == first || now == 0; g_usleep(1000)) /* which lets the board run */
        g_main_context_iteration(NULL, FALSE);
    g_source_remove(timeout);
    return TRUE;
}

/* Prepares two cores and restores them, and prints each one's DEMCR after each step. */
static gboolean use_both_cores(GError **error)
{
    g_auto(SwoopDevice) device = {probe};
    SwoopCore *cores[2];
    if ((cores[0] = swoop_device_attach(&device, 0, error)) == NULL ||
        (cores[1] = swoop_device_attach(&device, 1, error)) == NULL)
        return FALSE;
    for (guint step = 0; step < 3; step++) {
        guint32 first, second;
        if (!(step < 2 ? swoop_core_prepare(cores[step], error)
                       : swoop_device_restore(&device, error)) ||
            !swoop_core_read(cores[0], DEMCR, &first, error) ||
            !swoop_core_read(cores[1], DEMCR, &second, error))
            return FALSE;
        g_string_append_printf(out, " %u %u", first, second);
    }
    return TRUE;
}

static gboolean run_on_probe(const char *verb, guint32 a, guint32 b, GError **error)
{
    const SwoopProbeOps *ops = probe->ops;
    if (g_str_equal(verb, "connect")) {
        probe->core = b;
        return ops->connect(probe, a, error);
    }
    if (g_str_equal(verb, "cores"))
        return use_both_cores(error);
    if (g_str_equal(verb, "port"))
        return ops->select_port(probe, a, error);
    if (g_str_equal(verb, "read") || g_str_equal(verb, "repeat"))
        return read_words(a, b, g_str_equal(verb, "repeat"), error);
    if (g_str_equal(verb, "write"))
        return ops->write(probe, a, b, error);
    if (g_str_equal(verb, "list"))
        return run_list(a, b, error);
    if (g_str_equal(verb, "read-then-write"))
        return read_then_write(a, b, error);
    if (g_str_equal(verb, "halt"))
        return ops->access(probe, &(SwoopAccess){SWOOP_ACCESS_HALT, a, b}, 1, error);
    if (g_str_equal(verb, "byte"))
        return ops->write_byte(probe, a, b, error);
    if (g_str_equal(verb, "trace-start"))
        return ops->trace_start(probe, a, error);
    if (g_str_equal(verb, "trace-read"))
        return read_trace(a, error);
    if (g_str_equal(verb, "trace-stop"))
        return ops->trace_stop(probe, error);

    if (g_str_equal(verb, "nearest"))
        g_string_append_printf(out, " %u", ops->nearest_baud(probe, a));
    else if (g_str_equal(verb, "limits"))
        g_string_append_printf(out, " %u %u", probe->max_burst, probe->max_baud);
    else if (g_str_equal(verb, "target"))
        g_string_append_printf(out, " %u %d", probe->target_id, probe->multidrop);
    else if (g_str_equal(verb, "close"))
        g_clear_pointer(&probe, swoop_probe_close);
    else
        g_error("No such command: %s", verb);
    return TRUE;
}

static gboolean run(char **words, GError **error)
{
    if (g_str_equal(words[0], "watch"))
        return watch();
    if (g_str_equal(words[0], "chips")) {
        for (const SwoopChip *chip = swoop_chips; chip->name != NULL; chip++)
            g_string_append_printf(out, " %s,", chip->name);
        return TRUE;
    }
    if (g_str_equal(words[0], "crash"))
        _exit(1);
    if (g_str_equal(words[0], "sleep")) {
        g_usleep(1000 * g_ascii_strtoull(words[1], NULL, 10));
        return TRUE;
    }
    if (g_str_equal(words[0], "log")) {
        swoop_probe_set_log(words[1] != NULL ? stderr : NULL, swoop_chip_may_hold_firmware);
        return TRUE;
    }
    if (g_str_equal(words[0], "open")) {
        if ((probe = swoop_probe_open(words[1], error)) != NULL)
            g_string_append_printf(out, " %s %s", probe->spec, probe->name);
        return probe != NULL;
    }
    guint32 numbers[2] = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers) && words[i + 1] != NULL; i++)
        numbers[i] = g_ascii_strtoull(words[i + 1], NULL, 0);
    g_assert(probe != NULL);
    return run_on_probe(words[0], numbers[0], numbers[1], error);
}

int main(void)
{
    out = g_string_new(NULL);
    for (char line[512]; fgets(line, sizeof line, stdin) != NULL; g_string_truncate(out, 0)) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(line), " ", 0);
        g_autoptr(GError) error = NULL;
        gboolean done = run(words, &error);
        g_assert(done == (error == NULL));
        if (error == NULL)
            printf("ok%s\n", out->str);
        else
            printf("%s %s\n", swoop_probe_error_name(error->code), error->message);
        fflush(stdout);
    }
    g_clear_pointer(&probe, swoop_probe_close);
    g_string_free(out, TRUE);
    return 0;
}
