#include "capture/swo/swo-tally.h"

#include "swo/records/event.h"

#define DOUBT_PACKETS                                                                              \
    4 /* a write this near to a read of the pointer may lie on either side of it */

typedef struct {
    guint place; /* the packet's number plus 1; 0 stands for the time before the slice */
    guint32 pointer;
} Write;

/* Whether the pointer had the value that was read, by the writes before and around the read. Before
 * the first write that is known, it may have had any. */
static gboolean is_explained(const GArray *writes, const SwoopSighting *sighting)
{
    gboolean explained = TRUE;
    SWOOP_FOR_ARRAY (const Write, write, writes) {
        if (write->place > sighting->until + DOUBT_PACKETS)
            break;
        if (write->place == 0 || write->place + DOUBT_PACKETS < sighting->from)
            explained = FALSE;
        explained |= write->pointer == sighting->pointer;
    }
    return explained;
}

static gboolean has_missed_write(SwoopSwoTally *self, GArray *writes, const GArray *sightings)
{
    SWOOP_FOR_ARRAY (const SwoopSighting, sighting, sightings) {
        if (!is_explained(writes, sighting))
            return TRUE;
        if (writes->len == 0) {
            g_array_append_val(writes, ((Write){0, sighting->pointer}));
            self->pointer = sighting->pointer;
            self->knows_pointer = TRUE;
        }
    }
    return FALSE;
}

SwoopSwoCounts swoop_swo_tally_slice(SwoopSwoTally *self, const SwoopDecodedSlice *slice,
                                     const GArray *sightings, gboolean overrun)
{
    SwoopSwoCounts counts = {.damaged_bytes = slice->damaged_bytes + slice->held_damage};
    g_autoptr(GArray) writes = g_array_new(FALSE, FALSE, sizeof(Write));
    if (self->knows_pointer)
        g_array_append_val(writes, ((Write){0, self->pointer}));
    guint pointer_size = self->setup->events.watch.size;
    gboolean lost_writes = overrun || counts.damaged_bytes > 0, after_damage = FALSE;
    for (guint i = 0; i < slice->packets->len; i++) {
        const SwoopPacket *packet = &g_array_index(slice->packets, SwoopPacket, i);
        if (packet->kind != SWOOP_PACKET_SEEN)
            swoop_traffic_count(&counts.traffic, packet);
        if (packet->kind == SWOOP_PACKET_PC)
            swoop_board_note_pc(self->board, packet->value & ~1U);
        counts.has_sleep |= packet->kind == SWOOP_PACKET_SLEEP;
        after_damage |= packet->kind == SWOOP_PACKET_DAMAGE;
        gboolean is_write = packet->kind == SWOOP_PACKET_DATA_WRITE &&
                            packet->id == self->setup->comparator && pointer_size != 0;
        if (!is_write && !swoop_packet_is_loss(packet))
            continue;
        /* After damage, what comes before the next sample may be false. */
        self->knows_pointer = is_write && packet->size == pointer_size &&
                              (!after_damage || counts.traffic.samples > 0);
        lost_writes |= !self->knows_pointer;
        if (!self->knows_pointer)
            continue;
        self->pointer = packet->value;
        g_array_append_val(writes, ((Write){i + 1, packet->value}));
        swoop_thread_registry_note(self->board->threads, packet->value);
    }
    counts.traffic.samples =
        MAX(counts.traffic.samples + slice->held_samples, self->held_samples) - self->held_samples;
    self->held_samples = slice->held_samples;
    self->knows_pointer &= !overrun;
    counts.watch_missed = !lost_writes && has_missed_write(self, writes, sightings);
    return counts;
}
