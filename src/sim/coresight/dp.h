/* The chip's debug ports, one transfer at a time. Every probe reaches the board through them, so
 * all meet the same posted reads and sticky errors.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/coresight/ap.h"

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
    SIM_DP_RDBUFF = 0xC, /* when read */
    SIM_DP_TARGETSEL = 0xC,
};

#define SIM_DP_ORUNDETECT SIM_BIT(0)
#define SIM_DP_STICKYORUN SIM_BIT(1)
#define SIM_DP_WDATAERR SIM_BIT(7)
#define SIM_DP_POWER_UP 0x50000000U
#define SIM_DP_CLEAR_ERRORS 0x1EU
#define SIM_DP_BANK 0xFU
#define SIM_DP_INSTANCES 2

/* What the chip makes of the SWD pins. */
typedef enum {
    SIM_LINK_JTAG,
    SIM_LINK_DORMANT,
    SIM_LINK_LOST,     /* it waits for a line reset */
    SIM_LINK_RESET,    /* it waits for TARGETSEL or a read of DPIDR */
    SIM_LINK_SELECTED, /* it waits for a read of DPIDR */
    SIM_LINK_UP,
} SimLink;

typedef struct {
    guint32 dpidr;
    guint32 targetid; /* from version 2 */
    SimLink starts_in;
    gboolean multidrop; /* there are two, and neither answers until it is selected */
} SimDpModel;

typedef struct {
    guint32 ctrl_stat, select, rdbuff, resend;
} SimDp;

typedef struct {
    SimLink link;
    guint instance; /* the selected one */
    SimDp instances[SIM_DP_INSTANCES];
    guint64 fast_transfers;
} SimDebugPorts;

typedef struct {
    SimPort port;
    gboolean read;
    guint reg; /* 0, 4, 8 or 12 */
} SimRequest;

void sim_dp_power_on(SimBoard *board);
guint sim_dp_version(const SimBoard *board);
SimDp *sim_dp_selected(SimBoard *board);

/* Whether the wire damages the next transfer at this clock. */
gboolean sim_dp_garbles(SimBoard *board, guint32 clock_hz);

/* The answer of a port whose link is up. A `stalled` request must wait. */
SimAck sim_dp_acknowledge(SimBoard *board, SimRequest request, gboolean stalled);
gboolean sim_dp_needs_ap(SimRequest request);

/* These follow an OK. Reading an access port yields the result of the read before. */
guint32 sim_dp_read(SimBoard *board, SimRequest request);
void sim_dp_write(SimBoard *board, SimRequest request, guint32 value);
