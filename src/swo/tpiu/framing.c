#include "swo/tpiu/framing.h"

#define SCORE_SYNC 32
#define SCORE_SLIP (-64)
#define SCORE_NEW_ID (-10)
#define SCORE_KNOWN_ID 4
#define MARGIN_TO_CHANGE 24
#define MOST_SOURCES 6

typedef struct {
    SwoopFraming framing;
    int score;
} Reading;

/* The frames' data in order, and what the frames themselves say for or against the phase. */
typedef struct {
    guint8 data[SWOOP_FRAMING_BYTES];
    guint8 ids[SWOOP_FRAMING_BYTES];
    gsize count;
    guint16 bytes_of[SWOOP_TPIU_IDS];
} Unframed;

static void unframe(Reading *reading, const guint8 *bytes, gsize length, Unframed *out)
{
    guint named[SWOOP_TPIU_IDS] = {0};
    guint distinct = 0;
    SwoopTpiu tpiu = reading->framing.tpiu;
    SwoopTpiuFrame frame;
    for (gsize at = 0, used; (used = swoop_tpiu_next(&tpiu, bytes + at, length - at, &frame)) > 0;
         at += used) {
        /* Frames that are mostly padding read alike in several phases, until a busier one comes.
         * The formatter pads at a frame's end, which decides it. */
        reading->score += frame.opens_with_source;
        reading->score += frame.slipped ? SCORE_SLIP : frame.synced ? SCORE_SYNC : 0;
        for (guint i = 0; i < frame.named_count; i++) {
            guint8 id = frame.named[i];
            reading->score += named[id] ? SCORE_KNOWN_ID : id <= 2 ? 0 : SCORE_NEW_ID;
            distinct += named[id]++ == 0;
        }
        for (guint i = 0; i < frame.count && out->count < SWOOP_FRAMING_BYTES; i++) {
            out->bytes_of[frame.ids[i]]++;
            out->ids[out->count] = frame.ids[i];
            out->data[out->count++] = frame.data[i];
        }
    }
    reading->framing.names_ids = distinct > 0;
    for (guint id = 0; id < SWOOP_TPIU_IDS; id++)
        reading->framing.recurs[id] = named[id] >= 2 && distinct <= MOST_SOURCES;
}

/* A source may start in the middle of a packet. */
static SwoopItmScore best_trial(const SwoopItmPriors *priors, const guint8 *bytes, gsize length)
{
    SwoopItmScore best = swoop_itm_score(priors, bytes, length, FALSE);
    for (gsize skip = 1; skip < MIN(length, 5) && best.errors > 0 && best.errors <= 2; skip++) {
        SwoopItmScore trial = swoop_itm_score(priors, bytes + skip, length - skip, FALSE);
        if (trial.score > best.score)
            best = trial;
    }
    return best;
}

static Reading read_framed(const SwoopItmPriors *priors, SwoopTpiu tpiu, const guint8 *bytes,
                           gsize length)
{
    Reading reading = {.framing = {.framed = TRUE, .tpiu = tpiu}};
    Unframed unframed = {.count = 0};
    unframe(&reading, bytes, length, &unframed);

    for (guint id = 1; id < SWOOP_TPIU_IDS; id++) {
        if (unframed.bytes_of[id] < 2)
            continue;
        guint8 lane[SWOOP_FRAMING_BYTES];
        gsize count = 0;
        for (gsize i = 0; i < unframed.count; i++)
            if (unframed.ids[i] == id)
                lane[count++] = unframed.data[i];

        /* A source that is not ITM, such as ETM, says nothing about the phase. */
        SwoopItmScore trial = best_trial(priors, lane, count);
        if (trial.score > 0) {
            reading.score += trial.score;
            reading.framing.is_itm[id] = trial.score >= SWOOP_SCORE_CERTAIN;
        }
    }
    return reading;
}

SwoopFraming swoop_framing_detect(const SwoopItmPriors *priors, const SwoopTpiu *present,
                                  const guint8 *bytes, gsize length)
{
    length = MIN(length, SWOOP_FRAMING_BYTES);
    SwoopItmScore trial = best_trial(priors, bytes, length);
    Reading bare = {.score = MAX(trial.score, 0)};
    Reading kept = present != NULL ? read_framed(priors, *present, bytes, length) : bare;
    kept.framing.unchanged = TRUE;
    if (present == NULL && trial.errors == 0)
        return kept.framing;

    /* Noise scores below zero as frames, and is best left to the bare decoder to skip. */
    Reading best = bare;
    best.score += SWOOP_SCORE_SAMPLE;
    for (guint skip = 0; skip < SWOOP_TPIU_FRAME_BYTES; skip++) {
        Reading reading =
            read_framed(priors, swoop_tpiu_start(skip, SWOOP_TPIU_ID_UNKNOWN), bytes, length);
        if (reading.score > best.score)
            best = reading;
    }
    best.framing.lead = best.score - bare.score;
    if (present == NULL)
        return best.framing.framed ? best.framing : kept.framing;
    return best.score > kept.score + MARGIN_TO_CHANGE ? best.framing : kept.framing;
}
