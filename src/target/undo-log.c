/* Changing a core's registers so that they can be put back. */
#include "base/arrays.h"
#include "target/ownership.h"
#include "target/registers.h"

#define GATE_READS 64
#define GATE_JITTER_US 500

typedef struct {
    SwoopRegisterChange change;
    guint32 was;
    guint resets; /* the core's count at the time */
    gboolean wiped;
    gboolean taken; /* the firmware has taken the register over */
} Entry;

/* Logged before it is written, since a write that seems to fail may still have happened. */
static void log_change(SwoopCore *self, SwoopRegisterChange change, guint32 was)
{
    g_ptr_array_add(self->changes, SWOOP_NEW(Entry, change, was, self->resets));
}

void swoop_core_log_change(SwoopCore *self, SwoopRegisterChange change, guint32 was)
{
    change.mask &= was ^ change.value;
    change.value &= change.mask;
    log_change(self, change, was);
}

/* Without its debug-in-sleep bits, a sleeping chip's registers can read as 0. Writing that back
 * would stop every other peripheral on the bus, so a 0 is read again at odd moments. */
static gboolean read_gate(SwoopCore *self, guint32 address, guint reads, guint32 *word,
                          GError **error)
{
    for (guint i = 1; swoop_core_read(self, address, word, error); i++) {
        if (*word != 0 || i == reads)
            return TRUE;
        g_usleep(g_random_int_range(0, GATE_JITTER_US));
    }
    return FALSE;
}

gboolean swoop_core_open_gate(SwoopCore *self, SwoopBits gate, SwoopBits *opened, GError **error)
{
    guint32 word = 0;
    *opened = (SwoopBits){0};
    if (gate.address != 0 &&
        !read_gate(self, gate.address, self->device->clocked_in_sleep ? 1 : GATE_READS, &word,
                   error))
        return FALSE;
    if ((word & gate.bits) == gate.bits)
        return TRUE;
    *opened = (SwoopBits){gate.address, gate.bits & ~word};
    return swoop_core_write(self, gate.address, word | gate.bits, error);
}

gboolean swoop_core_close_gate(SwoopCore *self, SwoopBits opened, GError **error)
{
    guint32 word;
    if (opened.address == 0)
        return TRUE;
    return read_gate(self, opened.address, GATE_READS, &word, error) &&
           ((word & opened.bits) == 0 ||
            swoop_core_write(self, opened.address, word & ~opened.bits, error));
}

static gboolean unlock(SwoopCore *self, SwoopRegisterChange change, GError **error)
{
    guint32 status;
    if (!swoop_core_peek(self, change.address + CORESIGHT_LSR, &status, error))
        return FALSE;
    if ((status & CORESIGHT_LSR_LOCKED) == CORESIGHT_LSR_LOCKED)
        log_change(self, change, status);

    /* Some blocks tell a debugger that they have no lock, and are locked all the same. */
    return swoop_core_write(self, change.address + CORESIGHT_LAR, CORESIGHT_KEY, error);
}

static gboolean command(SwoopCore *self, SwoopRegisterChange change, GError **error)
{
    guint32 status = 0;
    if (change.running.address != 0 &&
        !swoop_core_read(self, change.running.address, &status, error))
        return FALSE;
    if (status & change.running.bits)
        return TRUE;
    log_change(self, change, status);
    return swoop_core_write(self, change.address, change.value, error);
}

static gboolean modify(SwoopCore *self, SwoopRegisterChange change, GError **error)
{
    guint32 was;
    if (!swoop_core_read(self, change.address, &was, error) ||
        !swoop_ownership_note_before(self, &change, was, error))
        return FALSE;
    if ((was & change.mask) == change.value)
        return TRUE;
    if (change.kind == SWOOP_CHANGE_FLAGS)
        change.mask &= was ^ change.value;
    change.value &= change.mask;
    log_change(self, change, was);
    swoop_ownership_ignore(self, (SwoopBits){change.address, change.mask});
    return swoop_core_write(self, change.address, (was & ~change.mask) | change.value | change.key,
                            error) &&
           swoop_ownership_note_after(self, &change, error);
}

gboolean swoop_core_change(SwoopCore *self, SwoopRegisterChange change, GError **error)
{
    /* While a peripheral's clock is borrowed, each moment more is one in which the firmware may
     * come to rely on it. */
    SwoopBits opened;
    if ((change.address >= PRIVATE_SPACE && !swoop_core_give_way(self, error)) ||
        !swoop_core_open_gate(self, change.gate, &opened, error))
        return FALSE;

    g_autoptr(GError) failure = NULL;
    gboolean done = change.kind == SWOOP_CHANGE_LOCK      ? unlock(self, change, &failure)
                    : change.kind == SWOOP_CHANGE_COMMAND ? command(self, change, &failure)
                                                          : modify(self, change, &failure);
    if (done || (failure->code == SWOOP_PROBE_ERROR_FAULT &&
                 (change.optional || change.kind == SWOOP_CHANGE_LOCK)))
        return swoop_core_close_gate(self, opened, error);
    swoop_core_close_gate(self, opened, NULL);
    return swoop_pass_on(error, failure);
}

