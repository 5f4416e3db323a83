#pragma once

#include "ui/document/panel-query.h"
#include "ui/panels/functions/function-table.h"
#include "ui/panels/functions/rank-view.h"

#define SWOOP_TYPE_FUNCTION_TABLE (swoop_function_table_get_type())
G_DECLARE_FINAL_TYPE(SwoopFunctionTable, swoop_function_table, SWOOP, FUNCTION_TABLE, GtkBox)

struct _SwoopFunctionTable {
    GtkBox parent_instance;
    SwoopDocument *document;
    SwoopLens *lens;
    SwoopRankView *view;
    SwoopLineTexts *texts;
    GtkWidget *search;
    GtkWidget *idle_button;
    GtkWidget *empty;
    GActionGroup *actions;

    SwoopGrouping by;
    GHashTable *expanded; /* the subjects of rows */
    gboolean revealing;
    SwoopView pending; /* where a row is to be opened once the rows are ready */
};

void swoop_function_table_group(SwoopFunctionTable *self, SwoopGrouping by);

/* Reveals the selected row, else the first. */
void swoop_function_table_open(SwoopFunctionTable *self, SwoopView view);

/* function-table-actions.c */
GtkWidget *swoop_function_table_toolbar_new(SwoopFunctionTable *self);
GMenu *swoop_function_table_row_menu_new(void);
void swoop_function_table_update_actions(SwoopFunctionTable *self);
