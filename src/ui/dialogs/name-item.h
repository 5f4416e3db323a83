/* SwoopNameItem: one row of a SwoopNameList, and the ways to make them from a program.
 *
 * Threading: the lists are made off the main thread, since they read DWARF.
 */
#pragma once

#include <gio/gio.h>

#include "elf/variables/globals.h"

#define SWOOP_TYPE_NAME_ITEM (swoop_name_item_get_type())
G_DECLARE_FINAL_TYPE(SwoopNameItem, swoop_name_item, SWOOP, NAME_ITEM, GObject)

struct _SwoopNameItem {
    GObject parent_instance;
    char *text; /* that chooses it */
    char *label, *detail;
    GListStore *parts; /* NULL if it can have none; filled when it is first expanded */
    gboolean has_sought_parts;
};

/* New arrays that own their items. */
GPtrArray *swoop_name_items_of_globals(const SwoopGlobals *globals);
GPtrArray *swoop_name_items_of_parts(const SwoopGlobals *globals, const char *expression);
GPtrArray *swoop_name_items_of_functions(SwoopProgram *program);
