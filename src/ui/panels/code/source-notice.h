/* What stands above a source file that is missing, ambiguous or newer than the ELF. */
#pragma once

#include <gtk/gtk.h>

#include "model/sources/sources.h"

/* NULL if all is well. The user's answer activates "source.locate", or "source.use" with a path. */
GtkWidget *swoop_source_notice_new(const SwoopSourceFile *source, const GError *error);
