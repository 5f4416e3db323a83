/* The J-Link's firmware, shared among the jlink*.c files. */
#pragma once

#include "sim/bytes.h"
#include "sim/core/board.h"
#include "sim/coresight/swd.h"
#include "sim/probes/capture.h"
#include "sim/probes/probe.h"

#define JLINK_CONNECTIONS 4
#define JLINK_CONNECTION_SIZE 16

typedef struct {
    SimProbe probe;
    SimSwd swd;
    SimCapture capture;
    GByteArray *input; /* the start of a command whose end has not come */
    SimPipe replies;
    gboolean swd_selected;
    guint16 last_handle;
    guint connection_count;
    guint8 connections[JLINK_CONNECTIONS][JLINK_CONNECTION_SIZE];
} Jlink;

#define jlink_violation(self, ...) sim_truth_violation((self)->probe.board, __VA_ARGS__)

/* The size of the command that `bytes` start, which may grow as more of it is known. */
guint jlink_command_size(const guint8 *bytes, guint known);

/* FALSE if there is no such command. */
gboolean jlink_run_command(Jlink *self, const guint8 *request, GByteArray *reply);
