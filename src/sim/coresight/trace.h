/* The trace path: the DWT makes packets, the ITM queues and timestamps them, and the TPIU shifts
 * them out on the SWO pin.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/blocks.h"
#include "sim/core/bus.h"
#include "sim/core/cpu.h"

#define SIM_DWT_COMPARATORS 4
#define SIM_DWT_COUNTER_ENABLES 0x003E0000U /* in DWT_CTRL */

typedef struct {
    guint32 comp, mask, function;
    gboolean matched;

    /* While it traces. */
    uc_hook hook;
    SimBoard *board;
    guint32 first; /* the lowest address that matches */
} SimComparator;

typedef struct {
    guint32 ctrl;
    guint32 postcnt;
    guint32 cyccnt; /* its value at `cyccnt_cycle` */
    guint64 cyccnt_cycle;
    guint64 event_cycle; /* of the next tap that matters, or SIM_NEVER */
    gboolean counting;
    gboolean sampling; /* switched on, even if the clock is stopped at the moment */
    gboolean firmware_counts;
    gboolean unlocked;
    guint8 counters[SIM_COUNTERS];
    SimComparator comparators[SIM_DWT_COMPARATORS];
} SimDwt;

typedef enum {
    SIM_EXCEPTION_ENTERED = 1,
    SIM_EXCEPTION_EXITED = 2,
    SIM_EXCEPTION_RESUMED = 3,
} SimExceptionEvent;

extern const SimDevice sim_dwt_device;

void sim_dwt_run(SimBoard *board);    /* handles the taps and events of the core's current span */
void sim_dwt_update(SimBoard *board); /* after anything that may start or stop its clock */
void sim_dwt_trace_exception(SimBoard *board, guint number, SimExceptionEvent event);
gboolean sim_dwt_traces_exceptions(const SimBoard *board);

/* `offset` counts from the comparator's first register. */
guint32 sim_comparator_read(SimBoard *board, guint index, guint32 offset, SimOrigin origin);
void sim_comparator_write(SimBoard *board, guint index, guint32 offset, guint32 value);
void sim_comparators_power_off(SimBoard *board);
void sim_comparators_hook_again(SimBoard *board); /* in a new Unicorn engine */

typedef struct {
    guint32 tcr, ter, tpr;
    gboolean unlocked;
    gboolean overflowed;        /* and has not said so yet */
    gboolean timestamp_delayed; /* the last one found no room */
    guint64 timestamp_cycle;
} SimItm;

typedef enum {
    SIM_PACKET_BLOCKED, /* some enable on the way to the pin is not set */
    SIM_PACKET_DROPPED,
    SIM_PACKET_SENT,
} SimPacketFate;

extern const SimDevice sim_itm_device;

SimPacketFate sim_itm_send_hardware(SimBoard *board, guint64 cycle, guint id, guint32 payload,
                                    guint size);
void sim_itm_synchronise(SimBoard *board, guint64 cycle);
void sim_itm_idle(SimBoard *board);
gboolean sim_itm_enabled(const SimBoard *board);
guint8 sim_itm_bus_id(const SimBoard *board);

#define SIM_TPIU_FRAME_DATA 14 /* a frame's 16 bytes, less the source id and the extra bits */

typedef struct {
    guint32 cspsr, acpr, sppr, ffcr;
    double free_ns; /* when the last queued bit has left the pin */
    guint8 frame[SIM_TPIU_FRAME_DATA];
    guint frame_size;
    double frame_ns; /* when the frame's latest byte came */
    gboolean sync_due;
} SimTpiu;

extern const SimDevice sim_tpiu_device;

void sim_tpiu_init(SimBoard *board);
gboolean sim_tpiu_drives_pin(const SimBoard *board);
guint sim_tpiu_backlog(const SimBoard *board, guint64 cycle); /* bytes still waiting then */
void sim_tpiu_send(SimBoard *board, guint64 cycle, const guint8 *bytes, guint size);
void sim_tpiu_idle(SimBoard *board);