guint swoop_core_mark(const SwoopCore *self)
{
    return self->changes->len;
}

gboolean swoop_core_has_changed(const SwoopCore *self, SwoopBits bits)
{
    SWOOP_FOR_POINTERS (const Entry, entry, self->changes)
        if (entry->change.address == bits.address && entry->change.mask & bits.bits &&
            !entry->taken && !entry->wiped)
            return TRUE;
    return FALSE;
}

void swoop_core_disown(SwoopCore *self, SwoopBits bits)
{
    SWOOP_FOR_POINTERS (Entry, entry, self->changes) {
        if (entry->change.address != bits.address)
            continue;
        entry->change.mask &= ~bits.bits;
        /* DWT_CTRL has the address of its block, which must stay unlocked for the firmware. */
        entry->taken |= entry->change.kind == SWOOP_CHANGE_LOCK;
    }
}

/* A reset wipes the chip's peripherals, and only a loss of power wipes its debug blocks. Nothing
 * says which it was, except whether any of the bits that were set there is still set. */
static gboolean forget_wiped(SwoopCore *self, GError **error)
{
    gboolean has_looked = FALSE, powered = FALSE;
    SWOOP_FOR_POINTERS (Entry, entry, self->changes) {
        const SwoopRegisterChange *change = &entry->change;
        if (entry->resets == self->resets || entry->wiped)
            continue;
        entry->wiped = !change->outlives_reset && change->address < PRIVATE_SPACE;
        if (entry->wiped || powered || change->kind != SWOOP_CHANGE_FLAGS ||
            (change->value & change->mask) == 0)
            continue;
        guint32 now;
        if (!swoop_core_peek(self, change->address, &now, error))
            return FALSE;
        has_looked = TRUE;
        powered = (now & change->value & change->mask) != 0;
    }
    SWOOP_FOR_POINTERS (Entry, entry, self->changes) {
        if (entry->resets == self->resets)
            continue;
        entry->wiped |= has_looked && !powered;
        entry->resets = self->resets;
        swoop_ownership_forget_peripherals(self);
    }
    if (has_looked && !powered)
        swoop_ownership_forget(self, 0);
    return TRUE;
}

static gboolean yield_to_firmware(SwoopCore *self, guint mark, GError **error)
{
    SwoopParts asked = 0, changed = 0, taken;
    SWOOP_FOR_POINTERS (const Entry, entry, self->changes) {
        SwoopParts parts = swoop_parts_of(self, &entry->change);
        changed |= parts;
        asked |= entry_index >= mark && !entry->wiped && !entry->taken ? parts : 0;
    }
    if (!swoop_ownership_find_taken(self, asked, changed, &taken, error))
        return FALSE;
    SWOOP_FOR_POINTERS (Entry, entry, self->changes)
        entry->taken |= (swoop_parts_of(self, &entry->change) & taken) != 0;
    return TRUE;
}

static gboolean put_back(SwoopCore *self, const Entry *entry, GError **error)
{
    const SwoopRegisterChange *change = &entry->change;
    if (change->kind == SWOOP_CHANGE_LOCK)
        return swoop_core_write(self, change->address + CORESIGHT_LAR, 0, error);
    if (change->kind == SWOOP_CHANGE_COMMAND)
        return swoop_core_write(self, change->stop.address, change->stop.bits, error);
    guint32 now;
    if (!swoop_core_read(self, change->address, &now, error))
        return FALSE;
    guint32 restored = (now & ~change->mask) | (entry->was & change->mask);
    if (restored == now ||
        (change->kind == SWOOP_CHANGE_FIELD && (now & change->mask) != change->value))
        return TRUE;
    swoop_ownership_ignore(self, (SwoopBits){change->address, change->mask});
    return swoop_core_write(self, change->address, restored | change->key, error);
}

static gboolean undo_entry(SwoopCore *self, const Entry *entry, GError **error)
{
    SwoopBits opened;
    if (!swoop_core_give_way(self, error) ||
        !swoop_core_open_gate(self, entry->change.gate, &opened, error))
        return FALSE;
    gboolean done = put_back(self, entry, error);
    return swoop_core_close_gate(self, opened, done ? error : NULL) && done;
}

gboolean swoop_core_undo(SwoopCore *self, guint mark, GError **error)
{
    if (swoop_core_mark(self) > mark &&
        (!swoop_core_read_status(self, 1, error) || !forget_wiped(self, error) ||
         !yield_to_firmware(self, mark, error)))
        return FALSE;
    swoop_ownership_forget(self, mark);

    g_autoptr(GError) first = NULL;
    for (guint i = swoop_core_mark(self); i > mark; i--) {
        g_autoptr(GError) failure = NULL;
        const Entry *entry = self->changes->pdata[i - 1];
        /* Only a fault is about one register. After anything else, each try would time out. */
        if (!entry->wiped && !entry->taken && !undo_entry(self, entry, &failure) &&
            failure->code != SWOOP_PROBE_ERROR_FAULT)
            return swoop_pass_on(error, failure);
        if (first == NULL && !entry->change.optional)
            first = g_steal_pointer(&failure);
        g_ptr_array_remove_index(self->changes, i - 1);
    }
    return swoop_pass_on(error, first);
}
