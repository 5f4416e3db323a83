#include "swo/tpiu/stream.h"

#include "swo/tpiu/framing.h"

/* A slip of the frame phase shows a frame or two after it happened, so that much of each source is
 * kept from its decoder, to be thrown away. */
#define SUSPECT_FRAMES 2
#define SUSPECT_BYTES (SUSPECT_FRAMES * (SWOOP_TPIU_FRAME_BYTES - 1))

#define BARE_DETECTION_SPACING (SWOOP_FRAMING_BYTES / 4)
/* After this many detections in a row, the bytes are noise, as at a wrong baud rate. */
#define DETECTIONS_IN_NOISE 128
#define NOISE_DETECTION_SPACING (4 * SWOOP_FRAMING_BYTES)
#define BYTES_TO_PROVE_BARE 2048
#define LEAD_OVER_PROVEN_BARE (6 * SWOOP_SCORE_CERTAIN)
#define PACKETS_TO_PROVE_ITM 64
#define LANE_DECODE_BYTES 8192
#define RUN_FRAMES 64
#define LEAST_SOURCE_BYTES 45 /* fewer, in a damaged stream, come from a garbled id */

/* One source within the frames. */
typedef struct {
    SwoopItm *itm;
    GByteArray *bytes;
    gsize checked; /* how many of them have been checked against the grammar */
    guint clean_packets;
    guint64 total;
    guint64 last_frame;
} Lane;

struct SwoopStream {
    SwoopItmPriors priors;
    SwoopPacketsFunc on_packets;
    gpointer user_data;
    GByteArray *held;
    guint64 position; /* of the first held byte */

    gboolean wants_detection;
    guint64 detected_at;
    guint64 detections_in_a_row;
    SwoopItm *bare;

    gboolean framed;
    SwoopTpiu tpiu;
    guint64 frames;
    guint64 wary_until; /* up to this frame, each is read by itself */
    guint64 sound_frame_bytes;
    gboolean troubled;
    gboolean known[SWOOP_TPIU_IDS];
    gboolean is_itm[SWOOP_TPIU_IDS];
    Lane *lanes[SWOOP_TPIU_IDS];
};

SwoopStream *swoop_stream_new(SwoopPacketsFunc on_packets, gpointer user_data)
{
    SwoopStream *self = g_new0(SwoopStream, 1);
    self->on_packets = on_packets;
    self->user_data = user_data;
    self->held = g_byte_array_new();
    self->wants_detection = TRUE;
    self->bare = swoop_itm_new(&self->priors, 0, on_packets, user_data);
    self->known[SWOOP_TPIU_ID_NULL] = TRUE;
    return self;
}

void swoop_stream_free(SwoopStream *self)
{
    for (guint id = 0; id < SWOOP_TPIU_IDS; id++) {
        if (self->lanes[id] == NULL)
            continue;
        g_free(self->lanes[id]->itm);
        g_byte_array_unref(self->lanes[id]->bytes);
        g_free(self->lanes[id]);
    }
    g_free(self->bare);
    g_byte_array_unref(self->held);
    g_free(self);
}

void swoop_stream_expect_code(SwoopStream *self, guint64 address, guint64 size)
{
    swoop_itm_priors_expect_code(&self->priors, address, size);
    swoop_itm_priors_expect_code(&self->bare->priors, address, size);
}

static void report_damage(SwoopStream *self, guint bytes)
{
    self->troubled = TRUE;
    self->on_packets(0, &(SwoopPacket){.value = bytes, .kind = SWOOP_PACKET_DAMAGE}, 1,
                     self->user_data);
}

static void decode_lane(Lane *lane, gboolean at_end)
{
    gsize length =
        at_end ? lane->bytes->len : lane->bytes->len - MIN(lane->bytes->len, SUSPECT_BYTES);
    gsize used = 0;
    for (gboolean stumbled = TRUE; stumbled && used < length;)
        used +=
            swoop_itm_decode(lane->itm, lane->bytes->data + used, length - used, at_end, &stumbled);
    g_byte_array_remove_range(lane->bytes, 0, used);
    lane->checked -= MIN(lane->checked, used);
    if (at_end)
        swoop_itm_break(lane->itm);
    swoop_itm_flush(lane->itm);
}

static void end_lanes(SwoopStream *self, gboolean slipped)
{
    for (guint id = 0; id < SWOOP_TPIU_IDS; id++) {
        Lane *lane = self->lanes[id];
        if (lane == NULL)
            continue;
        guint drop = 0;
        if (self->troubled && lane->total < LEAST_SOURCE_BYTES)
            drop = lane->bytes->len;
        else if (slipped && self->frames - lane->last_frame <= SUSPECT_FRAMES)
            drop = MIN(lane->bytes->len, SUSPECT_BYTES);
        g_byte_array_set_size(lane->bytes, lane->bytes->len - drop);
        lane->total -= drop;
        decode_lane(lane, TRUE);
        lane->checked = 0;
        if (slipped)
            self->on_packets(id, &(SwoopPacket){.kind = SWOOP_PACKET_BREAK}, 1, self->user_data);
    }
}

