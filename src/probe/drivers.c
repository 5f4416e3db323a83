/* The table of drivers: listing their probes, and opening the one that a spec names. */
#include "probe/probe.h"

#include <string.h>

#include "probe/cmsis-dap/cmsis-dap.h"
#include "probe/demo.h"
#include "probe/jlink/jlink.h"
#include "probe/log/log.h"
#include "probe/log/logged-probe.h"
#include "probe/openocd/openocd.h"
#include "probe/stlink/stlink.h"
#include "probe/usb/usb-device.h"

static const SwoopProbeOps *const drivers[] = {
    &swoop_stlink_ops,
    &swoop_jlink_ops,
    &swoop_cmsis_dap_ops,
};

static void info_free(gpointer data)
{
    SwoopProbeInfo *info = data;
    g_free(info->name);
    g_free(info->serial);
    g_free(info->remedy);
    g_free(info->path);
    g_free(info);
}

/* Lists every driver's probes, or only those of `only`. */
static GPtrArray *list(const SwoopProbeOps *only)
{
    GPtrArray *infos = g_ptr_array_new_with_free_func(info_free);
    for (gsize i = 0; i < G_N_ELEMENTS(drivers); i++)
        if (only == NULL || only == drivers[i])
            swoop_usb_scan(drivers[i]->examine, infos);
    return infos;
}

GPtrArray *swoop_probe_list(void)
{
    return list(NULL);
}

static gboolean is_kind(const char *spec, const char *id)
{
    return strcspn(spec, ":") == strlen(id) && g_str_has_prefix(spec, id);
}

/* What follows the kind, or NULL. */
static const char *detail_of(const char *spec)
{
    const char *colon = strchr(spec, ':');
    return colon != NULL && colon[1] != '\0' ? colon + 1 : NULL;
}

static const SwoopProbeOps *driver_for(const char *spec)
{
    for (gsize i = 0; i < G_N_ELEMENTS(drivers); i++)
        if (is_kind(spec, drivers[i]->id))
            return drivers[i];
    return NULL;
}

gboolean swoop_probe_check_spec(const char *spec, GError **error)
{
    if (is_kind(spec, "openocd"))
        return swoop_openocd_check_address(detail_of(spec), error);
    if (g_str_equal(spec, "auto") || g_str_equal(spec, "demo") || driver_for(spec) != NULL)
        return TRUE;
    g_autoptr(GString) known = g_string_new("auto, demo");
    for (gsize i = 0; i < G_N_ELEMENTS(drivers); i++)
        g_string_append_printf(known, ", %s", drivers[i]->id);
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_BAD_SPEC,
                            "“%s” is not a kind of probe. Choose one of: %s, openocd.", spec,
                            known->str);
}

/* Tools differ in the case and the leading zeros that they show. */
static gboolean is_same_serial(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a + strspn(a, "0"), b + strspn(b, "0")) == 0;
}

static const SwoopProbeInfo *choose(GPtrArray *infos, const char *serial, GError **error)
{
    const SwoopProbeInfo *ready = NULL, *unready = NULL;
    guint ready_count = 0;
    g_autoptr(GString) specs = g_string_new(NULL);
    for (guint i = 0; i < infos->len; i++) {
        const SwoopProbeInfo *info = infos->pdata[i];
        g_autofree char *spec = swoop_probe_info_spec(info);
        g_string_append_printf(specs, "%s%s", i > 0 ? ", " : "", spec);

        /* A probe whose serial cannot be read may be the one that is wanted. */
        if (serial != NULL && (info->serial != NULL ? !is_same_serial(info->serial, serial)
                                                    : info->state == SWOOP_PROBE_READY))
            continue;
        ready_count += info->state == SWOOP_PROBE_READY;
        *(info->state == SWOOP_PROBE_READY ? &ready : &unready) = info;
    }

    if (ready_count == 1)
        return ready;
    if (ready_count > 1)
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_SEVERAL,
                         "Several probes are plugged in. Choose one with --probe: %s.", specs->str);
    else if (unready != NULL)
        swoop_probe_info_fail(unready, error);
    else if (infos->len > 0)
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_NOT_FOUND,
                         "No probe has the serial number %s. Plugged in: %s.", serial, specs->str);
    else
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_NOT_FOUND, SWOOP_NO_PROBE_ADVICE);
    return NULL;
}

static SwoopProbe *open_driver(const char *spec, GError **error)
{
    if (g_str_equal(spec, "demo"))
        return swoop_demo_open(error);
    if (is_kind(spec, "openocd"))
        return swoop_openocd_open(detail_of(spec), error);

    g_autoptr(GPtrArray) infos = list(driver_for(spec));
    const SwoopProbeInfo *info = choose(infos, detail_of(spec), error);
    SwoopProbe *self = info != NULL ? info->ops->open(info, error) : NULL;
    if (self != NULL) {
        g_autofree char *own = swoop_probe_info_spec(info);
        g_strlcpy(self->spec, own, sizeof self->spec);
    }
    return self;
}

SwoopProbe *swoop_probe_open(const char *spec, GError **error)
{
    SwoopProbe *driver = swoop_probe_check_spec(spec, error) ? open_driver(spec, error) : NULL;
    return driver != NULL && swoop_probe_log_is_on() ? swoop_logged_probe_new(driver) : driver;
}
