#include "fuzz/faults.h"

#define REPLY_US 250

enum {
    FAIL,
    RESIZE,
    BYTE,
    WORD,
    FILL,
    N_KINDS
};

static struct {
    FuzzInput input;
    gboolean pending;
    guint wait; /* sound replies before it */
    guint kind;
    guint repeats;
    gsize place;
    guint32 value;
} fault;

static gint64 now_us = G_USEC_PER_SEC;

gint64 __wrap_g_get_monotonic_time(void);
void __wrap_g_usleep(gulong microseconds);

gint64 __wrap_g_get_monotonic_time(void)
{
    return ++now_us;
}

void __wrap_g_usleep(gulong microseconds)
{
    now_us += (gint64)microseconds;
}

static void take_next(void)
{
    FuzzInput *input = &fault.input;
    fault.pending = input->size > 0;
    fault.wait = fuzz_number(input, 1);
    guint kind = fuzz_number(input, 1);
    fault.kind = kind % 16 % N_KINDS;
    fault.repeats = kind >> 4 == 15 ? G_MAXUINT : kind >> 4 == 14 ? 20 : 0;
    fault.place = fuzz_number(input, 1);
    fault.value = (guint32)fuzz_edge(input);
}

void faults_start(FuzzInput input)
{
    g_random_set_seed(1);
    fault.input = input;
    take_next();
}

guint faults_apply(guint8 *reply, gsize *size, gsize room)
{
    now_us += REPLY_US;
    if (!fault.pending || fault.wait-- > 0)
        return 0;
    guint failure = fault.kind == FAIL ? 1 + fault.place : 0;
    gsize at = fault.place % MAX(*size, 1);
    if (fault.kind == RESIZE) {
        gsize fresh = fault.value % (room + 1);
        memset(reply + MIN(*size, fresh), (int)fault.place, fresh - MIN(*size, fresh));
        *size = fresh;
    } else if (fault.kind != FAIL) {
        gsize length = fault.kind == BYTE ? 1 : fault.kind == WORD ? 4 : *size;
        for (gsize i = 0; i < length && at + i < *size; i++)
            reply[at + i] = fault.value >> i % 4 * 8;
    }
    fault.wait = 0;
    if (fault.repeats-- == 0)
        take_next();
    return failure;
}
