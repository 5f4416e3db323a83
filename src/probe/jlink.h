/* SEGGER's J-Links on USB, through libjaylink. */
#pragma once

#include "probe/probe.h"

extern const SwoopProbeOps swoop_jlink_ops;
