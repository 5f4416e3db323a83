#include "export/report/faults-report.h"

#include <math.h>

#include "export/report/report.h"
#include "model/faults/lead-up.h"

typedef struct {
    const GArray *views;
    SwoopSession *session; /* or NULL */
} Faults;

typedef struct {
    guint fault;
    const SwoopBacktraceRow *row;
} Row;

static void put_word(SwoopFields out, const char *name, gboolean known, guint32 word)
{
    g_autofree char *text = known ? swoop_address_text(word) : NULL;
    swoop_put_text(out, name, text);
}

static void put_texts(SwoopFields out, const char *name, const GPtrArray *texts)
{
    json_builder_begin_array(json_builder_set_member_name(out.json, name));
    SWOOP_FOR_POINTERS (const char, text, texts)
        json_builder_add_string_value(out.json, text);
    json_builder_end_array(out.json);
}

static void put_place(SwoopFields out, const SwoopBacktraceRow *row)
{
    swoop_put_text(out, "function", row != NULL ? row->name : NULL);
    put_word(out, "address", row != NULL, row != NULL ? row->address : 0);
    swoop_put_text(out, "file", row != NULL ? row->at.file : NULL);
    swoop_put_number(out, "line", row != NULL && row->at.line > 0 ? (double)row->at.line : NAN);
}

static void add_frame(SwoopFields out, guint index, gconstpointer rows)
{
    const SwoopBacktraceRow *row = &g_array_index((const GArray *)rows, SwoopBacktraceRow, index);
    put_place(out, row);
    swoop_put_flag(out, "inlined", row->is_inlined);
    swoop_put_flag(out, "interrupted", row->was_interrupted);
}

static void put_registers(SwoopFields out, const SwoopFault *fault)
{
    json_builder_set_member_name(out.json, "registers");
    if (!(fault->flags & SWOOP_FAULT_INSPECTED)) {
        json_builder_add_null_value(out.json);
        return;
    }
    json_builder_begin_object(out.json);
    for (guint i = 0; i < SWOOP_N_FAULT_REGISTERS; i++)
        put_word(out, swoop_fault_register_name(i), (fault->known >> i & 1) != 0,
                 fault->registers[i]);
    json_builder_end_object(out.json);
}

static void add_lead_up(SwoopFields out, guint index, gconstpointer rows)
{
    const SwoopLeadUpRow *row = &g_array_index((const GArray *)rows, SwoopLeadUpRow, index);
    swoop_put_number(out, "time_s", (double)row->time_ns / 1e9);
    swoop_put_text(out, "kind", swoop_lead_up_kind_name(row->kind));
    swoop_put_text(out, "text", row->text);
}

static void add_fault(SwoopFields out, guint index, gconstpointer data)
{
    const Faults *faults = data;
    const SwoopFaultView *view = &g_array_index(faults->views, SwoopFaultView, index);
    const SwoopFault *fault = view->fault;
    gboolean has_status = (fault->flags & SWOOP_FAULT_HAS_STATUS) != 0;
    guint32 address = 0;
    gboolean has_address = swoop_fault_data_address(fault, &address);
    swoop_put_number(out, "time_s",
                     fault->time_ns != SWOOP_NO_TIME ? (double)fault->time_ns / 1e9 : NAN);
    swoop_put_text(out, "kind", swoop_fault_kind(fault));
    put_texts(out, "causes", view->causes);
    swoop_put_text(out, "description", view->description);
    put_place(out, view->culprit);
    swoop_put_text(out, "instruction", view->instruction);
    put_word(out, "data_address", has_address, address);
    swoop_put_text(out, "thread", view->thread);
    put_word(out, "cfsr", has_status, fault->status.bits[SWOOP_CFSR]);
    put_word(out, "hfsr", has_status, fault->status.bits[SWOOP_HFSR]);
    put_texts(out, "caveats", view->caveats);
    put_registers(out, fault);
    swoop_json_list(out, "backtrace", view->backtrace->len, add_frame, view->backtrace);
    if (faults->session == NULL)
        return;
    g_autoptr(GArray) rows = swoop_fault_lead_up(faults->session, fault);
    swoop_json_list(out, "before", rows->len, add_lead_up, rows);
}

void swoop_json_faults(SwoopFields out, const GArray *views)
{
    swoop_json_list(out, "faults", views->len, add_fault, &(Faults){views});
}

static GArray *rows_of(const GArray *views)
{
    GArray *rows = swoop_array_new(sizeof(Row), NULL);
    for (guint i = 0; i < views->len; i++)
        SWOOP_FOR_ARRAY (const SwoopBacktraceRow, row,
                         g_array_index(views, SwoopFaultView, i).backtrace)
            g_array_append_val(rows, ((Row){i, row}));
    return rows;
}

static void add_row(SwoopFields out, guint index, gconstpointer rows)
{
    const Row *row = &g_array_index((const GArray *)rows, Row, index);
    put_place(out, row->row);
    swoop_put_count(out, "fault", row->fault);
}

char *swoop_faults_json(SwoopSession *session, const SwoopProfile *profile, const GArray *views)
{
    g_autoptr(GArray) rows = rows_of(views);
    SwoopFields out = swoop_json_begin();
    swoop_put_text(out, "state", profile->settings.core_state);
    swoop_put_text(out, "target", profile->settings.target);
    swoop_json_list(out, "faults", views->len, add_fault, &(Faults){views, session});
    swoop_json_warnings(out, profile->warnings);
    return swoop_json_end_with_rows(out, rows->len, add_row, rows);
}

char *swoop_faults_csv(const GArray *views)
{
    g_autoptr(GArray) rows = rows_of(views);
    return swoop_csv_table("function,address,file,line,fault", rows->len, add_row, rows);
}
