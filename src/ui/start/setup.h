/* SwoopSetup: the start page's view of the choices: source, firmware and mode. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/options-model.h"

#define SWOOP_TYPE_SETUP (swoop_setup_get_type())
G_DECLARE_FINAL_TYPE(SwoopSetup, swoop_setup, SWOOP, SETUP, GtkBox)

SwoopSetup *swoop_setup_new(SwoopOptionsModel *options);

/* Listing opens each probe for a moment, so a recording waits for the signal "listed". */
gboolean swoop_setup_is_listing(SwoopSetup *self);
