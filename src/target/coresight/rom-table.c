#include "target/coresight/rom-table.h"

#include "target/registers.h"

#define ENTRY_PRESENT 1
#define MOST_ENTRIES 128 /* of all tables together, which also ends a loop of tables */
#define CLASS_TABLE 1
#define CLASS_COMPONENT 9
#define DEVTYPE_TRACE_PORT 0x11
#define DEVTYPE_ETM 0x13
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

static gboolean take_by_type(SwoopCore *core, guint32 base, SwoopComponents *found, GError **error)
{
    guint32 type, id;
    if (!swoop_core_peek(core, base + CORESIGHT_DEVTYPE, &type, error) ||
        !swoop_core_peek(core, base + CORESIGHT_DEVID, &id, error))
        return FALSE;
    if (type == DEVTYPE_TRACE_PORT && id & DEVID_NRZ && found->swo == 0)
        found->swo = base;
    if (type == DEVTYPE_ETM && found->etm == 0)
        found->etm = base;
    return TRUE;
}

gboolean swoop_rom_table_walk(SwoopCore *core, SwoopComponents *found, GError **error)
{
    guint32 tables[MOST_ENTRIES + 1] = {core->rom_table != 0 ? core->rom_table : ROM_TABLE};
    guint count = 1, entries = 0;
    *found = (SwoopComponents){0};
    for (guint i = 0; i < count; i++) {
        for (guint32 at = tables[i], entry = 1, cidr1; entry != 0 && entries++ < MOST_ENTRIES;
             at += 4) {
            if (!swoop_core_peek(core, at, &entry, error))
                return FALSE;
            guint32 base = tables[i] + (entry & -CORESIGHT_BYTES);
            if (!(entry & ENTRY_PRESENT) || take_architected(base, found))
                continue;
            if (!swoop_core_peek(core, base + CORESIGHT_CIDR1, &cidr1, error) ||
                (cidr1 >> 4 == CLASS_COMPONENT && !take_by_type(core, base, found, error)))
                return FALSE;
            if (cidr1 >> 4 == CLASS_TABLE)
                tables[count++] = base;
        }
    }
    return TRUE;
}
