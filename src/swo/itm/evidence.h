/* Telling trace from noise.
 *
 * ITM has no checksum, and three in four random bytes are a valid header. So bytes are parsed on
 * trial, and each packet scores about as many points as there are bits in it that noise would have
 * had to guess.
 */
#pragma once

#include "swo/itm/packet.h"

/* A PC is plausible if other code is known to lie in the same 64 KiB. */
#define SWOOP_REGION(pc) ((pc) >> 16)
#define SWOOP_N_REGIONS (1 << 16)

/* A region or header is familiar once its count has reached this. */
#define SWOOP_FAMILIAR 2

#define SWOOP_SCORE_SAMPLE 14 /* the least that one well-founded sample earns */
#define SWOOP_SCORE_CERTAIN 64

/* What a stream is known to hold. */
typedef struct {
    guint8 regions[SWOOP_N_REGIONS];
    guint8 headers[256];
} SwoopItmPriors;

typedef struct {
    int score;    /* at the end */
    int peak;     /* the highest score before it first fell below zero */
    guint errors; /* packets against the grammar */
    gsize clean;  /* bytes before the first error; G_MAXSIZE without one */
    guint32 last_pc;
    gboolean echoed; /* the first packet's header, or a PC's region, occurs again */
} SwoopItmScore;

/* Parses all of `bytes`; or, if `give_up`, only until the score falls below zero. */
SwoopItmScore swoop_itm_score(const SwoopItmPriors *priors, const guint8 *bytes, gsize length,
                              gboolean give_up);

/* Whether this is where nearly all chips have their flash. */
static inline gboolean swoop_is_usual_flash(guint32 pc)
{
    return pc != 0 && (pc & 0xF7F00000) == 0;
}

/* Says where code is known to lie, which helps to tell samples from noise. */
void swoop_itm_priors_expect_code(SwoopItmPriors *self, guint64 address, guint64 size);
