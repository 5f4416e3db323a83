#include "capture/stacks/stack-records.h"

#include "base/units.h"
#include "model/records/warning.h"

#define CUT_SHARE_TO_WARN 0.05
#define CUT_STACKS_TO_WARN 5

G_STATIC_ASSERT(SWOOP_UNWIND_MAX_FRAMES <= SWOOP_MAX_STACK_DEPTH);

static const char *const causes[] = {
    [SWOOP_UNWIND_SHORT] = "They go beyond the 16 KiB that are copied, or beyond known RAM.",
    [SWOOP_UNWIND_NO_RULE] = "Nothing there tells who called. Give every image with --elf, build "
                             "with -g, and give assembly CFI directives.",
    [SWOOP_UNWIND_BAD_STACK] = "What should be a return address is none. The caller may be in an "
                               "image that was not given, or the ELF is not the board's.",
    [SWOOP_UNWIND_SECURITY] =
        "They go on in the other security state, where Swoop does not follow.",
    [SWOOP_UNWIND_TOO_DEEP] = "They are deeper than the limit of 1,024 frames.",
};

static void count_ending(SwoopStackRecords *self, SwoopProgram *program,
                         const SwoopUnwound *unwound)
{
    SwoopUnwindEnd end = unwound->end;
    for (guint i = 1; i < unwound->count; i++)
        if (unwound->frames[i].interrupted) /* a handler is a root, whatever lies beyond it */
            end = SWOOP_UNWIND_FINISHED;
    self->endings[end]++;
    if (end == SWOOP_UNWIND_FINISHED)
        return;
    SwoopUnwoundFrame last = unwound->frames[unwound->count - 1];
    gpointer function =
        (gpointer)swoop_program_function_at(program, last.address - !last.interrupted);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(self->last_frames, function));
    g_hash_table_insert(self->last_frames, function, GUINT_TO_POINTER(count + 1));
}

static guint32 intern_callers(SwoopKeys *keys, const SwoopUnwound *unwound)
{
    guint cut = unwound->end != SWOOP_UNWIND_FINISHED;
    guint32 callers = cut ? swoop_keys_intern_frame(keys, 0, SWOOP_FRAME_CUT) : 0;
    for (guint i = MIN(unwound->count, SWOOP_MAX_STACK_DEPTH - cut) - 1; i > 0; i--) {
        SwoopUnwoundFrame frame = unwound->frames[i];
        callers = swoop_keys_intern_frame(
            keys, callers,
            (guint64)frame.address + (frame.interrupted ? 2 | SWOOP_FRAME_INTERRUPTED : 0));
    }
    return callers;
}

static void unwind(SwoopStackRecords *self, SwoopSession *session, SwoopStackMap *map,
                   const SwoopStackSample *sample, SwoopKey *key)
{
    SwoopProgram *program = swoop_session_program(session);
    if (self->unwinder == NULL) {
        self->unwinder = swoop_unwinder_new(program);
        self->last_frames = g_hash_table_new(NULL, NULL);
    }
    SwoopHaltedCore core = sample->core;
    core.stack.words = sample->words;
    core.process_stack.words = sample->words + core.stack.count;
    guint64 pc = swoop_program_unalias(program, core.registers[SWOOP_PC] & ~1U);
    if (swoop_program_function_at(program, pc) == NULL)
        swoop_session_find_aliases(session);
    SwoopUnwound unwound;
    swoop_unwind(self->unwinder, &core, &unwound);
    swoop_stack_map_learn(map, &unwound);
    count_ending(self, program, &unwound);
    key->address = unwound.frames[0].address;
    key->callers = intern_callers(swoop_session_keys(session), &unwound);
    key->exception = core.exception + 1;
}

void swoop_stack_records_add(SwoopStackRecords *self, SwoopSession *session,
                             SwoopSourceQueue *queue, const SwoopSourceItem *item)
{
    const SwoopStackSample *sample = g_bytes_get_data(item->bytes, NULL);
    SwoopKey key = {.activity = sample->activity, .thread = sample->thread};
    if (sample->activity == SWOOP_ACTIVITY_CODE)
        unwind(self, session, swoop_source_queue_stack_map(queue), sample, &key);
    guint32 id = swoop_keys_intern(swoop_session_keys(session), &key);
    swoop_session_add_samples(session, &(SwoopSamples){1, &id, &item->time_ns});
    swoop_session_extend(session, item->time_ns + MAX(sample->halted_ns, 1));

    SwoopSettings settings = *swoop_session_settings(session);
    settings.halted_ns += sample->halted_ns;
    settings.halting_ns += sample->elapsed_ns;
    settings.expected_samples++;
    swoop_session_set_settings(session, &settings);
}

static const char *commonest_last_frame(const SwoopStackRecords *self)
{
    const SwoopFunction *best = NULL;
    guint most = 0;
    SWOOP_FOR_TABLE (function, count, self->last_frames) {
        if (GPOINTER_TO_UINT(count) > most)
            best = function;
        most = MAX(most, GPOINTER_TO_UINT(count));
    }
    return best != NULL ? best->short_name : "code outside the ELF";
}

void swoop_stack_records_finish(SwoopStackRecords *self, SwoopSession *session)
{
    guint64 cut = 0;
    guint cause = SWOOP_UNWIND_SHORT;
    for (guint i = SWOOP_UNWIND_SHORT; i < G_N_ELEMENTS(self->endings); i++) {
        cut += self->endings[i];
        cause = self->endings[i] > self->endings[cause] ? i : cause;
    }
    double share = (double)cut / MAX(cut + self->endings[SWOOP_UNWIND_FINISHED], 1);
    if (cut >= CUT_STACKS_TO_WARN && share >= CUT_SHARE_TO_WARN) {
        g_autofree char *message = g_strdup_printf(
            "%s of the stacks could not be finished, most often in %s, so their outer callers' "
            "totals are too low. %s",
            swoop_format_share(share, 0).text, commonest_last_frame(self), causes[cause]);
        swoop_session_add_warning(session, SWOOP_WARNING_STACKS_CUT, message);
    }
    g_clear_pointer(&self->unwinder, swoop_unwinder_free);
    g_clear_pointer(&self->last_frames, g_hash_table_unref);
}
