/* Each short loop is simulated for a few rounds, tracking only where each value comes from. It is a
 * wait if its exit depends on a polled value alone, and nothing but a count of the rounds passes
 * from one round to the next. */
#include "elf/code/wait-loops.h"

#include <string.h>

#include "elf/code/disasm.h"

#define LARGEST_FUNCTION 65536
#define LARGEST_GETTER 64
#define LONGEST_LOOP 32 /* instructions; Clang unrolls a wait four times */
#define ROUNDS 4
#define MOST_CELLS 48
#define FLAGS "flags"

enum {
    POLLED = 1 << 0,  /* read from memory other than the stack */
    CARRIED = 1 << 1, /* worked out from an earlier round's value */
};

/* A register, the flags or a stack slot that the loop writes. Any other is constant. */
typedef struct {
    char name[24];
    guint origin;
} Cell;

typedef struct {
    const SwoopProgram *program;
    SwoopWaitLoop loop;
    SwoopListing *getter;
    Cell cells[MOST_CELLS];
    guint cell_count;

    gboolean in_getter;
    gboolean has_frame_pointer; /* of the function that is being run */
    guint conditionals;         /* the instructions that remain of an IT block */
    guint decided_by;           /* the origins of the getter's conditions */
    gboolean polls;
    gboolean works;
} Machine;

static gboolean is_among(const char *word, const char *list)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return strstr(list, spaced) != NULL;
}

static Cell *find_cell(Machine *self, const char *name)
{
    for (guint i = 0; i < self->cell_count; i++)
        if (g_str_equal(self->cells[i].name, name))
            return &self->cells[i];
    return NULL;
}

static guint origin_of(Machine *self, const char *name)
{
    const Cell *cell = find_cell(self, name);
    return cell != NULL ? cell->origin : 0;
}

static void set_origin(Machine *self, const char *name, guint origin)
{
    Cell *cell = find_cell(self, name);
    if (cell == NULL && self->cell_count == MOST_CELLS) {
        self->works = TRUE;
        return;
    }
    if (cell == NULL) {
        cell = &self->cells[self->cell_count++];
        g_strlcpy(cell->name, name, sizeof cell->name);
    }
    cell->origin = origin;
}

static guint origin_of_all(Machine *self, char **operands)
{
    guint origin = 0;
    for (; *operands != NULL; operands++)
        origin |= origin_of(self, *operands);
    return origin;
}

static gboolean is_frame_register(const Machine *self, const char *name)
{
    return g_str_equal(name, "sp") || (self->has_frame_pointer && g_str_equal(name, "r7"));
}

static void transfer(Machine *self, const SwoopInstruction *item, char **operands, gboolean loads)
{
    const char *address = strchr(item->operands, '[');
    if (address == NULL || !g_str_has_suffix(address, "]")) { /* it moves its base on */
        self->works = TRUE;
        return;
    }
    guint base = origin_of_all(self, operands + 1);
    self->works |= (base & CARRIED) != 0;
    g_autofree char *slot = g_strconcat(self->in_getter ? "getter" : "", address, NULL);
    gboolean on_stack = is_frame_register(self, operands[1]);
    if (loads)
        set_origin(self, operands[0],
                   on_stack                         ? origin_of(self, slot)
                   : g_str_equal(operands[1], "pc") ? 0
                                                    : base | POLLED);
    else if (on_stack)
        set_origin(self, slot, origin_of(self, operands[0]));
    else
        self->works = TRUE;
}

static void compute(Machine *self, const char *name, char **operands, guint condition)
{
    g_autofree char *stem = g_strndup(name, strlen(name) - g_str_has_suffix(name, "s"));
    gboolean copies = is_among(stem, " mov movw mvn uxtb uxth sxtb sxth clz ");
    if (!copies &&
        !is_among(stem, " movt add sub rsb adc sbc and orr eor bic lsl lsr asr ubfx mul ")) {
        self->works = TRUE;
        return;
    }
    if (is_frame_register(self, operands[0]))
        return;
    guint count = g_strv_length(operands);
    guint origin = condition | origin_of_all(self, operands + (copies || count > 2));
    gboolean counts = is_among(stem, " add sub ") && count <= 3 && operands[count - 1][0] == '#';
    self->works |= origin & CARRIED && !copies && !counts;
    set_origin(self, operands[0], origin);
    if (!g_str_equal(stem, name))
        set_origin(self, FLAGS, origin);
}

