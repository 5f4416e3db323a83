/* The CMSIS-DAP commands for SWO, which the host fetches with SWO_Data. */
#include "sim/cmsis-dap.h"

#define UART_CLOCK_HZ 48000000
#define MIN_DIVIDER 8
#define TRANSPORT_COMMAND 1
#define MODE_UART 1
#define STATUS_ACTIVE SIM_BIT(0)
#define STATUS_OVERRUN SIM_BIT(7)
#define MAX_DATA (CMSIS_PACKET_SIZE - 4)

static void put_result(GByteArray *reply, gboolean done)
{
    sim_append_le(reply, 1, done ? CMSIS_OK : CMSIS_ERROR);
}

void cmsis_swo_transport(CmsisDap *self, GByteArray *reply)
{
    guint transport = cmsis_take(self, 1);
    gboolean allowed = transport <= TRANSPORT_COMMAND && !sim_capture_running(&self->capture);

    if (allowed)
        self->swo_transport = transport;
    put_result(reply, allowed);
}

/* A new mode stops the capture and forgets the baud. */
void cmsis_swo_mode(CmsisDap *self, GByteArray *reply)
{
    guint mode = cmsis_take(self, 1);

    sim_capture_stop(&self->capture);
    self->swo_divider = 0;
    self->swo_mode = mode <= MODE_UART ? mode : 0;
    put_result(reply, mode <= MODE_UART);
}

void cmsis_swo_baud(CmsisDap *self, GByteArray *reply)
{
    guint32 baud = cmsis_take(self, 4);

    if (sim_capture_running(&self->capture))
        cmsis_violation(self, "The SWO baud was set while capturing");
    sim_capture_stop(&self->capture);
    self->swo_divider = 0;
    if (self->swo_mode == MODE_UART && baud != 0)
        self->swo_divider = MAX((UART_CLOCK_HZ + baud / 2) / baud, MIN_DIVIDER);
    sim_append_le(reply, 4, self->swo_divider != 0 ? UART_CLOCK_HZ / self->swo_divider : 0);
}

void cmsis_swo_control(CmsisDap *self, GByteArray *reply)
{
    gboolean start = (cmsis_take(self, 1) & 1) != 0;

    if (!start)
        sim_capture_stop(&self->capture);
    else if (self->swo_divider != 0 && !sim_capture_running(&self->capture))
        sim_capture_start(&self->capture, (double)UART_CLOCK_HZ / self->swo_divider,
                          CMSIS_SWO_BUFFER);
    put_result(reply, start == sim_capture_running(&self->capture));
}

static void put_status(CmsisDap *self, GByteArray *reply)
{
    sim_append_le(reply, 1,
                  (sim_capture_running(&self->capture) ? STATUS_ACTIVE : 0) |
                      (sim_capture_take_overrun(&self->capture) ? STATUS_OVERRUN : 0));
}

void cmsis_swo_status(CmsisDap *self, GByteArray *reply)
{
    put_status(self, reply);
    sim_append_le(reply, 4, sim_capture_count(&self->capture));
}

void cmsis_swo_data(CmsisDap *self, GByteArray *reply)
{
    guint wanted = cmsis_take(self, 2);
    guint count = self->swo_transport == TRANSPORT_COMMAND ? sim_capture_count(&self->capture) : 0;

    if (wanted > MAX_DATA)
        cmsis_violation(self, "SWO_Data asked for more than fits in a packet");
    count = MIN(count, MIN(wanted, MAX_DATA));
    put_status(self, reply);
    sim_append_le(reply, 2, count);
    sim_capture_take(&self->capture, count, reply);
}
