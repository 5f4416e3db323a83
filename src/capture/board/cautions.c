#include "capture/board/cautions.h"

#include "elf/code/hazards.h"
#include "elf/code/mentions.h"
#include "target/chips/chips.h"
#include "target/chips/debug-sleep.h"

/* Without symbols, there is no telling whether the firmware writes to flash. */
static gboolean has_functions(const SwoopProgram *program)
{
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        if (!function->is_section)
            return TRUE;
    return FALSE;
}

/* Firmware that knows the flash's register may add wait states at any time, and so may any boot
 * whose code is not known. */
static gboolean look_for_erratum(SwoopCautions *self, const SwoopConfig *config,
                                 const SwoopProgram *program, SwoopCore *core, GError **error)
{
    guint32 address = core->device->chip != NULL ? core->device->chip->wait_states.address : 0;
    const SwoopFunction *waiter = address != 0 ? swoop_program_find_bare_wait(program) : NULL;
    if (address == 0 || (waiter == NULL && swoop_program_image_count(program) > 0))
        return TRUE;
    gboolean waits = swoop_program_mentions(program, address, address) ||
                     (config->from_reset && swoop_program_image_count(program) == 0);
    if (!waits && !swoop_debug_sleep_read_wait_states(core, &waits, error))
        return FALSE;
    if (waits)
        self->erratum = g_strdup_printf(
            "The chip's debug-in-sleep bits are left off: by an erratum, they can crash firmware "
            "with a WFI or WFE that no ISB follows. %s%s, or take the risk with --debug-sleep.",
            waiter != NULL ? "Add __ISB() after the one in " : "Give the ELF to have that checked",
            waiter != NULL ? waiter->short_name : "");
    return TRUE;
}

static char *explain_busy_flash(const SwoopProgram *program)
{
    const SwoopFunction *writer = swoop_program_find_flash_writer(program);
    if (writer == NULL && has_functions(program))
        return NULL;
    return g_strdup_printf("External flash is not read, since that could spoil an erase or a write "
                           "by the firmware%s%s. If none can happen meanwhile, add "
                           "--read-external-flash.",
                           writer != NULL ? ", as in " : "",
                           writer != NULL ? writer->short_name : "");
}

gboolean swoop_cautions_take(SwoopCautions *self, const SwoopConfig *config,
                             const SwoopProgram *program, SwoopCore *core, GError **error)
{
    if (self->busy_flash == NULL && !config->read_external_flash)
        self->busy_flash = explain_busy_flash(program);
    core->device->why_flash_is_busy = self->busy_flash;
    gboolean done = self->erratum != NULL || config->debug_sleep || config->no_debug_sleep ||
                    look_for_erratum(self, config, program, core, error);
    core->device->why_unclocked = config->no_debug_sleep
                                      ? "To keep its clocks on, leave --no-debug-sleep out."
                                      : self->erratum;
    return done;
}

void swoop_cautions_clear(SwoopCautions *self)
{
    g_clear_pointer(&self->erratum, g_free);
    g_clear_pointer(&self->busy_flash, g_free);
}
