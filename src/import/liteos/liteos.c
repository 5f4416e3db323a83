/* LiteOS's perf: its binary stream or a dump of its ring, the same in hex, and counting mode's
 * lines. Input is read as text until a binary header turns up. */
#include "import/liteos/liteos.h"

#include <string.h>

#include "base/units.h"
#include "import/liteos/liteos-samples.h"

/* So much is read under each variant before one is chosen. */
#define TRIAL_BYTES (256 << 10)
#define LIVE_TRIAL_BYTES 1024

static const char *const variant_ids[] = {"module", "32", "64"};
static const char *const variant_names[] = {"addresses with modules", "32-bit", "64-bit"};

typedef struct {
    SwoopImport import;
    SwoopLiteosSamples *samples;
    SwoopLiteosCounts counts;
    SwoopLiteosWalk walk;
    GByteArray *unsure; /* text, or the start of a binary header */
    GByteArray *data;   /* for the walk */
    guint64 text_bytes, text_noise;
    gboolean binary, from_hex, decided, has_section;
} Reader;

typedef struct {
    SwoopLiteosCounts counts;
    GByteArray *bytes;
} Votes;

static void vote(const SwoopLine *line, gpointer data)
{
    Votes *votes = data;
    if (!swoop_liteos_read_count(&votes->counts, line, NULL))
        swoop_liteos_read_hex(line, votes->bytes);
}

static gboolean liteos_recognise(const guint8 *head, gsize size)
{
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(SWOOP_LITEOS_HEADER_BYTES);
    Votes votes = {.bytes = bytes};
    swoop_lines_scan(head, size, vote, &votes);
    return votes.counts.counts > 0 || swoop_liteos_find_header(head, size) != NULL ||
           swoop_liteos_find_header(bytes->data, bytes->len) != NULL;
}

static void on_section(const SwoopLiteosSection *section, gpointer data)
{
    Reader *self = data;
    self->has_section = TRUE;
    swoop_liteos_samples_begin_section(self->samples, section);
}

static void on_record(const SwoopLiteosRecord *record, gpointer data)
{
    swoop_liteos_samples_add(((Reader *)data)->samples, record);
}

static void on_fault(SwoopLiteosFault fault, guint64 offset, guint64 size, gpointer data)
{
    Reader *self = data;
    g_autofree char *place = g_strdup_printf("byte %" G_GUINT64_FORMAT "%s", offset,
                                             self->from_hex ? " of the hex dump" : "");
    if (fault == SWOOP_LITEOS_FIELDS)
        swoop_import_fail(&self->import,
                          "The section at %s has the sample type 0x%x, so its records are empty or "
                          "have fields that Swoop does not know. Choose bits from 0x01 to 0x80.",
                          place, self->walk.section.fields);
    else if (fault == SWOOP_LITEOS_CUT)
        swoop_import_complain(&self->import, SWOOP_WARNING_TRUNCATED,
                              "The dump is cut short within the record at %s, which is left out.",
                              place);
    else
        swoop_import_complain(
            &self->import, SWOOP_WARNING_DAMAGED,
            "From %s, %s bytes are left out: they are no %s. In a dump of the ring, they may be "
            "memory that was never written; or the ring wrapped, or bytes were lost.",
            place, swoop_format_count(size).text,
            self->has_section ? "records" : "section, having no header");
}

/* The header does not name the variant, so it is the one that leaves the least unexplained. */
static void decide(Reader *self, gsize size, gboolean last)
{
    const char *given = self->import.options.address_variant;
    SwoopLiteosWalk best = {.unexplained = G_MAXUINT64}, rival = best;
    for (SwoopLiteosVariant variant = 0; variant < SWOOP_LITEOS_N_VARIANTS; variant++) {
        if (given != NULL && !g_str_equal(given, variant_ids[variant]))
            continue;
        SwoopLiteosWalk trial = {variant};
        gsize used = swoop_liteos_walk(&trial, self->data->data, size, last);
        trial.unexplained += trial.junk_bytes > 0 ? used - trial.skip_start : 0;
        if (trial.unexplained < best.unexplained)
            best = trial;
        else if (trial.unexplained == best.unexplained && trial.records != best.records)
            rival = trial;
    }
    /* Modules' names do not come about by chance. */
    if (rival.unexplained == best.unexplained && best.variant != SWOOP_LITEOS_MODULE)
        swoop_import_warn(&self->import, SWOOP_WARNING_AMBIGUOUS,
                          "The records read as well with 64-bit addresses as with 32-bit ones, "
                          "which were taken. Choose with --address-variant.");
    self->walk.variant = best.variant;
    self->decided = TRUE;
}

static void describe(Reader *self)
{
    g_autoptr(GString) notes = g_string_new(self->has_section ? "" : "counting mode");
    if (self->has_section)
        swoop_liteos_samples_describe(self->samples, notes);
    if (self->walk.section.fields & (SWOOP_LITEOS_IP | SWOOP_LITEOS_CHAIN))
        g_string_append_printf(notes, ", %s", variant_names[self->walk.variant]);
    if (self->has_section || self->counts.counts > 0)
        swoop_import_describe(&self->import, notes->str);
}

