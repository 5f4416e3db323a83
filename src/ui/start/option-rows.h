/* List rows that show and change SwoopOptionsModel. Several may show the same option. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/options-model.h"

/* A switch, a list or an entry, as the option asks. */
GtkWidget *swoop_option_row_new(SwoopOptionsModel *options, const SwoopOption *option);

/* The mode, and under it whatever that mode lets one choose. */
GtkWidget *swoop_mode_list_new(SwoopOptionsModel *options);
