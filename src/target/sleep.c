#include "target/sleep.h"

#include <math.h>

#include "base/arrays.h"
#include "target/registers.h"

#define PCSR_ONES 0xFFFFFFFFU
#define BRANCH_TO_SELF 0xE7FE
#define MEMORY_ROUNDS 1024 /* how far back the comparison with DHCSR looks */
#define ROUNDS_TO_JUDGE 24
#define SIGMAS 4
#define LEAST_DOUBT 0.01
#define MOST_READ_TRIES 64
#define MOST_CANDIDATES 4096
#define SIGHTINGS_TO_BELIEVE 3
#define LOOKS_FOR_THREAD_MODE 7

typedef enum {
    STILL_UNREAD,
    STILL_CODE,
    STILL_SPINS, /* a branch to itself */
    STILL_WAITS,
} Verdict;

/* An address where the core may stand still: above all, one that was read twice in a row. */
typedef struct {
    guint32 pc;
    Verdict verdict;
    guint tries;
    guint64 hits; /* out of the reads since `first_read` */
    guint64 first_read;
    guint beside_thread_mode; /* with sleep-on-exit: times read just before or after that mode */
} Still;

struct SwoopSleep {
    SwoopCore *core;
    SwoopCodeCopy code;
    GHashTable *stills;
    guint32 previous;
    guint64 reads;
    gboolean sleeps_on_exit;
    gboolean trusts_copy;

    /* Fading sums over rounds: of 1, of the two shares, and of their squared difference. */
    double rounds, suspected, asleep, scatter;
    double credit; /* carries fractions of a sleep sample from one suspect to the next */
};

SwoopSleep *swoop_sleep_new(SwoopCore *core, SwoopCodeCopy code)
{
    return SWOOP_NEW(SwoopSleep, core, code, g_hash_table_new_full(NULL, NULL, NULL, g_free));
}

void swoop_sleep_free(SwoopSleep *self)
{
    g_hash_table_unref(self->stills);
    g_free(self);
}

void swoop_sleep_trust_copy(SwoopSleep *self)
{
    self->trusts_copy = TRUE;
}

static Still *find_still(const SwoopSleep *self, guint32 pc)
{
    return g_hash_table_lookup(self->stills, GUINT_TO_POINTER(pc));
}

/* Returns the commonest still of these whose instruction has yet to be read, or NULL. Sleep that
 * is shorter than the time between two reads never repeats, so while some is unexplained, every
 * address is a candidate. */