static void walk(Reader *self, gboolean last)
{
    GByteArray *data = self->data;
    gsize enough = self->import.host_ns != SWOOP_NO_TIME ? LIVE_TRIAL_BYTES : TRIAL_BYTES;
    if (!self->decided && (last || data->len > enough))
        decide(self, MIN(data->len, enough), data->len <= enough);
    if (self->decided)
        g_byte_array_remove_range(data, 0,
                                  swoop_liteos_walk(&self->walk, data->data, data->len, last));
    describe(self);
}

static void on_line(const SwoopLine *line, gpointer data)
{
    Reader *self = data;
    guint before = self->data->len;
    if (!swoop_liteos_read_count(&self->counts, line, &self->import) &&
        !swoop_liteos_read_hex(line, self->data))
        swoop_import_complain(&self->import, SWOOP_WARNING_DAMAGED,
                              "Line %" G_GUINT64_FORMAT " (“%.40s”) is left out: it is not all "
                              "bytes in hex, so the records after it may be out of step.",
                              line->number, line->text);
    self->from_hex |= self->data->len > before;
}

static void take_text(Reader *self, gsize size)
{
    const guint8 *bytes = self->unsure->data;
    for (gsize i = 0; i < size; i++)
        self->text_noise += bytes[i] > 0 && bytes[i] < '\a';
    self->text_bytes += size;
    swoop_import_push_text(self, bytes, size, self->import.host_ns);
    g_byte_array_remove_range(self->unsure, 0, size);
}

static void begin_binary(Reader *self)
{
    swoop_import_end_line(self);
    if (self->text_noise > 0)
        on_fault(SWOOP_LITEOS_JUNK, 0, self->text_bytes, self);
    if (self->walk.offset == 0 &&
        swoop_liteos_find_header(self->data->data, self->data->len) == NULL) {
        g_byte_array_set_size(self->data, 0);
        self->walk.offset = self->text_bytes;
        self->from_hex = FALSE;
    }
    g_byte_array_append(self->data, self->unsure->data, self->unsure->len);
    g_byte_array_set_size(self->unsure, 0);
    self->binary = TRUE;
}

static void sort_out(Reader *self)
{
    const GByteArray *unsure = self->unsure;
    const guint8 *header = swoop_liteos_find_header(unsure->data, unsure->len);
    if (header != NULL) {
        take_text(self, header - unsure->data);
        begin_binary(self);
        return;
    }
    gsize sure = MAX(unsure->len, SWOOP_LITEOS_HEADER_BYTES) - SWOOP_LITEOS_HEADER_BYTES;
    while (sure < unsure->len &&
           memcmp(unsure->data + sure, SWOOP_LITEOS_MAGIC, MIN(unsure->len - sure, 4)) != 0)
        sure++;
    take_text(self, sure);
}

static void liteos_push(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    Reader *self = reader;
    self->import.host_ns = host_ns;
    g_byte_array_append(self->binary ? self->data : self->unsure, bytes, size);
    if (!self->binary)
        sort_out(self);
    walk(self, FALSE);
    swoop_import_flush(&self->import);
}

static gpointer liteos_open(SwoopSession *session)
{
    Reader *self = swoop_import_new(sizeof(Reader), session, &swoop_format_liteos, on_line);
    self->samples = swoop_liteos_samples_new(&self->import);
    self->walk = (SwoopLiteosWalk){0, on_section, on_record, on_fault, self};
    self->unsure = g_byte_array_sized_new(SWOOP_LITEOS_HEADER_BYTES);
    self->data = g_byte_array_sized_new(SWOOP_LITEOS_HEADER_BYTES);
    return self;
}

static gboolean liteos_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    SwoopImport *import = &self->import;
    take_text(self, self->unsure->len);
    swoop_import_end_line(self);

    /* Among counts, a stray pair of digits is no dump. */
    if (self->decided || self->counts.counts == 0 || self->data->len >= SWOOP_LITEOS_HEADER_BYTES)
        walk(self, TRUE);
    swoop_liteos_samples_finish(self->samples);
    describe(self);
    if (import->samples == 0)
        swoop_import_warn(import, SWOOP_WARNING_NO_SAMPLES, "%s",
                          self->has_section
                              ? "The sections hold no records. Check the period and the filters."
                              : "LiteOS counted events and took no samples. The counts are in "
                                "the report, and in the window's Console.");
    return swoop_import_finish(import, self->has_section || self->counts.counts > 0,
                               "It holds neither a section of LiteOS's perf, which starts with the "
                               "bytes 00 ef ef ef, nor its counts.",
                               error);
}

static void liteos_close(gpointer reader)
{
    Reader *self = reader;
    swoop_liteos_samples_free(self->samples);
    g_byte_array_unref(self->unsure);
    g_byte_array_unref(self->data);
    swoop_import_close(self);
}

const SwoopFormat swoop_format_liteos = {
    "liteos-perf", liteos_recognise,      liteos_open,
    liteos_push,   swoop_import_end_line, liteos_finish,
    liteos_close,  swoop_import_check,    swoop_import_configure,
};