/* Data before the first id byte belong to the only ITM source if there has been just one. With no
 * id in sight, the usual id is the best guess. */
static guint8 guess_id(const SwoopStream *self, const SwoopFraming *framing)
{
    guint sources = 0, last = 1;
    for (guint id = 1; id < SWOOP_TPIU_ID_UNKNOWN; id++) {
        if (self->known[id] || self->is_itm[id]) {
            sources++;
            last = id;
        }
    }
    return sources == 1 || (sources == 0 && !framing->names_ids) ? last : SWOOP_TPIU_ID_UNKNOWN;
}

static void detect_framing(SwoopStream *self, const guint8 *bytes, gsize length)
{
    SwoopFraming framing = swoop_framing_detect(self->framed ? &self->priors : &self->bare->priors,
                                                self->framed ? &self->tpiu : NULL, bytes, length);
    self->wants_detection = FALSE;

    /* Damage now and then reads better as frames, but seldom by much. */
    if (!self->framed && self->bare->good_bytes >= BYTES_TO_PROVE_BARE &&
        framing.lead < LEAD_OVER_PROVEN_BARE)
        return;
    /* So does a scrap between two breaks, which is too short to outweigh what came before. */
    if (self->frames == 0 && self->bare->good_bytes > 0 && length < SWOOP_FRAMING_BYTES)
        return;
    if (!framing.unchanged) {
        if (self->framed) {
            report_damage(self, SUSPECT_BYTES);
            end_lanes(self, TRUE);
        }
        swoop_itm_break(self->bare);
        swoop_itm_flush(self->bare);
        self->framed = framing.framed;
        self->detections_in_a_row = 0;
        self->tpiu = framing.tpiu;
        self->tpiu.id = guess_id(self, &framing);
        framing.is_itm[self->tpiu.id] |= framing.is_itm[SWOOP_TPIU_ID_UNKNOWN];
    }
    for (guint id = 1; id < SWOOP_TPIU_ID_UNKNOWN; id++) {
        self->is_itm[id] |= framing.is_itm[id];
        self->known[id] |= framing.is_itm[id] || framing.recurs[id];
    }
}

/* Returns whether a source that is known to be ITM broke the grammar. */
static gboolean check_lane(SwoopStream *self, guint id)
{
    Lane *lane = self->lanes[id];
    gboolean broken = FALSE;
    SwoopPacket packet;
    for (gsize size; (size = swoop_packet_parse(lane->bytes->data + lane->checked,
                                                lane->bytes->len - lane->checked, &packet)) > 0;
         lane->checked += size) {
        if (packet.kind == SWOOP_PACKET_RESERVED) {
            broken = self->is_itm[id] && lane->total > LEAST_SOURCE_BYTES;
            lane->clean_packets = 0;
        } else if (++lane->clean_packets == PACKETS_TO_PROVE_ITM) {
            self->is_itm[id] = self->known[id] = TRUE;
        }
    }
    return broken;
}

static gboolean add_to_lane(SwoopStream *self, guint id, const guint8 *data, guint count)
{
    if (id == SWOOP_TPIU_ID_NULL || id == SWOOP_TPIU_ID_UNKNOWN)
        return FALSE;
    Lane *lane = self->lanes[id];
    if (lane == NULL) {
        lane = self->lanes[id] = g_new0(Lane, 1);
        lane->itm = swoop_itm_new(&self->priors, id, self->on_packets, self->user_data);
        lane->bytes = g_byte_array_new();
    }
    g_byte_array_append(lane->bytes, data, count);
    lane->total += count;
    lane->last_frame = self->frames;
    gboolean broken = check_lane(self, id);
    if (lane->bytes->len >= LANE_DECODE_BYTES)
        decode_lane(lane, FALSE);
    return broken;
}

/* How far the packets keep to the grammar, or G_MAXSIZE if one does not. */
static gsize check_run(const guint8 *bytes, gsize at, gsize length)
{
    SwoopPacket packet;
    for (gsize size = 1; size > 0; at += size) {
        while (at + 5 <= length && (bytes[at] | 2) == SWOOP_HEADER_PC)
            at += 2 + 3 * (bytes[at] == SWOOP_HEADER_PC); /* or a sleep sample */
        size = swoop_packet_parse(bytes + at, length - at, &packet);
        if (size > 0 && packet.kind == SWOOP_PACKET_RESERVED)
            return G_MAXSIZE;
    }
    return at;
}

/* Does what read_frame() would for a run of frames of one proven source. It takes none if one of
 * them breaks the grammar, since a detection must then start just after that frame. */
