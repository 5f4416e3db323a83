/* Samples from a board, through a probe. This thread does nothing but talk to the probe. */
#include <sys/resource.h>
#include <unistd.h>

#include "capture/source.h"
#include "model/text.h"
#include "model/warning.h"
#include "probe/trace.h"

#define POLL_US 1000
#define BATCH_NS (10 * SWOOP_NS_PER_MS)
#define SILENCE_NS (1500 * SWOOP_NS_PER_MS)
#define DRAIN_POLLS 3
#define BUSY_READ_BYTES 1024

typedef struct {
    SwoopFeed *feed;
    SwoopProbe *probe;
    GByteArray *batch;
    gint64 sent_ns;
    guint64 total_bytes;
} Pump;

static void send_batch(Pump *pump)
{
    pump->sent_ns = swoop_feed_time_ns(pump->feed);
    if (pump->batch->len > 0)
        swoop_feed_bytes(pump->feed, g_bytes_new(pump->batch->data, pump->batch->len));
    pump->total_bytes += pump->batch->len;
    g_byte_array_set_size(pump->batch, 0);
}

static gboolean poll_trace(Pump *pump, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    guint before = pump->batch->len;
    gboolean overrun = FALSE;
    if (!pump->probe->ops->trace_read(pump->probe, pump->batch, &overrun, error))
        return FALSE;

    guint arrived = pump->batch->len - before;
    if (overrun) {
        send_batch(pump);
        swoop_feed_break(pump->feed, SWOOP_MARK_OVERFLOW);
        return TRUE;
    }
    if (swoop_feed_time_ns(pump->feed) - pump->sent_ns >= BATCH_NS)
        send_batch(pump);
    /* After a large read there is likely more, so only a quiet probe gets a pause. */
    gint64 spare_us = POLL_US - (g_get_monotonic_time() - began_us);
    if (spare_us > 0 && arrived < BUSY_READ_BYTES)
        g_usleep(spare_us);
    return TRUE;
}

static gboolean pump_trace(Pump *pump, SwoopTarget *target, GError **error)
{
    while (swoop_feed_is_wanted(pump->feed) &&
           (pump->total_bytes > 0 || pump->sent_ns < SILENCE_NS))
        if (!poll_trace(pump, error))
            return FALSE;

    if (!swoop_trace_pause(target, error))
        return FALSE;
    for (guint i = 0; i < DRAIN_POLLS; i++)
        if (!poll_trace(pump, error))
            return FALSE;
    return pump->total_bytes + pump->batch->len > 0 ||
           swoop_probe_fail(
               error, SWOOP_PROBE_ERROR_NO_SWO,
               "SWD works, but nothing arrives on SWO. Check that the SWO pin is wired "
               "to the probe: many clone probes lack it, and some boards need a solder "
               "bridge closed.%s",
               target->chip == NULL ? " Swoop does not know this chip, so its firmware "
                                      "may have to turn the pin on."
                                    : "");
}

static gboolean record(const SwoopConfig *config, SwoopTarget *target, SwoopFeed *feed,
                       GError **error)
{
    SwoopTraceSetup setup = {config->interval_cycles, config->clock_hz,
                             config->trace_clock_hz,  config->baud,
                             config->claim_swo_pin,   config->no_debug_sleep};
    if (!swoop_trace_start(target, &setup, error))
        return FALSE;

    SwoopSettings settings = {.interval_cycles = setup.interval_cycles,
                              .clock_hz = setup.clock_hz,
                              .trace_clock_hz = setup.trace_clock_hz,
                              .baud = setup.baud};
    g_autofree char *description = swoop_target_describe(target);
    swoop_copy_text(settings.source, sizeof settings.source, target->probe->name);
    swoop_copy_text(settings.target, sizeof settings.target, description);
    swoop_feed_settings(feed, &settings);

    g_autoptr(GByteArray) batch = g_byte_array_new();
    Pump pump = {feed, target->probe, batch};
    g_autoptr(GError) failure = NULL;
    gboolean done = pump_trace(&pump, target, &failure);
    send_batch(&pump);
    if (!done && failure->code != SWOOP_PROBE_ERROR_NO_SWO)
        swoop_feed_warning(feed, SWOOP_WARNING_PROBE_LOST,
                           "The recording ended early: the link to the board was lost.");
    if (!done)
        g_propagate_error(error, g_steal_pointer(&failure));
    return done;
}

gboolean swoop_source_probe(const SwoopConfig *config, SwoopProgram *program, SwoopFeed *feed,
                            GError **error)
{
    g_autoptr(SwoopProbe) probe =
        swoop_probe_open(config->probe != NULL ? config->probe : "auto", error);
    g_autoptr(SwoopTarget) target = probe != NULL ? swoop_target_attach(probe, error) : NULL;
    if (target == NULL)
        return FALSE;

    /* A late poll loses trace. Most users may not raise a priority, and that is no error. */
    setpriority(PRIO_PROCESS, gettid(), -10);

    gboolean done = record(config, target, feed, error);
    if (swoop_target_undo(target, 0, done ? error : NULL) || !done)
        return done;
    g_prefix_error(error, "The trace set-up could not be undone; a power cycle clears it. ");
    return FALSE;
}
