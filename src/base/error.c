#include "base/error.h"

G_DEFINE_QUARK(swoop - error, swoop_error)

gboolean swoop_fail(GError **error, SwoopError code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(SWOOP_ERROR, code, format, args));
    va_end(args);
    return FALSE;
}

gboolean swoop_refuse(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error,
                      g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, format, args));
    va_end(args);
    return FALSE;
}

gboolean swoop_pass_on(GError **error, const GError *failure)
{
    if (failure != NULL)
        g_propagate_error(error, g_error_copy(failure));
    return failure == NULL;
}
