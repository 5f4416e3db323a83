/* Watch Variables and Time Functions: what is chosen and how it is recorded, and all that could
 * be. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/instruments-model.h"

void swoop_instruments_dialog_show(GtkWindow *parent, SwoopInstrumentsModel *model,
                                   SwoopChoiceKind kind);
