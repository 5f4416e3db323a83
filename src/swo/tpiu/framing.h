/* Works out from a stretch of bytes whether they are bare ITM or TPIU frames, and in which phase.
 *
 * A wrong phase still yields many plausible samples, so each reading is scored with its errors.
 */
#pragma once

#include "swo/itm/evidence.h"
#include "swo/tpiu/tpiu.h"

#define SWOOP_FRAMING_BYTES 512

typedef struct {
    gboolean framed;
    gboolean unchanged; /* the present reading holds */
    SwoopTpiu tpiu;     /* if framed, the reader for the start of the bytes */
    gboolean names_ids;
    gboolean recurs[SWOOP_TPIU_IDS]; /* named again and again, as noise would not */
    gboolean is_itm[SWOOP_TPIU_IDS];
    int lead; /* of a new, framed reading over the bare one */
} SwoopFraming;

/* `present` is the reader in use, or NULL if the stream is being read as bare. Only the first
 * SWOOP_FRAMING_BYTES count. */
SwoopFraming swoop_framing_detect(const SwoopItmPriors *priors, const SwoopTpiu *present,
                                  const guint8 *bytes, gsize length);
