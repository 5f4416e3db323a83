/* Zephyr's perf, as a terminal shows it. A dump is held until it ends, since only its length can
 * tell that no word was lost; it is no larger than the target's buffer. */
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/units.h"
#include "elf/image/data.h"
#include "import/import.h"
#include "import/zephyr/zephyr-text.h"

#define MAX_WORDS (16 << 20)
#define MAX_CPUS 32
#define DEFAULT_STACK_LIMIT 8
#define LIKELY_DEPTH 128 /* no code lies below this address, and few stacks are deeper */
#define STRAY_WORDS 3    /* so few, outside a dump, are the firmware's own */

typedef struct {
    guint64 attempts[MAX_CPUS], samples[MAX_CPUS];
    guint cpus;
    guint64 fires, milliseconds; /* of the recordings for which both are known */
    guint64 overflows;
} Statistics;

/* What has been recorded since the buffer was last emptied. */
typedef struct {
    Statistics statistics;
    guint recordings;
    guint32 thread;
    gint64 began_ns, ended_ns;
} Buffer;

typedef struct {
    SwoopImport import;
    SwoopZephyrParser *parser;
    Statistics total;
    Buffer buffer;
    guint64 asked_ms, asked_hz, asked_thread, fires; /* of the latest recording */

    GArray *words;
    guint64 length; /* as the dump's heading gave it, or 0 without one */
    guint64 first_line;
    guint64 dumps;
    guint64 deepest;
    GHashTable *roots; /* addresses at which stacks are known to end */
} Reader;

typedef struct {
    guint markers, lines, words, counts;
} Votes;

static void vote(const SwoopZephyrLine *said, gpointer data)
{
    Votes *votes = data;
    votes->markers += said->kind == SWOOP_ZEPHYR_LENGTH || said->kind == SWOOP_ZEPHYR_ENABLED;
    votes->lines++;
    votes->words += said->kind == SWOOP_ZEPHYR_WORD;
    votes->counts += said->kind == SWOOP_ZEPHYR_WORD && said->numbers[0] - 1 < 64;
}

/* A dump whose heading has scrolled away must not pass for a list of addresses. */
static gboolean zephyr_recognise(const guint8 *head, gsize size)
{
    Votes votes = {0};
    g_autoptr(SwoopZephyrParser) parser = swoop_zephyr_parser_new(vote, &votes);
    swoop_lines_scan(head, size, swoop_zephyr_parser_push, parser);
    swoop_zephyr_parser_flush(parser);
    return votes.markers > 0 || (votes.words * 2 > votes.lines && votes.counts * 65 > votes.words);
}

static void describe(Reader *self)
{
    const Statistics *total = &self->total;
    g_autoptr(GString) notes = g_string_new(NULL);
    if (total->milliseconds > 0)
        g_string_append_printf(
            notes, "timer %s; ",
            swoop_format_rate(round(total->fires * 1e3 / total->milliseconds), "Hz").text);
    else if (self->asked_hz > 0)
        g_string_append_printf(notes, "%s asked for; ",
                               swoop_format_rate(self->asked_hz, "Hz").text);
    for (guint cpu = 0; cpu < total->cpus; cpu++)
        g_string_append_printf(notes, "CPU %u: %s attempts, %s samples; ", cpu,
                               swoop_format_count(total->attempts[cpu]).text,
                               swoop_format_count(total->samples[cpu]).text);
    swoop_import_describe(&self->import, g_string_truncate(notes, MAX(notes->len, 2) - 2)->str);
}

static void empty_buffer(Reader *self)
{
    self->buffer = (Buffer){.began_ns = SWOOP_NO_TIME, .ended_ns = SWOOP_NO_TIME};
}

