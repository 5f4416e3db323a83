/* SwoopSourcePage: one source file with live counts; or, if it cannot be found, the counts alone
 * and a way to locate it. Locating activates the action "code.rules-changed". */
#pragma once

#include <adwaita.h>

#include "ui/document.h"

#define SWOOP_TYPE_SOURCE_PAGE (swoop_source_page_get_type())
G_DECLARE_FINAL_TYPE(SwoopSourcePage, swoop_source_page, SWOOP, SOURCE_PAGE, AdwBin)

/* `file` is a path from the snapshot. Later snapshots must be of the same program. */
SwoopSourcePage *swoop_source_page_new(SwoopSnapshot *snapshot, const char *file);
void swoop_source_page_show(SwoopSourcePage *self, SwoopSnapshot *snapshot);
void swoop_source_page_go_to(SwoopSourcePage *self, guint line);
void swoop_source_page_reload(SwoopSourcePage *self);
