/* SwoopDialog: a modal window with a header and toasts, which Escape closes. A template fills it in
 * through the properties "body" and "button", which goes in the header. */
#pragma once

#include "ui/widgets/widgets.h"

#define SWOOP_TYPE_DIALOG (swoop_dialog_get_type())
G_DECLARE_DERIVABLE_TYPE(SwoopDialog, swoop_dialog, SWOOP, DIALOG, AdwWindow)

struct _SwoopDialogClass {
    AdwWindowClass parent_class;
};

/* Work that is done for the dialog should stop when this is cancelled. */
GCancellable *swoop_dialog_closed(gpointer dialog);
