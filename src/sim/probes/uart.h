/* SimUart: a probe's SWO receiver. It sees only levels on a wire and samples them at its own baud,
 * so a wrong baud or encoding yields the garbage that it does on hardware.
 *
 * Ownership: embedded in its probe. Threading: none.
 */
#pragma once

#include <glib.h>

typedef void (*SimUartFunc)(guint8 byte, void *data);

typedef struct {
    SimUartFunc on_byte;
    void *data;
    double bit_ns;
    gboolean level;
    int bit; /* the next to be sampled: 0 start, 1 to 8 data, 9 stop; -1 when idle */
    double sample_ns;
    guint8 byte;
} SimUart;

void sim_uart_init(SimUart *self, double baud, SimUartFunc on_byte, void *data);

/* Levels must be set in order of time. */
void sim_uart_set_level(SimUart *self, double time_ns, gboolean level);
void sim_uart_run_until(SimUart *self, double time_ns);
