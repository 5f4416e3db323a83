/* Decides which addresses outside the ELF are its code, seen through an alias.
 *
 * The address alone cannot tell: at 0 an STM32F4 shows its flash, an H7 has RAM, and an RP2040 its
 * ROM, and with the wrong ELF any address may seem to fit. So an alias needs evidence. */
#include <stdlib.h>
#include <string.h>

#include "elf/code/disasm.h"
#include "model/session/session-private.h"

#define END_OF_ALIASES 0x40000000 /* code and SRAM lie below */
#define FEWEST_EQUAL_BYTES 8
#define GREATEST_CHANCE 0.001

/* The bits in which two views of one memory differ. An STM32's flash is at 0x08000000, at 0, at
 * 0x00200000 over an F7's ITCM bus, and at 0x0C000000 when Secure. Other chips with TrustZone
 * use bit 28. An nRF52's RAM is at 0x00800000 too. */
static const guint32 distances[] = {0x08000000, 0x08200000, 0x00200000, 0x04000000,
                                    0x0C000000, 0x10000000, 0x20800000};

/* The sampled addresses within one window, in order. */
typedef struct {
    const guint32 *addresses;
    guint count;
} Window;

static gboolean is_known_from_board(const SwoopSession *self, Window window)
{
    guint8 byte;
    for (guint i = 0; i < window.count; i++)
        if (swoop_session_read_flash(self, window.addresses[i], &byte, 1))
            return TRUE;
    return FALSE;
}

/* Code that lands in no function is passed over: it may be a bootloader's. */
static gboolean matches_board(const SwoopSession *self, Window window, guint32 distance)
{
    guint64 equal = 0, done = 0;
    for (guint i = 0; i < window.count; i++) {
        guint64 address = window.addresses[i] ^ distance;
        const SwoopFunction *function = swoop_program_function_at(self->program, address);
        if (function == NULL || address < done)
            continue;
        guint64 block = address - address % SWOOP_FLASH_BLOCK_BYTES,
                start = MAX(block, function->address);
        done = MIN(block + SWOOP_FLASH_BLOCK_BYTES, function->address + function->size);
        const guint8 *expected = swoop_program_bytes(self->program, start, done - start);
        guint8 found[SWOOP_FLASH_BLOCK_BYTES];
        if (expected == NULL ||
            !swoop_session_read_flash(self, start ^ distance, found, done - start))
            continue;
        if (memcmp(found, expected, done - start) != 0)
            return FALSE;
        equal += done - start;
    }
    return equal >= FEWEST_EQUAL_BYTES;
}

static int compare_with_instruction(gconstpointer address, gconstpointer instruction)
{
    guint64 a = *(const guint64 *)address, b = ((const SwoopInstruction *)instruction)->address;
    return SWOOP_COMPARE(a, b);
}

static double share_of_starts(const SwoopListing *listing, const SwoopFunction *function)
{
    guint starts = 0;
    for (guint i = 0; i < listing->count; i++)
        starts += listing->instructions[i].kind != SWOOP_INSTRUCTION_DATA;
    return 2.0 * starts / (double)function->size;
}

/* Without the board's bytes: every address must be where an instruction starts, and so many of them
 * that other code would hardly do that by chance. */
static gboolean matches_instructions(const SwoopProgram *program, Window window, guint32 distance)
{
    const SwoopFunction *function = NULL;
    g_autoptr(SwoopListing) listing = NULL;
    double chance = 1, share = 1;
    for (guint i = 0; i < window.count; i++) {
        guint64 address = window.addresses[i] ^ distance;
        const SwoopFunction *owner = swoop_program_function_at(program, address);
        if (owner == NULL)
            return FALSE;
        if (owner != function) {
            g_clear_pointer(&listing, swoop_listing_free);
            if ((listing = swoop_disassemble(program, function = owner, NULL)) == NULL)
                return FALSE;
            share = share_of_starts(listing, function);
        }
        const SwoopInstruction *found =
            listing->count > 0 ? bsearch(&address, listing->instructions, listing->count,
                                         sizeof *found, compare_with_instruction)
                               : NULL;
        if (found == NULL || found->kind == SWOOP_INSTRUCTION_DATA)
            return FALSE;
        chance *= share;
    }
    return chance <= GREATEST_CHANCE;
}

static gboolean has_code_in(const SwoopProgram *program, guint64 start)
{
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(program))
        if (code->address < start + SWOOP_ALIAS_BYTES && code->address + code->size > start)
            return TRUE;
    return FALSE;
}

static gboolean find_alias(const SwoopSession *self, Window window, SwoopAlias *alias)
{
    guint32 start = window.addresses[0] - window.addresses[0] % SWOOP_ALIAS_BYTES;
    gboolean from_board = is_known_from_board(self, window);
    if (!from_board && has_code_in(self->program, start)) /* it is a memory of its own */
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(distances); i++) {
        *alias = (SwoopAlias){start, start ^ distances[i]};
        if (has_code_in(self->program, alias->target) &&
            (from_board ? matches_board(self, window, distances[i])
                        : matches_instructions(self->program, window, distances[i])))
            return TRUE;
    }
    return FALSE;
}

static int compare_addresses(gconstpointer a, gconstpointer b)
{
    return SWOOP_COMPARE(*(const guint32 *)a, *(const guint32 *)b);
}

static void collect_outside(SwoopSession *self)
{
    GArray *outside = self->outside;
    guint earlier = outside->len, kept = 0;
    for (; self->keys_with_outside < swoop_keys_count(self->keys); self->keys_with_outside++) {
        const SwoopKey *key = swoop_keys_get(self->keys, self->keys_with_outside);
        if (key->activity == SWOOP_ACTIVITY_CODE && key->address < END_OF_ALIASES &&
            swoop_program_function_at(self->program, key->address) == NULL)
            g_array_append_vals(outside, &(guint32){key->address & ~1U}, 1);
    }
    if (outside->len == earlier)
        return;
    g_array_sort(outside, compare_addresses);
    guint32 *all = &g_array_index(outside, guint32, 0);
    for (guint i = 0; i < outside->len; i++)
        if (kept == 0 || all[i] != all[kept - 1])
            all[kept++] = all[i];
    g_array_set_size(outside, kept);
}

void swoop_session_find_aliases(SwoopSession *self)
{
    if (swoop_program_image_count(self->program) == 0)
        return;
    collect_outside(self);
    SwoopAlias aliases[SWOOP_MAX_ALIASES];
    guint count = 0;
    for (guint first = 0; first < self->outside->len && count < SWOOP_MAX_ALIASES;) {
        Window window = {&g_array_index(self->outside, guint32, first), 1};
        while (first + window.count < self->outside->len &&
               (window.addresses[window.count] ^ window.addresses[0]) < SWOOP_ALIAS_BYTES)
            window.count++;
        count += find_alias(self, window, &aliases[count]);
        first += window.count;
    }
    if (!swoop_program_set_aliases(self->program, aliases, count))
        return;
    swoop_session_resolve_anew(self);
    self->keys_with_sources = self->frames_with_sources = 0;
}
