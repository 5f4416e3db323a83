#include "model/annotation/annotation.h"

#include "base/error.h"
#include "elf/code/disasm.h"
#include "model/annotation/heat.h"
#include "model/profile/rows.h"

#define MAX_SCANNED_BYTES (1 << 20)

typedef struct {
    SwoopAnnotation *annotation;
    const SwoopProfile *profile;
    GHashTable *files; /* recorded path to a GPtrArray of its lines, empty if it cannot be read */
} Builder;

static void line_clear(gpointer data)
{
    g_free(((SwoopAnnotatedLine *)data)->text);
    g_free(((SwoopAnnotatedLine *)data)->raw);
    g_free(((SwoopAnnotatedLine *)data)->chain);
}

void swoop_annotation_free(SwoopAnnotation *self)
{
    g_array_unref(self->lines);
    g_ptr_array_unref(self->warnings);
    g_free(self->problem);
    g_free(self);
}

static Builder builder_new(const SwoopProfile *profile, const SwoopFunction *function)
{
    SwoopAnnotation *annotation = SWOOP_NEW(
        SwoopAnnotation, function, .lines = swoop_array_new(sizeof(SwoopAnnotatedLine), line_clear),
        .warnings = swoop_warnings_new());
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        annotation->samples += site->resolved.function == function ? site->samples : 0;
        annotation->weight += site->resolved.function == function ? site->weight : 0;
    }
    return (Builder){annotation, profile,
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
}

static SwoopAnnotation *builder_end(Builder *builder)
{
    g_hash_table_unref(builder->files);
    return builder->annotation;
}

static char *describe_problem(const char *path, const SwoopSourceFile *file, const GError *error)
{
    if (g_error_matches(error, SWOOP_ERROR, SWOOP_ERROR_SOURCE_UNSURE))
        return g_strdup_printf("%s To see it all the same, map “%s=%s”.", error->message, path,
                               file->candidates[0]);
    g_autofree char *list = file->candidates != NULL ? g_strjoinv(" and ", file->candidates) : NULL;
    return list != NULL ? g_strdup_printf("%s They are %s.", error->message, list)
                        : g_strdup(error->message);
}

static GPtrArray *lines_of(Builder *builder, const char *path)
{
    GPtrArray *lines = g_hash_table_lookup(builder->files, path);
    if (lines != NULL)
        return lines;
    g_hash_table_insert(builder->files, (gpointer)path,
                        lines = g_ptr_array_new_with_free_func(g_free));

    g_auto(SwoopSourceFile) file = {0};
    g_autoptr(GError) error = NULL;
    SwoopAnnotation *annotation = builder->annotation;
    gboolean read = swoop_sources_read(builder->profile->sources, path, &file, &error);
    if (file.changed && (file.local_path != NULL || !read)) /* the profile warns of kept copies */
        swoop_sources_warn_changed(annotation->warnings, path);
    if (!read) {
        if (annotation->problem == NULL)
            annotation->problem = describe_problem(path, &file, error);
        return lines;
    }

    g_autofree char **split = g_strsplit(file.text, "\n", -1);
    for (char **line = split; *line != NULL; line++)
        g_ptr_array_add(lines, *line);
    return lines;
}

static void add_source_line(Builder *builder, SwoopLocation at, const SwoopLineHeat *heat)
{
    GPtrArray *lines = lines_of(builder, at.file);
    SwoopAnnotatedLine line = {.location = at,
                               .text = at.line <= lines->len ? g_strdup(lines->pdata[at.line - 1])
                                                             : NULL,
                               .samples = heat != NULL ? heat->own : 0,
                               .inlined = heat != NULL ? heat->inlined : 0,
                               .weight = heat != NULL ? heat->weight : 0};
    g_array_append_val(builder->annotation->lines, line);
}

/* DWARF does not say where a function's text ends, so this goes by the lines that have code. */
static SwoopLocation extent_of(const SwoopProfile *profile, const SwoopFunction *function,
                               guint *last)
{
    SwoopLocation first = swoop_program_definition(profile->program, function);
    gboolean defined = first.file != NULL && first.line > 0;
    *last = first.line;
    for (guint64 offset = 0; offset < MIN(function->size, MAX_SCANNED_BYTES); offset += 2) {
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        guint depth = swoop_program_frames_at(profile->program, function->address + offset, frames);
        if (depth == 0 || frames[depth - 1].at.line == 0)
            continue;
        SwoopLocation at = frames[depth - 1].at;
        if (first.file == NULL || first.line == 0 ||
            (!defined && at.file == first.file && at.line < first.line))
            first = at;
        if (at.file == first.file)
            *last = MAX(*last, at.line);
    }
    return first;
}

/* The lines from `first` to `last` if the file can be read, and every line with samples. */
static void add_file(Builder *builder, const char *file, guint first, guint last)
{
    g_autoptr(GArray) heat =
        swoop_heat_of_file(builder->profile, file, builder->annotation->function);
    last = MIN(last, lines_of(builder, file)->len);
    for (guint next = first, hot = 0; next <= last || hot < heat->len;) {
        const SwoopLineHeat *line =
            hot < heat->len ? &g_array_index(heat, SwoopLineHeat, hot) : NULL;
        if (line != NULL && (next > last || line->line <= next)) {
            add_source_line(builder, (SwoopLocation){file, line->line}, line);
            next += line->line == next;
            hot++;
        } else {
            add_source_line(builder, (SwoopLocation){file, next++}, NULL);
        }
    }
}

