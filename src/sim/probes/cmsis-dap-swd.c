/* The CMSIS-DAP commands that clock the wire. The firmware retries WAITs and hides posted reads. */
#include "sim/probes/cmsis-dap.h"

#define TRANSFER_GAP_NS 2000

/* A request byte. Its low four bits go on the wire as they are. */
#define REQUEST_AP SIM_BIT(0)
#define REQUEST_READ SIM_BIT(1)
#define REQUEST_MATCH SIM_BIT(4)
#define REQUEST_MASK SIM_BIT(5)
#define REQUEST_TIMESTAMP SIM_BIT(7)
#define READ_RDBUFF (REQUEST_READ | SIM_DP_RDBUFF)

#define RESULT_PARITY_ERROR SIM_BIT(3)
#define RESULT_MISMATCH SIM_BIT(4)
#define SEQUENCE_INPUT SIM_BIT(7)

static void drive(CmsisDap *self, guint64 bits, guint count)
{
    for (guint i = 0; i < count; i++)
        sim_swd_drive(&self->swd, i < 64 && ((bits >> i) & 1));
}

static guint64 sample(CmsisDap *self, guint count)
{
    guint64 bits = 0;

    for (guint i = 0; i < count; i++) {
        bits |= (guint64)self->swd.level << i;
        sim_swd_listen(&self->swd);
    }
    return bits;
}

static gboolean check_connected(CmsisDap *self)
{
    if (!self->connected)
        cmsis_violation(self, "Command %02X was sent before Connect", self->request[0]);
    return self->connected;
}

static void skip_data_phase(CmsisDap *self, gboolean read)
{
    gboolean expected = (sim_dp_selected(self->probe.board)->ctrl_stat & SIM_DP_ORUNDETECT) != 0;

    if (expected != self->data_phase)
        cmsis_violation(self, "ORUNDETECT and SWD_Configure disagreed about the data phase");
    sample(self, self->turnaround + (self->data_phase && read ? 33 : 0));
    if (self->data_phase && !read)
        drive(self, 0, 33);
}

static guint try_transfer(CmsisDap *self, guint request, guint32 *value)
{
    gboolean read = (request & REQUEST_READ) != 0;

    drive(self, 0x81 | (request & 0xF) << 1 | __builtin_parity(request & 0xF) << 5, 8);
    sample(self, self->turnaround);

    guint ack = sample(self, 3);
    if (ack == SIM_ACK_WAIT || ack == SIM_ACK_FAULT) {
        skip_data_phase(self, read);
    } else if (ack != SIM_ACK_OK) {
        sample(self, self->turnaround + 33);
    } else if (read) {
        guint64 data = sample(self, 33);

        *value = data;
        sample(self, self->turnaround);
        ack = __builtin_parityll(data) ? RESULT_PARITY_ERROR : ack;
    } else {
        sample(self, self->turnaround);
        drive(self, *value | (guint64)__builtin_parity(*value) << 32, 33);
    }
    if (ack == SIM_ACK_OK)
        drive(self, 0, self->idle_clocks);
    sim_swd_pause(&self->swd, TRANSFER_GAP_NS);
    return ack;
}

static guint transfer(CmsisDap *self, guint request, guint32 *value)
{
    guint ack = try_transfer(self, request, value);

    for (guint i = 0; ack == SIM_ACK_WAIT && i < self->wait_retries; i++)
        ack = try_transfer(self, request, value);
    return ack;
}

static guint read_into(CmsisDap *self, guint request, GByteArray *reply)
{
    guint32 value = 0;
    guint ack = transfer(self, request, &value);

    if (ack == SIM_ACK_OK && reply != NULL)
        sim_append_le(reply, 4, value);
    return ack;
}

static guint read_until_match(CmsisDap *self, guint request, guint32 wanted)
{
    guint32 value = 0;
    guint ack = request & REQUEST_AP ? read_into(self, request, NULL) : SIM_ACK_OK;

    for (guint i = 0; ack == SIM_ACK_OK && i <= self->match_retries; i++) {
        ack = transfer(self, request, &value);
        if (ack == SIM_ACK_OK && (value & self->match_mask) == wanted)
            return ack;
    }
    return ack == SIM_ACK_OK ? ack | RESULT_MISMATCH : ack;
}

/* What a later transfer still has to collect. */
typedef enum {
    OWES_NOTHING,
    OWES_VALUE,
    OWES_WRITE_STATUS
} Debt;

