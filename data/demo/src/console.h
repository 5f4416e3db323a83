/* Lines of text on ITM port 0, for a debugger that has enabled it. Only one thread may use it. */
#pragma once

#include <stdint.h>

/* Adds `label`, `value` and `unit` to the line. */
void console_add(const char *label, uint32_t value, const char *unit);
void console_end_line(void);
