/* gmon.out, in GNU's layout as OpenOCD's `profile` writes it, or in BSD's as on-target gprof does.
 * Only its histograms are read. */
#include <string.h>

#include "base/units.h"
#include "import/import.h"

#define MAGIC "gmon"
#define HEADER_BYTES 20
#define BSD_VERSION 0x00051879U
#define BSD_HEADER_BYTES 32
#define DIMENSION_BYTES 16
#define LONGEST_RECORD (1 + 2 * 8 + 8 + DIMENSION_BYTES)

enum {
    TAG_HISTOGRAM,
    TAG_ARC,
    TAG_BLOCKS
};

typedef struct {
    SwoopImport import;
    GByteArray *pending;
    guint64 offset; /* of the first pending byte */
    gboolean started, stopped, big_endian, is_bsd;
    guint word; /* the size of an address; 0 until a histogram has shown it */

    guint64 low, range, buckets, bucket; /* of the histogram being read */
    guint64 skip;                        /* bytes of another record */
    guint64 histograms, full_buckets, clipped, blurred, widest;
} Reader;

/* BSD's header has the lowest and highest address, the total size, the version and the rate. */
static gboolean is_bsd(const guint8 *head, gsize size)
{
    return size >= 16 && swoop_le32(head + 12) == BSD_VERSION;
}

static gboolean gmon_recognise(const guint8 *head, gsize size)
{
    return is_bsd(head, size) ||
           (size >= 8 && memcmp(head, MAGIC, 4) == 0 && head[5] == 0 && head[6] == 0);
}

static guint64 number_at(const Reader *self, const guint8 *bytes, guint size)
{
    return swoop_read_number(bytes, size, self->big_endian);
}

/* The first halfword that a writer puts into a bucket. Widths may be fractional. */
static guint64 bucket_start(const Reader *self, guint64 bucket)
{
    guint64 whole = self->range / self->buckets, part = self->range % self->buckets;
    guint64 address =
        self->low + bucket * whole + (bucket * part + self->buckets - 1) / self->buckets;
    return address + address % 2;
}

typedef struct {
    guint64 address;
    const SwoopFunction *function;
} Tenant;

/* Finds the first two functions that lie in a bucket. Where there is none, the first has the first
 * halfword of code, or else the bucket's start. */
static void find_tenants(const SwoopProgram *program, guint64 start, guint64 end, Tenant tenants[2])
{
    tenants[0] = tenants[1] = (Tenant){end};
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(program)) {
        guint64 address = MAX(code->address + code->address % 2, start);
        for (; address < MIN(code->address + code->size, end) && tenants[1].function == NULL;
             address += 2) {
            const SwoopFunction *function = swoop_program_function_at(program, address);
            if (function != NULL && !function->is_section && function != tenants[0].function)
                tenants[tenants[0].function != NULL] = (Tenant){address, function};
            else if (tenants[0].function == NULL)
                tenants[0].address = MIN(tenants[0].address, address);
        }
    }
    if (tenants[0].address == end)
        tenants[0].address = start;
}

static void add_bucket(Reader *self, guint64 count)
{
    guint64 start = bucket_start(self, self->bucket), end = bucket_start(self, self->bucket + 1);
    guint64 width = self->range / self->buckets;
    Tenant tenants[2];

    /* OpenOCD's halfword buckets are a shade wider than that, so its first one holds two. */
    find_tenants(swoop_session_program(self->import.session), start,
                 width > 2 ? end : MIN(end, start + 2), tenants);
    self->widest = MAX(self->widest, width);
    if (tenants[1].function != NULL) {
        g_autofree char *name =
            g_strdup_printf("(%s, %s or later code)", tenants[0].function->short_name,
                            tenants[1].function->short_name);
        tenants[0].address = swoop_import_name(&self->import, name);
        self->blurred += count;
    }
    self->full_buckets += count == G_MAXUINT16;
    swoop_import_add(&self->import, &(SwoopKey){tenants[0].address}, self->import.host_ns, count);
}

static void stop(Reader *self, const char *why)
{
    self->stopped = TRUE;
    swoop_import_complain(&self->import, SWOOP_WARNING_DAMAGED,
                          "The record at byte %" G_GUINT64_FORMAT " %s, so the rest is left out.",
                          self->offset, why);
}

typedef struct {
    guint64 low, high, buckets, rate_hz;
} Histogram;

static gboolean start_histogram(Reader *self, Histogram next)
{
    /* A writer that goes past 65,535 does so by giving the range again. */
    if (next.low != self->low || next.high != next.low + self->range)
        self->clipped += self->full_buckets;
    self->full_buckets = 0;
    self->low = next.low;
    self->range = next.high - next.low;
    self->buckets = next.buckets;
    self->bucket = 0;
    if (next.high <= next.low || self->buckets == 0 || self->buckets > self->range) {
        stop(self, "is a histogram whose range and buckets do not fit together");
        return FALSE;
    }
    if (self->histograms++ == 0 && next.rate_hz > 0) {
        g_autofree char *notes =
            g_strdup_printf("sampled at %s", swoop_format_rate(next.rate_hz, "Hz").text);
        swoop_import_describe(&self->import, notes);
    }
    return TRUE;
}

/* Each of these returns how many bytes it used, or 0 to wait for more. */
static gsize read_bsd_header(Reader *self, const guint8 *bytes, gsize size)
{
    if (size < BSD_HEADER_BYTES)
        return 0;
    self->started = self->is_bsd = TRUE;
    guint64 total = MAX(swoop_le32(bytes + 8), BSD_HEADER_BYTES);
    Histogram histogram = {swoop_le32(bytes), swoop_le32(bytes + 4), (total - BSD_HEADER_BYTES) / 2,
                           swoop_le32(bytes + 16)};
    return start_histogram(self, histogram) ? BSD_HEADER_BYTES : 0;
}

