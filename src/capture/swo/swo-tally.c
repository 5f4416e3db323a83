#include "capture/swo/swo-tally.h"

#include "swo/records/event.h"

#define DOUBT_PACKETS 4 /* a write this near to a read may lie on either side of it */
#define TOLERATED_PARTIAL_WRITES 8

typedef struct {
    guint place; /* the packet's number plus 1; 0 stands for the time before the slice */
    guint32 value;
} Write;

static gboolean follows_threads(const SwoopTraceSetup *setup, guint comparator)
{
    return setup->events.watch.size != 0 && comparator == setup->comparator;
}

SwoopTracedUnit swoop_setup_unit(const SwoopTraceSetup *setup, guint comparator)
{
    SwoopVariable watched = follows_threads(setup, comparator)
                                ? setup->events.watch
                                : setup->events.matches[comparator].of;
    return (SwoopTracedUnit){watched.address, watched.size};
}

/* Whether the memory had the value that was read, by the writes before and around the read. Before
 * the first write that is known, it may have had any. */
static gboolean is_explained(const GArray *writes, const SwoopSighting *sighting)
{
    gboolean explained = TRUE;
    SWOOP_FOR_ARRAY (const Write, write, writes) {
        if (write->place > sighting->until + DOUBT_PACKETS)
            break;
        if (write->place == 0 || write->place + DOUBT_PACKETS < sighting->from)
            explained = FALSE;
        explained |= write->value == sighting->value;
    }
    return explained;
}

static gboolean has_missed_write(SwoopSwoTally *self, guint comparator, GArray *writes,
                                 const GArray *sightings)
{
    SWOOP_FOR_ARRAY (const SwoopSighting, sighting, sightings) {
        if (sighting->comparator != comparator)
            continue;
        if (!is_explained(writes, sighting))
            return TRUE;
        if (writes->len == 0) {
            g_array_append_val(writes, ((Write){0, sighting->value}));
            self->values[comparator] = (SwoopReportedValue){sighting->value, TRUE};
        }
    }
    return FALSE;
}

/* Returns whether the comparator has failed. */
static gboolean follow_writes(SwoopSwoTally *self, guint comparator, const GArray *packets,
                              const GArray *sightings, gboolean lost_writes)
{
    SwoopTracedUnit unit = swoop_setup_unit(self->setup, comparator);
    SwoopReportedValue *reported = &self->values[comparator];
    gboolean is_thread = follows_threads(self->setup, comparator);
    g_autoptr(GArray) writes = g_array_new(FALSE, FALSE, sizeof(Write));
    if (reported->is_known)
        g_array_append_val(writes, ((Write){0, reported->value}));
    gboolean after_damage = FALSE, after_sample = FALSE;
    guint partial_writes = 0;
    SWOOP_FOR_ARRAY (const SwoopPacket, packet, packets) {
        after_damage |= packet->kind == SWOOP_PACKET_DAMAGE;
        after_sample |= packet->kind <= SWOOP_PACKET_PROHIBITED;
        gboolean is_write = packet->kind == SWOOP_PACKET_DATA_WRITE && packet->id == comparator;
        if (!is_write && !swoop_packet_is_loss(packet))
            continue;
        partial_writes += is_write && packet->size < unit.size;

        /* After damage, what comes before the next sample may be false. */
        reported->is_known = is_write && swoop_unit_take_write(unit, packet, &reported->value) &&
                             (!after_damage || after_sample);
        lost_writes |= !reported->is_known;
        if (!reported->is_known)
            continue;
        g_array_append_val(writes, ((Write){packet_index + 1, reported->value}));
        if (is_thread)
            swoop_thread_registry_note(self->board->threads, reported->value);
    }
    return (!is_thread && partial_writes > MAX(writes->len, TOLERATED_PARTIAL_WRITES)) ||
           (!lost_writes && has_missed_write(self, comparator, writes, sightings));
}

SwoopSwoCounts swoop_swo_tally_slice(SwoopSwoTally *self, const SwoopDecodedSlice *slice,
                                     const GArray *sightings, gboolean overrun)
{
    SwoopSwoCounts counts = {.damaged_bytes = slice->damaged_bytes + slice->held_damage};
    SWOOP_FOR_ARRAY (const SwoopPacket, packet, slice->packets) {
        if (!swoop_packet_is_note(packet))
            swoop_traffic_count(&counts.traffic, self->setup, packet);
        if (packet->kind == SWOOP_PACKET_PC)
            swoop_board_note_pc(self->board, packet->value & ~1U);
        counts.has_sleep |= packet->kind == SWOOP_PACKET_SLEEP;
    }
    counts.traffic.samples =
        MAX(counts.traffic.samples + slice->held_samples, self->held_samples) - self->held_samples;
    self->held_samples = slice->held_samples;

    for (guint n = 0; n < SWOOP_COMPARATORS; n++) {
        if (swoop_setup_unit(self->setup, n).size != 0 &&
            follow_writes(self, n, slice->packets, sightings, overrun || counts.damaged_bytes > 0))
            counts.failed_comparators |= 1U << n;
        self->values[n].is_known &= !overrun;
    }
    return counts;
}
