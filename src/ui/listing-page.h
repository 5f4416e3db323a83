/* SwoopListingPage: one function's instructions, with live counts and its source between them. */
#pragma once

#include <adwaita.h>

#include "ui/document.h"

#define SWOOP_TYPE_LISTING_PAGE (swoop_listing_page_get_type())
G_DECLARE_FINAL_TYPE(SwoopListingPage, swoop_listing_page, SWOOP, LISTING_PAGE, AdwBin)

/* Later snapshots must be of the same program. */
SwoopListingPage *swoop_listing_page_new(SwoopSnapshot *snapshot, const SwoopFunction *function);
void swoop_listing_page_show(SwoopListingPage *self, SwoopSnapshot *snapshot);
