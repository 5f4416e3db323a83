/* The Compare panel's table of runs: each figure of the baseline beside the present one. */
#pragma once

#include <gtk/gtk.h>

#include "model/compare/event-changes.h"

GtkWidget *swoop_compare_runs_new(void);

/* It hides itself while there are no runs. `changes` may be NULL. */
void swoop_compare_runs_show(GtkWidget *runs, const SwoopEventChanges *changes);
