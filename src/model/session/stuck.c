#include "model/session/stuck.h"

#include "base/units.h"
#include "elf/code/endless-loop.h"
#include "model/records/warning.h"
#include "model/session/session-private.h"

#define LOOP_BYTES 32
#define SAMPLES_PER_STRAY 50 /* handlers that take more are where the firmware does its work */
#define STRAY_COST 10 /* the same for a short while, since samples may fall in step with a tick */
#define MOST_CREDIT 1000

#define FEWEST_SAMPLES 20
#define FEWEST_HALTS 3 /* each of those also tells whether a handler was running */
#define SOME_SAMPLES 100
#define MANY_SAMPLES 1000 /* enough to have caught the callers of a loop that does end */
#define SHORT_NS (500 * SWOOP_NS_PER_MS)
#define LONG_NS SWOOP_NS_PER_S
#define TIMES_THE_USUAL 4

#define SKIPPED_SAMPLES 16 /* after one that shows work going on, to keep a long file quick */

typedef struct {
    gboolean asleep;
    guint64 low, high; /* the loop's sampled addresses */
    guint8 core;
    gint64 from_ns, last_ns;
    guint64 samples;
    guint64 strays;
    guint64 credit;
    guint64 earlier; /* samples of the firmware's run before it */
} Streak;

typedef enum {
    VERDICT_HEALTHY,
    VERDICT_INACTIVE, /* it may be waiting for something rare */
    VERDICT_STUCK,
    VERDICT_CERTAIN, /* stuck, and nothing can change that */
} Verdict;

struct SwoopStuck {
    SwoopSession *session;
    Streak streak;
    guint64 samples;
    guint64 streaks;
    gint64 longest_ns; /* of the streaks that have ended */

    gboolean has_signs;
    SwoopSigns signs;
    gint64 signs_ns;
    gint64 since_ns[SWOOP_N_SIGNS];
    gint64 longest_still_ns;

    gint64 reviewed_ns;
    gboolean warned; /* of this streak */
    gboolean marked;
    gboolean keeps_warning; /* an earlier run of the firmware ended stuck, at this time: */
    gint64 kept_until_ns;
};

SwoopStuck *swoop_stuck_new(SwoopSession *session)
{
    return SWOOP_NEW(SwoopStuck, session);
}

static gint64 length_of(const Streak *streak)
{
    return streak->from_ns == SWOOP_NO_TIME ? 0 : streak->last_ns - streak->from_ns;
}

/* How long a sign has been seen at every look, or -1. */
static gint64 seen_for(const SwoopStuck *self, SwoopSign sign)
{
    return self->signs & 1U << sign ? self->signs_ns - self->since_ns[sign] : -1;
}

static gboolean shows(const SwoopStuck *self, SwoopSign sign)
{
    return seen_for(self, sign) >= MIN(length_of(&self->streak) / 3, SHORT_NS / 2);
}

static gboolean is_unusual(gint64 length_ns, gint64 longest_before_ns)
{
    return length_ns >= LONG_NS && length_ns / TIMES_THE_USUAL > longest_before_ns;
}

static guint fewest_samples(const SwoopStuck *self)
{
    return swoop_mode_has(self->session->settings.mode, SWOOP_TRAIT_HALTS) ? FEWEST_HALTS
                                                                           : FEWEST_SAMPLES;
}

/* Whether the firmware had been at work elsewhere, where an idle loop would have had its share. */
static gboolean is_new_loop(const SwoopStuck *self)
{
    const Streak *streak = &self->streak;
    const SwoopSession *session = self->session;
    guint64 in_loop = 0, elsewhere = 0;
    for (guint32 id = 0; id < swoop_keys_count(session->keys); id++) {
        const SwoopKey *key = swoop_keys_get(session->keys, id);
        if (key->address - streak->low <= streak->high - streak->low)
            in_loop += swoop_tally_get(session->totals, id);
        else if (key->exception <= 1 && key->activity != SWOOP_ACTIVITY_UNAVAILABLE)
            elsewhere += swoop_tally_get(session->totals, id);
    }
    return MIN(elsewhere, streak->earlier) >= fewest_samples(self) &&
           in_loop <= streak->samples + streak->earlier / 10;
}

