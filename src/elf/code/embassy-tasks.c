#include "elf/code/embassy-tasks.h"

#include <string.h>

#include "elf/code/call-graph.h"

#define STORAGE "embassy_executor::raw::TaskStorage<"

/* The `task` macro makes `async fn NAME` into __NAME_task, or a function inside that. The future is
 * its closure. */
#define FUTURE_OF_MACRO "::__(\\w+)_task::(?:__\\w+::)?\\{"
#define FUTURE_BY_HAND "(\\w+)::\\{(?:closure#0\\}>>::poll|async_fn_env#0\\}>)$"
#define MAIN_TASK "__embassy_main"

enum {
    POLL = 1 << 0,
    PRIVATE = 1 << 1
};

struct SwoopEmbassyTasks {
    const SwoopProgram *program;
    GPtrArray *tasks;
    const SwoopEmbassyTask **owners; /* by function index */
};

/* Rust's v0 mangling gives <TaskStorage<FUTURE>>::poll. The legacy one gives TaskStorage<F>::poll,
 * to which DWARF adds <FUTURE>. */
static gboolean is_poll(const SwoopFunction *function)
{
    const char *name = function->name + (function->name[0] == '<');
    return g_str_has_prefix(name, STORAGE) &&
           (g_str_has_suffix(name, ">::poll") || g_str_has_prefix(name, STORAGE "F>::poll<"));
}

gboolean swoop_program_has_embassy_tasks(const SwoopProgram *program)
{
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        if (is_poll(function))
            return TRUE;
    return FALSE;
}

static char *name_in(const GRegex *future, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(future, text, 0, &match))
        return NULL;
    g_autofree char *name = g_match_info_fetch(match, 1);
    return g_strdup(g_str_equal(name, MAIN_TASK) ? "main" : name);
}

/* Without DWARF, only the callee that holds its code names the future of a legacy symbol. */
static char *find_name(const SwoopEmbassyTasks *self, const SwoopEmbassyTask *task)
{
    g_autoptr(GRegex) of_macro = g_regex_new(FUTURE_OF_MACRO, 0, 0, NULL);
    g_autoptr(GRegex) by_hand = g_regex_new(FUTURE_BY_HAND, 0, 0, NULL);
    char *name = name_in(of_macro, task->poll->name);
    if (name == NULL)
        name = name_in(by_hand, task->poll->name);
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(self->program))
        if (name == NULL && self->owners[function->index] == task)
            name = name_in(of_macro, function->name);
    return name;
}

static void add_task(SwoopEmbassyTasks *self, const SwoopCallGraph *graph,
                     const SwoopFunction *poll)
{
    SwoopEmbassyTask *task = SWOOP_NEW(SwoopEmbassyTask, poll);
    g_ptr_array_add(self->tasks, task);
    guint count = swoop_program_function_count(self->program);
    g_autofree guint8 *flags = g_new0(guint8, count + 1);
    flags[poll->index] = POLL;
    swoop_call_graph_spread(graph, SWOOP_CALLEES_PRIVATE, flags, POLL, PRIVATE);
    for (guint i = 0; i < count; i++)
        if (flags[i] & PRIVATE)
            self->owners[i] = task;
    task->name = find_name(self, task);
}

static void task_free(gpointer task)
{
    g_free(((SwoopEmbassyTask *)task)->name);
    g_free(task);
}

SwoopEmbassyTasks *swoop_embassy_tasks_new(const SwoopProgram *program)
{
    SwoopEmbassyTasks *self =
        SWOOP_NEW(SwoopEmbassyTasks, program, g_ptr_array_new_with_free_func(task_free),
                  g_new0(const SwoopEmbassyTask *, swoop_program_function_count(program) + 1));
    g_autoptr(SwoopCallGraph) graph = swoop_call_graph_new(program);
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        if (is_poll(function))
            add_task(self, graph, function);
    return self;
}

void swoop_embassy_tasks_free(SwoopEmbassyTasks *self)
{
    g_ptr_array_unref(self->tasks);
    g_free(self->owners);
    g_free(self);
}

const SwoopEmbassyTask *swoop_embassy_task_at(const SwoopEmbassyTasks *self, guint64 address)
{
    const SwoopFunction *function =
        swoop_program_function_at(self->program, swoop_program_unalias(self->program, address));
    return function != NULL ? self->owners[function->index] : NULL;
}
