/* A small histogram of durations, on a logarithmic axis. */
#pragma once

#include <gtk/gtk.h>

#include "model/records/span-tally.h"

GtkWidget *swoop_histogram_new(void);

/* Copies the durations. */
void swoop_histogram_set(GtkWidget *histogram, const char *title, const SwoopDurations *durations);