static void count_buffer(Reader *self)
{
    const Statistics *more = &self->buffer.statistics;
    Statistics *total = &self->total;
    for (guint cpu = 0; cpu < more->cpus; cpu++) {
        g_autofree char *scope = g_strdup_printf("CPU %u", cpu);
        swoop_import_count(&self->import, scope, "attempts", more->attempts[cpu]);
        swoop_import_count(&self->import, scope, "samples", more->samples[cpu]);
        total->attempts[cpu] += more->attempts[cpu];
        total->samples[cpu] += more->samples[cpu];
    }
    total->cpus = MAX(total->cpus, more->cpus);
    total->fires += more->fires;
    total->milliseconds += more->milliseconds;
    total->overflows += more->overflows;
    if (more->overflows > 0) {
        swoop_session_add_mark(
            self->import.session,
            &(SwoopMark){SWOOP_MARK_OVERFLOW, self->buffer.ended_ns, .count = more->overflows});
        swoop_import_warn(&self->import, SWOOP_WARNING_OVERFLOW,
                          "The target's buffer overflowed %s time%s, which ends a recording early; "
                          "the samples up to there are sound. Record for less time or at a lower "
                          "rate, or raise CONFIG_PROFILING_PERF_BUFFER_SIZE.",
                          swoop_format_count(total->overflows).text,
                          total->overflows == 1 ? "" : "s");
    }
    describe(self);
    empty_buffer(self);
}

/* The dump does not give the limit. Unless the user does, it is taken to be the depth of the
 * deepest stack, if that is a likely setting. Stacks that are shorter show where whole ones end. */
static guint find_stack_limit(Reader *self, const guint64 *words, const GArray *starts)
{
    guint64 deepest = 0;
    for (guint i = 0; i < starts->len; i++)
        deepest = MAX(deepest, words[g_array_index(starts, guint, i)]);
    gboolean likely = deepest >= DEFAULT_STACK_LIMIT && (deepest & (deepest - 1)) == 0;
    guint given = self->import.options.stack_limit;
    guint limit = given > 0 ? given : likely && deepest >= self->deepest ? deepest : 0;
    self->deepest = MAX(self->deepest, deepest);
    for (guint i = 0; i < starts->len; i++) {
        const guint64 *sample = &words[g_array_index(starts, guint, i)];
        if (sample[0] > 1 && sample[0] < MAX(limit, DEFAULT_STACK_LIMIT) && sample[0] != limit &&
            !g_hash_table_contains(self->roots, &sample[sample[0]]))
            g_hash_table_add(self->roots, g_memdup2(&sample[sample[0]], sizeof *sample));
    }
    return limit;
}

/* The unwinder goes on past a thread's entry, into whatever lies on the stack. Returns how many of
 * a sample's frames reach up to the entry, or 0. */
static guint depth_to_thread_entry(const Reader *self, const guint64 *sample)
{
    const SwoopProgram *program = swoop_session_program(self->import.session);
    for (guint i = 1; i <= sample[0]; i++) {
        const SwoopFunction *function =
            swoop_program_function_at(program, (sample[i] & ~(guint64)1) - (i > 1));
        if (function != NULL && g_str_equal(function->name, "z_thread_entry"))
            return i;
    }
    return 0;
}

static void add_samples(Reader *self, const guint64 *words, const GArray *starts)
{
    SwoopImport *import = &self->import;
    const Buffer *buffer = &self->buffer;
    guint limit = find_stack_limit(self, words, starts);
    gboolean timed = buffer->began_ns != SWOOP_NO_TIME && buffer->ended_ns != SWOOP_NO_TIME;
    for (guint i = 0; i < starts->len; i++) {
        const guint64 *sample = &words[g_array_index(starts, guint, i)];
        guint depth = sample[0];
        if (depth > SWOOP_MAX_STACK_DEPTH)
            swoop_import_fail(import,
                              "A stack in the dump at line %" G_GUINT64_FORMAT
                              " is past the limit of 1,024 frames.",
                              self->first_line);
        if (import->error != NULL)
            return;
        guint to_entry = depth_to_thread_entry(self, sample);
        gboolean cut = to_entry == 0 && depth == limit && sample[depth] != 0 &&
                       !g_hash_table_contains(self->roots, &sample[depth]);
        depth = to_entry > 0 ? to_entry : depth;
        while (depth > 1 && sample[depth] == 0)
            depth--;
        SwoopKey key = {.thread = buffer->thread};
        swoop_import_set_stack(import, &key, sample + 1, depth, cut);

        /* The target keeps no times, so live samples are spread over their recording. */
        double share = (i + 0.5) / starts->len;
        swoop_import_add(import, &key,
                         timed ? buffer->began_ns +
                                     (gint64)(share * (buffer->ended_ns - buffer->began_ns))
                               : import->host_ns,
                         1);
    }
    if (timed)
        swoop_session_add_mark(import->session,
                               &(SwoopMark){SWOOP_MARK_GAP, buffer->ended_ns, .count = 1});
}

