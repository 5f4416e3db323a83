/* oveRTOS's profiler: a saved stream, or its messages in hex, one a line. */
#include "import/overtos/overtos.h"

#include <string.h>

#include "base/units.h"
#include "import/import.h"

#define MAGIC_BYTES (sizeof SWOOP_OVERTOS_MAGIC - 1)
#define BATCH_HEAD_BYTES 8
#define SAMPLE_HEAD_BYTES 16
#define RESTART_US 1000000 /* a step back of so much */

static const char *const states[] = {"running", "ready", "blocked", "suspended", "terminated"};

typedef struct {
    guint32 id; /* in the session: a handle may be used again for another thread */
    guint32 generation;
    char name[G_MAXUINT8 + 1];
} Thread;

typedef struct {
    SwoopImport import;
    enum {
        UNDECIDED,
        FRAMED,
        TEXT
    } form;
    GByteArray *pending;
    guint64 offset;     /* of the first pending byte */
    guint64 line;       /* of the message in hand, in text */
    guint64 understood; /* messages */
    SwoopLines *serial;
    GHashTable *symbols, *threads;
    gboolean symbols_changed;
    guint32 renamed;

    SwoopOvertosCaps caps;
    guint64 dropped;
    guint64 base_us, latest_us; /* on the target's clock */
    gint64 base_ns;
} Reader;

static void complain(Reader *self, const char *fault)
{
    swoop_import_complain(&self->import, SWOOP_WARNING_DAMAGED,
                          "The message at %s %" G_GUINT64_FORMAT " is left out: %s.",
                          self->form == TEXT ? "line" : "byte",
                          self->form == TEXT ? self->line : self->offset, fault);
}

static void describe(Reader *self)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    if (self->caps.max_hz > 0)
        g_string_printf(notes, "%s of at most %s, %s, ",
                        swoop_format_rate(self->caps.rate_hz, "Hz").text,
                        swoop_format_rate(self->caps.max_hz, "Hz").text,
                        self->caps.wall_clock ? "wall-clock" : "on-CPU");
    g_string_append_printf(notes, "%s dropped", swoop_format_count(self->dropped).text);
    swoop_import_describe(&self->import, notes->str);
}

static gint64 latest_ns(const Reader *self)
{
    guint64 since_us = MIN(self->latest_us - self->base_us, SWOOP_MAX_TIME_NS / 1000);
    return MIN(self->base_ns + (gint64)since_us * 1000, SWOOP_MAX_TIME_NS);
}

static void take_caps(Reader *self, SwoopOvertosCaps caps)
{
    if (caps.rate_hz != self->caps.rate_hz && self->caps.max_hz > 0) {
        g_autofree char *text =
            g_strdup_printf("Sampling at %s", swoop_format_rate(caps.rate_hz, "Hz").text);
        swoop_session_add_mark(self->import.session,
                               &(SwoopMark){SWOOP_MARK_RATE, latest_ns(self), 0, 1, text});
    }
    self->caps = caps;
    describe(self);
}

static gint64 time_of(Reader *self, guint64 time_us)
{
    gboolean restarted = time_us < self->latest_us && self->latest_us - time_us >= RESTART_US;
    if (restarted) {
        self->base_ns = latest_ns(self) + 1;
        swoop_session_add_mark(self->import.session,
                               &(SwoopMark){SWOOP_MARK_RESET, self->base_ns, .count = 1});
        swoop_import_warn(&self->import, SWOOP_WARNING_TARGET_RESET,
                          "The target restarted, and its samples go on from where they were.");
    }
    if (restarted || self->import.samples == 0)
        self->base_us = self->latest_us = time_us;
    self->latest_us = MAX(self->latest_us, time_us);
    return MAX(latest_ns(self) - (gint64)(self->latest_us - time_us) * 1000, 0);
}

static gboolean samples_fit(const guint8 *batch, gsize size, guint word)
{
    gsize at = BATCH_HEAD_BYTES;
    for (guint count = swoop_le16(batch + 2); count > 0; count--) {
        if (at + SAMPLE_HEAD_BYTES > size)
            return FALSE;
        at += SAMPLE_HEAD_BYTES + batch[at + 12] * word;
    }
    return at == size;
}

