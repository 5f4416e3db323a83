#include "probe/stlink/stlink.h"

#include "base/bytes.h"
#include "probe/log/log.h"
#include "probe/stlink/stlink-link.h"
#include "probe/usb/usb-device.h"

#define VENDOR_ST 0x0483
#define INTERFACE 0
#define BINARY_SERIAL_DESCRIPTOR_BYTES 26
#define DEBUG_PORT 0xFF, 0xFF
#define DP_CTRL_STAT 4
#define AP_BASE 0xF8
#define AP_IDR 0xFC
#define IDR_CLASS_MEMORY 8
#define POWER_REQUESTS 0x50000000U
#define POWER_ACKS 0xA0000000U
#define CPUID_ADDRESS 0xE000ED00U
#define CCR_ADDRESS 0xE000ED14U
#define CCR_DC (1U << 16)
#define CSW_CACHEABLE_TOP 0xAA /* a privileged debugger's access that goes through the cache */
#define MAX_BLOCK_BYTES 6144
#define TAR_WRAP_BYTES 1024
#define V2_MAX_BAUD 2250000
#define V3_MAX_BAUD 24000000

typedef struct {
    SwoopProbe probe;
    SwoopStlinkLink link;
    gboolean in_debug;
    gboolean requested_power;
    guint port;
    guint32 open_ports;
    guint trace_buffer_bytes; /* 0 unless tracing */
    guint32 baud;
    gint64 polled_us;     /* the earliest that the probe can have answered the last poll */
    double backlog_bytes; /* the most that can be waiting in the probe */
} Stlink;

static const char *identify(guint16 product_id, const char **problem)
{
    switch (product_id) {
    case 0x3744:
        *problem = "An ST-LINK/V1 can neither trace nor sample. Use a V2 or later.";
        return "ST-LINK/V1";
    case 0x3748:
        return "ST-LINK/V2";
    case 0x374A:
    case 0x374B:
    case 0x3752:
        return "ST-LINK/V2-1";
    case 0x374D:
    case 0x3755:
        *problem = "The STLINK-V3 is in its firmware loader. Unplug it and plug it in again.";
        return "STLINK-V3";
    case 0x374E:
    case 0x374F:
    case 0x3753:
    case 0x3754:
    case 0x3757:
        return "STLINK-V3";
    default:
        return NULL;
    }
}

static gboolean simple_command(Stlink *self, const guint8 *command, GError **error)
{
    guint8 reply[2];
    return swoop_stlink_command(&self->link, command, reply, sizeof reply, error);
}

static gboolean word_command(Stlink *self, const guint8 *command, guint32 *word, GError **error)
{
    guint8 reply[8];
    if (!swoop_stlink_command(&self->link, command, reply, sizeof reply, error))
        return FALSE;
    *word = swoop_le32(reply + 4);
    return TRUE;
}

/* A probe starts in DFU mode, and an earlier program may have left it in any other. */
static gboolean leave_mode(Stlink *self, GError **error)
{
    static const guint8 leave[][STLINK_COMMAND_BYTES] = {
        {STLINK_DFU, 0x07}, {0}, {STLINK_DEBUG, STLINK_LEAVE}, {STLINK_SWIM, 0x01}};
    guint8 mode[2];
    self->in_debug = FALSE;
    self->open_ports = 0;
    if (!swoop_stlink_exchange(&self->link, STLINK_COMMAND(STLINK_MODE), mode, sizeof mode, error))
        return FALSE;
    return mode[0] >= G_N_ELEMENTS(leave) || leave[mode[0]][0] == 0 ||
           swoop_stlink_exchange(&self->link, leave[mode[0]], NULL, 0, error);
}

static gboolean read_voltage(Stlink *self, GError **error)
{
    guint8 reply[8];
    if (!swoop_stlink_exchange(&self->link, STLINK_COMMAND(STLINK_VOLTAGE), reply, sizeof reply,
                               error))
        return FALSE;
    guint32 reference = swoop_le32(reply);
    self->probe.target_volts = reference > 0 ? 2.4 * swoop_le32(reply + 4) / reference : -1;
    return TRUE;
}

