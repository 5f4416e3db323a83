#include "elf/image/vectors.h"

#include "elf/object/names.h"
#include "elf/object/range-map.h"

#include <string.h>

#define RESET_VECTOR 1
#define TABLE_ALIGNMENT 128 /* the least that VTOR allows */

static const char rust_prefix[] = "__cortex_m_rt_";

static const char *const table_names[] = {
    "g_pfnVectors", "__Vectors",       "__vector_table",
    "_vectors",     "_vector_table",   "__isr_vector",
    "vector_table", "exception_table", "myvectors",
    "__vectors",    "__VECTOR_TABLE",  "_vector_start",
    NULL,
};

static const SwoopOwner *handler_for(const SwoopImage *image, guint64 word)
{
    return word == 0 ? NULL : swoop_function_map_entry_at(image->function_map, word & ~(guint64)1);
}

static const SwoopSymbol *symbol_at(const SwoopImage *image, guint index)
{
    return &g_array_index(image->named->symbols, SwoopSymbol, index);
}

/* The size of the variable that starts here, or 0. */
static guint64 variable_size(const SwoopImage *image, guint64 address)
{
    guint64 size = 0;
    for (guint i = swoop_object_first_symbol(image->named, address);
         i < image->named->symbols->len && symbol_at(image, i)->address == address; i++) {
        if (symbol_at(image, i)->kind == SWOOP_SYMBOL_DATA)
            size = MAX(size, symbol_at(image, i)->size);
    }
    return size;
}

/* A symbol's size can vouch for entries, but cannot end the table: it is often 0 or 4, and the
 * device's interrupts may be a variable of their own that follows the system's exceptions. */
static guint read_table(const SwoopImage *image, guint64 start, guint32 words[SWOOP_MAX_VECTORS])
{
    guint64 vouched_to = start;
    guint section = SWOOP_RANGE_MAP_NONE, count = 0;
    for (; count < SWOOP_MAX_VECTORS; count++) {
        guint64 address = start + 4 * count;
        const SwoopOwner *owner = swoop_function_map_owner_at(image->function_map, address);
        if (!swoop_object_read_word(image->object, address, &words[count]) ||
            swoop_function_map_entry_at(image->function_map, address) != NULL ||
            (owner && owner->sized))
            break;

        guint64 size = variable_size(image, address);
        guint here = swoop_range_map_find(image->object->memory, address);
        gboolean fits = words[count] == 0 || handler_for(image, words[count]) != NULL;
        if (count <= SWOOP_SYSTEM_VECTORS) {
            vouched_to = MAX(vouched_to, address + size);
            section = here;
        }
        if (count >= SWOOP_SYSTEM_VECTORS && address >= vouched_to &&
            (!fits || size > 0 || here != section))
            break;
    }
    return count;
}

static gboolean is_reserved(guint vector)
{
    /* Vendors keep checksums and image headers in these. Armv8-M gave 7 to SecureFault. */
    return (vector >= 7 && vector <= 10) || vector == 13;
}

/* Start-up code in assembly may have no function's symbol. */
static gboolean is_reset_entry(const SwoopImage *image, guint32 word)
{
    const SwoopOwner *owner = swoop_function_map_owner_at(image->function_map, word & ~1U);
    return handler_for(image, word) != NULL || (word % 2 == 1 && owner != NULL && !owner->sized);
}

static gboolean has_table_shape(const SwoopImage *image, guint64 address)
{
    guint32 stack, reset;
    if (!swoop_object_read_word(image->object, address, &stack) || stack == 0 || stack % 4 != 0 ||
        !swoop_object_read_word(image->object, address + 4, &reset) || reset % 2 == 0 ||
        !is_reset_entry(image, reset))
        return FALSE;

    guint32 words[SWOOP_MAX_VECTORS];
    guint count = read_table(image, address, words);
    gboolean has_handler = handler_for(image, reset) != NULL;
    for (guint i = RESET_VECTOR + 1; i < MIN(count, SWOOP_SYSTEM_VECTORS); i++) {
        has_handler |= handler_for(image, words[i]) != NULL;
        if (words[i] != 0 && !is_reserved(i) && handler_for(image, words[i]) == NULL)
            return FALSE;
    }
    /* A few words could be any structure with callbacks, unless they start the program. */
    return has_handler && (count >= SWOOP_SYSTEM_VECTORS ||
                           (count > 2 && (reset | 1) == (image->object->entry | 1)));
}

static gboolean find_by_shape(const SwoopImage *image, guint64 *found)
{
    gboolean any = FALSE;
    SWOOP_FOR_ARRAY (const SwoopMappedRange, range, image->object->memory) {
        for (guint64 at = range->start; at < MIN(range->end, G_MAXUINT32);
             at = (at / TABLE_ALIGNMENT + 1) * TABLE_ALIGNMENT) {
            guint32 reset = 0;
            if (!has_table_shape(image, at))
                continue;
            swoop_object_read_word(image->object, at + 4, &reset);
            gboolean starts_program = (reset | 1) == (image->object->entry | 1);
            if (!any || starts_program)
                *found = at;
            if (starts_program)
                return TRUE;
            any = TRUE;
        }
    }
    return any;
}

static void add(GHashTable *handlers, const SwoopOwner *owner)
{
    if (owner != NULL)
        g_hash_table_add(handlers, GUINT_TO_POINTER(owner->function.index));
}

static gboolean is_handler(const SwoopImage *image, GHashTable *handlers, guint64 address)
{
    const SwoopOwner *owner = swoop_function_map_entry_at(image->function_map, address);
    return owner && g_hash_table_contains(handlers, GUINT_TO_POINTER(owner->function.index));
}

