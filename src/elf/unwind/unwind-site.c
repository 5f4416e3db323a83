#include "elf/unwind/unwind-site.h"

#include "elf/code/thumb-effect.h"
#include "elf/code/thumb.h"
#include "elf/image/image-private.h"
#include "elf/unwind/exidx.h"
#include "elf/unwind/flow.h"

#define RESET_VECTOR 1

/* Start-up code and kernels jump to these, and leave nothing to return to. */
static const char *const root_names[] = {
    "_start",          "_mainCRTStartup",
    "__main",          "__rt_entry",
    "__rt_entry_main", "__cmain",
    "_call_main",      "z_thread_entry",
    "z_cstart",        "_tx_thread_shell_entry",
    "OsTaskEntry",     NULL,
};

/* An address as its image was linked. */
typedef struct {
    const SwoopImage *image;
    const SwoopFunction *function;
    guint64 address;
} Place;

static gboolean place_of(SwoopProgram *program, guint32 address, Place *place)
{
    const SwoopFunction *function = swoop_program_function_at(program, address);
    if (function == NULL || function->is_plain)
        return FALSE;
    gint64 offset;
    place->image = swoop_program_image_of(program, function, &offset);
    place->address = address - offset;
    place->function =
        &swoop_function_map_owner_at(place->image->function_map, place->address)->function;
    return place->image->object->arm;
}

/* NULL unless an Arm image holds all `size` bytes. */
static const guint8 *bytes_at(SwoopProgram *program, guint32 address, guint size)
{
    Place place;
    if (!place_of(program, address, &place))
        return NULL;
    return swoop_function_map_bytes(place.image->function_map, place.address, size);
}

/* Returns the size of the call that ends at `address`, or 0. */
static guint find_call(SwoopProgram *program, guint32 address, guint32 *callee)
{
    for (guint size = 2; size <= 4; size += 2) {
        const guint8 *bytes = bytes_at(program, address - size, size);
        if (bytes == NULL)
            continue;
        guint32 encoding = swoop_read_number(bytes, size, FALSE);
        SwoopEffect effect = swoop_thumb_effect(encoding & 0xFFFF, encoding >> 16);
        if (swoop_thumb_size(encoding & 0xFFFF) == size && effect.kind == SWOOP_EFFECT_CALL) {
            *callee = size == 4 ? address - size + effect.amount : 0;
            return size;
        }
    }
    return 0;
}

SwoopCallKind swoop_call_before(SwoopProgram *program, guint32 address)
{
    guint32 callee = 0;
    if (find_call(program, address, &callee) > 0)
        return callee != 0 ? SWOOP_CALL_DIRECT : SWOOP_CALL_POSSIBLE;
    return bytes_at(program, address - 2, 2) != NULL ? SWOOP_CALL_NONE : SWOOP_CALL_POSSIBLE;
}

static gboolean find_dwarf_rule(const Place *place, guint64 address, SwoopUnwindRule *rule)
{
    SwoopHelperPlace asked = {address, place->function->address, place->function->size};
    return place->image->debug_info != NULL &&
           swoop_debug_info_find_rule(place->image->debug_info, asked, rule);
}

/* FALSE for the cold part of a function, or assembly that is jumped into. */
static gboolean starts_without_frame(const Place *place)
{
    SwoopUnwindRule rule;
    return !find_dwarf_rule(place, place->function->address, &rule) ||
           (rule.cfa_register == SWOOP_SP && rule.cfa_offset == 0);
}

static SwoopFlowResult follow_code(const Place *place, SwoopUnwindRule *rule)
{
    return starts_without_frame(place)
               ? swoop_flow_find_rule(place->image, place->function, place->address, rule)
               : SWOOP_FLOW_UNKNOWN;
}

static gboolean has_no_caller(const SwoopUnwindRule *rule)
{
    return rule->kept[SWOOP_LR].how == SWOOP_KEPT_NOWHERE;
}

