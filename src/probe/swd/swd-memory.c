/* Access ports, and memory through them. Every access sets SELECT, CSW and TAR afresh: they share
 * its exchange, so a cache would save little and could go stale in a reset. */
#include "probe/swd/swd.h"

enum {
    AP_CSW = 0x00,
    AP_TAR = 0x04,
    AP_DRW = 0x0C,
    AP_BANKED = 0x10, /* four registers, which show the 16 bytes around TAR */
    AP_BASE = 0xF8,
    AP_IDR = 0xFC,
    ADIV6_AP_REGISTERS = 0xD00,
    ADIV6_DEVARCH = 0xFBC,
};

#define CSW_BYTE 0x00U
#define CSW_WORD 0x02U
#define CSW_INCREMENT 0x10U
#define CSW_SECURE_ALLOWED (1U << 23)
#define CSW_CACHEABLE (1U << 27)
#define CSW_NON_SECURE (1U << 30)
#define CSW_AHB 0xA2000000U /* privileged, as the debugger */
#define CSW_KEPT 0xFF00F000U
#define IDR_CLASS_MEMORY 8
#define DEVARCH_MEMORY_PORT 0x47700A17
#define BANK_BASEPTR0 2
#define ROM_ENTRIES 512
#define TAR_WRAP_BYTES 1024
#define SET_UP_TRANSFERS 3
#define CPUID_ADDRESS 0xE000ED00

/* A fault gives 0 and is no error. */
static gboolean peek_register(SwoopSwd *self, guint32 address, guint32 *value, GError **error)
{
    SwoopSwdTransfer list[] = {{SWD_SELECT, address & ~0xFU},
                               {SWD_AP | SWD_READ | (address & 0xC)}};
    g_autoptr(GError) failure = NULL;
    *value = swoop_swd_run(self, list, G_N_ELEMENTS(list), &failure) ? list[1].value : 0;
    return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_FAULT, error);
}

static gboolean add_if_memory_port(SwoopSwd *self, guint32 address, GError **error)
{
    guint32 architecture;
    if (!peek_register(self, address + ADIV6_DEVARCH, &architecture, error))
        return FALSE;
    if ((architecture & 0xFFF0FFFF) == DEVARCH_MEMORY_PORT)
        self->port_addresses[self->port_count++] = address;
    return TRUE;
}

/* An ADIv6 debug port points to its only access port, or to a ROM table of them. */
static gboolean find_ports(SwoopSwd *self, GError **error)
{
    if ((self->probe.target_id & 0x0FFFFFFF) == 0x00040927) { /* the RP2350's two cores */
        self->port_addresses[self->port_count++] = 0x2000;
        self->port_addresses[self->port_count++] = 0x4000;
        return TRUE;
    }

    SwoopSwdTransfer list[] = {
        {SWD_SELECT, BANK_BASEPTR0}, {SWD_READ | SWD_DPIDR}, {SWD_SELECT, 0}};
    if (!swoop_swd_run(self, list, G_N_ELEMENTS(list), error))
        return FALSE;
    guint32 base = list[1].value & ~0xFFFU, entry = list[1].value & 1;
    if (entry != 0 && !add_if_memory_port(self, base, error))
        return FALSE;
    if (self->port_count > 0)
        return TRUE;
    for (guint i = 0; entry != 0 && i < ROM_ENTRIES && self->port_count < SWOOP_SWD_MAX_PORTS; i++)
        if (!peek_register(self, base + 4 * i, &entry, error) ||
            (entry & 1 && !add_if_memory_port(self, base + (entry & ~0xFFFU), error)))
            return FALSE;
    return TRUE;
}

/* Without this bit, a read passes the data cache by and may give stale memory. */
static gboolean see_through_cache(SwoopSwd *self, GError **error)
{
    guint32 cpuid = 0;
    g_autoptr(GError) failure = NULL;
    if (!swoop_swd_read(&self->probe, CPUID_ADDRESS, &cpuid, 1, &failure))
        return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_FAULT, error);
    if (swoop_may_have_cache(cpuid))
        self->csw |= CSW_CACHEABLE;
    return TRUE;
}

