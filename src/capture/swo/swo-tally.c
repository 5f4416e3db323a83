#include "capture/swo/swo-tally.h"

#include "swo/records/event.h"
#include "swo/tpiu/stream.h"

#define LONGEST_PACKET_BYTES 7

#define OFFSET_DOUBT_BYTES 16 /* packets' lengths add up to an offset only roughly */

typedef struct {
    guint offset;
    guint32 pointer;
} Write;

struct SwoopSwoTally {
    SwoopBoard *board;
    guint comparator;
    guint pointer_size;
    SwoopStream *stream;
    GByteArray *cut_packet; /* the start of one that the last slice ended in */
    SwoopSwoCounts counts;

    GArray *writes;  /* Write: the values that the thread pointer has had in this slice */
    guint offset;    /* in the slice, of the next packet */
    guint32 pointer; /* the last of them */
    gboolean knows_pointer;
    gboolean lost_writes; /* in this slice, perhaps */
};

static void note_write(SwoopSwoTally *self, const SwoopPacket *packet)
{
    /* After damage, what comes before the next sample may be false. */
    self->knows_pointer = packet->size == self->pointer_size &&
                          (self->counts.damaged_bytes == 0 || self->counts.traffic.samples > 0);
    self->lost_writes |= !self->knows_pointer;
    if (!self->knows_pointer)
        return;
    self->pointer = packet->value;
    g_array_append_val(self->writes, ((Write){self->offset, packet->value}));
    swoop_thread_registry_note(self->board->threads, packet->value);
}

static void count_packets(guint trace_id, const SwoopPacket *packets, gsize count, gpointer data)
{
    SwoopSwoTally *self = data;
    for (const SwoopPacket *packet = packets; packet < packets + count; packet++) {
        self->counts.has_sleep |= packet->kind == SWOOP_PACKET_SLEEP;
        swoop_traffic_count(&self->counts.traffic, packet);
        if (packet->kind == SWOOP_PACKET_PC)
            swoop_board_note_pc(self->board, packet->value & ~1U);
        else if (packet->kind == SWOOP_PACKET_DAMAGE)
            self->counts.damaged_bytes += packet->value;
        if (swoop_packet_is_loss(packet)) {
            self->lost_writes = TRUE;
            self->knows_pointer = FALSE;
        } else if (packet->kind == SWOOP_PACKET_DATA_WRITE && packet->id == self->comparator &&
                   self->pointer_size != 0) {
            note_write(self, packet);
        }
        self->offset += packet->size + 1;
    }
}

SwoopSwoTally *swoop_swo_tally_new(SwoopBoard *board, const SwoopTraceSetup *setup)
{
    SwoopSwoTally *self = g_new(SwoopSwoTally, 1);
    *self = (SwoopSwoTally){board,
                            setup->comparator,
                            setup->events.watch.size,
                            swoop_stream_new(count_packets, self),
                            g_byte_array_new(),
                            .writes = g_array_new(FALSE, FALSE, sizeof(Write)),
                            .pointer = setup->first_value,
                            .knows_pointer = TRUE};
    swoop_stream_expect_bare(self->stream);
    guint count;
    const SwoopCode *code = swoop_program_code(board->program, &count);
    for (guint i = 0; i < count; i++)
        swoop_stream_expect_code(self->stream, code[i].address, code[i].size);
    return self;
}

void swoop_swo_tally_free(SwoopSwoTally *self)
{
    swoop_stream_free(self->stream);
    g_byte_array_unref(self->cut_packet);
    g_array_unref(self->writes);
    g_free(self);
}

/* The stream is finished each time, since it would hold its last bytes back. The packet that this
 * cuts is decoded with the next slice, so that the counts are exact. */
static void decode(SwoopSwoTally *self, const GByteArray *bytes)
{
    GByteArray *all = g_byte_array_append(self->cut_packet, bytes->data, bytes->len);
    guint64 before = swoop_stream_health(self->stream).good_bytes;
    swoop_stream_push(self->stream, all->data, all->len);
    swoop_stream_finish(self->stream);

    guint64 good = swoop_stream_health(self->stream).good_bytes - before;
    guint64 left = all->len - MIN(good + self->counts.damaged_bytes, all->len);
    if (left >= LONGEST_PACKET_BYTES) {
        self->counts.damaged_bytes += left;
        left = 0;
    }
    g_byte_array_remove_range(all, 0, all->len - left);
}

/* Whether the pointer had the value that was read, by the writes before and around the read. Before
 * the first write that is known, it may have had any. */
static gboolean is_explained(const SwoopSwoTally *self, const SwoopThreadUpdate *sighting)
{
    gboolean explained = TRUE;
    for (guint i = 0; i < self->writes->len; i++) {
        const Write *write = &g_array_index(self->writes, Write, i);
        if (write->offset > sighting->until + OFFSET_DOUBT_BYTES)
            break;
        if (write->offset == 0 || write->offset + OFFSET_DOUBT_BYTES < sighting->from)
            explained = FALSE;
        explained |= write->pointer == sighting->pointer;
    }
    return explained;
}

static gboolean has_missed_write(SwoopSwoTally *self, const GArray *sightings)
{
    for (guint i = 0; i < sightings->len; i++) {
        const SwoopThreadUpdate *sighting = &g_array_index(sightings, SwoopThreadUpdate, i);
        if (!is_explained(self, sighting))
            return TRUE;
        if (self->writes->len == 0) {
            g_array_append_val(self->writes, ((Write){0, sighting->pointer}));
            self->pointer = sighting->pointer;
            self->knows_pointer = TRUE;
        }
    }
    return FALSE;
}

SwoopSwoCounts swoop_swo_tally_slice(SwoopSwoTally *self, const GByteArray *bytes,
                                     const GArray *sightings, gboolean overrun)
{
    g_array_set_size(self->writes, 0);
    if (self->knows_pointer)
        g_array_append_val(self->writes, ((Write){0, self->pointer}));
    self->offset = 1; /* 0 stands for the time before the slice */
    self->counts = (SwoopSwoCounts){0};
    self->lost_writes = overrun;

    decode(self, bytes);
    self->knows_pointer &= !overrun;
    self->counts.watch_missed = !self->lost_writes && has_missed_write(self, sightings);
    return self->counts;
}
