#include "capture/recorder.h"

#include <glib/gstdio.h>

#include "base/output.h"
#include "capture/faults/fault-records.h"
#include "capture/poll/poll-records.h"
#include "capture/raw-file.h"
#include "capture/rtos/kernels.h"
#include "capture/rtt/rtt-records.h"
#include "capture/source.h"
#include "capture/stack-use/static-stacks.h"
#include "capture/stacks/stack-records.h"
#include "elf/code/embassy-tasks.h"
#include "import/detect.h"
#include "import/format.h"
#include "import/inputs.h"
#include "model/session/task-keys.h"
#include "swo/records/collector.h"

#define TICK_US 250000
#define LONG_FILE_BYTES (8 << 20)

typedef struct {
    const SwoopConfig *config;
    const SwoopObserver *observer;
    SwoopProgram *program;
    SwoopSourceQueue *queue;
    gboolean live;

    SwoopSession *session;
    SwoopRawFile *raw;
    const SwoopFormat *format;
    gpointer reader;
    GByteArray *head;
    gsize head_tried;
    SwoopCollector *collector; /* of a board's SWO */
    gint64 packets_ns;         /* when the last of that arrived */
    SwoopPollRecords poll_records;
    SwoopStackRecords stack_records;
    SwoopRttRecords *rtt;
    gboolean started;
    gboolean stacks_are_final;
    gboolean made_new_file;
    guint64 bytes;
    guint64 file_bytes; /* 0 if unknown */
    GCancellable *drained;
    GError *error; /* the first; once it is set, whatever else arrives is ignored */
} Recorder;

static gpointer run_source(gpointer data)
{
    const Recorder *self = data;
    GError *error = NULL;
    swoop_source_for(self->config)(self->config, self->program, self->queue, &error);
    swoop_source_queue_end(self->queue, error);
    return NULL;
}

/* All that can fail for a reason of this machine's is tried before the board is touched. */
static gboolean open_outputs(Recorder *self, GError **error)
{
    const SwoopConfig *config = self->config;
    if (config->save_raw != NULL &&
        (self->raw = swoop_raw_file_new(config->save_raw, config->force, error)) == NULL)
        return FALSE;
    if ((config->output != NULL || config->keep_samples) &&
        !swoop_session_create_file(
            self->session, config->output,
            swoop_config_save_flags(config) | (self->live ? SWOOP_SAVE_LIVE : 0), error))
        return FALSE;

    /* A recording has its name from the start, unless that would cost an older file. */
    if (!self->live || config->output == NULL || swoop_output_is_taken(config->output))
        return TRUE;
    self->made_new_file = TRUE;
    return swoop_session_publish(self->session, error);
}

static void take_settings(Recorder *self, SwoopSettings settings, gint64 time_ns)
{
    if (settings.mode[0] == '\0')
        g_strlcpy(settings.mode, (self->format != NULL ? self->format : &swoop_format_swo)->id,
                  sizeof settings.mode);
    const SwoopSettings *earlier = swoop_session_settings(self->session);
    settings.started_unix_us = earlier->started_unix_us;
    settings.expected_samples = earlier->expected_samples;
    settings.burst_samples = earlier->burst_samples;
    settings.halted_ns = earlier->halted_ns;
    settings.halting_ns = earlier->halting_ns;
    settings.clock_changed = earlier->clock_changed || (self->started && earlier->clock_hz != 0 &&
                                                        settings.clock_hz != earlier->clock_hz);
    if (self->live && !self->started) {
        settings.started_unix_us = g_get_real_time();
        swoop_session_tick(self->session, g_get_monotonic_time() * 1000);
    }
    if (self->started && (!g_str_equal(settings.mode, earlier->mode) ||
                          settings.interval_cycles * earlier->clock_hz !=
                              earlier->interval_cycles * settings.clock_hz ||
                          settings.swo_events_only != earlier->swo_events_only))
        swoop_session_add_mark(self->session, &(SwoopMark){SWOOP_MARK_RATE, time_ns, .count = 1});
    self->started = TRUE;
    swoop_session_set_settings(self->session, &settings);
}

static void open_reader(Recorder *self, const SwoopFormat *format)
{
    const SwoopConfig *config = self->config;
    self->format = format;
    self->reader = format->open(self->session);
    if (format->configure != NULL)
        format->configure(self->reader,
                          &(SwoopFormatOptions){self->file_bytes > 0 ? config->file : NULL,
                                                config->stack_limit, config->address_variant,
                                                config->section});
}

