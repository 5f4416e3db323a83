/* SwoopBanners: a banner for each reason why the profile may mislead, with the action that mends
 * it. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

#define SWOOP_TYPE_BANNERS (swoop_banners_get_type())
G_DECLARE_FINAL_TYPE(SwoopBanners, swoop_banners, SWOOP, BANNERS, GtkBox)

/* A document without a snapshot removes all, dismissed ones too. */
void swoop_banners_show(SwoopBanners *self, SwoopDocument *document);
