#include "swo/records/stamp-bias.h"

#define TAP_CYCLES 64
#define LEAST_VOTES 2
#define ENOUGH_GAPS 64
#define MOST_STAMPS 65536 /* a stream without samples never tells */

static void vote(SwoopStampBias *self)
{
    if (self->stamps % TAP_CYCLES == 0)
        return;
    self->gaps++;
    for (guint ticks = 0; ticks < G_N_ELEMENTS(self->votes); ticks++) {
        self->votes[ticks] += (self->sum + ticks * self->stamps) % TAP_CYCLES == 0;
        if (self->votes[ticks] >= LEAST_VOTES && 2 * self->votes[ticks] > self->gaps)
            self->ticks = ticks;
    }
}

void swoop_stamp_bias_add(SwoopStampBias *self, guint32 value, gboolean at_tap)
{
    if (self->settled)
        return;
    self->sum += value;
    self->stamps++;
    if (at_tap) {
        if (self->anchored)
            vote(self);
        self->anchored = TRUE;
        self->sum = self->stamps = 0;
    }
    self->settled = self->gaps == ENOUGH_GAPS || ++self->seen == MOST_STAMPS;
}
