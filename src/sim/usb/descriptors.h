/* A probe's USB descriptors, and the standard requests on endpoint 0 that read them. */
#pragma once

#include "sim/probes/probe.h"

/* The device descriptor followed by the configuration, as sysfs shows them. The caller frees it. */
GByteArray *sim_descriptors_new(const SimProbeModel *model);

/* Writes the answer to `transfer`, whose length is the request's. */
SimUsbStatus sim_descriptors_answer(const SimProbe *probe, const guint8 *setup,
                                    SimTransfer *transfer);
