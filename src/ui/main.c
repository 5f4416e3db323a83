#include <glib-unix.h>
#include <gtksourceview/gtksource.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>

#include "base/error.h"
#include "capture/options.h"
#include "capture/stacks/signal-hold.h"
#include "ui/document/preferences.h"
#include "ui/renderer.h"
#include "ui/widgets/menu-names.h"
#include "ui/widgets/widgets.h"
#include "ui/window/window.h"

#define EXIT_USAGE 2

static gboolean on_signal(gpointer application)
{
    for (GList *window = gtk_application_get_windows(application); window != NULL;
         window = window->next) {
        if (SWOOP_IS_WINDOW(window->data)) {
            gtk_window_close(window->data);
            break;
        }
    }
    return G_SOURCE_CONTINUE;
}

static void on_activate(GtkApplication *application, const SwoopConfig *config)
{
    swoop_choose_renderer(gdk_display_get_default());
    gtk_source_init();
    swoop_name_menu_items();
    g_settings_bind(swoop_preferences(), "color-scheme", adw_style_manager_get_default(),
                    "color-scheme", G_SETTINGS_BIND_GET);
    gtk_window_present(GTK_WINDOW(swoop_window_new(application, config)));
    g_unix_signal_add(SIGINT, on_signal, application);
    g_unix_signal_add(SIGTERM, on_signal, application);
    swoop_signals_redirect();
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* unless under nohup */
        g_unix_signal_add(SIGHUP, on_signal, application);
}

/* Sets `*done` if the options asked only for something to be printed. */
static gboolean parse(char **argv, SwoopConfig *config, gboolean *done, GError **error)
{
    gboolean demo = FALSE, version = FALSE, help = FALSE;
    g_auto(GStrv) files = NULL;
    const GOptionEntry entries[] = {
        {"demo", 0, 0, G_OPTION_ARG_NONE, &demo, "Record from the simulated demo board", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE]");
    g_option_context_set_summary(
        context, "Shows where a Cortex-M spends its cycles. FILE is a session or a capture.");
    g_option_context_set_help_enabled(context, FALSE); /* its --help hides the groups */
    g_option_context_add_main_entries(context, entries, NULL);
    swoop_options_add_groups(
        context, SWOOP_OPTION_OF_IMAGE | SWOOP_OPTION_OF_CAPTURE | SWOOP_OPTION_OF_RECORDING,
        config);

    g_auto(GStrv) words = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &words, error))
        return FALSE;
    g_autofree char *text = help ? g_option_context_get_help(context, FALSE, NULL)
                                 : g_strdup("swoop " SWOOP_VERSION "\n");
    if ((*done = help || version))
        return fputs(text, stdout) >= 0;

    if ((files != NULL && files[1] != NULL) || (demo && config->probe != NULL))
        return swoop_refuse(error, "Give only one file or probe.");
    if (demo)
        config->probe = g_strdup("demo");
    if (swoop_config_is_demo(config))
        swoop_config_preset_demo(config);
    if (files != NULL)
        config->file =
            g_str_equal(files[0], "-") ? g_strdup("-") : g_canonicalize_filename(files[0], NULL);
    return swoop_config_check(config, error);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    g_set_prgname("swoop");
    g_set_application_name("Swoop");
    signal(SIGXFSZ, SIG_IGN); /* a full disk is an error to show, not a reason to die */

    g_auto(SwoopConfig) config = {0};
    g_autoptr(GError) error = NULL;
    gboolean done = FALSE;
    if (!parse(argv, &config, &done, &error) && !done) {
        fprintf(stderr, "swoop: %s\nSee swoop --help.\n", error->message);
        return EXIT_USAGE;
    }
    if (done)
        return EXIT_SUCCESS;
    if (!gtk_init_check()) {
        fputs("swoop: There is no display to open a window on. swoop-cli works in a terminal.\n",
              stderr);
        return EXIT_FAILURE;
    }
    if (!swoop_preferences_open(&error)) {
        fprintf(stderr, "swoop: %s\n", error->message);
        return EXIT_FAILURE;
    }

    /* Each window is a process of its own, since each may hold a probe. */
    g_autoptr(AdwApplication) application =
        adw_application_new(SWOOP_APP_ID, G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), &config);
    return g_application_run(G_APPLICATION(application), 0, NULL);
}