static gboolean push(Recorder *self, const guint8 *bytes, gsize size, gint64 time_ns,
                     GError **error)
{
    const SwoopConfig *config = self->config;
    if ((config->section != NULL || config->address_variant != NULL) &&
        self->format != &swoop_format_liteos)
        return swoop_refuse(
            error, "--section and --address-variant are for LiteOS's samples, and these are %s.",
            self->format->id);
    self->format->push(self->reader, bytes, size, time_ns);
    return (self->format->check == NULL || self->format->check(self->reader, error)) &&
           swoop_session_check_file(self->session, error);
}

/* The start of a file is held until it has been recognised. */
static gboolean try_head(Recorder *self, gboolean all, GError **error)
{
    const GByteArray *head = self->head;
    g_autoptr(GError) failure = NULL;
    const SwoopFormat *format =
        swoop_format_detect(head->data, head->len, all, &self->head_tried, &failure);
    if (failure != NULL)
        return swoop_pass_on(error, failure);
    if (format == NULL)
        return TRUE;
    open_reader(self, format);
    return push(self, head->data, head->len, SWOOP_NO_TIME, error);
}

static gboolean take_bytes(Recorder *self, const SwoopSourceItem *item, GError **error)
{
    const SwoopConfig *config = self->config;
    gsize size;
    const guint8 *bytes = g_bytes_get_data(item->bytes, &size);
    self->bytes += size;
    if (self->raw != NULL && !swoop_raw_file_write(self->raw, item->bytes, error))
        return FALSE;
    if (self->live && config->stream == NULL) /* a board's bytes also come as packets */
        return TRUE;

    if (self->reader == NULL && config->input_format != NULL)
        open_reader(self, swoop_format_find(config->input_format, NULL));
    else if (self->reader == NULL && self->live)
        open_reader(self, swoop_format_of_stream(bytes, size));
    if (self->reader != NULL)
        return push(self, bytes, size, item->time_ns, error);
    g_byte_array_append(self->head, bytes, size);
    return try_head(self, FALSE, error);
}

static void expect_samples(Recorder *self, guint64 count)
{
    SwoopSettings settings = *swoop_session_settings(self->session);
    settings.expected_samples += count;
    swoop_session_set_settings(self->session, &settings);
}

/* No run is timed in cycles before the settings have a clock. */
static void note_clock(Recorder *self)
{
    SwoopSettings settings = *swoop_session_settings(self->session);
    settings.clock_changed |= settings.clock_hz != 0;
    swoop_session_set_settings(self->session, &settings);
}

static void take_readings(Recorder *self, GBytes *bytes)
{
    const SwoopReading *readings = g_bytes_get_data(bytes, NULL);
    for (gsize i = 0; i < g_bytes_get_size(bytes) / sizeof *readings; i++) {
        swoop_session_add_reading(self->session, &readings[i]);
        swoop_session_extend(self->session, readings[i].time_ns + 1);
    }
}

static gboolean take(Recorder *self, const SwoopSourceItem *item, GError **error)
{
    if (self->rtt != NULL)
        swoop_rtt_records_pass_time(self->rtt, item->time_ns);
    switch (item->kind) {
    case SWOOP_ITEM_SETTINGS:
        take_settings(self, *item->settings, item->time_ns);
        break;
    case SWOOP_ITEM_BYTES:
        return take_bytes(self, item, error);
    case SWOOP_ITEM_PACKETS:
        swoop_collector_add(0, g_bytes_get_data(item->bytes, NULL),
                            g_bytes_get_size(item->bytes) / sizeof(SwoopPacket), self->collector);
        swoop_collector_commit(self->collector, self->packets_ns = item->time_ns, FALSE);
        return swoop_session_check_file(self->session, error);
    case SWOOP_ITEM_POLLED:
        swoop_poll_records_add(&self->poll_records, self->session, item);
        break;
    case SWOOP_ITEM_THREAD:
        swoop_thread_update_apply(item->update, self->session,
                                  swoop_collector_thread_tracker(self->collector));
        break;
    case SWOOP_ITEM_INSTRUMENTS:
        SWOOP_FOR_POINTERS (const SwoopWatch, watch, item->instruments->watches)
            swoop_session_declare_variable(self->session, watch->name, watch->type);
        break;
    case SWOOP_ITEM_STACK_USE:
        swoop_size_static_stacks(self->program, item->stack_use);
        swoop_session_set_stack_use(self->session, item->stack_use);
        self->stacks_are_final = item->count != 0;
        break;
    case SWOOP_ITEM_ROUTES:
        swoop_collector_set_routes(self->collector, item->routes);
        break;
    case SWOOP_ITEM_READINGS:
        take_readings(self, item->bytes);
        break;
    case SWOOP_ITEM_SPAN:
        swoop_session_add_span(self->session, g_bytes_get_data(item->bytes, NULL));
        swoop_session_extend(self->session, item->time_ns);
        break;
    case SWOOP_ITEM_STACK:
        swoop_stack_records_add(&self->stack_records, self->session, self->queue, item);
        break;
    case SWOOP_ITEM_RTT:
        if (self->rtt == NULL)
            self->rtt = swoop_rtt_records_new(self->session, self->config->event_clock_hz);
        swoop_rtt_records_add(self->rtt, item);
        break;
    case SWOOP_ITEM_EXPECTED:
        expect_samples(self, item->count);
        break;
    case SWOOP_ITEM_BREAK:
        if (self->reader != NULL)
            self->format->gap(self->reader);
        swoop_collector_commit(self->collector, self->packets_ns, TRUE);
        G_GNUC_FALLTHROUGH;
    case SWOOP_ITEM_MARK:
        if (item->mark == SWOOP_MARK_CLOCK)
            note_clock(self);
        swoop_session_add_mark(
            self->session,
            &(SwoopMark){item->mark, item->time_ns, .count = item->count, .text = item->message});
        break;
    case SWOOP_ITEM_FLASH:
        swoop_session_add_flash(self->session, g_bytes_get_data(item->bytes, NULL),
                                g_bytes_get_size(item->bytes) / sizeof(SwoopFlashBlock));
        break;
    case SWOOP_ITEM_SIGNS:
        swoop_session_add_signs(self->session, item->count, item->time_ns);
        break;
    case SWOOP_ITEM_FAULT:
        swoop_fault_records_add(self->session, item);
        break;
    case SWOOP_ITEM_WARNING:
        swoop_session_add_warning_during(self->session, item->during, item->code, item->message);
        break;
    case SWOOP_ITEM_END:
        return swoop_pass_on(error, item->error);
    }
    return TRUE;
}

