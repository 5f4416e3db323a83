/* A histogram of durations. Both axes are logarithmic, so that one long run in a million shows. */
#pragma once

#include <gtk/gtk.h>

#include "ui/panels/events/histogram-bars.h"

/* Called when the user selects runs, or with NULL for none. */
typedef void (*SwoopLimitsFunc)(gpointer data, const SwoopTimeLimits *limits);

/* Runs can be selected in it unless `selected` is NULL. */
GtkWidget *swoop_histogram_new(SwoopLimitsFunc selected, gpointer data);

/* Takes `classes`, which has SwoopDurationClass, shortest first. A `deadline_ns` of 0 is none. */
void swoop_histogram_set(GtkWidget *histogram, const char *title, GArray *classes,
                         gint64 deadline_ns);

/* The same, with the mean and the range after the title. */
void swoop_histogram_set_durations(GtkWidget *histogram, const char *title,
                                   const SwoopDurations *durations);

/* "Waiting 2 ms (1 ms to ≥5 ms)" */
char *swoop_histogram_title(const char *what, SwoopDurationFigures figures, gboolean max_is_bound);

/* NULL for none. */
void swoop_histogram_show_selection(GtkWidget *histogram, const SwoopTimeLimits *limits);
