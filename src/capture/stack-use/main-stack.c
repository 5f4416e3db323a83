#include "capture/stack-use/main-stack.h"

#include "capture/stack-use/stack-layout.h"
#include "elf/image/data.h"

#define LEAST_BYTES 32
#define MOST_BYTES (16U << 20)

/* These kernels start on another stack, and then move the handlers to this one. */
static const struct {
    const char *array, *fill_option;
    gboolean is_cleared;
} handler_stacks[] = {
    {"z_interrupt_stacks", "CONFIG_INIT_STACKS=y"},
    {"g_intstackalloc", "CONFIG_STACK_COLORATION=y"}, /* NuttX */
    {"OSCfg_ISRStk", .is_cleared = TRUE},             /* µC/OS-III */
};

/* pico-sdk's __StackLimit is the end of its heap, so its __StackBottom comes first. */
static const struct {
    const char *low, *size, *fill_option;
} conventions[] = {
    {"__StackBottom"},
    {"__StackLimit"}, /* CMSIS and nRF */
    {"__stack_limit"},
    {"__main_stack_base__"},
    {"_stack_end", .fill_option = "cortex-m-rt's feature paint-stack"},
    {"_sstack"},
    {"__stack_start__"},
    {.size = "_Min_Stack_Size"}, /* CubeMX */
};

static gboolean is_stack(guint32 low, guint32 high)
{
    return low != 0 && low < high && high - low >= LEAST_BYTES && high - low <= MOST_BYTES;
}

static gboolean has_heap(const SwoopProgram *program)
{
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        if (g_strv_contains((const char *[]){"_sbrk", "_sbrk_r", "sbrk", NULL}, function->name))
            return TRUE;
    return FALSE;
}

/* Without a heap that grows towards it, the stack has all the room down to the variables. */
static guint32 end_of_variables(const SwoopProgram *program, guint32 high)
{
    g_autoptr(GArray) ram = swoop_program_ram(program);
    guint64 end = 0, start = 0, size = 0;
    const char *array = swoop_program_variable_at(program, high - 1, &start);
    if (array != NULL) /* the stack is itself a variable */
        return swoop_program_find_symbol(program, array, &end, &size) && start + size == high
                   ? start
                   : 0;
    SWOOP_FOR_ARRAY (const SwoopExtent, extent, ram)
        if (extent->address < high)
            end = MAX(end, extent->address + extent->size);
    return end < high && !has_heap(program) ? end : 0;
}

SwoopMainStack swoop_main_stack_find(const SwoopProgram *program)
{
    for (gsize i = 0; i < G_N_ELEMENTS(handler_stacks); i++) {
        guint64 address, size;
        if (swoop_program_find_symbol(program, handler_stacks[i].array, &address, &size) &&
            is_stack(address, address + size))
            return (SwoopMainStack){address, address + size, handler_stacks[i].fill_option,
                                    handler_stacks[i].is_cleared};
    }

    guint32 high = swoop_program_vector(program, 0) & ~3U, value;
    for (gsize i = 0; i < G_N_ELEMENTS(conventions); i++) {
        gboolean is_size = conventions[i].size != NULL;
        if (swoop_find_linker_symbol(program, is_size ? conventions[i].size : conventions[i].low,
                                     &value) &&
            is_stack(is_size ? high - value : value, high))
            return (SwoopMainStack){is_size ? high - value : value, high,
                                    conventions[i].fill_option};
    }
    guint32 low = end_of_variables(program, high);
    return (SwoopMainStack){is_stack(low, high) ? low : 0, high};
}
