#include "elf/code/mentions.h"

#include "elf/code/thumb-effect.h"
#include "elf/code/thumb.h"
#include "elf/image/image-private.h"

#define MOVW 0xF240
#define MOVT 0xF2C0
#define MOVE_MASK 0xFBF0
#define MOV_W 0xF04F
#define MOV_W_MASK 0xFBEF
#define LDR_LITERAL 0x4800
#define LDR_IMMEDIATE 0x6800
#define LDR_MASK 0xF800
#define LDR_W 0xF8D0
#define LDR_W_MASK 0xFFF0
#define PC 15
#define REGISTERS 16

typedef struct Scan Scan;
struct Scan {
    const SwoopProgram *program;
    guint32 first, last;
    GHashTable *users; /* the addresses of the functions that mention the range, with Thumb bit */
    gboolean (*visit)(const Scan *scan, guint32 place, guint32 value);
};

typedef gboolean SectionFunc(const Scan *scan, const SwoopSection *section, gint64 offset);

/* Visits each address that the section holds or branches to. Every halfword is tried as an
 * instruction, since nothing says for sure where data lies in code. */
static gboolean scan_addresses(const Scan *scan, const SwoopSection *section, gint64 offset)
{
    guint16 low_halves[REGISTERS] = {0};
    for (guint64 at = section->address % 2; at + 4 <= section->size; at += 2) {
        guint32 address = section->address + offset + at, values[2];
        guint32 word = swoop_le32(section->bytes + at);
        guint16 first = word, second = word >> 16;
        guint count = 0;
        if (address % 4 == 0)
            values[count++] = word;

        SwoopEffect effect =
            section->executable ? swoop_thumb_effect(first, second) : (SwoopEffect){0};
        if ((first & MOVE_MASK) == MOVW)
            low_halves[second >> 8 & 15] = swoop_thumb_immediate(first, second);
        else if ((first & MOVE_MASK) == MOVT)
            values[count++] =
                (guint32)swoop_thumb_immediate(first, second) << 16 | low_halves[second >> 8 & 15];
        else if (effect.kind == SWOOP_EFFECT_CALL || effect.kind == SWOOP_EFFECT_BRANCH)
            values[count++] = (address + effect.amount) | 1;
        for (guint i = 0; i < count; i++)
            if (scan->visit(scan, address, values[i]))
                return TRUE;
    }
    return FALSE;
}

/* Thumb's modified immediate, which is a byte that is repeated or rotated. */
static guint32 expand_immediate(guint16 encoded)
{
    static const guint32 repeats[] = {1, 0x00010001, 0x01000100, 0x01010101};
    guint rotation = encoded >> 7 & 31;
    return rotation < 8 ? (encoded & 0xFF) * repeats[encoded >> 8 & 3]
                        : (0x80U | (encoded & 0x7F)) << (32 - rotation);
}

static guint32 literal_at(const SwoopSection *section, guint64 at, guint distance)
{
    guint64 place = ((section->address + at + 4) & ~3U) - section->address + distance;
    return place + 4 <= section->size ? swoop_le32(section->bytes + place) : 0;
}

/* Visits the address of each word that is loaded, taking the instructions in the order they lie. */
static gboolean scan_loads(const Scan *scan, const SwoopSection *section, gint64 offset)
{
    guint32 constants[REGISTERS] = {0};
    for (guint64 at = section->address % 2; section->executable && at + 4 <= section->size;
         at += 2) {
        guint32 word = swoop_le32(section->bytes + at), address = 0;
        guint16 first = word, second = word >> 16;
        guint32 *moved = &constants[second >> 8 & 15];
        if ((first & MOVE_MASK) == MOVW) {
            *moved = swoop_thumb_immediate(first, second);
        } else if ((first & MOVE_MASK) == MOVT) {
            *moved = (guint32)swoop_thumb_immediate(first, second) << 16 | (*moved & 0xFFFF);
        } else if ((first & MOV_W_MASK) == MOV_W) {
            *moved = expand_immediate(swoop_thumb_immediate(first, second));
        } else if ((first & LDR_MASK) == LDR_LITERAL) {
            constants[first >> 8 & 7] = literal_at(section, at, (first & 0xFF) * 4);
        } else if (first == (LDR_W | PC)) {
            constants[second >> 12] = literal_at(section, at, second & 0xFFF);
        } else if ((first & LDR_W_MASK) == LDR_W) {
            address = constants[first & 15] + (second & 0xFFF);
        } else if ((first & LDR_MASK) == LDR_IMMEDIATE) {
            address = constants[first >> 3 & 7] + (first >> 6 & 31) * 4;
        }
        if (address != 0 && scan->visit(scan, section->address + offset + at, address))
            return TRUE;
    }
    return FALSE;
}

/* Goes through the images until `visit` returns TRUE. */
static gboolean scan_program(const Scan *scan, SectionFunc *scan_section)
{
    for (guint i = 0; i < swoop_program_image_count(scan->program); i++) {
        gint64 offset;
        const GArray *sections = swoop_program_image(scan->program, i, &offset)->object->sections;
        SWOOP_FOR_ARRAY (const SwoopSection, section, sections)
            if (section->allocated && section->bytes != NULL && scan_section(scan, section, offset))
                return TRUE;
    }
    return FALSE;
}

static gboolean find_user(const Scan *scan, guint32 place, guint32 value)
{
    if (value < scan->first || value > scan->last)
        return FALSE;
    const SwoopFunction *function = swoop_program_function_at(scan->program, place);
    if (function == NULL || function->is_section)
        return TRUE;
    g_hash_table_add(scan->users, GUINT_TO_POINTER(function->address | 1));
    return FALSE;
}

static gboolean find_caller(const Scan *scan, guint32 place, guint32 value)
{
    if (!g_hash_table_contains(scan->users, GUINT_TO_POINTER(value)))
        return FALSE;
    const SwoopFunction *caller = swoop_program_function_at(scan->program, place);
    return caller == NULL || (caller->address | 1) != value;
}

static gboolean is_used(const SwoopProgram *program, SectionFunc *scan_section, guint32 first,
                        guint32 last)
{
    g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
    Scan scan = {program, first, last, users, find_user};
    if (scan_program(&scan, scan_section))
        return TRUE;
    scan.visit = find_caller;
    return g_hash_table_size(users) > 0 && scan_program(&scan, scan_addresses);
}

gboolean swoop_program_mentions(const SwoopProgram *self, guint32 first, guint32 last)
{
    return is_used(self, scan_addresses, first, last);
}

gboolean swoop_program_loads(const SwoopProgram *self, guint32 first, guint32 last)
{
    return is_used(self, scan_loads, first, last);
}
