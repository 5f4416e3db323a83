#include "capture/rtt/rtt-link.h"

#include "capture/rtt/nrf-link.h"
#include "elf/image/data.h"
#include "model/records/warning.h"
#include "target/chips/chips.h"

#define EVENTS_TURN_US 2000
#define TURN_AMID_SAMPLES_US 8000
#define LONGEST_PADDING_US 4000
#define TEXT_TURN_US 10000
#define CATCH_UP_US 20000 /* so long may events keep samples waiting */
#define TEXT_PIECE_BYTES 1024
#define BEGIN_US 1500000
#define STOP_US 2500000
#define PATIENCE_US (3 * G_USEC_PER_SEC)
#define MOST_SCANS 3

static const SwoopRttShare alone = {256};

struct SwoopRttLink {
    const SwoopConfig *config;
    SwoopSourceQueue *queue;
    SwoopRtt *rtt;
    SwoopNrfLink *nrf;
    gint64 due_us;
    gint64 busy_turn_us; /* how long a turn usually takes if there is something to read */
    gint64 absent_us;    /* since when the control block has been missing; 0 if it is there */
    gboolean was_found;
    gboolean had_profiler;
    gboolean absence_told;
    gboolean begun;
    gboolean ending;
    gboolean finished;
};

/* Some chips' RAM reads as zeros while the core sleeps, until their debug bits are set. */
static gboolean is_reachable(const SwoopCore *core)
{
    return core->device->clocked_in_sleep || core->device->chip == NULL ||
           core->device->chip->debug_sleep.address == 0;
}

/* Their own tools read these, and they hold no text. */
static gboolean is_text(const SwoopRttRing *ring)
{
    static const char *const binary[] = {"SysView", "JScope", "defmt", "TzData"};
    for (gsize i = 0; i < G_N_ELEMENTS(binary); i++)
        if (g_str_has_prefix(ring->name, binary[i]))
            return FALSE;
    return !swoop_nrf_link_owns(ring);
}

static gboolean read_text(SwoopRttLink *self, guint channel, GError **error)
{
    SwoopRtt *rtt = self->rtt;
    SwoopRttRing *ring = &rtt->up[channel];
    g_autoptr(GByteArray) text = g_byte_array_new();
    if (swoop_rtt_backlog(ring) > MIN(ring->size / 4, TEXT_PIECE_BYTES))
        self->due_us = 0;
    gboolean done = swoop_rtt_read(rtt, ring, TEXT_PIECE_BYTES, text, error);
    if (text->len > 0)
        swoop_source_queue_rtt(self->queue, SWOOP_RTT_TEXT, channel,
                               g_bytes_new(text->data, text->len), rtt->look_began_us,
                               rtt->look_began_us);
    return done;
}

static void tell_absence(SwoopRttLink *self)
{
    if (self->was_found || self->absence_told)
        return;
    self->absence_told = TRUE;
    g_autofree char *message =
        self->rtt->address_is_given
            ? g_strdup_printf("There was no RTT control block at 0x%08x. The firmware may not "
                              "have used RTT yet, or a data cache may hide it.",
                              self->rtt->address)
            : g_strdup("No RTT control block was found in RAM. Check that the firmware uses RTT, "
                       "and give its ELF, or --rtt-address.");
    swoop_source_queue_warning(self->queue, SWOOP_WARNING_NO_RTT, message);
}

/* Scanning slows the sampling, so it is given up until the next reset. */
static gboolean search(SwoopRttLink *self, GError **error)
{
    SwoopRtt *rtt = self->rtt;
    gint64 now_us = g_get_monotonic_time();
    self->absent_us = self->absent_us != 0 ? self->absent_us : now_us;
    gboolean overdue = now_us - self->absent_us > PATIENCE_US;
    if (overdue && (rtt->address_is_given || rtt->scans > 0))
        tell_absence(self);
    if (overdue && !rtt->address_is_given)
        rtt->address = 0;
    if (rtt->address != 0 || rtt->scans >= MOST_SCANS)
        return TRUE;

    guint scans = rtt->scans;
    gboolean done = swoop_rtt_scan(rtt, error);
    self->due_us = rtt->scans > scans ? now_us + G_USEC_PER_SEC : 0;
    self->absent_us = rtt->address != 0 ? 0 : self->absent_us;
    return done;
}

static gboolean take_turn(SwoopRttLink *self, const SwoopRttShare *share, GError **error)
{
    SwoopRtt *rtt = self->rtt;
    rtt->share = *share;
    gboolean has_profiler = swoop_nrf_link_state(self->nrf) != SWOOP_NRF_ABSENT;
    self->had_profiler |= has_profiler;
    self->due_us = g_get_monotonic_time() + (has_profiler ? EVENTS_TURN_US : TEXT_TURN_US);
    if (rtt->resets != rtt->core->resets)
        rtt->scans = 0;
    if (!swoop_rtt_look(rtt, error))
        return FALSE;
    if (!rtt->present)
        return swoop_nrf_link_serve(self->nrf, error) && search(self, error);
    self->was_found = TRUE;
    self->absent_us = 0;

    for (guint i = 0; i < rtt->up_count; i++) {
        if (rtt->up[i].taken && (is_text(&rtt->up[i]) || swoop_nrf_link_owns(&rtt->up[i])))
            swoop_source_queue_warning(
                self->queue, SWOOP_WARNING_RTT_SHARED,
                "Another program is reading RTT too, and each gets only a part. "
                "Close its RTT viewer or server.");
        rtt->up[i].taken &= swoop_nrf_link_owns(&rtt->up[i]);
    }
    if (!swoop_nrf_link_serve(self->nrf, error))
        return FALSE;
    for (guint i = 0; i < rtt->up_count; i++)
        if (swoop_rtt_backlog(&rtt->up[i]) > 0 && is_text(&rtt->up[i]) &&
            !read_text(self, i, error))
            return FALSE;
    return TRUE;
}