static gboolean set_speed_v2(Stlink *self, guint speed_khz, GError **error)
{
    static const struct {
        guint khz;
        guint divisor;
    } speeds[] = {{4000, 0}, {1800, 1}, {1200, 2}, {950, 3},  {480, 7},  {240, 15},
                  {125, 31}, {100, 40}, {50, 79},  {25, 158}, {15, 265}, {5, 798}};
    gsize i = 0;
    while (i + 1 < G_N_ELEMENTS(speeds) && speeds[i].khz > speed_khz)
        i++;
    self->probe.speed_khz = speeds[i].khz;
    return simple_command(
        self, STLINK_COMMAND(STLINK_DEBUG, STLINK_SET_DIVISOR, LE16(speeds[i].divisor)), error);
}

static gboolean set_speed_v3(Stlink *self, guint speed_khz, GError **error)
{
    guint8 list[52];
    if (!swoop_stlink_command(&self->link, STLINK_COMMAND(STLINK_DEBUG, STLINK_LIST_CLOCKS), list,
                              sizeof list, error))
        return FALSE;
    guint32 chosen = speed_khz, actual;
    for (guint i = 0; i < MIN(list[8], 10); i++) /* fastest first */
        if ((chosen = swoop_le32(list + 12 + 4 * i)) <= speed_khz)
            break;
    self->probe.speed_khz = chosen;
    return word_command(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_SET_CLOCK, 0, 0, LE32(chosen)),
                        &actual, error);
}

static gboolean write_ctrl_stat(Stlink *self, guint32 value, GError **error)
{
    return simple_command(self,
                          STLINK_COMMAND(STLINK_DEBUG, STLINK_WRITE_REGISTER, DEBUG_PORT,
                                         DP_CTRL_STAT, 0, LE32(value)),
                          error);
}

static gboolean power_up(Stlink *self, GError **error)
{
    for (guint attempt = 0; attempt < 100; attempt++) {
        guint32 status;
        if (!word_command(
                self, STLINK_COMMAND(STLINK_DEBUG, STLINK_READ_REGISTER, DEBUG_PORT, DP_CTRL_STAT),
                &status, error))
            return FALSE;
        if ((status & POWER_ACKS) == POWER_ACKS)
            return TRUE;
        self->requested_power = TRUE;
        if (!write_ctrl_stat(self, POWER_REQUESTS, error))
            return FALSE;
        g_usleep(1000);
    }
    return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_TARGET, SWOOP_NO_POWER_ADVICE);
}

static gboolean stlink_connect(SwoopProbe *probe, guint speed_khz, GError **error)
{
    Stlink *self = (Stlink *)probe;
    if (!leave_mode(self, error) || !read_voltage(self, error) ||
        !(self->link.major >= 3 ? set_speed_v3 : set_speed_v2)(self, speed_khz, error))
        return FALSE;
    self->in_debug = TRUE;
    return simple_command(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_ENTER, 0xA3), error) &&
           power_up(self, error);
}

/* Code, peripherals and the private space are not. */
static gboolean is_cached(const Stlink *self, guint32 address)
{
    guint region = address >> 29;
    return self->probe.reads_ram_singly && region != 0 && region != 2 && region != 7;
}

static gboolean stlink_read(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                            GError **error)
{
    Stlink *self = (Stlink *)probe;
    /* One exchange instead of two, but it has no field for a port or a CSW. */
    if (count == 1 && self->port == 0 && !is_cached(self, address))
        return word_command(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_READ_WORD, LE32(address)),
                            words, error);

    while (count > 0) {
        guint8 bytes[TAR_WRAP_BYTES];
        gsize size = MIN(count * 4, TAR_WRAP_BYTES - address % TAR_WRAP_BYTES);
        if (!swoop_stlink_block(&self->link,
                                STLINK_COMMAND(STLINK_DEBUG, STLINK_READ_BLOCK, LE32(address),
                                               LE16(size), self->port, 0, 0,
                                               is_cached(self, address) ? CSW_CACHEABLE_TOP : 0),
                                bytes, size, FALSE, error))
            return FALSE;
        for (gsize at = 0; at < size; at += 4, count--)
            *words++ = swoop_le32(bytes + at);
        address += size;
    }
    return TRUE;
}

