#include "elf/image/symbol-table.h"

#include "elf/object/build-path.h"
#include "elf/object/names.h"
#include "elf/object/range-map.h"

SWOOP_DEFINE_ORDER(by_start, SwoopPlainSymbol, start)

/* Other tools have made their names readable already, and what is left must stay as it is. */
static SwoopName name_of(const char *symbol, GStringChunk *strings, gsize *spent)
{
    if (g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "_R"))
        return swoop_name_in_table(symbol, strings, spent);
    return (SwoopName){symbol, symbol};
}

GArray *swoop_plain_functions(const SwoopPlainSymbol *symbols, guint count, gboolean only_made_up,
                              guint first_index, GStringChunk *strings)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(SwoopPlainSymbol));
    for (guint i = 0; i < count; i++)
        if (symbols[i].end > symbols[i].start &&
            !(only_made_up && swoop_address_is_real(symbols[i].start)))
            g_array_append_val(sorted, symbols[i]);
    g_array_sort(sorted, by_start); /* it is stable */

    GArray *functions = g_array_new(FALSE, FALSE, sizeof(SwoopFunction));
    gsize spent = 0;
    for (guint i = 0; i < sorted->len; i++) {
        const SwoopPlainSymbol *symbol = &g_array_index(sorted, SwoopPlainSymbol, i);
        if (i + 1 < sorted->len && symbol[1].start == symbol->start)
            continue;
        g_autofree char *printable = swoop_text_printable(symbol->name);
        const char *text = g_string_chunk_insert(strings, printable);
        SwoopName name = name_of(text, strings, &spent);
        SwoopFunction function = {.address = symbol->start,
                                  .size = symbol->end - symbol->start,
                                  .name = name.whole,
                                  .short_name = name.brief,
                                  .symbol = text,
                                  .index = first_index + functions->len,
                                  .is_plain = TRUE};
        g_array_append_val(functions, function);
    }
    return functions;
}