static Verdict judge_sleep(const SwoopStuck *self)
{
    const Streak *streak = &self->streak;
    if (shows(self, SWOOP_SIGN_NO_INTERRUPTS))
        return VERDICT_CERTAIN;
    if (self->has_signs)
        return !shows(self, SWOOP_SIGN_TICKING) &&
                       is_unusual(seen_for(self, SWOOP_SIGN_STILL), self->longest_still_ns)
                   ? VERDICT_INACTIVE
                   : VERDICT_HEALTHY;
    if (!is_unusual(length_of(streak), self->longest_ns))
        return VERDICT_HEALTHY;
    return self->streaks >= FEWEST_SAMPLES ? VERDICT_STUCK
           : streak->earlier == 0          ? VERDICT_INACTIVE
                                           : VERDICT_HEALTHY;
}

static gboolean is_endless(const SwoopStuck *self)
{
    const Streak *streak = &self->streak;
    return swoop_program_loops_endlessly(self->session->program, streak->high) ||
           (streak->low == streak->high && self->has_signs &&
            swoop_program_function_at(self->session->program, streak->low) == NULL);
}

/* Firmware that works in its handlers goes from its start-up into such a loop on purpose. */
static gboolean is_in_main(const SwoopStuck *self)
{
    const SwoopProgram *program = self->session->program;
    const SwoopFunction *function = swoop_program_function_at(program, self->streak.high);
    return function != NULL && (g_str_equal(function->short_name, "main") ||
                                function->address == (swoop_program_vector(program, 1) & ~1U));
}

static Verdict judge_loop(const SwoopStuck *self)
{
    const Streak *streak = &self->streak;
    gboolean sealed = shows(self, SWOOP_SIGN_NO_INTERRUPTS) || shows(self, SWOOP_SIGN_MASKED);
    gboolean unusual = is_unusual(length_of(streak), self->longest_ns);
    if (streak->strays > streak->samples / SAMPLES_PER_STRAY + 1)
        return VERDICT_HEALTHY;
    if (is_endless(self)) {
        if (sealed || shows(self, SWOOP_SIGN_IN_HANDLER))
            return VERDICT_CERTAIN;
        if (!self->has_signs && streak->strays == 0 && streak->samples >= SOME_SAMPLES)
            return VERDICT_STUCK;
        if (length_of(streak) >= SHORT_NS && is_new_loop(self))
            return is_in_main(self) ? VERDICT_INACTIVE : VERDICT_STUCK;
    } else if (!self->has_signs) {
        return self->streaks >= FEWEST_SAMPLES && unusual && streak->samples >= MANY_SAMPLES &&
                       is_new_loop(self)
                   ? VERDICT_STUCK
                   : VERDICT_HEALTHY;
    } else if (sealed && streak->samples >= SOME_SAMPLES && length_of(streak) >= SHORT_NS &&
               (unusual || streak->earlier < FEWEST_SAMPLES)) {
        return VERDICT_STUCK;
    }
    if (!unusual || streak->samples < SOME_SAMPLES)
        return VERDICT_HEALTHY;
    if (is_new_loop(self))
        return streak->samples >= MANY_SAMPLES ? VERDICT_STUCK : VERDICT_INACTIVE;
    return streak->samples >= MANY_SAMPLES && streak->strays == 0 &&
                   !shows(self, SWOOP_SIGN_TICKING)
               ? VERDICT_INACTIVE
               : VERDICT_HEALTHY;
}

static Verdict judge(const SwoopStuck *self)
{
    const Streak *streak = &self->streak;
    /* Samples without times may have been sorted, so only all of them together say anything. */
    if (streak->samples < fewest_samples(self) ||
        (length_of(streak) < SHORT_NS / 2 && streak->earlier >= fewest_samples(self)))
        return VERDICT_HEALTHY;
    return streak->asleep ? judge_sleep(self) : judge_loop(self);
}

static gint64 start_of(const SwoopStuck *self, Verdict verdict)
{
    const Streak *streak = &self->streak;
    if (streak->asleep && self->has_signs && verdict == VERDICT_INACTIVE)
        return MAX(streak->from_ns, self->since_ns[SWOOP_SIGN_STILL]);
    return streak->earlier == 0 && streak->from_ns != SWOOP_NO_TIME && !self->keeps_warning &&
                   streak->from_ns < SHORT_NS
               ? 0
               : streak->from_ns;
}

