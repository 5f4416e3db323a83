/* The Fault panel: why the core faulted, where, and what came before. */
#include "base/units.h"
#include "model/faults/fault-view.h"
#include "model/faults/lead-up.h"
#include "ui/document/panel-query.h"
#include "ui/panels/panels.h"
#include "ui/widgets/panel-parts.h"
#include "ui/widgets/widgets.h"

#define ICON "swoop-fault-symbolic"
#define MOST_REGISTER_COLUMNS 6

typedef struct {
    SwoopDocument *document;
    SwoopPanelQuery *panel_query;
    GtkStack *pages;
    GtkWidget *empty;
    GtkLabel *title, *cause, *details, *caveats;
    GtkWidget *stepper, *previous, *next, *inspect;
    GtkWidget *backtrace, *registers, *before;
    char *shown; /* the text of the lists, which keep their rows and focus while it stays */
    guint follow_source;
} Panel;

typedef struct {
    GArray *views; /* SwoopFaultView */
    guint index;
    GArray *lead_up; /* of the chosen one; NULL without any */
} Answer;

static void answer_free(gpointer data)
{
    Answer *answer = data;
    g_array_unref(answer->views);
    g_clear_pointer(&answer->lead_up, g_array_unref);
    g_free(answer);
}

static void panel_free(gpointer data)
{
    Panel *self = data;
    g_clear_handle_id(&self->follow_source, g_source_remove);
    g_free(self->shown);
    g_free(self);
}

static gpointer compute(SwoopSession *session, const SwoopSnapshot *snapshot, GVariant *request)
{
    const GArray *faults = snapshot->profile->faults;
    Answer *answer = SWOOP_NEW(Answer, swoop_profile_fault_views(snapshot->profile));
    if (faults->len == 0)
        return answer;
    answer->index = MIN(request != NULL ? g_variant_get_uint32(request) : 0, faults->len - 1);
    answer->lead_up =
        swoop_fault_lead_up(session, &g_array_index(faults, SwoopFault, answer->index));
    return answer;
}

static const SwoopFaultView *chosen(const Answer *answer)
{
    return answer != NULL && answer->views->len > 0
               ? &g_array_index(answer->views, SwoopFaultView, answer->index)
               : NULL;
}

static void reveal(Panel *self, const SwoopFunction *function, SwoopLocation at, guint64 address)
{
    if (function != NULL)
        swoop_document_reveal(
            self->document,
            &(SwoopPlace){function, at, TRUE, address,
                          at.file != NULL ? SWOOP_VIEW_SOURCE : SWOOP_VIEW_DISASSEMBLY});
}

static void reveal_frame(Panel *self, guint index)
{
    const SwoopFaultView *view = chosen(swoop_panel_query_result(self->panel_query));
    if (view == NULL || index >= view->backtrace->len)
        return;
    const SwoopBacktraceRow *row = &g_array_index(view->backtrace, SwoopBacktraceRow, index);
    reveal(self, row->function, row->at, row->code_address);
}

static void on_frame_chosen(Panel *self, GtkListBoxRow *row)
{
    if (row != NULL)
        reveal_frame(self, gtk_list_box_row_get_index(row));
}

static void on_moment_activated(Panel *self, GtkListBoxRow *item)
{
    const Answer *answer = swoop_panel_query_result(self->panel_query);
    guint index = gtk_list_box_row_get_index(item);
    if (chosen(answer) == NULL || index >= answer->lead_up->len)
        return;
    const SwoopLeadUpRow *row = &g_array_index(answer->lead_up, SwoopLeadUpRow, index);
    reveal(self, row->function, row->at, row->address);
}

/* Not while a snapshot is being shown, since opening a file rearranges the tiles. */
static gboolean select_first_frame(gpointer data)
{
    Panel *self = data;
    self->follow_source = 0;
    if (gtk_widget_get_mapped(self->backtrace))
        gtk_list_box_select_row(GTK_LIST_BOX(self->backtrace),
                                gtk_list_box_get_row_at_index(GTK_LIST_BOX(self->backtrace), 0));
    return G_SOURCE_REMOVE;
}

