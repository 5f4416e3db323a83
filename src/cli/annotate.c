#include <math.h>
#include <stdio.h>

#include "base/fields.h"
#include "base/units.h"
#include "cli/cli.h"
#include "export/report/report.h"
#include "model/annotation/annotation.h"

static void add_counts(GString *out, const SwoopAnnotatedLine *line, double total,
                       gboolean with_inlined)
{
    guint64 both = line->samples + line->inlined;
    g_autofree char *inlined = g_strconcat("+", swoop_format_count(line->inlined).text, NULL);
    g_string_append_printf(out, "%10s ",
                           line->samples > 0 ? swoop_format_count(line->samples).text : "");
    if (with_inlined)
        g_string_append_printf(out, "%10s ", line->inlined > 0 ? inlined : "");
    g_string_append_printf(out, "%7s  ",
                           both > 0 ? swoop_format_share(line->weight / total, 2).text : "");
}

static char *as_table(const SwoopAnnotation *annotation, double total, gboolean assembly)
{
    const SwoopAnnotatedLine *lines = (void *)annotation->lines->data;
    gboolean with_inlined = FALSE;
    for (guint i = 0; i < annotation->lines->len; i++)
        with_inlined = with_inlined || lines[i].inlined > 0;

    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s: %s, %s of all\n\n%10s %s%7s\n", annotation->function->name,
                    swoop_format_samples(annotation->samples).text,
                    swoop_format_share(total > 0 ? annotation->weight / total : 0, 2).text,
                    "Samples", with_inlined ? "   Inlined " : "", "Share");
    for (guint i = 0; i < annotation->lines->len; i++) {
        const SwoopAnnotatedLine *line = &lines[i];
        const char *text = line->text != NULL ? line->text : "";
        gboolean new_file = i == 0 || line->location.file != lines[i - 1].location.file;
        if (!assembly && (new_file || line->location.line != lines[i - 1].location.line + 1)) {
            add_counts(out, &(SwoopAnnotatedLine){0}, total, with_inlined);
            g_string_append_printf(out, "%s\n", new_file ? line->location.file : "    ⋮");
        }
        add_counts(out, line, total, with_inlined);
        if (assembly) {
            g_autofree char *listed = swoop_annotated_line_text(line);
            g_string_append_printf(out, "%s\n", listed);
        } else {
            g_string_append_printf(out, "%5u  %s\n", line->location.line, text);
        }
    }
    return g_string_free(out, FALSE);
}

typedef struct {
    GPtrArray *lines; /* SwoopAnnotatedLine */
    double total;
} Rows;

static void add_row(SwoopFields out, guint index, gconstpointer data)
{
    const Rows *rows = data;
    const SwoopAnnotatedLine *line = rows->lines->pdata[index];
    g_autofree char *address = line->is_instruction ? swoop_address_text(line->address) : NULL;
    swoop_put_text(out, "address", address);
    swoop_put_text(out, "file", line->location.file);
    swoop_put_number(out, "line", line->location.line > 0 ? line->location.line : NAN);
    swoop_put_count(out, "samples", line->samples);
    swoop_put_count(out, "inlined_samples", line->inlined);
    swoop_put_number(out, "share", line->weight / rows->total);
    if (out.json != NULL && line->text != NULL) /* a blank line is known, and so not null */
        json_builder_add_string_value(json_builder_set_member_name(out.json, "text"), line->text);
    else
        swoop_put_text(out, "text", line->text);
}

static char *text_of(const SwoopRequest *request, const SwoopAnnotation *annotation, double total)
{
    if (request->output == SWOOP_OUTPUT_TABLE)
        return as_table(annotation, total, request->assembly);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    SWOOP_FOR_ARRAY (SwoopAnnotatedLine, line, annotation->lines)
        if (line->is_instruction == request->assembly)
            g_ptr_array_add(lines, line);
    if (request->output == SWOOP_OUTPUT_CSV)
        return swoop_csv_table("address,file,line,samples,inlined_samples,share,text", lines->len,
                               add_row, &(Rows){lines, total});

    SwoopFields out = swoop_json_begin();
    swoop_put_text(out, "function", annotation->function->name);
    swoop_put_count(out, "samples", annotation->samples);
    swoop_json_warnings(out, annotation->warnings);
    swoop_json_list(out, "rows", lines->len, add_row, &(Rows){lines, total});
    return swoop_json_end(out);
}

SwoopExit swoop_cli_annotate(SwoopRequest *request, GError **error)
{
    request->query.detail = SWOOP_DETAIL_LINES;
    g_autoptr(SwoopSession) session = swoop_cli_load(request, error);
    g_autoptr(SwoopProfile) profile =
        session != NULL ? swoop_cli_profile(request, session, error) : NULL;
    const SwoopFunction *function =
        profile != NULL ? swoop_profile_find_function(profile, request->operands[1], error) : NULL;
    if (function == NULL)
        return SWOOP_EXIT_FAILED;
    g_autoptr(SwoopAnnotation) annotation =
        (request->assembly ? swoop_annotate_instructions : swoop_annotate_source)(profile, function,
                                                                                  error);
    if (annotation == NULL)
        return SWOOP_EXIT_FAILED;

    swoop_warnings_add_all(annotation->warnings, profile->warnings);
    g_autofree char *text = text_of(request, annotation, profile->parts.all.weight);
    gboolean printed = swoop_cli_print(text, error);
    swoop_cli_print_warnings(profile->program, annotation->warnings);
    if (annotation->problem != NULL)
        fprintf(
            stderr,
            "warning: %s Say where the source is with --source-root DIR or --source-map OLD=NEW.\n",
            annotation->problem);
    return printed ? SWOOP_EXIT_DONE : SWOOP_EXIT_FAILED;
}
