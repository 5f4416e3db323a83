/* The board's address space: memories, and devices made of 32-bit registers.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include <glib.h>

#define SIM_BIT(n) (1U << (n))

typedef struct SimBoard SimBoard;

typedef enum {
    SIM_FIRMWARE,
    SIM_DEBUGGER,
    SIM_OBSERVER, /* the truth's own reads: no side effects, and no clock is needed */
} SimOrigin;

typedef struct {
    guint32 offset; /* of the word, from the device's base */
    guint32 value;
    guint32 lanes; /* mask of the bytes written; `value` is zero elsewhere */
    SimOrigin origin;
} SimWrite;

/* A register that the truth reports if the debugger leaves it changed. */
typedef struct {
    const char *name; /* NULL ends a list */
    guint32 offset;
    guint32 mask;
} SimSetting;

typedef struct {
    const char *name;
    guint32 base;
    guint32 size;
    guint32 (*read)(SimBoard *board, guint32 offset, SimOrigin origin); /* NULL reads as zero */
    void (*write)(SimBoard *board, const SimWrite *write);              /* NULL ignores writes */
    const SimSetting *settings;
    gboolean words_only;    /* the debugger must use 32-bit accesses */
    gboolean system_bus;    /* out of the debugger's reach while the bus clock is stopped */
    gboolean needs_trace;   /* ignores writes until DEMCR.TRCENA is set */
    guint8 coresight_class; /* 0 for a device without CoreSight identification */
    guint64 coresight_pid;
    gboolean (*has)(const SimBoard *board, guint32 address); /* in place of a base and a size */
} SimDevice;

typedef struct {
    guint32 base;
    guint32 size; /* 0 ends a list */
    gboolean writable;
    gboolean boot;     /* also appears at address 0 */
    guint32 alias;     /* and here, unless this is 0 */
    gboolean external; /* a flash chip, which a read must not interrupt while it is busy */
} SimRegion;

#define SIM_MAX_REGIONS 8

typedef struct {
    guint8 *memory[SIM_MAX_REGIONS]; /* parallel to the chip's regions */
    guint64 flash_busy_until_ns;
    guint64 stalled_until_ns; /* the debugger's read of the flash ends then */
    guint32 last_word;        /* that the debugger read or wrote */
    guint garbled_reads;
    gboolean cacheable; /* the debugger's present access is marked so */
} SimBus;

/* Allocates the chip's memories and maps everything into the core. */
void sim_bus_init(SimBoard *board);
void sim_bus_map(SimBoard *board); /* again, into a new Unicorn engine */
void sim_bus_clear(SimBoard *board);

/* Blanks the flash. */
void sim_bus_erase(SimBoard *board);

/* The bytes behind a range, or NULL unless one memory holds all of it. */
guint8 *sim_bus_memory(SimBoard *board, guint32 address, guint32 size, gboolean for_writing);

/* `size` is 1, 2 or 4 and `address` a multiple of it. FALSE is a bus fault. */
gboolean sim_bus_read(SimBoard *board, guint32 address, guint size, SimOrigin origin,
                      guint32 *value);
gboolean sim_bus_write(SimBoard *board, guint32 address, guint size, SimOrigin origin,
                       guint32 value);

/* Sets the bits of `mask` in a register, as firmware would. */
void sim_bus_modify(SimBoard *board, guint32 address, guint32 mask, guint32 value);

/* For a device that is not on the core's own bus. */
void sim_bus_write_device(SimBoard *board, const SimDevice *device, const SimWrite *write);

/* The identification register at an offset in a CoreSight block, or 0 if it is none. */
guint32 sim_coresight_id(guint64 pid, guint class, guint32 offset);

/* A register's new value, given its old one and its writable bits. */
static inline guint32 sim_merge(guint32 old, const SimWrite *write, guint32 writable)
{
    return (old & ~(write->lanes & writable)) | (write->value & writable);
}