static gboolean tick(Recorder *self, GError **error)
{
    const SwoopObserver *observer = self->observer;
    if (!self->live && observer->progressed != NULL)
        observer->progressed(self->file_bytes > 0 ? MIN((double)self->bytes / self->file_bytes, 1)
                                                  : -1,
                             observer->user_data);
    if (!self->live || !self->started)
        return TRUE;

    if (!swoop_session_check_file(self->session, error))
        return FALSE;

    /* The view comes first, so that it does not wait for the DWARF that saving sources needs. */
    swoop_session_tick(self->session, g_get_monotonic_time() * 1000);
    if (observer->recorded != NULL)
        observer->recorded(self->session, observer->user_data);
    if (swoop_session_path(self->session) == NULL && swoop_session_has_samples(self->session))
        return swoop_session_publish(self->session, error);
    return swoop_session_flush(self->session, error);
}

static void on_stop(GCancellable *stop, gpointer queue)
{
    g_cancellable_cancel(swoop_source_queue_stop(queue));
}

static gpointer read_ahead(gpointer data)
{
    const Recorder *self = data;
    swoop_program_read_ahead(self->program, self->drained);
    return NULL;
}

static void drain(Recorder *self, GCancellable *stop)
{
    gulong handler =
        stop != NULL ? g_cancellable_connect(stop, G_CALLBACK(on_stop), self->queue, NULL) : 0;
    GThread *thread = g_thread_new("swoop-source", run_source, self);
    gint64 tick_us = g_get_monotonic_time() + TICK_US;

    for (gboolean ended = FALSE; !ended;) {
        g_autoptr(SwoopSourceItem) item =
            swoop_source_queue_take(self->queue, tick_us - g_get_monotonic_time());
        ended = item != NULL && item->kind == SWOOP_ITEM_END;
        if (item != NULL && self->error == NULL)
            take(self, item, &self->error);

        if (g_get_monotonic_time() >= tick_us) {
            gint64 began_us = g_get_monotonic_time();
            if (self->error == NULL && !ended)
                tick(self, &self->error);
            /* However slow the disk or the view is, half the time is left for decoding. */
            gint64 now_us = g_get_monotonic_time();
            tick_us = MAX(began_us + TICK_US, now_us + (now_us - began_us));
        }
        if (self->error != NULL)
            g_cancellable_cancel(swoop_source_queue_stop(self->queue));
    }
    g_thread_join(thread);
    g_cancellable_disconnect(stop, handler);
}

/* A probe's bytes were judged as they came, and a halted core explains its own silence. */
static void finish_probing(Recorder *self)
{
    g_clear_pointer(&self->rtt, swoop_rtt_records_close);
    swoop_collector_commit(self->collector, self->packets_ns, TRUE);
    swoop_stack_records_finish(&self->stack_records, self->session);
    if (!self->stacks_are_final)
        swoop_session_doubt_stack_use(self->session);
    swoop_session_review_flash(self->session);
    if (!self->started && self->error == NULL)
        g_set_error(&self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                    "The recording was stopped before its first sample.");
}

