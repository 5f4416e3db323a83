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