gboolean swoop_swd_select_port(SwoopProbe *probe, guint port, GError **error)
{
    SwoopSwd *self = (SwoopSwd *)probe;
    gboolean adiv6 = self->version >= 3;
    if (adiv6 && self->port_count == 0 && !find_ports(self, error))
        return FALSE;

    guint32 select = 0, idr = 0, csw;
    if (port < (adiv6 ? self->port_count : 256)) {
        select = adiv6 ? self->port_addresses[port] + ADIV6_AP_REGISTERS : port << 24;
        if (!peek_register(self, select + AP_IDR, &idr, error))
            return FALSE;
    }

    /* Other kinds of port are never written: where TAR would be, an nRF's erases the chip. A locked
     * chip may hide its first port, and then every access faults. */
    if ((idr >> 13 & 15) != IDR_CLASS_MEMORY) {
        if (port > 0)
            return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                    "The target has no memory behind access port %u. Choose "
                                    "another core.",
                                    port);
        self->csw = 0;
        return TRUE;
    }
    if (!peek_register(self, select + AP_CSW, &csw, error) ||
        !peek_register(self, select + AP_BASE, &probe->rom_table, error))
        return FALSE;

    guint bus = idr & 15;
    self->select = select;
    if (bus != 1 && bus != 5 && bus != 8) { /* no AHB, so no Cortex-M: its own defaults suit it */
        self->csw = (csw & CSW_KEPT) | 1U << 31;
        return TRUE;
    }
    self->csw = CSW_AHB | (csw & CSW_SECURE_ALLOWED ? 0 : CSW_NON_SECURE);
    return see_through_cache(self, error);
}

static gboolean check_port(const SwoopSwd *self, GError **error)
{
    return self->csw != 0 ||
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_FAULT,
                            "The target shows no access port to its memory. It is probably "
                            "locked against debugging.");
}

/* `list` has room for the set-up, and then holds `count` transfers of DRW. */
static gboolean run_access(SwoopSwd *self, guint32 mode, guint32 address, SwoopSwdTransfer *list,
                           gsize count, GError **error)
{
    if (!check_port(self, error))
        return FALSE;
    list[0] = (SwoopSwdTransfer){SWD_SELECT, self->select};
    list[1] = (SwoopSwdTransfer){SWD_AP | AP_CSW, self->csw | mode};
    list[2] = (SwoopSwdTransfer){SWD_AP | AP_TAR, address};
    return swoop_swd_run(self, list, SET_UP_TRANSFERS + count, error);
}

static gboolean read_words(SwoopProbe *probe, guint32 mode, guint32 address, guint32 *words,
                           gsize count, GError **error)
{
    g_assert(count <= SWOOP_SWD_MAX_BURST);
    SwoopSwdTransfer list[SET_UP_TRANSFERS + SWOOP_SWD_MAX_BURST];
    for (gsize i = 0; i < count; i++)
        list[SET_UP_TRANSFERS + i] = (SwoopSwdTransfer){SWD_AP | SWD_READ | AP_DRW};
    if (!run_access((SwoopSwd *)probe, mode, address, list, count, error))
        return FALSE;
    for (gsize i = 0; i < count; i++)
        words[i] = list[SET_UP_TRANSFERS + i].value;
    return TRUE;
}

gboolean swoop_swd_read(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                        GError **error)
{
    g_assert(address % 4 == 0);
    for (gsize at = 0, part; at < count; at += part, address += 4 * part) {
        part = MIN(count - at, (TAR_WRAP_BYTES - address % TAR_WRAP_BYTES) / 4);
        if (!read_words(probe, CSW_WORD | CSW_INCREMENT, address, words + at, part, error))
            return FALSE;
    }
    return TRUE;
}

gboolean swoop_swd_read_repeatedly(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                                   GError **error)
{
    return read_words(probe, CSW_WORD, address, words, count, error);
}

static gboolean write_one(SwoopProbe *probe, guint32 mode, guint32 address, guint32 value,
                          GError **error)
{
    SwoopSwdTransfer list[] = {[SET_UP_TRANSFERS] = {SWD_AP | AP_DRW, value}};
    return run_access((SwoopSwd *)probe, mode, address, list, 1, error);
}

gboolean swoop_swd_write(SwoopProbe *probe, guint32 address, guint32 word, GError **error)
{
    return write_one(probe, CSW_WORD, address, word, error);
}

gboolean swoop_swd_write_byte(SwoopProbe *probe, guint32 address, guint8 byte, GError **error)
{
    return write_one(probe, CSW_BYTE, address, (guint32)byte << address % 4 * 8, error);
}

/* Transfers that are being gathered for one run. */
typedef struct {
    SwoopSwd *swd;
    GArray *transfers;
    GPtrArray *results; /* for each of them: where its value goes, or NULL */
    gboolean banked;    /* SELECT shows the banked registers */
    guint32 window;     /* which then show the words from here on */
} Script;

static void add_transfer(Script *script, guint8 request, guint32 value, guint32 *result)
{
    g_array_append_val(script->transfers, ((SwoopSwdTransfer){request, value}));
    g_ptr_array_add(script->results, result);
}

static void aim(Script *script, guint32 address, gboolean banked)
{
    if (script->banked)
        add_transfer(script, SWD_SELECT, script->swd->select, NULL);
    add_transfer(script, SWD_AP | AP_TAR, address, NULL);
    if (banked)
        add_transfer(script, SWD_SELECT, script->swd->select + AP_BANKED, NULL);
    script->banked = banked;
    script->window = address;
}

