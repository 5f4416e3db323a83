#include "model/records/warning.h"

#include "base/text.h"

static void warning_free(gpointer data)
{
    SwoopWarning *warning = data;
    g_free(warning->code);
    g_free(warning->message);
    g_free(warning);
}

static gboolean warning_equal(gconstpointer left, gconstpointer right)
{
    const SwoopWarning *a = left, *b = right;
    return g_str_equal(a->code, b->code) && g_str_equal(a->message, b->message);
}

GPtrArray *swoop_warnings_new(void)
{
    return g_ptr_array_new_with_free_func(warning_free);
}

void swoop_warnings_add_during(GPtrArray *warnings, SwoopRange during, const char *code,
                               const char *message)
{
    SwoopWarning *warning = SWOOP_NEW(SwoopWarning, swoop_clean_text(code, -1, FALSE),
                                      swoop_clean_text(message, -1, FALSE), during);
    guint index;
    if (!g_ptr_array_find_with_equal_func(warnings, warning, warning_equal, &index)) {
        g_ptr_array_add(warnings, warning);
        return;
    }
    ((SwoopWarning *)warnings->pdata[index])->during.until_ns = during.until_ns;
    warning_free(warning);
}

void swoop_warnings_add(GPtrArray *warnings, const char *code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    swoop_warnings_add_during(warnings, SWOOP_ALL_TIME, code, message);
}

void swoop_warnings_add_all(GPtrArray *warnings, GPtrArray *more)
{
    SWOOP_FOR_POINTERS (const SwoopWarning, warning, more)
        swoop_warnings_add_during(warnings, warning->during, warning->code, warning->message);
}

static gboolean has_code(gconstpointer warning, gconstpointer code)
{
    return g_str_equal(((const SwoopWarning *)warning)->code, code);
}

gboolean swoop_warnings_find(GPtrArray *warnings, const char *code, guint *index)
{
    return g_ptr_array_find_with_equal_func(warnings, code, has_code, index);
}

void swoop_warnings_remove(GPtrArray *warnings, const char *code)
{
    for (guint index; swoop_warnings_find(warnings, code, &index);)
        g_ptr_array_remove_index(warnings, index);
}
