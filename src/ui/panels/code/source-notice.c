#include "ui/panels/code/source-notice.h"

#include "base/text.h"
#include "ui/widgets/widgets.h"

#define MOST_CANDIDATES 5

static GtkWidget *candidate_new(const char *path)
{
    g_autofree char *name = g_filename_display_name(path);
    GtkWidget *button = swoop_button_new(name, NULL, NULL);
    gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))),
                            PANGO_ELLIPSIZE_START);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "^ay", path);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "source.use");
    return button;
}

GtkWidget *swoop_source_notice_new(const SwoopSourceFile *source, const GError *error)
{
    if (error == NULL && !source->changed)
        return NULL;
    char **candidates = source->candidates;
    g_autofree char *text =
        error == NULL
            ? g_strdup("This file changed after the ELF was built, so counts may stand beside the "
                       "wrong lines.")
            : g_strconcat(error->message, " ",
                          candidates != NULL
                              ? (candidates[1] != NULL ? "Which is it?" : "Show it all the same?")
                              : "Locate it, and the files beside it will be found too.",
                          NULL);
    g_autofree char *clean = swoop_clean_text(text, -1, FALSE);
    GtkWidget *label = swoop_label_new(clean, NULL);
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, NULL);
    GtkWidget *line = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12, label, NULL);
    GtkWidget *notice = swoop_box_new(GTK_ORIENTATION_VERTICAL, 4, line, NULL);
    gtk_widget_add_css_class(notice, "banner");

    if (error != NULL)
        gtk_box_append(GTK_BOX(line),
                       swoop_button_new("Locate…", "source.locate", "suggested-action"));
    for (guint i = 0; candidates != NULL && candidates[i] != NULL && i < MOST_CANDIDATES; i++)
        gtk_box_append(GTK_BOX(notice), candidate_new(candidates[i]));
    return notice;
}
