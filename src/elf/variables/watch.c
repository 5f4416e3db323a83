#include "elf/variables/watch.h"

#include "base/error.h"
#include "elf/image/image-private.h"
#include "elf/variables/expression.h"
#include "elf/variables/place.h"

/* An array may be long, and have nothing in its elements to watch. */
#define MOST_PLACES 1024
#define MOST_NESTING 32

/* The search for one expression's scalars. */
typedef struct {
    GPtrArray *watches;
    const SwoopGlobal *global;
    const char *variable, *whole;
    guint places, scalars;
} Search;

static void watch_free(gpointer data)
{
    SwoopWatch *watch = data;
    g_free(watch->name);
    swoop_value_type_unref(watch->type);
    g_free(watch);
}

GPtrArray *swoop_watches_new(void)
{
    return g_ptr_array_new_with_free_func(watch_free);
}

static gboolean refuse_too_many(const Search *search, GError **error)
{
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "With “%s” there would be more than %d values to watch. Name only the "
                      "members or elements that you need, or watch fewer variables.",
                      search->whole, SWOOP_MOST_WATCHES);
}

/* Copies the watch's name, and keeps a reference to its type. */
static gboolean add_watch(Search *search, SwoopWatch watch, GError **error)
{
    search->scalars++;
    SWOOP_FOR_POINTERS (const SwoopWatch, other, search->watches)
        if (g_str_equal(other->name, watch.name))
            return TRUE;
    if (search->watches->len >= SWOOP_MOST_WATCHES)
        return refuse_too_many(search, error);
    watch.name = g_strdup(watch.name);
    swoop_value_type_ref(watch.type);
    g_ptr_array_add(search->watches, g_memdup2(&watch, sizeof watch));
    return TRUE;
}

static gboolean refuse_peripheral(const char *name, guint64 address, guint bits, GError **error)
{
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "“%s” lies at a peripheral's address, where reading can have side effects. "
                      "To read it all the same, give the address itself: 0x%08" G_GINT64_MODIFIER
                      "x:u%u.",
                      name, address,
                      bits <= 8    ? 8
                      : bits <= 16 ? 16
                                   : 32);
}

static gboolean add_scalar(Search *search, const char *steps, const SwoopPlaceFacts *facts,
                           GError **error)
{
    const SwoopMember *member = &facts->member;
    g_autofree char *name = swoop_expression_spell_steps(search->variable, steps);
    SwoopWatch watch = {name,
                        search->global->address,
                        .hops = member->hops,
                        .offset = member->offset,
                        .first_bit = facts->first_bit,
                        .type = facts->value};
    guint64 first =
        search->global->address + (member->hops > 0 ? member->hop_offsets[0] : member->offset);
    guint64 all_bits = search->global->address | first | member->offset;
    for (guint i = 0; i < member->hops; i++) {
        watch.hop_offsets[i] = member->hop_offsets[i];
        all_bits |= member->hop_offsets[i];
    }
    if (all_bits > G_MAXUINT32)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” lies beyond the 32 bits of an address.", name);
    if (swoop_address_is_peripheral(first))
        return refuse_peripheral(name, first, member->hops > 0 ? 32 : facts->value->bits, error);
    return add_watch(search, watch, error);
}

static gboolean add_place(Search *search, const char *steps, guint depth, GError **error)
{
    if (++search->places > MOST_PLACES || depth > MOST_NESTING)
        return refuse_too_many(search, error);
    g_autoptr(SwoopPlaceFacts) facts =
        swoop_place_find(search->global, search->variable, steps, error);
    if (facts == NULL)
        return FALSE;
    if (facts->value != NULL)
        return add_scalar(search, steps, facts, error);

    SWOOP_FOR_ARRAY (const SwoopFieldFacts, field, facts->fields) {
        g_autofree char *inner = g_strconcat(steps, ".", field->name, NULL);
        if (!add_place(search, inner, depth + 1, error))
            return FALSE;
    }
    for (guint i = 0; i < facts->length; i++) {
        g_autofree char *inner = g_strdup_printf("%s[%u]", steps, i);
        if (!add_place(search, inner, depth + 1, error))
            return FALSE;
    }
    if (depth > 0 || search->scalars > 0)
        return TRUE;
    if (facts->member.kind == SWOOP_DATA_ARRAY && facts->length == 0)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "The ELF does not give the length of “%s”. Name its elements by index.",
                          search->whole);
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "“%s” holds no integer, pointer or float of up to 64 bits: its type is %s.",
                      search->whole, facts->type);
}

static gboolean add_variable(Search *search, const SwoopGlobals *globals, const char *steps,
                             GError **error)
{
    const SwoopGlobal *global = swoop_globals_find(globals, search->variable, error);
    if (global == NULL)
        return FALSE;
    if (global->image->object->big_endian || global->image->object->wide)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” cannot be watched: %s is not for a little-endian core of 32 bits.",
                          search->whole, global->image->display_name);
    if (global->type == NULL && swoop_address_is_peripheral(global->address))
        return refuse_peripheral(search->variable, global->address,
                                 global->size > 0 ? MIN(global->size, 4) * 8 : 32, error);
    search->global = global;
    return add_place(search, steps, 0, error);
}

/* `globals` may be NULL for an address. */
static gboolean add_parsed(GPtrArray *watches, const SwoopGlobals *globals,
                           const SwoopExpression *parsed, GError **error)
{
    g_autofree char *whole = swoop_expression_spell(parsed);
    Search search = {watches, NULL, parsed->variable, whole};
    if (parsed->variable == NULL)
        return add_watch(
            &search,
            (SwoopWatch){whole, parsed->address, .type = parsed->type, .is_raw_address = TRUE},
            error);
    guint before = watches->len;
    if (add_variable(&search, globals, parsed->steps, error))
        return TRUE;
    g_ptr_array_set_size(watches, before);
    return FALSE;
}

gboolean swoop_watches_add_from(GPtrArray *watches, const SwoopGlobals *globals,
                                const char *expression, GError **error)
{
    g_autoptr(SwoopExpression) parsed = swoop_expression_parse(expression, error);
    return parsed != NULL && add_parsed(watches, globals, parsed, error);
}

gboolean swoop_watches_add(GPtrArray *watches, SwoopProgram *program, const char *expression,
                           GError **error)
{
    g_autoptr(SwoopExpression) parsed = swoop_expression_parse(expression, error);
    if (parsed == NULL)
        return FALSE;
    g_autoptr(SwoopGlobals) globals = parsed->variable != NULL ? swoop_globals_new(program) : NULL;
    return add_parsed(watches, globals, parsed, error);
}
