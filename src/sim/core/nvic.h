/* The system control space: NVIC, system control block and SysTick.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/bus.h"

enum {
    SIM_NMI = 2,
    SIM_HARDFAULT = 3,
    SIM_MEMMANAGE = 4,
    SIM_BUSFAULT = 5,
    SIM_USAGEFAULT = 6,
    SIM_SVCALL = 11,
    SIM_PENDSV = 14,
    SIM_SYSTICK = 15,
    SIM_IRQ0 = 16,
    SIM_EXCEPTIONS = 256,
};

#define SIM_SCR_SLEEPONEXIT SIM_BIT(1)
#define SIM_FPCCR_LSPACT SIM_BIT(0)
#define SIM_FPCCR_LSPEN SIM_BIT(30)

/* A bit for each exception number. */
typedef struct {
    guint32 words[SIM_EXCEPTIONS / 32];
} SimExceptionSet;

typedef struct {
    guint32 prigroup, vtor, scr, ccr, shcsr, cpacr, fpccr, fpcar;
    SimExceptionSet enabled;
    SimExceptionSet pending;
    SimExceptionSet active;
    guint8 priority[SIM_EXCEPTIONS];
    guint current;       /* IPSR */
    guint most_urgent;   /* of those pending and enabled, or 0 */
    guint candidate;     /* the same if it outranks every active one, or 0 */
    int active_priority; /* of the most urgent active exception */
} SimNvic;

extern const SimDevice sim_nvic_device;

void sim_nvic_reset(SimBoard *board);
void sim_nvic_set_pending(SimBoard *board, guint number);
void sim_nvic_activate(SimBoard *board, guint number);
void sim_nvic_deactivate(SimBoard *board, guint number, guint resumed);
gboolean sim_nvic_is_active(const SimBoard *board, guint number);

/* Whether `number` outranks the active exceptions and the mask registers. */
gboolean sim_nvic_can_take(SimBoard *board, guint number);

/* Whether `number` would be taken before `other`, if both were pending. */
gboolean sim_nvic_precedes(const SimBoard *board, guint number, guint other);

/* The exception to take now, or 0. PRIMASK does not keep one from waking the core. */
guint sim_nvic_preempting(SimBoard *board, gboolean ignore_primask);

typedef struct {
    guint32 csr;
    guint32 reload;
    guint32 stopped_value;
    guint64 due_cycle; /* when the count reaches zero, on the core's own clock; or SIM_NEVER */
} SimSysTick;

extern const SimDevice sim_systick_device;

void sim_systick_reset(SimBoard *board);
void sim_systick_poll(SimBoard *board);