static GtkWidget *add_line(GtkWidget *list, const char *lead, const char *text, const char *tag)
{
    GtkWidget *first = swoop_label_new(lead, "monospace"), *main = swoop_label_new(text, NULL);
    gtk_widget_add_css_class(first, "dim-label");
    g_object_set(main, "hexpand", TRUE, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                 "tooltip-text", text, NULL);
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child",
                                  swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 12, first, main,
                                                swoop_label_new(tag, "dim-label"), NULL),
                                  NULL);
    g_autofree char *name = g_strstrip(g_strjoin(" ", lead, text, tag, NULL));
    swoop_set_accessible_name(row, name);
    gtk_list_box_append(GTK_LIST_BOX(list), row);
    return row;
}

static void show_section(GtkWidget *content, gboolean visible)
{
    gtk_widget_set_visible(gtk_widget_get_parent(content), visible);
}

static void fill_backtrace(Panel *self, const GArray *rows)
{
    gtk_list_box_unselect_all(GTK_LIST_BOX(self->backtrace));
    swoop_list_clear(self->backtrace);
    SWOOP_FOR_ARRAY (const SwoopBacktraceRow, row, rows) {
        g_autofree char *address = g_strdup_printf("0x%08x", row->address);
        g_autofree char *place = swoop_backtrace_row_describe(row);
        add_line(self->backtrace, address, place,
                 row->was_interrupted ? "interrupted"
                 : row->is_inlined    ? "inlined"
                                      : "");
    }
    show_section(self->backtrace, rows->len > 0);
    if (rows->len > 0 && self->follow_source == 0)
        self->follow_source = g_idle_add(select_first_frame, self);
}

static void fill_registers(Panel *self, const SwoopFault *fault)
{
    GtkFlowBox *box = GTK_FLOW_BOX(self->registers);
    for (GtkFlowBoxChild *old; (old = gtk_flow_box_get_child_at_index(box, 0)) != NULL;)
        gtk_flow_box_remove(box, GTK_WIDGET(old));
    for (guint i = 0; i < SWOOP_N_FAULT_REGISTERS; i++) {
        gboolean known = (fault->known >> i & 1) != 0;
        const char *name = swoop_fault_register_name(i);
        g_autofree char *text = known ? g_strdup_printf("%4s 0x%08x", name, fault->registers[i])
                                      : g_strdup_printf("%4s unknown", name);
        GtkWidget *label = swoop_label_new(text, "monospace");
        g_object_set(label, "xalign", 0.0, "selectable", TRUE, "focusable", FALSE, NULL);
        swoop_set_css_class(label, "dim-label", !known);
        gtk_flow_box_insert(box, label, -1);
        swoop_set_accessible_name(gtk_widget_get_parent(label), text);
    }
    show_section(self->registers, (fault->flags & SWOOP_FAULT_INSPECTED) != 0);
}

static void fill_before(Panel *self, const GArray *rows)
{
    swoop_list_clear(self->before);
    SWOOP_FOR_ARRAY (const SwoopLeadUpRow, row, rows) {
        GtkWidget *item =
            add_line(self->before, swoop_format_instant(row->time_ns, SWOOP_NS_PER_MS / 10).text,
                     row->text, swoop_lead_up_kind_name(row->kind));
        gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(item), row->function != NULL);
    }
    show_section(self->before, rows->len > 0);
}

static char *key_of_lists(const SwoopFaultView *view, const GArray *lead_up)
{
    const SwoopFault *fault = view->fault;
    GString *key = g_string_new(view->title);
    for (guint i = 0; i < SWOOP_N_FAULT_REGISTERS; i++)
        g_string_append_printf(key, " %x", fault->registers[i]);
    SWOOP_FOR_ARRAY (const SwoopBacktraceRow, row, view->backtrace)
        g_string_append_printf(key, " %x %s %u", row->address, row->name != NULL ? row->name : "",
                               row->at.line);
    SWOOP_FOR_ARRAY (const SwoopLeadUpRow, row, lead_up)
        g_string_append(key, row->text);
    return g_string_free(key, FALSE);
}

