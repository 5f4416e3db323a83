/* A Modbus ASCII server on the RS-485 port, which offers the figures as input registers. */
#pragma once

#include <stdbool.h>

bool modbus_has_input(void);
void modbus_poll(void);
