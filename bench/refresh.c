/* What a live refresh costs the window's main thread. This is linked into the real window, in place
 * of its source of samples. window.py prepares the firmware and the layout, and runs it. */
#include <stdio.h>
#include <time.h>

#include "model/file/session-file.h"
#include "ui/window/window-private.h"

#define RATE_HZ 500000
#define TICK_US 250000
#define HOUR_S 3600
#define HOUR_WEIGHT 250 /* the hour's samples are stored so many to a record, to save time */
#define WARM_UP 8
#define REFRESHES 60
#define BUDGET_MS 8
#define MOST_GROWTH 1.25

SwoopWindow *__real_swoop_window_new(GtkApplication *application, const SwoopConfig *config);
SwoopWindow *__wrap_swoop_window_new(GtkApplication *application, const SwoopConfig *config);
SwoopSession *__wrap_swoop_capture_run(const SwoopConfig *config, const SwoopObserver *observer,
                                       GCancellable *stop, GError **error);

typedef struct {
    double work_ms[REFRESHES];
    double raster_ms[REFRESHES];
    guint count; /* the warm-up included */
    guint functions;
    guint64 samples;
    gint64 end_ns;
} Round;

static struct {
    Round rounds[2];
    int wants_hour; /* the only field that the recording's thread reads */
    double began_ms;
    double raster_began_ms;
    double raster_ms;
    void (*snapshot)(GtkWidget *widget, GtkSnapshot *snapshot);
} bench;

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

typedef struct {
    SwoopSession *session;
    GArray *keys;
    GRand *random;
    gint64 end_ns;
} Source;

/* Half go anywhere. The rest favour the first files, whose functions keep changing places. */
static void add_samples(Source *self, guint count, guint64 weight)
{
    g_autofree guint32 *keys = g_new(guint32, count);
    g_autofree gint64 *times = g_new(gint64, count);
    g_autofree guint64 *weights = g_new(guint64, count);
    for (guint i = 0; i < count; i++) {
        guint reach = i % 2 == 0 ? self->keys->len : self->keys->len / 25;
        keys[i] = g_array_index(self->keys, guint32, g_rand_int_range(self->random, 0, (int)reach));
        times[i] = self->end_ns += (gint64)weight * SWOOP_NS_PER_S / RATE_HZ;
        weights[i] = weight;
    }
    swoop_session_add_samples(self->session,
                              &(SwoopSamples){count, keys, times, weight > 1 ? weights : NULL});
    swoop_session_extend(self->session, self->end_ns + 1);
}

static GArray *intern_all_code(SwoopSession *session)
{
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(guint32));
    const SwoopProgram *program = swoop_session_program(session);
    for (guint i = 0; i < swoop_program_function_count(program); i++) {
        const SwoopFunction *function = swoop_program_function(program, i);
        for (guint64 offset = 0; offset < function->size; offset += 2) {
            guint32 key = swoop_keys_intern(swoop_session_keys(session),
                                            &(SwoopKey){function->address + offset});
            g_array_append_val(keys, key);
        }
    }
    return keys;
}

