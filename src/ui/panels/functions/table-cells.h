/* The columns of the function table, and what their cells show. */
#pragma once

#include <gtk/gtk.h>

#include "ui/panels/functions/line-texts.h"
#include "ui/panels/functions/ranking.h"

typedef struct {
    const SwoopRanking *ranking;
    const SwoopRank *rank;
    SwoopLineTexts *texts;
} SwoopCell;

typedef struct {
    int width;
    gboolean expands;
    guint importance; /* in a narrow table, those of least are left out */
    int sort;         /* SwoopSort, or -1 */
    GtkWidget *(*make)(void);
    void (*show)(GtkWidget *widget, const SwoopCell *cell);
    char *(*tip)(const SwoopCell *cell); /* may return NULL */
} SwoopColumn;

enum {
    SWOOP_COLUMN_NAME,
    SWOOP_COLUMN_LINE,
    SWOOP_COLUMN_CODE,
    SWOOP_COLUMN_SAMPLES,
    SWOOP_COLUMN_SHARE,
    SWOOP_COLUMN_ORDINARY,
    SWOOP_COLUMN_EXCESS,
    SWOOP_COLUMN_INTERVAL,
    SWOOP_COLUMN_TOTAL,
    SWOOP_COLUMN_RECENT,
    SWOOP_COLUMN_FILE,
    SWOOP_COLUMN_FUNCTION,
    SWOOP_N_COLUMNS,
};

extern const SwoopColumn swoop_columns[SWOOP_N_COLUMNS];

/* NULL if the column has no use in that ranking. */
const char *swoop_column_title(const SwoopColumn *column, const SwoopRanking *ranking);

/* Whether a widget of a cell is the arrow that expands its row. */
gboolean swoop_cell_is_expander(GtkWidget *widget);
