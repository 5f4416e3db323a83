#include "elf/code/idle-code.h"

#include "elf/code/call-graph.h"
#include "elf/image/data.h"
#include "elf/image/image-private.h"

typedef struct {
    const char *signs[4]; /* variables or functions, any of which shows that it is this kernel */
    const char *functions[8];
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
};

enum {
    NAMED = 1 << 0,
    IDLE = 1 << 1,
    CALLED_BY_IDLE = 1 << 2,
    HANDLER = 1 << 3,
    CALLED_BY_HANDLER = 1 << 4,
};

struct SwoopIdleCode {
    const SwoopProgram *program;
    guint8 *flags; /* by function index */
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

static void add_kernel(SwoopIdleCode *self, const Kernel *kernel)
{
    gboolean is_present = FALSE;
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(self->program)) {
        if (!g_strv_contains(kernel->functions, function->name) ||
            is_static_namesake(self->program, function))
            continue;
        if (!is_present && !has_kernel(self->program, kernel))
            return;
        self->exists = is_present = TRUE;
        self->flags[function->index] |= NAMED;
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
    return self->exists && function != NULL && flags_of(self, function) & IDLE;
}

gboolean swoop_idle_code_fits_thread(SwoopIdleCode *self, const SwoopFunction *function)
{
    if (function == NULL)
        return TRUE;
    guint8 flags = flags_of(self, function);
    return !function->isr && !(flags & CALLED_BY_HANDLER) &&
           (!self->exists || flags & CALLED_BY_IDLE);
}

gboolean swoop_handler_idles(const SwoopProgram *program, const SwoopFunction *handler)
{
    guint64 address;
    return swoop_program_find_symbol(program, SWOOP_THREADX_WAIT, &address, NULL) &&
           address - handler->address < handler->size;
}
