#include "target/coresight/rom-table.h"

#include "target/registers.h"

#define ENTRY_PRESENT 1
#define ENTRY_HAS_POWER_DOMAIN 4
#define MOST_ENTRIES 128 /* of all tables together, which also ends a loop of tables */
#define CLASS_TABLE 1
#define CLASS_COMPONENT 9
#define DEVTYPE_TRACE_PORT 0x11
#define DEVTYPE_ETM 0x13
#define DEVARCH_TABLE 0x47700AF7U
#define DEVID_NRZ (1U << 11)

/* Components in the core's private space are known by their addresses, and are not read: on Armv7-M
 * they have no DEVTYPE anyway. Returns whether `base` is such an address. */
static gboolean take_architected(guint32 base, SwoopComponents *found)
{
    guint32 *place = base == DWT_BASE    ? &found->dwt
                     : base == ITM_BASE  ? &found->itm
                     : base == TPIU_BASE ? &found->swo
                     : base == ETM_BASE  ? &found->etm
                                         : NULL;
    if (place != NULL)
        *place = base;
    return place != NULL || (base >= PRIVATE_SPACE && base < TPIU_BASE);
}

static gboolean take_by_ids(SwoopCore *core, guint32 base, SwoopComponents *found,
                            gboolean *is_table, GError **error)
{
    guint32 cidr1, architecture = 0, type = 0, id = 0;
    if (!swoop_core_peek(core, base + CORESIGHT_CIDR1, &cidr1, error) ||
        (cidr1 >> 4 == CLASS_COMPONENT &&
         (!swoop_core_peek(core, base + CORESIGHT_DEVARCH, &architecture, error) ||
          !swoop_core_peek(core, base + CORESIGHT_DEVTYPE, &type, error) ||
          !swoop_core_peek(core, base + CORESIGHT_DEVID, &id, error))))
        return FALSE;
    *is_table = cidr1 >> 4 == CLASS_TABLE || architecture == DEVARCH_TABLE;
    if (type == DEVTYPE_TRACE_PORT && id & DEVID_NRZ && found->swo == 0)
        found->swo = base;
    if (type == DEVTYPE_ETM && found->etm == 0)
        found->etm = base;
    return TRUE;
}

/* A component in a power domain of its own may be off, and is left alone. */
gboolean swoop_rom_table_walk(SwoopCore *core, SwoopComponents *found, GError **error)
{
    guint32 tables[MOST_ENTRIES + 1] = {core->rom_table != 0 ? core->rom_table : ROM_TABLE};
    guint count = 1, entries = 0;
    *found = (SwoopComponents){.is_complete = TRUE};
    for (guint i = 0; i < count; i++) {
        for (guint32 at = tables[i], entry;; at += 4) {
            gboolean readable = FALSE, is_table;
            if (entries++ < MOST_ENTRIES &&
                !swoop_core_try_read(core, at, &entry, 1, &readable, error))
                return FALSE;
            found->is_complete &= readable;
            if (!readable || entry == 0)
                break;
            guint32 base = tables[i] + (entry & -CORESIGHT_BYTES);
            if (!(entry & ENTRY_PRESENT) || take_architected(base, found) ||
                entry & ENTRY_HAS_POWER_DOMAIN)
                continue;
            if (!take_by_ids(core, base, found, &is_table, error))
                return FALSE;
            if (is_table)
                tables[count++] = base;
        }
    }
    return TRUE;
}
