/* OFLOW: COBS frames, each ended by a zero and holding a tag, a payload and a checksum. */
#include "import/swo/oflow.h"

#include <string.h>

#include "model/records/warning.h"

#define SIGNATURE "%%ORBFLOW1.0.0%%"
#define SIGNATURE_BYTES (sizeof SIGNATURE - 1)
#define TAG_ITM 1
#define MAX_FRAME_BYTES 16384 /* Orbuculum's are about a quarter of this */

struct SwoopOflow {
    SwoopOflowFunc deliver;
    gpointer data;
    gboolean in_step; /* else the bytes may have begun in the middle of this frame */
    gboolean other_tags;
    guint64 good_frames;
    guint64 bad_frames;
    gsize size; /* goes past the array's for a frame that is too long */
    guint8 frame[MAX_FRAME_BYTES];
};

SwoopOflow *swoop_oflow_new(SwoopOflowFunc deliver, gpointer data)
{
    return SWOOP_NEW(SwoopOflow, deliver, data);
}

void swoop_oflow_free(SwoopOflow *self)
{
    g_free(self);
}

gboolean swoop_oflow_saw_other_tags(const SwoopOflow *self)
{
    return self->other_tags;
}

/* Decodes in place. Returns the size, or 0 if the frame is not whole. */
static gsize decode(guint8 *frame, gsize size)
{
    gsize length = 0;
    for (gsize at = 0; at < size;) {
        gsize code = frame[at];
        if (at + code > size)
            return 0;
        memmove(frame + length, frame + at + 1, code - 1);
        length += code - 1;
        at += code;
        if (code != 0xFF && at < size)
            frame[length++] = 0;
    }
    guint8 sum = 0;
    for (gsize i = 0; i < length; i++)
        sum += frame[i];
    return length >= 2 && sum == 0 ? length : 0;
}

static void end_frame(SwoopOflow *self)
{
    guint8 *frame = self->frame;
    gsize size = self->size <= MAX_FRAME_BYTES ? self->size : 0;
    if (size >= SIGNATURE_BYTES && memcmp(frame, SIGNATURE, SIGNATURE_BYTES) == 0) {
        frame += SIGNATURE_BYTES;
        size -= SIGNATURE_BYTES;
        self->size = size;
    }
    size = decode(frame, size);
    if (size > 0) {
        self->good_frames++;
        self->other_tags |= frame[0] != TAG_ITM && size > 2;
        if (frame[0] == TAG_ITM && size > 2)
            self->deliver(frame + 1, size - 2, self->data);
    } else if (self->size > 0 && self->in_step) {
        self->bad_frames++;
        self->deliver(NULL, 0, self->data);
    }
    self->size = 0;
    self->in_step = TRUE;
}

void swoop_oflow_push(SwoopOflow *self, const guint8 *bytes, gsize size)
{
    for (gsize i = 0; i < size; i++) {
        if (bytes[i] == 0)
            end_frame(self);
        else if (self->size++ < MAX_FRAME_BYTES)
            self->frame[self->size - 1] = bytes[i];
    }
}

static void ignore(const guint8 *bytes, gsize size, gpointer data)
{
}

/* Bare trace makes a whole frame by chance about once in 65,000 tries. */
static gboolean oflow_recognise(const guint8 *head, gsize size)
{
    if (size >= SIGNATURE_BYTES && memcmp(head, SIGNATURE, SIGNATURE_BYTES) == 0)
        return TRUE;
    g_autoptr(SwoopOflow) trial = swoop_oflow_new(ignore, NULL);
    swoop_oflow_push(trial, head, size);
    return trial->good_frames > 2 * trial->bad_frames;
}

typedef struct {
    SwoopSession *session;
    SwoopOflow *frames;
    gpointer swo;
    gint64 host_ns;
    gboolean delivered;
} Reader;

static void deliver(const guint8 *bytes, gsize size, gpointer data)
{
    Reader *self = data;
    self->delivered |= bytes != NULL;
    if (bytes != NULL)
        swoop_format_swo.push(self->swo, bytes, size, self->host_ns);
    else
        swoop_format_swo.gap(self->swo);
}

static gpointer oflow_open(SwoopSession *session)
{
    Reader *self = g_new(Reader, 1);
    *self = (Reader){session, swoop_oflow_new(deliver, self), swoop_format_swo.open(session)};
    return self;
}

static void oflow_push(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    Reader *self = reader;
    self->host_ns = host_ns;
    swoop_oflow_push(self->frames, bytes, size);
}

static void oflow_gap(gpointer reader)
{
    Reader *self = reader;
    self->frames->size = 0;
    self->frames->in_step = FALSE;
    swoop_format_swo.gap(self->swo);
}

static gboolean oflow_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    const SwoopOflow *frames = self->frames;
    if (!self->delivered) {
        g_set_error_literal(error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_EMPTY,
                            frames->other_tags ? SWOOP_OFLOW_OTHER_TAGS_ADVICE
                                               : "There is no whole OFLOW frame with trace in it. "
                                                 "Check that Orbuculum receives trace.");
        return FALSE;
    }
    if (frames->other_tags)
        swoop_session_add_warning(self->session, SWOOP_WARNING_SEVERAL_STREAMS,
                                  SWOOP_OFLOW_OTHER_TAGS_ADVICE);
    if (frames->bad_frames > 0)
        swoop_session_add_warning(self->session, SWOOP_WARNING_DAMAGED, SWOOP_OFLOW_DAMAGE_ADVICE);
    return swoop_format_swo.finish(self->swo, error);
}

static void oflow_close(gpointer reader)
{
    Reader *self = reader;
    swoop_format_swo.close(self->swo);
    swoop_oflow_free(self->frames);
    g_free(self);
}

const SwoopFormat swoop_format_oflow = {
    "oflow", oflow_recognise, oflow_open, oflow_push, oflow_gap, oflow_finish, oflow_close,
};
