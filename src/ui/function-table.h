/* SwoopFunctionTable: the sortable, searchable table. It emits "opened" when a row is clicked or
 * activated. */
#pragma once

#include <adwaita.h>

#include "ui/document.h"
#include "ui/table-cells.h"

#define SWOOP_TYPE_FUNCTION_TABLE (swoop_function_table_get_type())
G_DECLARE_FINAL_TYPE(SwoopFunctionTable, swoop_function_table, SWOOP, FUNCTION_TABLE, AdwBin)

/* NULL empties it, and forgets the selection. */
void swoop_function_table_show(SwoopFunctionTable *self, SwoopSnapshot *snapshot);
void swoop_function_table_search(SwoopFunctionTable *self, const char *text);

/* The selected row, else the first, else NULL. It is valid until the table next changes. */
const SwoopTableEntry *swoop_function_table_current(SwoopFunctionTable *self);
