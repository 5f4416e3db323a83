/* A Modbus ASCII server on the RS-485 port, which offers the figures as input registers. */
#pragma once

#include "kernel.h"

/* `server` is notified whenever there is input for modbus_poll(). */
void modbus_init(Thread *server);
void modbus_poll(void);