static void branch(Machine *self, const SwoopInstruction *item, guint origin)
{
    if (self->in_getter) {
        self->decided_by |= origin;
        self->works |= item->target <= item->address || item->target_function != self->loop.getter;
    } else if (item->address == self->loop.branch ||
               !swoop_wait_loop_holds(&self->loop, item->target)) {
        self->polls |= origin == POLLED;
    }
}

static char **split_operands(const char *text)
{
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    g_auto(GStrv) words = g_strsplit_set(text, " ,[]", -1);
    for (char **word = words; *word != NULL; word++)
        if (**word != '\0')
            g_strv_builder_add(operands, *word);
    return g_strv_builder_end(operands);
}

/* Any instruction but a call. */
static void step(Machine *self, const SwoopInstruction *item)
{
    gsize length = strcspn(item->mnemonic, ".");
    gboolean conditional = self->conditionals > 0 && length > 2;
    self->conditionals -= conditional;
    g_autofree char *name = g_strndup(item->mnemonic, length - (conditional ? 2 : 0));
    g_auto(GStrv) operands = split_operands(item->operands);
    guint flags = origin_of(self, FLAGS);

    if (is_among(name, " nop yield dmb dsb isb cpsid cpsie ") ||
        (self->in_getter && is_among(name, " push pop bx ")))
        return;
    if (g_str_has_prefix(name, "it"))
        self->conditionals = strlen(name) - 1;
    else if (item->has_target && !g_str_has_prefix(name, "cb"))
        branch(self, item, g_str_equal(name, "b") && !conditional ? 0 : flags);
    else if (g_strv_length(operands) < 2)
        self->works = TRUE;
    else if (item->has_target)
        branch(self, item, origin_of(self, operands[0]));
    else if (is_among(name, " cmp cmn tst teq "))
        set_origin(self, FLAGS, origin_of_all(self, operands));
    else if (is_among(name, " ldr ldrb ldrh ldrsb ldrsh lda ldab ldah str strb strh "))
        transfer(self, item, operands, name[0] == 'l');
    else
        compute(self, name, operands, conditional ? flags : 0);
}

static gboolean has_frame_pointer(const SwoopListing *listing)
{
    for (guint i = 0; i < MIN(listing->count, 4); i++)
        if (g_str_has_prefix(listing->instructions[i].operands, "r7, sp"))
            return TRUE;
    return FALSE;
}

static void call(Machine *self, const SwoopInstruction *item)
{
    const SwoopFunction *callee = item->target_function;
    if (self->loop.getter == NULL && callee != NULL && callee->size <= LARGEST_GETTER) {
        self->loop.getter = callee;
        self->getter = swoop_disassemble(self->program, callee, NULL);
    }
    if (self->getter == NULL || callee != self->loop.getter) {
        self->works = TRUE;
        return;
    }
    gboolean had_frame_pointer = self->has_frame_pointer;
    self->has_frame_pointer = has_frame_pointer(self->getter);
    self->in_getter = TRUE;
    self->decided_by = 0;
    for (guint i = 0; i < self->getter->count; i++)
        if (self->getter->instructions[i].kind != SWOOP_INSTRUCTION_DATA)
            step(self, &self->getter->instructions[i]);
    set_origin(self, "r0", origin_of(self, "r0") | self->decided_by);
    self->in_getter = FALSE;
    self->has_frame_pointer = had_frame_pointer;
}

static gboolean leaves(const Machine *self, const SwoopInstruction *item)
{
    if (item->has_target)
        return is_among(item->mnemonic, " b b.w ") &&
               !swoop_wait_loop_holds(&self->loop, item->target);
    return g_str_has_prefix(item->mnemonic, "bx") ||
           (g_str_has_prefix(item->mnemonic, "pop") && strstr(item->operands, "pc") != NULL);
}

