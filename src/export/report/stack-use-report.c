#include "export/report/stack-use-report.h"

#include <math.h>

#include "export/report/report.h"
#include "model/records/stack-use.h"

static void put_bytes(SwoopFields out, const char *name, gint64 bytes)
{
    if (bytes == SWOOP_NO_BYTES)
        swoop_put_number(out, name, NAN);
    else
        swoop_put_count(out, name, bytes);
}

static void put_address(SwoopFields out, const char *name, guint32 address)
{
    g_autofree char *text = address != 0 ? swoop_address_text(address) : NULL;
    swoop_put_text(out, name, text);
}

static void add_row(SwoopFields out, guint index, gconstpointer uses)
{
    const SwoopStackUse *use = &g_array_index((const GArray *)uses, SwoopStackUse, index);
    swoop_put_text(out, "thread", use->thread);
    put_bytes(out, "size", use->size);
    put_bytes(out, "used", use->used);
    put_bytes(out, "free", use->free);
    swoop_put_number(out, "share", swoop_stack_use_share(use));
    swoop_put_flag(out, "exact", use->exact);
    swoop_put_flag(out, "overflowed", use->overflowed);
    put_address(out, "address", use->low);
    put_address(out, "control_block", use->block);
    swoop_put_text(out, "note", use->note);
}

char *swoop_stack_use_json(const GArray *uses, GPtrArray *warnings, guint limit)
{
    SwoopFields out = swoop_json_begin();
    swoop_json_warnings(out, warnings);
    return swoop_json_end_with_rows(out, MIN(uses->len, limit), add_row, uses);
}

char *swoop_stack_use_csv(const GArray *uses, guint limit)
{
    return swoop_csv_table(
        "thread,size,used,free,share,exact,overflowed,address,control_block,note",
        MIN(uses->len, limit), add_row, uses);
}
