#include "swo/records/variables.h"

/* The two stores of a 64-bit value follow each other within this, unless something came between. */
#define TICKS_BETWEEN_HALVES 64

static guint comparators_of(const SwoopTracedVariable *variable)
{
    return 1U << variable->comparator | (variable->bits > 32 ? 1U << variable->upper : 0);
}

static void add_reading(SwoopVariableTracer *self, guint index, SwoopReadingKind kind,
                        guint64 value, gint64 time_ns)
{
    SwoopVariableState *state = &self->variables[index];
    state->is_known = kind == SWOOP_READING_TRACED;
    state->last_ns = MAX(state->last_ns, time_ns);
    swoop_session_add_reading(self->session,
                              &(SwoopReading){self->routes.variables[index].name, state->last_ns,
                                              kind, value, self->core});
}

static void forget_variable(SwoopVariableTracer *self, guint index, gint64 since_ns)
{
    SwoopVariableState *state = &self->variables[index];
    if (state->is_known)
        add_reading(self, index, SWOOP_READING_UNKNOWN, 0,
                    state->half != 0 ? MIN(state->half_written.time_ns, since_ns) : since_ns);
    state->half = 0;
}

static void forget_unit(SwoopVariableTracer *self, guint comparator, gint64 since_ns)
{
    self->units[comparator].is_known = FALSE;
    for (guint i = 0; i < self->routes.variable_count; i++)
        if (comparators_of(&self->routes.variables[i]) >> comparator & 1)
            forget_variable(self, i, since_ns);
}

static void report(SwoopVariableTracer *self, guint index, gint64 time_ns)
{
    const SwoopTracedVariable *variable = &self->routes.variables[index];
    const SwoopUnitState *low = &self->units[variable->comparator];
    const SwoopUnitState *high = variable->bits > 32 ? &self->units[variable->upper] : low;
    guint64 both = (guint64)high->value << 32 | low->value;
    self->variables[index].half = 0;
    if (low->is_known && high->is_known)
        add_reading(self, index, SWOOP_READING_TRACED,
                    both >> variable->first_bit & G_MAXUINT64 >> (64 - variable->bits), time_ns);
}

/* Its word was written alone, as by `flags |= 1`, or late. The unit must still hold that. */
static void settle_half(SwoopVariableTracer *self, guint index)
{
    report(self, index, self->variables[index].half_written.time_ns);
}

static guint64 ticks_since_half(const SwoopVariableState *state, const SwoopEvent *event)
{
    return MAX(event->ticks, state->half_written.ticks) - state->half_written.ticks;
}

/* A word that came late ends one value or begins the next. It goes with its nearer neighbour. */
static gboolean ended_last_value(const SwoopVariableState *state, const SwoopEvent *next)
{
    return state->half != 0 && state->late_ticks > 0 &&
           ticks_since_half(state, next) >= state->late_ticks;
}

/* Between the stores of its two words, a value is neither the old one nor the new. The trace may
 * begin there, and an interrupt may come there. */
static void take_half(SwoopVariableTracer *self, guint index, const SwoopEvent *event)
{
    SwoopVariableState *state = &self->variables[index];
    guint half = state->half;
    guint64 ticks = half != 0 ? ticks_since_half(state, event) : 0;
    if (half != 0 && ticks <= TICKS_BETWEEN_HALVES)
        state->first_half = half;
    if (half != 0 && swoop_events_least_apart(&state->half_written, event) > TICKS_BETWEEN_HALVES)
        forget_variable(self, index, event->time_ns);
    if (half != 0 && (half == state->first_half || state->late_ticks > 0)) {
        report(self, index, event->time_ns);
        return;
    }
    state->half = 1U << event->packet.id;
    state->half_written = *event;
    state->late_ticks = ticks;
}

void swoop_variable_tracer_add(SwoopVariableTracer *self, const SwoopEvent *event)
{
    const SwoopPacket *packet = &event->packet;
    SwoopUnitState *unit = &self->units[packet->id];
    gboolean is_write = packet->kind == SWOOP_PACKET_DATA_WRITE;
    guint32 value = packet->value;
    if (is_write && !swoop_unit_take_write(self->routes.units[packet->id], packet, &value)) {
        forget_unit(self, packet->id, event->time_ns);
        return;
    }
    if (!is_write && unit->is_known && unit->value != value) /* DMA, or another core */
        forget_unit(self, packet->id, unit->sure_ns);
    for (guint i = 0; i < self->routes.variable_count; i++)
        if (self->variables[i].half == 1U << packet->id ||
            ended_last_value(&self->variables[i], event))
            settle_half(self, i);
    *unit = (SwoopUnitState){TRUE, value, event->time_ns};

    for (guint i = 0; i < self->routes.variable_count; i++) {
        const SwoopTracedVariable *variable = &self->routes.variables[i];
        if (!(comparators_of(variable) >> packet->id & 1))
            continue;
        if (is_write && variable->bits > 32)
            take_half(self, i, event);
        else if (is_write || (!self->variables[i].is_known && self->variables[i].half == 0))
            report(self, i, event->time_ns);
    }
}

void swoop_variable_tracer_cut(SwoopVariableTracer *self, const SwoopEvent *event)
{
    for (guint i = 0; i < SWOOP_COMPARATORS; i++)
        forget_unit(self, i, event->time_ns);
}