static void take_sample(Reader *self, const guint8 *sample, guint word)
{
    guint depth = sample[12], state = sample[13], exception = swoop_le16(sample + 14);
    guint32 handle = swoop_le32(sample + 8);
    const Thread *thread = g_hash_table_lookup(self->threads, GUINT_TO_POINTER(handle));
    SwoopKey key = {
        .thread = thread != NULL ? thread->id : handle,
        .thread_state = state < G_N_ELEMENTS(states) ? SWOOP_THREAD_STATE_RUNNING + state : 0,
        .exception = exception > 0 ? exception + 1 : 0, /* older firmware always sends 0 */
    };
    guint64 addresses[G_MAXUINT8] = {0};
    for (guint i = 0; i < depth; i++)
        addresses[i] = swoop_read_number(sample + SAMPLE_HEAD_BYTES + i * word, word, FALSE);
    swoop_import_set_stack(&self->import, &key, addresses, depth,
                           depth == self->import.options.stack_limit);
    swoop_import_add(&self->import, &key, time_of(self, swoop_read_number(sample, 8, FALSE)), 1);
}

static void take_dropped(Reader *self, guint32 dropped)
{
    self->dropped += dropped;
    swoop_session_add_mark(self->import.session,
                           &(SwoopMark){SWOOP_MARK_OVERFLOW, latest_ns(self), .count = dropped});
    swoop_import_count(&self->import, "all threads", "dropped samples", dropped);
    swoop_import_warn(&self->import, SWOOP_WARNING_OVERFLOW,
                      "The target dropped %s sample%s, so shares may be biased. Lower the rate "
                      "(--rate).",
                      swoop_format_count(self->dropped).text, self->dropped == 1 ? "" : "s");
    describe(self);
}

static void take_samples(Reader *self, const guint8 *batch, gsize size)
{
    if (size < BATCH_HEAD_BYTES || batch[0] != 1) {
        complain(self, "its samples are not of version 1");
        return;
    }
    /* Early firmware sends 8 bytes for an address, whatever it says. */
    guint word = batch[1] == 4 && samples_fit(batch, size, 4) ? 4 : 8;
    if (!samples_fit(batch, size, word)) {
        complain(self, "its samples do not add up to its length");
        return;
    }
    guint64 in_state[G_N_ELEMENTS(states) + 1] = {0};
    for (gsize at = BATCH_HEAD_BYTES; at < size; at += SAMPLE_HEAD_BYTES + batch[at + 12] * word) {
        if (batch[at + 12] == 0)
            continue;
        take_sample(self, batch + at, word);
        in_state[MIN(batch[at + 13], G_N_ELEMENTS(states))]++;
    }
    for (gsize state = 0; state < G_N_ELEMENTS(states) && self->caps.wall_clock; state++) {
        g_autofree char *name = g_strconcat("samples while ", states[state], NULL);
        if (in_state[state] > 0)
            swoop_import_count(&self->import, "all threads", name, in_state[state]);
    }
    if (self->caps.rate_hz > 0 && self->import.samples > 0) /* the last one has its period too */
        swoop_session_extend(self->import.session,
                             latest_ns(self) + SWOOP_NS_PER_S / self->caps.rate_hz);
    if (swoop_le32(batch + 4) > 0)
        take_dropped(self, swoop_le32(batch + 4));
}

/* FreeRTOS's, Zephyr's and NuttX's. */
static gboolean is_idle_name(const char *name)
{
    return g_regex_match_simple("^(CPU\\d+ )?idle( ?\\d+|[ _]task)?$", name, G_REGEX_CASELESS, 0);
}

static void name_thread(Reader *self, guint32 handle, Thread named)
{
    const Thread *known = g_hash_table_lookup(self->threads, GUINT_TO_POINTER(handle));
    if (handle == 0 || (known != NULL && g_str_equal(known->name, named.name)))
        return;
    named.id = known == NULL                           ? handle
               : known->generation == named.generation ? known->id
                                                       : G_MAXUINT32 - self->renamed++;
    g_hash_table_insert(self->threads, GUINT_TO_POINTER(handle), g_memdup2(&named, sizeof named));
    g_autofree char *name = g_utf8_make_valid(named.name, -1);
    swoop_session_set_thread(self->import.session,
                             &(SwoopThread){named.id, name, .idle = is_idle_name(name)});
}

