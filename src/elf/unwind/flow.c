#include "elf/unwind/flow.h"

#include "elf/code/thumb.h"
#include "elf/unwind/flow-state.h"

#define LARGEST_FUNCTION (256 * 1024)
#define MOST_ATTEMPTS 16
#define NOWHERE G_MAXUINT

/* One halfword of the function. */
typedef struct {
    SwoopFlowState state;
    guint assumed_at; /* if it was reached only by assuming that a call returns: where to */
    guint reached : 1;
    guint covered : 1; /* by an instruction that was reached, or by its table */
    guint conditional : 1;
    guint is_data : 1;
    guint no_return : 1; /* the call before it has turned out not to come back */
} Cell;

typedef struct {
    guint at;
    guint assumed_at;
    SwoopFlowState state;
} Edge;

typedef struct {
    const SwoopImage *image;
    guint64 start;
    const guint8 *bytes;
    Cell *cells;
    guint count;
    GArray *edges;   /* certain ones, which go first */
    GArray *returns; /* from calls */
    SwoopFlowState at_switch;
    guint switches; /* computed jumps with different frames */
    gboolean failed, try_again;
} Flow;

static guint16 halfword(const Flow *self, guint at)
{
    return at < self->count ? swoop_le16(self->bytes + 2 * at) : 0;
}

/* Moves `at` past the instruction. */
static SwoopEffect decode(const Flow *self, guint *at)
{
    guint16 first = halfword(self, *at), second = halfword(self, *at + 1);
    *at += swoop_thumb_size(first) / 2;
    return swoop_thumb_effect(first, second);
}

static void add_edge(Flow *self, GArray *list, Edge edge)
{
    if (edge.at < self->count && !self->cells[edge.at].is_data)
        g_array_append_val(list, edge);
}

static void go_to(Flow *self, guint at, const SwoopFlowState *state)
{
    add_edge(self, self->edges, (Edge){at, NOWHERE, *state});
}

static void cover(Flow *self, guint from, guint to)
{
    for (guint at = from; at < MIN(to, self->count); at++)
        self->cells[at].covered = TRUE;
}

/* Nothing states the table's length, but it ends before its nearest case. */
static void follow_table(Flow *self, guint table, guint entry_bytes, const SwoopFlowState *state)
{
    guint end = self->count;
    for (guint byte = 2 * table; byte + entry_bytes <= 2 * end; byte += entry_bytes) {
        guint target = table + swoop_read_number(self->bytes + byte, entry_bytes, FALSE);
        cover(self, byte / 2, byte / 2 + 1);
        if (2 * target <= byte) /* padding */
            break;
        end = MIN(end, target);
        go_to(self, target, state);
    }
}

static void note_switch(Flow *self, const SwoopFlowState *state)
{
    if (self->switches > 0 && swoop_flow_state_meet(&self->at_switch, state))
        return;
    self->at_switch = *state;
    self->switches++;
}

static void follow_call(Flow *self, guint at, guint next, gint32 distance, SwoopFlowState *state)
{
    guint64 address = self->start + 2 * (guint64)at + distance;
    const SwoopOwner *callee = swoop_function_map_entry_at(self->image->function_map, address);
    if (callee != NULL && g_str_has_prefix(callee->function.symbol, "__gnu_thumb1_case_")) {
        note_switch(self, state);
        return;
    }
    if (distance != 0 && callee == NULL) /* Armv6-M's long branch, or a local subroutine */
        go_to(self, at + distance / 2, state);
    if (next < self->count && !self->cells[next].no_return)
        add_edge(self, self->returns, (Edge){next, next, *state});
}

static gboolean leaves(const SwoopEffect *effect)
{
    return effect->kind == SWOOP_EFFECT_LEAVE || effect->kind == SWOOP_EFFECT_BRANCH ||
           effect->kind == SWOOP_EFFECT_TABLE || effect->kind == SWOOP_EFFECT_COMPUTED ||
           (effect->kind == SWOOP_EFFECT_POP && effect->registers >> SWOOP_PC);
}

/* Follows where an instruction leads, other than on to the next. */
static void follow_jump(Flow *self, guint at, guint next, const SwoopEffect *effect,
                        SwoopFlowState *state)
{
    if (effect->kind == SWOOP_EFFECT_BRANCH || effect->kind == SWOOP_EFFECT_BRANCH_IF)
        go_to(self, at + effect->amount / 2, state);
    else if (effect->kind == SWOOP_EFFECT_TABLE)
        follow_table(self, next, effect->amount, state);
    else if (effect->kind == SWOOP_EFFECT_COMPUTED)
        note_switch(self, state);
    else if (effect->kind == SWOOP_EFFECT_CALL)
        follow_call(self, at, next, effect->amount, state);
}

static gboolean same_frame(const SwoopFlowState *a, const SwoopFlowState *b)
{
    return a->sp == b->sp && a->sp_known == b->sp_known;
}

/* An IT block that ends in a jump may take the frame down on its way. The code behind it is then
 * reached only if none of that was done. */