/* Zephyr's table is of (argument, handler) pairs. nrfx_isr() only jumps to its argument. */
static const SwoopOwner *read_software_entry(const SwoopImage *image, const SwoopSymbol *table,
                                             guint64 index, const SwoopOwner **called)
{
    guint32 argument = 0, handler = 0;
    swoop_object_read_word(image->object, table->address + 8 * index, &argument);
    swoop_object_read_word(image->object, table->address + 8 * index + 4, &handler);
    *called = handler_for(image, handler);
    gboolean jumps = *called != NULL && g_str_equal((*called)->function.name, "nrfx_isr");
    const SwoopOwner *real = jumps ? handler_for(image, argument) : NULL;
    return real != NULL ? real : *called;
}

static void add_software_table(const SwoopImage *image, const SwoopSymbol *table,
                               GHashTable *handlers)
{
    for (guint64 i = 0; i < MIN(table->size / 8, SWOOP_MAX_VECTORS * 8); i++) {
        const SwoopOwner *called;
        add(handlers, read_software_entry(image, table, i, &called));
        add(handlers, called);
    }
}

/* Goes by the names of known wrappers. A handler that merely calls a function is no wrapper: that
 * function may have other callers. */
static void add_wrapped(const SwoopImage *image, GHashTable *handlers)
{
    g_autoptr(GHashTable) vectored = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) wrapped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const SwoopSymbol *software_table = NULL;

    SWOOP_FOR_ARRAY (const SwoopSymbol, symbol, image->named->symbols) {
        if (strcmp(symbol->name, "_sw_isr_table") == 0)
            software_table = symbol;
        if (symbol->kind != SWOOP_SYMBOL_FUNCTION || !is_handler(image, handlers, symbol->address))
            continue;
        g_hash_table_add(vectored, (gpointer)symbol->name);
        char *target = swoop_name_veneer_target(symbol->name);
        if (target != NULL)
            g_hash_table_add(wrapped, target);
    }
    if (g_hash_table_contains(vectored, "HardFaultTrampoline")) {
        g_hash_table_add(vectored, "HardFault");
        g_hash_table_add(wrapped, g_strdup("HardFault"));
        g_hash_table_add(wrapped, g_strdup("HardFault_"));
        g_hash_table_add(wrapped, g_strdup("_HardFault"));
    }

    if (software_table != NULL && g_hash_table_contains(vectored, "_isr_wrapper"))
        add_software_table(image, software_table, handlers);
    SWOOP_FOR_ARRAY (const SwoopOwner, owner, image->function_map->owners) {
        const char *rust = strstr(owner->function.name, rust_prefix);
        if (g_hash_table_contains(wrapped, owner->function.symbol) ||
            (rust != NULL && g_hash_table_contains(vectored, rust + strlen(rust_prefix))))
            add(handlers, owner);
    }
}

void swoop_vectors_apply(const SwoopImage *image, gint64 offset, const guint32 *words, guint count,
                         GHashTable *handlers)
{
    for (guint i = RESET_VECTOR + 1; i < count; i++) {
        /* Tables built in RAM often repeat the reset entry in their unused slots. */
        if (words[i] != 0 && (words[i] | 1) != (words[RESET_VECTOR] | 1) &&
            (!is_reserved(i) || words[i] % 2 == 1))
            add(handlers, handler_for(image, (guint64)words[i] - offset));
    }
    if (g_hash_table_size(handlers) > 0)
        add_wrapped(image, handlers);
}

static guint find_table(const SwoopImage *image, guint32 words[SWOOP_MAX_VECTORS])
{
    SWOOP_FOR_ARRAY (const SwoopSymbol, symbol, image->named->symbols) {
        if (!g_strv_contains(table_names, symbol->name))
            continue;
        guint count = read_table(image, symbol->address, words);
        if (count > RESET_VECTOR && is_reset_entry(image, words[RESET_VECTOR]))
            return count;
    }
    guint64 address = 0;
    return find_by_shape(image, &address) ? read_table(image, address, words) : 0;
}

GArray *swoop_vectors_find(const SwoopImage *image)
{
    guint32 words[SWOOP_MAX_VECTORS];
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *words), words,
                               image->object->arm ? find_table(image, words) : 0);
}

static const SwoopOwner *software_handler(const SwoopImage *image, guint interrupt)
{
    SWOOP_FOR_ARRAY (const SwoopSymbol, table, image->named->symbols) {
        const SwoopOwner *called;
        if (strcmp(table->name, "_sw_isr_table") == 0 && interrupt < table->size / 8)
            return read_software_entry(image, table, interrupt, &called);
    }
    return NULL;
}

const SwoopOwner *swoop_vectors_unwrap(const SwoopImage *image, const SwoopOwner *vectored,
                                       guint exception)
{
    const char *symbol = vectored->function.symbol;
    if (strcmp(symbol, "_isr_wrapper") == 0 && exception >= SWOOP_SYSTEM_VECTORS) {
        const SwoopOwner *owner = software_handler(image, exception - SWOOP_SYSTEM_VECTORS);
        return owner != NULL ? owner : vectored;
    }
    g_autofree char *target = swoop_name_veneer_target(symbol);
    SWOOP_FOR_ARRAY (const SwoopOwner, owner, image->function_map->owners) {
        const char *rust = strstr(owner->function.name, rust_prefix);
        if (g_strcmp0(target, owner->function.symbol) == 0 ||
            (rust != NULL && strcmp(rust + strlen(rust_prefix), symbol) == 0))
            return owner;
    }
    return vectored;
}