SwoopSession *__wrap_swoop_capture_run(const SwoopConfig *config, const SwoopObserver *observer,
                                       GCancellable *stop, GError **error)
{
    g_autoptr(SwoopProgram) program = swoop_config_load_program(config, error);
    g_autoptr(SwoopSession) session = program != NULL ? swoop_session_new(program) : NULL;
    if (session == NULL || !swoop_session_create_file(session, NULL, 0, error))
        return NULL;
    g_autoptr(GArray) keys = intern_all_code(session);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Source source = {session, keys, random};

    for (gint64 last_us = g_get_monotonic_time(); !g_cancellable_is_cancelled(stop);) {
        if (g_atomic_int_compare_and_exchange(&bench.wants_hour, TRUE, FALSE)) {
            for (int second = 0; second < HOUR_S; second++)
                add_samples(&source, RATE_HZ / HOUR_WEIGHT, HOUR_WEIGHT);
            last_us = g_get_monotonic_time();
        }
        g_usleep(MAX(last_us + TICK_US - g_get_monotonic_time(), 0));
        gint64 now_us = g_get_monotonic_time();
        add_samples(&source, (now_us - last_us) * RATE_HZ / G_USEC_PER_SEC, 1);
        last_us = now_us;
        swoop_session_tick(session, source.end_ns);
        observer->recorded(session, observer->user_data);
        if (!swoop_session_flush(session, error))
            return NULL;
    }
    swoop_session_end_live(session);
    return g_steal_pointer(&session);
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double percentile(double *times, int percent)
{
    qsort(times, REFRESHES, sizeof *times, compare_times);
    return times[REFRESHES * percent / 100];
}

static gboolean report(void)
{
    printf("%14s%10s%9s%9s%9s%13s\n", "samples", "functions", "span", "median", "95th",
           "rasterising");
    for (Round *round = bench.rounds; round < bench.rounds + 2; round++)
        printf("%14" G_GUINT64_FORMAT "%10u%7.0f s%6.2f ms%6.2f ms%10.2f ms\n", round->samples,
               round->functions, round->end_ns / 1e9, percentile(round->work_ms, 50),
               percentile(round->work_ms, 95), percentile(round->raster_ms, 50));
    double first = percentile(bench.rounds[0].work_ms, 50),
           later = percentile(bench.rounds[1].work_ms, 50);
    printf("After an hour a refresh takes %.2f times as long\n", later / first);
    return MAX(first, later) < BUDGET_MS && later < first * MOST_GROWTH;
}

/* A refresh is charged with all that the thread does from one snapshot to the next. */
static void on_updated(SwoopDocument *document, GtkWindow *window)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(document);
    if (snapshot == NULL || !snapshot->growing)
        return;
    Round *round = &bench.rounds[snapshot->end_ns > HOUR_S * SWOOP_NS_PER_S];
    double now_ms = cpu_ms();
    guint index = round->count - WARM_UP;
    if (index < REFRESHES) {
        round->work_ms[index] = now_ms - bench.began_ms - bench.raster_ms;
        round->raster_ms[index] = bench.raster_ms;
        round->functions = snapshot->functions->len;
        round->samples = snapshot->profile->counts.samples;
        round->end_ns = snapshot->end_ns;
    }
    round->count += bench.raster_ms > 0; /* one that was never drawn does not count */
    gboolean is_last = index == REFRESHES - 1 && bench.raster_ms > 0;
    bench.began_ms = now_ms;
    bench.raster_ms = 0;
    if (is_last && round == bench.rounds)
        g_atomic_int_set(&bench.wants_hour, TRUE);
    if (is_last && round != bench.rounds) {
        puts(report() ? "Within the budget" : "Over the budget");
        gtk_window_close(window);
    }
}

/* Between these two, GSK turns the finished render nodes into pixels. */
static void snapshot_window(GtkWidget *widget, GtkSnapshot *snapshot)
{
    bench.snapshot(widget, snapshot);
    bench.raster_began_ms = cpu_ms();
}

static void on_painted(void)
{
    if (bench.raster_began_ms > 0)
        bench.raster_ms += cpu_ms() - bench.raster_began_ms;
    bench.raster_began_ms = 0;
}

static void on_realized(GtkWidget *window)
{
    g_signal_connect(gtk_widget_get_frame_clock(window), "after-paint", on_painted, NULL);
}

SwoopWindow *__wrap_swoop_window_new(GtkApplication *application, const SwoopConfig *config)
{
    SwoopWindow *window = __real_swoop_window_new(application, config);
    bench.snapshot = GTK_WIDGET_GET_CLASS(window)->snapshot;
    GTK_WIDGET_GET_CLASS(window)->snapshot = snapshot_window;
    g_signal_connect_after(window, "realize", G_CALLBACK(on_realized), NULL);
    g_signal_connect_after(window->document, "updated", G_CALLBACK(on_updated), window);
    return window;
}
