/* The J-Link's commands. */
#include "sim/probes/jlink.h"

#define FIRMWARE "J-Link V11 compiled Jan 10 2024 12:00:00"
#define FIRMWARE_SIZE 112
#define HARDWARE_VERSION 110000
/* Hardware version, configuration, speeds, free memory, interfaces, SWO, register, extended. */
#define CAPABILITIES 0x88820A13U
#define EXTENDED_CAPABILITIES_SIZE 32
#define CONFIG_SIZE 256
#define REGISTER_REPLY_SIZE 76

/* Little enough that a host which gives SWO its usual share must shorten its SWD batches. */
#define MEMORY_BYTES 16128
#define SWD_OVERHEAD_BYTES 16

#define SWD_BASE_HZ 180000000
#define SWD_MIN_DIVIDER 12
#define ADAPTIVE_CLOCK 0xFFFF
#define SWO_BASE_HZ 96000000
#define SWO_MIN_DIVIDER 8
#define SWO_MAX_DIVIDER 8192

#define STATUS_NO_MEMORY 6
#define SWO_OVERRUN 1
#define SWO_ERROR 0x80000000U

enum {
    COMMAND_SWD = 0xCF,
    COMMAND_SWO = 0xEB
};
enum {
    INTERFACE_JTAG,
    INTERFACE_SWD,
    INTERFACE_CURRENT = 0xFE,
    INTERFACE_LIST = 0xFF
};
enum {
    SUB_START = 0x64,
    SUB_STOP = 0x65,
    SUB_READ = 0x66,
    SUB_SPEEDS = 0x6E
};
enum {
    SWO_MODE = 1,
    SWO_BAUD = 2,
    SWO_READ_SIZE = 3,
    SWO_BUFFER_SIZE = 4
};

typedef void Handler(Jlink *self, const guint8 *request, GByteArray *reply);

static void pad(GByteArray *reply, guint size, guint8 byte)
{
    while (reply->len < size)
        g_byte_array_append(reply, &byte, 1);
}

static void get_firmware(Jlink *self, const guint8 *request, GByteArray *reply)
{
    sim_append_le(reply, 2, FIRMWARE_SIZE);
    g_byte_array_append(reply, (const guint8 *)FIRMWARE, sizeof FIRMWARE);
    pad(reply, 2 + FIRMWARE_SIZE, 0);
}

static void get_capabilities(Jlink *self, const guint8 *request, GByteArray *reply)
{
    sim_append_le(reply, 4, CAPABILITIES);
}

static void get_extended_capabilities(Jlink *self, const guint8 *request, GByteArray *reply)
{
    get_capabilities(self, request, reply);
    pad(reply, EXTENDED_CAPABILITIES_SIZE, 0);
}

static void get_hardware(Jlink *self, const guint8 *request, GByteArray *reply)
{
    sim_append_le(reply, 4, HARDWARE_VERSION);
}

static void get_config(Jlink *self, const guint8 *request, GByteArray *reply)
{
    pad(reply, CONFIG_SIZE, 0xFF);
}

/* Millivolts, then TCK, TDI, TDO, TMS, RESET and TRST. */
static void get_state(Jlink *self, const guint8 *request, GByteArray *reply)
{
    const SimBoard *board = self->probe.board;

    sim_append_le(reply, 2, board->config->no_target ? 0 : 3300);
    g_byte_array_append(reply,
                        (const guint8[]){0, 0, 1, 1, board->core.state != SIM_CORE_IN_RESET, 1}, 6);
}

static guint free_memory(const Jlink *self)
{
    return MEMORY_BYTES - (sim_capture_running(&self->capture) ? self->capture.capacity : 0);
}

static void get_free_memory(Jlink *self, const guint8 *request, GByteArray *reply)
{
    sim_append_le(reply, 4, free_memory(self));
}

static void select_interface(Jlink *self, const guint8 *request, GByteArray *reply)
{
    if (request[1] == INTERFACE_LIST) {
        sim_append_le(reply, 4, SIM_BIT(INTERFACE_JTAG) | SIM_BIT(INTERFACE_SWD));
        return;
    }
    sim_append_le(reply, 4, self->swd_selected ? INTERFACE_SWD : INTERFACE_JTAG);
    if (request[1] <= INTERFACE_SWD)
        self->swd_selected = request[1] == INTERFACE_SWD;
    else if (request[1] != INTERFACE_CURRENT)
        jlink_violation(self, "Interface %u does not exist on this probe", request[1]);
}

