/* The ST-LINK's memory and port commands, carried out as SWD transfers. */
#include "sim/probes/stlink.h"

#define DP_PORT 0xFFFF
#define AP_IDR 0xFC
#define DEFAULT_CSW 0x23000000U
#define MAX_BYTE_BLOCK_V2 64
#define MAX_BYTE_BLOCK_V3 512

enum {
    BATCH_SET_ADDRESS = 1,
    BATCH_WRITE = 2,
    BATCH_READ = 3,
    BATCH_SELECT_AP = 5,
};

typedef struct {
    guint32 address;
    guint length;
    guint unit;
    gboolean increments;
    const guint8 *source; /* NULL for a read */
    guint8 *destination;
    guint ap;
    guint32 csw; /* its upper three bytes, or 0 for the firmware's own */
} Block;

static guint8 status_of(SimAck ack)
{
    switch (ack) {
    case SIM_ACK_OK:
        return STLINK_OK;
    case SIM_ACK_WAIT:
        return STLINK_AP_WAIT;
    case SIM_ACK_FAULT:
        return STLINK_AP_FAULT;
    default:
        return STLINK_DP_ERROR;
    }
}

static gboolean check_open(Stlink *self, guint ap)
{
    if ((self->open_ports & SIM_BIT(ap)) || !stlink_has(self, 28) ||
        self->probe.board->config->no_target)
        return TRUE;
    stlink_violation(self, "Access port %u was used without being opened", ap);
    return FALSE;
}

static gboolean has_ap(Stlink *self, guint ap)
{
    return ap <= SIM_MAX_CORE_AP && sim_ap_find(self->probe.board, 0, ap) != NULL;
}

static guint8 check_ap(Stlink *self, guint ap)
{
    return has_ap(self, ap) && check_open(self, ap) ? STLINK_OK : STLINK_BAD_AP;
}

static SimAck select_bank(Stlink *self, guint32 select)
{
    if (sim_dp_selected(self->probe.board)->select == select)
        return SIM_ACK_OK;
    return sim_dap_write(&self->dap, SIM_DP, SIM_DP_SELECT, select);
}

static SimAck prepare_port(Stlink *self, guint ap, guint32 csw)
{
    SimAck ack = select_bank(self, ap << 24);

    return ack == SIM_ACK_OK ? sim_dap_write(&self->dap, SIM_AP, SIM_AP_CSW, csw) : ack;
}

/* One run of transfers after one write of TAR. Each read yields the value of the one before, and
 * the closing read of RDBUFF yields the last value, or the last write's fault. */
static SimAck move_run(SimDap *dap, const Block *block, guint start, guint end)
{
    guint32 step = block->increments ? 1 : 0;
    SimAck ack = sim_dap_write(dap, SIM_AP, SIM_AP_TAR, block->address + start * step);

    for (guint at = start; at <= end && ack == SIM_ACK_OK; at += block->unit) {
        guint32 value = 0;

        if (at == end)
            ack = sim_dap_read(dap, SIM_DP, SIM_DP_RDBUFF, &value);
        else if (block->source == NULL)
            ack = sim_dap_read(dap, SIM_AP, SIM_AP_DRW, &value);
        else
            ack = sim_dap_write(dap, SIM_AP, SIM_AP_DRW,
                                sim_get_le(block->source + at, block->unit)
                                    << 8 * ((block->address + at) & 3));
        if (block->source == NULL && at != start) {
            guint before = at - block->unit;

            sim_put_le(block->destination + before, block->unit,
                       value >> 8 * ((block->address + before) & 3));
        }
    }
    return ack;
}

static guint8 move_block(Stlink *self, const Block *block)
{
    SimDap *dap = &self->dap;
    guint32 csw = (block->csw != 0 ? block->csw : DEFAULT_CSW) | block->unit / 2 |
                  (block->increments ? SIM_CSW_INCREMENT : 0);
    gboolean splits = block->increments && !self->probe.board->config->wrap_1k;
    SimAck ack = prepare_port(self, block->ap, csw);

    /* OpenOCD's hla driver never clears a sticky error and still works, so the firmware must. */
    if (ack == SIM_ACK_FAULT) {
        sim_dap_write(dap, SIM_DP, SIM_DP_ABORT, SIM_DP_CLEAR_ERRORS);
        ack = prepare_port(self, block->ap, csw);
    }
    for (guint at = 0; at < block->length && ack == SIM_ACK_OK;) {
        guint to_boundary = 1024 - (block->address + at) % 1024;
        guint end = splits ? MIN(block->length, at + to_boundary) : block->length;

        ack = move_run(dap, block, at, end);
        at = end;
    }
    return status_of(ack);
}

