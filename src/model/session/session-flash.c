/* Compares a session's ELF with what the board's flash held. The warnings `elf-mismatch` and
 * `flash-unchecked` follow from that, and so from the ELF that is in use. */
#include <string.h>

#include "model/records/warning.h"
#include "model/session/session-private.h"

static void warn_of_mismatch(SwoopSession *self, const SwoopFunction *function)
{
    g_autofree char *message = swoop_flash_explain_mismatch(function);
    swoop_session_set_warning(self, SWOOP_WARNING_ELF_MISMATCH, message);
}

void swoop_session_add_flash(SwoopSession *self, const SwoopFlashBlock *blocks, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        swoop_flash_copy_add(self->flash, &blocks[i]);
        if (swoop_warnings_find(self->warnings, SWOOP_WARNING_ELF_MISMATCH) != NULL)
            continue;
        const SwoopFunction *function = swoop_flash_block_compare(&blocks[i], self->program);
        if (function != NULL)
            warn_of_mismatch(self, function);
    }
}

gboolean swoop_session_read_flash(const SwoopSession *self, guint64 address, guint8 *bytes,
                                  gsize size)
{
    return swoop_flash_copy_read(self->flash, address, bytes, size);
}

static const SwoopFunction *find_unchecked(const SwoopSession *self)
{
    for (guint32 id = 0; id < swoop_keys_count(self->keys); id++) {
        const SwoopKey *key = swoop_keys_get(self->keys, id);
        if (key->activity != SWOOP_ACTIVITY_CODE ||
            swoop_flash_copy_covers(self->flash, self->program, key->address))
            continue;
        const SwoopFunction *function = swoop_program_function_at(self->program, key->address);
        if (function != NULL)
            return function;
    }
    return NULL;
}

void swoop_session_review_flash(SwoopSession *self)
{
    const SwoopFunction *function = swoop_flash_copy_compare(self->flash, self->program);
    if (function != NULL)
        warn_of_mismatch(self, function);
    function = find_unchecked(self);
    if (function != NULL)
        swoop_warnings_add(self->warnings, SWOOP_WARNING_FLASH_UNCHECKED,
                           "Code that was sampled, as in %s, could not be read from the board, so "
                           "it is not known to be the ELF's. Record again, for longer; if the chip "
                           "sleeps, with its debug-in-sleep bits.",
                           function->short_name);
}

static gboolean differ_at(const SwoopProgram *one, const SwoopProgram *other, guint64 address)
{
    const guint8 *first = swoop_program_bytes(one, address, 2),
                 *second = swoop_program_bytes(other, address, 2);
    return first != NULL && second != NULL && memcmp(first, second, 2) != 0;
}

/* A changed constant need never be sampled, so every function counts. What no function owns may be
 * data, such as the build's date, and counts only where it ran. */
static gboolean find_difference(const SwoopSession *self, const SwoopProgram *recorded,
                                const SwoopProgram *given, guint64 *address)
{
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(recorded)) {
        if (function->is_section || function->is_plain)
            continue;
        for (*address = function->address; *address - function->address < function->size &&
                                           swoop_program_bytes(recorded, *address, 2) != NULL;
             *address += 2)
            if (differ_at(recorded, given, *address))
                return TRUE;
    }
    for (guint32 id = 0; id < swoop_keys_count(self->keys); id++) {
        const SwoopKey *key = swoop_keys_get(self->keys, id);
        *address = key->address;
        if (key->activity == SWOOP_ACTIVITY_CODE && differ_at(recorded, given, *address))
            return TRUE;
    }
    return FALSE;
}

static gboolean check_build(const SwoopSession *self, const SwoopProgram *recorded,
                            const SwoopProgram *given, GError **error)
{
    guint64 address;
    return !find_difference(self, recorded, given, &address) ||
           swoop_fail(error, SWOOP_ERROR_FAILED,
                      "The ELF does not match the one that the session was recorded with: "
                      "the code at 0x%08" G_GINT64_MODIFIER "x differs. Record this build, "
                      "or leave the ELF out to use the session's own.",
                      address);
}

/* Sessions of release 0.1.0 have no copy of the flash. */
gboolean swoop_session_is_from_board(const SwoopSession *self)
{
    return !swoop_flash_copy_is_empty(self->flash) || self->settings.swd_hz > 0;
}

gboolean swoop_session_check_build(const SwoopSession *self, const SwoopProgram *program,
                                   GError **error)
{
    return swoop_session_is_from_board(self) || check_build(self, self->program, program, error);
}

void swoop_session_review_other_elf(SwoopSession *self, const SwoopProgram *recorded)
{
    gboolean was_wrong = swoop_warnings_find(self->warnings, SWOOP_WARNING_ELF_MISMATCH) != NULL;
    if (!swoop_flash_copy_is_empty(self->flash)) {
        swoop_warnings_remove(self->warnings, SWOOP_WARNING_ELF_MISMATCH);
        swoop_warnings_remove(self->warnings, SWOOP_WARNING_FLASH_UNCHECKED);
        swoop_session_review_flash(self);
    }

    /* Where the flash was not read, the recording's ELF stands for it. */
    g_autoptr(GError) failure = NULL;
    if (!was_wrong && swoop_warnings_find(self->warnings, SWOOP_WARNING_ELF_MISMATCH) == NULL &&
        !check_build(self, recorded, self->program, &failure))
        swoop_session_add_warning(self, SWOOP_WARNING_ELF_MISMATCH, failure->message);
}