static void get_speeds(Jlink *self, const guint8 *request, GByteArray *reply)
{
    sim_append_le(reply, 4, SWD_BASE_HZ);
    sim_append_le(reply, 2, SWD_MIN_DIVIDER);
}

static void set_speed(Jlink *self, const guint8 *request, GByteArray *reply)
{
    guint32 khz = sim_get_le(request + 1, 2);

    if (khz == 0 || khz * 1000 > SWD_BASE_HZ / SWD_MIN_DIVIDER)
        jlink_violation(self, "An SWD clock of %u kHz is outside this probe's range", khz);
    if (khz != 0 && khz != ADAPTIVE_CLOCK)
        self->swd.clock_hz =
            SWD_BASE_HZ / MAX((SWD_BASE_HZ / 1000 + khz - 1) / khz, SWD_MIN_DIVIDER);
}

static void assert_reset(Jlink *self, const guint8 *request, GByteArray *reply)
{
    if (!self->probe.board->config->no_target)
        sim_board_drive_reset(self->probe.board, TRUE);
}

static void release_reset(Jlink *self, const guint8 *request, GByteArray *reply)
{
    sim_board_drive_reset(self->probe.board, FALSE);
}

static void accept_and_ignore(Jlink *self, const guint8 *request, GByteArray *reply)
{
}

static void forget_connection(Jlink *self, guint index)
{
    self->connection_count--;
    memmove(self->connections + index, self->connections + index + 1,
            (self->connection_count - index) * sizeof self->connections[0]);
}

/* An entry is the request's 12 bytes, which end with the handle, and a time. */
static void register_connection(Jlink *self, const guint8 *request, GByteArray *reply)
{
    guint16 handle = sim_get_le(request + 12, 2);

    for (guint i = self->connection_count; i-- > 0;) {
        if (sim_get_le(self->connections[i] + 10, 2) == handle)
            forget_connection(self, i);
    }
    if (request[1] == SUB_START) {
        /* The oldest makes room, as it would have timed out. */
        if (self->connection_count == JLINK_CONNECTIONS)
            forget_connection(self, 0);
        if (handle == 0)
            handle = self->last_handle = self->last_handle % G_MAXUINT16 + 1;

        guint8 *entry = self->connections[self->connection_count++];
        memcpy(entry, request + 2, 10);
        sim_put_le(entry + 10, 2, handle);
        sim_put_le(entry + 12, 4, self->probe.board->now_ns / SIM_NS_PER_MS);
    }
    sim_append_le(reply, 2, handle);
    sim_append_le(reply, 2, self->connection_count);
    sim_append_le(reply, 2, JLINK_CONNECTION_SIZE);
    sim_append_le(reply, 2, 0);
    g_byte_array_append(reply, (const guint8 *)self->connections,
                        self->connection_count * JLINK_CONNECTION_SIZE);
    pad(reply, REGISTER_REPLY_SIZE, 0);
}

static guint swd_array_size(const guint8 *request)
{
    return (sim_get_le(request + 2, 2) + 7) / 8;
}

static void shift_bits(Jlink *self, const guint8 *request, GByteArray *reply)
{
    guint size = swd_array_size(request);
    const guint8 *directions = request + 4;
    const guint8 *levels = directions + size;

    pad(reply, size + 1, 0);
    if (2 * size + SWD_OVERHEAD_BYTES > free_memory(self)) {
        jlink_violation(self, "An SWD batch did not fit in the probe's free memory");
        reply->data[size] = STATUS_NO_MEMORY;
        return;
    }
    if (!self->swd_selected) {
        jlink_violation(self, "SWD bits were sent while JTAG was selected");
        return;
    }
    for (guint bit = 0; bit < sim_get_le(request + 2, 2); bit++) {
        if ((directions[bit / 8] >> (bit % 8)) & 1) {
            sim_swd_drive(&self->swd, (levels[bit / 8] >> (bit % 8)) & 1);
        } else {
            /* It samples after the edge, and so a clock before Arm's diagrams do. */
            sim_swd_listen(&self->swd);
            reply->data[bit / 8] |= self->swd.level << (bit % 8);
        }
    }
    sim_swd_settle(&self->swd);
}

/* Parameters are a size, an id and a value each, up to a size of 0. An absent one is 0. */
static guint32 swo_parameter(const guint8 *request, guint id)
{
    for (const guint8 *at = request + 2; at[0] != 0; at += 2 + at[0]) {
        if (at[1] == id)
            return sim_get_le(at + 2, MIN(at[0], 4));
    }
    return 0;
}

