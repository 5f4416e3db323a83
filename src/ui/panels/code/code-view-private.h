#pragma once

#include "ui/panels/code/code-view.h"
#include "ui/panels/code/find-bar.h"
#include "ui/panels/code/heat-gutter.h"
#include "ui/panels/code/heat-strip.h"

struct _SwoopCodeView {
    GtkBox parent_instance;
    GtkWidget *title;
    GtkWidget *buttons;
    SwoopFindBar *find;
    GtkWidget *notice;
    GtkWidget *body;
    GtkWidget *status;
    GtkWidget *note;
    GArray *heat;
    double whole;

    /* New with each text. */
    GtkTextView *view;
    GtkTextBuffer *buffer;
    SwoopHeatGutter *gutter;
    SwoopHeatStrip *strip;
    GtkTextTag *styles[2];
    GtkTextTag *marked;
    guint line;

    guint frames_to_scroll;
    guint scroll_callback;
};

/* code-view-text.c */
void swoop_code_view_follow_theme(SwoopCodeView *self);
void swoop_code_view_show_status(SwoopCodeView *self);
void swoop_code_view_centre_cursor(SwoopCodeView *self);
void swoop_code_view_resume_scrolling(SwoopCodeView *self);

/* Goes there as the user's own move. */
void swoop_code_view_jump(SwoopCodeView *self, guint line);