static guint run_item(CmsisDap *self, guint request, guint32 operand, Debt *debt, GByteArray *reply)
{
    guint kind = request & (REQUEST_AP | REQUEST_READ | REQUEST_MATCH);
    gboolean posted = *debt == OWES_VALUE;

    if (kind == (REQUEST_AP | REQUEST_READ)) {
        *debt = OWES_VALUE;
        return read_into(self, request, posted ? reply : NULL);
    }
    if (posted) {
        guint ack = read_into(self, READ_RDBUFF, reply);

        *debt = OWES_NOTHING;
        if (ack != SIM_ACK_OK)
            return ack;
    }
    if (request & REQUEST_READ) {
        *debt = OWES_NOTHING;
        return request & REQUEST_MATCH ? read_until_match(self, request, operand)
                                       : read_into(self, request, reply);
    }
    if (request & REQUEST_MASK) {
        self->match_mask = operand;
        return SIM_ACK_OK;
    }
    *debt = OWES_WRITE_STATUS;
    return transfer(self, request, &operand);
}

/* A posted read counts as done before its value is in, so after an error `done` may exceed the
 * values in the reply by one. */
void cmsis_transfer(CmsisDap *self, GByteArray *reply)
{
    guint count = cmsis_take(self, 2) >> 8;
    guint ack = check_connected(self) && count != 0 ? SIM_ACK_OK : 0;
    guint done = 0;
    Debt debt = OWES_NOTHING;

    sim_append_le(reply, 2, 0);
    while (ack == SIM_ACK_OK && done < count) {
        guint request = cmsis_take(self, 1);
        gboolean has_operand = !(request & REQUEST_READ) || (request & REQUEST_MATCH);
        guint32 operand = has_operand ? cmsis_take(self, 4) : 0;

        if (request & REQUEST_TIMESTAMP)
            cmsis_violation(self, "A timestamp was asked for, but the probe has no timer");
        ack = cmsis_cut_short(self) ? 0 : run_item(self, request, operand, &debt, reply);
        done += ack == SIM_ACK_OK;
    }
    if (ack == SIM_ACK_OK && debt != OWES_NOTHING)
        ack = read_into(self, READ_RDBUFF, debt == OWES_VALUE ? reply : NULL);
    reply->data[1] = done;
    reply->data[2] = ack;
}

void cmsis_transfer_block(CmsisDap *self, GByteArray *reply)
{
    guint count = cmsis_take(self, 3) >> 8;
    guint request = cmsis_take(self, 1);
    gboolean read = (request & REQUEST_READ) != 0;
    gboolean posted = read && (request & REQUEST_AP);
    guint ack = check_connected(self) && count != 0 && !cmsis_cut_short(self) ? SIM_ACK_OK : 0;
    guint done = 0;

    sim_append_le(reply, 3, 0);
    if (ack == SIM_ACK_OK && posted)
        ack = read_into(self, request, NULL);
    while (ack == SIM_ACK_OK && done < count && reply->len <= CMSIS_PACKET_SIZE) {
        guint32 value = read ? 0 : cmsis_take(self, 4);

        if (read)
            ack = read_into(self, posted && done == count - 1 ? READ_RDBUFF : request, reply);
        else
            ack = cmsis_cut_short(self) ? 0 : transfer(self, request, &value);
        done += ack == SIM_ACK_OK;
    }
    if (ack == SIM_ACK_OK && !read)
        ack = read_into(self, READ_RDBUFF, NULL);
    sim_put_le(reply->data + 1, 2, done);
    reply->data[3] = ack;
}

void cmsis_write_abort(CmsisDap *self, GByteArray *reply)
{
    cmsis_take(self, 1);
    guint32 value = cmsis_take(self, 4);

    if (check_connected(self))
        try_transfer(self, SIM_DP_ABORT, &value);
    sim_append_le(reply, 1, self->connected ? CMSIS_OK : CMSIS_ERROR);
}

/* Until Connect, the pins float and the bits go nowhere. */
static void send_bits(CmsisDap *self, guint count)
{
    for (guint at = 0; at < count; at += 8) {
        guint8 byte = cmsis_take(self, 1);

        if (check_connected(self))
            drive(self, byte, MIN(count - at, 8));
    }
}

void cmsis_swj_sequence(CmsisDap *self, GByteArray *reply)
{
    guint count = cmsis_take(self, 1);

    send_bits(self, count != 0 ? count : 256);
    sim_append_le(reply, 1, CMSIS_OK);
}

void cmsis_swd_sequence(CmsisDap *self, GByteArray *reply)
{
    sim_append_le(reply, 1, CMSIS_OK);
    for (guint left = cmsis_take(self, 1); left != 0 && !cmsis_cut_short(self); left--) {
        guint info = cmsis_take(self, 1);
        guint count = info % 64 != 0 ? info % 64 : 64;

        if (!(info & SEQUENCE_INPUT))
            send_bits(self, count);
        for (guint at = 0; (info & SEQUENCE_INPUT) && at < count; at += 8)
            sim_append_le(reply, 1, check_connected(self) ? sample(self, MIN(count - at, 8)) : 0);
    }
}
