/* The rows and columns of the function table.
 *
 * There is one SwoopRank for each position, rewritten in place as the ranking changes. Reordering
 * the list's items instead would make the view jump, and cost many times as much.
 */
#pragma once

#include <gtk/gtk.h>

#include "model/rows.h"

typedef struct {
    SwoopRow row;
    const SwoopFunction *owner;
    const SwoopProfile *profile;
    double bar;
    gboolean is_inlined; /* a part of the row above it */
    gboolean expanded;
} SwoopTableEntry;

#define SWOOP_TYPE_RANK (swoop_rank_get_type())
G_DECLARE_FINAL_TYPE(SwoopRank, swoop_rank, SWOOP, RANK, GObject)

struct _SwoopRank {
    GObject parent_instance;
    SwoopTableEntry entry; /* borrows from the table's snapshot */
};

/* Rewrites it, and redraws its cells if it is on screen. */
void swoop_rank_set(SwoopRank *self, const SwoopTableEntry *entry);

/* Adds the columns, sorted hottest first, and returns a reference to the Recent one. An expander
 * activates the action "table.expand" with its position. */
GtkColumnViewColumn *swoop_table_add_columns(GtkColumnView *view);
void swoop_table_show_recent(GtkColumnView *view, GtkColumnViewColumn *recent, gboolean shown);
