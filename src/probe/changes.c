/* Changing a target's registers so that they can be put back. */
#include "probe/registers.h"
#include "probe/target.h"

typedef struct {
    SwoopChange change;
    guint32 was;
} Entry;

static gboolean write_word(SwoopTarget *self, guint32 address, guint32 word, GError **error)
{
    return self->probe->ops->write(self->probe, address, word, error);
}

/* Logged before it is written, since a write that seems to fail may still have happened. */
static void log_change(SwoopTarget *self, SwoopChange change, guint32 was)
{
    if (self->changes == NULL)
        self->changes = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_append_val(self->changes, ((Entry){change, was}));
}

static gboolean unlock(SwoopTarget *self, SwoopChange change, GError **error)
{
    guint32 status;
    if (!swoop_target_peek(self, change.address + CORESIGHT_LSR, &status, error))
        return FALSE;
    if ((status & CORESIGHT_LSR_LOCKED) == CORESIGHT_LSR_LOCKED)
        log_change(self, change, status);

    /* Some blocks tell a debugger that they have no lock, and are locked all the same. */
    g_autoptr(GError) failure = NULL;
    if (write_word(self, change.address + CORESIGHT_LAR, CORESIGHT_KEY, &failure) ||
        failure->code == SWOOP_PROBE_ERROR_FAULT)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

gboolean swoop_target_change(SwoopTarget *self, SwoopChange change, GError **error)
{
    if (change.kind == SWOOP_CHANGE_LOCK)
        return unlock(self, change, error);
    guint32 was;
    if (!swoop_target_read(self, change.address, &was, error))
        return FALSE;
    if ((was & change.mask) == change.value)
        return TRUE;
    if (change.kind == SWOOP_CHANGE_FLAGS)
        change.mask &= was ^ change.value;
    change.value &= change.mask;
    log_change(self, change, was);
    return write_word(self, change.address, (was & ~change.mask) | change.value, error);
}

gboolean swoop_target_change_all(SwoopTarget *self, const SwoopChange *list, GError **error)
{
    for (; list != NULL && list->address != 0; list++)
        if (!swoop_target_change(self, *list, error))
            return FALSE;
    return TRUE;
}

static gboolean undo_entry(SwoopTarget *self, const Entry *entry, GError **error)
{
    const SwoopChange *change = &entry->change;
    if (change->kind == SWOOP_CHANGE_LOCK)
        return write_word(self, change->address + CORESIGHT_LAR, 0, error);
    guint32 now;
    if (!swoop_target_read(self, change->address, &now, error))
        return FALSE;
    guint32 restored = (now & ~change->mask) | (entry->was & change->mask);
    if (restored == now ||
        (change->kind == SWOOP_CHANGE_FIELD && (now & change->mask) != change->value))
        return TRUE;
    return write_word(self, change->address, restored, error);
}

guint swoop_target_mark(const SwoopTarget *self)
{
    return self->changes != NULL ? self->changes->len : 0;
}

gboolean swoop_target_undo(SwoopTarget *self, guint mark, GError **error)
{
    g_autoptr(GError) first = NULL;
    for (guint i = swoop_target_mark(self); i > mark; i--) {
        /* Only a fault is about one register. After anything else, each try would time out. */
        if (first == NULL || first->code == SWOOP_PROBE_ERROR_FAULT)
            undo_entry(self, &g_array_index(self->changes, Entry, i - 1),
                       first == NULL ? &first : NULL);
        g_array_set_size(self->changes, i - 1);
    }
    if (first == NULL)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&first));
    return FALSE;
}
