#include "swo/itm/itm.h"

#define HEADER_EXACT_STAMP 0xC0 /* two more bits say how late it is */
#define DAMAGE_REPORT_BYTES 4096
#define DISTRUST_PER_SKIP 8
#define DISTRUST_HIGH 256
#define DISTRUST_MOST 1024

SwoopItm *swoop_itm_new(const SwoopItmPriors *priors, guint trace_id, SwoopPacketsFunc on_packets,
                        gpointer user_data)
{
    SwoopItm *self = g_new0(SwoopItm, 1);
    self->priors = *priors;
    self->trace_id = trace_id;
    self->on_packets = on_packets;
    self->user_data = user_data;
    return self;
}

void swoop_itm_flush(SwoopItm *self)
{
    if (self->batch_count > 0)
        self->on_packets(self->trace_id, self->batch, self->batch_count, self->user_data);
    self->batch_count = 0;
}

static void emit(SwoopItm *self, SwoopPacket packet)
{
    self->batch[self->batch_count++] = packet;
    if (self->batch_count == SWOOP_ITM_BATCH)
        swoop_itm_flush(self);
}

static void report_damage(SwoopItm *self)
{
    /* A stream that was joined in the middle of a packet is not damaged. */
    if (self->skipped > 0 &&
        self->good_bytes + self->bad_bytes - self->joined_at >= SWOOP_LONGEST_PACKET)
        emit(self, (SwoopPacket){.value = self->skipped, .kind = SWOOP_PACKET_DAMAGE});
    self->skipped = 0;
}

static void skip(SwoopItm *self, guint count)
{
    self->skipped += count;
    self->bad_bytes += count;
    self->interrupted = TRUE;
    self->settled = FALSE;
    self->since_skip = 0;
    self->page = 0; /* noise sets pages far more often than firmware does */
    self->distrust = MIN(self->distrust + count * DISTRUST_PER_SKIP, DISTRUST_MOST);
    if (self->skipped >= DAMAGE_REPORT_BYTES)
        report_damage(self);
}

static void credit(SwoopItm *self, gsize count)
{
    self->good_bytes += count;
    self->since_skip += count;
    self->distrust -= MIN(self->distrust, count);
}

void swoop_itm_break(SwoopItm *self)
{
    report_damage(self);
    self->joined_at = self->good_bytes + self->bad_bytes;
    self->interrupted = self->interrupted || self->locked;
    self->locked = self->settled = FALSE;
    self->since_skip = 0;
}

static void learn(guint8 *count)
{
    *count += *count < SWOOP_FAMILIAR;
}

static gboolean is_familiar(const SwoopItm *self, guint8 header, const SwoopPacket *packet)
{
    if (packet->kind == SWOOP_PACKET_PC)
        return packet->value != 0 &&
               self->priors.regions[SWOOP_REGION(packet->value)] >= SWOOP_FAMILIAR;
    if (packet->kind == SWOOP_PACKET_PROHIBITED && packet->value != 0xFF)
        return FALSE;
    return packet->kind == SWOOP_PACKET_SLEEP || packet->kind == SWOOP_PACKET_SYNC ||
           (packet->kind != SWOOP_PACKET_RESERVED &&
            self->priors.headers[header] >= SWOOP_FAMILIAR);
}

static void accept(SwoopItm *self, guint8 header, SwoopPacket packet, gsize size)
{
    if (packet.kind == SWOOP_PACKET_RESERVED) {
        skip(self, size);
        report_damage(self);
        return;
    }
    report_damage(self);
    self->locked = TRUE;
    self->pc_remains = 0;
    self->settled = is_familiar(self, header, &packet);
    learn(&self->priors.headers[header]);
    if (packet.kind == SWOOP_PACKET_PADDING)
        return;
    credit(self, size);

    if (packet.kind == SWOOP_PACKET_PC)
        learn(&self->priors.regions[SWOOP_REGION(packet.value)]);
    else if (packet.kind == SWOOP_PACKET_STIMULUS)
        packet.id += 32 * self->page;
    else if (packet.kind == SWOOP_PACKET_SYNC)
        self->page = 0;
    else if (packet.kind == SWOOP_PACKET_EXTENSION && packet.id == 0 && packet.size == 0 &&
             (!self->interrupted || self->since_skip >= SWOOP_ITM_LOOKAHEAD))
        self->page = packet.value;
    emit(self, packet);
}

