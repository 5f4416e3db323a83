/* The probes' replies. Each fake knows just enough to keep its driver going; an input says which
 * replies to spoil.
 */
#include <sys/socket.h>

#include "base/bytes.h"
#include "fuzz/fake-usb.h"
#include "fuzz/faults.h"
#include "probe/cmsis-dap/cmsis-dap-link.h"
#include "probe/stlink/stlink-link.h"

#define APPEND(array, ...)                                                                         \
    g_byte_array_append(array, (const guint8[]){__VA_ARGS__}, sizeof((const guint8[]){__VA_ARGS__}))

static guint variant; /* of the device */
static gboolean spoilt;

/* A failure comes with its cause. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        g_autoptr(GError) error = NULL;                                                            \
        gboolean done = call;                                                                      \
        g_assert_true(done ? error == NULL : error != NULL);                                       \
        if (!spoilt)                                                                               \
            g_assert_no_error(error);                                                              \
        sound = sound && done;                                                                     \
    } while (0)

static gboolean use_memory(SwoopProbe *probe)
{
    const SwoopProbeOps *ops = probe->ops;
    gboolean sound = TRUE;
    guint32 words[300];
    SwoopAccess list[] = {{SWOOP_ACCESS_HALT, 0xE000EDF0, 3},
                          {SWOOP_ACCESS_READ, 0x20000000},
                          {SWOOP_ACCESS_READ, 0x20000004},
                          {SWOOP_ACCESS_READ_BLOCK, 0x200003F8, .count = 4, .words = words},
                          {SWOOP_ACCESS_WRITE, 0x20000000, 1},
                          {SWOOP_ACCESS_RESUME, 0xE000EDF0, 1}};
    TRY(ops->read(probe, 0x200003F0, words, variant & 8 ? G_N_ELEMENTS(words) : 8, &error));
    TRY(ops->write(probe, 0x20000000, 1, &error));
    TRY(ops->write_byte(probe, 0x20000001, 1, &error));
    TRY(ops->read_repeatedly(probe, 0xE000101C, words, MIN(probe->max_burst, 16), &error));
    TRY(ops->access(probe, list, G_N_ELEMENTS(list), &error));
    if (probe->reads_registers)
        TRY(ops->read_registers(probe, words, &error));
    return sound;
}

static gboolean use_trace(SwoopProbe *probe)
{
    gboolean sound = probe->max_baud > 0, overrun;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (sound)
        TRY(probe->ops->trace_start(probe, probe->ops->nearest_baud(probe, 200000), &error));
    for (guint i = 0; i < 3 && sound; i++)
        TRY(probe->ops->trace_read(probe, bytes, &overrun, &error));
    TRY(probe->ops->trace_stop(probe, &error));
    return sound && bytes->len > 0;
}

static void use_probe(const char *spec, FuzzInput input)
{
    variant = fuzz_number(&input, 1);
    spoilt = input.size > 0;
    faults_start(input);
    gboolean sound = TRUE;
    g_autoptr(SwoopProbe) probe = NULL;
    TRY((probe = swoop_probe_open(spec, &error)) != NULL);
    if (sound && spoilt)
        probe->core = variant >> 5 == 7;
    if (sound)
        TRY(probe->ops->connect(probe, 4000, &error));
    if (sound)
        TRY(probe->ops->select_port(probe, 0, &error));
    if (sound) {
        sound = use_memory(probe);
        sound = use_trace(probe) && sound;
    }
    g_assert_true(sound || spoilt); /* else the fake leaves part of the driver untried */
}

static void run_usb(const FuzzTarget *self, FuzzInput input)
{
    const FakeUsbDevice *device = self->data;
    fake_usb_plug(device);
    use_probe(device->hid ? "cmsis-dap" : self->name, input);
    fake_usb_plug(NULL);
}

static void append_words(GByteArray *reply, guint32 word, gsize size)
{
    for (gsize i = 0; i < size; i++)
        APPEND(reply, word >> i % 4 * 8);
}

