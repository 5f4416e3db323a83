#include "elf/code/idle-code.h"

#include "elf/code/call-graph.h"
#include "elf/code/first-argument.h"
#include "elf/image/data.h"
#include "elf/image/image-private.h"

typedef struct {
    const char *signs[4]; /* variables or functions, any of which shows that it is this kernel */
    const char *functions[8];
    const char *loop;        /* idles itself, but its callees start the system */
    const char *helpers[3];  /* called in each turn of the idle loop, and by all of the kernel */
    const char *hook_setter; /* takes a function that the idle loop then calls through a pointer */
} Kernel;

/* Private callees are found from the code, but not in a profile that has only names. */
static const Kernel kernels[] = {
    /* FreeRTOS */
    {{"pxCurrentTCB", "pxCurrentTCBs", "vTaskSwitchContext"},
     {"prvIdleTask", "prvPassiveIdleTask", "prvCheckTasksWaitingTermination",
      "prvGetExpectedIdleTime", "vApplicationIdleHook", "vApplicationPassiveIdleHook",
      "vPortSuppressTicksAndSleep"}},
    /* Zephyr */
    {{"_kernel", "z_thread_entry"},
     {"idle", "arch_cpu_idle", "arch_cpu_atomic_idle", "k_cpu_idle"}},
    /* ThreadX */
    {{"_tx_thread_current_ptr"}, {SWOOP_THREADX_WAIT}},
    /* RTX5 */
    {{"osRtxInfo", "os_Info"}, {"osRtxIdleThread", "os_IdleThread"}},
    /* LiteOS */
    {{"g_losTask", "g_runTask", "g_stLosTask"},
     {"OsIdleTask", "osIdleTask", "ArchEnterSleep", "HalEnterSleep"}},
    /* ChibiOS */
    {{"ch_system", "ch_idle_thread_wa"}, {"__idle_thread", "_idle_thread"}},
    /* RT-Thread */
    {{"rt_current_thread", "_object_container", "rt_object_container"},
     {"rt_thread_idle_entry", "idle_thread_entry", "rt_thread_idle_excute", "rt_defunct_execute",
      "rt_system_power_manager"},
     .hook_setter = "rt_thread_idle_sethook"},
    /* NuttX */
    {{"g_readytorun"}, {"up_idle", "nx_idle_trampoline"}, .loop = "nx_start"},
    /* RIOT */
    {{"sched_active_thread"}, {"sched_arch_idle", "idle_thread", "pm_set_lowest"}},
    /* µC/OS-III */
    {{"OSTCBCurPtr"},
     {"OS_IdleTask", "OSIdleTaskHook", "App_OS_IdleTaskHook"},
     .helpers = {"CPU_SR_Save", "CPU_SR_Restore"}},
};

enum {
    NAMED = 1 << 0,
    IDLE = 1 << 1,
    CALLED_BY_IDLE = 1 << 2,
    HANDLER = 1 << 3,
    CALLED_BY_HANDLER = 1 << 4,
    LOOP = 1 << 5,
    HELPER = 1 << 6,
};

struct SwoopIdleCode {
    const SwoopProgram *program;
    guint8 *flags; /* by function index */
    const SwoopFunction *hook_setter;
    gboolean exists;
    gboolean has_followed_calls;
};

static gboolean has_function(const SwoopProgram *program, const char *name)
{
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        if (g_str_equal(function->name, name))
            return TRUE;
    return FALSE;
}

static gboolean has_kernel(const SwoopProgram *program, const Kernel *kernel)
{
    guint64 address;
    for (const char *const *sign = kernel->signs; *sign != NULL; sign++)
        if (swoop_program_find_symbol(program, *sign, &address, NULL) ||
            has_function(program, *sign))
            return TRUE;
    return FALSE;
}

/* Zephyr's `idle` is global, and an application may have a static function of that name. */
static gboolean is_static_namesake(const SwoopProgram *program, const SwoopFunction *function)
{
    if (function->is_plain)
        return FALSE;
    gint64 offset;
    const SwoopImage *image = swoop_program_image_of(program, function, &offset);
    const SwoopOwner *owner =
        swoop_function_map_entry_at(image->function_map, function->address - offset);
    return owner != NULL && owner->file != NULL;
}

