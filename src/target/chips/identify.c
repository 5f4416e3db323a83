/* Finding a device's row in the table of chips, by reading only. */
#include "target/chips/chips.h"
#include "target/chips/garbled-sleep.h"
#include "target/registers.h"

#define MAKER_ARM 0x43B

/* Who designed the chip. Both are 0 if only Arm's name is on it, which says nothing. */
typedef struct {
    guint maker;
    guint part;
} Design;

static gboolean read_rom_table(SwoopCore *core, guint32 base, Design *design, GError **error)
{
    static const guint32 offsets[] = {0xFE0, 0xFE4, 0xFE8, CORESIGHT_PIDR4};
    guint32 pidr[G_N_ELEMENTS(offsets)];
    for (gsize i = 0; i < G_N_ELEMENTS(offsets); i++)
        if (!swoop_core_peek(core, base + offsets[i], &pidr[i], error))
            return FALSE;
    design->maker = (pidr[3] & 0xF) << 8 | (pidr[2] & 7) << 4 | (pidr[1] >> 4 & 0xF);
    design->part = (pidr[1] & 0xF) << 8 | (pidr[0] & 0xFF);
    return TRUE;
}

static gboolean is_anonymous(Design design)
{
    return design.maker == 0 || design.maker == MAKER_ARM;
}

static gboolean read_design(SwoopCore *core, Design *design, GError **error)
{
    guint32 id = core->device->probe->target_id;
    *design = (Design){(id >> 8 & 0xF) << 8 | (id >> 1 & 0x7F), id >> 12 & 0xFFF};
    if (is_anonymous(*design) && core->rom_table != 0 &&
        !read_rom_table(core, core->rom_table, design, error))
        return FALSE;

    /* The newer cores keep Arm's own table, and the chip's lies in one of the two pages below. */
    guint tables = core->part == PART_M7 || PART_IS_V8(core->part) ? 3 : 1;
    for (guint i = 0; is_anonymous(*design) && i < tables; i++)
        if (!read_rom_table(core, ROM_TABLE - i * CORESIGHT_BYTES, design, error))
            return FALSE;
    if (is_anonymous(*design))
        *design = (Design){0};
    return TRUE;
}

/* Whether it is safe, and of use, to read this row's id register. At another maker's address there
 * may be a block without a clock, which hangs the bus. */
static gboolean may_be(const SwoopChip *chip, const SwoopCore *core, Design design)
{
    if (core->device->sleep_garbles)
        return chip->dbgmcu_bits != 0;
    if ((chip->core_part != 0 && chip->core_part != core->part &&
         chip->second_core_part != core->part) ||
        (chip->part != 0 && chip->part != design.part))
        return FALSE;
    if (chip->maker == 0 || chip->maker == design.maker)
        return TRUE;
    /* A clone has its own maker's code, and ST's id register in the core's private space. */
    return chip->ids[0] != 0 && ((design.maker == 0 && core->device->probe->rom_table == 0) ||
                                 chip->id_address >= PRIVATE_SPACE);
}

static gboolean has_id(const SwoopChip *chip, guint32 id)
{
    if (chip->ids[0] == 0)
        return id != 0 && (id & chip->id_mask) == 0;
    for (gsize i = 0; i < G_N_ELEMENTS(chip->ids) && chip->ids[i] != 0; i++)
        if (chip->ids[i] == (id & chip->id_mask))
            return TRUE;
    return FALSE;
}

gboolean swoop_chip_has_id(const SwoopChip *chip, const guint32 *words, guint count)
{
    for (guint i = 0; i < count; i++)
        if (has_id(chip, words[i]))
            return TRUE;
    return FALSE;
}

static gboolean read_id(SwoopCore *core, guint32 address, SwoopReadBurst *id, GError **error)
{
    id->count = 1;
    return core->device->sleep_garbles ? swoop_garbled_sleep_read(core, address, id, error)
                                       : swoop_core_peek(core, address, id->words, error);
}

static gboolean find_row(SwoopCore *core, GError **error)
{
    Design design = {0};
    if (!core->device->sleep_garbles && !read_design(core, &design, error))
        return FALSE;

    SwoopReadBurst id = {0};
    guint32 id_address = 0;
    const SwoopChip *chip = swoop_chips;
    for (; chip->name != NULL; chip++) {
        if (!may_be(chip, core, design))
            continue;
        if (chip->id_address == 0)
            break;
        if (chip->id_address != id_address && !read_id(core, chip->id_address, &id, error))
            return FALSE;
        id_address = chip->id_address;
        if (swoop_chip_has_id(chip, id.words, id.count))
            break;
    }
    core->device->chip = chip->name != NULL ? chip : NULL;
    return TRUE;
}

gboolean swoop_chip_identify(SwoopCore *core, GError **error)
{
    if (!find_row(core, error) || (core->device->chip == NULL && core->part == PART_M7 &&
                                   !swoop_garbled_sleep_look(core, error)))
        return FALSE;
    for (gint64 end_us = g_get_monotonic_time() + SWOOP_GARBLED_SLEEP_PATIENCE_US;
         core->device->chip == NULL && core->device->sleep_garbles;) {
        if (g_get_monotonic_time() > end_us)
            return swoop_probe_fail(error, SWOOP_PROBE_ERROR_WAIT, SWOOP_GARBLED_SLEEP_ADVICE);
        if (!find_row(core, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_id_word(guint32 address)
{
    for (const SwoopChip *chip = swoop_chips; chip->name != NULL; chip++)
        if (chip->id_address == address && address != 0)
            return TRUE;
    return FALSE;
}

gboolean swoop_chip_may_hold_firmware(guint32 address, gsize count)
{
    if (address >= PRIVATE_SPACE)
        return DCRDR - address < 4 * count;
    if (address >= PERIPHERALS && address < EXTERNAL_MEMORY)
        return FALSE;
    return count > 1 || !is_id_word(address);
}