static void answer_stlink_debug(const guint8 *command, GByteArray *reply)
{
    static guint batch_items;
    if (command[1] == STLINK_RUN_BATCH)
        batch_items = swoop_le16(command + 2);
    else if (command[1] == STLINK_FETCH_BATCH)
        append_words(reply, 0x80, 8 * batch_items);
    else if (command[1] == STLINK_READ_BLOCK || command[1] == STLINK_READ_FIXED)
        append_words(reply, 0, swoop_le16(command + 6));
    else if (command[1] == STLINK_READ_REGISTER)
        APPEND(reply, LE32(0x80), LE32(0xF0000000));
    else if (command[1] == STLINK_LIST_CLOCKS)
        append_words(APPEND(reply, LE32(0x80), LE32(0), LE32(2), LE32(8000)), 1000, 36);
    else if (command[1] != STLINK_WRITE_BLOCK && command[1] != STLINK_WRITE_BYTES &&
             command[1] != STLINK_LEAVE)
        append_words(reply, 0x80, command[1] == STLINK_READ_CORE_REGISTERS ? 88 : 12);
}

static void answer_stlink(const guint8 *command, gsize size, GByteArray *reply)
{
    static const guint versions[] = {0x3000, 0x2000 | 37 << 6, 0x2000 | 28 << 6, 0x2000 | 24 << 6};
    if (size != STLINK_COMMAND_BYTES)
        return;
    if (command[0] == STLINK_DEBUG)
        answer_stlink_debug(command, reply);
    else if (command[0] == STLINK_VERSION)
        APPEND(reply, versions[variant % 4] >> 8, versions[variant % 4] & 0xFF, LE32(0));
    else if (command[0] == STLINK_VERSION_V3)
        append_words(reply, 0x70003, 12);
    else if (command[0] == STLINK_MODE || command[0] == STLINK_VOLTAGE)
        append_words(reply, 0x601, 8);
}

const FuzzTarget fuzz_stlink = {"stlink", run_usb, fuzz_seed_edits, 500,
                                &(FakeUsbDevice){0x0483, 0x374E, answer_stlink}};

/* Serves as DPIDR, as CTRL/STAT with power on, and as an enabled memory port's registers. An
 * ADIv6 port has no ROM table unless a fault makes one. */
static guint32 read_register(guint request)
{
    return request & SWD_AP || (request & 0xC) == SWD_RDBUFF ? 0x24770041
           : (request & 0xC) == SWD_DPIDR ? (variant & 16 && spoilt ? 0x4C013477 : 0x2BA01477)
                                          : 0xF0000001;
}

static void answer_dap(const guint8 *command, gsize size, GByteArray *reply)
{
    APPEND(reply, command[0]);
    if (command[0] == DAP_INFO) {
        APPEND(reply, 2, LE16(command[1] == 0xFF ? 64 << variant % 4 : 5));
    } else if (command[0] == DAP_SWO_BAUDRATE) {
        APPEND(reply, LE32(12000000 / (12000000 / MAX(swoop_le32(command + 1), 1) + 1)));
    } else if (command[0] == DAP_SWO_DATA) {
        append_words(APPEND(reply, 1, LE16(59)), 0x70, 59);
    } else if (command[0] == DAP_TRANSFER) {
        APPEND(reply, command[2], 1);
        for (gsize at = 3, i = 0; i < command[2]; i++, at += command[at] & SWD_READ ? 1 : 5)
            if (command[at] & SWD_READ)
                append_words(reply, read_register(command[at]), 4);
    } else {
        APPEND(reply, command[0] == DAP_CONNECT);
    }
}

const FuzzTarget fuzz_cmsis_dap = {"cmsis-dap", run_usb, fuzz_seed_edits, 500,
                                   &(FakeUsbDevice){0x2E8A, 0x000C, answer_dap}};

/* A report is padded to its full size. */
static void answer_hid(const guint8 *command, gsize size, GByteArray *reply)
{
    answer_dap(command, size, reply);
    append_words(reply, 0, size - MIN(reply->len, size));
}

const FuzzTarget fuzz_cmsis_dap_hid = {"cmsis-dap-hid", run_usb, fuzz_seed_edits, 500,
                                       &(FakeUsbDevice){0x0D28, 0x0204, answer_hid, TRUE}};

static guint bit_at(const guint8 *bytes, guint at)
{
    return bytes[at / 8] >> at % 8 & 1;
}

/* A request is the eight bits before the host lets go of the line. */
static void answer_swd(const guint8 *command, GByteArray *reply)
{
    guint bits = swoop_le16(command + 2), size = (bits + 7) / 8;
    const guint8 *drive = command + 4, *out = drive + size;
    append_words(reply, 0, size + 1);
    for (guint at = 8; at + 36 <= bits; at++) {
        if (bit_at(drive, at) || !bit_at(drive, at - 1))
            continue;
        guint request = 0;
        for (guint i = 0; i < 4; i++)
            request |= bit_at(out, at - 7 + i) << i;
        guint32 word = read_register(request);
        guint64 answer = 1 | (guint64)word << 3 | (guint64)__builtin_parity(word) << 35;
        for (guint i = 0; i < 36; i++)
            reply->data[(at + i) / 8] |= (answer >> i & 1) << (at + i) % 8;
    }
}

