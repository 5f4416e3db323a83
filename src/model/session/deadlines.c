#include "model/session/deadlines.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "model/session/session-private.h"

SwoopDeadlines *swoop_deadlines_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void swoop_deadlines_set(SwoopDeadlines *self, const char *name, gint64 deadline_ns)
{
    deadline_ns = CLAMP(deadline_ns, 0, SWOOP_MAX_TIME_NS - 1); /* below any endless slack */
    g_hash_table_insert(self, g_strdup(name), g_memdup2(&deadline_ns, sizeof deadline_ns));
}

gint64 swoop_deadlines_get(SwoopDeadlines *self, const char *name)
{
    const gint64 *deadline_ns = g_hash_table_lookup(self, name);
    return deadline_ns != NULL ? *deadline_ns : 0;
}

void swoop_deadlines_set_all(SwoopDeadlines *self, SwoopDeadlines *more)
{
    SWOOP_FOR_TABLE (name, deadline_ns, more)
        swoop_deadlines_set(self, name, *(gint64 *)deadline_ns);
}

gboolean swoop_parse_deadline(const char *text, char **name, gint64 *deadline_ns, GError **error)
{
    const char *equals = strrchr(text, '='); /* the last, since operator= has one too */
    if (equals == NULL || equals == text)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” is not a name with its time, such as control=500us.", text);
    if (!swoop_parse_time(equals + 1, deadline_ns, error))
        return FALSE;
    if (*deadline_ns <= 0)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "The time must be above zero.");
    *name = g_strndup(text, equals - text);
    return TRUE;
}

SwoopDeadlines *swoop_session_deadlines(const SwoopSession *session)
{
    return session->deadlines;
}

gint64 swoop_session_deadline(const SwoopSession *session, const char *name)
{
    return swoop_deadlines_get(session->deadlines, name);
}
