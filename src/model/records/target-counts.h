/* Figures: what a target counted for itself, such as a PMU's events or its sampler's attempts.
 * They are totals of a whole session, and no query applies to them. */
#pragma once

#include <glib.h>

#define SWOOP_MAX_FIGURES 10000

typedef struct {
    char *scope; /* such as "CPU 0" */
    char *name;
    guint64 value;
} SwoopFigure;

/* An array of SwoopFigure that owns their strings, in the order in which they first came. */
GArray *swoop_figures_new(void);
GArray *swoop_figures_copy(const GArray *figures);

/* Adds to a figure, which starts at 0. FALSE if it would be one too many. */
gboolean swoop_figures_add(GArray *figures, const char *scope, const char *name, guint64 value);

/* A table with a heading, each line ended. */
char *swoop_figures_text(const GArray *figures);
