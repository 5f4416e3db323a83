#include "model/error.h"

G_DEFINE_QUARK(swoop - model - error, swoop_model_error)

gboolean swoop_model_fail(GError **error, SwoopModelError code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(SWOOP_MODEL_ERROR, code, format, args));
    va_end(args);
    return FALSE;
}