static guint32 start_swo(Jlink *self, const guint8 *request)
{
    guint32 baud = swo_parameter(request, SWO_BAUD);
    guint32 size = swo_parameter(request, SWO_BUFFER_SIZE);

    if (!self->swd_selected)
        jlink_violation(self, "SWO was started while JTAG was selected");
    else if (sim_capture_running(&self->capture))
        jlink_violation(self, "SWO was started again without being stopped");
    else if (swo_parameter(request, SWO_MODE) != 0)
        jlink_violation(self, "SWO was started in a mode other than UART");
    else if (baud > SWO_BASE_HZ / SWO_MIN_DIVIDER || baud < SWO_BASE_HZ / SWO_MAX_DIVIDER)
        jlink_violation(self, "SWO was started at %u baud, outside this probe's range", baud);
    else if (size == 0 || size > free_memory(self))
        jlink_violation(self, "An SWO buffer of %u bytes did not fit in free memory", size);
    else {
        /* The probe divides its own clock, and does not report what it got. */
        guint32 divider = (SWO_BASE_HZ + baud / 2) / baud;

        sim_capture_start(&self->capture, (double)SWO_BASE_HZ / divider, size);
        return 0;
    }
    return SWO_ERROR;
}

static void read_swo(Jlink *self, const guint8 *request, GByteArray *reply)
{
    SimCapture *capture = &self->capture;
    guint32 wanted = swo_parameter(request, SWO_READ_SIZE);
    guint count = sim_capture_running(capture) ? MIN(wanted, sim_capture_count(capture)) : 0;

    sim_append_le(reply, 4, sim_capture_take_overrun(capture) ? SWO_OVERRUN : 0);
    sim_append_le(reply, 4, count);
    sim_capture_take(capture, count, reply);
}

static void control_swo(Jlink *self, const guint8 *request, GByteArray *reply)
{
    /* Its own size, nothing, the base clock, then the ranges of the divider and the prescaler. */
    static const guint32 speeds[] = {28, 0, SWO_BASE_HZ, SWO_MIN_DIVIDER, SWO_MAX_DIVIDER, 1, 1};

    if (request[1] == SUB_START) {
        sim_append_le(reply, 4, start_swo(self, request));
    } else if (request[1] == SUB_STOP) {
        sim_capture_stop(&self->capture);
        sim_append_le(reply, 4, 0);
    } else if (request[1] == SUB_READ) {
        read_swo(self, request, reply);
    } else if (request[1] == SUB_SPEEDS) {
        for (guint i = 0; i < G_N_ELEMENTS(speeds); i++)
            sim_append_le(reply, 4, speeds[i]);
    } else {
        jlink_violation(self, "SWO command %02X does not exist in this firmware", request[1]);
        sim_append_le(reply, 4, SWO_ERROR);
    }
}

static const struct {
    guint8 size; /* the least, for the two that vary */
    Handler *run;
} commands[G_MAXUINT8 + 1] = {
    [0x01] = {1, get_firmware},       [0x05] = {3, set_speed},
    [0x07] = {1, get_state},          [0x09] = {14, register_connection},
    [0xC0] = {1, get_speeds},         [0xC7] = {2, select_interface},
    [COMMAND_SWD] = {4, shift_bits},  [0xD4] = {1, get_free_memory},
    [0xDC] = {1, assert_reset},       [0xDD] = {1, release_reset},
    [0xDE] = {1, accept_and_ignore}, /* TRST, which is not wired */
    [0xDF] = {1, accept_and_ignore},  [0xE8] = {1, get_capabilities},
    [COMMAND_SWO] = {3, control_swo}, [0xED] = {1, get_extended_capabilities},
    [0xF0] = {1, get_hardware},       [0xF2] = {1, get_config},
};

guint jlink_command_size(const guint8 *bytes, guint known)
{
    guint size = commands[bytes[0]].size;

    if (bytes[0] == COMMAND_SWD && known >= size)
        return size + 2 * swd_array_size(bytes);
    while (bytes[0] == COMMAND_SWO && known >= size && bytes[size - 1] != 0)
        size += 2 + bytes[size - 1];
    return size;
}

gboolean jlink_run_command(Jlink *self, const guint8 *request, GByteArray *reply)
{
    Handler *run = commands[request[0]].run;

    if (run != NULL)
        run(self, request, reply);
    return run != NULL;
}