SwoopAnnotation *swoop_annotate_source(const SwoopProfile *profile, const SwoopFunction *function,
                                       GError **error)
{
    guint last;
    SwoopLocation first = extent_of(profile, function, &last);
    if (function->is_plain) {
        swoop_fail(error, SWOOP_ERROR_SOURCE_MISSING, "%s is known only by name. %s",
                   function->short_name,
                   swoop_address_is_real(function->address)
                       ? "Add the firmware's ELF file for its source."
                       : "The profile has no addresses, and so no lines.");
        return NULL;
    }
    if (first.file == NULL || first.line == 0) {
        swoop_fail(error, SWOOP_ERROR_SOURCE_MISSING,
                   "The ELF has no line information for %s. Build it with -g, or see its "
                   "instructions with --asm.",
                   function->short_name);
        return NULL;
    }
    Builder builder = builder_new(profile, function);
    add_file(&builder, first.file, first.line, last);

    g_autoptr(GArray) files = swoop_profile_rows_within(profile, SWOOP_BY_FILE, function);
    for (guint i = 0; i < files->len; i++) {
        const char *file = g_array_index(files, SwoopRow, i).location.file;
        if (file != NULL && file != first.file)
            add_file(&builder, file, 1, 0);
    }
    return builder_end(&builder);
}

SWOOP_DEFINE_ORDER(compare_addresses, SwoopRow, address)

static char *instruction_text(const SwoopInstruction *instruction)
{
    GString *text = g_string_new(instruction->mnemonic);
    if (instruction->operands[0] != '\0')
        g_string_printf(text, "%-7s %s", instruction->mnemonic, instruction->operands);
    if (instruction->target_name != NULL)
        g_string_append_printf(text, " <%s>", instruction->target_name);
    return g_string_free(text, FALSE);
}

SwoopAnnotation *swoop_annotate_instructions(const SwoopProfile *profile,
                                             const SwoopFunction *function, GError **error)
{
    g_autoptr(SwoopListing) listing = swoop_disassemble(profile->program, function, error);
    if (listing == NULL)
        return NULL;
    Builder builder = builder_new(profile, function);

    SwoopLocation shown = {0};
    for (guint i = 0; i < listing->count; i++) {
        const SwoopInstruction *instruction = &listing->instructions[i];
        SwoopAnnotatedLine line = {TRUE, instruction->address, instruction->size,
                                   .text = instruction_text(instruction),
                                   .raw = g_strdup(instruction->raw)};
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        if (instruction->kind != SWOOP_INSTRUCTION_DATA)
            line.depth = swoop_program_frames_at(profile->program, instruction->address, frames);
        line.chain = g_new(SwoopLocation, line.depth);
        for (guint level = 0; level < line.depth; level++)
            line.chain[level] = frames[level].at;
        if (line.depth > 0)
            line.location = frames[0].at;
        if (line.location.file != NULL && line.location.line > 0 &&
            (line.location.file != shown.file || line.location.line != shown.line))
            add_source_line(&builder, shown = line.location, NULL);
        g_array_append_val(builder.annotation->lines, line);
    }
    g_autoptr(GArray) rows = swoop_annotation_counts(profile, function);
    swoop_annotation_recount(builder.annotation, rows);
    return builder_end(&builder);
}

GArray *swoop_annotation_counts(const SwoopProfile *profile, const SwoopFunction *function)
{
    GArray *rows = swoop_profile_rows_within(profile, SWOOP_BY_ADDRESS, function);
    g_array_sort(rows, compare_addresses);
    return rows;
}

void swoop_annotation_recount(SwoopAnnotation *self, GArray *rows)
{
    const SwoopRow *sampled = (void *)rows->data;
    self->samples = 0;
    self->weight = 0;
    for (guint i = 0, row = 0; i < self->lines->len; i++) {
        SwoopAnnotatedLine *line = &g_array_index(self->lines, SwoopAnnotatedLine, i);
        line->samples = 0;
        line->weight = line->ordinary_share = 0;
        for (; line->is_instruction && row < rows->len &&
               sampled[row].address < line->address + line->size;
             row++) {
            line->samples += sampled[row].samples;
            line->weight += sampled[row].weight;
            line->ordinary_share += sampled[row].ordinary_share.value;
        }
        self->weight += line->weight;
        self->samples += line->samples;
    }
}

gboolean swoop_annotated_line_is_of(const SwoopAnnotatedLine *line, SwoopLocation source)
{
    for (guint level = 0; level < line->depth && source.line > 0; level++)
        if (line->chain[level].line == source.line &&
            swoop_same_source(line->chain[level].file, source.file))
            return TRUE;
    return FALSE;
}

char *swoop_annotated_line_text(const SwoopAnnotatedLine *line)
{
    if (line->is_instruction)
        return g_strdup_printf("  %08" G_GINT64_MODIFIER "x  %-9s  %s", line->address, line->raw,
                               line->text);
    g_autofree char *name = g_path_get_basename(line->location.file);
    g_autofree char *trimmed = g_strstrip(g_strdup(line->text != NULL ? line->text : ""));
    return g_strdup_printf("%s:%u  %s", name, line->location.line, trimmed);
}
