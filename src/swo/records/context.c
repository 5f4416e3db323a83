#include "swo/records/context.h"

#define EXCEPTION_SVCALL 11
#define EXCEPTION_PENDSV 14

static gboolean enter(SwoopContextTracker *self, guint number)
{
    gboolean fits = self->depth < SWOOP_MOST_NESTED_HANDLERS;
    for (guint i = 0; i < self->depth; i++)
        fits &= self->handlers[i] != number;
    if (!fits)
        self->depth = 0;
    self->handlers[self->depth++] = number;
    self->blind_switches +=
        self->thread == 0 && (number == EXCEPTION_PENDSV || number == EXCEPTION_SVCALL);
    return fits;
}

gboolean swoop_context_tracker_add(SwoopContextTracker *self, const SwoopPacket *packet)
{
    if (packet->kind == SWOOP_PACKET_SWITCH) {
        gboolean was_known = self->thread != 0;
        self->thread = packet->value;
        return was_known && self->thread != 0;
    }
    self->sees_handlers = TRUE;
    if (packet->value == SWOOP_EXCEPTION_ENTERED && packet->id != 0)
        return enter(self, packet->id);

    gboolean expected = swoop_context_now(self).exception == packet->id;
    if (!expected)
        self->depth = 0;
    if (packet->value == SWOOP_EXCEPTION_EXITED)
        self->depth -= self->depth > 0;
    else if (!expected && packet->id != 0)
        self->handlers[self->depth++] = packet->id;
    return expected;
}

void swoop_context_tracker_note_loss(SwoopContextTracker *self)
{
    self->depth = 0;
}
