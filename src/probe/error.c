#include "probe/error.h"

#include "base/error.h"

G_DEFINE_QUARK(swoop - probe - error, swoop_probe_error)

gboolean swoop_probe_fail(GError **error, SwoopProbeError code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(SWOOP_PROBE_ERROR, code, format, args));
    va_end(args);
    return FALSE;
}

gboolean swoop_probe_tolerate(const GError *failure, SwoopProbeError tolerated, GError **error)
{
    return g_error_matches(failure, SWOOP_PROBE_ERROR, tolerated) || swoop_pass_on(error, failure);
}

static const char *const names[] = {
    [SWOOP_PROBE_ERROR_BAD_SPEC] = "bad-spec", [SWOOP_PROBE_ERROR_NOT_FOUND] = "not-found",
    [SWOOP_PROBE_ERROR_SEVERAL] = "several",   [SWOOP_PROBE_ERROR_PERMISSION] = "permission",
    [SWOOP_PROBE_ERROR_BUSY] = "busy",         [SWOOP_PROBE_ERROR_UNSUPPORTED] = "unsupported",
    [SWOOP_PROBE_ERROR_GONE] = "gone",         [SWOOP_PROBE_ERROR_TIMEOUT] = "timeout",
    [SWOOP_PROBE_ERROR_PROTOCOL] = "protocol", [SWOOP_PROBE_ERROR_NO_TARGET] = "no-target",
    [SWOOP_PROBE_ERROR_LINK] = "link",         [SWOOP_PROBE_ERROR_WAIT] = "wait",
    [SWOOP_PROBE_ERROR_FAULT] = "fault",       [SWOOP_PROBE_ERROR_NO_SWO] = "no-swo",
};

const char *swoop_probe_error_name(SwoopProbeError code)
{
    return names[code];
}

SwoopProbeError swoop_probe_error_named(const char *name)
{
    for (gsize code = 0; code < G_N_ELEMENTS(names); code++)
        if (g_str_equal(names[code], name))
            return code;
    return SWOOP_PROBE_ERROR_PROTOCOL;
}
