/* The ST-LINK's firmware, shared among the stlink*.c files. */
#pragma once

#include "sim/bytes.h"
#include "sim/core/board.h"
#include "sim/coresight/dap.h"
#include "sim/probes/probe.h"

#define STLINK_COMMAND_SIZE 16
#define STLINK_MAX_BLOCK 6144

enum {
    STLINK_OK = 0x80,
    STLINK_CORE_HALTED = 0x81,
    STLINK_COMMAND_ERROR = 0x08,
    STLINK_NO_TARGET = 0x09,
    STLINK_MISALIGNED = 0x0A,
    STLINK_WRONG_MODE = 0x0E,
    STLINK_AP_WAIT = 0x10,
    STLINK_AP_FAULT = 0x11,
    STLINK_DP_ERROR = 0x16,
    STLINK_BAD_AP = 0x1D,
    STLINK_BAD_CLOCK = 0x41,
    STLINK_UNKNOWN_COMMAND = 0x42,
};

typedef enum {
    STLINK_MODE_DFU,
    STLINK_MODE_IDLE, /* reported as mass storage */
    STLINK_MODE_DEBUG,
} StlinkMode;

typedef struct {
    guint8 major;
    guint8 jtag; /* the J of V2J37M26 */
    guint8 minor;
    gboolean binary_serial;
    guint32 gap_ns;
    guint32 uart_clock_hz;
    guint32 max_baud;
    guint32 max_trace_buffer;
    guint32 max_batch;
} StlinkDetails;

typedef struct Stlink Stlink;
typedef struct StlinkCommand StlinkCommand;

struct Stlink {
    SimProbe probe;
    const StlinkDetails *details;
    SimDap dap;
    StlinkMode mode;
    guint32 open_ports; /* a bit for each */
    guint64 memory_commands;
    SimPipe replies;
    SimPipe trace_pipe;

    guint8 request[STLINK_COMMAND_SIZE];
    const StlinkCommand *awaiting_data; /* the command whose OUT phase comes next, or NULL */
    const guint8 *data;                 /* that phase, while the command runs */
    guint8 block_status;
    guint32 block_fault_address;
    GByteArray *batch_results;

    SimUart uart;
    GByteArray *trace;
    guint trace_capacity;
    guint trace_excused; /* bytes of `trace` that came while the simulator ran late */
    gboolean trace_overwritten;
};

typedef enum {
    STLINK_NO_STATUS = 1 << 0, /* otherwise byte 0 of the reply is the status */
    STLINK_NEEDS_SWD = 1 << 1,
    STLINK_MEMORY = 1 << 2,    /* --wait-every counts it */
    STLINK_BLOCK = 1 << 3,     /* its status is kept for the last-status commands */
    STLINK_BLOCK_IN = 1 << 4,  /* it replies with the block */
    STLINK_BLOCK_OUT = 1 << 5, /* the block follows it */
    STLINK_BATCH_OUT = 1 << 6,
    STLINK_ONLY_V2 = 1 << 7,
    STLINK_ONLY_V3 = 1 << 8,
} StlinkFlags;

/* Fills in the zeroed `reply` and returns the status. */
typedef guint8 StlinkHandler(Stlink *self, const guint8 *request, guint8 *reply);

struct StlinkCommand {
    guint16 code; /* F1 is 0xF1, and F2 30 is 0xF230 */
    guint8 request_size;
    guint8 reply_size;
    StlinkHandler *run;
    guint flags;
    guint8 since_jtag; /* on a V2 */
};

#define stlink_violation(self, ...) sim_truth_violation((self)->probe.board, __VA_ARGS__)

/* stlink-commands.c */
const StlinkCommand *stlink_find_command(guint code);
gboolean stlink_has(const Stlink *self, guint since_jtag);

/* stlink-memory.c */
StlinkHandler stlink_read_word, stlink_write_word, stlink_read_port, stlink_write_port,
    stlink_block, stlink_run_batch, stlink_fetch_batch;
guint8 stlink_peek(Stlink *self, guint32 address, guint32 *value);
guint8 stlink_poke(Stlink *self, guint32 address, guint32 value);
guint64 stlink_batch_size(const guint8 *request);

/* stlink-core.c */
StlinkHandler stlink_core_status, stlink_halt, stlink_resume, stlink_step, stlink_reset_system,
    stlink_read_register, stlink_write_register, stlink_read_all_registers;

/* stlink-trace.c */
StlinkHandler stlink_start_trace, stlink_stop_trace, stlink_count_trace;
