#include "elf/image/data.h"

#include "elf/image/image-private.h"
#include "elf/object/names.h"

#include <string.h>

/* 0 if the symbol is not this variable's. */
static guint rate_match(const SwoopSymbol *symbol, const char *name)
{
    if ((symbol->kind != SWOOP_SYMBOL_DATA && symbol->kind != SWOOP_SYMBOL_LABEL) ||
        strstr(symbol->name, name) == NULL)
        return 0;
    guint points = 1 + (symbol->file == NULL) + 2 * (symbol->kind == SWOOP_SYMBOL_DATA);
    if (strcmp(symbol->name, name) == 0)
        return points + 4;

    /* C++ mangles the name of a static. */
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    return strcmp(swoop_name_from_symbol(symbol->name, strings).whole, name) == 0 ? points : 0;
}

static const SwoopSymbol *find_in(const SwoopImage *image, const char *name)
{
    const SwoopSymbol *best = NULL;
    guint most = 0;
    SWOOP_FOR_ARRAY (const SwoopSymbol, symbol, image->named->symbols) {
        guint points = rate_match(symbol, name);
        if (points > most)
            best = symbol;
        most = MAX(most, points);
    }
    return best;
}

gboolean swoop_program_find_symbol(const SwoopProgram *self, const char *name, guint64 *address,
                                   guint64 *size)
{
    for (guint i = swoop_program_image_count(self); i-- > 0;) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(self, i, &offset);
        const SwoopSymbol *symbol = find_in(image, name);
        if (symbol == NULL)
            continue;
        *address = swoop_image_data_address(image, offset, symbol);
        if (size != NULL)
            *size = symbol->size;
        return TRUE;
    }
    return FALSE;
}

gboolean swoop_program_find_constant(const SwoopProgram *self, const char *name, guint64 *value)
{
    for (guint i = swoop_program_image_count(self); i-- > 0;) {
        const GArray *constants = swoop_program_image(self, i, NULL)->named->constants;
        SWOOP_FOR_ARRAY (const SwoopSymbol, constant, constants) {
            if (g_str_equal(constant->name, name)) {
                *value = constant->address;
                return TRUE;
            }
        }
    }
    return FALSE;
}

const char *swoop_program_variable_at(const SwoopProgram *self, guint64 address, guint64 *start)
{
    for (guint i = swoop_program_image_count(self); i-- > 0;) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(self, i, &offset);
        SWOOP_FOR_ARRAY (const SwoopSymbol, symbol, image->named->symbols) {
            guint64 own = swoop_image_data_address(image, offset, symbol);
            if (symbol->kind != SWOOP_SYMBOL_DATA || address - own >= symbol->size)
                continue;
            if (start != NULL)
                *start = own;
            return symbol->name;
        }
    }
    return NULL;
}

GArray *swoop_program_ram(const SwoopProgram *self)
{
    GArray *ram = g_array_new(FALSE, FALSE, sizeof(SwoopExtent));
    for (guint i = 0; i < swoop_program_image_count(self); i++) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(self, i, &offset);
        for (guint j = 0; j < image->named->sections->len; j++) {
            const SwoopSection *section = &g_array_index(image->named->sections, SwoopSection, j);
            SwoopSymbol first = {.address = section->address, .section = j};
            SwoopExtent extent = {swoop_image_data_address(image, offset, &first), section->size};
            if (section->allocated && section->writable && section->size > 0)
                g_array_append_val(ram, extent);
        }
    }
    return ram;
}

gboolean swoop_program_find_member(SwoopProgram *self, const char *path, SwoopMember *member)
{
    gboolean from_type = g_str_has_prefix(path, SWOOP_TYPE_PREFIX);
    g_autofree char *name = g_strndup(path, strcspn(path, SWOOP_PATH_MARKS));
    for (guint i = swoop_program_image_count(self); i-- > 0;) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(self, i, &offset);
        const SwoopSymbol *symbol = from_type ? NULL : find_in(image, name);
        if (!from_type && symbol == NULL)
            continue;
        gboolean found = image->debug_info != NULL &&
                         swoop_debug_info_find_member(image->debug_info, path, member);
        if (found)
            member->address = from_type ? 0 : swoop_image_data_address(image, offset, symbol);
        if (found || !from_type)
            return found;
    }
    return FALSE;
}
