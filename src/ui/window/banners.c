#include "ui/window/banners.h"

#include "base/text.h"
#include "ui/document/wording.h"
#include "ui/widgets/widgets.h"

#define CODE_FAILURE "failure"
#define CODE_ELF_PROBLEM "elf-problem"
#define CODE_BUSY_WAIT "busy-wait"
#define MOST_BANNERS 8
#define SHOWN_AT_FIRST 2
#define LOSS_TO_COME 0.01 /* these two differ, so that the banner does not come and go */
#define LOSS_TO_GO 0.005

#define CHOOSE_ELF "Choose ELF…", "win.choose-elf"
#define CHECK "Check Set-up…", "win.mend-check"
#define OPTIONS "Options…", "win.mend-options"
#define POLL "Record by Polling", "win.mend-poll"
#define SAMPLE_LESS "Sample Less Often", "win.mend-sample-less"
#define AGAIN "Record Again", "win.mend-again"

/* A button shows while its action is enabled. */
static const struct {
    const char *code;
    const char *label;
    const char *action;
} remedies[] = {
    {SWOOP_WARNING_OUTSIDE_ELF, CHOOSE_ELF},
    {SWOOP_WARNING_OUTSIDE_ELF, "Images…", "win.options"},
    {SWOOP_WARNING_ELF_MISMATCH, CHOOSE_ELF},
    {SWOOP_WARNING_FLASH_UNCHECKED, CHECK},
    {SWOOP_WARNING_NO_SAMPLES, CHECK},
    {SWOOP_WARNING_OVERFLOW, SAMPLE_LESS},
    {SWOOP_WARNING_MISSING_SAMPLES, SAMPLE_LESS},
    {SWOOP_WARNING_MISSING_SAMPLES, POLL},
    {SWOOP_WARNING_ALIASING, POLL},
    {SWOOP_WARNING_TRACE_LOST, POLL},
    {SWOOP_WARNING_LINK_FULL, OPTIONS},
    {SWOOP_WARNING_NO_THREADS, OPTIONS},
    {SWOOP_WARNING_NO_EVENTS, CHECK},
    {SWOOP_WARNING_DAMAGED, OPTIONS},
    {SWOOP_WARNING_STACKS_CUT, "Reading Options…", "win.reading-options"},
    {SWOOP_WARNING_FELL_BACK, CHECK},
    {SWOOP_WARNING_FELL_BACK, OPTIONS},
    {SWOOP_WARNING_TARGET_RESET, "Clear the Samples", "win.clear"},
    {SWOOP_WARNING_PROBE_LOST, AGAIN},
    {SWOOP_WARNING_HALTED, "Resume", "win.mend-resume"},
    {SWOOP_WARNING_SOURCE_CHANGED, "Source Roots…", "win.source-roots"},
    {CODE_ELF_PROBLEM, CHOOSE_ELF},
    {CODE_BUSY_WAIT, "Count as Idle Time", "win.mark-busy-wait"},
    {CODE_FAILURE, AGAIN},
};

struct _SwoopBanners {
    GtkBox parent_instance;
    GtkWidget *list;
    GtkWidget *more;
    gboolean expanded;
};

G_DEFINE_FINAL_TYPE(SwoopBanners, swoop_banners, GTK_TYPE_BOX)

/* The profile must keep most of a small screen, so the later banners wait behind a button. */
static void fold(SwoopBanners *self)
{
    guint count = 0;
    for (GtkWidget *banner = gtk_widget_get_first_child(self->list); banner != NULL;
         banner = gtk_widget_get_next_sibling(banner))
        gtk_widget_set_visible(banner, g_object_get_data(G_OBJECT(banner), "dismissed") == NULL &&
                                           (++count <= SHOWN_AT_FIRST || self->expanded));
    g_autofree char *label = self->expanded ? g_strdup("Show Fewer Warnings")
                                            : g_strdup_printf("Show All %u Warnings", count);
    gtk_widget_set_visible(self->more, count > SHOWN_AT_FIRST);
    if (count > SHOWN_AT_FIRST && !g_str_equal(gtk_button_get_label(GTK_BUTTON(self->more)), label))
        gtk_button_set_label(GTK_BUTTON(self->more), label);
}

