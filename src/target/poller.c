#include "target/poller.h"

#include <string.h>

#include "base/arrays.h"
#include "target/registers.h"

#define KHZ_PER_READ 12 /* makes the shortest bursts last about 4 ms, at 46 clocks a read */

/* Reads that are in step with the firmware err alike for a whole burst, so that must end within the
 * shortest window by which intervals are measured. */
#define BURST_US 13000   /* with the time on USB */
#define SINGLE_READS 8   /* between two looks at the status, on a probe without bursts */
#define LONE_READS 24    /* the same without a watch, once sleep has been explained */
#define WATCHED_READS 15 /* with the word between them, they fill one batch of an ST-LINK V2 */
#define JITTER_US 250
#define MOST_LINK_ERRORS 4
#define LEAST_TRIAL_ROUNDS 6
#define MOST_TRIAL_ROUNDS 48
#define CLOSE_STATUS_READS 64

struct SwoopPoller {
    SwoopCore *core;
    SwoopSleep *sleep;
    guint32 watch;
    guint fitting_reads; /* in BURST_US, at the pace of the last burst */
    guint link_errors;   /* in a row */
    gboolean in_trial;
    gboolean answered; /* PCSR has read as something other than 0 */
};

static gboolean read_with_watch(SwoopPoller *self, SwoopBurst *burst, guint first, guint count,
                                GError **error)
{
    SwoopAccess list[2 * WATCHED_READS + 1];
    for (guint i = 0; i <= 2 * count; i++)
        list[i] = (SwoopAccess){SWOOP_ACCESS_READ, i % 2 == 0 ? self->watch : DWT_PCSR};
    if (!swoop_core_access(self->core, list, 2 * count + 1, error))
        return FALSE;
    for (gsize i = 0; i < count; i++) {
        burst->pcs[first + i] = list[2 * i + 1].value;
        burst->before[first + i] = list[2 * i].value;
        burst->after[first + i] = list[2 * i + 2].value;
    }
    return TRUE;
}

/* A read that fails still delivers bytes, so they are replaced with zeros, which are no sample. */
static gboolean read_pcsr(SwoopPoller *self, SwoopBurst *burst, guint first, guint count,
                          gboolean *failed, GError **error)
{
    guint32 *pcs = burst->pcs + first;
    g_autoptr(GError) failure = NULL;
    if (self->watch != 0 ? read_with_watch(self, burst, first, count, &failure)
                         : swoop_core_read_repeatedly(self->core, DWT_PCSR, pcs, count, &failure)) {
        self->link_errors = 0;
        return TRUE;
    }
    memset(pcs, 0, count * sizeof *pcs);
    *failed = TRUE;
    if (failure->code == SWOOP_PROBE_ERROR_FAULT ||
        (failure->code == SWOOP_PROBE_ERROR_LINK && ++self->link_errors < MOST_LINK_ERRORS))
        return TRUE;
    return swoop_pass_on(error, failure);
}

/* Both the pause and the length vary, so that bursts cannot lock to periodic firmware. A pause
 * in the probe costs several USB frames, which longer bursts make up for. */
static gboolean read_burst(SwoopPoller *self, guint most, SwoopBurst *burst, gboolean *failed,
                           GError **error)
{
    SwoopProbe *probe = self->core->device->probe;
    guint delay_us = swoop_probe_scatter(probe);
    guint least = (delay_us > 0 ? 2 : 1) * swoop_core_speed_khz(self->core) / KHZ_PER_READ;
    int longest =
        (int)CLAMP(self->in_trial ? least : MAX(least, self->fitting_reads), 2,
                   self->watch != 0 ? WATCHED_READS : MIN(probe->max_burst, SWOOP_LONGEST_BURST));
    guint count = g_random_int_range(longest - longest / 4, longest + 1);
    burst->count = MIN(count, most);
    if (delay_us == 0)
        g_usleep(g_random_int_range(0, JITTER_US));
    burst->began_us = g_get_monotonic_time() + delay_us;
    if (!read_pcsr(self, burst, 0, burst->count, failed, error))
        return FALSE;
    gint64 took_us = MAX(g_get_monotonic_time() - burst->began_us, 1);
    if (!*failed && burst->count == count)
        self->fitting_reads = MIN(count * (gint64)BURST_US / took_us, SWOOP_LONGEST_BURST);
    return TRUE;
}

