#include "target/ownership.h"

#include "base/arrays.h"
#include "target/chips/chips.h"
#include "target/registers.h"

#define BLOCK_OF(address) ((address) & ~0xFFFU)

/* POSTINIT is left out of both, since it may read as a running count. */
#define PACE_BITS (DWT_CTRL_PCSAMPLENA | DWT_CTRL_POSTPRESET(15U) | DWT_CTRL_CYCTAP)
#define DWT_CTRL_SETTINGS (DWT_CTRL_CYCCNTENA | PACE_BITS | DWT_CTRL_SYNCTAP(3U) | DWT_CTRL_EVENTS)

typedef struct {
    SwoopParts part;
    SwoopBits bits;
    SwoopBits gate;
    gboolean outlives_reset;
    guint mark;
    guint32 first;    /* the word before any change of Swoop's */
    guint32 expected; /* and after its latest */
    guint32 doubted;
} SeenBits;

static gboolean is_listed(const SwoopRegisterChange *list, const SwoopRegisterChange *change)
{
    for (; list->address != 0; list++)
        if (list->address == change->address && (list->mask & change->mask) == change->mask)
            return TRUE;
    return FALSE;
}

SwoopParts swoop_parts_of(const SwoopCore *self, const SwoopRegisterChange *change)
{
    const SwoopChip *chip = self->device->chip;
    guint32 block = BLOCK_OF(change->address);
    if (change->address == DEMCR)
        return change->value & DEMCR_TRCENA ? SWOOP_PART_POWER : 0;
    if (change->address == DWT_CTRL) {
        if (change->kind == SWOOP_CHANGE_LOCK || change->mask & DWT_CTRL_CYCCNTENA)
            return SWOOP_PART_COUNTER;
        return change->mask & ~DWT_CTRL_EVENTS ? SWOOP_PART_SAMPLING : 0;
    }
    if (block == ITM_BASE || block == self->device->swo_block)
        return SWOOP_PART_PORT;
    if (chip == NULL)
        return 0;
    return (change->address == chip->debug_sleep.address ? SWOOP_PART_SLEEP : 0) |
           (is_listed(chip->enable, change) ? SWOOP_PART_RECIPE : 0) |
           (is_listed(chip->pin.claim, change) ? SWOOP_PART_PIN : 0);
}

/* A part, and all that it cannot work without. */
static SwoopParts with_needs(SwoopParts parts)
{
    if (parts & SWOOP_PART_SAMPLING)
        parts |= SWOOP_PART_COUNTER | SWOOP_PART_PORT;
    if (parts & SWOOP_PART_PORT)
        parts |= SWOOP_PART_RECIPE | SWOOP_PART_PIN | SWOOP_PART_POWER;
    return parts & SWOOP_PART_COUNTER ? parts | SWOOP_PART_POWER : parts;
}

static const SeenBits *find(const SwoopCore *self, SwoopParts part, SwoopBits bits)
{
    SWOOP_FOR_POINTERS (const SeenBits, seen, self->seen_bits)
        if (seen->part == part && seen->bits.address == bits.address &&
            (seen->bits.bits & bits.bits) == bits.bits)
            return seen;
    return NULL;
}

static void add(SwoopCore *self, const SwoopRegisterChange *change, SwoopParts part, SwoopBits bits,
                guint32 word)
{
    if (find(self, part, bits) == NULL)
        g_ptr_array_add(self->seen_bits,
                        SWOOP_NEW(SeenBits, part, bits, change->gate, change->outlives_reset,
                                  swoop_core_mark(self), word, word));
}

/* Firmware that prints over SWO may differ from Swoop in nothing but the ports that it enables. */
static gboolean add_stimulus_ports(SwoopCore *self, const SwoopRegisterChange *change,
                                   GError **error)
{
    static const guint32 addresses[] = {ITM_TER, ITM_TPR};
    for (gsize i = 0; i < G_N_ELEMENTS(addresses); i++) {
        SwoopBits bits = {addresses[i], G_MAXUINT32};
        guint32 word;
        if (find(self, SWOOP_PART_PORT, bits) != NULL)
            continue;
        if (!swoop_core_peek(self, bits.address, &word, error))
            return FALSE;
        add(self, change, SWOOP_PART_PORT, bits, word);
    }
    return TRUE;
}

gboolean swoop_ownership_note_before(SwoopCore *self, const SwoopRegisterChange *change,
                                     guint32 word, GError **error)
{
    guint32 address = change->address;
    SwoopParts parts = swoop_parts_of(self, change);

    /* Other registers are shared with what has nothing to do with trace, such as other pins. */
    if (address == DWT_CTRL) {
        add(self, change, SWOOP_PART_COUNTER, (SwoopBits){address, DWT_CTRL_SETTINGS}, word);
        add(self, change, SWOOP_PART_SAMPLING, (SwoopBits){address, PACE_BITS}, word);
    } else if (address == ITM_TCR) {
        add(self, change, SWOOP_PART_PORT, (SwoopBits){address, ~ITM_TCR_BUSY}, word);
        return add_stimulus_ports(self, change, error);
    } else if (address == ITM_TER) {
        add(self, change, SWOOP_PART_PORT, (SwoopBits){address, G_MAXUINT32}, word);
    } else if (parts & SWOOP_PART_SLEEP) {
        add(self, change, SWOOP_PART_SLEEP, (SwoopBits){address, G_MAXUINT32}, word);
    } else if (parts & (SWOOP_PART_PORT | SWOOP_PART_PIN)) {
        add(self, change, parts & ~SWOOP_PART_RECIPE, (SwoopBits){address, change->mask}, word);
    }
    return TRUE;
}