static void set_text(GtkLabel *label, const char *text)
{
    if (!g_str_equal(gtk_label_get_text(label), text)) /* which keeps a selection */
        gtk_label_set_text(label, text);
    gtk_widget_set_visible(GTK_WIDGET(label), text[0] != '\0');
}

static void add_text(GString *out, const char *separator, const char *lead, const char *text)
{
    if (text != NULL)
        g_string_append_printf(out, "%s%s%s", out->len > 0 ? separator : "", lead, text);
}

static gboolean can_inspect(Panel *self)
{
    SwoopControl *control = swoop_document_config(self->document)->control;
    return control != NULL && swoop_document_state(self->document) == SWOOP_DOCUMENT_RECORDING &&
           swoop_control_state(control).can_inspect;
}

static void show_words(Panel *self, const SwoopFaultView *view, gboolean inspectable)
{
    g_autofree char *cause =
        g_strdup(view->description != NULL ? view->description : "The cause is not known");
    cause[0] = g_ascii_toupper(cause[0]);
    set_text(self->cause, cause);

    g_autoptr(GString) details = g_string_new(NULL);
    g_autofree char *place =
        view->culprit != NULL ? swoop_backtrace_row_describe(view->culprit) : NULL;
    add_text(details, "\n", "In ", place);
    add_text(details, ", at ", "", view->instruction);
    add_text(details, "\n", "Thread: ", view->thread);
    for (guint i = 0; i < view->causes->len; i++)
        add_text(details, i == 0 ? "\n" : ", ", i == 0 ? "Status: " : "", view->causes->pdata[i]);
    set_text(self->details, details->str);

    g_autoptr(GString) caveats = g_string_new(NULL);
    SWOOP_FOR_POINTERS (const char, caveat, view->caveats)
        add_text(caveats, "\n", "", caveat);
    if (!(view->fault->flags & SWOOP_FAULT_INSPECTED))
        add_text(caveats, "\n", "",
                 inspectable ? "Inspect halts the core briefly, for the faulting instruction, the "
                               "registers and the backtrace."
                             : "It was not inspected. If the board is still in this fault, choose "
                               "Inspect a Crashed Board on the start page.");
    set_text(self->caveats, caveats->str);
}

static void show_fault(Panel *self, const Answer *answer)
{
    const SwoopFaultView *view = chosen(answer);
    guint count = answer->views->len;
    g_autofree char *title =
        count > 1 ? g_strdup_printf("%s (%u of %u)", view->title, answer->index + 1, count)
                  : g_strdup(view->title);
    gboolean inspectable = answer->index + 1 == count && can_inspect(self);
    set_text(self->title, title);
    gtk_widget_set_visible(self->stepper, count > 1);
    gtk_widget_set_sensitive(self->previous, answer->index > 0);
    gtk_widget_set_sensitive(self->next, answer->index + 1 < count);
    gtk_widget_set_visible(self->inspect, inspectable);
    show_words(self, view, inspectable);

    g_autofree char *key = key_of_lists(view, answer->lead_up);
    if (g_strcmp0(key, self->shown) == 0)
        return;
    g_free(self->shown);
    self->shown = g_steal_pointer(&key);
    fill_backtrace(self, view->backtrace);
    fill_registers(self, view->fault);
    fill_before(self, answer->lead_up);
}

static void show(gpointer panel)
{
    Panel *self = swoop_state_of(panel);
    const Answer *answer = swoop_panel_query_result(self->panel_query);
    const SwoopSnapshot *snapshot = swoop_panel_query_snapshot(self->panel_query);
    gtk_widget_set_opacity(self->empty, !swoop_panel_query_is_waiting(self->panel_query));
    gtk_stack_set_visible_child_name(self->pages, chosen(answer) != NULL ? "content" : "empty");
    if (chosen(answer) != NULL) {
        show_fault(self, answer);
        return;
    }
    const char *state = snapshot != NULL ? snapshot->profile->settings.core_state : "";
    g_autofree char *text =
        state[0] != '\0' ? g_strdup_printf("The core was %s, and in no fault handler", state)
        : snapshot != NULL && swoop_query_has_range(&snapshot->query)
            ? g_strdup("None lies in the selected time range")
            : g_strdup("If the core faults or locks up while recording, the cause appears here");
    swoop_status_set(self->empty, ICON, "No Fault", text);
}

