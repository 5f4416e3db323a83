/* SwoopWindow: the header, and the page that suits the document's state. */
#pragma once

#include <adwaita.h>

#include "capture/config.h"

#define SWOOP_TYPE_WINDOW (swoop_window_get_type())
G_DECLARE_FINAL_TYPE(SwoopWindow, swoop_window, SWOOP, WINDOW, AdwApplicationWindow)

/* Opens the config's file, or records from its probe or stream; with none, shows the start page. */
SwoopWindow *swoop_window_new(GtkApplication *application, const SwoopConfig *config);
