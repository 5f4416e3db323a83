#include "model/session/idle-anchors.h"

#include <string.h>

#include "base/path.h"
#include "elf/code/disasm.h"
#include "elf/code/wait-loops.h"
#include "model/session/idle-marks.h"
#include "model/session/session-private.h"

/* The fields of a line's anchor, with tabs between them. */
enum {
    FIELD_FILE,
    FIELD_FUNCTION,
    FIELD_SHAPE,
    FIELD_RANK, /* among the function's lines of that shape */
    FIELD_RIVALS,
    FIELD_WAITS, /* whether it is a part of the function's only busy wait */
    FIELDS,
};

typedef struct {
    guint line;
    guint shape;    /* a hash of its mnemonics, since registers and addresses change */
    gboolean waits; /* it holds the branch of the function's only busy wait */
} Line;

static Line *line_numbered(GArray *lines, guint number)
{
    guint i = 0;
    while (i < lines->len && g_array_index(lines, Line, i).line < number)
        i++;
    if (i == lines->len || g_array_index(lines, Line, i).line != number)
        g_array_insert_vals(lines, i, &(Line){number}, 1);
    return &g_array_index(lines, Line, i);
}

/* The lines of one file that a function has code of, in order. */
static GArray *list_lines(SwoopProgram *program, const SwoopFunction *function, const char *file)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    g_autoptr(SwoopListing) listing = swoop_disassemble(program, function, NULL);
    g_autoptr(GArray) loops = swoop_find_wait_loops(program, function);
    for (guint i = 0; listing != NULL && i < listing->count; i++) {
        const SwoopInstruction *item = &listing->instructions[i];
        if (item->kind == SWOOP_INSTRUCTION_DATA || g_str_equal(item->mnemonic, "nop"))
            continue;
        g_autofree char *stem = g_strndup(item->mnemonic, strcspn(item->mnemonic, "."));
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        guint depth = swoop_program_frames_at(program, item->address, frames);
        for (guint level = 0; level < depth; level++) {
            SwoopLocation at = frames[level].at;
            if (at.file == NULL || at.line == 0 || !swoop_path_ends_in(at.file, file))
                continue;
            Line *line = line_numbered(lines, at.line);
            line->shape = line->shape * 31 + g_str_hash(stem);
            line->waits |= level == 0 && loops->len == 1 &&
                           item->address == g_array_index(loops, SwoopWaitLoop, 0).branch;
        }
    }
    return lines;
}

static guint count_shape(GArray *lines, guint shape, guint below_line)
{
    guint count = 0;
    SWOOP_FOR_ARRAY (const Line, line, lines)
        count += line->shape == shape && line->line < below_line;
    return count;
}

static const SwoopFunction *find_holder(SwoopSession *session, const char *mark)
{
    for (guint32 id = 0; id < swoop_keys_count(session->keys); id++) {
        const SwoopKey *key = swoop_keys_get(session->keys, id);
        if (key->activity != SWOOP_ACTIVITY_CODE)
            continue;
        SwoopResolved resolved =
            swoop_resolver_get(session->resolver, id, key->address, SWOOP_DETAIL_LINES);
        if (swoop_idle_mark_covers(mark, &resolved))
            return resolved.function;
    }
    return NULL;
}

static char *anchor_of_line(SwoopSession *session, const char *mark)
{
    const SwoopFunction *function = find_holder(session, mark);
    if (function == NULL)
        return NULL;
    g_autofree char *path = g_strndup(mark, strrchr(mark, ':') - mark);
    g_autofree char *file = g_path_get_basename(path); /* the folder may move too */
    g_autoptr(GArray) lines = list_lines(session->program, function, file);
    Line line = *line_numbered(lines, swoop_idle_mark_line(mark));
    return g_strdup_printf("%s\t%s\t%u\t%u\t%u\t%d", file, function->name, line.shape,
                           count_shape(lines, line.shape, line.line),
                           count_shape(lines, line.shape, G_MAXUINT), line.waits);
}

char *swoop_idle_anchor_new(SwoopSession *session, const char *mark)
{
    if (swoop_idle_mark_line(mark) > 0)
        return anchor_of_line(session, mark);
    const SwoopFunction *function =
        g_ascii_strncasecmp(mark, "0x", 2) == 0
            ? swoop_program_function_at(session->program, g_ascii_strtoull(mark, NULL, 16))
            : NULL;
    return function != NULL ? swoop_idle_mark_of_function(session->program, function)
                            : g_strdup(mark);
}

/* Other compiler options give the same wait another shape. 0 if there is no such line. */
static guint find_line(GArray *lines, char **fields)
{
    guint shape = g_ascii_strtoull(fields[FIELD_SHAPE], NULL, 10);
    guint rank = g_ascii_strtoull(fields[FIELD_RANK], NULL, 10);
    gboolean is_unchanged =
        count_shape(lines, shape, G_MAXUINT) == g_ascii_strtoull(fields[FIELD_RIVALS], NULL, 10);
    SWOOP_FOR_ARRAY (const Line, line, lines)
        if (is_unchanged ? line->shape == shape && rank-- == 0
                         : line->waits && g_str_equal(fields[FIELD_WAITS], "1"))
            return line->line;
    return 0;
}

void swoop_idle_anchor_apply(const char *anchor, SwoopProgram *program, char ***marks)
{
    g_auto(GStrv) fields = g_strsplit(anchor, "\t", -1);
    if (g_strv_length(fields) != FIELDS) {
        swoop_query_list_set(marks, anchor, TRUE);
        return;
    }
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program)) {
        if (!g_str_equal(function->name, fields[FIELD_FUNCTION]))
            continue;
        g_autoptr(GArray) lines = list_lines(program, function, fields[FIELD_FILE]);
        guint line = find_line(lines, fields);
        g_autofree char *mark = g_strdup_printf("%s:%u", fields[FIELD_FILE], line);
        if (line > 0)
            swoop_query_list_set(marks, mark, TRUE);
    }
}

static void lend(SwoopSession *from, char **marks, SwoopSession *to, SwoopQuery *query)
{
    for (char **mark = marks; mark != NULL && *mark != NULL; mark++) {
        g_autofree char *anchor = swoop_idle_anchor_new(from, *mark);
        if (anchor != NULL)
            swoop_idle_anchor_apply(anchor, to->program, &query->borrowed_idle);
        else if (swoop_query_list_has(query->idle, *mark)) /* it must be the other build's line */
            swoop_query_list_set(&query->borrowed_idle, *mark, TRUE);
    }
}

void swoop_share_idle_marks(SwoopSession *before, SwoopQuery *before_query, SwoopSession *after,
                            SwoopQuery *after_query)
{
    g_auto(GStrv) of_after = swoop_session_idle_marks_for(after, after_query);
    lend(after, of_after, before, before_query);
    g_clear_pointer(&before_query->idle, g_strfreev);
    if (!before_query->no_saved_idle)
        lend(before, before->idle_marks, after, after_query);
}
