#include "swo/slice-decoder.h"

#include "swo/records/event.h"

#define BYTES_PER_ERROR 4 /* in noise, about every fourth packet is against the grammar */

typedef struct {
    guint offset; /* in the decoder's bytes */
    SwoopPacket packet;
} Note;

struct SwoopSliceDecoder {
    SwoopItmPriors priors;
    SwoopItm *itm;
    GByteArray *bytes; /* those that were held, and then the slice's */
    guint used;
    GArray *packets;
    GArray *notes; /* those that have not been reached */

    /* As they were before the last slice with overruns. */
    SwoopItm *saved_itm;
    GByteArray *saved_bytes;
    GArray *saved_notes;
};

static void keep_packets(guint trace_id, const SwoopPacket *packets, gsize count, gpointer data)
{
    g_array_append_vals(data, packets, count);
}

SwoopSliceDecoder *swoop_slice_decoder_new(SwoopProgram *program)
{
    SwoopSliceDecoder *self = g_new0(SwoopSliceDecoder, 1);
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(program))
        swoop_itm_priors_expect_code(&self->priors, code->address, code->size);
    self->notes = g_array_new(FALSE, FALSE, sizeof(Note));
    self->saved_notes = g_array_new(FALSE, FALSE, sizeof(Note));
    self->bytes = g_byte_array_new();
    self->saved_bytes = g_byte_array_new();
    self->packets = g_array_new(FALSE, FALSE, sizeof(SwoopPacket));
    swoop_slice_decoder_restart(self);
    return self;
}

void swoop_slice_decoder_free(SwoopSliceDecoder *self)
{
    g_free(self->itm);
    g_free(self->saved_itm);
    g_byte_array_unref(self->bytes);
    g_byte_array_unref(self->saved_bytes);
    g_array_unref(self->packets);
    g_array_unref(self->notes);
    g_array_unref(self->saved_notes);
    g_free(self);
}

void swoop_slice_decoder_restart(SwoopSliceDecoder *self)
{
    g_free(self->itm);
    self->itm = swoop_itm_new(&self->priors, 0, keep_packets, self->packets);
    g_byte_array_set_size(self->bytes, 0);
    g_array_set_size(self->notes, 0);
}

void swoop_slice_decoder_note(SwoopSliceDecoder *self, guint offset, SwoopPacket note)
{
    g_array_append_val(self->notes, ((Note){self->bytes->len + offset, note}));
}

/* Decodes the packets that start before `offset`. Returns whether it could decide on them all. */
static gboolean decode_up_to(SwoopSliceDecoder *self, guint offset)
{
    if (self->used < MIN(offset, self->bytes->len))
        self->used += swoop_itm_decode_early(self->itm, self->bytes->data + self->used,
                                             self->bytes->len - self->used, offset - self->used);
    return self->used >= offset;
}

static gboolean force_up_to(SwoopSliceDecoder *self, guint offset)
{
    for (gboolean stumbled; self->used < offset;)
        self->used += swoop_itm_decode(self->itm, self->bytes->data + self->used,
                                       offset - self->used, TRUE, &stumbled);
    swoop_itm_flush(self->itm);
    return TRUE;
}

/* Decodes by one of those two, with the notes in their places. */
static gboolean pass_notes(SwoopSliceDecoder *self, guint offset,
                           gboolean (*decode)(SwoopSliceDecoder *self, guint offset))
{
    while (self->notes->len > 0 && g_array_index(self->notes, Note, 0).offset <= offset) {
        const Note *note = &g_array_index(self->notes, Note, 0);
        if (!decode(self, note->offset))
            return FALSE;
        keep_packets(0, &note->packet, 1, self->packets);
        g_array_remove_index(self->notes, 0);
    }
    return decode(self, offset);
}

static gboolean advance(SwoopSliceDecoder *self, guint offset)
{
    return pass_notes(self, offset, decode_up_to);
}

/* A note may fall inside a packet, which a forced end there would cut in two. */
static void move_notes_between_packets(SwoopSliceDecoder *self, guint limit)
{
    guint at = self->used;
    SwoopPacket packet;
    SWOOP_FOR_ARRAY (Note, note, self->notes) {
        for (gsize size = 1; size > 0 && at < MIN(note->offset, limit); at += size)
            size = swoop_packet_parse(self->bytes->data + at, limit - at, &packet);
        note->offset = MAX(note->offset, at);
    }
}

