/* Bytes that something else captured: from a file, standard input, TCP or a serial port. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "capture/source.h"
#include "capture/stream/connection.h"
#include "import/swo/oflow.h"
#include "model/records/warning.h"

#define BLOCK_BYTES (256 << 10)

/* A stream cannot be waited for until it has been recognised: it may send little. */
#define STREAM_HEAD_BYTES (16 << 10)
#define STREAM_HEAD_US 50000

typedef struct {
    const SwoopConfig *config;
    SwoopSourceQueue *queue;
    const char *name;
    guint32 baud;
    gboolean past_head;

    /* A live stream is decoded as bare SWO, so OFLOW's framing comes off here. */
    SwoopOflow *oflow;
    GByteArray *payloads;
    gboolean warned_of_damage;
    gboolean warned_of_tags;
} Pump;

static void send_payloads(Pump *self)
{
    if (self->payloads->len > 0)
        swoop_source_queue_bytes(self->queue,
                                 g_bytes_new(self->payloads->data, self->payloads->len));
    g_byte_array_set_size(self->payloads, 0);
}

static void on_frame(const guint8 *bytes, gsize size, gpointer data)
{
    Pump *self = data;
    if (bytes != NULL) {
        g_byte_array_append(self->payloads, bytes, size);
        return;
    }
    send_payloads(self);
    swoop_source_queue_break(self->queue, SWOOP_MARK_GAP);
    if (!self->warned_of_damage)
        swoop_source_queue_warning(self->queue, SWOOP_WARNING_DAMAGED, SWOOP_OFLOW_DAMAGE_ADVICE);
    self->warned_of_damage = TRUE;
}

static void pass_on(Pump *self, const guint8 *bytes, gsize size)
{
    if (!self->past_head && self->config->file == NULL && self->config->input_format == NULL &&
        swoop_format_oflow.recognise(bytes, size)) {
        self->oflow = swoop_oflow_new(on_frame, self);
        self->payloads = g_byte_array_new();
    }
    self->past_head = TRUE;
    if (self->oflow == NULL) {
        swoop_source_queue_bytes(self->queue, g_bytes_new(bytes, size));
        return;
    }
    swoop_oflow_push(self->oflow, bytes, size);
    send_payloads(self);
    if (!self->warned_of_tags && (self->warned_of_tags = swoop_oflow_saw_other_tags(self->oflow)))
        swoop_source_queue_warning(self->queue, SWOOP_WARNING_SEVERAL_STREAMS,
                                   SWOOP_OFLOW_OTHER_TAGS_ADVICE);
}

/* A stream's first block is held until there is enough of it to be recognised. */
static gboolean is_enough(const Pump *self, gsize size, gint64 first_us)
{
    if (self->past_head || self->config->file != NULL)
        return TRUE;
    return size >= STREAM_HEAD_BYTES || g_get_monotonic_time() - first_us >= STREAM_HEAD_US;
}

static gboolean pump(int fd, Pump self, GError **error)
{
    SwoopSettings settings = {.interval_cycles = self.config->interval_cycles,
                              .clock_hz = self.config->clock_hz,
                              .baud = self.baud};
    swoop_copy_text(settings.source, sizeof settings.source, self.name);
    swoop_source_queue_settings(self.queue, &settings);

    g_autofree guint8 *block = g_malloc(BLOCK_BYTES);
    gsize filled = 0;
    gint64 first_us = 0;
    int failure = 0;
    for (gssize count = -1;
         count != 0 && failure == 0 && swoop_source_queue_is_wanted(self.queue);) {
        count = swoop_read_briefly(fd, block + filled, BLOCK_BYTES - filled);
        failure = count < 0 && errno != EAGAIN ? errno : 0;
        first_us = filled == 0 ? g_get_monotonic_time() : first_us;
        filled += MAX(count, 0);
        if (filled > 0 && is_enough(&self, filled, first_us)) {
            pass_on(&self, block, filled);
            filled = 0;
        }
    }
    if (filled > 0)
        pass_on(&self, block, filled);
    g_clear_pointer(&self.oflow, swoop_oflow_free);
    g_clear_pointer(&self.payloads, g_byte_array_unref);
    return failure == 0 || swoop_fail(error, SWOOP_ERROR_FAILED, "Cannot read %s: %s.", self.name,
                                      g_strerror(failure));
}

gboolean swoop_source_file(const SwoopConfig *config, SwoopProgram *program,
                           SwoopSourceQueue *queue, GError **error)
{
    if (g_str_equal(config->file, "-"))
        return pump(STDIN_FILENO, (Pump){config, queue, "standard input"}, error);

    int fd = open(config->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "Cannot open %s: %s. Check the name and its permissions.", config->file,
                          g_strerror(errno));
    g_autofree char *name = g_path_get_basename(config->file);
    gboolean done = pump(fd, (Pump){config, queue, name}, error);
    close(fd);
    return done;
}

gboolean swoop_stream_check_spec(const char *spec, GError **error)
{
    return swoop_connection_is_spec(spec) || swoop_overtos_is_spec(spec) ||
           g_str_equal(spec, "-") ||
           swoop_refuse(
               error,
               "“%s” is not a stream. Give tcp:HOST:PORT, serial:DEVICE, ws://HOST:PORT/PATH, or "
               "- for standard input.",
               spec);
}

gboolean swoop_source_stream(const SwoopConfig *config, SwoopProgram *program,
                             SwoopSourceQueue *queue, GError **error)
{
    if (config->threads || config->thread_pointer != NULL)
        swoop_source_queue_warning(
            queue, SWOOP_WARNING_NO_THREADS,
            "Threads are not told apart in a stream: Swoop needs the probe to watch "
            "the kernel and to read their names. Record with --probe.");
    if (g_str_equal(config->stream, "-"))
        return pump(STDIN_FILENO, (Pump){config, queue, "standard input"}, error);

    g_autoptr(SwoopConnection) connection = swoop_connection_open(
        config->stream, config->baud, FALSE, swoop_source_queue_stop(queue), error);
    if (connection == NULL)
        return FALSE;
    gboolean done =
        pump(connection->fd, (Pump){config, queue, connection->name, connection->baud}, error);

    /* A serial port has no end of its own. */
    if (connection->connection == NULL && swoop_source_queue_is_wanted(queue))
        swoop_source_queue_warning(queue, SWOOP_WARNING_PROBE_LOST,
                                   "The recording ended early: the serial adapter was unplugged.");
    return done;
}
