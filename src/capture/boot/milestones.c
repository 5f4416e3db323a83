#include "capture/boot/milestones.h"

#include "target/coresight/trace.h"
#include "target/registers.h"

/* The first that the firmware has counts, so a wrapper comes after the kernels that it wraps. */
static const char *const scheduler_starts[] = {
    "vTaskStartScheduler",       /* FreeRTOS */
    "bg_thread_main",            /* Zephyr's first thread; the switch to it is inlined */
    "_tx_thread_schedule",       /* ThreadX */
    "svcRtxKernelStart",         /* RTX5 */
    "LOS_Start",                 /* LiteOS-M */
    "OsStart",                   /* LiteOS */
    "chSysInit",                 /* ChibiOS, whose main becomes a thread there */
    "rt_system_scheduler_start", /* RT-Thread */
    "nx_bringup",                /* NuttX, which starts its first tasks there */
    "OSStart",                   /* µC/OS-III */
    "cpu_switch_context_exit",   /* RIOT */
    "osKernelStart",             /* any other CMSIS-RTOS, or an RTX5 that inlined its own */
};

/* A boot loader and its application may each have one. Returns whether there is any. */
static gboolean add_all(SwoopMilestones *self, const SwoopProgram *program, SwoopMarkKind kind,
                        const char *name)
{
    guint count = self->count;
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        if (self->count < SWOOP_MOST_MILESTONES && !function->is_section &&
            g_str_equal(function->symbol, name))
            self->list[self->count++] = (SwoopMilestone){kind, name, function};
    return self->count > count;
}

SwoopMilestones swoop_milestones_find(const SwoopProgram *program)
{
    SwoopMilestones self = {0};
    add_all(&self, program, SWOOP_MARK_MAIN, "main");
    for (gsize i = 0; i < G_N_ELEMENTS(scheduler_starts); i++)
        if (add_all(&self, program, SWOOP_MARK_SCHEDULER, scheduler_starts[i]))
            break;
    return self;
}

/* Debuggers hand out watchpoints from the first comparator, so this starts at the last. */
gboolean swoop_milestones_arm(SwoopMilestones *self, SwoopCore *core, GError **error)
{
    SwoopFreeComparators free;
    if (!swoop_comparators_find_free(core, &free, error))
        return FALSE;
    guint usable = PART_IS_V8(core->part) ? free.for_code : free.for_data;
    for (guint n = SWOOP_TRACING_COMPARATORS, armed = 0; n-- > 0 && armed < self->count;) {
        if (!(usable & 1U << n))
            continue;
        SwoopMilestone *milestone = &self->list[armed++];
        gboolean works;
        milestone->match = swoop_match_quietly(core, milestone->function->address);
        if (!swoop_trace_unlock_dwt(core, error) ||
            !swoop_comparator_set(core, n, milestone->match, &works, error))
            return FALSE;
        milestone->flag = works ? DWT_FUNCTION(n) : 0;
    }
    return TRUE;
}

static gboolean is_awaited(const SwoopMilestone *milestone)
{
    return milestone->flag != 0 && !milestone->reached;
}

gboolean swoop_milestones_are_awaited(const SwoopMilestones *self)
{
    return swoop_milestones_ask(self, (SwoopAccess[SWOOP_MOST_MILESTONES]){0}) > 0;
}

guint swoop_milestones_ask(const SwoopMilestones *self, SwoopAccess *reads)
{
    guint count = 0;
    for (guint i = 0; i < self->count; i++)
        if (is_awaited(&self->list[i]))
            reads[count++] = (SwoopAccess){SWOOP_ACCESS_READ, self->list[i].flag};
    return count;
}

static gboolean has_sample(const SwoopBurst *burst, const SwoopFunction *function)
{
    for (guint i = 0; i < burst->count; i++)
        if (burst->pcs[i] - function->address < function->size)
            return TRUE;
    return FALSE;
}

gboolean swoop_milestones_heed(SwoopMilestones *self, const SwoopBootMarks *marks,
                               const SwoopAccess *reads, SwoopBracket when, const SwoopBurst *burst)
{
    gboolean any = FALSE;
    for (guint i = 0; i < self->count; i++) {
        SwoopMilestone *milestone = &self->list[i];
        guint32 word = is_awaited(milestone) ? reads++->value : 0;
        if (milestone->reached)
            continue;
        if ((word & milestone->match.mask) != milestone->match.function)
            milestone->flag = 0; /* the firmware has taken the comparator */
        gboolean matched = milestone->flag != 0 && word & DWT_FUNCTION_MATCHED;
        gboolean sampled = has_sample(burst, milestone->function);
        if (!matched && !sampled) {
            milestone->not_before_us = milestone->flag != 0 ? when.from_us : 0;
            continue;
        }

        /* A comparator that has missed the function says nothing of the time before either. */
        SwoopBracket first = {MAX(matched ? milestone->not_before_us : 0, marks->zero_us),
                              sampled ? burst->ended_us : when.until_us};
        SwoopMoment moment = {milestone->kind};
        g_strlcpy(moment.function, milestone->name, sizeof moment.function);
        swoop_boot_marks_add(marks, moment, first, swoop_bracket_middle(first));
        milestone->reached = any = TRUE;
    }
    return any;
}
