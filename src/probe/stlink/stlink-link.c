#include "probe/stlink/stlink-link.h"

#include <string.h>

#include "base/bytes.h"
#include "probe/log/log.h"

#define PRODUCT_V2 0x3748
#define REPLY_ENDPOINT 0x81
#define WAIT_RETRIES 90 /* four seconds, which outlasts the erasing of a flash sector */
#define LONGEST_WAIT_US 50000
#define FIRST_WAIT_US 100
#define STATUS_OK 0x80
#define STATUS_NOT_VERIFIED 0x0D /* a write did not read back the same, as with keys and tasks */
#define V2_BATCH_ITEMS 64
#define V3_BATCH_ITEMS 256

enum {
    BATCH_ADDRESS = 1,
    BATCH_WRITE = 2,
    BATCH_READ = 3,
    BATCH_PORT = 5,
};

typedef struct {
    guint count;
    guint8 codes[V3_BATCH_ITEMS];
    guint32 operands[V3_BATCH_ITEMS];
    guint32 *results[V3_BATCH_ITEMS];
    guint8 reply[8 * V3_BATCH_ITEMS]; /* a value for each item, then a status for each */
} Batch;

gboolean swoop_stlink_has(const SwoopStlinkLink *self, guint v2, guint v3)
{
    return self->major > 3 || self->firmware >= (self->major == 3 ? v3 : v2);
}

static gboolean check_moved(gssize moved, gsize size, GError **error)
{
    if (moved >= 0 && (gsize)moved < size)
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_PROTOCOL,
                         "The ST-LINK moved %zd bytes instead of %zu. Unplug it and plug it in "
                         "again.",
                         moved, size);
    return moved >= 0 && (gsize)moved >= size;
}

/* Whether the log may show this byte of the reply to the last command. */
static gboolean is_shown(const SwoopStlinkLink *self, gsize at, gsize size)
{
    gboolean shows_words = !swoop_probe_log_conceals();
    if (self->command[0] != STLINK_DEBUG || self->command[1] == STLINK_TRACE_COUNT)
        return TRUE;
    switch (self->command[1]) {
    case STLINK_READ_BLOCK:
    case STLINK_READ_FIXED:
        return shows_words;
    case STLINK_FETCH_BATCH:
        return at < size / 2 ? shows_words : at % 4 == 0;
    case STLINK_BLOCK_STATUS:
        return at == 0;
    default:
        return at == 0 || (at >= 4 && shows_words);
    }
}

static void log_reply(const SwoopStlinkLink *self, guint8 endpoint, const guint8 *bytes,
                      gsize moved, gsize size)
{
    if (!swoop_probe_log_is_on())
        return;
    g_autofree guint8 *shown = g_malloc0(moved + 1);
    for (gsize at = 0; at < MIN(moved, size); at++)
        shown[at] = is_shown(self, at, size) ? bytes[at] : 0;
    swoop_probe_log_transfer(endpoint, shown, moved, NULL);
}

static gboolean send(SwoopStlinkLink *self, const guint8 *bytes, gsize size, GError **error)
{
    return check_moved(swoop_usb_send(self->usb, self->command_endpoint, bytes, size, error), size,
                       error);
}

gboolean swoop_stlink_receive(SwoopStlinkLink *self, guint8 endpoint, guint8 *bytes, gsize size,
                              GError **error)
{
    /* Room for a whole packet saves a short reply from an overflow error. A longer one is asked for
     * exactly, since no empty packet follows it. */
    guint8 packet[64];
    gboolean brief = endpoint == REPLY_ENDPOINT && size < sizeof packet;
    gssize moved = swoop_usb_receive(self->usb, endpoint, brief ? packet : bytes,
                                     brief ? sizeof packet : size, error);
    if (moved >= 0)
        log_reply(self, endpoint, brief ? packet : bytes, moved, size);
    if (!check_moved(moved, size, error))
        return FALSE;
    if (brief)
        memcpy(bytes, packet, size);
    return TRUE;
}

