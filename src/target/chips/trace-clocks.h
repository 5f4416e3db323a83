/* The trace clocks of chips on which it is not the core's clock, for the table of chips. */
#pragma once

#include "target/chips/chips.h"

SwoopTraceClockFunc swoop_stm32h7_trace_clock;
SwoopTraceClockFunc swoop_nrf52_trace_clock;
SwoopTraceClockFunc swoop_nrf53_trace_clock;
SwoopTraceClockFunc swoop_nrf54l_trace_clock;
SwoopTraceClockFunc swoop_samx7_trace_clock;
SwoopTraceClockFunc swoop_lpc55_trace_clock;
SwoopTraceClockFunc swoop_imxrt10_trace_clock;
SwoopTraceClockFunc swoop_efr32_trace_clock;
SwoopTraceClockFunc swoop_efr32x22_trace_clock;
SwoopTraceClockFunc swoop_efr32x24_trace_clock;
SwoopTraceClockFunc swoop_unknown_trace_clock;