/* Only block commands carry a CSW. Whether the firmware's own one is cacheable is disputed. */
static gboolean look_for_cache(Stlink *self, GError **error)
{
    SwoopProbe *probe = &self->probe;
    guint32 cpuid = 0, ccr = 0;
    g_autoptr(GError) failure = NULL;
    gboolean was_read =
        stlink_read(probe, CPUID_ADDRESS, &cpuid, 1, &failure) &&
        (!swoop_may_have_cache(cpuid) || stlink_read(probe, CCR_ADDRESS, &ccr, 1, &failure));
    gboolean is_on = was_read && ccr & CCR_DC;
    probe->reads_ram_singly = is_on && swoop_stlink_has(&self->link, 32, 2);
    probe->misses_cache = is_on && !probe->reads_ram_singly;
    return was_read || swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_FAULT, error);
}

static gboolean stlink_select_port(SwoopProbe *probe, guint port, GError **error)
{
    Stlink *self = (Stlink *)probe;
    if (port >= 32 || (port > 0 && !swoop_stlink_has(&self->link, 32, 2)))
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "This ST-LINK cannot reach access port %u. Update its firmware "
                                "with ST's upgrade tool.",
                                port);
    if (swoop_stlink_has(&self->link, 28, 0) && !(self->open_ports >> port & 1)) {
        if (!simple_command(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_OPEN_PORT, port), error))
            return FALSE;
        self->open_ports |= 1U << port;
    }

    /* Other kinds of port are never written: where TAR would be, an nRF's erases the chip. */
    guint32 idr = 0;
    if (port > 0 &&
        !word_command(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_READ_REGISTER, LE16(port), AP_IDR),
                      &idr, error))
        return FALSE;
    if (port > 0 && (idr >> 13 & 15) != IDR_CLASS_MEMORY)
        return swoop_probe_fail(
            error, SWOOP_PROBE_ERROR_UNSUPPORTED,
            "The target has no memory behind access port %u. Choose another core.", port);
    self->port = port;
    if (!word_command(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_READ_REGISTER, LE16(port), AP_BASE),
                      &probe->rom_table, NULL))
        probe->rom_table = 0;
    probe->reads_registers = port == 0; /* the command has no field for a port */
    return look_for_cache(self, error);
}

static gboolean stlink_write(SwoopProbe *probe, guint32 address, guint32 word, GError **error)
{
    Stlink *self = (Stlink *)probe;
    if (self->port == 0)
        return simple_command(
            self, STLINK_COMMAND(STLINK_DEBUG, STLINK_WRITE_WORD, LE32(address), LE32(word)),
            error);
    return swoop_stlink_block(
        &self->link,
        STLINK_COMMAND(STLINK_DEBUG, STLINK_WRITE_BLOCK, LE32(address), LE16(4), self->port),
        (guint8[]){LE32(word)}, 4, TRUE, error);
}

static gboolean stlink_write_byte(SwoopProbe *probe, guint32 address, guint8 byte, GError **error)
{
    Stlink *self = (Stlink *)probe;
    return swoop_stlink_block(
        &self->link,
        STLINK_COMMAND(STLINK_DEBUG, STLINK_WRITE_BYTES, LE32(address), LE16(1), self->port), &byte,
        1, TRUE, error);
}

static gboolean stlink_read_repeatedly(SwoopProbe *probe, guint32 address, guint32 *words,
                                       gsize count, GError **error)
{
    Stlink *self = (Stlink *)probe;
    if (count == 1)
        return stlink_read(probe, address, words, 1, error);
    if (!swoop_stlink_block(&self->link,
                            STLINK_COMMAND(STLINK_DEBUG, STLINK_READ_FIXED, LE32(address),
                                           LE16(count * 4), self->port),
                            (guint8 *)words, count * 4, FALSE, error))
        return FALSE;
    for (gsize i = 0; i < count; i++)
        words[i] = GUINT32_FROM_LE(words[i]);
    return TRUE;
}

