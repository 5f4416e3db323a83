/* SwoopCodePane: the tabs of source files and listings. It hides itself while it has none. */
#pragma once

#include <adwaita.h>

#include "ui/document.h"

#define SWOOP_TYPE_CODE_PANE (swoop_code_pane_get_type())
G_DECLARE_FINAL_TYPE(SwoopCodePane, swoop_code_pane, SWOOP, CODE_PANE, AdwBin)

/* NULL closes every tab, and must come between the snapshots of two programs. */
void swoop_code_pane_show(SwoopCodePane *self, SwoopSnapshot *snapshot);

void swoop_code_pane_open_source(SwoopCodePane *self, SwoopLocation location);
void swoop_code_pane_open_listing(SwoopCodePane *self, const SwoopFunction *function);
void swoop_code_pane_close_tab(SwoopCodePane *self);

/* Looks for every open file again. */
void swoop_code_pane_reload(SwoopCodePane *self);
