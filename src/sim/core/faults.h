/* SimFaults: finds the faults that Unicorn does not, keeps the fault status registers, and decides
 * which handler a fault goes to.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/bus.h"

#define SIM_CFSR_IACCVIOL SIM_BIT(0)
#define SIM_CFSR_DACCVIOL SIM_BIT(1)
#define SIM_CFSR_MUNSTKERR SIM_BIT(3)
#define SIM_CFSR_MSTKERR SIM_BIT(4)
#define SIM_CFSR_MMARVALID SIM_BIT(7)
#define SIM_CFSR_IBUSERR SIM_BIT(8)
#define SIM_CFSR_PRECISERR SIM_BIT(9)
#define SIM_CFSR_IMPRECISERR SIM_BIT(10)
#define SIM_CFSR_UNSTKERR SIM_BIT(11)
#define SIM_CFSR_STKERR SIM_BIT(12)
#define SIM_CFSR_BFARVALID SIM_BIT(15)
#define SIM_CFSR_UNDEFINSTR SIM_BIT(16)
#define SIM_CFSR_INVSTATE SIM_BIT(17)
#define SIM_CFSR_INVPC SIM_BIT(18)
#define SIM_CFSR_NOCP SIM_BIT(19)
#define SIM_CFSR_UNALIGNED SIM_BIT(24)
#define SIM_CFSR_DIVBYZERO SIM_BIT(25)
#define SIM_HFSR_VECTTBL SIM_BIT(1)
#define SIM_HFSR_FORCED SIM_BIT(30)
#define SIM_HFSR_DEBUGEVT SIM_BIT(31)

/* Where a locked-up core fetches from, which is all that a debugger learns of its PC. */
#define SIM_LOCKUP_PC 0xFFFFFFFEU

typedef struct {
    guint32 cfsr, hfsr; /* the bits that it sets */
    gboolean has_address;
    guint32 address; /* of the data */
} SimFault;

typedef struct {
    guint32 cfsr, hfsr;
    guint32 address; /* MMFAR and BFAR */
    guint32 catches; /* DEMCR's bits that concern the faults whose handlers have yet to begin */
    gboolean fpu_off;
    gboolean checks_instructions;
    gboolean checks_accesses;

    /* What the present run of Unicorn has met. */
    SimFault met;
    guint8 *overwritten; /* by the store that faulted, or NULL */
    guint8 old_bytes[8];
    guint old_size;
    gboolean has_lost_store; /* which went to a page that stands in for the write buffer */
    guint32 lost_page;
} SimFaults;

extern const SimDevice sim_fault_status_device;

void sim_faults_reset(SimBoard *board);

/* Adds the hooks to a new engine. */
void sim_faults_hook(SimBoard *board);

/* After a write of CCR, CPACR or the MPU. */
void sim_faults_update_checks(SimBoard *board);

/* From a hook, before the instruction runs. */
void sim_faults_check_instruction(SimBoard *board, guint32 address, guint32 size);

/* After a run of Unicorn. Returns whether a fault ended it, and then gives that. */
gboolean sim_faults_end_run(SimBoard *board, SimFault *fault);

/* Sets the status, and tells the truth. Returns the exception to take, or 0 for lock-up. */
guint sim_faults_raise(SimBoard *board, SimFault fault, guint32 pc);

/* Once an exception has been entered: halts there if DEMCR asks for that. */
void sim_faults_catch(SimBoard *board, guint number);
