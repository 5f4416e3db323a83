#include "sim/probes/uart.h"

#define IDLE (-1)
#define START_BIT 0
#define STOP_BIT 9

void sim_uart_init(SimUart *self, double baud, SimUartFunc on_byte, void *data)
{
    *self = (SimUart){on_byte, data, .bit_ns = 1e9 / baud, .level = TRUE, .bit = IDLE};
}

void sim_uart_run_until(SimUart *self, double time_ns)
{
    while (self->bit != IDLE && self->sample_ns < time_ns) {
        if (self->bit == STOP_BIT) {
            /* A framing error still delivers the byte, as a UART read by DMA does. */
            self->on_byte(self->byte, self->data);
            self->bit = IDLE;
        } else if (self->bit == START_BIT && self->level) {
            self->bit = IDLE; /* a glitch */
        } else {
            self->byte = self->byte >> 1 | (self->level ? 0x80 : 0);
            self->bit++;
            self->sample_ns += self->bit_ns;
        }
    }
}

void sim_uart_set_level(SimUart *self, double time_ns, gboolean level)
{
    sim_uart_run_until(self, time_ns);
    if (self->bit == IDLE && self->level && !level) {
        self->bit = START_BIT;
        self->sample_ns = time_ns + self->bit_ns / 2;
    }
    self->level = level;
}