static gboolean is_depth(guint64 word)
{
    return word >= 1 && word <= LIKELY_DEPTH;
}

/* A lost word makes a sample take in the next one's count, or be followed by an address. */
static gboolean is_sample(const guint64 *words, guint left)
{
    if (!is_depth(words[0]) || words[0] >= left)
        return FALSE;
    for (guint i = 1; i <= words[0]; i++)
        if (is_depth(words[i]))
            return FALSE;
    return words[0] + 1 == left || is_depth(words[words[0] + 1]);
}

/* Finds the samples in a dump's words: a count, then so many addresses. Unless the dump is
 * `complete`, words may be missing anywhere. Returns an array of guint, the index of each sound
 * sample's count. `*sound` says whether they are all that there is. */
static GArray *find_samples(const guint64 *words, guint count, gboolean complete, gboolean *sound)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(guint));
    guint at = 0;
    for (; complete && at < count && words[at] >= 1 && words[at] < count - at; at += words[at] + 1)
        g_array_append_val(starts, at);
    if ((*sound = complete && at == count))
        return starts;

    g_array_set_size(starts, 0);
    for (at = 0; at < count; at++) {
        if (is_sample(words + at, count - at)) {
            g_array_append_val(starts, at);
            at += words[at];
        }
    }
    return starts;
}

static void complain_of_dump(Reader *self, guint samples)
{
    guint count = self->words->len;
    g_autofree char *fault =
        self->length == 0 ? g_strdup("lacks its heading, and perhaps its start")
        : count < self->length
            ? g_strdup_printf("has only %s of its %s words", swoop_format_count(count).text,
                              swoop_format_count(self->length).text)
            : g_strdup("has words that make no sample");
    swoop_import_complain(
        &self->import, count == self->length ? SWOOP_WARNING_DAMAGED : SWOOP_WARNING_TRUNCATED,
        "The dump at line %" G_GUINT64_FORMAT
        " %s, so only its %s whole sample%s taken. Check that "
        "the terminal keeps up, and logs all of the output.",
        self->first_line, fault, swoop_format_count(samples).text, samples == 1 ? " is" : "s are");
}

static void end_dump(Reader *self)
{
    GArray *words = self->words;
    if (self->length > 0 || words->len > STRAY_WORDS) {
        gboolean sound;
        g_autoptr(GArray) starts =
            find_samples((void *)words->data, words->len, words->len == self->length, &sound);
        add_samples(self, (void *)words->data, starts);
        if (!sound)
            complain_of_dump(self, starts->len);
        self->dumps += starts->len > 0;
        count_buffer(self);
    }
    g_array_set_size(words, 0);
    self->length = 0;
}

static void add_word(Reader *self, guint64 line, guint64 word)
{
    if (self->length == 0 && self->words->len == 0)
        self->first_line = line;
    g_array_append_val(self->words, word);
    if (self->words->len == self->length || self->words->len == MAX_WORDS)
        end_dump(self);
}

static void begin_dump(Reader *self, guint64 line, guint64 length)
{
    self->dumps++;
    self->length = length;
    self->first_line = line;
    if (length > MAX_WORDS)
        swoop_import_fail(
            &self->import,
            "The dump at line %" G_GUINT64_FORMAT " is past the limit of 16,777,216 words.", line);
    if (length == 0)
        count_buffer(self);
}

static void begin_recording(Reader *self)
{
    Buffer *buffer = &self->buffer;
    guint32 thread = (guint32)self->asked_thread;
    if (buffer->recordings++ == 0) {
        buffer->began_ns = self->import.host_ns;
        buffer->thread = thread;
    }
    buffer->thread = buffer->thread == thread ? thread : 0;
    self->asked_thread = self->fires = 0;

    guint64 start;
    const char *name =
        swoop_program_variable_at(swoop_session_program(self->import.session), thread, &start);
    if (thread != 0)
        swoop_session_set_thread(
            self->import.session,
            &(SwoopThread){thread, name != NULL && start == thread ? name : NULL});
}

