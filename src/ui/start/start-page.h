/* SwoopStartPage: the set-up, Record, the demo, and earlier recordings. */
#pragma once

#include <adwaita.h>

#include "ui/start/setup.h"

#define SWOOP_TYPE_START_PAGE (swoop_start_page_get_type())
G_DECLARE_FINAL_TYPE(SwoopStartPage, swoop_start_page, SWOOP, START_PAGE, AdwBin)

GtkWidget *swoop_start_page_new(SwoopSetup *setup);