/* Unwind tables are made for return addresses. A table that leaves the return address in LR across
 * a call describes only the shell of a function written in assembly, or one that never returns. */
static SwoopFlowResult find_rule_at_call(const Place *place, SwoopUnwindRule *rule)
{
    if ((find_dwarf_rule(place, place->address, rule) ||
         swoop_exidx_find_rule(place->image->object, place->address, rule)) &&
        rule->kept[SWOOP_LR].how != SWOOP_KEPT_IN_PLACE)
        return SWOOP_FLOW_KNOWN;
    SwoopFlowResult result = follow_code(place, rule);
    return result == SWOOP_FLOW_KNOWN && rule->kept[SWOOP_LR].how == SWOOP_KEPT_IN_PLACE
               ? SWOOP_FLOW_NO_LINK
               : result;
}

static SwoopFlowResult find_rule_anywhere(const Place *place, SwoopUnwindRule *rule)
{
    gboolean described = find_dwarf_rule(place, place->address, rule);
    if (described && has_no_caller(rule))
        return SWOOP_FLOW_KNOWN;
    SwoopFlowResult result = follow_code(place, rule);
    if (result == SWOOP_FLOW_IN_BODY && !described)
        described = swoop_exidx_find_rule(place->image->object, place->address, rule);
    else if (result == SWOOP_FLOW_NO_LINK)
        described = described && rule->kept[SWOOP_LR].how != SWOOP_KEPT_IN_PLACE;
    return described && result != SWOOP_FLOW_UNCERTAIN ? SWOOP_FLOW_KNOWN : result;
}

static gboolean is_called(const Place *place)
{
    SWOOP_FOR_ARRAY (const SwoopCode, code, place->image->function_map->code) {
        for (guint64 at = 0; code->bytes != NULL && at + 4 <= code->size; at += 2) {
            guint32 encoding = swoop_read_number(code->bytes + at, 4, FALSE);
            SwoopEffect effect = swoop_thumb_effect(encoding & 0xFFFF, encoding >> 16);
            if (effect.kind == SWOOP_EFFECT_CALL && effect.amount != 0 &&
                code->address + at + effect.amount == place->function->address)
                return TRUE;
        }
    }
    return FALSE;
}

static SwoopRootKind root_kind(const Place *place, const SwoopUnwindSite *site)
{
    const GArray *own = place->image->vectors; /* a table in RAM may lack the reset entry */
    guint32 reset = own->len > RESET_VECTOR ? g_array_index(own, guint32, RESET_VECTOR)
                                            : place->image->object->entry;
    if (site->function->is_section)
        return SWOOP_ROOT_NO;
    if (place->function->address == (reset & ~1U) ||
        g_strv_contains(root_names, site->function->name) ||
        (site->has_rule && has_no_caller(&site->rule)))
        return SWOOP_ROOT_YES;
    return g_str_equal(site->function->name, "main") ? SWOOP_ROOT_IF_STUCK : SWOOP_ROOT_NO;
}

SwoopUnwindSite swoop_unwind_site(SwoopProgram *program, guint32 address, gboolean interrupted)
{
    SwoopUnwindSite site = {0};
    if (!interrupted) {
        const SwoopFunction *next = swoop_program_function_at(program, address);
        site.starts_function = next != NULL && next->address == address && !next->is_section;
        guint size = find_call(program, address, &site.callee);
        site.follows_call = size > 0;
        address -= size;
    }
    Place place;
    if ((!interrupted && !site.follows_call) || !place_of(program, address, &place))
        return site;
    site.function = swoop_program_function_at(program, address);
    SwoopFlowResult found =
        (interrupted ? find_rule_anywhere : find_rule_at_call)(&place, &site.rule);
    site.has_rule = found == SWOOP_FLOW_KNOWN;
    site.root = root_kind(&place, &site);

    /* Some compilers keep no return address in a thread's function, since it never returns. */
    if (found == SWOOP_FLOW_NO_LINK && !is_called(&place))
        site.root = SWOOP_ROOT_YES;
    return site;
}
