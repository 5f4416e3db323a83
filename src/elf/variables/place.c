#include "elf/variables/place.h"

#include <string.h>

#include "base/error.h"
#include "base/nearest.h"
#include "elf/image/image-private.h"
#include "elf/variables/expression.h"

static SwoopPlaceFacts *describe_symbol(const SwoopGlobal *global, const char *name,
                                        const char *steps, GError **error)
{
    guint64 size = global->size;
    if (*steps != '\0' || (size != 1 && size != 2 && size != 4 && size != 8)) {
        swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                   "The ELF does not give the type of “%s”, which has %" G_GUINT64_FORMAT
                   " bytes. Build it with -g, or give an address and a type, as in "
                   "0x%08" G_GINT64_MODIFIER "x:u32.",
                   name, size, global->address);
        return NULL;
    }
    SwoopPlaceFacts *facts = swoop_place_facts_new();
    facts->member = (SwoopMember){.size = size, .kind = SWOOP_DATA_INTEGER};
    facts->type = g_strdup_printf("uint%u_t", (guint)size * 8);
    facts->value = swoop_value_type_new(facts->type, SWOOP_ENCODING_UNSIGNED, size * 8);
    return facts;
}

static char *explain_member(const SwoopPlaceFacts *facts, const char *whole, const char *step)
{
    g_autofree char *member = g_strndup(step + 1, strcspn(step + 1, SWOOP_PATH_MARKS));
    if (facts->member.kind == SWOOP_DATA_POINTER)
        return g_strdup_printf("“%s” is a pointer (%s). Write “->%s” to follow it.", whole,
                               facts->type, member);
    if (facts->member.kind != SWOOP_DATA_STRUCT)
        return g_strdup_printf("“%s” has no members: its type is %s.", whole, facts->type);

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree char *inherited = g_strconcat(".", member, NULL);
    gboolean is_ambiguous = FALSE;
    SWOOP_FOR_ARRAY (const SwoopFieldFacts, field, facts->fields) {
        g_ptr_array_add(names, field->name);
        is_ambiguous |= g_str_has_suffix(field->name, inherited);
    }
    g_autofree char *nearest = swoop_nearest_names(member, names);
    return g_strdup_printf("“%s” has %s “%s”.%s", whole,
                           is_ambiguous ? "several members" : "no member", member, nearest);
}

static char *explain_element(const SwoopPlaceFacts *facts, const char *whole, const char *step)
{
    if (facts->member.kind == SWOOP_DATA_ARRAY && facts->member.element_size > 0)
        return g_strdup_printf("The index %.*s is past the bounds of “%s”, whose last element is "
                               "[%" G_GUINT64_FORMAT "].",
                               (int)strcspn(step, "]") + 1, step, whole, facts->length - 1);
    if (facts->member.kind != SWOOP_DATA_ARRAY && facts->member.kind != SWOOP_DATA_POINTER)
        return g_strdup_printf("“%s” is neither a pointer nor an array: its type is %s.", whole,
                               facts->type);
    if (facts->member.kind == SWOOP_DATA_POINTER && facts->member.hops == SWOOP_MAX_HOPS)
        return g_strdup_printf("“%s” cannot be followed: a watch goes through at most %d pointers.",
                               whole, SWOOP_MAX_HOPS);
    return g_strdup_printf("The ELF does not say what “%s” leads to: its type is %s.", whole,
                           facts->type);
}

SwoopPlaceFacts *swoop_place_find(const SwoopGlobal *global, const char *name, const char *steps,
                                  GError **error)
{
    if (global->type == NULL)
        return describe_symbol(global, name, steps, error);
    g_autoptr(SwoopPlaceFacts) facts =
        swoop_debug_info_describe(global->image->debug_info, global->entry, steps);
    const char *step = facts != NULL ? steps + facts->followed : NULL;
    if (step == NULL || (*step != '\0' && strchr(".[*", *step) == NULL)) {
        swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                   "The debug information of “%s” is damaged. Build or copy %s again.", name,
                   global->image->display_name);
        return NULL;
    }
    if (*step == '\0')
        return g_steal_pointer(&facts);

    g_autofree char *taken = g_strndup(steps, facts->followed);
    g_autofree char *whole = swoop_expression_spell_steps(name, taken);
    g_autofree char *why = (*step == '.' ? explain_member : explain_element)(facts, whole, step);
    swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "%s", why);
    return NULL;
}

static void clear_part(gpointer data)
{
    SwoopPart *part = data;
    g_free(part->expression);
    g_free(part->label);
    g_free(part->type);
}

static void add_part(GArray *parts, const SwoopExpression *parent, const char *step,
                     const char *type, SwoopDataKind kind)
{
    g_autofree char *steps = g_strconcat(parent->steps, step, NULL);
    SwoopPart part = {swoop_expression_spell_steps(parent->variable, steps), NULL, g_strdup(type),
                      kind};
    part.label = g_strdup(*step == '\0' ? part.expression : step + (*step == '.'));
    g_array_append_val(parts, part);
}

GArray *swoop_place_parts(const SwoopGlobals *globals, const char *expression, guint most)
{
    GArray *parts = swoop_array_new(sizeof(SwoopPart), clear_part);
    g_autoptr(SwoopExpression) parsed = swoop_expression_parse(expression, NULL);
    const SwoopGlobal *global = parsed != NULL && parsed->variable != NULL
                                    ? swoop_globals_find(globals, parsed->variable, NULL)
                                    : NULL;
    g_autoptr(SwoopPlaceFacts) facts =
        global != NULL ? swoop_place_find(global, parsed->variable, parsed->steps, NULL) : NULL;
    if (facts != NULL && facts->member.kind == SWOOP_DATA_POINTER) {
        g_autofree char *before = parsed->steps;
        parsed->steps = g_strconcat(before, "*", NULL);
        swoop_place_facts_free(facts);
        facts = swoop_place_find(global, parsed->variable, parsed->steps, NULL);
        if (facts != NULL && facts->value != NULL)
            add_part(parts, parsed, "", facts->type, facts->member.kind);
    }
    if (facts == NULL)
        return parts;
    SWOOP_FOR_ARRAY (const SwoopFieldFacts, field, facts->fields) {
        g_autofree char *step = g_strconcat(".", field->name, NULL);
        add_part(parts, parsed, step, field->type, field->kind);
    }
    for (guint i = 0; i < MIN(facts->length, most); i++) {
        g_autofree char *step = g_strdup_printf("[%u]", i);
        add_part(parts, parsed, step, facts->element_type, facts->element_kind);
    }
    return parts;
}
