#include <stdio.h>

#include "base/fields.h"
#include "cli/cli.h"
#include "probe/probe.h"

static void add_probe(SwoopFields out, guint index, gconstpointer infos)
{
    const SwoopProbeInfo *info = ((const GPtrArray *)infos)->pdata[index];
    g_autofree char *spec = swoop_probe_info_spec(info);
    swoop_put_text(out, "probe", spec);
    swoop_put_text(out, "name", info->name);
    swoop_put_text(out, "serial", info->serial);
    swoop_put_text(out, "state", swoop_probe_state_name(info->state));
    swoop_put_text(out, "remedy", info->remedy);
}

static char *text_of(GPtrArray *infos, SwoopOutput output)
{
    if (output == SWOOP_OUTPUT_CSV)
        return swoop_csv_table("probe,name,serial,state,remedy", infos->len, add_probe, infos);
    if (output == SWOOP_OUTPUT_JSON) {
        SwoopFields out = swoop_json_begin();
        swoop_json_list(out, "probes", infos->len, add_probe, infos);
        return swoop_json_end(out);
    }
    GString *out = g_string_new(NULL);
    SWOOP_FOR_POINTERS (const SwoopProbeInfo, info, infos) {
        g_autofree char *spec = swoop_probe_info_spec(info);
        g_string_append_printf(out, "%-32s %-14s %s\n", spec, info->name,
                               swoop_probe_state_name(info->state));
        if (info->remedy != NULL)
            g_string_append_printf(out, "  %s\n", info->remedy);
    }
    return g_string_free(out, FALSE);
}

SwoopExit swoop_cli_probes(SwoopRequest *request, GError **error)
{
    g_autoptr(GPtrArray) infos = swoop_probe_list();
    if (infos->len == 0)
        fprintf(stderr, "%s\n", SWOOP_NO_PROBE_ADVICE);
    g_autofree char *text = text_of(infos, request->output);
    return swoop_cli_print(text, error) ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