gboolean swoop_stlink_exchange(SwoopStlinkLink *self, const guint8 *command, guint8 *reply,
                               gsize size, GError **error)
{
    memcpy(self->command, command, sizeof self->command);
    return send(self, command, STLINK_COMMAND_BYTES, error) &&
           (size == 0 || swoop_stlink_receive(self, REPLY_ENDPOINT, reply, size, error));
}

static gboolean is_wait(guint8 status)
{
    return status == 0x10 || status == 0x14;
}

static gboolean check_status(SwoopStlinkLink *self, guint8 status, GError **error)
{
    guint8 reply[2];
    switch (status) {
    case STATUS_OK:
    case STATUS_NOT_VERIFIED:
        return TRUE;
    case 0x05:
    case 0x09:
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_TARGET, SWOOP_NO_TARGET_ADVICE);
    case 0x1D:
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "The ST-LINK refused the target's access port. Newer ST-LINK "
                                "firmware does so for chips that are not ST's: use another probe.");
    case 0x20:
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "The ST-LINK says that it cannot capture SWO.");
    case 0x01:
    case 0x0C:
    case 0x11:
    case 0x15:
    case 0x18:
    case 0x19:
    case 0x1A:
    case 0x81:
        return swoop_stlink_exchange(
                   self,
                   STLINK_COMMAND(STLINK_DEBUG, STLINK_WRITE_REGISTER, 0xFF, 0xFF, 0, 0, 0x1E),
                   reply, sizeof reply, error) &&
               swoop_probe_fail(error, SWOOP_PROBE_ERROR_FAULT,
                                "The target refused a memory access (ST-LINK status 0x%02X).",
                                status);
    default:
        if (is_wait(status))
            return swoop_probe_fail(error, SWOOP_PROBE_ERROR_WAIT, SWOOP_WAIT_ADVICE);
        return swoop_probe_fail(
            error, SWOOP_PROBE_ERROR_LINK,
            "The SWD link failed (ST-LINK status 0x%02X). Check the wiring, and "
            "keep it short.",
            status);
    }
}

static gboolean back_off(guint8 status, guint attempt)
{
    if (!is_wait(status) || attempt == WAIT_RETRIES)
        return FALSE;
    g_usleep(MIN((gulong)FIRST_WAIT_US << MIN(attempt, 16), LONGEST_WAIT_US));
    return TRUE;
}

gboolean swoop_stlink_command(SwoopStlinkLink *self, const guint8 *command, guint8 *reply,
                              gsize size, GError **error)
{
    guint attempt = 0;
    do {
        if (!swoop_stlink_exchange(self, command, reply, size, error))
            return FALSE;
    } while (back_off(reply[0], attempt++));
    return check_status(self, reply[0], error);
}

gboolean swoop_stlink_block(SwoopStlinkLink *self, const guint8 *command, guint8 *bytes, gsize size,
                            gboolean write, GError **error)
{
    /* A failed read still delivers its bytes. Only the status that follows tells. */
    guint8 status[12];
    guint attempt = 0;
    do {
        if (!swoop_stlink_exchange(self, command, bytes, write ? 0 : size, error) ||
            (write && !send(self, bytes, size, error)) ||
            !swoop_stlink_exchange(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_BLOCK_STATUS), status,
                                   sizeof status, error))
            return FALSE;
    } while (back_off(status[0], attempt++));
    return check_status(self, status[0], error);
}

static void add_item(Batch *batch, guint8 code, guint32 operand, guint32 *result)
{
    batch->codes[batch->count] = code;
    batch->operands[batch->count] = operand;
    batch->results[batch->count++] = result;
}

static gboolean run_batch(SwoopStlinkLink *self, Batch *batch, GError **error)
{
    guint8 bytes[5 * V3_BATCH_ITEMS] = {0};
    gsize size = (batch->count + 3) / 4 * 4;
    memcpy(bytes, batch->codes, batch->count);
    for (guint i = 0; i < batch->count; i++, size += 4)
        memcpy(bytes + size, (guint8[]){LE32(batch->operands[i])}, 4);
    return send(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_RUN_BATCH, LE32(batch->count)),
                STLINK_COMMAND_BYTES, error) &&
           send(self, bytes, size, error) &&
           swoop_stlink_exchange(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_FETCH_BATCH),
                                 batch->reply, 8 * batch->count, error);
}