static void end_recording(Reader *self, gboolean overflowed)
{
    Statistics *statistics = &self->buffer.statistics;
    self->buffer.ended_ns = self->import.host_ns;
    statistics->overflows += overflowed;
    if (!overflowed && self->fires > 0 && self->asked_ms > 0) {
        statistics->fires += MIN(self->fires, G_MAXUINT32);
        statistics->milliseconds += MIN(self->asked_ms, G_MAXUINT32);
    }
    self->asked_ms = 0;
}

static void on_said(const SwoopZephyrLine *said, gpointer data)
{
    Reader *self = data;
    const guint64 *numbers = said->numbers;
    Statistics *statistics = &self->buffer.statistics;
    if (said->kind > SWOOP_ZEPHYR_WORD)
        end_dump(self);
    switch (said->kind) {
    case SWOOP_ZEPHYR_OTHER:
        swoop_import_print(&self->import, said->text);
        break;
    case SWOOP_ZEPHYR_WORD:
        add_word(self, said->line, numbers[0]);
        break;
    case SWOOP_ZEPHYR_LENGTH:
        begin_dump(self, said->line, numbers[0]);
        break;
    case SWOOP_ZEPHYR_COMMAND:
        self->asked_ms = numbers[0];
        self->asked_hz = numbers[1];
        break;
    case SWOOP_ZEPHYR_THREAD:
        self->asked_thread = numbers[0];
        break;
    case SWOOP_ZEPHYR_ENABLED:
        begin_recording(self);
        break;
    case SWOOP_ZEPHYR_FIRES:
        self->fires = numbers[0];
        break;
    case SWOOP_ZEPHYR_CPU:
        if (numbers[0] < MAX_CPUS) {
            statistics->cpus = MAX(statistics->cpus, numbers[0] + 1);
            statistics->attempts[numbers[0]] += numbers[1];
            statistics->samples[numbers[0]] += numbers[2];
        }
        break;
    case SWOOP_ZEPHYR_DONE:
    case SWOOP_ZEPHYR_OVERFLOW:
        end_recording(self, said->kind == SWOOP_ZEPHYR_OVERFLOW);
        break;
    case SWOOP_ZEPHYR_CLEARED:
        empty_buffer(self);
        break;
    default:
        break;
    }
}

static void on_line(const SwoopLine *line, gpointer data)
{
    swoop_zephyr_parser_push(line, ((Reader *)data)->parser);
}

static gpointer zephyr_open(SwoopSession *session)
{
    Reader *self = swoop_import_new(sizeof(Reader), session, &swoop_format_zephyr, on_line);
    self->parser = swoop_zephyr_parser_new(on_said, self);
    self->words = g_array_new(FALSE, FALSE, sizeof(guint64));
    self->roots = g_hash_table_new_full(swoop_hash64, g_int64_equal, g_free, NULL);
    empty_buffer(self);
    return self;
}

static gboolean zephyr_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    swoop_import_end_line(self);
    swoop_zephyr_parser_flush(self->parser);
    end_dump(self);
    if (self->import.samples == 0)
        swoop_import_warn(&self->import, SWOOP_WARNING_NO_SAMPLES,
                          "The target's buffer held no samples. `perf printbuf` empties it, so "
                          "each needs a `perf record` before it; and a chosen thread must run.");
    return swoop_import_finish(&self->import, self->dumps > 0,
                               "It holds no dump of Zephyr's perf. After `Perf done!`, run `perf "
                               "printbuf` and keep all that it prints.",
                               error);
}

static void zephyr_close(gpointer reader)
{
    Reader *self = reader;
    swoop_zephyr_parser_free(self->parser);
    g_array_unref(self->words);
    g_hash_table_unref(self->roots);
    swoop_import_close(self);
}

const SwoopFormat swoop_format_zephyr = {
    "zephyr-perf",          zephyr_recognise,      zephyr_open,
    swoop_import_push_text, swoop_import_end_line, zephyr_finish,
    zephyr_close,           swoop_import_check,    swoop_import_configure,
};
