#include "capture/rtos/kernels.h"

#include <gio/gio.h>
#include <string.h>

#include "elf/image/data.h"

/* Paths are written as in C, with # for the core's number. */
typedef struct {
    const char *name;
    const char *current;
    const char *thread_name;
    const char *entry;
    const char *idle_name;
    const char *idle_pointers[2];
    const char *type; /* of the control block, where `current` is a void pointer */
    gboolean idles_on_null;
    const char *idle_block; /* the idle thread's control block itself */
    const char *other_name; /* in place of `thread_name`, in other versions */
    const char *sign; /* a variable of the kernel, where that of `current` has a common name */
} Row;

/* The first row that fits counts. Other kernels have layers that imitate those of the last rows. */
static const Row rows[] = {
    {"Zephyr",
     "_kernel.cpus[0].current",
     "name",
     "entry.pEntry",
     "idle",
     {"_kernel.cpus[0].idle_thread"}},
    {"ThreadX", "_tx_thread_current_ptr", "tx_thread_name", "tx_thread_entry",
     .idles_on_null = TRUE},
    {"RTX5",
     "osRtxInfo.thread.run.curr",
     "name",
     "thread_addr",
     "osRtxIdleThread",
     {"osRtxInfo.thread.idle"}},
    {"RTX5",
     "os_Info.thread.run.curr",
     "name",
     "thread_addr",
     "os_IdleThread",
     {"os_Info.thread.idle"}},
    {"LiteOS", "g_losTask.runTask", "taskName", "taskEntry", "OsIdleTask"},
    {"LiteOS", "g_runTask", "taskName", "taskEntry", "OsIdleTask", .type = "LosTaskCB"},
    {"LiteOS", "g_stLosTask.pstRunTask", "pcTaskName", "pfnTaskEntry", "osIdleTask"},
    {"ChibiOS", "ch#.rlist.current", "name", NULL, "idle", .sign = "ch_system"},
    {"ChibiOS", "ch.rlist.current", "name", NULL, "idle", .sign = "ch_idle_thread_wa"},
    {"RT-Thread", "rt_current_thread", "name", "entry", "tidle", .other_name = "parent.name"},
    {"RT-Thread",
     "_cpu.current_thread",
     "parent.name",
     "entry",
     "tidle",
     {"_cpu.idle_thread"},
     .sign = "_object_container"},
    /* The head of NuttX's ready list changes some time before the switch, and on one core only is
     * it the running task. So it serves only where the other variable is absent. */
    {"NuttX", "g_running_tasks[#]", "name", "entry.main", .idle_block = "g_idletcb[#]"},
    {"NuttX", "g_readytorun.head", "name", "entry.main", .type = "tcb_s",
     .idle_block = "g_idletcb"},
    {"RIOT", "sched_active_thread", "name", NULL, "idle"},
    {"µC/OS-III", "OSTCBCurPtr", "NamePtr", "TaskEntryAddr", .idle_block = "OSIdleTaskTCB"},
    {"FreeRTOS",
     "pxCurrentTCB",
     "pcTaskName",
     NULL,
     "IDLE",
     {"xIdleTaskHandle", "xIdleTaskHandles[0]"}},
    {"FreeRTOS", "pxCurrentTCBs[#]", "pcTaskName", NULL, "IDLE", {"xIdleTaskHandles[#]"}},
};

static char *for_core(const char *path, guint core)
{
    GString *text = g_string_new(path);
    g_autofree char *number = g_strdup_printf("%u", core);
    g_string_replace(text, "#", number, 1);
    return g_string_free(text, FALSE);
}

static gboolean has_symbol_of(const SwoopProgram *program, const char *path)
{
    guint64 address;
    g_autofree char *symbol = g_strndup(path, strcspn(path, ".[+-"));
    return swoop_program_find_symbol(program, symbol, &address, NULL);
}

/* `path` is SYMBOL or SYMBOL+OFFSET, which need no DWARF, or a member of a variable. */
static gboolean locate(SwoopProgram *program, const char *path, guint64 *address, guint64 *size)
{
    const char *plus = strchr(path, '+');
    if (plus != NULL) {
        g_autofree char *symbol = g_strndup(path, plus - path);
        gboolean hex = g_ascii_strncasecmp(plus + 1, "0x", 2) == 0;
        guint64 offset;
        if (!g_ascii_string_to_unsigned(plus + (hex ? 3 : 1), hex ? 16 : 10, 0, G_MAXUINT32,
                                        &offset, NULL) ||
            !swoop_program_find_symbol(program, symbol, address, NULL))
            return FALSE;
        *address += offset;
        *size = 4;
        return TRUE;
    }
    if (swoop_program_find_symbol(program, path, address, size)) {
        *size = *size != 0 ? *size : 4;
        return TRUE;
    }
    SwoopMember member;
    if (!has_symbol_of(program, path) || !swoop_program_find_member(program, path, &member) ||
        member.hops > 0)
        return FALSE;
    *address = member.address + member.offset;
    *size = member.size;
    return TRUE;
}