static void add_block(Script *script, const SwoopAccess *item)
{
    for (guint32 i = 0, address = item->address; i < item->count; i++, address += 4) {
        if (i == 0 || address % TAR_WRAP_BYTES == 0)
            aim(script, address, FALSE);
        add_transfer(script, SWD_AP | SWD_READ | AP_DRW, 0, &item->words[i]);
    }
}

/* The core's debug registers lie together, so that banking spares each a write of TAR. */
static void add_word(Script *script, SwoopAccess *item, const SwoopAccess *next)
{
    guint32 window = item->address & ~0xFU;
    if (!script->banked || script->window != window) {
        gboolean banked = next != NULL && (next->address & ~0xFU) == window;
        aim(script, banked ? window : item->address, banked);
    }
    guint8 request = SWD_AP | (script->banked ? item->address & 0xC : AP_DRW);
    if (item->kind == SWOOP_ACCESS_READ)
        add_transfer(script, request | SWD_READ, 0, &item->value);
    else
        add_transfer(script, request, item->value, NULL);
}

gboolean swoop_swd_access(SwoopProbe *probe, SwoopAccess *list, gsize count, GError **error)
{
    SwoopSwd *self = (SwoopSwd *)probe;
    g_autoptr(GArray) transfers = g_array_new(FALSE, FALSE, sizeof(SwoopSwdTransfer));
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    Script script = {self, transfers, results};
    add_transfer(&script, SWD_SELECT, self->select, NULL);
    add_transfer(&script, SWD_AP | AP_CSW, self->csw | CSW_WORD | CSW_INCREMENT, NULL);
    for (gsize i = 0; i < count; i++) {
        if (list[i].kind == SWOOP_ACCESS_READ_BLOCK)
            add_block(&script, &list[i]);
        else
            add_word(&script, &list[i], i + 1 < count ? &list[i + 1] : NULL);
    }
    if (!check_port(self, error) ||
        !swoop_swd_run(self, (SwoopSwdTransfer *)transfers->data, transfers->len, error))
        return FALSE;
    for (guint i = 0; i < transfers->len; i++)
        if (results->pdata[i] != NULL)
            *(guint32 *)results->pdata[i] = g_array_index(transfers, SwoopSwdTransfer, i).value;
    return TRUE;
}

/* The last writes of an access port's set-up, as far as a list has got. */
typedef struct {
    const SwoopSwdTransfer *select, *csw, *tar;
} SetUp;

/* Returns whether the transfer writes to memory. */
static gboolean follow(SetUp *self, const SwoopSwdTransfer *transfer)
{
    gboolean banked = self->select != NULL && self->select->value & AP_BANKED;
    if (transfer->request == SWD_SELECT)
        self->select = transfer;
    else if (!banked && transfer->request == (SWD_AP | AP_CSW))
        self->csw = transfer;
    else if (!banked && transfer->request == (SWD_AP | AP_TAR))
        self->tar = transfer;
    else
        return (transfer->request & (SWD_AP | SWD_READ)) == SWD_AP;
    return FALSE;
}

gboolean swoop_swd_writes_memory(const SwoopSwdTransfer *list, gsize count)
{
    SetUp now = {0};
    for (gsize i = 0; i < count; i++)
        if (follow(&now, &list[i]))
            return TRUE;
    return FALSE;
}

gsize swoop_swd_restate(const SwoopSwdTransfer *list, gsize at, gsize count,
                        SwoopSwdTransfer restated[SWOOP_SWD_MAX_RESTATED])
{
    gboolean writes_port = FALSE, needs_csw = FALSE, needs_tar = FALSE;
    for (gsize i = at; i < at + count; i++)
        writes_port |= (list[i].request & (SWD_AP | SWD_READ)) == SWD_AP;
    SetUp before = {0};
    for (gsize i = 0; i < at && writes_port; i++)
        follow(&before, &list[i]);
    if (before.select == NULL)
        return 0;

    /* A word that is written is aimed at just before, or banked, so TAR has not moved on since. */
    SetUp now = before;
    for (gsize i = at; i < at + count; i++) {
        gboolean writes_memory = follow(&now, &list[i]);
        needs_csw |= writes_memory && now.csw != NULL && now.csw == before.csw;
        needs_tar |= writes_memory && now.tar != NULL && now.tar == before.tar;
    }
    gsize size = 0;
    guint32 select = before.select->value;
    if ((needs_csw || needs_tar) && select & AP_BANKED)
        restated[size++] = (SwoopSwdTransfer){SWD_SELECT, select - AP_BANKED};
    else
        restated[size++] = *before.select;
    if (needs_csw)
        restated[size++] = *before.csw;
    if (needs_tar)
        restated[size++] = *before.tar;
    if (restated[0].value != select)
        restated[size++] = *before.select;
    return size;
}
