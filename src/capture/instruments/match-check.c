#include "capture/instruments/match-check.h"

#include "swo/records/routes.h"
#include "target/registers.h"

#define TRIALS 3
#define PC_READS 32
#define TRIAL_US 15000
#define LONGEST_TRIAL_US 150000 /* a probe may hold a few bytes back for long */
#define POLL_US 1000
#define ENOUGH_SAMPLES 3

typedef struct {
    guint matches;
    guint samples;
    guint samples_there; /* at the very instruction */
} Evidence;

/* 0 if the core shows none, as some do while they sleep. */
static gboolean find_running_code(SwoopCore *core, guint32 *address, GError **error)
{
    *address = 0;
    for (guint i = 0; i < PC_READS && (*address == 0 || *address & 1); i++) {
        g_usleep(g_random_int_range(0, POLL_US));
        if (!swoop_core_peek(core, DWT_PCSR, address, error))
            return FALSE;
    }
    *address = *address & 1 ? 0 : *address;
    return TRUE;
}

static Evidence weigh(const GByteArray *bytes, guint comparator, guint32 address)
{
    Evidence found = {0};
    SwoopPacket packet;
    for (gsize at = 0, size;
         at < bytes->len &&
         (size = swoop_packet_parse(bytes->data + at, bytes->len - at, &packet)) > 0;
         at += size) {
        found.matches += swoop_packet_is_match(&packet) && packet.id == comparator;
        found.samples += packet.kind == SWOOP_PACKET_PC || packet.kind == SWOOP_PACKET_SLEEP;
        found.samples_there += packet.kind == SWOOP_PACKET_PC && packet.value == address;
    }
    return found;
}

/* Once the instruction is known to have run, and samples from after that have come, so must its
 * packet have. */
static gboolean await_match(SwoopCore *core, guint comparator, guint32 address,
                            SwoopMatchVerdict *verdict, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    gint64 began_us = g_get_monotonic_time();
    guint samples_before = G_MAXUINT; /* it was known to have run */
    for (gint64 waited_us = 0; waited_us < LONGEST_TRIAL_US;
         waited_us = g_get_monotonic_time() - began_us) {
        guint32 function;
        if (!swoop_core_read(core, DWT_FUNCTION(comparator), &function, error) ||
            !swoop_core_read_trace(core, bytes, &(gboolean){FALSE}, error))
            return FALSE;
        Evidence found = weigh(bytes, comparator, address);
        if (found.matches > 0) {
            *verdict = SWOOP_MATCHES_WORK;
            break;
        }
        if (function & DWT_FUNCTION_MATCHED || found.samples_there >= ENOUGH_SAMPLES)
            samples_before = MIN(samples_before, found.samples);
        if (waited_us >= TRIAL_US &&
            found.samples >= (guint64)samples_before + 4 * ENOUGH_SAMPLES) {
            *verdict = SWOOP_MATCHES_FAIL;
            break;
        }
        g_usleep(POLL_US);
    }
    return TRUE;
}

gboolean swoop_match_check(SwoopCore *core, SwoopTraceSetup *setup, guint comparator,
                           SwoopMatchVerdict *verdict, GError **error)
{
    *verdict = SWOOP_MATCHES_UNTRIED;
    for (guint i = 0; i < TRIALS && *verdict == SWOOP_MATCHES_UNTRIED; i++) {
        guint32 address;
        if (!find_running_code(core, &address, error))
            return FALSE;
        if (address == 0)
            continue;
        guint mark = swoop_core_mark(core);
        SwoopTraceSetup trial = *setup;
        trial.events = (SwoopTraceEvents){0};
        trial.events.matches[comparator] = swoop_match_instruction(address);
        if (!swoop_trace_start(core, &trial, error))
            return FALSE;
        setup->clock_hz = trial.clock_hz;
        if (trial.refused_comparators != 0)
            *verdict = SWOOP_MATCHES_FAIL;
        else if (!await_match(core, comparator, address, verdict, error))
            return FALSE;
        if (!swoop_trace_pause(core, &trial, error) || !swoop_core_stop_capture(core, error) ||
            !swoop_core_undo(core, mark, error))
            return FALSE;
    }
    return TRUE;
}
