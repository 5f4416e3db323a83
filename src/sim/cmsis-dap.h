/* The CMSIS-DAP firmware, shared among the cmsis-dap*.c files. */
#pragma once

#include "sim/board.h"
#include "sim/bytes.h"
#include "sim/capture.h"
#include "sim/probe.h"
#include "sim/swd.h"

#define CMSIS_PACKET_SIZE 64
#define CMSIS_SWO_BUFFER 4096
#define CMSIS_OK 0x00
#define CMSIS_ERROR 0xFF

typedef struct {
    SimProbe probe;
    SimSwd swd;
    GQueue replies;      /* in the order of their commands */
    guint64 last_out_ns; /* when the latest command arrived */
    guint64 last_in_ns;  /* when the latest reply is due */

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
} CmsisDap;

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
