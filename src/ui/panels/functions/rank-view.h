/* SwoopRankView: shows a ranking in as many columns as fit.
 *
 * A row widget stands for a position, and is rewritten as the ranking changes. Reordering the
 * list's items instead would make the view jump, and cost many times as much. So that no input
 * reaches a row that the user did not mean, the selection is a row's id, which keys start from, and
 * the rows hold still from a press until a second click is no longer to be expected.
 *
 * Signals: "selected" when the user selects a row; "opened" on a click or Enter; "expand" with a
 *   boolean, for the selected row; "sorted"; and "shown" once it shows another ranking.
 */
#pragma once

#include <adwaita.h>

#include "ui/panels/functions/line-texts.h"
#include "ui/panels/functions/ranking.h"

#define SWOOP_TYPE_RANK_VIEW (swoop_rank_view_get_type())
G_DECLARE_FINAL_TYPE(SwoopRankView, swoop_rank_view, SWOOP, RANK_VIEW, AdwBin)

/* `menu` pops up on a row. */
SwoopRankView *swoop_rank_view_new(const char *name, GMenuModel *menu, SwoopLineTexts *texts);

/* The ranking lasts as long as the snapshot, to which this keeps a reference. Both may be NULL. */
void swoop_rank_view_show(SwoopRankView *self, SwoopSnapshot *snapshot,
                          const SwoopRanking *ranking);

/* What it shows now; NULL if nothing. */
SwoopSnapshot *swoop_rank_view_snapshot(SwoopRankView *self);
const SwoopRanking *swoop_rank_view_ranking(SwoopRankView *self);
const SwoopRank *swoop_rank_view_selected(SwoopRankView *self);

/* Selects the row, now or when it appears, and scrolls to it. It emits nothing. */
void swoop_rank_view_select(SwoopRankView *self, SwoopRowId id);

SwoopSort swoop_rank_view_sort(SwoopRankView *self, gboolean *reversed);