/* A sample at 0x080015xx that has lost its start or its end leaves the bytes of a sleep sample. */
static gboolean is_false_sleep(const SwoopItm *self, const guint8 *bytes, gsize length)
{
    if (self->settled || length < 2 || bytes[0] != SWOOP_HEADER_SLEEP || bytes[1] != 0)
        return FALSE;
    return self->pc_remains > 0 || (length > 2 && bytes[2] == 0x08);
}

/* Whether a well-founded sample that starts inside this packet explains the bytes better. */
static gboolean hides_a_sample(const SwoopItm *self, const guint8 *bytes, gsize length, gsize size,
                               int peak)
{
    for (gsize at = 1; at < size; at++) {
        SwoopPacket packet;
        if (bytes[at] != SWOOP_HEADER_PC ||
            swoop_packet_parse(bytes + at, length - at, &packet) == 0)
            continue;
        SwoopItmScore trial = swoop_itm_score(&self->priors, bytes + at, length - at, TRUE);
        if (trial.peak > peak && (trial.echoed || is_familiar(self, SWOOP_HEADER_PC, &packet)))
            return TRUE;
    }
    return FALSE;
}

/* A PC from where no code is known to be is what damage most often makes. */
static gboolean is_believable_pc(const SwoopItm *self, guint32 pc, const SwoopItmScore *trial)
{
    if (trial->clean == 0)
        return FALSE;
    if (!self->settled && !trial->echoed && trial->last_pc != pc &&
        SWOOP_REGION(trial->last_pc) == (pc & 0xFFFF) && !swoop_is_usual_flash(pc))
        return FALSE;                   /* the end of a sample at 0x....17.., its start lost */
    if (self->distrust > DISTRUST_HIGH) /* noise, or ETM with its repeating patterns */
        return trial->echoed && (trial->errors == 0 || swoop_is_usual_flash(pc));
    return trial->echoed || self->priors.regions[SWOOP_REGION(pc)] > 0 ||
           (trial->clean >= 64 && (!self->interrupted || self->since_skip >= 32));
}

static gboolean may_lock_on(const SwoopItm *self, const SwoopPacket *packet, gboolean familiar,
                            const SwoopItmScore *trial, gsize length)
{
    if (packet->kind == SWOOP_PACKET_RESERVED)
        return FALSE;
    gboolean at_start = !self->interrupted;
    if (!at_start && !familiar && !trial->echoed)
        return FALSE; /* the last of the noise, which happens to parse */
    if (trial->peak >= SWOOP_SCORE_CERTAIN)
        return TRUE;
    return trial->errors == 0 &&
           (at_start || length == SWOOP_ITM_LOOKAHEAD || trial->peak >= SWOOP_SCORE_SAMPLE);
}

static gboolean is_credible(const SwoopItm *self, const guint8 *bytes, gsize length,
                            const SwoopPacket *packet, gsize size)
{
    gboolean familiar = is_familiar(self, bytes[0], packet);
    if (is_false_sleep(self, bytes, length))
        return FALSE;
    if (self->locked && familiar)
        return TRUE;

    /* A reserved packet in a sound stream is stepped over whole, so judge what follows it. */
    gsize from = self->locked && packet->kind == SWOOP_PACKET_RESERVED ? size : 0;
    SwoopItmScore trial = swoop_itm_score(&self->priors, bytes + from, length - from, TRUE);
    if (self->locked ? trial.clean < 24 && trial.peak < SWOOP_SCORE_SAMPLE
                     : !may_lock_on(self, packet, familiar, &trial, length))
        return FALSE;
    if (packet->kind == SWOOP_PACKET_PC && !familiar &&
        !is_believable_pc(self, packet->value, &trial))
        return FALSE;
    return !hides_a_sample(self, bytes, length, size, trial.peak);
}

/* Returns the length of a local timestamp of a familiar and short kind, or 0 for anything else. */
static inline gsize take_plain_stamp(const SwoopItm *self, const guint8 *bytes, SwoopPacket *out)
{
    if ((bytes[0] & 0xCF) != HEADER_EXACT_STAMP || (bytes[1] & bytes[2]) >= 0x80 ||
        self->priors.headers[bytes[0]] < SWOOP_FAMILIAR)
        return 0;
    *out = (SwoopPacket){bytes[1], bytes[0] >> 4 & 3, 1, SWOOP_PACKET_LOCAL_TIME};
    if (bytes[1] < 0x80)
        return 2;
    out->value += (bytes[2] << 7) - 0x80;
    out->size = 2;
    return 3;
}