static gsize read_header(Reader *self, const guint8 *bytes, gsize size)
{
    if (size < HEADER_BYTES)
        return 0;
    if (!self->started && is_bsd(bytes, size))
        return read_bsd_header(self, bytes, size);
    self->big_endian = bytes[4] == 0;
    self->started = TRUE;
    if (memcmp(bytes, MAGIC, 4) != 0 || number_at(self, bytes + 4, 4) != 1)
        swoop_import_fail(&self->import, "It does not start as version 1 of gmon.out does.");
    return HEADER_BYTES;
}

static gsize read_histogram(Reader *self, const guint8 *bytes, gsize size)
{
    /* Nothing gives the size of an address, but the dimension's name comes after two of them. */
    if (size < 1 + 2 * 4 + 8 + DIMENSION_BYTES)
        return 0;
    const guint8 *name = bytes + 1 + 2 * 4 + 8;
    gboolean narrow =
        g_ascii_isalpha(name[0]) && g_ascii_isgraph(name[1]) && g_ascii_isgraph(name[2]);
    guint word = self->word = narrow ? 4 : 8;
    if (!narrow && size < LONGEST_RECORD)
        return 0;
    guint64 high = number_at(self, bytes + 1 + word, word);
    guint64 rate_hz = number_at(self, bytes + 1 + 2 * word + 4, 4);
    guint64 low = number_at(self, bytes + 1, word);
    gboolean in_seconds = bytes[1 + 2 * word + 8] == 's' && bytes[1 + 2 * word + 9] == 'e';

    Histogram histogram = {low, high, number_at(self, bytes + 1 + 2 * word, 4),
                           in_seconds ? rate_hz : 0};
    return start_histogram(self, histogram) ? 1 + 2 * word + 8 + DIMENSION_BYTES : 0;
}

static gsize read_next(Reader *self, const guint8 *bytes, gsize size)
{
    guint word = MAX(self->word, 4);
    if (self->skip > 0) {
        gsize used = MIN(self->skip, size);
        self->skip -= used;
        return used;
    }
    if (self->bucket < self->buckets) {
        if (size < 2)
            return 0;
        guint64 count = swoop_le16(bytes); /* whatever the target's order */
        if (count > 0)
            add_bucket(self, count);
        self->bucket++;
        return 2;
    }
    if (self->is_bsd) /* the rest is call arcs */
        return size;
    if (!self->started || bytes[0] == MAGIC[0]) /* files may have been joined */
        return read_header(self, bytes, size);
    if (bytes[0] == TAG_HISTOGRAM)
        return read_histogram(self, bytes, size);
    if (bytes[0] == TAG_ARC) {
        self->skip = 2 * word + 4;
        return 1;
    }
    if (bytes[0] == TAG_BLOCKS && size >= 5) {
        self->skip = number_at(self, bytes + 1, 4) * 2 * word;
        return 5;
    }
    if (bytes[0] != TAG_BLOCKS)
        stop(self, "is of no known kind");
    return 0;
}

static void gmon_push(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    Reader *self = reader;
    self->import.host_ns = host_ns;
    if (self->stopped)
        return;
    GByteArray *pending = g_byte_array_append(self->pending, bytes, size);
    gsize position = 0;
    for (gsize used = 1; used > 0 && position < pending->len; position += used)
        self->offset += used = read_next(self, pending->data + position, pending->len - position);
    g_byte_array_remove_range(pending, 0, position);
    swoop_import_flush(&self->import);
}

static void gmon_gap(gpointer reader)
{
    stop(reader, "did not arrive whole");
}

static gboolean gmon_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    SwoopImport *import = &self->import;
    if (!self->stopped &&
        (self->pending->len > 0 || self->bucket < self->buckets || self->skip > 0))
        swoop_import_complain(import, SWOOP_WARNING_TRUNCATED,
                              "The file is cut short at byte %" G_GUINT64_FORMAT ". Buckets go by "
                              "address, so the samples at higher addresses are missing.",
                              self->offset + self->pending->len);
    self->clipped += self->full_buckets;
    if (self->clipped > 0)
        swoop_import_warn(import, SWOOP_WARNING_OVERFLOW,
                          "%s of the buckets stopped counting at 65,535, so the hottest code's "
                          "share is too low. Profile for a shorter time.",
                          swoop_format_count(self->clipped).text);
    if (self->widest > 4 || self->blurred > 0)
        swoop_import_warn(
            import, SWOOP_WARNING_COARSE,
            "Buckets are %s bytes wide, and their samples are put at their start, so "
            "lines are not exact. %s samples lie in buckets that functions share, and "
            "count for none of them. Give OpenOCD's profile command a narrower range.",
            swoop_format_count(self->widest).text, swoop_format_count(self->blurred).text);
    if (import->samples == 0)
        swoop_import_warn(import, SWOOP_WARNING_NO_SAMPLES, "Every bucket is empty.");
    return swoop_import_finish(import, self->histograms > 0, "It holds no histogram.", error);
}

static gpointer gmon_open(SwoopSession *session)
{
    Reader *self = swoop_import_new(sizeof(Reader), session, &swoop_format_gmon, NULL);
    self->import.weighted = TRUE;
    self->pending = g_byte_array_new();
    return self;
}

static void gmon_close(gpointer reader)
{
    g_byte_array_unref(((Reader *)reader)->pending);
    swoop_import_close(reader);
}

const SwoopFormat swoop_format_gmon = {
    "gmon",   gmon_recognise, gmon_open,  gmon_push,
    gmon_gap, gmon_finish,    gmon_close, swoop_import_check,
};
