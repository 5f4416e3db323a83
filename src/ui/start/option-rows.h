/* List rows that show and change SwoopOptionsModel. Several may show the same choice. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/options-model.h"

/* A switch or an entry, as the choice's kind asks. */
GtkWidget *swoop_choice_row_new(SwoopOptionsModel *options, const char *key);

/* A list of “Automatic” and the `values`, which end with NULL. */
GtkWidget *swoop_choice_list_row_new(SwoopOptionsModel *options, const char *key,
                                     const char *const *values);

/* The mode, and under it whatever that mode lets one choose. */
GtkWidget *swoop_mode_list_new(SwoopOptionsModel *options);
