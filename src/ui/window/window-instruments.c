/* Choosing what to watch and to time, and asking before the core is halted for it. */
#include "ui/dialogs/instruments-dialog.h"
#include "ui/document/instrument-words.h"
#include "ui/document/wording.h"
#include "ui/widgets/widgets.h"
#include "ui/window/window-private.h"

#define SKIPPED_S 15

static gboolean can_choose(SwoopWindow *self)
{
    return swoop_instruments_model_can_choose(self->instruments);
}

static void show_dialog(SwoopWindow *self, SwoopChoiceKind kind)
{
    swoop_window_choose_shown_images(self);
    swoop_instruments_dialog_show(GTK_WINDOW(self), self->instruments, kind);
}

static void on_watches(SwoopWindow *self, GVariant *parameter)
{
    show_dialog(self, SWOOP_WATCHED);
}

static void on_timing(SwoopWindow *self, GVariant *parameter)
{
    show_dialog(self, SWOOP_TIMED);
}

static void tell(SwoopWindow *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void tell(SwoopWindow *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    swoop_toast(self->pages, text);
}

static void finish_adding(SwoopWindow *self, SwoopChoiceKind kind, GAsyncResult *result)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_task_propagate_pointer(G_TASK(result), &error);
    if (self->closing)
        return;
    SwoopControlState state = swoop_instruments_model_state(self->instruments);
    if (text == NULL) {
        g_autofree char *message = swoop_word_for_window(error->message);
        swoop_alert(self, kind == SWOOP_WATCHED ? "Cannot Watch" : "Cannot Time", message);
    } else if (!swoop_instruments_model_is_live(self->instruments)) {
        tell(self, "The next recording will %s %s", kind == SWOOP_WATCHED ? "watch" : "time", text);
    } else if (kind == SWOOP_WATCHED) {
        tell(self, "Watching %s", text);
    } else if (state.timing.comparators) {
        tell(self, "Timing %s. Timing by comparators is experimental", text);
    }
}

static void on_watch_added(GObject *model, GAsyncResult *result, gpointer data)
{
    g_autoptr(SwoopWindow) self = data;
    finish_adding(self, SWOOP_WATCHED, result);
}

static void on_function_added(GObject *model, GAsyncResult *result, gpointer data)
{
    g_autoptr(SwoopWindow) self = data;
    finish_adding(self, SWOOP_TIMED, result);
}

static void add(SwoopWindow *self, SwoopChoiceKind kind, GVariant *text, GAsyncReadyCallback done)
{
    swoop_window_choose_shown_images(self);
    if (!swoop_instruments_model_is_live(self->instruments))
        swoop_instruments_model_reload(self->instruments);
    swoop_instruments_model_add(self->instruments, kind, g_variant_get_string(text, NULL), done,
                                g_object_ref(self));
}

static void on_watch(SwoopWindow *self, GVariant *expression)
{
    add(self, SWOOP_WATCHED, expression, on_watch_added);
}

static void on_time(SwoopWindow *self, GVariant *function)
{
    add(self, SWOOP_TIMED, function, on_function_added);
}

static void on_skipped(SwoopWindow *self)
{
    const SwoopChoices *choices = swoop_instruments_model_choices(self->instruments);
    for (guint kind = 0; choices != NULL && kind < SWOOP_N_CHOICE_KINDS; kind++) {
        const char *first = NULL;
        guint count = 0;
        SWOOP_FOR_ARRAY (const SwoopChoice, choice, choices->of[kind])
            if (choice->problem != NULL && count++ == 0)
                first = choice->text;
        if (count == 0)
            continue;
        g_autofree char *valid = g_utf8_make_valid(first, -1);
        g_autofree char *more =
            count > 1 ? g_strdup_printf(" and %u more", count - 1) : g_strdup("");
        g_autofree char *title =
            g_markup_printf_escaped("%s%s cannot be %s in this build", valid, more,
                                    kind == SWOOP_WATCHED ? "watched" : "timed");
        adw_toast_overlay_add_toast(
            self->toasts,
            g_object_new(ADW_TYPE_TOAST, "title", title, "button-label", "_Details", "action-name",
                         kind == SWOOP_WATCHED ? "win.watches" : "win.timing", "timeout", SKIPPED_S,
                         NULL));
    }
}

static void on_halts_answered(SwoopWindow *self, const char *response)
{
    if (!self->closing)
        swoop_instruments_model_answer(self->instruments, g_str_equal(response, "halt"));
}

/* The question was of one recording, and must not be answered for the next. */
static void withdraw_question(GtkWindow *dialog, SwoopInstrumentsModel *model)
{
    if (swoop_instruments_model_is_asking(model))
        return;
    g_signal_handlers_disconnect_by_data(model, dialog);
    gtk_window_destroy(dialog);
}

/* The modal dialog that is on top, or else the window. */
static GtkWindow *top_window(SwoopWindow *self)
{
    GListModel *windows = gtk_window_get_toplevels();
    for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
        g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);
        if (gtk_window_get_transient_for(window) == GTK_WINDOW(self) &&
            gtk_window_get_modal(window) && gtk_widget_get_visible(GTK_WIDGET(window)))
            return window;
    }
    return GTK_WINDOW(self);
}

static void ask_to_halt(SwoopWindow *self)
{
    g_autoptr(GString) names = g_string_new(NULL);
    SWOOP_FOR_ARRAY (const SwoopChoice, choice,
                     swoop_instruments_model_choices(self->instruments)->of[SWOOP_TIMED])
        if (swoop_instruments_model_way(self->instruments, choice) == SWOOP_TIMING_NEEDS_CONSENT)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", choice->bounds->name);
    g_autofree char *text =
        g_strdup_printf("%s\n\n" SWOOP_TIMING_CAUTION "\n\nThis allows halts until the recording "
                        "ends, for %s and any function that you add.",
                        swoop_describe_timing_methods(self->instruments), names->str);
    AdwMessageDialog *dialog =
        swoop_message_dialog_new(top_window(self), "Halt the Core at Each Call?", text);
    adw_message_dialog_add_responses(dialog, "cancel", "_Do Not Time", "halt", "Time by _Halting",
                                     NULL);
    adw_message_dialog_set_response_appearance(dialog, "halt", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_default_response(dialog, "cancel");
    adw_message_dialog_set_close_response(dialog, "cancel");
    SWOOP_CONNECT(dialog, "response", on_halts_answered, self);
    SWOOP_CONNECT(self->instruments, "changed", withdraw_question, dialog);
    gtk_window_present(GTK_WINDOW(dialog));
}

void swoop_window_add_instruments(SwoopWindow *self)
{
    self->instruments = swoop_instruments_model_new(self->document, self->options);
    SWOOP_CONNECT(self->instruments, "skipped", on_skipped, self);
    SWOOP_CONNECT(self->instruments, "needs-halting", ask_to_halt, self);
}

const SwoopWindowAction swoop_window_instrument_actions[] = {
    {"watches", on_watches, can_choose},
    {"timing", on_timing, can_choose},
    {"watch", on_watch, can_choose, "s"},
    {"time", on_time, can_choose, "s"},
    {NULL},
};
