#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"
#include "ui/document/options-model.h"

/* Shows and changes the rate of a recording while it runs. It hides when there is none whose rate
 * can be changed. */
GtkWidget *swoop_rate_button_new(SwoopDocument *document, SwoopOptionsModel *options);