static gsize read_plain_frames(SwoopStream *self, const guint8 *bytes, gsize length)
{
    Lane *lane = self->lanes[self->tpiu.id];
    if (lane == NULL || !self->is_itm[self->tpiu.id] || !self->known[self->tpiu.id] ||
        self->frames < self->wary_until)
        return 0;
    guint8 data[RUN_FRAMES * SWOOP_TPIU_FRAME_BYTES];
    gsize count,
        frames = swoop_tpiu_take_plain(&self->tpiu, bytes, MIN(length, sizeof data), data, &count);
    if (frames == 0)
        return 0;

    g_byte_array_append(lane->bytes, data, count);
    gsize checked = check_run(lane->bytes->data, lane->checked, lane->bytes->len);
    if (checked == G_MAXSIZE) {
        g_byte_array_set_size(lane->bytes, lane->bytes->len - count);
        self->wary_until = self->frames + frames;
        return 0;
    }
    lane->checked = checked;
    lane->total += count;
    lane->last_frame = self->frames += frames;
    self->sound_frame_bytes += frames * SWOOP_TPIU_FRAME_BYTES;
    if (lane->bytes->len >= LANE_DECODE_BYTES)
        decode_lane(lane, FALSE);
    return frames * SWOOP_TPIU_FRAME_BYTES;
}

static gsize read_frame(SwoopStream *self, const guint8 *bytes, gsize length)
{
    gsize used = read_plain_frames(self, bytes, length);
    if (used > 0)
        return used;
    SwoopTpiuFrame frame;
    used = swoop_tpiu_next(&self->tpiu, bytes, length, &frame);
    self->frames += frame.count > 0;

    gboolean broken = frame.slipped, strange = FALSE;
    for (guint first = 0, end = 0; first < frame.count; first = end) {
        while (end < frame.count && frame.ids[end] == frame.ids[first])
            end++;
        broken |= add_to_lane(self, frame.ids[first], frame.data + first, end - first);
    }
    for (guint i = 0; i < frame.named_count; i++)
        strange |= !self->known[frame.named[i]];

    if (frame.slipped)
        report_damage(self, 1);
    self->troubled |= broken;
    self->wants_detection = broken || strange;
    self->sound_frame_bytes += self->wants_detection ? 0 : used;
    return used;
}

static gsize read_bare(SwoopStream *self, const guint8 *bytes, gsize length, guint64 position,
                       gboolean at_end)
{
    gboolean stumbled;
    gsize used = swoop_itm_decode(self->bare, bytes, length, at_end, &stumbled);
    guint64 since = position + used - self->detected_at;
    guint64 spacing = self->detections_in_a_row < DETECTIONS_IN_NOISE ? BARE_DETECTION_SPACING
                                                                      : NOISE_DETECTION_SPACING;
    self->wants_detection = stumbled && since >= spacing;
    if (self->wants_detection)
        self->detections_in_a_row =
            since < spacing + SWOOP_FRAMING_BYTES ? self->detections_in_a_row + 1 : 0;
    return used;
}

/* Returns how many bytes it used. It waits for more rather than decide anything on fewer. */
static gsize advance(SwoopStream *self, const guint8 *bytes, gsize length, gboolean at_end)
{
    gsize at = 0;
    for (gsize used = 1; at < length && used > 0; at += used) {
        if (self->wants_detection) {
            if (length - at < SWOOP_FRAMING_BYTES && !at_end)
                break;
            detect_framing(self, bytes + at, length - at);
            self->detected_at = self->position + at;
        }
        used = self->framed ? read_frame(self, bytes + at, length - at)
                            : read_bare(self, bytes + at, length - at, self->position + at, at_end);
    }
    self->position += at;
    return at;
}

void swoop_stream_push(SwoopStream *self, const guint8 *bytes, gsize length)
{
    g_byte_array_append(self->held, bytes, length);
    g_byte_array_remove_range(self->held, 0,
                              advance(self, self->held->data, self->held->len, FALSE));

    swoop_itm_flush(self->bare);
    for (guint id = 0; self->framed && id < SWOOP_TPIU_IDS; id++)
        if (self->lanes[id] != NULL)
            decode_lane(self->lanes[id], FALSE);
}

void swoop_stream_finish(SwoopStream *self)
{
    gsize used = advance(self, self->held->data, self->held->len, TRUE);
    self->position += self->held->len - used;
    g_byte_array_set_size(self->held, 0);
    end_lanes(self, FALSE);
    swoop_itm_break(self->bare);
    swoop_itm_flush(self->bare);
    self->framed = FALSE;
    self->wants_detection = TRUE;
}

void swoop_stream_skip(SwoopStream *self, guint32 count)
{
    swoop_stream_finish(self);
    self->position += count;
    report_damage(self, count);
}

SwoopStreamHealth swoop_stream_health(const SwoopStream *self)
{
    return (SwoopStreamHealth){.bytes = self->position + self->held->len,
                               .good_bytes = self->bare->good_bytes + self->sound_frame_bytes,
                               .bare_bytes = self->bare->good_bytes,
                               .framed = self->frames > 0};
}