static char *describe(const SwoopStuck *self, Verdict verdict, gint64 from_ns)
{
    const Streak *streak = &self->streak;
    g_autofree char *when =
        from_ns > 0 ? g_strdup_printf("from %s on",
                                      swoop_format_instant(from_ns, 10 * SWOOP_NS_PER_MS).text)
                    : g_strdup("the whole time");
    const char *doubt =
        !streak->asleep && is_endless(self)
            ? "It may have stopped working, or only have finished its start-up: if so, record "
              "again."
            : "It may have stopped working, or wait for something rare: record for longer.";
    if (streak->asleep)
        return g_strdup_printf("The core was asleep %s. %s", when,
                               verdict == VERDICT_INACTIVE ? doubt
                               : verdict == VERDICT_CERTAIN
                                   ? "No interrupt that could wake it is enabled."
                                   : "Check that what should wake it is enabled.");
    const SwoopFunction *function = swoop_program_function_at(self->session->program, streak->high);
    return g_strdup_printf(
        "The core %s at 0x%08" G_GINT64_MODIFIER "x, in %s, %s. %s",
        verdict == VERDICT_INACTIVE ? "only looped" : "was stuck", streak->high,
        function != NULL ? function->short_name : "code outside the ELF", when,
        verdict == VERDICT_INACTIVE
            ? doubt
            : "A fault handler, a failed assertion or an endless wait does this; look with a "
              "debugger.");
}

static SwoopWarning *stuck_warning(const SwoopStuck *self)
{
    return swoop_warnings_find(self->session->warnings, SWOOP_WARNING_STUCK);
}

/* A mark cannot be taken back, so it waits for a verdict that cannot change. */
static void review(SwoopStuck *self, gboolean last)
{
    Verdict verdict = self->marked ? VERDICT_HEALTHY : judge(self);
    if (verdict == VERDICT_HEALTHY || (!last && verdict == VERDICT_INACTIVE) ||
        (!last && verdict == VERDICT_STUCK && length_of(&self->streak) < 2 * LONG_NS))
        return;
    gint64 from_ns = start_of(self, verdict);
    g_autofree char *message = describe(self, verdict, from_ns);
    if (self->keeps_warning && verdict != VERDICT_INACTIVE)
        stuck_warning(self)->during.until_ns = SWOOP_NO_TIME;
    else if (!self->warned)
        swoop_warnings_add_during(
            self->session->warnings, (SwoopRange){from_ns, SWOOP_NO_TIME},
            verdict == VERDICT_INACTIVE ? SWOOP_WARNING_INACTIVE : SWOOP_WARNING_STUCK, message);
    self->warned = TRUE;
    self->marked = verdict == VERDICT_CERTAIN || (last && verdict == VERDICT_STUCK);
    if (self->marked)
        swoop_session_add_mark(
            self->session, &(SwoopMark){SWOOP_MARK_FAULT, from_ns, .count = 1, .text = message});
}

static void start_streak(SwoopStuck *self, const SwoopKey *key, gint64 time_ns)
{
    if (self->warned && self->keeps_warning) /* the firmware was not stuck after all */
        stuck_warning(self)->during.until_ns = self->kept_until_ns;
    else if (self->warned)
        swoop_warnings_remove(self->session->warnings, SWOOP_WARNING_STUCK);
    self->warned = self->marked = FALSE;
    self->longest_ns = MAX(self->longest_ns, length_of(&self->streak));
    self->streaks++;
    self->streak = (Streak){key->activity == SWOOP_ACTIVITY_SLEEP,
                            key->address,
                            key->address,
                            key->core,
                            time_ns,
                            time_ns,
                            .earlier = self->samples};
}

static gboolean widen(SwoopStuck *self, guint64 address)
{
    Streak *streak = &self->streak;
    const SwoopProgram *program = self->session->program;
    guint64 low = MIN(streak->low, address), high = MAX(streak->high, address);
    if (high - low > LOOP_BYTES ||
        (high - low != streak->high - streak->low &&
         swoop_program_function_at(program, low) != swoop_program_function_at(program, high)))
        return FALSE;
    streak->low = low;
    streak->high = high;
    return TRUE;
}

