/* SwoopSetup: the choices for the next recording: probe, ELF and mode. It emits "changed". */
#pragma once

#include <gtk/gtk.h>

#include "capture/config.h"

#define SWOOP_TYPE_SETUP (swoop_setup_get_type())
G_DECLARE_FINAL_TYPE(SwoopSetup, swoop_setup, SWOOP, SETUP, GtkBox)

/* Starts from the command line's choices. */
SwoopSetup *swoop_setup_new(const SwoopConfig *config);
const SwoopConfig *swoop_setup_config(SwoopSetup *self);
void swoop_setup_set_elves(SwoopSetup *self, char **elves);
