#include <stdio.h>

#include "base/fields.h"
#include "cli/cli.h"
#include "probe/probe.h"

static char *as_json(GPtrArray *infos)
{
    g_autoptr(JsonBuilder) builder = swoop_json_begin();
    json_builder_begin_array(json_builder_set_member_name(builder, "probes"));
    SWOOP_FOR_POINTERS (const SwoopProbeInfo, info, infos) {
        g_autofree char *spec = swoop_probe_info_spec(info);
        json_builder_begin_object(builder);
        swoop_json_text(builder, "probe", spec);
        swoop_json_text(builder, "name", info->name);
        swoop_json_text(builder, "serial", info->serial);
        swoop_json_text(builder, "state", swoop_probe_state_name(info->state));
        swoop_json_text(builder, "remedy", info->remedy);
        json_builder_end_object(builder);
    }
    json_builder_end_array(builder);
    return swoop_json_end(builder);
}

static char *as_lines(GPtrArray *infos, gboolean csv)
{
    GString *out = g_string_new(csv ? "probe,name,serial,state,remedy\n" : NULL);
    SWOOP_FOR_POINTERS (const SwoopProbeInfo, info, infos) {
        g_autofree char *spec = swoop_probe_info_spec(info);
        const char *fields[] = {spec, info->name, info->serial, swoop_probe_state_name(info->state),
                                info->remedy};
        if (csv) {
            for (gsize field = 0; field < G_N_ELEMENTS(fields); field++)
                swoop_csv_text(out, fields[field]);
            swoop_csv_end_row(out);
            continue;
        }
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
    g_autofree char *text = request->output == SWOOP_OUTPUT_JSON
                                ? as_json(infos)
                                : as_lines(infos, request->output == SWOOP_OUTPUT_CSV);
    return swoop_cli_print(text, error) ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
