#include "elf/mentions.h"

#include "elf/image-private.h"
#include "elf/thumb-effect.h"

#define MOVW 0xF240
#define MOVT 0xF2C0
#define MOVE_MASK 0xFBF0
#define REGISTERS 16

typedef struct {
    const SwoopProgram *program;
    gboolean (*visit)(gpointer data, guint32 place, guint32 value);
    gpointer data;
} Scan;

static guint16 immediate_of(guint16 first, guint16 second)
{
    return (first & 0xF) << 12 | (first >> 10 & 1) << 11 | (second >> 12 & 7) << 8 |
           (second & 0xFF);
}

/* Every halfword is tried as an instruction, since nothing says for sure where data lies in code.
 */
static gboolean scan_section(const Scan *scan, const SwoopSection *section, gint64 offset)
{
    guint16 low_halves[REGISTERS] = {0};
    for (guint64 at = section->address % 2; at + 4 <= section->size; at += 2) {
        guint32 address = section->address + offset + at, values[2];
        guint32 word = swoop_read_number(section->bytes + at, 4, FALSE);
        guint16 first = word, second = word >> 16;
        guint count = 0;
        if (address % 4 == 0)
            values[count++] = word;

        SwoopEffect effect =
            section->executable ? swoop_thumb_effect(first, second) : (SwoopEffect){0};
        if ((first & MOVE_MASK) == MOVW)
            low_halves[second >> 8 & 15] = immediate_of(first, second);
        else if ((first & MOVE_MASK) == MOVT)
            values[count++] =
                (guint32)immediate_of(first, second) << 16 | low_halves[second >> 8 & 15];
        else if (effect.kind == SWOOP_EFFECT_CALL || effect.kind == SWOOP_EFFECT_BRANCH)
            values[count++] = (address + effect.amount) | 1;
        for (guint i = 0; i < count; i++)
            if (scan->visit(scan->data, address, values[i]))
                return TRUE;
    }
    return FALSE;
}

/* Visits each address that the images hold or branch to, until `visit` returns TRUE. */
static gboolean scan_program(const Scan *scan)
{
    for (guint i = 0; i < swoop_program_image_count(scan->program); i++) {
        gint64 offset;
        const GArray *sections = swoop_program_image(scan->program, i, &offset)->object->sections;
        for (guint n = 0; n < sections->len; n++) {
            const SwoopSection *section = &g_array_index(sections, SwoopSection, n);
            if (section->allocated && section->bytes != NULL && scan_section(scan, section, offset))
                return TRUE;
        }
    }
    return FALSE;
}

typedef struct {
    const SwoopProgram *program;
    guint32 first, last;
    GHashTable
        *users; /* the functions that mention the range, by their address as a pointer has it */
} Search;

static gboolean find_user(gpointer data, guint32 place, guint32 value)
{
    const Search *search = data;
    if (value < search->first || value > search->last)
        return FALSE;
    const SwoopFunction *function = swoop_program_function_at(search->program, place);
    if (function == NULL || function->is_section)
        return TRUE;
    g_hash_table_add(search->users, GUINT_TO_POINTER(function->address | 1));
    return FALSE;
}

static gboolean find_caller(gpointer data, guint32 place, guint32 value)
{
    const Search *search = data;
    if (!g_hash_table_contains(search->users, GUINT_TO_POINTER(value)))
        return FALSE;
    const SwoopFunction *caller = swoop_program_function_at(search->program, place);
    return caller == NULL || (caller->address | 1) != value;
}

gboolean swoop_program_mentions(const SwoopProgram *self, guint32 first, guint32 last)
{
    g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
    Search search = {self, first, last, users};
    return scan_program(&(Scan){self, find_user, &search}) ||
           (g_hash_table_size(users) > 0 && scan_program(&(Scan){self, find_caller, &search}));
}