static Still *note_stills(SwoopSleep *self, const guint32 *pcs, gsize count)
{
    Still *unread = NULL;
    gboolean any =
        !swoop_sleep_is_explained(self) && g_hash_table_size(self->stills) < MOST_CANDIDATES;
    for (gsize i = 0; i < count; self->previous = pcs[i++]) {
        Still *still = find_still(self, pcs[i]);
        if (pcs[i] == PCSR_ONES || pcs[i] < 4)
            continue;
        gboolean at_wait =
            still == NULL && self->trusts_copy && swoop_sleep_follows_wait(self->code, pcs[i]);
        if (still == NULL && !any && !at_wait && pcs[i] != self->previous)
            continue;
        if (still == NULL) {
            still = SWOOP_NEW(Still, pcs[i], at_wait ? STILL_WAITS : STILL_UNREAD,
                              .first_read = self->reads + i);
            g_hash_table_insert(self->stills, GUINT_TO_POINTER(pcs[i]), still);
        }
        still->hits++;
        if (still->verdict == STILL_UNREAD && (any || pcs[i] == self->previous) &&
            (unread == NULL || still->hits > unread->hits))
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
    guint32 words[3] = {0}, start = (still->pc - 4) & ~3U;
    g_autoptr(GError) failure = NULL;
    gboolean from_copy = swoop_core_bus_stops(self->core) ||
                         swoop_core_spares(self->core, still->pc) ||
                         (self->trusts_copy && self->code.read(self->code.data, still->pc) != 0);
    if (!from_copy &&
        !swoop_core_read_block(self->core, start, words, G_N_ELEMENTS(words), &failure) &&
        failure->code != SWOOP_PROBE_ERROR_FAULT && failure->code != SWOOP_PROBE_ERROR_LINK)
        return swoop_pass_on(error, failure);

    guint16 halves[2 * G_N_ELEMENTS(words)];
    for (gsize i = 0; i < G_N_ELEMENTS(halves); i++)
        halves[i] = from_copy         ? self->code.read(self->code.data, start + 2 * i)
                    : failure == NULL ? words[i / 2] >> (i % 2 * 16)
                                      : 0;
    const guint16 *at = &halves[(still->pc - start) / 2];
    if (is_narrow_wait(at) || is_narrow_wait(at - 1) || is_wide_wait(at) || is_wide_wait(at - 2))
        still->verdict = STILL_WAITS;
    else if (at[0] == BRANCH_TO_SELF)
        still->verdict = STILL_SPINS;
    else if ((at[0] != 0 && at[-1] != 0) || ++still->tries == MOST_READ_TRIES)
        still->verdict = STILL_CODE; /* zeros may be a bus without a clock, so they are no answer */
    return TRUE;
}

/* With sleep-on-exit, an empty main loop is never run. */
static gboolean waits(const SwoopSleep *self, const Still *still)
{
    return still->verdict == STILL_WAITS || (still->verdict == STILL_SPINS && self->sleeps_on_exit);
}

static gboolean is_suspect(const SwoopSleep *self, guint32 pc)
{
    const Still *still = find_still(self, pc);
    return pc == PCSR_ONES || (still != NULL && waits(self, still));
}

/* A core that sleeps on return from a handler may stop at no WFI. It runs nothing in thread mode,
 * so the address that it shows there is where it sleeps. */
static gboolean look_for_sleep_on_exit(SwoopSleep *self, GError **error)
{
    SwoopProbe *probe = self->core->device->probe;
    guint32 scr;
    if (!swoop_core_peek(self->core, SCR, &scr, error))
        return FALSE;
    self->sleeps_on_exit = (scr & SCR_SLEEPONEXIT) != 0;
    if (!self->sleeps_on_exit || !probe->batches)
        return TRUE;

    SwoopAccess list[2 * LOOKS_FOR_THREAD_MODE + 1];
    for (gsize i = 0; i < G_N_ELEMENTS(list); i++)
        list[i] = (SwoopAccess){SWOOP_ACCESS_READ, i % 2 == 0 ? DWT_PCSR : ICSR};
    swoop_probe_scatter(probe);
    if (!swoop_core_access(self->core, list, G_N_ELEMENTS(list), error))
        return FALSE;
    for (gsize i = 1; i < G_N_ELEMENTS(list); i += 2) {
        Still *before = find_still(self, list[i - 1].value & ~1U);
        Still *after = find_still(self, list[i + 1].value & ~1U);
        if (ICSR_VECTACTIVE(list[i].value) != 0)
            continue;
        if (before != NULL)
            before->beside_thread_mode++;
        if (after != NULL)
            after->beside_thread_mode++;
    }
    return TRUE;
}

/* Sleep that is still unexplained is at an address whose share fits it. A hot loop's may fit too,
 * so with sleep-on-exit, thread mode decides among them. */
static void adopt_address(SwoopSleep *self, double missing)
{
    Still *best = NULL;
    double best_score = self->sleeps_on_exit ? SIGHTINGS_TO_BELIEVE : 0;
    SWOOP_FOR_TABLE (pc, value, self->stills) {
        Still *still = value;
        double share = (double)still->hits / (self->reads - still->first_read);
        double fit = missing / 2 - fabs(share - missing);
        double score = self->sleeps_on_exit ? still->beside_thread_mode : fit;
        if (!waits(self, still) && fit > 0 && score > best_score) {
            best = still;
            best_score = score;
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
    const double fade = 1 - 1.0 / MEMORY_ROUNDS, asleep = self->core->status.asleep_share;
    self->rounds = self->rounds * fade + 1;
    self->suspected = self->suspected * fade + suspected;
    self->asleep = self->asleep * fade + asleep;
    /* Single reads that all happen to miss the sleep would look like a sure measurement. */
    double mean = self->suspected / self->rounds;
    self->scatter = self->scatter * fade + (self->core->status.reads == 1
                                                ? MAX(mean * (1 - mean), pow(suspected - asleep, 2))
                                                : pow(suspected - asleep, 2));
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
    Still *unread = note_stills(self, pcs, count);
    if ((unread != NULL && !read_instruction(self, unread, error)) ||
        (!swoop_sleep_is_explained(self) && !look_for_sleep_on_exit(self, error)))
        return FALSE;

    gsize suspects = 0;
    for (gsize i = 0; i < count; i++)
        suspects += is_suspect(self, pcs[i]);
    double real = weigh(self, (double)suspects / MAX(count, 1));
    gboolean ones_are_secure = PART_IS_V8(self->core->part) && !self->core->has_slept;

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

gboolean swoop_sleep_is_confirmed(const SwoopSleep *self)
{
    return self->asleep >= self->suspected / 2;
}