static void follow_block(Flow *self, guint at, guint length, const SwoopFlowState *before)
{
    SwoopFlowState state = *before;
    SwoopEffect effect = {0};
    for (guint i = 0, next = at; i < length && at < self->count; i++, at = next) {
        Cell *cell = &self->cells[at];
        cell->state = state;
        cell->reached = TRUE;
        cell->conditional = !same_frame(&state, before);
        effect = decode(self, &next);
        cover(self, at, next);
        swoop_flow_state_apply(&state, &effect);
        follow_jump(self, at, next, &effect, &state);
    }
    if (!leaves(&effect) && !swoop_flow_state_meet(&state, before))
        swoop_flow_state_apply(&state, &(SwoopEffect){SWOOP_EFFECT_LOSE_SP});
    go_to(self, at, leaves(&effect) ? before : &state);
}

/* Returns whether the state at the edge's end changed. Where two paths bring different frames, one
 * of them ran on from a call that never returns. */
static gboolean arrive(Flow *self, const Edge *edge)
{
    Cell *cell = &self->cells[edge->at];
    if (!cell->reached) {
        cell->state = edge->state;
        cell->assumed_at = edge->assumed_at;
        cell->reached = TRUE;
        return TRUE;
    }
    SwoopFlowState before = cell->state;
    if (swoop_flow_state_meet(&cell->state, &edge->state))
        return !swoop_flow_state_equal(&before, &cell->state);
    if (edge->assumed_at != NOWHERE)
        return FALSE;
    self->failed = TRUE;
    self->try_again = cell->assumed_at != NOWHERE;
    if (self->try_again)
        self->cells[cell->assumed_at].no_return = TRUE;
    return FALSE;
}

static void visit(Flow *self, Edge edge)
{
    if (!arrive(self, &edge))
        return;
    guint next = edge.at;
    SwoopEffect effect = decode(self, &next);
    SwoopFlowState state = self->cells[edge.at].state;
    cover(self, edge.at, next);
    swoop_flow_state_apply(&state, &effect);
    follow_jump(self, edge.at, next, &effect, &state);
    if (effect.kind == SWOOP_EFFECT_IT)
        follow_block(self, next, effect.amount, &state);
    else if (effect.kind == SWOOP_EFFECT_PADDING)
        add_edge(self, self->edges, (Edge){next, edge.assumed_at, state});
    else if (effect.kind != SWOOP_EFFECT_CALL && !leaves(&effect))
        go_to(self, next, &state);
}

static void drain(Flow *self)
{
    while (!self->failed && self->edges->len + self->returns->len > 0) {
        GArray *list = self->edges->len > 0 ? self->edges : self->returns;
        Edge edge = g_array_index(list, Edge, list->len - 1);
        g_array_set_size(list, list->len - 1);
        visit(self, edge);
    }
}

static void attempt(Flow *self)
{
    for (guint at = 0; at < self->count; at++) {
        Cell *cell = &self->cells[at];
        *cell =
            (Cell){.assumed_at = NOWHERE, .is_data = cell->is_data, .no_return = cell->no_return};
    }
    g_array_set_size(self->edges, 0);
    g_array_set_size(self->returns, 0);
    self->failed = self->try_again = FALSE;
    self->switches = 0;
    go_to(self, 0, &SWOOP_FLOW_ENTRY);
    drain(self);

    /* The code that nothing has led to is the cases of the switch. */
    for (guint at = 0, next; self->switches == 1 && !self->failed && at < self->count; at = next) {
        next = at;
        if (self->cells[at].covered || self->cells[at].is_data) {
            next++;
        } else if (decode(self, &next).kind != SWOOP_EFFECT_PADDING) {
            go_to(self, at, &self->at_switch);
            drain(self);
        }
    }
}

static void mark_data(Flow *self)
{
    const SwoopObject *named = self->image->named;
    guint index = swoop_object_first_symbol(named, self->start);
    gboolean is_data = FALSE;
    for (guint at = 0; at < self->count; at++) {
        is_data = swoop_object_follow_marks(named, &index, self->start + 2 * (guint64)at, is_data);
        self->cells[at].is_data = is_data && at > 0;
    }
}

SwoopFlowResult swoop_flow_find_rule(const SwoopImage *image, const SwoopFunction *function,
                                     guint64 address, SwoopUnwindRule *rule)
{
    const guint8 *bytes =
        swoop_function_map_bytes(image->function_map, function->address, function->size);
    guint64 at = (address - function->address) / 2;
    if (function->is_section || function->size > LARGEST_FUNCTION || at >= function->size / 2 ||
        bytes == NULL)
        return SWOOP_FLOW_UNKNOWN;

    g_autofree Cell *cells = g_new0(Cell, function->size / 2);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    g_autoptr(GArray) returns = g_array_new(FALSE, FALSE, sizeof(Edge));
    Flow self = {image,   function->address, bytes, cells, function->size / 2, edges,
                 returns, .try_again = TRUE};
    mark_data(&self);
    for (guint i = 0; i < MOST_ATTEMPTS && self.try_again; i++)
        attempt(&self);

    Cell *cell = &cells[at];
    if (self.failed || !cell->reached)
        return SWOOP_FLOW_UNKNOWN;
    if (cell->conditional)
        return SWOOP_FLOW_UNCERTAIN;
    SwoopEffect effect = decode(&self, &(guint){at});
    swoop_flow_state_foresee(&cell->state, &effect);
    return swoop_flow_state_rule(&cell->state, rule);
}
