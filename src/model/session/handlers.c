/* The names of exceptions' spans. They come from the ELF, so a session keeps what it takes to work
 * them out again from another: the numbers behind them, and the board's vector table. */
#include <string.h>

#include "base/text.h"
#include "model/session/session-private.h"

#define EXCEPTIONS 512
#define FIRST_IRQ 16
#define META_EXCEPTION "exception:"
#define META_VECTORS "vectors"

static char *name_by_number(guint number)
{
    static const char *const names[FIRST_IRQ] = {
        [1] = "Reset",         [2] = "NMI",        [3] = "HardFault",   [4] = "MemManage",
        [5] = "BusFault",      [6] = "UsageFault", [7] = "SecureFault", [11] = "SVCall",
        [12] = "DebugMonitor", [14] = "PendSV",    [15] = "SysTick",
    };
    if (number >= FIRST_IRQ)
        return g_strdup_printf("IRQ %u", number - FIRST_IRQ);
    return names[number] != NULL ? g_strdup(names[number])
                                 : g_strdup_printf("Exception %u", number);
}

/* Exceptions that share a handler are kept apart. */
static char *find_name(const SwoopSession *self, guint number)
{
    const SwoopFunction *handler = swoop_program_handler(self->program, number);
    g_autofree char *plain = name_by_number(number);
    if (handler == NULL || handler->is_section)
        return g_steal_pointer(&plain);
    g_autofree char *name =
        g_strconcat(handler->short_name,
                    swoop_handler_idles(self->program, handler) ? " and idle time" : "", NULL);
    SWOOP_FOR_TABLE (unused, taken, self->handler_names)
        if (g_str_equal(taken, name))
            return g_strdup_printf("%s (%s)", name, plain);
    return g_steal_pointer(&name);
}

const char *swoop_session_name_exception(SwoopSession *self, guint number)
{
    char *name = g_hash_table_lookup(self->handler_names, GUINT_TO_POINTER(number));
    if (name == NULL)
        g_hash_table_insert(self->handler_names, GUINT_TO_POINTER(number),
                            name = find_name(self, number));
    return name;
}

void swoop_session_write_handlers(SwoopSession *self, SwoopDb *db)
{
    static const char sql[] = "INSERT OR REPLACE INTO meta VALUES (?, ?)";
    SWOOP_FOR_TABLE (number, name, self->handler_names) {
        g_autofree char *row = g_strdup_printf(META_EXCEPTION "%u", GPOINTER_TO_UINT(number));
        swoop_db_run(db, sql, "ss", row, name);
    }
    g_autoptr(GArray) words = swoop_program_target_vectors(self->program);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++)
        g_string_append_printf(text, "%s%x", i > 0 ? " " : "", g_array_index(words, guint32, i));
    if (words->len > 0)
        swoop_db_run(db, sql, "ss", META_VECTORS, text->str);
}

static void read_vectors(SwoopSession *self, const char *text)
{
    guint32 words[EXCEPTIONS];
    guint count = 0;
    for (char *end; count < EXCEPTIONS; text = end) {
        words[count] = g_ascii_strtoull(text, &end, 16);
        if (end == text)
            break;
        count++;
    }
    swoop_program_set_vectors(self->program, words, count);
}

gboolean swoop_session_read_handlers(SwoopSession *self, const char *name, const char *value)
{
    guint64 number;
    if (g_str_equal(name, META_VECTORS))
        read_vectors(self, value);
    else if (g_str_has_prefix(name, META_EXCEPTION) &&
             g_ascii_string_to_unsigned(name + strlen(META_EXCEPTION), 10, 1, EXCEPTIONS - 1,
                                        &number, NULL))
        g_hash_table_insert(self->handler_names, GUINT_TO_POINTER(number),
                            swoop_clean_text(value, -1, FALSE));
    else
        return FALSE;
    return TRUE;
}

void swoop_session_rename_handlers(SwoopSession *self)
{
    g_autoptr(GHashTable) old = self->handler_names;
    self->handler_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->store->handler_renames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint number = 1; number < EXCEPTIONS; number++) {
        const char *name = g_hash_table_lookup(old, GUINT_TO_POINTER(number));
        if (name != NULL)
            g_hash_table_insert(self->store->handler_renames, g_strdup(name),
                                g_strdup(swoop_session_name_exception(self, number)));
    }
}
