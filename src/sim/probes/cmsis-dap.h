/* The CMSIS-DAP firmware, shared among the cmsis-dap*.c files. */
#pragma once

#include "sim/bytes.h"
#include "sim/core/board.h"
#include "sim/coresight/swd.h"
#include "sim/probes/capture.h"
#include "sim/probes/probe.h"

#define CMSIS_PACKET_SIZE 64
#define CMSIS_SWO_BUFFER 4096
#define CMSIS_OK 0x00
#define CMSIS_ERROR 0xFF

#define CMSIS_SWO_ENDPOINT 0x83

/* A model's details. */
typedef struct {
    guint8 capabilities;
    guint packet_count; /* 0 to take the option's */
    guint merges_every; /* of so many commands that follow another closely, one is lost; or 0 */
} CmsisFirmware;

enum {
    CMSIS_CAN_SWD = 0x01,
    CMSIS_CAN_SWO_UART = 0x04,
    CMSIS_CAN_STREAM_SWO = 0x40,
};

typedef struct {
    SimProbe probe;
    SimSwd swd;
    GQueue replies;      /* in the order of their commands */
    guint64 last_out_ns; /* when the latest command arrived */
    guint64 last_in_ns;  /* when the latest reply is due */
    guint close_commands;

    /* The command being run. */
    const guint8 *request;
    guint request_size;
    guint cursor; /* beyond `request_size` if the command was cut short */

    gboolean connected;
    guint turnaround;
    gboolean data_phase;
    guint idle_clocks;
    guint wait_retries;
    guint match_retries;
    guint32 match_mask;

    SimCapture capture;
    guint swo_transport;
    guint swo_mode;
    guint swo_divider; /* 0 until a baud is set */

    guint stream_count;      /* of the captured bytes, those that the endpoint is sending */
    guint stream_sent;       /* and of them, those that have gone */
    guint64 streamed;        /* before them */
    guint64 stream_flush_ns; /* when less than a block is sent */
    guint64 stream_free_ns;  /* when the bus takes the next packet */
    guint64 stream_wake_ns;
} CmsisDap;

static inline const CmsisFirmware *cmsis_firmware(const CmsisDap *self)
{
    return self->probe.model->details;
}

static inline guint cmsis_packet_count(const CmsisDap *self)
{
    guint own = cmsis_firmware(self)->packet_count;

    return own != 0 ? own : (guint)self->probe.board->config->packet_count;
}

/* Adds to `reply`, which holds the command's byte already. */
typedef void CmsisHandler(CmsisDap *self, GByteArray *reply);

#define cmsis_violation(self, ...) sim_truth_violation((self)->probe.board, __VA_ARGS__)

/* cmsis-dap-commands.c */
void cmsis_run_command(CmsisDap *self, const guint8 *request, guint size, GByteArray *reply);
guint32 cmsis_take(CmsisDap *self, guint size); /* the request's next field; 0 past its end */
gboolean cmsis_cut_short(const CmsisDap *self);

/* cmsis-dap-swd.c */
CmsisHandler cmsis_transfer, cmsis_transfer_block, cmsis_write_abort, cmsis_swj_sequence,
    cmsis_swd_sequence;

/* cmsis-dap-swo.c */
CmsisHandler cmsis_swo_transport, cmsis_swo_mode, cmsis_swo_baud, cmsis_swo_control,
    cmsis_swo_status, cmsis_swo_data;

/* A read of the streaming endpoint. If it is pending, `*wake_ns` is when to offer it again. */
SimUsbStatus cmsis_swo_stream(CmsisDap *self, SimTransfer *transfer, guint64 *wake_ns);
