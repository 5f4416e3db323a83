/* SimDap: the chip's ADIv5 debug port and its one memory access port, one SWD transfer at a time.
 * Every probe reaches the board through it, so all meet the same posted reads, sticky errors and
 * wire time.
 *
 * Ownership: embedded in a probe; borrows the board. Threading: the board's.
 */
#pragma once

#include "sim/bus.h"

typedef enum {
    SIM_ACK_OK = 1,
    SIM_ACK_WAIT = 2,
    SIM_ACK_FAULT = 4,
    SIM_ACK_NONE = 7,
} SimAck;

typedef enum {
    SIM_DP,
    SIM_AP,
} SimPort;

enum {
    SIM_DP_IDR = 0x0, /* when read */
    SIM_DP_ABORT = 0x0,
    SIM_DP_CTRL_STAT = 0x4,
    SIM_DP_SELECT = 0x8,
    SIM_DP_RDBUFF = 0xC,
    SIM_AP_CSW = 0x00,
    SIM_AP_TAR = 0x04,
    SIM_AP_DRW = 0x0C,
};

#define SIM_DP_ORUNDETECT SIM_BIT(0)
#define SIM_DP_POWER_UP 0x50000000U
#define SIM_DP_CLEAR_ERRORS 0x1EU
#define SIM_CSW_INCREMENT SIM_BIT(4)

typedef struct {
    SimBoard *board;
    guint32 clock_hz;
    guint32 gap_ns;   /* what the probe needs between two transfers */
    gboolean stalled; /* while set, the access port answers WAIT */
    guint32 ctrl_stat, select, rdbuff, csw, tar;
} SimDap;

void sim_dap_init(SimDap *self, SimBoard *board, guint32 clock_hz, guint32 gap_ns);

/* `reg` is 0, 4, 8 or 12. Reading the access port yields the result of the read before. */
SimAck sim_dap_read(SimDap *self, SimPort port, guint reg, guint32 *value);
SimAck sim_dap_write(SimDap *self, SimPort port, guint reg, guint32 value);
