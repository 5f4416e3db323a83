#pragma once

#include <gtk/gtk.h>

#include "model/profile.h"

/* A window that edits and remembers where the profile's project has its sources. It emits
 * "rules-changed". */
GtkWindow *swoop_roots_dialog_new(GtkWindow *parent, SwoopProfile *profile);
