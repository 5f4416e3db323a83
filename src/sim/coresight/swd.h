/* SimSwd: the SWD wire, one clock at a time, for probes that let the host shape its bits.
 *
 * The chip samples SWDIO at each rising edge and changes its own output just after. A probe that
 * samples before the edge sees Arm's timing diagrams; one that samples after it, as a J-Link does,
 * sees every bit a clock early.
 *
 * Ownership: embedded in a probe; borrows the board. Threading: the board's.
 */
#pragma once

#include "sim/coresight/dp.h"

typedef struct {
    SimBoard *board;
    guint32 clock_hz;
    guint64 unpaid_clocks; /* whose time has not passed on the board yet */
    guint64 unpaid_ns;
    gboolean level; /* of SWDIO, when the probe does not drive it */
    gboolean chip_drives;

    /* Switching sequences. */
    guint high_run;
    guint preamble; /* the length of the last long run of high clocks */
    guint since_preamble;
    guint64 history[2]; /* the last 128 levels, with the latest on top of [1] */
    guint since_alert;  /* 0 unless a selection alert has just ended */

    /* The packet under way. */
    guint position; /* clocks since its start bit; 0 while idle */
    guint8 header;
    SimRequest request;
    SimAck ack; /* SIM_ACK_NONE for TARGETSEL, which nobody answers */
    guint length;
    guint64 data; /* with its parity bit */
    guint64 ap_requests, ap_reads;

    /* A write reaches its access port only if the clock keeps running. */
    guint write_countdown;
    gboolean crowds_write; /* the packet began before then */
    SimRequest write_request;
    guint32 write_value;
} SimSwd;

void sim_swd_init(SimSwd *self, SimBoard *board, guint32 clock_hz);

/* One clock with the probe driving SWDIO. */
void sim_swd_drive(SimSwd *self, gboolean level);

/* One clock with the probe listening. `level` holds what is on the wire before and after it. */
void sim_swd_listen(SimSwd *self);

/* Holds the clock still. */
void sim_swd_pause(SimSwd *self, guint64 ns);

/* Lets the time of the clocks and pauses so far pass on the board. */
void sim_swd_settle(SimSwd *self);
