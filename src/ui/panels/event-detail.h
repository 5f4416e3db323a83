/* The Events panel's closer look at one event: histograms, and its longest occurrences. */
#pragma once

#include "model/timeline/events.h"
#include "ui/document/panel-query.h"

/* `chosen` is called with the time of an occurrence that the user picks. */
GtkWidget *swoop_event_detail_new(SwoopDocument *document,
                                  void (*chosen)(gpointer data, SwoopRange range), gpointer data);

/* `range` is the one that `events` were counted in. */
void swoop_event_detail_show(GtkWidget *detail, const SwoopEvents *events, guint row,
                             SwoopRange range);
