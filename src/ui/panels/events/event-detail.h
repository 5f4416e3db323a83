/* The Events panel's closer look at one row: histograms, its deadline, and its longest runs. */
#pragma once

#include "model/timeline/events.h"
#include "ui/document/panel-query.h"
#include "ui/panels/events/histogram-bars.h"

typedef struct {
    /* The user has picked the run that took this time. */
    void (*picked)(gpointer data, SwoopRange range);

    /* The user has selected the runs of `name` within the limits; NULL for none. */
    void (*selected)(gpointer data, const char *name, SwoopTimeLimits limits);
    gpointer data;
} SwoopEventChoices;

GtkWidget *swoop_event_detail_new(SwoopDocument *document, SwoopEventChoices choices);

/* `range` is the one that `events` were counted in. */
void swoop_event_detail_show(GtkWidget *detail, const SwoopEvents *events, guint index,
                             SwoopRange range);

/* The snapshot's query for a range, with all runs: those are selected here. It borrows strings. */
SwoopQuery swoop_events_query(const SwoopSnapshot *snapshot, SwoopRange range);