static void on_more_clicked(SwoopBanners *self)
{
    self->expanded = !self->expanded;
    fold(self);
}

static void on_dismissed(GtkWidget *banner)
{
    g_object_set_data(G_OBJECT(banner), "dismissed", banner);
    fold(SWOOP_BANNERS(gtk_widget_get_ancestor(banner, SWOOP_TYPE_BANNERS)));
}

/* A dismissed banner comes back when its remedy applies again, as when the core halts once more. */
static void on_remedy_changed(GtkWidget *button)
{
    gtk_widget_set_visible(button, gtk_widget_get_sensitive(button));
    if (gtk_widget_get_sensitive(button) && gtk_widget_get_parent(button) != NULL)
        g_object_set_data(G_OBJECT(gtk_widget_get_parent(button)), "dismissed", NULL);
}

static GtkWidget *banner_new(const char *code)
{
    gboolean failure = g_str_equal(code, CODE_FAILURE);
    gboolean hint = g_str_equal(code, CODE_BUSY_WAIT);
    GtkWidget *icon = gtk_image_new_from_icon_name(failure ? "dialog-error-symbolic"
                                                   : hint  ? "dialog-information-symbolic"
                                                           : "dialog-warning-symbolic");
    swoop_set_accessible_name(icon, failure ? "Error" : hint ? "Hint" : "Warning");
    GtkWidget *label = swoop_label_new("", NULL);
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, "lines",
                 3, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    GtkWidget *banner = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 8, icon, label, NULL);
    gtk_widget_add_css_class(banner, "banner");
    swoop_set_css_class(banner, "failure", failure);
    swoop_set_css_class(banner, "hint", hint);
    g_object_set_data_full(G_OBJECT(banner), "code", g_strdup(code), g_free);

    for (gsize i = 0; i < G_N_ELEMENTS(remedies); i++) {
        if (!g_str_equal(remedies[i].code, code))
            continue;
        GtkWidget *button = swoop_button_new(remedies[i].label, remedies[i].action, NULL);
        on_remedy_changed(button);
        g_signal_connect(button, "notify::sensitive", G_CALLBACK(on_remedy_changed), NULL);
        gtk_box_append(GTK_BOX(banner), button);
    }
    GtkWidget *dismiss = swoop_icon_button_new("window-close-symbolic", "Dismiss");
    g_signal_connect_swapped(dismiss, "clicked", G_CALLBACK(on_dismissed), banner);
    gtk_box_append(GTK_BOX(banner), dismiss);
    return banner;
}

static GtkWidget *find_banner(SwoopBanners *self, const char *code)
{
    GtkWidget *banner = gtk_widget_get_first_child(self->list);
    while (banner != NULL && !g_str_equal(g_object_get_data(G_OBJECT(banner), "code"), code))
        banner = gtk_widget_get_next_sibling(banner);
    return banner;
}

/* A banner stays the same widget while its figures change, so it can be clicked and dismissed. */
static void show_one(SwoopBanners *self, GHashTable *current, const char *code, const char *message)
{
    GtkWidget *banner = find_banner(self, code);
    gboolean urgent = g_str_equal(code, CODE_FAILURE) || g_str_equal(code, SWOOP_WARNING_HALTED) ||
                      g_str_equal(code, SWOOP_WARNING_ELF_MISMATCH) ||
                      g_str_equal(code, SWOOP_WARNING_FAULT) ||
                      g_str_equal(code, SWOOP_WARNING_STUCK) || g_str_equal(code, CODE_ELF_PROBLEM);
    if (banner == NULL && !urgent && g_hash_table_size(current) >= MOST_BANNERS)
        return;
    if (banner == NULL)
        (urgent ? gtk_box_prepend : gtk_box_append)(GTK_BOX(self->list), banner = banner_new(code));
    g_hash_table_add(current, banner);

    GtkWidget *label = gtk_widget_get_next_sibling(gtk_widget_get_first_child(banner));
    g_autofree char *worded = swoop_word_for_window(message);
    g_autofree char *text = swoop_clean_text(worded, -1, FALSE);
    if (!g_str_equal(gtk_label_get_text(GTK_LABEL(label)), text))
        g_object_set(label, "label", text, "tooltip-text", text, NULL);
}