/* Nothing but a handler, or what it calls, can run beside an endless loop. */
static gboolean bear_stray(SwoopStuck *self, const SwoopKey *key, guint64 weight)
{
    Streak *streak = &self->streak;
    if (streak->credit / STRAY_COST < weight)
        return FALSE;
    const SwoopFunction *function = swoop_program_function_at(self->session->program, key->address);
    guint32 start = swoop_program_vector(self->session->program, 1) & ~1U;
    gboolean in_handler =
        key->exception > 1 || (function != NULL && function->isr && function->address != start);
    if (!in_handler && !is_endless(self))
        return FALSE;
    streak->credit -= weight * STRAY_COST;
    streak->strays += weight;
    return TRUE;
}

/* Returns whether the sample shows work going on. */
static gboolean add_sample(SwoopStuck *self, const SwoopKey *key, gint64 time_ns, guint64 weight)
{
    Streak *streak = &self->streak;
    gboolean asleep = key->activity == SWOOP_ACTIVITY_SLEEP;
    gboolean alike = streak->samples > 0 && streak->asleep == asleep && streak->core == key->core;
    gboolean within = alike && (asleep || widen(self, key->address));
    gboolean stray = alike && !within && bear_stray(self, key, weight);
    gboolean busy = !within && !stray && streak->samples > 0 && streak->samples < SKIPPED_SAMPLES;
    if (!within && !stray)
        start_streak(self, key, time_ns);
    if (!stray) {
        streak->samples += weight;
        streak->credit = MIN(streak->credit + MIN(weight, MOST_CREDIT), MOST_CREDIT);
    }
    streak->last_ns = time_ns != SWOOP_NO_TIME ? time_ns : streak->last_ns;
    self->samples += weight;
    return busy;
}

void swoop_stuck_add_samples(SwoopStuck *self, const SwoopSamples *samples)
{
    for (gsize i = 0; i < samples->count; i++) {
        const SwoopKey *key = swoop_keys_get(self->session->keys, samples->keys[i]);
        if (key->activity == SWOOP_ACTIVITY_UNAVAILABLE ||
            !add_sample(self, key, samples->times_ns != NULL ? samples->times_ns[i] : SWOOP_NO_TIME,
                        samples->weights != NULL ? samples->weights[i] : 1) ||
            samples->count - i <= SKIPPED_SAMPLES + 1)
            continue;
        i += SKIPPED_SAMPLES;
        self->samples += SKIPPED_SAMPLES;
        self->streak.samples = 0;
    }
    if (length_of(&self->streak) >= SHORT_NS && (self->has_signs || !self->warned) &&
        self->streak.last_ns - self->reviewed_ns >= SHORT_NS / 2) {
        self->reviewed_ns = self->streak.last_ns;
        review(self, FALSE);
    }
}

void swoop_stuck_add_signs(SwoopStuck *self, SwoopSigns signs, gint64 time_ns)
{
    if (!(signs & 1U << SWOOP_SIGN_STILL))
        self->longest_still_ns = MAX(self->longest_still_ns, seen_for(self, SWOOP_SIGN_STILL));
    for (SwoopSign sign = 0; sign < SWOOP_N_SIGNS; sign++)
        if (signs & ~self->signs & 1U << sign)
            self->since_ns[sign] = time_ns;
    self->has_signs = TRUE;
    self->signs = signs;
    self->signs_ns = time_ns;
}

void swoop_stuck_conclude(SwoopStuck *self, gint64 reset_ns)
{
    /* A sleep that a reset ends is how a chip wakes from standby. */
    if (reset_ns == SWOOP_NO_TIME || judge(self) != VERDICT_INACTIVE)
        review(self, TRUE);
    SwoopWarning *warning = self->warned ? stuck_warning(self) : NULL;
    if (warning != NULL)
        warning->during.until_ns = reset_ns;
    *self = (SwoopStuck){self->session, .has_signs = self->has_signs,
                         .keeps_warning = self->keeps_warning || self->warned,
                         .kept_until_ns = self->warned ? reset_ns : self->kept_until_ns};
}
