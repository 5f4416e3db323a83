/* Taking a table's rows elsewhere, as they are searched and sorted. The work is done off the main
 * thread, and a toast says how it went. */
#pragma once

#include "ui/document/document.h"
#include "ui/panels/functions/rank-view.h"

/* To the clipboard, with tabs between the cells. */
void swoop_table_copy(SwoopRankView *view);

/* Asks for a file, and writes the CSV of `swoop-cli report` to it. */
void swoop_table_export(SwoopRankView *view, SwoopDocument *document);
