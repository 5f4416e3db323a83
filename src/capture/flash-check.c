#include "capture/flash-check.h"

#include <string.h>

#define WATCHED_BYTES 4096
#define START_OF_RAM 0x20000000U
#define MOST_STALLS 64
#define BKPT_HIGH_BYTE 0xBE

typedef struct {
    guint32 load_address;
    guint64 address; /* where it runs */
    gsize size;
    const guint8 *elf; /* or NULL */
    guint8 *bytes;     /* the target's, as far as `seen`; from there on, the ELF's */
    gsize seen;
} Region;

struct SwoopFlashCheck {
    SwoopProgram *program;
    GArray *regions;
    guint index;
    gsize offset;
    guint stalls;
    gboolean restarted;
    SwoopFlashResult result;
};

static void region_clear(gpointer data)
{
    g_free(((Region *)data)->bytes);
}

SwoopFlashCheck *swoop_flash_check_new(SwoopProgram *program, guint32 vector_table)
{
    SwoopFlashCheck *self = g_new0(SwoopFlashCheck, 1);
    self->program = program;
    self->regions = g_array_new(FALSE, FALSE, sizeof(Region));
    g_array_set_clear_func(self->regions, region_clear);

    guint count;
    const SwoopCode *code = swoop_program_code(program, &count);
    for (guint i = 0; i < count; i++, code++) {
        if (code->bytes == NULL || code->size == 0 || code->load_address > G_MAXUINT32 ||
            code->size > G_MAXUINT32 - code->load_address)
            continue;
        Region region = {code->load_address, code->address, code->size, code->bytes,
                         g_memdup2(code->bytes, code->size)};
        g_array_append_val(self->regions, region);
        self->result.total_bytes += code->size;
    }
    if (self->regions->len == 0 && vector_table < START_OF_RAM) {
        Region region = {vector_table, 0, WATCHED_BYTES, NULL, g_malloc0(WATCHED_BYTES)};
        g_array_append_val(self->regions, region);
    }
    self->result.done = self->regions->len == 0;
    return self;
}

void swoop_flash_check_free(SwoopFlashCheck *self)
{
    g_array_unref(self->regions);
    g_free(self);
}

static void note_difference(SwoopFlashCheck *self, Region *region, gsize offset, guint8 actual)
{
    const SwoopFunction *function =
        region->elf != NULL ? swoop_program_function_at(self->program, region->address + offset)
                            : NULL;
    if (region->elf != NULL && (function == NULL || function->is_section))
        return;

    /* Where the target has not been read before, the ELF stands for it, unless it is known not to.
     */
    gboolean known =
        offset < region->seen || (region->elf != NULL && self->result.mismatch == NULL);
    if (self->restarted && known)
        self->result.changed = TRUE;
    else if (self->result.mismatch == NULL)
        self->result.mismatch = function;
    region->bytes[offset] = actual;
}

/* Returns how many of the `size` bytes from the cursor could be judged. */
static gsize compare(SwoopFlashCheck *self, Region *region, const guint32 *words, gsize size,
                     gboolean may_be_unclocked)
{
    gsize skew = (region->load_address + self->offset) % 4;
    for (gsize i = 0; i < size; i++) {
        gsize at = skew + i;
        guint32 word = words[at / 4];
        guint8 actual = word >> (at % 4 * 8);
        if (actual == region->bytes[self->offset + i] && region->elf != NULL)
            continue;
        if (word == 0 && may_be_unclocked)
            return i;
        gboolean breakpoint = (guint8)(word >> ((at | 1) % 4 * 8)) == BKPT_HIGH_BYTE;
        if (actual != region->bytes[self->offset + i] && !breakpoint)
            note_difference(self, region, self->offset + i, actual);
    }
    return size;
}

gboolean swoop_flash_check_step(SwoopFlashCheck *self, SwoopTarget *target, guint words,
                                GError **error)
{
    /* Reads that sleep spoils are worth making only to keep two builds apart. */
    self->result.done |= swoop_target_bus_stops(target) && !self->restarted;
    if (self->result.done)
        return TRUE;
    Region *region = &g_array_index(self->regions, Region, self->index);
    guint32 address = region->load_address + self->offset, piece[SWOOP_FLASH_PIECE_WORDS];
    gsize size = MIN(region->size - self->offset,
                     CLAMP(words, 1, SWOOP_FLASH_PIECE_WORDS) * 4 - address % 4);

    g_autoptr(GError) failure = NULL;
    if (target->probe->ops->read(target->probe, address & ~3U, piece, (address % 4 + size + 3) / 4,
                                 &failure)) {
        /* Without debug-in-sleep bits, some chips' memory reads as zeros while the core sleeps. */
        gsize judged = compare(self, region, piece, size, !target->clocked_in_sleep);
        self->stalls = judged == 0 ? self->stalls + 1 : 0;
        if (self->stalls == MOST_STALLS && !target->has_slept) {
            judged = compare(self, region, piece, size, FALSE);
            self->stalls = 0;
        }
        self->offset += judged;
        self->result.compared_bytes += region->elf != NULL ? judged : 0;
        region->seen = MAX(region->seen, self->offset);
    } else if (failure->code != SWOOP_PROBE_ERROR_FAULT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }

    self->result.refused |= failure != NULL && region->elf != NULL;
    if (self->offset == region->size || failure != NULL || self->stalls == MOST_STALLS) {
        self->index++;
        self->offset = self->stalls = 0;
    }
    self->result.done = self->index == self->regions->len || self->result.changed;
    return TRUE;
}

void swoop_flash_check_restart(SwoopFlashCheck *self)
{
    self->index = self->offset = self->stalls = 0;
    self->restarted = TRUE;
    self->result.compared_bytes = 0;
    self->result.done = self->regions->len == 0 || self->result.changed;
}

void swoop_flash_check_forget(SwoopFlashCheck *self)
{
    for (guint i = 0; i < self->regions->len; i++) {
        Region *region = &g_array_index(self->regions, Region, i);
        region->seen = 0;
        if (region->elf != NULL)
            memcpy(region->bytes, region->elf, region->size);
    }
    self->result = (SwoopFlashResult){.total_bytes = self->result.total_bytes};
    swoop_flash_check_restart(self);
    self->restarted = FALSE;
}

const SwoopFlashResult *swoop_flash_check_result(const SwoopFlashCheck *self)
{
    return &self->result;
}

char *swoop_flash_check_explain(const SwoopFlashCheck *self)
{
    const SwoopFunction *function = self->result.mismatch;
    return g_strdup_printf(
        "The board's flash differs from the ELF, first in %s (0x%08" G_GINT64_MODIFIER
        "x), so names and lines may be wrong. Flash this ELF, or choose the one "
        "that was flashed.",
        function->short_name, function->address);
}
