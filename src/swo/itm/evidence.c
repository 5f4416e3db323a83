#include "swo/itm/evidence.h"

#define SCORE_ERROR (-32)
#define RECENT_REGIONS 4

typedef struct {
    const SwoopItmPriors *priors;
    guint32 headers[256 / 32];
    guint32 regions[RECENT_REGIONS]; /* plus one, so that zero is an empty place */
    guint next_region;
} Memory;

static gboolean recall_region(Memory *memory, guint32 region)
{
    for (guint i = 0; i < RECENT_REGIONS; i++)
        if (memory->regions[i] == region + 1)
            return TRUE;
    memory->regions[memory->next_region++ % RECENT_REGIONS] = region + 1;
    return FALSE;
}

static int score_pc(Memory *memory, guint32 pc)
{
    if (memory->priors->regions[SWOOP_REGION(pc)] >= SWOOP_FAMILIAR && pc != 0)
        return 26;
    if (pc & 1 && pc != G_MAXUINT32)
        return SCORE_ERROR;

    /* A loop at 0x080017xx, read two bytes late, is a flawless run of samples from elsewhere.
     * Without an ELF, only the preference for the usual flash addresses tells the two apart. */
    return (recall_region(memory, SWOOP_REGION(pc)) ? 20 : 6) + (swoop_is_usual_flash(pc) ? 4 : 0);
}

static int score_packet(Memory *memory, guint8 header, const SwoopPacket *packet)
{
    gboolean seen = memory->priors->headers[header] >= SWOOP_FAMILIAR ||
                    memory->headers[header / 32] >> (header % 32) & 1;
    memory->headers[header / 32] |= 1U << (header % 32);

    switch (packet->kind) {
    case SWOOP_PACKET_PC:
        return score_pc(memory, packet->value);
    case SWOOP_PACKET_SLEEP:
        return SWOOP_SCORE_SAMPLE;
    case SWOOP_PACKET_PROHIBITED:
        return packet->value == 0xFF ? SWOOP_SCORE_SAMPLE : 0;
    case SWOOP_PACKET_SYNC:
        return 40; /* not enough alone: ETM has the same one */
    case SWOOP_PACKET_EXCEPTION:
        return 10;
    case SWOOP_PACKET_COUNTER:
        return 6;
    case SWOOP_PACKET_PADDING:
        return 0;
    case SWOOP_PACKET_RESERVED:
        return SCORE_ERROR;
    default:
        return seen ? MIN(packet->size + 1, 3) : 0;
    }
}

SwoopItmScore swoop_itm_score(const SwoopItmPriors *priors, const guint8 *bytes, gsize length,
                              gboolean give_up)
{
    Memory memory = {.priors = priors};
    SwoopItmScore trial = {.clean = G_MAXSIZE};
    SwoopPacket first = {0}, packet;
    gboolean refuted = FALSE;

    for (gsize at = 0, size; (size = swoop_packet_parse(bytes + at, length - at, &packet)) > 0;
         at += size) {
        int score = score_packet(&memory, bytes[at], &packet);
        trial.score += score;
        if (score < 0 && trial.errors++ == 0)
            trial.clean = at;
        refuted = refuted || trial.score < 0;
        if (refuted && give_up)
            break;
        if (!refuted)
            trial.peak = MAX(trial.peak, trial.score);

        if (packet.kind == SWOOP_PACKET_PC && !refuted)
            trial.last_pc = packet.value;
        if (at == 0)
            first = packet;
        else if (bytes[at] == bytes[0] && (packet.kind != SWOOP_PACKET_PC ||
                                           SWOOP_REGION(packet.value) == SWOOP_REGION(first.value)))
            trial.echoed = TRUE;
    }
    return trial;
}

void swoop_itm_priors_expect_code(SwoopItmPriors *self, guint64 address, guint64 size)
{
    if (size == 0 || address > G_MAXUINT32)
        return;
    guint64 last = address + MIN(size - 1, G_MAXUINT32 - address);
    for (guint64 region = SWOOP_REGION(address); region <= SWOOP_REGION(last); region++)
        self->regions[region] = SWOOP_FAMILIAR;
}