/* Nearly all of a profile is samples from known regions, which need no second look. */
G_ALWAYS_INLINE static inline gsize take_plain(SwoopItm *self, const guint8 *bytes, gsize at,
                                               gsize limit, gboolean stamps)
{
    static const SwoopPacket plain[] = {{0, 2, 4, SWOOP_PACKET_PC}, {0, 2, 1, SWOOP_PACKET_SLEEP}};
    const guint8 *regions = self->priors.regions;
    SwoopPacket *out = self->batch + self->batch_count;
    const SwoopPacket *full = self->batch + SWOOP_ITM_BATCH - 2;
    const gsize start = at;

    while (at < limit && out < full) {
        /* Sleep and code alternate unpredictably, so they are told apart without a branch. */
        guint32 word = swoop_le32(bytes + at + 1);
        guint32 if_pc = 0 - (bytes[at] == SWOOP_HEADER_PC), pc = word & if_pc;
        guint is_sleep = (bytes[at] | bytes[at + 1] << 8) == SWOOP_HEADER_SLEEP;
        if (G_UNLIKELY(regions[SWOOP_REGION(pc)] * (pc != 0) + SWOOP_FAMILIAR * is_sleep <
                       SWOOP_FAMILIAR))
            break;
        *out = plain[is_sleep];
        out++->value = pc;
        at += 2 + (3 & if_pc);
        gsize size = stamps && at < limit ? take_plain_stamp(self, bytes + at, out) : 0;
        if (size > 0) {
            at += size;
            out++;
        }
    }
    self->batch_count = out - self->batch;
    credit(self, at - start);
    return at;
}

/* A stream without timestamps gets a loop that does not look for them. */
static gsize take_plain_samples(SwoopItm *self, const guint8 *bytes, gsize at, gsize limit)
{
    if (self->priors.headers[HEADER_EXACT_STAMP] >= SWOOP_FAMILIAR)
        return take_plain(self, bytes, at, limit, TRUE);
    return take_plain(self, bytes, at, limit, FALSE);
}

gsize swoop_itm_decode(SwoopItm *self, const guint8 *bytes, gsize length, gboolean at_end,
                       gboolean *stumbled)
{
    gsize sighted = length < SWOOP_ITM_LOOKAHEAD ? 0 : length - SWOOP_ITM_LOOKAHEAD + 1;
    gsize at = 0, limit = at_end ? length : sighted;
    *stumbled = FALSE;

    while (at < limit) {
        if (self->settled && (at = take_plain_samples(self, bytes, at, sighted)) >= limit)
            break;

        SwoopPacket packet;
        gsize window = MIN(length - at, SWOOP_ITM_LOOKAHEAD);
        gsize size = swoop_packet_parse(bytes + at, window, &packet);
        if (size == 0)
            return length;
        if (!is_credible(self, bytes + at, window, &packet, size)) {
            self->pc_remains -= self->pc_remains > 0;
            if (self->locked && packet.kind == SWOOP_PACKET_PC)
                self->pc_remains = 3;
            self->locked = FALSE;
            skip(self, 1);
            *stumbled = TRUE;
            return at + 1;
        }
        accept(self, bytes[at], packet, size);
        at += size;
    }
    return at;
}

gsize swoop_itm_decode_early(SwoopItm *self, const guint8 *bytes, gsize length, gsize limit)
{
    gsize at = 0, sighted = MIN(length, limit + SWOOP_ITM_LOOKAHEAD - 1);
    for (gboolean stumbled = TRUE; stumbled;)
        at += swoop_itm_decode(self, bytes + at, sighted - at, FALSE, &stumbled);
    while (at < MIN(limit, length) && self->locked && (self->settled || length - at > 2)) {
        SwoopPacket packet;
        gsize size = swoop_packet_parse(bytes + at, length - at, &packet);
        if (size == 0 || !is_familiar(self, bytes[at], &packet) ||
            is_false_sleep(self, bytes + at, length - at))
            break;
        accept(self, bytes[at], packet, size);
        at += size;
    }
    swoop_itm_flush(self);
    return at;
}
