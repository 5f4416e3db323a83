/* CMSIS-DAP probes: version 2 on bulk endpoints, and version 1 on HID. */
#pragma once

#include "probe/cmsis-dap/cmsis-dap-pipe.h"

extern const SwoopProbeOps swoop_cmsis_dap_ops;

/* Takes `pipe`, and closes it if this fails. At most `most_depth` commands will await their
 * replies. `seed` is for the delays that scatter reads. */
SwoopProbe *swoop_cmsis_dap_open(SwoopDapPipe *pipe, const char *name, guint most_depth,
                                 guint32 seed, GError **error);
