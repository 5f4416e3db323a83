/* CMSIS-DAP probes: version 2 on bulk endpoints, and version 1 on HID. */
#pragma once

#include "probe/probe.h"

extern const SwoopProbeOps swoop_cmsis_dap_ops;
