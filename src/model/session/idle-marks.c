#include "model/session/idle-marks.h"

#include <string.h>

#include "base/path.h"
#include "model/session/session-private.h"

guint swoop_idle_mark_line(const char *mark)
{
    const char *colon = strrchr(mark, ':');
    guint64 line;
    return colon != NULL && colon > mark &&
                   g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT, &line, NULL)
               ? line
               : 0;
}

gboolean swoop_idle_mark_is_at(const char *mark, SwoopLocation at)
{
    if (at.file == NULL || at.line == 0 || at.line != swoop_idle_mark_line(mark))
        return FALSE;
    g_autofree char *tail = g_strndup(mark, strrchr(mark, ':') - mark);
    return swoop_path_ends_in(at.file, tail);
}

gboolean swoop_idle_mark_covers(const char *mark, const SwoopResolved *resolved)
{
    guint line = swoop_idle_mark_line(mark);
    for (guint level = 0; line > 0 && level < resolved->depth; level++)
        if (resolved->frames[level].at.line == line &&
            swoop_idle_mark_is_at(mark, resolved->frames[level].at))
            return TRUE;
    return FALSE;
}

char *swoop_idle_mark_of_function(SwoopProgram *program, const SwoopFunction *function)
{
    SWOOP_FOR_POINTERS (const SwoopFunction, other, swoop_program_functions(program)) {
        if (other == function || !g_str_equal(other->name, function->name))
            continue;
        const char *file = swoop_program_definition(program, function).file;
        if (file == NULL)
            return g_strdup_printf("0x%08" G_GINT64_MODIFIER "x", function->address);
        g_autofree char *name = g_path_get_basename(file);
        return g_strdup_printf("%s:%s", name, function->name);
    }
    return g_strdup(function->name);
}

char *swoop_idle_mark_of_line(const SwoopProfile *profile, SwoopLocation at)
{
    g_autofree char *name = g_path_get_basename(at.file);
    g_autofree char *mark = g_strdup_printf("%s:%u", name, at.line);
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        for (guint level = 0; level < site->resolved.depth; level++) {
            SwoopLocation other = site->resolved.frames[level].at;
            if (other.line == at.line && other.file != at.file &&
                swoop_idle_mark_is_at(mark, other))
                return g_strdup_printf("%s:%u", at.file, at.line);
        }
    }
    return g_steal_pointer(&mark);
}

char **swoop_session_idle_marks(const SwoopSession *session)
{
    return session->idle_marks;
}

void swoop_session_set_idle_marks(SwoopSession *session, char **marks)
{
    g_auto(GStrv) old = session->idle_marks;
    session->idle_marks = g_strdupv(marks);
}

char **swoop_session_idle_marks_for(const SwoopSession *session, const SwoopQuery *query)
{
    char **lists[] = {query->no_saved_idle ? NULL : session->idle_marks, query->idle,
                      query->borrowed_idle};
    char **all = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **mark = lists[i]; mark != NULL && *mark != NULL; mark++)
            swoop_query_list_set(&all, *mark, TRUE);
    return all;
}
