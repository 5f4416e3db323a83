/* SwoopFault: what is known of one fault or lock-up, and what that means. Plain data. */
#pragma once

#include "model/records/record.h"

#define SWOOP_MAX_FAULTS 256
#define SWOOP_MAX_FAULT_FRAMES 256

/* Exception numbers. */
enum {
    SWOOP_HARDFAULT = 3,
    SWOOP_MEMMANAGE = 4,
    SWOOP_BUSFAULT = 5,
    SWOOP_USAGEFAULT = 6,
    SWOOP_SECUREFAULT = 7,
};

static inline gboolean swoop_exception_is_fault(guint number)
{
    return number >= SWOOP_HARDFAULT && number <= SWOOP_SECUREFAULT;
}

enum {
    SWOOP_CFSR,
    SWOOP_HFSR,
    SWOOP_SFSR,
    SWOOP_N_FAULT_STATUS,
};

typedef struct {
    guint32 bits[SWOOP_N_FAULT_STATUS];
} SwoopFaultStatus;

/* R0 to R15 come first. */
enum {
    SWOOP_FAULT_PC = 15,
    SWOOP_FAULT_XPSR,
    SWOOP_FAULT_MSP,
    SWOOP_FAULT_PSP,
    SWOOP_N_FAULT_REGISTERS,
};

/* These numbers are stored in session files. */
typedef enum {
    SWOOP_FAULT_HAS_STATUS = 1 << 0, /* the core has the status registers, and they were read */
    SWOOP_FAULT_LOCKED_UP = 1 << 1,
    SWOOP_FAULT_INSPECTED = 1 << 2,
    SWOOP_FAULT_SEARCHED = 1 << 3, /* its frame was found by searching the stack */
    SWOOP_FAULT_CUT = 1 << 4,      /* the backtrace could not be finished */
    SWOOP_FAULT_BAD_CALL = 1 << 5, /* the PC is no code, and the first frame is the call to it */
    SWOOP_FAULT_BAD_JUMP = 1 << 6, /* the PC is no code, and the first frame is only LR */
    SWOOP_FAULT_AT_FIRST_LOOK = 1 << 7, /* so it may be older than the recording */
    SWOOP_FAULT_ALL_FLAGS = (1 << 8) - 1,
} SwoopFaultFlags;

typedef struct {
    guint32 address;
    gboolean is_return; /* it lies behind a call */
} SwoopFaultFrame;

typedef struct {
    gint64 time_ns;  /* when it was first seen; SWOOP_NO_TIME if it came before Swoop did */
    guint exception; /* whose handler ran; 0 if none did before a lock-up */
    SwoopFaultFlags flags;
    SwoopFaultStatus status;
    SwoopFaultStatus earlier; /* the bits that were set before it */
    guint32 mmfar, bfar, sfar;
    guint32 thread; /* as in SwoopKey */

    /* From an inspection. */
    guint32 registers[SWOOP_N_FAULT_REGISTERS];
    guint known;         /* a bit for each of them */
    guint32 instruction; /* at the PC, with a wide one's first halfword on top; 0 if unknown */
    guint depth;
    SwoopFaultFrame frames[SWOOP_MAX_FAULT_FRAMES]; /* from the fault outwards */
} SwoopFault;

/* "HardFault", "lock-up" and so on. */
const char *swoop_fault_kind(const SwoopFault *self);

/* "r0", "xpsr" and so on. */
const char *swoop_fault_register_name(guint number);

/* The names of the status bits that belong to this fault. Free only the array. */
GPtrArray *swoop_fault_causes(const SwoopFault *self);

/* Whether the status says that it left no sound exception frame, or that the PC holds no code. */
gboolean swoop_fault_lacks_frame(const SwoopFault *self);
gboolean swoop_fault_is_of_fetch(const SwoopFault *self);

/* The instruction to blame, and the data that it wanted. FALSE where that is not known. */
gboolean swoop_fault_address(const SwoopFault *self, guint32 *address);
gboolean swoop_fault_data_address(const SwoopFault *self, guint32 *address);

/* In plain words, with no capital or full stop: "read of address 0x00000004, which the MPU
 * forbids". NULL if nothing is known of its cause. */
char *swoop_fault_describe(const SwoopFault *self);

/* Sentences on what is not known or not certain, and why. Free only the array. */
GPtrArray *swoop_fault_caveats(const SwoopFault *self);
