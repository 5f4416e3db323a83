#include "model/trust.h"

#include "model/error.h"

gboolean swoop_profile_check_trust(const SwoopProfile *profile, gboolean needs_names,
                                   const char *what, GError **error)
{
    gboolean has_names = swoop_program_function_count(profile->program) > 0;
    if (needs_names && !has_names)
        return swoop_model_fail(error, SWOOP_MODEL_ERROR_FAILED,
                                "%s cannot be checked without its ELF. Add --elf.", what);
    for (guint i = 0; i < profile->warnings->len; i++) {
        const SwoopWarning *warning = profile->warnings->pdata[i];
        if (g_str_equal(warning->code, SWOOP_WARNING_ELF_MISMATCH) ||
            g_str_equal(warning->code, SWOOP_WARNING_NO_SAMPLES) ||
            (has_names && g_str_equal(warning->code, SWOOP_WARNING_OUTSIDE_ELF)))
            return swoop_model_fail(error, SWOOP_MODEL_ERROR_FAILED, "%s cannot be checked. %s",
                                    what, warning->message);
    }
    return TRUE;
}