/* Compilers put what follows a loop in its midst, behind a condition: in an IT block, or under a
 * branch. Returns the last instruction of that, or NULL if `item` is no such condition. */
static const SwoopInstruction *find_exit(const Machine *self, const SwoopInstruction *item,
                                         const SwoopInstruction *last)
{
    const SwoopInstruction *end = item;
    if (g_str_has_prefix(item->mnemonic, "it") && strchr(item->mnemonic, 'e') == NULL)
        end += MIN((gssize)strlen(item->mnemonic) - 1, last - item);
    else if (item->has_target && !is_among(item->mnemonic, " b b.w bl ") &&
             item->target <= last->address)
        while (end < last && end[1].address < item->target)
            end++;
    return end > item && leaves(self, end) ? end : NULL;
}

static void run_round(Machine *self, const SwoopInstruction *first, const SwoopInstruction *last)
{
    self->polls = self->works = FALSE;
    for (const SwoopInstruction *item = first; item <= last; item++) {
        const SwoopInstruction *end = find_exit(self, item, last);
        if (end == NULL) {
            (g_str_equal(item->mnemonic, "bl") ? call : step)(self, item);
            continue;
        }
        g_auto(GStrv) operands = split_operands(item->operands);
        gboolean tests_register = g_str_has_prefix(item->mnemonic, "cb");
        self->polls |= origin_of(self, tests_register ? operands[0] : FLAGS) == POLLED;
        item = end;
    }
}

/* After the first round, all that it wrote counts as carried. What is really worked out afresh
 * loses that in the next rounds, so the last one decides. */
static gboolean is_wait(Machine *self, const SwoopInstruction *first, const SwoopInstruction *last)
{
    for (guint round = 0; round < ROUNDS; round++) {
        run_round(self, first, last);
        for (guint i = 0; round == 0 && i < self->cell_count; i++)
            self->cells[i].origin = CARRIED;
    }
    g_clear_pointer(&self->getter, swoop_listing_free);
    return self->polls && !self->works;
}

/* Firmware that does all its work in handlers ends main() so. Elsewhere it means a failure. */
static gboolean is_end_of_main(const SwoopFunction *function, const SwoopInstruction *first,
                               const SwoopInstruction *last)
{
    while (first < last && g_str_has_prefix(first->mnemonic, "nop"))
        first++;
    return first == last && is_among(last->mnemonic, " b b.w ") &&
           g_str_equal(function->name, "main");
}

static void add_loop(GArray *loops, SwoopWaitLoop loop)
{
    while (loops->len > 0) {
        const SwoopWaitLoop *earlier = &g_array_index(loops, SwoopWaitLoop, loops->len - 1);
        if (earlier->branch < loop.start)
            break;
        loop.start = MIN(loop.start, earlier->start);
        g_array_set_size(loops, loops->len - 1);
    }
    g_array_append_val(loops, loop);
}

GArray *swoop_find_wait_loops(const SwoopProgram *program, const SwoopFunction *function)
{
    GArray *loops = g_array_new(FALSE, FALSE, sizeof(SwoopWaitLoop));
    g_autoptr(SwoopListing) listing =
        function->size <= LARGEST_FUNCTION ? swoop_disassemble(program, function, NULL) : NULL;
    for (guint i = 0; listing != NULL && i < listing->count; i++) {
        const SwoopInstruction *last = &listing->instructions[i], *first = last;
        if (!last->has_target || g_str_equal(last->mnemonic, "bl"))
            continue;
        while (first > listing->instructions && first->address > last->target &&
               last - first < LONGEST_LOOP)
            first--;
        if (first->address != last->target)
            continue;
        Machine machine = {program,
                           {first->address, last->address},
                           .has_frame_pointer = has_frame_pointer(listing)};
        if (is_end_of_main(function, first, last) || is_wait(&machine, first, last))
            add_loop(loops, machine.loop);
    }
    return loops;
}