/* A batch takes two commands, so it pays from the third word on. */
static gboolean stlink_access(SwoopProbe *probe, SwoopAccess *list, gsize count, GError **error)
{
    Stlink *self = (Stlink *)probe;
    for (gsize at = 0, taken; at < count; at += taken) {
        gsize words = 0;
        while (at + words < count && list[at + words].kind != SWOOP_ACCESS_READ_BLOCK &&
               !is_cached(self, list[at + words].address))
            words++;
        taken = 1;
        if (!(probe->batches && words > 2
                  ? swoop_stlink_batch(&self->link, self->port, list + at, words, &taken, error)
                  : swoop_probe_access_singly(probe, list + at, 1, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean stlink_read_registers(SwoopProbe *probe, guint32 values[SWOOP_PROBE_REGISTERS],
                                      GError **error)
{
    guint8 reply[88];
    if (!swoop_stlink_command(&((Stlink *)probe)->link,
                              STLINK_COMMAND(STLINK_DEBUG, STLINK_READ_CORE_REGISTERS), reply,
                              sizeof reply, error))
        return FALSE;
    for (guint i = 0; i < SWOOP_PROBE_REGISTERS; i++)
        values[i] = swoop_le32(reply + 4 + 4 * i);
    return TRUE;
}

/* The probe never says what it really set, so this models its UART's divider. */
static guint32 stlink_nearest_baud(SwoopProbe *probe, guint32 baud)
{
    guint32 clock_hz = ((Stlink *)probe)->link.major >= 3 ? 192000000 : 72000000;
    baud = CLAMP(baud, clock_hz / G_MAXUINT16, probe->max_baud);
    return clock_hz / ((clock_hz + baud / 2) / baud);
}

static gboolean stlink_trace_stop(SwoopProbe *probe, GError **error)
{
    Stlink *self = (Stlink *)probe;
    self->trace_buffer_bytes = 0;
    return simple_command(self, STLINK_COMMAND(STLINK_DEBUG, STLINK_TRACE_STOP), error);
}

static gboolean stlink_trace_start(SwoopProbe *probe, guint32 baud, GError **error)
{
    Stlink *self = (Stlink *)probe;
    guint size = baud > V2_MAX_BAUD ? 16384 : 4096;
    stlink_trace_stop(probe, NULL); /* some refuse to stop what is not running */
    if (!simple_command(
            self, STLINK_COMMAND(STLINK_DEBUG, STLINK_TRACE_START, LE16(size), LE32(baud)), error))
        return FALSE;
    self->trace_buffer_bytes = size;
    probe->silent_loss_bytes = size / 2;
    self->baud = baud;
    self->polled_us = g_get_monotonic_time();
    self->backlog_bytes = 0;
    return TRUE;
}

static gboolean stlink_trace_read(SwoopProbe *probe, GByteArray *bytes, gboolean *overrun,
                                  GError **error)
{
    Stlink *self = (Stlink *)probe;
    guint8 reply[2];
    gint64 asked_us = g_get_monotonic_time();
    if (!swoop_stlink_exchange(&self->link, STLINK_COMMAND(STLINK_DEBUG, STLINK_TRACE_COUNT), reply,
                               sizeof reply, error))
        return FALSE;

    /* A poll takes at most half the buffer. When both halves are full the second is overwritten
     * with no flag raised, so the time since the last poll can only tell whether that was possible.
     * The host may stall on either side of the probe's answer, so both polls count in full. */
    guint count = swoop_le16(reply), before = bytes->len;
    gboolean full = count >= self->trace_buffer_bytes / 2;
    self->backlog_bytes += (g_get_monotonic_time() - self->polled_us) * (self->baud / 1e7);
    self->polled_us = asked_us;
    *overrun = full && self->backlog_bytes > self->trace_buffer_bytes;
    self->backlog_bytes =
        full ? MAX(MIN(self->backlog_bytes, self->trace_buffer_bytes) - count, 0) : 0;
    g_byte_array_set_size(bytes, before + count);
    if (count == 0 || swoop_stlink_receive(&self->link, self->link.trace_endpoint,
                                           bytes->data + before, count, error))
        return TRUE;
    g_byte_array_set_size(bytes, before);
    return FALSE;
}

static void stlink_close(SwoopProbe *probe)
{
    Stlink *self = (Stlink *)probe;
    gboolean answers = self->trace_buffer_bytes == 0 || stlink_trace_stop(probe, NULL);
    for (guint port = 0; port < 32 && answers; port++) {
        guint8 status[2]; /* wrong on J28 */
        if (self->open_ports >> port & 1)
            answers = swoop_stlink_exchange(&self->link,
                                            STLINK_COMMAND(STLINK_DEBUG, STLINK_CLOSE_PORT, port),
                                            status, sizeof status, NULL);
    }
    if (self->in_debug && answers && self->requested_power)
        write_ctrl_stat(self, 0, NULL);
    if (self->in_debug && answers)
        swoop_stlink_exchange(&self->link, STLINK_COMMAND(STLINK_DEBUG, STLINK_LEAVE), NULL, 0,
                              NULL);
    self->link.usb->close(self->link.usb);
    g_free(self);
}

SwoopProbe *swoop_stlink_open(SwoopUsb *usb, GError **error)
{
    Stlink *self = g_new0(Stlink, 1);
    g_autoptr(SwoopProbe) probe = &self->probe;
    probe->ops = &swoop_stlink_ops;
    swoop_probe_log_words("open-stlink", (guint32[]){usb->product_id, usb->reset != NULL}, 2);
    if (!swoop_stlink_link_init(&self->link, usb, error))
        return NULL;

    const char *problem = NULL, *name = identify(usb->product_id, &problem);
    g_snprintf(probe->name, sizeof probe->name, "%s (V%uJ%u)", name != NULL ? name : "ST-LINK",
               self->link.major, self->link.firmware);
    probe->batches = swoop_stlink_has(&self->link, 32, 2);
    probe->max_burst = probe->batches ? MAX_BLOCK_BYTES / 4 : 1;
    probe->max_baud = self->link.major >= 3 ? V3_MAX_BAUD : V2_MAX_BAUD;
    if (swoop_stlink_has(&self->link, 24, 1))
        return g_steal_pointer(&probe);
    swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                     "The firmware of this %s is too old, or is for STM8 only. Update it with ST's "
                     "upgrade tool, STSW-LINK007.",
                     probe->name);
    return NULL;
}

/* Old ST-LINKs have twelve raw bytes as their serial number, in place of text. */
static char *read_serial(SwoopUsbDevice *device)
{
    guint8 raw[255];
    gsize length = swoop_usb_device_raw_text(device, device->descriptor.iSerialNumber, raw);
    if (length != BINARY_SERIAL_DESCRIPTOR_BYTES)
        return length > 0 ? swoop_usb_device_serial(device) : NULL;
    GString *serial = g_string_new(NULL);
    for (gsize at = 2; at < length; at += 2)
        g_string_append_printf(serial, "%02X", raw[at]);
    return g_string_free(serial, FALSE);
}

static void stlink_examine(SwoopUsbDevice *device, GPtrArray *infos)
{
    const char *problem = NULL, *name = identify(device->descriptor.idProduct, &problem);
    if (device->descriptor.idVendor != VENDOR_ST || name == NULL)
        return;
    SwoopProbeInfo *info = swoop_usb_device_add(device, infos, &swoop_stlink_ops, name);
    if (problem != NULL) {
        info->state = SWOOP_PROBE_UNSUPPORTED;
        info->remedy = g_strdup(problem);
        return;
    }
    info->serial = read_serial(device);
    swoop_usb_device_try(device, INTERFACE, info);
}

static SwoopProbe *stlink_open(const SwoopProbeInfo *info, GError **error)
{
    SwoopUsb *usb = swoop_usb_open(info, error);
    return usb != NULL ? swoop_stlink_open(usb, error) : NULL;
}

const SwoopProbeOps swoop_stlink_ops = {
    .id = "stlink",
    .examine = stlink_examine,
    .open = stlink_open,
    .close = stlink_close,
    .connect = stlink_connect,
    .select_port = stlink_select_port,
    .read = stlink_read,
    .write = stlink_write,
    .write_byte = stlink_write_byte,
    .read_repeatedly = stlink_read_repeatedly,
    .access = stlink_access,
    .read_registers = stlink_read_registers,
    .nearest_baud = stlink_nearest_baud,
    .trace_start = stlink_trace_start,
    .trace_stop = stlink_trace_stop,
    .trace_read = stlink_trace_read,
};
