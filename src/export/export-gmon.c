/* gmon.out: histograms of the PC with a bucket for each halfword, and no call arcs. */
#include <math.h>

#include "base/error.h"
#include "base/units.h"
#include "export/export-private.h"

#define GMON_VERSION 1
#define TAG_HISTOGRAM 0
#define BUCKET_BYTES 2

/* A larger count is split over several records of the same range, which gprof adds up. */
#define FULLEST_BUCKET G_MAXUINT16

/* A range that would take more, with its repeats, is written as two. */
#define MOST_BUCKETS (1 << 20)

#define MOST_SAMPLES G_MAXINT32 /* in a bucket, once gprof has added them up */

typedef struct {
    guint32 address;
    guint64 samples;
} Bucket;

typedef struct {
    SwoopSink *out;
    guint32 rate_hz; /* 0 if the samples have no time */
} Writer;

SWOOP_DEFINE_ORDER(compare_buckets, Bucket, address)

/* gprof would count an address outside the ELF for the nearest function. */
static GArray *buckets_of(const SwoopProfile *profile)
{
    gint64 offset = 0;
    guint images = swoop_program_image_count(profile->program);
    if (images == 1)
        swoop_program_image(profile->program, 0, &offset);
    GArray *buckets = g_array_new(FALSE, FALSE, sizeof(Bucket));
    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        guint64 address = (site->address - offset) & ~(guint64)1;
        if ((site->resolved.function != NULL || images == 0) && address < G_MAXUINT32 - 1)
            g_array_append_vals(buckets, &(Bucket){address, site->rounded}, 1);
    }
    g_array_sort(buckets, compare_buckets);

    guint count = 0;
    for (guint i = 0; i < buckets->len; i++) {
        Bucket bucket = g_array_index(buckets, Bucket, i);
        if (count > 0 && g_array_index(buckets, Bucket, count - 1).address == bucket.address)
            g_array_index(buckets, Bucket, count - 1).samples += bucket.samples;
        else
            g_array_index(buckets, Bucket, count++) = bucket;
    }
    return g_array_set_size(buckets, count);
}

static guint64 fullest(const Bucket *buckets, guint count)
{
    guint64 most = 0;
    for (guint i = 0; i < count; i++)
        most = MAX(most, buckets[i].samples);
    return most;
}

static void write_word(SwoopSink *out, guint32 word)
{
    word = GUINT32_TO_LE(word);
    swoop_sink_write(out, &word, sizeof word);
}

static void write_record(const Writer *self, Bucket *buckets, guint count, guint32 width)
{
    guint32 low = buckets[0].address;
    swoop_sink_write(self->out, &(guint8){TAG_HISTOGRAM}, 1);
    write_word(self->out, low);
    write_word(self->out, low + width * BUCKET_BYTES);
    write_word(self->out, width);
    write_word(self->out, MAX(self->rate_hz, 1));
    swoop_sink_write(
        self->out, self->rate_hz > 0 ? "seconds\0\0\0\0\0\0\0\0s" : "samples\0\0\0\0\0\0\0\0S", 16);

    g_autofree guint16 *counts = g_new0(guint16, width);
    for (guint i = 0; i < count; i++) {
        guint16 part = MIN(buckets[i].samples, FULLEST_BUCKET);
        counts[(buckets[i].address - low) / BUCKET_BYTES] = GUINT16_TO_LE(part);
        buckets[i].samples -= part;
    }
    swoop_sink_write(self->out, counts, width * sizeof *counts);
}

static void write_range(const Writer *self, Bucket *buckets, guint count)
{
    guint32 width = (buckets[count - 1].address - buckets[0].address) / BUCKET_BYTES + 1;
    guint64 repeats = (fullest(buckets, count) + FULLEST_BUCKET - 1) / FULLEST_BUCKET;
    if (count > 1 && repeats * width > MOST_BUCKETS) {
        guint half = 1;
        while (half < count - 1 && buckets[half].address - buckets[0].address < width)
            half++;
        write_range(self, buckets, half);
        write_range(self, buckets + half, count - half);
        return;
    }
    for (guint64 i = 0; i < repeats; i++)
        write_record(self, buckets, count, width);
}

gboolean swoop_gmon_accepts(const SwoopProfile *profile, GError **error)
{
    if (!swoop_export_needs_code(profile, error))
        return FALSE;
    g_autoptr(GArray) buckets = buckets_of(profile);
    const char *problem = NULL;
    if (buckets->len == 0)
        problem = "holds 32-bit addresses within the ELF, and no sample has one";
    else if (fullest(&g_array_index(buckets, Bucket, 0), buckets->len) > MOST_SAMPLES)
        problem = "cannot count more than 2,147,483,647 samples at one address";
    return problem == NULL ||
           swoop_fail(error, SWOOP_ERROR_FAILED, "gmon.out %s. Choose another format.", problem);
}

gboolean swoop_gmon_write(const SwoopExport *job, GError **error)
{
    const SwoopProfile *profile = job->profile;
    g_autoptr(GArray) buckets = buckets_of(profile);
    guint64 left_out = swoop_export_whole(profile);
    for (guint i = 0; i < buckets->len; i++)
        left_out -= g_array_index(buckets, Bucket, i).samples;
    if (left_out > 0)
        g_ptr_array_add(job->notes,
                        g_strdup_printf("gmon.out has no place for samples asleep or outside the "
                                        "ELF (%s here), so gprof's percentages are of the rest.",
                                        swoop_format_count(left_out).text));

    /* The rate is a whole number, so a low one would distort the times. */
    double period_ns = swoop_export_period_ns(profile);
    double rate_hz = period_ns > 0 ? round(1e9 / period_ns) : 0;
    Writer self = {job->out, rate_hz >= 50 && rate_hz <= G_MAXINT32 ? (guint32)rate_hz : 0};
    swoop_sink_print(job->out, "gmon");
    write_word(job->out, GMON_VERSION);
    swoop_sink_write(job->out, (guint8[12]){0}, 12);
    write_range(&self, &g_array_index(buckets, Bucket, 0), buckets->len);
    return TRUE;
}
