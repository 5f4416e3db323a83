/* Folded stacks: "thread;root;leaf count". The format has no escapes. */
#include <string.h>

#include "export/export-private.h"
#include "export/merged-stacks.h"

static char *fold_name(const char *name)
{
    char *text = g_strdelimit(g_strstrip(g_strdup(name)), ";", ':');

    /* A last word that is a number would be read as the first of two counts. */
    char *space = strrchr(text, ' ');
    if (space != NULL && space[1 + strspn(space + 1, "0123456789.")] == '\0')
        *space = '_';
    if (text[0] != '\0')
        return text;
    g_free(text);
    return g_strdup("_");
}

gboolean swoop_folded_write(const SwoopExport *job, GError **error)
{
    g_autoptr(SwoopMergedStacks) merged = swoop_merged_stacks_new(job->profile, TRUE);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < merged->frames->len; i++)
        g_ptr_array_add(names, fold_name(((SwoopCallStep *)merged->frames->pdata[i])->name));

    for (guint i = 0; i < merged->stacks->len && swoop_sink_is_open(job->out); i++) {
        const SwoopMergedStack *stack = merged->stacks->pdata[i];
        if (stack->thread != NULL) {
            g_autofree char *thread = fold_name(stack->thread);
            swoop_sink_printf(job->out, "%s;", thread);
        }
        for (guint level = 0; level < stack->depth; level++) {
            swoop_sink_print(job->out, level > 0 ? ";" : "");
            swoop_sink_print(job->out, names->pdata[stack->frames[level]]);
        }
        swoop_sink_printf(job->out, " %" G_GUINT64_FORMAT "\n", stack->samples);
    }
    return TRUE;
}