static void take_names(Reader *self, const guint8 *body, gsize size)
{
    gsize at = 7, head = size >= at && body[0] >= 2 ? 9 : 5;
    for (guint count = size >= at ? swoop_le16(body + 1) : 1; count > 0; count--) {
        if (at + head > size || at + head + body[at + head - 1] > size) {
            complain(self, "its threads' names do not add up to its length");
            return;
        }
        Thread thread = {.generation = head > 5 ? swoop_le32(body + at + 4) : 0};
        memcpy(thread.name, body + at + head, body[at + head - 1]);
        name_thread(self, swoop_le32(body + at), thread);
        at += head + body[at + head - 1];
    }
}

static void take_symbols(Reader *self, const guint8 *json, gsize size)
{
    int changed = swoop_overtos_read_symbols(json, size, self->symbols);
    if (changed < 0)
        complain(self, "its symbols are not a JSON array of [start, end, \"name\"]");
    self->symbols_changed |= changed != 0;
}

/* This goes through all the symbols, so it waits for the end of a push, or of a file. */
static void hand_on_symbols(Reader *self)
{
    if (!self->symbols_changed)
        return;
    self->symbols_changed = FALSE;

    /* An nm that does not know Arm leaves the Thumb bit on. */
    guint odd = 0;
    SWOOP_FOR_TABLE (key, value, self->symbols)
        odd += ((const SwoopPlainSymbol *)key)->start % 2;
    guint64 mask = odd * 4 > g_hash_table_size(self->symbols) * 3 ? ~(guint64)1 : G_MAXUINT64;
    swoop_import_forget_symbols(&self->import);
    SWOOP_FOR_TABLE (key, value, self->symbols) {
        const SwoopPlainSymbol *symbol = key;
        swoop_import_add_symbol(&self->import, symbol->start & mask, symbol->end & mask,
                                symbol->name);
    }
}

static void take_message(Reader *self, const guint8 *message, gsize size)
{
    SwoopOvertosCaps caps;
    if (!swoop_overtos_is_wanted(message, size) || size < 5)
        return;
    self->understood += message[0] == SWOOP_OVERTOS_PROFILE;
    if (message[0] == SWOOP_OVERTOS_SERIAL)
        swoop_lines_push(self->serial, message + 4, size - 4, NULL);
    else if (message[0] == SWOOP_OVERTOS_TRACE)
        take_names(self, message + 5, size - 5);
    else if (swoop_overtos_read_caps(message, size, &caps))
        take_caps(self, caps);
    else if (message[4] == SWOOP_OVERTOS_SAMPLES)
        take_samples(self, message + 5, size - 5);
    else if (message[4] == SWOOP_OVERTOS_SYMBOLS)
        take_symbols(self, message + 5, size - 5);
}

static void on_serial(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    swoop_session_add_mark(self->import.session,
                           &(SwoopMark){SWOOP_MARK_TEXT, latest_ns(self), .text = line->whole});
}

/* NULL unless the text is all pairs of hex digits. */
static GByteArray *unhex(const char *text)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (; *text != '\0'; text += 2 + strspn(text + 2, " \t")) {
        if (!g_ascii_isxdigit(text[0]) || !g_ascii_isxdigit(text[1]))
            return NULL;
        guint8 byte = g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]);
        g_byte_array_append(bytes, &byte, 1);
    }
    return g_steal_pointer(&bytes);
}

static void on_line(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    g_autoptr(GByteArray) message = unhex(line->text);
    self->line = line->number;
    if (message != NULL)
        take_message(self, message->data, message->len);
    else if (!swoop_line_is_chatter(line))
        complain(self, "it is not in hex");
}

