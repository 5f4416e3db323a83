#pragma once

#include <gtk/gtk.h>

#include "ui/document/options-model.h"

/* A list of the chosen images, in which each can be given an offset or removed. */
GtkWidget *swoop_image_list_new(SwoopOptionsModel *options);
