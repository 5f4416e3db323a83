#pragma once

#include "ui/banners.h"
#include "ui/document.h"
#include "ui/setup.h"
#include "ui/tiles.h"
#include "ui/window.h"

struct _SwoopWindow {
    AdwApplicationWindow parent_instance;
    SwoopDocument *document;
    SwoopSetup *setup;
    SwoopBanners *banners;
    SwoopTiles *tiles;
    gboolean closing; /* as soon as the document is idle */

    GtkStack *pages;
    GtkWidget *failure;
    GtkWidget *retry;
    GtkWidget *busy;
    GtkWidget *progress;
    AdwWindowTitle *title;
    GtkWidget *record;
    GtkWidget *home;
    GtkWidget *save;
    GtkWidget *elf;
};

/* window-actions.c: what the user can ask for, by button, menu, key or dropped file. */
void swoop_window_add_actions(SwoopWindow *self, GtkApplication *application);
void swoop_window_enable_actions(SwoopWindow *self);