/* The first failure's status. Sets `*acted` if any item reached the target. */
static guint8 batch_status(const Batch *batch, gboolean *acted)
{
    guint8 first = STATUS_OK;
    for (guint i = 0; i < batch->count; i++) {
        guint8 status = batch->reply[4 * (batch->count + i)];
        gboolean good = status == STATUS_OK || status == STATUS_NOT_VERIFIED;
        *acted |= good && (batch->codes[i] == BATCH_READ || batch->codes[i] == BATCH_WRITE);
        if (!good && first == STATUS_OK)
            first = status;
    }
    return first;
}

gboolean swoop_stlink_batch(SwoopStlinkLink *self, guint port, SwoopAccess *list, gsize count,
                            gsize *taken, GError **error)
{
    Batch batch = {0};
    guint room = self->major >= 3 ? V3_BATCH_ITEMS : V2_BATCH_ITEMS;
    add_item(&batch, BATCH_PORT, port, NULL);
    for (*taken = 0; *taken < count; ++*taken) {
        SwoopAccess *item = &list[*taken];
        gboolean reads = item->kind == SWOOP_ACCESS_READ;
        if (item->kind == SWOOP_ACCESS_READ_BLOCK || batch.count + (reads ? 1 : 2) > room)
            break;
        add_item(&batch, reads ? BATCH_READ : BATCH_ADDRESS, item->address,
                 reads ? &item->value : NULL);
        if (!reads)
            add_item(&batch, BATCH_WRITE, item->value, NULL);
    }

    /* A batch that was partly done is not repeated: its first reads would see its later writes. */
    guint8 status;
    guint attempt = 0;
    gboolean acted = FALSE;
    do {
        if (!run_batch(self, &batch, error))
            return FALSE;
        status = batch_status(&batch, &acted);
    } while (!acted && back_off(status, attempt++));
    for (guint i = 0; i < batch.count; i++)
        if (batch.results[i] != NULL)
            *batch.results[i] = swoop_le32(batch.reply + 4 * i);
    return check_status(self, status, error);
}

static gboolean read_version(SwoopStlinkLink *self, GError **error)
{
    guint8 reply[12];
    swoop_usb_drain(self->usb, REPLY_ENDPOINT);
    if (!swoop_stlink_exchange(self, STLINK_COMMAND(STLINK_VERSION), reply, 6, error))
        return FALSE;
    guint version = reply[0] << 8 | reply[1], minor = version & 0x3F;
    self->major = version >> 12;
    self->firmware = version >> 6 & 0x3F;

    /* A V2-1 for STM8 has its other two numbers in these fields. */
    if (self->major == 2 && self->usb->product_id != PRODUCT_V2 &&
        ((self->firmware <= 22 && minor == 7) ||
         (self->firmware >= 25 && minor >= 7 && minor <= 12)))
        self->firmware = 0;
    if (self->major < 3)
        return TRUE;
    if (!swoop_stlink_exchange(self, STLINK_COMMAND(STLINK_VERSION_V3), reply, 12, error))
        return FALSE;
    self->major = reply[0];
    self->firmware = reply[2];
    return TRUE;
}

gboolean swoop_stlink_link_init(SwoopStlinkLink *self, SwoopUsb *usb, GError **error)
{
    gboolean v2 = usb->product_id == PRODUCT_V2;
    *self = (SwoopStlinkLink){usb, v2 ? 0x02 : 0x01, v2 ? 0x83 : 0x82};

    /* A program that died in the middle of a command can leave the probe deaf until a USB reset. */
    if (usb->reset != NULL) {
        if (read_version(self, NULL))
            return TRUE;
        usb->reset(usb);
        g_usleep(G_USEC_PER_SEC);
    }
    return read_version(self, error);
}
