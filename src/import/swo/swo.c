/* Raw SWO bytes, bare or in TPIU frames. */
#include "import/format.h"
#include "import/lines.h"
#include "swo/noise-gate.h"

/* So many samples cannot have come from noise, however much of it there was besides. */
#define CONVINCING_BYTES 500
#define LONGEST_SCRAP 12 /* of the packets that a capture starts and ends within */

typedef struct {
    SwoopSession *session;
    SwoopSwoDecoder *decoder;
    SwoopNoiseGate *gate; /* for a file; a stream is too slow to need one */
} Reader;

/* In any encoding that has ASCII in it. */
static gboolean is_printable(const guint8 *head, gsize size)
{
    gsize high = 0;
    for (gsize i = 0; i < size; i++) {
        if (head[i] < ' ' && !g_ascii_isspace(head[i]) && head[i] != 0x1B)
            return FALSE;
        high += head[i] >= 0x7F;
    }
    return high <= size / 2;
}

static gboolean swo_recognise(const guint8 *head, gsize size)
{
    /* Characters on stimulus port 1 each follow a header that happens to be a tab. */
    gboolean port_one = size >= 4 && head[0] == '\t' && head[2] == '\t' && head[1] != '\t';
    return port_one || !(swoop_lines_is_utf16(head, size) || is_printable(head, size));
}

static gpointer swo_open(SwoopSession *session)
{
    Reader *self = SWOOP_NEW(Reader, session, swoop_swo_decoder_new(session));
    self->gate = swoop_noise_gate_new(self->decoder);
    return self;
}

static void swo_push(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    Reader *self = reader;
    if (host_ns == SWOOP_NO_TIME)
        swoop_noise_gate_push(self->gate, bytes, size);
    else
        swoop_swo_decoder_push(self->decoder, bytes, size, host_ns);
}

static void swo_gap(gpointer reader)
{
    Reader *self = reader;
    swoop_noise_gate_flush(self->gate);
    swoop_swo_decoder_finish(self->decoder);
}

static gboolean swo_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    swo_gap(self);
    SwoopStreamHealth health = swoop_swo_decoder_health(self->decoder);
    gboolean sampled = swoop_session_has_samples(self->session);
    gboolean decodes = health.good_bytes * (sampled ? 4 : 2) >= health.bytes ||
                       (sampled && health.good_bytes >= CONVINCING_BYTES);

    /* Much of what a wrong baud rate makes is in the grammar, as packets that mean nothing. */
    gboolean sound = (health.bare_bytes + LONGEST_SCRAP) * 4 >= health.bytes * 3;
    if (decodes && (sampled || sound || swoop_session_has_events(self->session)))
        return TRUE;
    g_autofree char *finding =
        decodes ? g_strdup("they hold no samples, interrupts or text")
                : g_strdup_printf("%u%% of them do not decode",
                                  (guint)(100 - 100 * health.good_bytes / health.bytes));
    g_set_error(error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_UNKNOWN,
                "These bytes are not SWO trace: %s. The usual cause is a "
                "wrong baud rate or trace clock, or Manchester encoding in place of UART.",
                finding);
    return FALSE;
}

static void swo_close(gpointer reader)
{
    swoop_noise_gate_free(((Reader *)reader)->gate);
    swoop_swo_decoder_free(((Reader *)reader)->decoder);
    g_free(reader);
}

const SwoopFormat swoop_format_swo = {
    "swo", swo_recognise, swo_open, swo_push, swo_gap, swo_finish, swo_close,
};
