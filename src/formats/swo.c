/* Raw SWO bytes, bare or in TPIU frames. */
#include "formats/swo.h"

#include "formats/format.h"

/* So many samples cannot have come from noise, however much of it there was besides. */
#define CONVINCING_BYTES 500

typedef struct {
    SwoopSession *session;
    SwoopSwoDecoder *decoder;
} Reader;

static gboolean swo_recognise(const guint8 *head, gsize size)
{
    /* Characters on stimulus port 1 each follow a header that happens to be a tab. */
    gboolean port_one = size >= 4 && head[0] == '\t' && head[2] == '\t' && head[1] != '\t';
    gboolean utf16 = size >= 4 && head[0] == 0xFF && head[1] == 0xFE && head[3] == 0;
    return port_one || !(utf16 || swoop_format_is_text(head, size));
}

static gpointer swo_open(SwoopSession *session)
{
    Reader *self = g_new(Reader, 1);
    *self = (Reader){session, swoop_swo_decoder_new(session)};
    return self;
}

SwoopSwoDecoder *swoop_swo_reader_decoder(gpointer reader)
{
    return ((Reader *)reader)->decoder;
}

static void swo_push(gpointer reader, const guint8 *bytes, gsize size, gint64 host_ns)
{
    swoop_swo_decoder_push(((Reader *)reader)->decoder, bytes, size, host_ns);
}

static void swo_gap(gpointer reader)
{
    swoop_swo_decoder_finish(((Reader *)reader)->decoder);
}

static gboolean swo_finish(gpointer reader, GError **error)
{
    Reader *self = reader;
    swoop_swo_decoder_finish(self->decoder);
    SwoopStreamHealth health = swoop_swo_decoder_health(self->decoder);
    gboolean sampled = swoop_session_has_samples(self->session);
    if (health.good_bytes * (sampled ? 4 : 2) >= health.bytes ||
        (sampled && health.good_bytes >= CONVINCING_BYTES))
        return TRUE;
    g_set_error(error, SWOOP_FORMAT_ERROR, SWOOP_FORMAT_ERROR_UNKNOWN,
                "These bytes are not SWO trace: %u%% of them do not decode. The usual cause is a "
                "wrong baud rate or trace clock, or Manchester encoding in place of UART.",
                (guint)(100 - 100 * health.good_bytes / health.bytes));
    return FALSE;
}

static void swo_close(gpointer reader)
{
    swoop_swo_decoder_free(((Reader *)reader)->decoder);
    g_free(reader);
}

const SwoopFormat swoop_format_swo = {
    "swo", swo_recognise, swo_open, swo_push, swo_gap, swo_finish, swo_close,
};