static void on_step(Panel *self, GtkWidget *button)
{
    const Answer *answer = swoop_panel_query_result(self->panel_query);
    if (answer != NULL)
        swoop_panel_query_ask(self->panel_query,
                              g_variant_new_uint32(button == self->next
                                                       ? answer->index + 1
                                                       : MAX(answer->index, 1) - 1));
}

static GtkLabel *paragraph_new(const char *css_class)
{
    GtkWidget *label = swoop_label_new("", css_class);
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0,
                 "selectable", TRUE, "focusable", FALSE, "hexpand", TRUE, NULL);
    return GTK_LABEL(label);
}

static GtkWidget *section_new(const char *title, GtkWidget *content)
{
    GtkWidget *heading = swoop_label_new(title, "heading");
    gtk_label_set_xalign(GTK_LABEL(heading), 0);
    swoop_set_accessible_name(content, title);
    return swoop_box_new(GTK_ORIENTATION_VERTICAL, 6, heading, content, NULL);
}

static GtkWidget *summary_new(Panel *self)
{
    self->title = paragraph_new("error");
    gtk_widget_add_css_class(GTK_WIDGET(self->title), "heading");
    self->cause = paragraph_new("title-4");
    self->details = paragraph_new(NULL);
    self->caveats = paragraph_new("dim-label");
    self->previous =
        swoop_tool_new("go-previous-symbolic", "Previous Fault", G_CALLBACK(on_step), self);
    self->next = swoop_tool_new("go-next-symbolic", "Next Fault", G_CALLBACK(on_step), self);
    self->stepper = swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 0, self->previous, self->next, NULL);
    self->inspect = swoop_button_new("Inspect", "win.inspect-fault", "suggested-action");
    return swoop_box_new(GTK_ORIENTATION_VERTICAL, 4,
                         swoop_box_new(GTK_ORIENTATION_HORIZONTAL, 6, self->title, self->stepper,
                                       self->inspect, NULL),
                         self->cause, self->details, self->caveats, NULL);
}

GtkWidget *swoop_fault_panel_new(SwoopDocument *document)
{
    Panel *self =
        SWOOP_NEW(Panel, document, .backtrace = swoop_list_new(), .before = swoop_list_new());
    gtk_list_box_set_selection_mode(GTK_LIST_BOX(self->backtrace), GTK_SELECTION_SINGLE);
    g_signal_connect_swapped(self->backtrace, "row-selected", G_CALLBACK(on_frame_chosen), self);
    g_signal_connect_swapped(self->backtrace, "row-activated", G_CALLBACK(on_frame_chosen), self);
    g_signal_connect_swapped(self->before, "row-activated", G_CALLBACK(on_moment_activated), self);
    self->registers =
        g_object_new(GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE, "homogeneous", TRUE,
                     "max-children-per-line", MOST_REGISTER_COLUMNS, NULL);
    GtkWidget *content = swoop_box_new(GTK_ORIENTATION_VERTICAL, 14, summary_new(self),
                                       section_new("Backtrace", self->backtrace),
                                       section_new("Registers", self->registers),
                                       section_new("Before the Fault", self->before), NULL);
    gtk_widget_add_css_class(content, "fault");
    GtkWidget *viewport =
        g_object_new(GTK_TYPE_VIEWPORT, "child", content, "scroll-to-focus", TRUE, NULL);
    self->empty = swoop_empty_state_new(ICON, "", "");
    self->pages = swoop_pages_new(swoop_scrolled_new(viewport), self->empty, self, panel_free);
    self->panel_query = swoop_panel_query_new(self->pages, document, show, compute, answer_free);
    return GTK_WIDGET(self->pages);
}