void swoop_ownership_ignore(SwoopCore *self, SwoopBits bits)
{
    SWOOP_FOR_POINTERS (SeenBits, seen, self->seen_bits)
        if (seen->bits.address == bits.address)
            seen->doubted |= bits.bits;
}

/* Read back, since a chip may lack some of the bits. */
gboolean swoop_ownership_note_after(SwoopCore *self, const SwoopRegisterChange *change,
                                    GError **error)
{
    gboolean read = FALSE;
    guint32 word = 0;
    SWOOP_FOR_POINTERS (SeenBits, seen, self->seen_bits) {
        guint32 mask = change->mask & seen->doubted;
        if (seen->bits.address != change->address || mask == 0)
            continue;
        if (!read && !swoop_core_read(self, change->address, &word, error))
            return FALSE;
        read = TRUE;
        seen->expected = (seen->expected & ~mask) | (word & mask);
        seen->doubted &= ~mask;
    }
    return TRUE;
}

static gboolean held_at_first(const SwoopCore *self, SwoopParts part,
                              const SwoopRegisterChange *conditions)
{
    gboolean held = conditions->address != 0;
    for (; held && conditions->address != 0; conditions++) {
        const SeenBits *seen = find(self, part, (SwoopBits){conditions->address});
        held = seen != NULL && (seen->first & conditions->mask) == conditions->value;
    }
    return held;
}

/* What Swoop found in such a part was the firmware's own, so undoing is what gives it back. */
static SwoopParts in_use_at_first(const SwoopCore *self, SwoopParts changed)
{
    static const SwoopRegisterChange sampling[] = {
        {DWT_CTRL, DWT_CTRL_PCSAMPLENA, DWT_CTRL_PCSAMPLENA}, {0}};
    static const SwoopRegisterChange itm[] = {{ITM_TCR, ITM_TCR_ITMENA, ITM_TCR_ITMENA}, {0}};
    SwoopParts parts = 0;
    if (held_at_first(self, SWOOP_PART_SAMPLING, sampling))
        parts |= SWOOP_PART_SAMPLING;
    /* Debuggers enable the ITM as they attach, but it leads nowhere without the rest. */
    if (held_at_first(self, SWOOP_PART_PORT, itm) &&
        !(changed & (SWOOP_PART_POWER | SWOOP_PART_RECIPE)))
        parts |= SWOOP_PART_PORT;
    if (self->device->chip != NULL &&
        !held_at_first(self, SWOOP_PART_PIN, self->device->chip->pin.unused) &&
        !held_at_first(self, SWOOP_PART_PIN, self->device->chip->pin.parked) &&
        !held_at_first(self, SWOOP_PART_PIN, self->device->chip->pin.traced))
        parts |= SWOOP_PART_PIN;
    return parts;
}

/* Bits that were cleared or are as at first were switched off or reset, and not put to use. */
static gboolean was_put_to_use(SwoopCore *self, const SeenBits *seen, gboolean *changed,
                               GError **error)
{
    SwoopBits opened;
    guint32 word;
    if (!swoop_core_open_gate(self, seen->gate, &opened, error))
        return FALSE;
    gboolean read = swoop_core_peek(self, seen->bits.address, &word, error);
    guint32 mask = seen->bits.bits & ~seen->doubted;
    *changed = (word & mask) != 0 && (word ^ seen->expected) & mask && (word ^ seen->first) & mask;
    return swoop_core_close_gate(self, opened, read ? error : NULL) && read;
}

gboolean swoop_ownership_find_taken(SwoopCore *self, SwoopParts asked, SwoopParts changed,
                                    SwoopParts *taken, GError **error)
{
    SwoopParts in_use = in_use_at_first(self, changed);
    *taken = 0;
    SWOOP_FOR_POINTERS (const SeenBits, seen, self->seen_bits) {
        SwoopParts parts = with_needs(seen->part) & ~in_use;
        gboolean used = FALSE;
        if (seen->part & in_use || !(parts & asked & ~*taken))
            continue;
        if (!was_put_to_use(self, seen, &used, error))
            return FALSE;
        *taken |= used ? parts : 0;
    }
    return TRUE;
}

void swoop_ownership_forget(SwoopCore *self, guint mark)
{
    for (guint i = self->seen_bits->len; i-- > 0;) {
        const SeenBits *seen = self->seen_bits->pdata[i];
        if (seen->mark >= mark)
            g_ptr_array_remove_index(self->seen_bits, i);
    }
}

void swoop_ownership_forget_peripherals(SwoopCore *self)
{
    for (guint i = self->seen_bits->len; i-- > 0;) {
        const SeenBits *seen = self->seen_bits->pdata[i];
        if (!seen->outlives_reset && seen->bits.address < PRIVATE_SPACE)
            g_ptr_array_remove_index(self->seen_bits, i);
    }
}
