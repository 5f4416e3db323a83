#include "capture/board/board.h"

#include "elf/code/mentions.h"
#include "target/registers.h"

#define SYSTEM_VECTORS 16
#define MOST_VECTORS 512

gboolean swoop_board_open_probe(SwoopBoard *self, GError **error)
{
    const char *asked = self->config->probe != NULL ? self->config->probe : "auto";
    if (self->stop != NULL) /* a driver that waits long for answers learns of it this way */
        g_cancellable_push_current(self->stop);
    self->device.probe =
        swoop_probe_open(self->probe_spec != NULL ? self->probe_spec : asked, error);
    if (self->stop != NULL)
        g_cancellable_pop_current(self->stop);
    if (self->device.probe != NULL && self->probe_spec == NULL)
        self->probe_spec = g_strdup(self->device.probe->spec);
    return self->device.probe != NULL;
}

gboolean swoop_board_attach(SwoopBoard *self, GError **error)
{
    self->core = swoop_device_attach(&self->device, self->config->core, error);
    return self->core != NULL;
}

void swoop_board_clear(SwoopBoard *self)
{
    g_clear_pointer(&self->threads, swoop_thread_registry_free);
    g_clear_pointer(&self->stacks, swoop_stack_monitor_free);
    g_clear_pointer(&self->watch_poller, swoop_watch_poller_free);
    g_clear_pointer(&self->instruments, swoop_instruments_unref);
    g_clear_pointer(&self->faults, swoop_fault_monitor_free);
    g_clear_pointer(&self->flash, swoop_flash_check_free);
    swoop_device_clear(&self->device);
    g_clear_pointer(&self->device.probe, swoop_probe_close);
    g_clear_pointer(&self->probe_spec, g_free);
    swoop_cautions_clear(&self->cautions);
}

gboolean swoop_board_is_wanted(const SwoopBoard *self)
{
    return !g_cancellable_is_cancelled(self->stop) &&
           (self->deadline_us == 0 || g_get_monotonic_time() < self->deadline_us);
}

gboolean swoop_board_prepare(SwoopBoard *self, GError **error)
{
    guint32 vtor;
    if (!swoop_cautions_take(&self->cautions, self->config, self->program, self->core, error) ||
        !swoop_core_prepare(self->core, error) ||
        (swoop_program_loads(self->program, DHCSR, DHCSR) &&
         !swoop_core_plant_canary(self->core, error)) ||
        !swoop_core_peek(self->core, VTOR, &vtor, error))
        return FALSE;
    if (swoop_config_uses_rtt(self->config) && self->device.unclocked_in_sleep)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "RTT needs the RAM to be readable while the core sleeps. %s",
                                self->device.why_unclocked);
    if (self->flash == NULL)
        self->flash = swoop_flash_check_new(self->program, vtor);
    return TRUE;
}

gboolean swoop_board_read_vectors(SwoopBoard *self, GError **error)
{
    if (swoop_core_bus_stops(self->core))
        return TRUE;

    /* A core without these registers reads them as 0, which is then also right. */
    guint32 vtor, ictr, words[MOST_VECTORS];
    if (!swoop_core_peek(self->core, VTOR, &vtor, error) ||
        !swoop_core_peek(self->core, ICTR, &ictr, error))
        return FALSE;
    if (swoop_core_spares(self->core, vtor))
        return TRUE;

    guint count = MIN(SYSTEM_VECTORS + 32 * ((ictr & 0xF) + 1), MOST_VECTORS);
    g_autoptr(GError) failure = NULL;
    if (swoop_core_read_block(self->core, vtor & ~0x7FU, words, count, &failure))
        swoop_program_set_vectors(self->program, words, count);
    return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_FAULT, error);
}

void swoop_board_note_pc(SwoopBoard *self, guint32 pc)
{
    if (pc & 1 || self->faults == NULL)
        return;
    swoop_flash_check_note_pc(self->flash, pc);
    swoop_fault_monitor_note_pc(self->faults, pc);
}

static guint16 read_elf_code(gpointer program, guint32 address)
{
    const guint8 *bytes = swoop_program_bytes(program, address, 2);
    return bytes != NULL ? swoop_le16(bytes) : 0;
}

SwoopCodeCopy swoop_board_code(const SwoopBoard *self)
{
    return (SwoopCodeCopy){read_elf_code, self->program};
}

SwoopPoller *swoop_board_new_poller(SwoopBoard *self, GError **error)
{
    return swoop_poller_new(self->core, swoop_board_code(self), error);
}

static guint32 narrow(guint64 value)
{
    return MIN(value, G_MAXUINT32);
}

SwoopTraceSetup swoop_board_trace_setup(const SwoopBoard *self)
{
    const SwoopConfig *config = self->config;
    return (SwoopTraceSetup){.interval_cycles = narrow(config->interval_cycles),
                             .rate_hz = narrow(config->rate_hz),
                             .clock_hz = narrow(config->clock_hz),
                             .trace_clock_hz = narrow(config->trace_clock_hz),
                             .baud = narrow(config->baud),
                             .claim_pin = config->claim_swo_pin,
                             .tries_any_chip = config->claim_swo_pin ||
                                               swoop_mode_has(config->mode, SWOOP_TRAIT_SWO)};
}

gboolean swoop_is_probe_error(const GError *error)
{
    return error->domain == SWOOP_PROBE_ERROR &&
           (error->code == SWOOP_PROBE_ERROR_GONE || error->code == SWOOP_PROBE_ERROR_TIMEOUT ||
            error->code == SWOOP_PROBE_ERROR_PROTOCOL);
}

gboolean swoop_is_link_error(const GError *error)
{
    return swoop_is_probe_error(error) ||
           (error->domain == SWOOP_PROBE_ERROR &&
            (error->code == SWOOP_PROBE_ERROR_NO_TARGET || error->code == SWOOP_PROBE_ERROR_LINK ||
             error->code == SWOOP_PROBE_ERROR_WAIT || error->code == SWOOP_PROBE_ERROR_FAULT));
}

gboolean swoop_board_reconnect(SwoopBoard *self, const GError *cause, GError **error)
{
    if (swoop_is_probe_error(cause))
        g_clear_pointer(&self->device.probe, swoop_probe_close);
    return (self->device.probe != NULL || swoop_board_open_probe(self, error)) &&
           swoop_device_reattach(&self->device, error);
}
