/* A probe that passes every call on to a driver, and writes it and its outcome to the log. */
#pragma once

#include "probe/probe.h"

/* Takes `driver`. */
SwoopProbe *swoop_logged_probe_new(SwoopProbe *driver);