static void vote(const SwoopLine *line, gpointer found)
{
    g_autoptr(GByteArray) message =
        g_ascii_strncasecmp(line->text, "0f", 2) == 0 ? unhex(line->text) : NULL;
    *(gboolean *)found |=
        message != NULL && message->len >= 13 && memcmp(message->data, "\x0F\0\0\0\1\1", 6) == 0;
}

static gboolean overtos_recognise(const guint8 *head, gsize size)
{
    gboolean found = size >= MAGIC_BYTES && memcmp(head, SWOOP_OVERTOS_MAGIC, MAGIC_BYTES) == 0;
    swoop_lines_scan(head, size, vote, &found);
    return found;
}

/* Returns how many bytes it used, or 0 to wait for more. */
static gsize take_frame(Reader *self, const guint8 *bytes, gsize size)
{
    if (size >= 4 && memcmp(bytes, SWOOP_OVERTOS_MAGIC, 4) == 0) /* files may have been joined */
        return size >= MAGIC_BYTES ? MAGIC_BYTES : 0;
    guint32 length = size >= 4 ? swoop_le32(bytes) : 0;
    if (length > SWOOP_MESSAGE_MAX_BYTES)
        swoop_import_fail(&self->import,
                          "The message at byte %" G_GUINT64_FORMAT " is past the limit of 64 MiB.",
                          self->offset);
    if (size < 4 + (gsize)length)
        return 0;
    take_message(self, bytes + 4, length);
    return 4 + length;
}

static void take_frames(Reader *self, const guint8 *bytes, gsize size)
{
    GByteArray *pending = g_byte_array_append(self->pending, bytes, size);
    gsize position = 0;
    for (gsize used = 1; used > 0; position += used)
        self->offset += used = take_frame(self, pending->data + position, pending->len - position);
    g_byte_array_remove_range(pending, 0, position);
}

static void overtos_push(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    Reader *self = reader;
    if (self->form == UNDECIDED && size > 0)
        self->form = bytes[0] == (guint8)SWOOP_OVERTOS_MAGIC[0] ? FRAMED : TEXT;
    self->import.host_ns = host_ns;
    if (self->form == FRAMED)
        take_frames(self, bytes, size);
    else
        swoop_import_push_text(self, bytes, size, host_ns);
    if (host_ns != SWOOP_NO_TIME)
        hand_on_symbols(self);
    swoop_import_flush(&self->import);
}

static gpointer overtos_open(SwoopSession *session)
{
    Reader *self = swoop_import_new(sizeof(Reader), session, &swoop_format_overtos, on_line);
    self->pending = g_byte_array_new();
    self->serial = swoop_lines_new(on_serial, self);
    self->symbols = swoop_overtos_symbols_new();
    self->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return self;
}

static gboolean overtos_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    SwoopImport *import = &self->import;
    swoop_import_end_line(self);
    swoop_lines_finish(self->serial);
    hand_on_symbols(self);
    if (self->pending->len > 0)
        swoop_import_complain(import, SWOOP_WARNING_TRUNCATED,
                              "The stream is cut short within the message at byte "
                              "%" G_GUINT64_FORMAT ", which is left out.",
                              self->offset);
    if (import->samples == 0)
        swoop_import_warn(import, SWOOP_WARNING_NO_SAMPLES,
                          "The target sent no samples. Check that it runs, and was built with "
                          "CONFIG_OVE_PROFILER.");
    return swoop_import_finish(import, self->understood > 0,
                               "It holds no message of oveRTOS's profiler. Build the firmware with "
                               "CONFIG_OVE_PROFILER; to keep a stream, record with --save-raw.",
                               error);
}

static void overtos_close(gpointer reader)
{
    Reader *self = reader;
    g_byte_array_unref(self->pending);
    swoop_lines_free(self->serial);
    g_hash_table_unref(self->symbols);
    g_hash_table_unref(self->threads);
    swoop_import_close(self);
}

const SwoopFormat swoop_format_overtos = {
    "overtos",     overtos_recognise,     overtos_open,
    overtos_push,  swoop_import_end_line, overtos_finish,
    overtos_close, swoop_import_check,    swoop_import_configure,
};
