#include "model/records/warning.h"

#include "base/text.h"

static void warning_free(gpointer data)
{
    SwoopWarning *warning = data;
    g_free(warning->code);
    g_free(warning->message);
    g_free(warning);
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
    SWOOP_FOR_POINTERS (SwoopWarning, known, warnings) {
        if (g_str_equal(known->code, warning->code) &&
            g_str_equal(known->message, warning->message)) {
            known->during.until_ns = during.until_ns;
            warning_free(warning);
            return;
        }
    }
    g_ptr_array_add(warnings, warning);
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

SwoopWarning *swoop_warnings_find(GPtrArray *warnings, const char *code)
{
    SWOOP_FOR_POINTERS (SwoopWarning, warning, warnings)
        if (g_str_equal(warning->code, code))
            return warning;
    return NULL;
}

void swoop_warnings_remove(GPtrArray *warnings, const char *code)
{
    for (SwoopWarning *warning; (warning = swoop_warnings_find(warnings, code)) != NULL;)
        g_ptr_array_remove(warnings, warning);
}