static gboolean read_singly(SwoopPoller *self, guint most, SwoopBurst *burst, gboolean *failed,
                            GError **error)
{
    gboolean is_plain =
        self->watch == 0 && !self->in_trial && swoop_sleep_is_explained(self->sleep);
    burst->count = MIN(is_plain ? LONE_READS : SINGLE_READS, most);
    burst->began_us = g_get_monotonic_time();
    for (guint i = 0; i < burst->count; i++) {
        g_usleep(g_random_int_range(0, JITTER_US));
        if (!read_pcsr(self, burst, i, 1, failed, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean runs(const SwoopCoreStatus *status)
{
    return !status->halted && !status->locked_up && !status->resetting;
}

void swoop_poller_watch(SwoopPoller *self, guint32 address)
{
    self->watch = address;
}

gboolean swoop_poller_read(SwoopPoller *self, guint most, SwoopBurst *burst, GError **error)
{
    SwoopCore *core = self->core;
    gboolean ran = runs(&core->status), failed = FALSE;
    burst->watched = self->watch != 0;
    burst->independent =
        self->watch != 0 ? !swoop_core_batches_memory(core) : core->device->probe->max_burst == 1;
    if (!(burst->independent ? read_singly : read_burst)(self, MAX(most, 1), burst, &failed, error))
        return FALSE;
    burst->ended_us = g_get_monotonic_time();
    burst->began_us = MIN(burst->began_us, burst->ended_us);
    swoop_probe_scatter(core->device->probe); /* DHCSR's share of sleep must be as fair as PCSR's */
    gboolean closely = self->in_trial || !swoop_sleep_is_explained(self->sleep) ||
                       !swoop_sleep_is_confirmed(self->sleep);
    if (!swoop_core_read_status(core, closely ? CLOSE_STATUS_READS : 1, error))
        return FALSE;

    guint32 any = 0;
    for (guint i = 0; i < burst->count; i++)
        any |= burst->pcs[i];
    self->answered |= any != 0;
    burst->unpowered = any == 0 && !failed;
    if (any != 0 && ran && runs(&core->status))
        return swoop_sleep_classify(self->sleep, burst->pcs, burst->count, error);
    for (guint i = 0; i < burst->count; i++)
        burst->pcs[i] = SWOOP_PC_UNAVAILABLE;
    return TRUE;
}

SwoopPoller *swoop_poller_new(SwoopCore *core, SwoopCodeCopy code, GError **error)
{
    g_autoptr(SwoopPoller) self = SWOOP_NEW(SwoopPoller, core, swoop_sleep_new(core, code));

    guint resets = core->resets;
    self->in_trial = TRUE;
    for (guint round = 0; round < MOST_TRIAL_ROUNDS; round++) {
        SwoopBurst burst;
        if (!swoop_poller_read(self, G_MAXUINT, &burst, error))
            return NULL;
        if (round + 1 >= LEAST_TRIAL_ROUNDS && swoop_sleep_is_explained(self->sleep))
            break;
    }
    self->in_trial = FALSE;
    if (self->answered || core->resets != resets) /* a reset may have turned the DWT off */
        return g_steal_pointer(&self);
    swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                     "This %s has no PC sample register (DWT_PCSR), so it cannot be polled. Use "
                     "--mode stacks, which samples by halting it briefly.",
                     core->name);
    return NULL;
}

SwoopPoller *swoop_poller_new_untried(SwoopCore *core, SwoopCodeCopy code)
{
    SwoopPoller *self = SWOOP_NEW(SwoopPoller, core, swoop_sleep_new(core, code));
    swoop_sleep_trust_copy(self->sleep);
    return self;
}

void swoop_poller_free(SwoopPoller *self)
{
    swoop_sleep_free(self->sleep);
    g_free(self);
}
