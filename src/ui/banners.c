#include "ui/banners.h"

#include "model/text.h"
#include "ui/widgets.h"

#define CODE_FAILURE "failure"
#define CODE_ELF_PROBLEM "elf-problem"
#define MOST_BANNERS 6
#define SHARE_RECEIVED_WITHOUT_HARM 0.995

static const struct {
    const char *code;
    const char *label;
    const char *action;
} remedies[] = {
    {SWOOP_WARNING_OUTSIDE_ELF, "Choose ELF…", "win.choose-elf"},
    {SWOOP_WARNING_ELF_MISMATCH, "Choose ELF…", "win.choose-elf"},
    {CODE_FAILURE, "Record Again", "win.record"},
};

struct _SwoopBanners {
    GtkBox parent_instance;
};

G_DEFINE_FINAL_TYPE(SwoopBanners, swoop_banners, GTK_TYPE_BOX)

static GtkWidget *banner_new(const char *code)
{
    GtkWidget *label = swoop_label_new("", NULL);
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, "lines",
                 3, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    GtkWidget *banner = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 8, label, NULL);
    gtk_widget_add_css_class(banner, "banner");
    if (g_str_equal(code, CODE_FAILURE))
        gtk_widget_add_css_class(banner, "failure");
    g_object_set_data_full(G_OBJECT(banner), "code", g_strdup(code), g_free);

    for (gsize i = 0; i < G_N_ELEMENTS(remedies); i++)
        if (g_str_equal(remedies[i].code, code))
            gtk_box_append(GTK_BOX(banner),
                           swoop_button_new(remedies[i].label, remedies[i].action, NULL));
    GtkWidget *dismiss = swoop_icon_button_new("window-close-symbolic", "Dismiss");
    g_signal_connect_swapped(dismiss, "clicked", G_CALLBACK(gtk_widget_hide), banner);
    gtk_box_append(GTK_BOX(banner), dismiss);
    return banner;
}

/* A banner stays the same widget while its figures change, so that it can be clicked and dismissed.
 */
static void show_one(SwoopBanners *self, GHashTable *current, const char *code, const char *message)
{
    GtkWidget *banner = gtk_widget_get_first_child(GTK_WIDGET(self));
    while (banner != NULL && !g_str_equal(g_object_get_data(G_OBJECT(banner), "code"), code))
        banner = gtk_widget_get_next_sibling(banner);
    if (banner == NULL && g_hash_table_size(current) >= MOST_BANNERS)
        return;
    if (banner == NULL)
        gtk_box_append(GTK_BOX(self), banner = banner_new(code));
    g_autofree char *text = swoop_clean_text(message, -1, FALSE);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_first_child(banner)), text);
    g_hash_table_add(current, banner);
}

/* The band counts overflows anyway. A banner is for those that cost enough samples to matter. */
static gboolean is_slight(const SwoopProfile *profile, const SwoopWarning *warning)
{
    return g_str_equal(warning->code, SWOOP_WARNING_OVERFLOW) && profile->expected > 0 &&
           profile->counts.samples >= profile->expected * SHARE_RECEIVED_WITHOUT_HARM;
}

void swoop_banners_show(SwoopBanners *self, const SwoopSnapshot *snapshot, const GError *error)
{
    g_autoptr(GHashTable) current = g_hash_table_new(NULL, NULL);
    if (snapshot != NULL && error != NULL)
        show_one(self, current, CODE_FAILURE, error->message);
    for (guint i = 0; snapshot != NULL && i < snapshot->profile->warnings->len; i++) {
        const SwoopWarning *warning = snapshot->profile->warnings->pdata[i];
        if (!is_slight(snapshot->profile, warning))
            show_one(self, current, warning->code, warning->message);
    }
    if (snapshot != NULL && snapshot->problems[0] != NULL)
        show_one(self, current, CODE_ELF_PROBLEM, snapshot->problems[0]);

    for (GtkWidget *banner = gtk_widget_get_first_child(GTK_WIDGET(self)), *next; banner != NULL;
         banner = next) {
        next = gtk_widget_get_next_sibling(banner);
        if (!g_hash_table_contains(current, banner))
            gtk_box_remove(GTK_BOX(self), banner);
    }
}

static void swoop_banners_class_init(SwoopBannersClass *class)
{
}

static void swoop_banners_init(SwoopBanners *self)
{
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
}
