/* Making GLib's containers, looping over them and sorting them, and allocating a struct with its
 * fields. */
#pragma once

#include <glib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `Type` and `item` are parts of a declaration */
#define SWOOP_FOR_ITEMS(Type, item, array, at)                                                     \
    for (guint item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                    \
        for (Type * item; item##_index < (array)->len && (item = at, TRUE); item##_index++)

/* `item` points to each element of a GArray in turn, or is each pointer of a GPtrArray. */
#define SWOOP_FOR_ARRAY(Type, item, array)                                                         \
    SWOOP_FOR_ITEMS(Type, item, array, &g_array_index(array, Type, item##_index))
#define SWOOP_FOR_POINTERS(Type, item, array)                                                      \
    SWOOP_FOR_ITEMS(Type, item, array, (array)->pdata[item##_index])

/* `key` and `value` are new gpointers. The table may not change meanwhile. */
#define SWOOP_FOR_TABLE(key, value, table)                                                         \
    for (GHashTableIter key##_iter, *key##_once = &key##_iter;                                     \
         key##_once != NULL && (g_hash_table_iter_init(&key##_iter, table), TRUE);                 \
         key##_once = NULL)                                                                        \
        for (gpointer key, value; g_hash_table_iter_next(&key##_iter, &key, &value);)
/* NOLINTEND(bugprone-macro-parentheses) */

#define SWOOP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Defines a GCompareFunc that puts structs in the rising order of one field. */
#define SWOOP_DEFINE_ORDER(name, Type, field)                                                      \
    static int name(gconstpointer a, gconstpointer b)                                              \
    {                                                                                              \
        return SWOOP_COMPARE(((const Type *)a)->field, ((const Type *)b)->field);                  \
    }

#define SWOOP_NEW(Type, ...) ((Type *)g_memdup2(&(Type){__VA_ARGS__}, sizeof(Type)))

/* `clear` frees what an element holds, and may be NULL. */
static inline GArray *swoop_array_new(gsize element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}