static void break_at(SwoopSliceDecoder *self, guint offset)
{
    move_notes_between_packets(self, offset);
    pass_notes(self, offset, force_up_to);
    swoop_itm_break(self->itm);
    swoop_itm_flush(self->itm);
}

static void copy_notes(GArray *copy, const GArray *notes)
{
    g_array_append_vals(g_array_set_size(copy, 0), notes->data, notes->len);
}

/* Returns where the slice begins in `self->bytes`. */
static guint begin(SwoopSliceDecoder *self, const GByteArray *bytes)
{
    g_array_set_size(self->packets, 0);
    return g_byte_array_append(self->bytes, bytes->data, bytes->len)->len - bytes->len;
}

static SwoopDecodedSlice end(SwoopSliceDecoder *self, guint64 bad_bytes, gboolean last)
{
    if (last)
        break_at(self, self->bytes->len);
    advance(self, self->bytes->len);
    GByteArray *held =
        self->used > 0 ? g_byte_array_remove_range(self->bytes, 0, self->used) : self->bytes;
    SWOOP_FOR_ARRAY (Note, note, self->notes)
        note->offset -= MIN(note->offset, self->used);
    self->used = 0;

    SwoopDecodedSlice slice = {self->packets, held->len,
                               .damaged_bytes = self->itm->bad_bytes - bad_bytes};
    SwoopPacket packet;
    for (gsize at = 0, size;
         at < held->len &&
         (size = swoop_packet_parse(held->data + at, held->len - at, &packet)) > 0;
         at += size) {
        slice.held_samples += packet.kind <= SWOOP_PACKET_PROHIBITED;
        slice.held_damage += packet.kind == SWOOP_PACKET_RESERVED ? BYTES_PER_ERROR : 0;
    }
    return slice;
}

static gboolean is_undisturbed(const SwoopSliceDecoder *self, const SwoopSighting *sighting)
{
    for (guint i = sighting->from; i < sighting->until; i++) {
        const SwoopPacket *packet = &g_array_index(self->packets, SwoopPacket, i);
        if (swoop_packet_is_loss(packet) ||
            (packet->kind == SWOOP_PACKET_DATA_WRITE && packet->id == sighting->comparator))
            return FALSE;
    }
    return self->itm->skipped == 0;
}

SwoopDecodedSlice swoop_slice_decoder_read(SwoopSliceDecoder *self, const GByteArray *bytes,
                                           GArray *sightings, const GArray *overruns, gboolean last)
{
    if (overruns->len > 0) {
        g_free(self->saved_itm);
        self->saved_itm = g_memdup2(self->itm, sizeof *self->itm);
        g_byte_array_append(g_byte_array_set_size(self->saved_bytes, 0), self->bytes->data,
                            self->bytes->len);
        copy_notes(self->saved_notes, self->notes);
    }
    guint64 bad_bytes = self->itm->bad_bytes;
    guint start = begin(self, bytes), reached = 0;
    for (guint i = 0; i < sightings->len; i++) {
        SwoopSighting sighting = g_array_index(sightings, SwoopSighting, i);
        if (self->used > start + sighting.from + SWOOP_LONGEST_PACKET ||
            !advance(self, start + sighting.from))
            continue;
        sighting.from = self->packets->len;
        if (!advance(self, start + sighting.until))
            break;
        sighting.until = self->packets->len;
        if (is_undisturbed(self, &sighting))
            keep_packets(
                0, &(SwoopPacket){sighting.value, sighting.comparator, .kind = SWOOP_PACKET_SEEN},
                1, self->packets);
        g_array_index(sightings, SwoopSighting, reached++) = sighting;
    }
    g_array_set_size(sightings, reached);
    return end(self, bad_bytes, last);
}

SwoopDecodedSlice swoop_slice_decoder_cut(SwoopSliceDecoder *self, const GByteArray *bytes,
                                          const GArray *overruns, gboolean last)
{
    *self->itm = *self->saved_itm;
    g_byte_array_append(g_byte_array_set_size(self->bytes, 0), self->saved_bytes->data,
                        self->saved_bytes->len);
    copy_notes(self->notes, self->saved_notes);
    guint start = begin(self, bytes);
    for (guint i = 0; i < overruns->len; i++) {
        break_at(self, start + g_array_index(overruns, guint, i));
        keep_packets(0, &(SwoopPacket){.kind = SWOOP_PACKET_BREAK}, 1, self->packets);
    }
    return end(self, self->saved_itm->bad_bytes, last);
}
