#include "ui/dialogs/name-item.h"

#include <string.h>

#include "elf/variables/place.h"

#define MOST_ELEMENTS 1024 /* any later one can be typed */

G_DEFINE_FINAL_TYPE(SwoopNameItem, swoop_name_item, G_TYPE_OBJECT)

static void add(GPtrArray *items, const char *text, const char *label, const char *detail,
                SwoopDataKind kind)
{
    SwoopNameItem *item = g_object_new(SWOOP_TYPE_NAME_ITEM, NULL);
    item->text = g_strdup(text);
    item->label = g_strdup(label);
    item->detail = g_strdup(detail);
    gboolean leads_on = kind == SWOOP_DATA_POINTER && !g_str_equal(detail, "void *") &&
                        !g_str_equal(detail, "function *");
    if (kind == SWOOP_DATA_STRUCT || kind == SWOOP_DATA_ARRAY || leads_on)
        item->parts = g_list_store_new(SWOOP_TYPE_NAME_ITEM);
    g_ptr_array_add(items, item);
}

/* Names that start with an underscore are mostly the libraries'. */
static int by_label(gconstpointer first, gconstpointer second)
{
    const SwoopNameItem *a = *(SwoopNameItem *const *)first, *b = *(SwoopNameItem *const *)second;
    int order = SWOOP_COMPARE(*a->label == '_', *b->label == '_');
    return order != 0 ? order : g_ascii_strcasecmp(a->label, b->label);
}

/* A constant never changes, though what it points to may. */
GPtrArray *swoop_name_items_of_globals(const SwoopGlobals *globals)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_object_unref);
    SWOOP_FOR_ARRAY (const SwoopGlobal, global, swoop_globals_list(globals)) {
        if (global->is_label || !(global->is_in_ram || global->kind == SWOOP_DATA_POINTER))
            continue;
        g_autofree char *size = g_strdup_printf("%" G_GUINT64_FORMAT " bytes", global->size);
        add(items, global->expression, global->expression,
            global->type != NULL ? global->type : size, global->kind);
    }
    g_ptr_array_sort(items, by_label);
    return items;
}

GPtrArray *swoop_name_items_of_parts(const SwoopGlobals *globals, const char *expression)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_object_unref);
    g_autoptr(GArray) parts = swoop_place_parts(globals, expression, MOST_ELEMENTS);
    SWOOP_FOR_ARRAY (const SwoopPart, part, parts)
        add(items, part->expression, part->label, part->type, part->kind);
    return items;
}

/* The clones and pieces of a function make one row. */
GPtrArray *swoop_name_items_of_functions(SwoopProgram *program)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_object_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program)) {
        if (function->is_section || function->is_plain || strstr(function->symbol, ".cold") != NULL)
            continue;
        const char *file = swoop_program_definition(program, function).file;
        g_autofree char *base = file != NULL ? g_path_get_basename(file) : g_strdup("");
        g_autofree char *text = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", function->address);
        if (g_hash_table_add(seen, g_strconcat(function->name, "\n", file, NULL)))
            add(items, text, function->name, base, SWOOP_DATA_OTHER);
    }
    g_ptr_array_sort(items, by_label);
    return items;
}

static void name_item_finalize(GObject *object)
{
    SwoopNameItem *self = SWOOP_NAME_ITEM(object);
    g_free(self->text);
    g_free(self->label);
    g_free(self->detail);
    g_clear_object(&self->parts);
    G_OBJECT_CLASS(swoop_name_item_parent_class)->finalize(object);
}

static void swoop_name_item_class_init(SwoopNameItemClass *class)
{
    G_OBJECT_CLASS(class)->finalize = name_item_finalize;
}

static void swoop_name_item_init(SwoopNameItem *self)
{
}
