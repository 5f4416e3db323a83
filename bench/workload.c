#include "workload.h"

#include <stdlib.h>
#include <time.h>

#define SLEEP_SHARE 0.2
#define FRAME_BYTES 16
#define FRAMES_PER_SYNC 64
#define TRACE_ID 1

struct Workload {
    GRand *rand;
    GPtrArray *functions; /* by rank */
    double *bounds;       /* the sum of the weights up to each */
};

SwoopProgram *workload_program(const char *elf)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SwoopImage) image = swoop_image_load(elf, &error);
    SwoopProgram *program = swoop_program_new();
    if (image == NULL || !swoop_program_add(program, image, 0, &error)) {
        g_printerr("%s\n", error->message);
        exit(EXIT_FAILURE);
    }
    return program;
}

Workload *workload_new(SwoopProgram *program)
{
    Workload *self = g_new(Workload, 1);
    *self = (Workload){g_rand_new_with_seed(1), g_ptr_array_new()};
    for (guint i = 0; i < swoop_program_function_count(program); i++) {
        const SwoopFunction *function = swoop_program_function(program, i);
        if (!function->is_section && function->size >= 2)
            g_ptr_array_insert(self->functions,
                               g_rand_int_range(self->rand, 0, (gint32)self->functions->len + 1),
                               (gpointer)function);
    }
    self->bounds = g_new0(double, self->functions->len + 1);
    for (guint rank = 0; rank < self->functions->len; rank++)
        self->bounds[rank + 1] = self->bounds[rank] + 1.0 / (rank + 1);
    return self;
}

void workload_free(Workload *self)
{
    g_rand_free(self->rand);
    g_ptr_array_unref(self->functions);
    g_free(self->bounds);
    g_free(self);
}

static guint32 next_pc(Workload *self)
{
    double point = g_rand_double(self->rand) * self->bounds[self->functions->len];
    guint low = 0, high = self->functions->len;
    while (high - low > 1) {
        guint middle = (low + high) / 2;
        *(self->bounds[middle] <= point ? &low : &high) = middle;
    }
    const SwoopFunction *function = self->functions->pdata[low];
    return function->address + 2 * (g_rand_int(self->rand) % (function->size / 2));
}

static void put_frame(GByteArray *out, const guint8 *data, guint count, gboolean opens)
{
    guint8 frame[FRAME_BYTES] = {0};
    for (guint at = 0; at < FRAME_BYTES - 1; at++) {
        if (at == 0 && opens) {
            frame[at] = TRACE_ID << 1 | 1;
        } else if (at - opens < count) {
            guint8 byte = data[at - opens];
            frame[at] = at % 2 == 0 ? byte & 0xFE : byte;
            frame[FRAME_BYTES - 1] |= at % 2 == 0 ? (byte & 1) << at / 2 : 0;
        }
    }
    g_byte_array_append(out, frame, FRAME_BYTES);
}

/* The last frame is filled with zeros, so these cannot be joined to further frames. */
static GByteArray *framed(const GByteArray *bytes)
{
    static const guint8 sync[] = {0xFF, 0xFF, 0xFF, 0x7F};
    GByteArray *out = g_byte_array_new();
    for (guint at = 0, frames = 0; at < bytes->len; frames++) {
        gboolean opens = frames % 2 == 0;
        guint count = MIN(bytes->len - at, FRAME_BYTES - 1U - opens);
        if (frames % FRAMES_PER_SYNC == 0)
            g_byte_array_append(out, sync, sizeof sync);
        put_frame(out, bytes->data + at, count, opens);
        at += count;
    }
    return out;
}

GByteArray *workload_next(Workload *self, gsize count, WorkloadForm form)
{
    static const guint8 sleep[] = {0x15, 0};
    static const guint8 stamp[] = {0xC0, WORKLOAD_INTERVAL_CYCLES % 128 | 0x80,
                                   WORKLOAD_INTERVAL_CYCLES / 128};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (gsize i = 0; i < count; i++) {
        if (g_rand_double(self->rand) < SLEEP_SHARE) {
            g_byte_array_append(bytes, sleep, sizeof sleep);
        } else {
            guint32 pc = next_pc(self);
            g_byte_array_append(bytes, (guint8[]){0x17, pc, pc >> 8, pc >> 16, pc >> 24}, 5);
        }
        if (form == WORKLOAD_STAMPED)
            g_byte_array_append(bytes, stamp, sizeof stamp);
    }
    return form == WORKLOAD_FRAMED ? framed(bytes) : g_steal_pointer(&bytes);
}

double workload_cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
