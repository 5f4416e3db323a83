#pragma once

#include "ui/panels/functions/rank-view.h"
#include "ui/panels/functions/table-cells.h"
#include "ui/widgets/index-model.h"

typedef struct {
    SwoopSnapshot *snapshot;
    const SwoopRanking *ranking;
} SwoopShown;

struct _SwoopRankView {
    AdwBin parent_instance;
    GtkColumnView *view;
    GtkWidget *list;
    GtkWidget *menu;
    SwoopPositions *positions;
    GtkSingleSelection *selection;
    SwoopLineTexts *texts;

    GtkColumnViewColumn *columns[SWOOP_N_COLUMNS];
    GHashTable *items; /* the GtkListItems that have a position */
    guint edition;     /* counts rankings, so that a cell knows if it is out of date */
    guint fit_source;
    guint compared; /* the column whose sorter was asked last */

    SwoopShown shown;
    SwoopShown waiting; /* while the rows hold still */
    gboolean pressed;
    guint hold_source;

    gboolean has_selection;
    SwoopRowId selected;
    gboolean must_scroll;
    gboolean syncing;
};

/* rank-view-columns.c */
void swoop_rank_view_add_columns(SwoopRankView *self);
void swoop_rank_view_fit_columns(SwoopRankView *self);
void swoop_rank_view_show_cells(SwoopRankView *self);

/* NULL unless the row is in or near the view. */
GtkWidget *swoop_rank_view_row_at(SwoopRankView *self, guint position);

/* Of the row that holds `widget`, else GTK_INVALID_LIST_POSITION. */
guint swoop_rank_view_position_of(SwoopRankView *self, GtkWidget *widget);