static void finish_reading(Recorder *self, GCancellable *stop)
{
    GError **error = self->error == NULL ? &self->error : NULL;
    if (!self->live && g_cancellable_set_error_if_cancelled(stop, error))
        return;
    if (self->reader == NULL && self->head->len > 0 && error != NULL &&
        !try_head(self, TRUE, error))
        error = NULL;
    if (self->reader != NULL)
        self->format->finish(self->reader, error);
    else if (!self->live)
        g_set_error(
            error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_EMPTY,
            "The capture is empty. Capture again; for SWO, check that it is wired and turned on.");
    else if (!swoop_session_has_samples(self->session))
        g_set_error(
            error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_EMPTY,
            "Nothing arrived. Check that the target sends trace, and that it is passed on. For "
            "Zephyr's shell, add --input-format zephyr-perf.");

    if (self->error == NULL)
        swoop_check_spares_inputs(self->config->output, self->config->file,
                                  swoop_session_settings(self->session)->mode, NULL, &self->error);
    if (self->error != NULL && self->error->domain == SWOOP_FORMAT_ERROR)
        g_prefix_error(&self->error, "%s: ", swoop_session_settings(self->session)->source);
}

/* Returns the session if it is worth having. */
static SwoopSession *finish_session(Recorder *self)
{
    g_autoptr(SwoopSession) session = g_steal_pointer(&self->session);
    swoop_session_end_live(session);
    swoop_session_end_samples(session);
    gboolean worthwhile =
        self->error == NULL || (self->live && swoop_session_has_samples(session) &&
                                self->error->domain != SWOOP_FORMAT_ERROR);
    if (worthwhile && swoop_session_finish(session, self->error == NULL ? &self->error : NULL)) {
        swoop_session_return_home(session, self->error == NULL ? &self->error : NULL);
        return g_steal_pointer(&session);
    }

    g_autofree char *path = g_strdup(swoop_session_path(session));
    g_clear_pointer(&session, swoop_session_free);
    if (path != NULL && worthwhile) { /* the disk filled up: what it took is all that there is */
        g_prefix_error(&self->error, "The recording stopped, and what was written is kept. ");
        return swoop_session_open(path, NULL, NULL, NULL);
    }
    if (path != NULL && self->made_new_file)
        g_unlink(path);
    return NULL;
}

/* Where embassy runs in a kernel's thread, the threads are the kernel's. */
static gboolean threads_are_tasks(const SwoopConfig *config, SwoopProgram *program)
{
    SwoopKernel kernel;
    return config->threads && config->thread_pointer == NULL &&
           swoop_program_has_embassy_tasks(program) &&
           !swoop_kernel_find(program, NULL, config->core, &kernel, NULL);
}

SwoopSession *swoop_recorder_run(const SwoopConfig *config, SwoopProgram *program,
                                 const SwoopObserver *observer, GCancellable *stop, GError **error)
{
    gboolean live = config->file == NULL;
    g_autoptr(SwoopSourceQueue) queue = swoop_source_queue_new(live, config->duration_ns);
    Recorder self = {config, observer, program, queue, live, swoop_session_new(program)};
    SwoopConfig without_threads = *config;
    if (threads_are_tasks(config, program)) { /* the source has no pointer to follow */
        without_threads.threads = FALSE;
        self.config = &without_threads;
        swoop_session_follow_tasks(self.session);
    }
    g_autoptr(GByteArray) head = self.head = g_byte_array_new();
    self.collector = swoop_collector_new(self.session);
    swoop_sources_add_rules(swoop_session_sources(self.session), &config->source_rules);
    if (live)
        swoop_session_extend(self.session, 0); /* it has time even before it has samples */
    GStatBuf info;
    if (!live && g_stat(config->file, &info) == 0 && S_ISREG(info.st_mode))
        self.file_bytes = info.st_size;

    /* While a long file is decoded, another processor can read the DWARF that will be needed. */
    g_autoptr(GCancellable) drained = self.drained = g_cancellable_new();
    GThread *ahead =
        self.file_bytes >= LONG_FILE_BYTES ? g_thread_new("swoop-ahead", read_ahead, &self) : NULL;
    if (open_outputs(&self, &self.error)) {
        drain(&self, stop);
        if (live && config->stream == NULL)
            finish_probing(&self);
        else
            finish_reading(&self, stop);
    }
    g_cancellable_cancel(drained);
    g_clear_pointer(&ahead, g_thread_join);
    if (self.reader != NULL)
        self.format->close(self.reader);
    swoop_collector_free(self.collector);
    g_clear_pointer(&self.raw, swoop_raw_file_free);

    SwoopSession *session = finish_session(&self);
    if (self.error != NULL)
        g_propagate_error(error, self.error);
    return session;
}
