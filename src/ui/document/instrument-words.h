/* How the window tells of what is watched and timed. */
#pragma once

#include "ui/document/instruments-model.h"

/* A choice's type and how it is being recorded, or what is wrong with it. Free it. */
char *swoop_describe_choice(SwoopInstrumentsModel *model, const SwoopChoice *choice);

/* Which ways of timing the core has; before that is known, which there are. */
const char *swoop_describe_timing_methods(SwoopInstrumentsModel *model);