static guint8 role_of(const Kernel *kernel, const char *name)
{
    return g_strv_contains(kernel->functions, name) ? NAMED
           : g_strv_contains(kernel->helpers, name) ? HELPER
           : g_strcmp0(kernel->loop, name) == 0     ? LOOP
                                                    : 0;
}

static void add_kernel(SwoopIdleCode *self, const Kernel *kernel)
{
    gboolean is_present = FALSE;
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(self->program)) {
        if (g_strcmp0(kernel->hook_setter, function->name) == 0)
            self->hook_setter = function;
        guint8 role = role_of(kernel, function->name);
        if (role == 0 || is_static_namesake(self->program, function))
            continue;
        if (!is_present && !has_kernel(self->program, kernel))
            return;
        is_present = TRUE;
        self->exists |= role != HELPER;
        self->flags[function->index] |= role;
    }
}

SwoopIdleCode *swoop_idle_code_new(const SwoopProgram *program)
{
    SwoopIdleCode *self = SWOOP_NEW(SwoopIdleCode, program,
                                    g_new0(guint8, swoop_program_function_count(program) + 1));
    for (gsize i = 0; i < G_N_ELEMENTS(kernels); i++)
        add_kernel(self, &kernels[i]);
    return self;
}

void swoop_idle_code_free(SwoopIdleCode *self)
{
    g_free(self->flags);
    g_free(self);
}

gboolean swoop_idle_code_exists(const SwoopIdleCode *self)
{
    return self->exists;
}

/* Calls are not followed until the first sample, by when a board has shown its vector table. */
static guint8 flags_of(SwoopIdleCode *self, const SwoopFunction *function)
{
    if (self->has_followed_calls)
        return self->flags[function->index];
    self->has_followed_calls = TRUE;
    for (guint i = 0; i < swoop_program_function_count(self->program); i++)
        self->flags[i] |= swoop_program_function(self->program, i)->isr ? HANDLER : 0;

    if (self->hook_setter != NULL) {
        g_autoptr(GPtrArray) hooks = swoop_functions_passed_to(self->program, self->hook_setter);
        SWOOP_FOR_POINTERS (const SwoopFunction, hook, hooks)
            self->flags[hook->index] |= NAMED;
    }

    g_autoptr(SwoopCallGraph) graph = swoop_call_graph_new(self->program);
    swoop_call_graph_spread(graph, SWOOP_CALLEES_PRIVATE, self->flags, NAMED, IDLE);
    swoop_call_graph_spread(graph, SWOOP_CALLEES_ALL, self->flags, NAMED, CALLED_BY_IDLE);
    /* An idle loop that is not known may call anything that handlers share with other code. */
    swoop_call_graph_spread(graph, self->exists ? SWOOP_CALLEES_ALL : SWOOP_CALLEES_PRIVATE,
                            self->flags, HANDLER, CALLED_BY_HANDLER);
    return self->flags[function->index];
}

gboolean swoop_idle_code_has(SwoopIdleCode *self, const SwoopFunction *function)
{
    return self->exists && function != NULL && flags_of(self, function) & (IDLE | LOOP);
}

gboolean swoop_idle_code_shares(SwoopIdleCode *self, const SwoopFunction *function)
{
    return self->exists && function != NULL && self->flags[function->index] & HELPER;
}

gboolean swoop_idle_code_fits_thread(SwoopIdleCode *self, const SwoopFunction *function)
{
    if (function == NULL || swoop_idle_code_shares(self, function))
        return TRUE;
    guint8 flags = flags_of(self, function);
    return !function->isr && !(flags & CALLED_BY_HANDLER) &&
           (!self->exists || flags & (CALLED_BY_IDLE | LOOP));
}

/* RIOT has the stack only if it has the thread. */
gboolean swoop_kernel_idles_in_last_thread(const SwoopProgram *program)
{
    guint64 address;
    return swoop_program_find_symbol(program, "sched_active_thread", &address, NULL) &&
           !swoop_program_find_symbol(program, "idle_stack", &address, NULL);
}

gboolean swoop_handler_idles(const SwoopProgram *program, const SwoopFunction *handler)
{
    guint64 address;
    if (g_str_equal(handler->name, "isr_pendsv"))
        return swoop_kernel_idles_in_last_thread(program);
    return swoop_program_find_symbol(program, SWOOP_THREADX_WAIT, &address, NULL) &&
           address - handler->address < handler->size;
}
