/* Folded stacks: "main;mid;leaf 12", root first. */
#include <string.h>

#include "import/import.h"
#include "model/stacks/call-path.h"

#define NOWHERE (SWOOP_MADE_UP_ADDRESSES + (G_GUINT64_CONSTANT(1) << 47))

typedef struct {
    SwoopImport import;
    guint64 stacks;
    guint64 with_two_counts;
    guint64 first_number;
    GString *name;
} Reader;

typedef struct {
    guint lines, nested, single, spaced, bad;
    GHashTable *singles;
} Votes;

/* Finds the number that ends `text[0..*length)`, and takes it and its white space off. */
static gboolean split_count(const char *text, gsize *length, guint64 *count)
{
    gsize start = *length;
    while (start > 0 && !g_ascii_isspace(text[start - 1]))
        start--;
    const char *end = text + start;
    if (start == 0 || swoop_read_decimal(&end, count) == 0)
        return FALSE;
    if (end[0] == '.' && end[1] == '0' && strspn(end + 1, "0") != 3) /* 1.000 may be a thousand */
        end += 1 + strspn(end + 1, "0");
    if (end != text + *length)
        return FALSE;
    while (start > 0 && g_ascii_isspace(text[start - 1]))
        start--;
    *length = start;
    return start > 0;
}

/* A log message may end in a number too, but has no semicolon straight after its first word. */
static gboolean is_chatter(const SwoopLine *line)
{
    const char *text = line->text;
    gboolean starts_as_stack = text[strcspn(text, " ;")] == ';' && text[0] != '#';
    return !starts_as_stack && swoop_line_is_chatter(line);
}

static void vote(const SwoopLine *line, gpointer data)
{
    Votes *votes = data;
    gsize length = strlen(line->text);
    if (is_chatter(line))
        return;
    if (!split_count(line->text, &length, &(guint64){0}))
        votes->bad += line->ended;
    else if (memchr(line->text, ';', length) != NULL)
        votes->nested++;
    else if (memchr(line->text, ' ', length) == NULL && !g_ascii_isdigit(line->text[0]) &&
             strchr(":=,", line->text[length - 1]) == NULL)
        votes->single += g_hash_table_add(votes->singles, g_strndup(line->text, length));
    else
        votes->spaced++;
    votes->lines++;
}

/* Lines of one word and a number may be any log, unless most of the words differ. */
static gboolean folded_recognise(const guint8 *head, gsize size)
{
    g_autoptr(GHashTable) singles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Votes votes = {.singles = singles};
    swoop_lines_scan(head, size, vote, &votes);
    if (votes.nested > 0)
        return votes.lines > 2 * votes.bad;
    return votes.single > votes.spaced + 4 * votes.bad && 3 * votes.single >= votes.lines;
}

/* Tools write the addresses that they had no name for, and the ELF may have one. */
static guint64 address_of(Reader *self, const char *name, gboolean is_leaf)
{
    const char *end = name;
    guint64 address;
    if (g_str_has_prefix(name, "0x") && swoop_read_hex(&end, &address) > 0 && *end == '\0' &&
        swoop_address_is_real(address) &&
        swoop_program_function_at(swoop_session_program(self->import.session), address) != NULL)
        return address;
    if (g_str_equal(name, SWOOP_OUTSIDE_NAME)) /* this and the next are from Swoop's own export */
        return NOWHERE;
    if (g_str_equal(name, SWOOP_CUT_NAME) && !is_leaf)
        return SWOOP_FRAME_CUT;
    return swoop_import_name(&self->import, name[0] != '\0' ? name : "(no name)") +
           (is_leaf ? 0 : 2);
}

static void add_stack(Reader *self, const SwoopLine *line, gsize length, guint64 count)
{
    SwoopKeys *keys = swoop_session_keys(self->import.session);
    SwoopKey key = {0};
    const char *frame = line->text, *end = frame + length;
    for (guint depth = 1; depth <= SWOOP_MAX_STACK_DEPTH; depth++) {
        const char *next = memchr(frame, ';', end - frame);
        g_string_truncate(self->name, 0);
        g_string_append_len(self->name, frame, (next != NULL ? next : end) - frame);
        const char *name = g_strstrip(self->name->str);
        if (next == NULL && g_str_equal(name, SWOOP_SLEEP_NAME))
            key = (SwoopKey){.activity = SWOOP_ACTIVITY_SLEEP};
        else
            key.address = address_of(self, name, next == NULL);
        if (next == NULL) {
            swoop_import_add(&self->import, &key, self->import.host_ns, count);
            return;
        }
        key.callers = swoop_keys_intern_frame(keys, key.callers, key.address);
        frame = next + 1;
    }
    swoop_import_fail(&self->import,
                      "The stack on line %" G_GUINT64_FORMAT " is past the limit of 1,024 frames.",
                      line->number);
}

static void on_line(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    gsize length = strlen(line->text);
    guint64 count;
    if (is_chatter(line))
        return;
    if (split_count(line->text, &length, &count)) {
        self->first_number = self->stacks++ == 0 ? line->number : self->first_number;
        self->with_two_counts += split_count(line->text, &(gsize){length}, &(guint64){0});
        add_stack(self, line, length, count);
    } else if (!line->ended && self->stacks > 0) {
        swoop_import_complain(&self->import, SWOOP_WARNING_TRUNCATED,
                              "The stacks are cut short within line %" G_GUINT64_FORMAT
                              ", which is left out.",
                              line->number);
    } else {
        swoop_import_complain(&self->import, SWOOP_WARNING_DAMAGED,
                              "Line %" G_GUINT64_FORMAT " (“%.40s”) is left out: it does not end "
                              "in a space and a whole number of samples, in plain digits.",
                              line->number, line->text);
    }
}

static gpointer folded_open(SwoopSession *session)
{
    Reader *self = swoop_import_new(sizeof(Reader), session, &swoop_format_folded, on_line);
    self->import.weighted = TRUE;
    self->name = g_string_new(NULL);
    return self;
}

static gboolean folded_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    swoop_import_end_line(self);
    if (self->stacks > 1 && self->with_two_counts == self->stacks)
        swoop_import_fail(
            &self->import,
            "From line %" G_GUINT64_FORMAT " on, every stack has two counts, as in "
            "a difference of profiles. Give each profile by itself to swoop-cli diff.",
            self->first_number);
    if (self->import.samples == 0)
        swoop_import_warn(&self->import, SWOOP_WARNING_NO_SAMPLES, "Every count is 0.");
    return swoop_import_finish(&self->import, self->stacks > 0, "It holds no folded stacks.",
                               error);
}

static void folded_close(gpointer reader)
{
    g_string_free(((Reader *)reader)->name, TRUE);
    swoop_import_close(reader);
}

const SwoopFormat swoop_format_folded = {
    "folded",
    folded_recognise,
    folded_open,
    swoop_import_push_text,
    swoop_import_end_line,
    folded_finish,
    folded_close,
    swoop_import_check,
};