static void answer_jlink_swo(guint8 what, GByteArray *reply)
{
    if (what == 0x6E) /* rates */
        APPEND(reply, LE32(28), LE32(0), LE32(6000000), LE32(1), LE32(4096), LE32(0), LE32(0));
    else if (what == 0x66) /* read */
        APPEND(reply, LE32(0), LE32(4), LE32(0x70707070));
    else
        APPEND(reply, LE32(0));
}

static void answer_jlink(const guint8 *command, gsize size, GByteArray *reply)
{
    switch (command[0]) {
    case 0x01: /* firmware */
        APPEND(reply, LE16(2), 'J', 0);
        break;
    case 0x05: /* set the clock */
        break;
    case 0x07: /* pins */
        append_words(reply, 3300, 8);
        break;
    case 0x09: /* register */
        append_words(APPEND(reply, LE16(1), LE16(4), LE16(16), LE16(4)), 0x10001, 68);
        break;
    case 0xC0: /* clocks */
        APPEND(reply, LE32(48000000), LE16(4));
        break;
    case 0xCF:
        answer_swd(command, reply);
        break;
    case 0xD4: /* free memory */
        append_words(reply, 1024 << variant % 4, 4);
        break;
    case 0xEB:
        answer_jlink_swo(command[1], reply);
        break;
    default: /* it has every feature */
        append_words(reply, G_MAXUINT32, command[0] == 0xED ? 32 : 4);
    }
}

const FuzzTarget fuzz_jlink = {"jlink", run_usb, fuzz_seed_edits, 200,
                               &(FakeUsbDevice){0x1366, 0x0101, answer_jlink}};

/* OpenOCD is the far end of a socket pair, which answers as each command is written. */
static GSocketConnection *openocd_connection;
static int openocd_end = -1;

GSocketConnection *__wrap_g_socket_client_connect(GSocketClient *client, GSocketConnectable *where,
                                                  GCancellable *cancellable, GError **error);
__typeof__(g_output_stream_write_all) __wrap_g_output_stream_write_all,
    __real_g_output_stream_write_all;

GSocketConnection *__wrap_g_socket_client_connect(GSocketClient *client, GSocketConnectable *where,
                                                  GCancellable *cancellable, GError **error)
{
    int ends[2];
    g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
    g_autoptr(GSocket) socket = g_socket_new_from_fd(ends[0], NULL);
    openocd_end = ends[1];
    return openocd_connection = g_socket_connection_factory_create_connection(socket);
}

gboolean __wrap_g_output_stream_write_all(GOutputStream *stream, const void *command, gsize count,
                                          gsize *written, GCancellable *cancellable, GError **error)
{
    if (openocd_connection == NULL)
        return __real_g_output_stream_write_all(stream, command, count, written, cancellable,
                                                error);
    g_autoptr(GString) reply = g_string_new("type target_trace data 7070\r\n\x1a"
                                            "0 ");
    if (strstr(command, " 32 ") == NULL)
        g_string_append(reply, "200000"); /* a name, a count or a baud */
    for (guint i = 0; strstr(command, " 32 ") != NULL && i < 256; i++)
        g_string_append(reply, "0x1 ");
    gsize size = reply->len;
    g_string_set_size(reply, size + 64);
    gboolean gone = faults_apply((guint8 *)reply->str, &size, reply->len - 1) > 0;
    reply->str[size] = '\x1a';
    if (!gone)
        send(openocd_end, reply->str, size + 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    /* Rather than wait for a reply that now looks like a notification, the driver finds it gone. */
    const char *last = memrchr(reply->str, '\x1a', size);
    if (gone || g_str_has_prefix(last != NULL ? last + 1 : reply->str, "type "))
        shutdown(openocd_end, SHUT_WR);
    return TRUE;
}

static void run_openocd(const FuzzTarget *self, FuzzInput input)
{
    use_probe("openocd", input);
    close(openocd_end);
    openocd_connection = NULL;
}

const FuzzTarget fuzz_openocd = {"openocd", run_openocd, fuzz_seed_edits, 200};