static gboolean is_due(const SwoopRttLink *self)
{
    return self != NULL && !self->finished && g_get_monotonic_time() >= self->due_us &&
           is_reachable(self->rtt->core) && !self->rtt->core->status.resetting;
}

static gboolean catch_up(SwoopRttLink *self, const SwoopRttShare *share, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    do {
        if (!take_turn(self, share, error))
            return FALSE;
    } while (swoop_nrf_link_state(self->nrf) == SWOOP_NRF_BEHIND &&
             g_get_monotonic_time() - began_us < CATCH_UP_US);
    return TRUE;
}

/* If only a turn with something to read took long, the code that follows an event would be sampled
 * less than the rest. So the others are padded. */
static gboolean serve_amid_samples(SwoopRttLink *self, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    guint64 bytes_before = self->rtt->bytes_read;
    if (!catch_up(self, &alone, error))
        return FALSE;
    gint64 took_us = g_get_monotonic_time() - began_us;
    if (self->rtt->bytes_read > bytes_before)
        self->busy_turn_us =
            self->busy_turn_us == 0 ? took_us : (7 * self->busy_turn_us + took_us) / 8;
    else if (took_us < self->busy_turn_us)
        g_usleep(MIN(self->busy_turn_us - took_us, LONGEST_PADDING_US));
    if (self->due_us != 0 && swoop_nrf_link_state(self->nrf) != SWOOP_NRF_BEHIND)
        self->due_us = MAX(self->due_us, began_us + TURN_AMID_SAMPLES_US);
    return TRUE;
}

gboolean swoop_rtt_link_serve(SwoopRttLink *self, const SwoopRttShare *share, GError **error)
{
    return !is_due(self) ||
           (share != NULL ? catch_up(self, share, error) : serve_amid_samples(self, error));
}

static void nap(const SwoopRttLink *self, gint64 until_us)
{
    gint64 now_us = g_get_monotonic_time();
    gint64 wake_us = MIN(MAX(self->due_us, now_us + 100), until_us);
    if (wake_us > now_us)
        g_usleep(wake_us - now_us);
}

static gboolean serve_until(gpointer data, gint64 until_us, GError **error)
{
    for (SwoopRttLink *self = data; g_get_monotonic_time() < until_us; nap(self, until_us))
        if (is_due(self) && !catch_up(self, &alone, error))
            return FALSE;
    return TRUE;
}

SwoopRttLink *swoop_rtt_link_new(const SwoopConfig *config, SwoopProgram *program, SwoopCore *core,
                                 SwoopSourceQueue *queue)
{
    if (!swoop_config_uses_rtt(config))
        return NULL;
    guint64 address = config->rtt_address;
    if (address == 0 && !swoop_program_find_symbol(program, SWOOP_RTT_SYMBOL, &address, NULL))
        address = 0;
    SwoopRttLink *self = SWOOP_NEW(SwoopRttLink, config, queue, swoop_rtt_new(core, address));
    self->nrf = swoop_nrf_link_new(self->rtt, queue);
    core->device->while_waiting = serve_until;
    core->device->while_waiting_data = self;
    return self;
}

gboolean swoop_rtt_link_begin(SwoopRttLink *self, GError **error)
{
    if (self == NULL || self->begun)
        return TRUE;
    self->begun = TRUE;
    const SwoopRtt *rtt = self->rtt;
    for (gint64 end_us = g_get_monotonic_time() + BEGIN_US;
         g_get_monotonic_time() < end_us && swoop_source_queue_is_wanted(self->queue);
         nap(self, end_us)) {
        if (!take_turn(self, &alone, error))
            return FALSE;
        gboolean searching = !rtt->present && !rtt->address_is_given && rtt->scans == 0;
        if (!searching && swoop_nrf_link_state(self->nrf) != SWOOP_NRF_ASKING)
            break;
    }
    return TRUE;
}

void swoop_rtt_link_note_outage(SwoopRttLink *self)
{
    if (self != NULL)
        swoop_nrf_link_note_outage(self->nrf);
}

gboolean swoop_rtt_link_finish(SwoopRttLink *self, GError **error)
{
    if (self == NULL || self->finished)
        return TRUE;
    SwoopCore *core = self->rtt->core;
    gint64 now_us = g_get_monotonic_time(), end_us = now_us + STOP_US;
    if (!self->ending)
        swoop_source_queue_rtt(self->queue, SWOOP_RTT_END, 0, NULL, now_us, now_us);
    self->ending = TRUE;
    swoop_nrf_link_stop(self->nrf);
    if (self->begun && !is_reachable(core) && !swoop_core_prepare(core, error))
        return FALSE;
    for (;; nap(self, end_us)) {
        if (!swoop_core_read_status(core, 1, error) || !take_turn(self, &alone, error))
            return FALSE;
        if (swoop_nrf_link_state(self->nrf) != SWOOP_NRF_STOPPING || core->status.halted ||
            g_get_monotonic_time() >= end_us)
            return self->finished = TRUE;
    }
}

void swoop_rtt_link_close(SwoopRttLink *self)
{
    if (self == NULL)
        return;
    if (self->begun)
        tell_absence(self);
    if (self->was_found && !self->had_profiler && swoop_config_wants_nrf_profiler(self->config))
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_NO_EVENTS,
            "The firmware has RTT, but not the nRF Profiler's channels. Build it "
            "with CONFIG_NRF_PROFILER=y, and call nrf_profiler_init().");
    self->rtt->core->device->while_waiting = NULL;
    swoop_nrf_link_close(self->nrf);
    g_free(self->rtt);
    g_free(self);
}