static guint8 peek(Stlink *self, guint ap, guint32 address, guint32 *value)
{
    guint8 bytes[4] = {0};
    guint8 status = move_block(self, &(Block){address & ~3U, 4, 4, .destination = bytes, .ap = ap});

    *value = sim_get_le(bytes, 4);
    return status;
}

static guint8 poke(Stlink *self, guint ap, guint32 address, guint32 value)
{
    guint8 bytes[4];

    sim_put_le(bytes, 4, value);
    return move_block(self, &(Block){address & ~3U, 4, 4, .source = bytes, .ap = ap});
}

guint8 stlink_peek(Stlink *self, guint32 address, guint32 *value)
{
    return peek(self, 0, address, value);
}

guint8 stlink_poke(Stlink *self, guint32 address, guint32 value)
{
    return poke(self, 0, address, value);
}

/* st-info and st-trace never open the port and st-trace reads an odd address, yet both work on
 * real probes. So single words are only recorded as violations, not refused. */
static guint32 word_address(Stlink *self, const guint8 *request)
{
    guint32 address = sim_get_le(request + 2, 4);

    check_open(self, 0);
    if (address % 4 != 0)
        stlink_violation(self, "A word was accessed at the misaligned address 0x%08x", address);
    return address;
}

guint8 stlink_read_word(Stlink *self, const guint8 *request, guint8 *reply)
{
    guint32 value = 0;
    guint8 status = stlink_peek(self, word_address(self, request), &value);

    sim_put_le(reply + 4, 4, value);
    return status;
}

guint8 stlink_write_word(Stlink *self, const guint8 *request, guint8 *reply)
{
    return stlink_poke(self, word_address(self, request), sim_get_le(request + 6, 4));
}

static guint unit_of(guint8 opcode)
{
    if (opcode == 0x0C || opcode == 0x0D)
        return 1;
    return opcode == 0x47 || opcode == 0x48 ? 2 : 4;
}

guint8 stlink_block(Stlink *self, const guint8 *request, guint8 *reply)
{
    Block block = {
        .address = sim_get_le(request + 2, 4),
        .length = sim_get_le(request + 6, 2),
        .unit = unit_of(request[1]),
        .increments = request[1] != 0x50 && request[1] != 0x54,
        .source = self->data,
        .destination = reply,
        .ap = request[8],
        .csw = sim_get_le(request + 8, 4) & ~0xFFU,
    };
    guint byte_limit = self->details->major >= 3 ? MAX_BYTE_BLOCK_V3 : MAX_BYTE_BLOCK_V2;
    guint limit = block.unit == 1 ? byte_limit : STLINK_MAX_BLOCK;

    self->block_fault_address = block.address;
    if (block.length == 0 || block.length > limit) {
        stlink_violation(self, "A block of %u bytes is outside the limits of 1 to %u", block.length,
                         limit);
        return STLINK_COMMAND_ERROR;
    }
    if ((block.address | block.length) % block.unit != 0) {
        stlink_violation(self, "A block was not aligned to its %u-byte units", block.unit);
        return STLINK_MISALIGNED;
    }
    if (!stlink_has(self, 32) && sim_get_le(request + 8, 4) != 0) {
        stlink_violation(self, "A block named an access port or a CSW, which needs firmware J32");
        return STLINK_COMMAND_ERROR;
    }

    guint8 status = check_ap(self, block.ap);
    if (status == STLINK_OK)
        status = move_block(self, &block);
    if (status == STLINK_AP_FAULT)
        self->block_fault_address = sim_ap_find(self->probe.board, 0, block.ap)->tar;
    return status;
}