/* A banner moves everything under it, so it comes only for what the panels do not say: overflows
 * that cost enough samples to matter, and a lack of samples that no filter caused. */
static gboolean is_slight(SwoopBanners *self, const SwoopSnapshot *snapshot, const char *code)
{
    const SwoopProfile *profile = snapshot->profile;
    gboolean filtered = swoop_query_has_range(&snapshot->query) ||
                        swoop_query_has_stretches(&snapshot->query) ||
                        snapshot->query.threads != NULL;
    if (g_str_equal(code, SWOOP_WARNING_NO_SAMPLES))
        return filtered;
    if (!g_str_equal(code, SWOOP_WARNING_OVERFLOW))
        return FALSE;
    gboolean shown = find_banner(self, code) != NULL;
    if (filtered)
        return !shown;
    return profile->expected > 0 &&
           profile->counts.samples >= profile->expected * (1 - (shown ? LOSS_TO_GO : LOSS_TO_COME));
}

/* Once shown, the hint stays for a smaller share too, so that it does not come and go. */
static void show_busy_wait(SwoopBanners *self, GHashTable *current, const SwoopSnapshot *snapshot)
{
    if (snapshot->busy_waits->len == 0)
        return;
    const SwoopBusyWait *wait = &g_array_index(snapshot->busy_waits, SwoopBusyWait, 0);
    g_autofree char *text = swoop_busy_wait_describe(wait, snapshot->profile);
    if (wait->share >= SWOOP_NOTABLE_WAIT_SHARE || find_banner(self, CODE_BUSY_WAIT) != NULL)
        show_one(self, current, CODE_BUSY_WAIT, text);
}

void swoop_banners_show(SwoopBanners *self, SwoopDocument *document)
{
    const SwoopSnapshot *snapshot = swoop_document_snapshot(document);
    const GError *error = swoop_document_error(document);
    g_autoptr(GHashTable) current = g_hash_table_new(NULL, NULL);
    if (snapshot != NULL && error != NULL)
        show_one(self, current, CODE_FAILURE, error->message);
    for (guint i = 0; snapshot != NULL && i < snapshot->profile->warnings->len; i++) {
        const SwoopWarning *warning = snapshot->profile->warnings->pdata[i];
        gboolean is_the_failure =
            error != NULL && g_str_equal(warning->code, SWOOP_WARNING_REFLASHED);
        if (!is_the_failure && !is_slight(self, snapshot, warning->code))
            show_one(self, current, warning->code, warning->message);
    }
    if (snapshot != NULL && snapshot->problems[0] != NULL)
        show_one(self, current, CODE_ELF_PROBLEM, snapshot->problems[0]);
    if (snapshot != NULL)
        show_busy_wait(self, current, snapshot);

    for (GtkWidget *banner = gtk_widget_get_first_child(self->list), *next; banner != NULL;
         banner = next) {
        next = gtk_widget_get_next_sibling(banner);
        if (!g_hash_table_contains(current, banner))
            gtk_box_remove(GTK_BOX(self->list), banner);
    }
    fold(self);
}

static void swoop_banners_class_init(SwoopBannersClass *class)
{
}

static void swoop_banners_init(SwoopBanners *self)
{
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    self->list = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    self->more = swoop_button_new("", NULL, "more-banners");
    g_signal_connect_swapped(self->more, "clicked", G_CALLBACK(on_more_clicked), self);
    gtk_box_append(GTK_BOX(self), self->list);
    gtk_box_append(GTK_BOX(self), self->more);
    fold(self);
}
