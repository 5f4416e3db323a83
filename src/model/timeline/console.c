#include "model/timeline/console.h"

#include "base/text.h"
#include "model/session/session-private.h"

static void line_clear(gpointer line)
{
    g_free(((SwoopConsoleLine *)line)->text);
}

static void add_line(const SwoopMark *mark, gpointer lines)
{
    SwoopConsoleLine line = {mark->time_ns, mark->count, swoop_clean_text(mark->text, -1, TRUE)};
    g_strdelimit(line.text, "\n", ' ');
    g_array_append_val(lines, line);
}

SwoopConsole *swoop_console_new(SwoopSession *session, SwoopRange range, gint64 position,
                                guint limit, GError **error)
{
    g_return_val_if_fail(session->store != NULL, NULL);
    g_autoptr(SwoopConsole) self = g_new0(SwoopConsole, 1);
    self->lines = swoop_array_new(sizeof(SwoopConsoleLine), line_clear);
    swoop_session_begin_reading(session);
    self->position =
        swoop_store_read_text(session->store, range, position, limit, add_line, self->lines);
    return swoop_session_end_reading(session, error) ? g_steal_pointer(&self) : NULL;
}

void swoop_console_free(SwoopConsole *self)
{
    g_array_unref(self->lines);
    g_free(self);
}
