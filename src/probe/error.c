#include "probe/error.h"

G_DEFINE_QUARK(swoop - probe - error, swoop_probe_error)

gboolean swoop_probe_fail(GError **error, SwoopProbeError code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(SWOOP_PROBE_ERROR, code, format, args));
    va_end(args);
    return FALSE;
}