static guint8 access_port(Stlink *self, const guint8 *request, gboolean write, guint32 *value)
{
    SimDap *dap = &self->dap;
    guint reg = sim_get_le(request + 4, 2);
    SimPort port = sim_get_le(request + 2, 2) == DP_PORT ? SIM_DP : SIM_AP;

    /* OpenOCD and pyOCD both read IDR, and nothing else, before they open a port. */
    guint ap = sim_get_le(request + 2, 2);
    if (port == SIM_AP &&
        !(has_ap(self, ap) && ((!write && reg == AP_IDR) || check_open(self, ap))))
        return STLINK_BAD_AP;
    if (port == SIM_DP && reg > 0xC && !stlink_has(self, 32)) {
        stlink_violation(self, "A banked DP register was used, which needs firmware J32");
        return STLINK_COMMAND_ERROR;
    }
    if (port == SIM_DP && write && reg == SIM_DP_CTRL_STAT && (*value & SIM_DP_ORUNDETECT))
        stlink_violation(self, "ORUNDETECT was set, which the ST-LINK cannot work with");

    /* SELECT cannot be written after a fault, so it is left alone where it does not matter. */
    guint32 select = sim_dp_selected(self->probe.board)->select;
    if (port == SIM_AP)
        select = ap << 24 | (reg & 0xF0);
    else if ((reg & 0xC) == SIM_DP_CTRL_STAT)
        select = (select & ~SIM_DP_BANK) | ((reg >> 4) & SIM_DP_BANK);

    SimAck ack = select_bank(self, select);
    if (ack == SIM_ACK_OK)
        ack = write ? sim_dap_write(dap, port, reg & 0xC, *value)
                    : sim_dap_read(dap, port, reg & 0xC, value);
    if (ack == SIM_ACK_OK && port == SIM_AP)
        ack = sim_dap_read(dap, SIM_DP, SIM_DP_RDBUFF, value);
    return status_of(ack);
}

guint8 stlink_read_port(Stlink *self, const guint8 *request, guint8 *reply)
{
    guint32 value = 0;
    guint8 status = access_port(self, request, FALSE, &value);

    sim_put_le(reply + 4, 4, value);
    return status;
}

guint8 stlink_write_port(Stlink *self, const guint8 *request, guint8 *reply)
{
    guint32 value = sim_get_le(request + 6, 4);

    return access_port(self, request, TRUE, &value);
}

/* The opcodes, padded to whole words, then a word for each. */
guint64 stlink_batch_size(const guint8 *request)
{
    guint64 items = sim_get_le(request + 2, 4);

    return (items + 3) / 4 * 4 + 4 * items;
}

guint8 stlink_run_batch(Stlink *self, const guint8 *request, guint8 *reply)
{
    guint items = sim_get_le(request + 2, 4);
    guint32 write_address = 0;
    guint ap = 0;

    g_byte_array_set_size(self->batch_results, 0);
    if (items == 0 || items > self->details->max_batch) {
        stlink_violation(self, "A batch of %u items is outside the limits of 1 to %u", items,
                         self->details->max_batch);
        return STLINK_COMMAND_ERROR;
    }

    const guint8 *operands = self->data + stlink_batch_size(request) - 4 * items;
    guint8 *results = g_byte_array_set_size(self->batch_results, 8 * items)->data;
    for (guint i = 0; i < items; i++) {
        guint8 opcode = self->data[i];
        guint32 operand = sim_get_le(operands + 4 * i, 4);
        guint32 value = 0;

        ap = opcode == BATCH_SELECT_AP ? operand : ap;
        write_address = opcode == BATCH_SET_ADDRESS ? operand : write_address;
        guint8 status = check_ap(self, ap);
        if (status == STLINK_OK && opcode == BATCH_READ) {
            status = peek(self, ap, operand, &value);
        } else if (status == STLINK_OK && opcode == BATCH_WRITE) {
            status = poke(self, ap, write_address, operand);
        } else if (status == STLINK_OK && opcode != BATCH_SELECT_AP &&
                   opcode != BATCH_SET_ADDRESS) {
            stlink_violation(self, "Batch opcode %u does not exist", opcode);
            status = STLINK_COMMAND_ERROR;
        }
        sim_put_le(results + 4 * i, 4, value);
        sim_put_le(results + 4 * (items + i), 4, status);
    }
    return STLINK_OK;
}

guint8 stlink_fetch_batch(Stlink *self, const guint8 *request, guint8 *reply)
{
    if (self->batch_results->len == 0)
        stlink_violation(self, "A batch's results were asked for, but no batch had run");
    sim_pipe_write(&self->replies, self->batch_results->data, self->batch_results->len);
    g_byte_array_set_size(self->batch_results, 0);
    return STLINK_OK;
}
