#pragma once

#include <gtk/gtk.h>

#include "capture/config.h"

/* Opens a window that checks probe, target, ELF and SWO, and shows each step as it ends. */
void swoop_doctor_dialog_show(GtkWindow *parent, const SwoopConfig *config);
