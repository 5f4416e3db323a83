#include "model/session/kernel-habits.h"

#include "elf/code/idle-code.h"
#include "elf/image/data.h"

/* ChibiOS switches in thread mode, and NuttX at the end of any handler. */
gboolean swoop_session_switches_anywhere(const SwoopSession *self)
{
    static const char *const signs[] = {"ch_system", "ch_idle_thread_wa", "ch_debug",
                                        "g_readytorun"};
    guint64 address;
    for (gsize i = 0; i < G_N_ELEMENTS(signs); i++)
        if (swoop_program_find_symbol(swoop_session_program(self), signs[i], &address, NULL))
            return TRUE;
    return FALSE;
}

gboolean swoop_session_idles_in_last_thread(const SwoopSession *self)
{
    return swoop_kernel_idles_in_last_thread(swoop_session_program(self));
}
