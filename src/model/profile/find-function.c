#include "model/profile/find-function.h"

#include "base/error.h"
#include "model/session/idle-marks.h"

static gboolean is_sampled(const SwoopProfile *profile, const SwoopFunction *function)
{
    for (guint i = 0; i < profile->sites->len; i++)
        if (g_array_index(profile->sites, SwoopSite, i).resolved.function == function)
            return TRUE;
    return FALSE;
}

static const SwoopFunction *host_of_inlined(const SwoopProfile *profile, const char *name)
{
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites)
        for (guint level = 0; level + 1 < site->resolved.depth; level++)
            if (g_str_equal(site->resolved.frames[level].name, name) ||
                g_str_equal(site->resolved.frames[level].short_name, name))
                return site->resolved.function;
    return NULL;
}

const SwoopFunction *swoop_profile_find_function(const SwoopProfile *profile, const char *text,
                                                 GError **error)
{
    const SwoopFunction *any = NULL, *sampled = NULL;
    guint count = 0, sampled_count = 0;
    g_autoptr(GString) list = g_string_new(NULL);
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(profile->program)) {
        if (!swoop_function_matches(profile->program, function, text))
            continue;
        any = function;
        count++;
        if (is_sampled(profile, function)) {
            sampled = function;
            sampled_count++;
        }
        const char *file = swoop_program_definition(profile->program, function).file;
        g_string_append(list, "\n");
        if (swoop_address_is_real(function->address))
            g_string_append_printf(list, "  0x%08" G_GINT64_MODIFIER "x", function->address);
        g_string_append_printf(list, "  %s  %s", function->short_name, file != NULL ? file : "");
    }
    if (count == 1 || sampled_count == 1)
        return count == 1 ? any : sampled;

    const SwoopFunction *host = host_of_inlined(profile, text);
    if (count > 1)
        swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                   "Several functions are called “%s”. Give FILE:NAME or an address:%s", text,
                   list->str);
    else if (host != NULL)
        swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                   "“%s” has no code of its own: it is inlined, into %s for one.", text,
                   host->short_name);
    else if (swoop_program_function_count(profile->program) == 0)
        swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                   "There are no functions without an ELF. Give one with --elf.");
    else
        swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                   "The %s has no function “%s”. The report lists those that were sampled.",
                   swoop_program_image_count(profile->program) > 0 ? "ELF" : "profile", text);
    return NULL;
}

/* A wait that was never sampled is no mistake, so it is enough that the file is the firmware's. */
static gboolean check_idle_line(const SwoopProfile *profile, const char *text, GError **error)
{
    for (guint i = 0; i < profile->sites->len; i++)
        if (swoop_idle_mark_covers(text, &g_array_index(profile->sites, SwoopSite, i).resolved))
            return TRUE;
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(profile->program)) {
        SwoopLocation at = swoop_program_definition(profile->program, function);
        at.line = swoop_idle_mark_line(text);
        if (swoop_idle_mark_is_at(text, at))
            return TRUE;
    }
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "The firmware has no line “%s”. The report lists those that were "
                      "sampled, with --by line.",
                      text);
}

static gboolean check_idle(const SwoopProfile *profile, const char *text, GError **error)
{
    if (swoop_idle_mark_line(text) > 0)
        return check_idle_line(profile, text, error);
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(profile->program))
        if (swoop_function_matches(profile->program, function, text))
            return TRUE;
    return host_of_inlined(profile, text) != NULL ||
           swoop_profile_find_function(profile, text, error) != NULL;
}

static gboolean check_thread(const SwoopProfile *profile, const char *text, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < profile->threads->len; i++) {
        const SwoopThreadInfo *thread = &g_array_index(profile->threads, SwoopThreadInfo, i);
        if (swoop_thread_matches(thread, text))
            return TRUE;
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", thread->name);
    }
    if (profile->threads->len == 0)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "These samples do not say which thread ran. Record with --threads.");
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "There is no thread “%s”. The threads are: %s.",
                      text, list->str);
}

static gboolean check_event(const SwoopProfile *profile, GError **error)
{
    if (profile->query.event == NULL || profile->event != NULL)
        return TRUE;
    g_autofree char *list = swoop_profile_list_events(profile);
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "No samples are of the event “%s”. The events are: %s.", profile->query.event,
                      list);
}

gboolean swoop_profile_check_names(const SwoopProfile *profile, GError **error)
{
    for (char **text = profile->query.idle; text != NULL && *text != NULL; text++)
        if (!check_idle(profile, *text, error))
            return FALSE;
    for (char **text = profile->query.threads; text != NULL && *text != NULL; text++)
        if (!check_thread(profile, *text, error))
            return FALSE;
    return check_event(profile, error);
}
