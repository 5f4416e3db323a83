#include "elf/dwarf/helper/dwarf-paths.h"

#include "elf/dwarf/helper/dwarf-fields.h"
#include "elf/dwarf/helper/dwarf-scalars.h"

#include <string.h>

typedef struct {
    SwoopDwarfType type;
    SwoopMember member;
    guint first_bit;
    guint64 bits; /* of a bit field, else 0 */
} Place;

static gboolean take_element(SwoopDwarfFile *file, Place *place, guint64 index)
{
    SwoopMember *member = &place->member;
    if (place->type.tag == DW_TAG_array_type) {
        guint64 length = swoop_dwarf_length_of(file, place->type);
        if (length > 0 && index >= length)
            return FALSE;
    } else if (swoop_dwarf_is_pointer(place->type.tag) && member->hops < SWOOP_MAX_HOPS) {
        member->hop_offsets[member->hops++] = member->offset;
        member->offset = 0;
    } else {
        return FALSE;
    }
    place->type = swoop_dwarf_element_of(file, place->type);
    guint64 size = swoop_dwarf_size_of(file, place->type);
    member->offset += index * size;
    return place->type.tag != 0 && (index == 0 || size > 0);
}

static gboolean take_index(SwoopDwarfFile *file, Place *place, const char **path)
{
    char *end;
    guint64 index = g_ascii_strtoull(*path + 1, &end, 10);
    if (!g_ascii_isdigit((*path)[1]) || *end != ']' || index > G_MAXUINT32)
        return FALSE;
    *path = end + 1;
    return take_element(file, place, index);
}

static gboolean take_field(SwoopDwarfFile *file, Place *place, const char **path)
{
    g_autofree char *name = g_strndup(*path, strcspn(*path, SWOOP_PATH_MARKS));
    *path += strlen(name);
    g_autoptr(GArray) fields = swoop_dwarf_fields(file, place->type);
    const SwoopDwarfField *found = NULL;
    SWOOP_FOR_ARRAY (const SwoopDwarfField, field, fields)
        if (strcmp(field->name, name) == 0 && (found == NULL || found->is_base))
            found = field;
    if (found == NULL)
        return FALSE;
    place->type = found->type;
    place->member.offset += found->bit_offset / 8;
    place->first_bit = found->bit_offset % 8;
    place->bits = found->bits;
    return TRUE;
}

static gboolean take_step(SwoopDwarfFile *file, Place *place, const char **path)
{
    if (**path == '[')
        return take_index(file, place, path);
    if (g_str_has_prefix(*path, "->")) {
        *path += 2;
        return swoop_dwarf_is_pointer(place->type.tag) && take_element(file, place, 0) &&
               take_field(file, place, path);
    }
    char mark = *(*path)++;
    return mark == '*' ? take_element(file, place, 0)
                       : mark == '.' && take_field(file, place, path);
}

/* Goes as far as it can, and leaves `path` at the step that it could not take. */
static Place follow(SwoopDwarfFile *file, Dwarf_Off entry, const char **path)
{
    Place place = {swoop_dwarf_bare_type(file, entry)}, next = place;
    for (const char *rest = *path; *rest != '\0' && take_step(file, &next, &rest); *path = rest)
        place = next;
    SwoopMember *member = &place.member;
    member->kind = swoop_dwarf_kind_of(file, place.type);
    member->size = swoop_dwarf_size_of(file, place.type);
    if (member->kind == SWOOP_DATA_ARRAY || member->kind == SWOOP_DATA_POINTER)
        member->element_size = swoop_dwarf_size_of(file, swoop_dwarf_element_of(file, place.type));
    return place;
}

gboolean swoop_dwarf_find_member(SwoopDwarfFile *file, const char *path, SwoopMember *member)
{
    /* Units may declare one variable differently: as a `void *`, or as an array of no length. */
    g_autofree char *name = g_strndup(path, strcspn(path, SWOOP_PATH_MARKS));
    const GArray *offsets = swoop_dwarf_entries_named(file, name);
    gboolean found = FALSE;
    for (guint i = 0; offsets != NULL && i < offsets->len; i++) {
        const char *rest = path + strlen(name);
        Place place = follow(file, g_array_index(offsets, Dwarf_Off, i), &rest);
        if (*rest != '\0' || place.type.tag == 0 || place.bits != 0)
            continue;
        *member = place.member;
        found = TRUE;
        if (member->size > 0 && (member->kind != SWOOP_DATA_POINTER || member->element_size > 0))
            break;
    }
    return found;
}

SwoopPlaceFacts *swoop_dwarf_describe(SwoopDwarfFile *file, guint64 entry, const char *steps)
{
    const char *rest = steps;
    Place place = follow(file, entry, &rest);
    SwoopPlaceFacts *facts = swoop_place_facts_new();
    facts->followed = rest - steps;
    facts->member = place.member;
    facts->first_bit = place.first_bit;
    facts->type = swoop_dwarf_type_name(file, place.type);
    if (place.bits <= 64 - place.first_bit)
        facts->value = swoop_dwarf_value_type(file, place.type, place.bits);
    if (place.member.kind == SWOOP_DATA_ARRAY) {
        SwoopDwarfType element = swoop_dwarf_element_of(file, place.type);
        facts->length = swoop_dwarf_length_of(file, place.type);
        facts->element_type = swoop_dwarf_type_name(file, element);
        facts->element_kind = swoop_dwarf_kind_of(file, element);
    }
    g_autoptr(GArray) fields = swoop_dwarf_fields(file, place.type);
    SWOOP_FOR_ARRAY (const SwoopDwarfField, field, fields) {
        if (field->is_base)
            continue;
        SwoopFieldFacts listed = {g_strdup(field->name), swoop_dwarf_type_name(file, field->type),
                                  swoop_dwarf_kind_of(file, field->type)};
        g_array_append_val(facts->fields, listed);
    }
    return facts;
}
