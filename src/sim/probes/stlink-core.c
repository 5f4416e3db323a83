/* The ST-LINK's shortcuts for run control and core registers. */
#include "sim/probes/stlink.h"

#define AIRCR 0xE000ED0C
#define DHCSR 0xE000EDF0
#define DCRSR 0xE000EDF4
#define DCRDR 0xE000EDF8

#define AIRCR_SYSTEM_RESET 0x05FA0004
#define DHCSR_RUN 0xA05F0001
#define DHCSR_HALT 0xA05F0003
#define DHCSR_STEP 0xA05F0005
#define DHCSR_S_REGRDY SIM_BIT(16)
#define DHCSR_S_HALT SIM_BIT(17)
#define DCRSR_WRITE SIM_BIT(16)
#define ALL_REGISTERS 21
#define READY_POLLS 100

guint8 stlink_core_status(Stlink *self, const guint8 *request, guint8 *reply)
{
    guint32 dhcsr = 0;
    guint8 status = stlink_peek(self, DHCSR, &dhcsr);

    return status == STLINK_OK && (dhcsr & DHCSR_S_HALT) ? STLINK_CORE_HALTED : status;
}

guint8 stlink_halt(Stlink *self, const guint8 *request, guint8 *reply)
{
    return stlink_poke(self, DHCSR, DHCSR_HALT);
}

guint8 stlink_resume(Stlink *self, const guint8 *request, guint8 *reply)
{
    return stlink_poke(self, DHCSR, DHCSR_RUN);
}

guint8 stlink_step(Stlink *self, const guint8 *request, guint8 *reply)
{
    return stlink_poke(self, DHCSR, DHCSR_STEP);
}

guint8 stlink_reset_system(Stlink *self, const guint8 *request, guint8 *reply)
{
    return stlink_poke(self, AIRCR, AIRCR_SYSTEM_RESET);
}

/* A running core never gets ready. Nothing says that the probe reports it, so it does not. */
static guint8 transfer_register(Stlink *self, guint32 dcrsr)
{
    guint32 dhcsr = 0;
    guint8 status = stlink_poke(self, DCRSR, dcrsr);

    for (guint i = 0; i < READY_POLLS && status == STLINK_OK && !(dhcsr & DHCSR_S_REGRDY); i++)
        status = stlink_peek(self, DHCSR, &dhcsr);
    return status;
}

static guint8 read_register(Stlink *self, guint selector, gboolean waits, guint8 *bytes)
{
    guint32 value = 0;
    guint8 status = waits ? transfer_register(self, selector) : stlink_poke(self, DCRSR, selector);

    if (status == STLINK_OK)
        status = stlink_peek(self, DCRDR, &value);
    sim_put_le(bytes, 4, value);
    return status;
}

guint8 stlink_read_register(Stlink *self, const guint8 *request, guint8 *reply)
{
    return read_register(self, request[2], TRUE, reply + 4);
}

guint8 stlink_write_register(Stlink *self, const guint8 *request, guint8 *reply)
{
    guint8 status = stlink_poke(self, DCRDR, sim_get_le(request + 3, 4));

    return status == STLINK_OK ? transfer_register(self, DCRSR_WRITE | request[2]) : status;
}

/* A capture of a real V2 shows no wait for each register. A V3 is given one, since its reads of
 * DHCSR swallow the news of a reset. */
guint8 stlink_read_all_registers(Stlink *self, const guint8 *request, guint8 *reply)
{
    gboolean waits = self->probe.model->high_speed;
    guint8 status = STLINK_OK;

    for (guint i = 0; i < ALL_REGISTERS && status == STLINK_OK; i++)
        status = read_register(self, i, waits, reply + 4 + 4 * i);
    return status;
}
