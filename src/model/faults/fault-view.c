#include "model/faults/fault-view.h"

#include "base/units.h"
#include "elf/code/disasm.h"
#include "model/profile/threads.h"

static void add_rows(GArray *rows, SwoopProgram *program, SwoopFaultFrame frame)
{
    guint64 address = swoop_program_unalias(program, frame.address - (guint32)frame.is_return);
    SwoopFrame levels[SWOOP_MAX_INLINE_DEPTH] = {0};
    guint depth = MAX(swoop_program_frames_at(program, address, levels), 1);
    for (guint i = 0; i < depth; i++) {
        SwoopBacktraceRow row = {frame.address,
                                 address,
                                 swoop_program_function_at(program, address),
                                 levels[i].name,
                                 levels[i].at,
                                 .is_inlined = i + 1 < depth,
                                 .was_interrupted = i == 0 && rows->len > 0 && !frame.is_return};
        g_array_append_val(rows, row);
    }
}

static char *disassemble(const SwoopProgram *program, const SwoopBacktraceRow *row)
{
    g_autoptr(SwoopListing) listing =
        row->function != NULL ? swoop_disassemble(program, row->function, NULL) : NULL;
    for (guint i = 0; listing != NULL && i < listing->count; i++) {
        const SwoopInstruction *it = &listing->instructions[i];
        if (it->address == row->code_address)
            return g_strchomp(g_strjoin(" ", it->mnemonic, it->operands, NULL));
    }
    return NULL;
}

static char *title_of(const SwoopFault *fault)
{
    const char *kind = swoop_fault_kind(fault);
    char *title =
        fault->time_ns == SWOOP_NO_TIME
            ? g_strdup(kind)
            : g_strdup_printf("%s %s %s", kind,
                              fault->flags & SWOOP_FAULT_AT_FIRST_LOOK ? "by" : "at about",
                              swoop_format_instant(fault->time_ns, 10 * SWOOP_NS_PER_MS).text);
    title[0] = g_ascii_toupper(title[0]);
    return title;
}

static SwoopFaultView view_of(const SwoopProfile *profile, const SwoopFault *fault)
{
    const SwoopThreadInfo *thread =
        fault->thread != 0 ? swoop_threads_find(profile->threads, fault->thread) : NULL;
    SwoopFaultView self = {fault,
                           title_of(fault),
                           swoop_fault_describe(fault),
                           swoop_fault_causes(fault),
                           swoop_fault_caveats(fault),
                           thread != NULL ? thread->name : NULL,
                           swoop_array_new(sizeof(SwoopBacktraceRow), NULL)};
    for (guint i = 0; i < fault->depth; i++)
        add_rows(self.backtrace, profile->program, fault->frames[i]);
    if (swoop_fault_address(fault, &(guint32){0})) {
        self.culprit = &g_array_index(self.backtrace, SwoopBacktraceRow, 0);
        self.instruction = disassemble(profile->program, self.culprit);
    }
    return self;
}

static void view_clear(gpointer data)
{
    SwoopFaultView *self = data;
    g_free(self->title);
    g_free(self->description);
    g_ptr_array_unref(self->causes);
    g_ptr_array_unref(self->caveats);
    g_array_unref(self->backtrace);
    g_free(self->instruction);
}

GArray *swoop_profile_fault_views(const SwoopProfile *profile)
{
    GArray *views = swoop_array_new(sizeof(SwoopFaultView), view_clear);
    SWOOP_FOR_ARRAY (const SwoopFault, fault, profile->faults) {
        SwoopFaultView view = view_of(profile, fault);
        g_array_append_val(views, view);
    }
    return views;
}

char *swoop_backtrace_row_describe(const SwoopBacktraceRow *row)
{
    if (row->name == NULL)
        return g_strdup("(outside the ELF)");
    if (row->at.file == NULL)
        return g_strdup(row->name);
    g_autofree char *file = g_path_get_basename(row->at.file);
    return g_strdup_printf("%s (%s:%u)", row->name, file, row->at.line);
}
