#include "probe/sleep.h"

#include <math.h>

#include "probe/registers.h"

#define PCSR_ONES 0xFFFFFFFFU
#define MEMORY_ROUNDS 1024 /* how far back the comparison with DHCSR looks */
#define ROUNDS_TO_JUDGE 24
#define SIGMAS 4
#define LEAST_DOUBT 0.01
#define MOST_READ_TRIES 64

typedef enum {
    STILL_UNREAD,
    STILL_CODE,
    STILL_WAITS,
} Verdict;

/* An address that was read twice in a row, as a sleeping core's is. */
typedef struct {
    guint32 pc;
    Verdict verdict;
    guint tries;
    guint64 repeats;
} Still;

struct SwoopSleep {
    SwoopTarget *target;
    SwoopCodeCopy code;
    GHashTable *stills;
    guint32 previous;
    guint64 reads;

    /* Fading sums over rounds: of 1, of the two shares, and of their squared difference. */
    double rounds, suspected, asleep, scatter;
    double credit; /* carries fractions of a sleep sample from one suspect to the next */
};

SwoopSleep *swoop_sleep_new(SwoopTarget *target, SwoopCodeCopy code)
{
    SwoopSleep *self = g_new0(SwoopSleep, 1);
    self->target = target;
    self->code = code;
    self->stills = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return self;
}

void swoop_sleep_free(SwoopSleep *self)
{
    g_hash_table_unref(self->stills);
    g_free(self);
}

/* Returns the most repeated address of these whose instruction has yet to be read, or NULL. */
static Still *note_repeats(SwoopSleep *self, const guint32 *pcs, gsize count)
{
    Still *unread = NULL;
    for (gsize i = 0; i < count; self->previous = pcs[i++]) {
        if (pcs[i] != self->previous || pcs[i] == PCSR_ONES || pcs[i] < 4)
            continue;
        Still *still = g_hash_table_lookup(self->stills, GUINT_TO_POINTER(pcs[i]));
        if (still == NULL) {
            still = g_new0(Still, 1);
            still->pc = pcs[i];
            g_hash_table_insert(self->stills, GUINT_TO_POINTER(pcs[i]), still);
        }
        still->repeats++;
        if (still->verdict == STILL_UNREAD && (unread == NULL || still->repeats > unread->repeats))
            unread = still;
    }
    self->reads += count;
    return unread;
}

/* WFE and WFI, in their narrow and wide forms. */
static gboolean is_narrow_wait(const guint16 *at)
{
    return at[0] == 0xBF20 || at[0] == 0xBF30;
}

static gboolean is_wide_wait(const guint16 *at)
{
    return at[0] == 0xF3AF && (at[1] == 0x8002 || at[1] == 0x8003);
}

gboolean swoop_sleep_follows_wait(SwoopCodeCopy code, guint32 pc)
{
    guint16 before[] = {code.read(code.data, pc - 4), code.read(code.data, pc - 2)};
    return is_narrow_wait(before + 1) || is_wide_wait(before);
}

static gboolean read_instruction(SwoopSleep *self, Still *still, GError **error)
{
    SwoopProbe *probe = self->target->probe;
    guint32 words[3] = {0}, start = (still->pc - 4) & ~3U;
    g_autoptr(GError) failure = NULL;
    gboolean from_copy = swoop_target_bus_stops(self->target);
    if (!from_copy && !probe->ops->read(probe, start, words, G_N_ELEMENTS(words), &failure) &&
        failure->code != SWOOP_PROBE_ERROR_FAULT && failure->code != SWOOP_PROBE_ERROR_LINK) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }

    guint16 halves[2 * G_N_ELEMENTS(words)];
    for (gsize i = 0; i < G_N_ELEMENTS(halves); i++)
        halves[i] = from_copy         ? self->code.read(self->code.data, start + 2 * i)
                    : failure == NULL ? words[i / 2] >> (i % 2 * 16)
                                      : 0;
    const guint16 *at = &halves[(still->pc - start) / 2];
    if (is_narrow_wait(at) || is_narrow_wait(at - 1) || is_wide_wait(at) || is_wide_wait(at - 2))
        still->verdict = STILL_WAITS;
    else if ((at[0] != 0 && at[-1] != 0) || ++still->tries == MOST_READ_TRIES)
        still->verdict = STILL_CODE; /* zeros may be a bus without a clock, so they are no answer */
    return TRUE;
}

static gboolean is_suspect(const SwoopSleep *self, guint32 pc)
{
    const Still *still = g_hash_table_lookup(self->stills, GUINT_TO_POINTER(pc));
    return pc == PCSR_ONES || (still != NULL && still->verdict == STILL_WAITS);
}

/* A core that sleeps on return from a handler stops at no WFI. The address whose share fits the
 * missing sleep is where it does. */
static void adopt_address(SwoopSleep *self, double missing)
{
    Still *best = NULL, *still;
    double best_misfit = missing / 2;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, self->stills);
    while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&still)) {
        double misfit = fabs((double)still->repeats / self->reads - missing);
        if (still->verdict != STILL_WAITS && misfit < best_misfit) {
            best = still;
            best_misfit = misfit;
        }
    }
    if (best == NULL)
        return;
    best->verdict = STILL_WAITS;
    self->rounds = self->suspected = self->asleep = self->scatter = 0;
}

/* Returns how many of the suspects are really sleep, as a share. */
static double weigh(SwoopSleep *self, double suspected)
{
    const double fade = 1 - 1.0 / MEMORY_ROUNDS, asleep = self->target->status.asleep_share;
    self->rounds = self->rounds * fade + 1;
    self->suspected = self->suspected * fade + suspected;
    self->asleep = self->asleep * fade + asleep;
    self->scatter = self->scatter * fade + (suspected - asleep) * (suspected - asleep);
    if (self->rounds < ROUNDS_TO_JUDGE)
        return 1;

    double excess = (self->suspected - self->asleep) / self->rounds;
    double doubt = MAX(SIGMAS * sqrt(self->scatter) / self->rounds, LEAST_DOUBT);
    if (-excess > doubt)
        adopt_address(self, -excess);
    /* Secure code also reads as all ones, and a WFE may fall straight through. */
    return excess > doubt ? self->asleep / self->suspected : 1;
}

gboolean swoop_sleep_classify(SwoopSleep *self, guint32 *pcs, gsize count, GError **error)
{
    for (gsize i = 0; i < count; i++)
        pcs[i] &= pcs[i] == PCSR_ONES ? PCSR_ONES : ~1U;
    Still *unread = note_repeats(self, pcs, count);
    if (unread != NULL && !read_instruction(self, unread, error))
        return FALSE;

    gsize suspects = 0;
    for (gsize i = 0; i < count; i++)
        suspects += is_suspect(self, pcs[i]);
    double real = weigh(self, (double)suspects / MAX(count, 1));
    gboolean ones_are_secure = PART_IS_V8(self->target->core_part) && !self->target->has_slept;

    for (gsize i = 0; i < count; i++) {
        if (pcs[i] == 0) /* the DWT has lost its power */
            pcs[i] = SWOOP_PC_UNAVAILABLE;
        else if (is_suspect(self, pcs[i]) && !(pcs[i] == PCSR_ONES && ones_are_secure) &&
                 (self->credit += real) >= 1) {
            self->credit -= 1;
            pcs[i] = SWOOP_PC_SLEEP;
        }
    }
    return TRUE;
}

gboolean swoop_sleep_is_explained(const SwoopSleep *self)
{
    return self->suspected >= self->asleep / 2;
}