static SwoopMember find_field(SwoopProgram *program, const Row *row, const char *current,
                              const char *name)
{
    SwoopMember member;
    if (name == NULL)
        return (SwoopMember){0};
    g_autofree char *path = row->type != NULL ? g_strconcat("struct ", row->type, ".", name, NULL)
                                              : g_strconcat(current, "->", name, NULL);
    return swoop_program_find_member(program, path, &member) ? member : (SwoopMember){0};
}

static void describe(SwoopProgram *program, const Row *row, const char *current, guint core,
                     SwoopKernel *kernel)
{
    SwoopMember name = find_field(program, row, current, row->thread_name);
    if (name.size == 0)
        name = find_field(program, row, current, row->other_name);
    SwoopMember entry = find_field(program, row, current, row->entry);
    kernel->name = row->name;
    kernel->idle_name = row->idle_name;
    kernel->idles_on_null = row->idles_on_null;
    kernel->name_is_array = name.kind == SWOOP_DATA_ARRAY;
    if (name.element_size == 1 && (kernel->name_is_array || name.offset % 4 == 0))
        kernel->thread_name = (SwoopKernelField){name.offset, name.size};
    if (entry.size == 4 && entry.offset % 4 == 0)
        kernel->entry = (SwoopKernelField){entry.offset, entry.size};

    for (gsize i = 0; i < G_N_ELEMENTS(row->idle_pointers) && row->idle_pointers[i] != NULL; i++) {
        g_autofree char *path = for_core(row->idle_pointers[i], core);
        guint64 address, size;
        if (locate(program, path, &address, &size) && address % 4 == 0)
            kernel->idle_pointer = address;
    }
    g_autofree char *block = row->idle_block != NULL ? for_core(row->idle_block, core) : NULL;
    guint64 address, size;
    if (block != NULL && locate(program, block, &address, &size))
        kernel->idle_block = address;
}

static gboolean is_watchable(guint64 address, guint64 size)
{
    return (size == 1 || size == 2 || size == 4) && address % size == 0 && address <= G_MAXUINT32;
}

static gboolean find_given(SwoopProgram *program, const char *pointer, SwoopKernel *kernel,
                           GError **error)
{
    guint64 address, size;
    if (!has_symbol_of(program, pointer))
        return swoop_fail(
            error, SWOOP_ERROR_FAILED,
            "--thread-pointer: the ELF has no variable “%s”. Give the one that points to "
            "the running thread, as the linker spells it.",
            pointer);
    if (!locate(program, pointer, &address, &size))
        return swoop_fail(
            error, SWOOP_ERROR_FAILED,
            "--thread-pointer: “%s” has no fixed place that the ELF tells. Give SYMBOL, "
            "SYMBOL+OFFSET, or with debug information SYMBOL.MEMBER.",
            pointer);
    if (!is_watchable(address, size))
        return swoop_fail(
            error, SWOOP_ERROR_FAILED,
            "--thread-pointer: “%s” is not an aligned variable of 1, 2 or 4 bytes. For "
            "part of a structure, give SYMBOL.MEMBER or SYMBOL+OFFSET.",
            pointer);
    kernel->current = (SwoopVariable){address, size};
    return TRUE;
}

gboolean swoop_kernel_find(SwoopProgram *program, const char *pointer, guint core,
                           SwoopKernel *kernel, GError **error)
{
    *kernel = (SwoopKernel){0};
    if (swoop_program_image_count(program) == 0)
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "Threads are found through the firmware's ELF. Give it with --elf.");
    if (pointer != NULL && !find_given(program, pointer, kernel, error))
        return FALSE;

    const Row *undescribed = NULL;
    for (const Row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        g_autofree char *current = for_core(row->current, core);
        guint64 address, size;
        if (!locate(program, current, &address, &size)) {
            if (undescribed == NULL && has_symbol_of(program, current) &&
                (row->sign == NULL || has_symbol_of(program, row->sign)))
                undescribed = row;
        } else if (size == 4 && is_watchable(address, size) &&
                   (pointer == NULL || address == kernel->current.address)) {
            kernel->current = (SwoopVariable){address, size};
            describe(program, row, current, core, kernel);
            return TRUE;
        }
    }
    if (pointer != NULL) {
        describe(program, &(Row){NULL, pointer, "name", "entry", "idle"}, pointer, core, kernel);
        return TRUE;
    }
    if (undescribed != NULL) {
        g_autofree char *current = for_core(undescribed->current, core);
        return swoop_fail(
            error, SWOOP_ERROR_FAILED,
            "The firmware seems to use %s, but its debug information does not describe "
            "%s. Build the kernel with -g, or give --thread-pointer SYMBOL+OFFSET.",
            undescribed->name, current);
    }
    return swoop_fail(
        error, SWOOP_ERROR_FAILED,
        "The ELF has no kernel that Swoop knows: FreeRTOS, Zephyr, ThreadX, RTX5, "
        "LiteOS, ChibiOS, RT-Thread, NuttX, RIOT, µC/OS-III or embassy. Leave --threads out, "
        "or name the variable that points to the "
        "running thread with --thread-pointer SYMBOL.");
}
