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
    gboolean matches_instruction;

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
    guint sampling_changes;
    gboolean matches_instructions; /* some comparator does */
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
void sim_dwt_count_halt(SimBoard *board); /* as the core leaves one */
void sim_dwt_trace_exception(SimBoard *board, guint number, SimExceptionEvent event);
gboolean sim_dwt_traces_exceptions(const SimBoard *board);

/* `offset` counts from the comparator's first register. */
guint32 sim_comparator_read(SimBoard *board, guint index, guint32 offset, SimOrigin origin);
void sim_comparator_write(SimBoard *board, guint index, guint32 offset, guint32 value);
void sim_comparators_power_off(SimBoard *board);
void sim_comparators_hook_again(SimBoard *board); /* in a new Unicorn engine */
void sim_comparators_match_span(SimBoard *board); /* the instructions of the core's current one */
void sim_comparators_match_abandoned(SimBoard *board); /* the next one, before an interrupt */

#define SIM_ITM_TCR_ITMENA SIM_BIT(0)
#define SIM_ITM_TCR_TSENA SIM_BIT(1)

typedef struct {
    guint32 tcr, ter, tpr;
    gboolean unlocked;
    gboolean overflowed; /* and has not said so yet */
    guint64 last_cycle;  /* no packet may be earlier */
} SimItm;

typedef enum {
    SIM_PACKET_BLOCKED, /* some enable on the way to the pin is not set */
    SIM_PACKET_DROPPED,
    SIM_PACKET_SENT,
} SimPacketFate;

extern const SimDevice sim_itm_device;

/* These take packets in the order of time. The DWT's come through sim_packets_*(). */
SimPacketFate sim_itm_send_hardware(SimBoard *board, guint64 cycle, guint id, guint32 payload,
                                    guint size);
void sim_itm_synchronise(SimBoard *board, guint64 cycle);

void sim_itm_idle(SimBoard *board);
gboolean sim_itm_enabled(const SimBoard *board);
gboolean sim_itm_has_room(const SimBoard *board, guint64 cycle, guint size);
guint8 sim_itm_bus_id(const SimBoard *board);

/* Hardware packet ids. */
enum {
    SIM_ID_COUNTER_WRAP = 0,
    SIM_ID_EXCEPTION = 1,
    SIM_ID_PC_SAMPLE = 2,
};

typedef struct {
    guint64 cycle;
    guint id;
    guint32 payload;
    guint size; /* 0 for synchronisation */
} SimPacket;

/* A span's samples are known as it begins, but its stores only as it executes. So the first are
 * held, and released up to each of the second. */
void sim_packets_hold(SimBoard *board, const SimPacket *packet);
void sim_packets_release(SimBoard *board, guint64 cycle);        /* up to and including it */
void sim_packets_send(SimBoard *board, const SimPacket *packet); /* after those before it */

/* Local timestamps. One follows all the packets of a cycle. */
typedef struct {
    guint64 zero_cycle; /* when the counter last stood at zero */
    gboolean owed;
    guint64 packet_cycle; /* of the latest packet that it is owed to */
    gboolean late;        /* it waits until the link is free */
    gboolean delayed;     /* the last one found no room */
} SimTimestamps;

void sim_timestamps_owe(SimBoard *board, guint64 cycle); /* to a packet that is about to be sent */
void sim_timestamps_run(SimBoard *board, guint64 cycle); /* sends one that is due before then */
void sim_timestamps_flush(SimBoard *board, guint64 cycle); /* sends one that is owed, by then */
void sim_timestamps_idle(SimBoard *board, guint64 cycle);
void sim_timestamps_pass_halt(SimBoard *board, guint64 cycles); /* before they pass */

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
guint64 sim_tpiu_free_cycle(const SimBoard *board);           /* when the last of them has left */
void sim_tpiu_send(SimBoard *board, guint64 cycle, const guint8 *bytes, guint size);
void sim_tpiu_idle(SimBoard *board);
