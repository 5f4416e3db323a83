/* File choosers. The function is called only if the user chose something and `owner` still lives.
 */
#pragma once

#include <gtk/gtk.h>

typedef void (*SwoopChosenFunc)(gpointer owner, char **paths, gboolean option);

typedef struct {
    const char *title;
    GtkFileChooserAction action;
    gboolean several;
    const char *name;        /* the suggested name, when saving */
    const char *filter_name; /* with `patterns`; all files can always be shown */
    const char *patterns;    /* separated by spaces */
    const char *option;      /* the label of a check box, on at first */
} SwoopChooser;

void swoop_choose(gpointer owner_widget, const SwoopChooser *chooser, SwoopChosenFunc func);
