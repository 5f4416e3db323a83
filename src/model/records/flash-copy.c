#include "model/records/flash-copy.h"

#include <string.h>

#include "model/store/blob.h"

#define BLOCK SWOOP_FLASH_BLOCK_BYTES
#define BKPT_HIGH_BYTE 0xBE
#define MOST_BYTES (32 << 20)

struct SwoopFlashCopy {
    GTree *blocks; /* SwoopFlashBlock, by address */
};

static int compare_addresses(gconstpointer left, gconstpointer right, gpointer data)
{
    return SWOOP_COMPARE(left, right);
}

SwoopFlashCopy *swoop_flash_copy_new(void)
{
    return SWOOP_NEW(SwoopFlashCopy, g_tree_new_full(compare_addresses, NULL, NULL, g_free));
}

void swoop_flash_copy_free(SwoopFlashCopy *self)
{
    g_tree_unref(self->blocks);
    g_free(self);
}

gboolean swoop_flash_copy_is_empty(const SwoopFlashCopy *self)
{
    return g_tree_nnodes(self->blocks) == 0;
}

void swoop_flash_copy_add(SwoopFlashCopy *self, const SwoopFlashBlock *block)
{
    if (g_tree_nnodes(self->blocks) < MOST_BYTES / BLOCK)
        g_tree_insert(self->blocks, GUINT_TO_POINTER(block->address),
                      g_memdup2(block, sizeof *block));
}

static const SwoopFlashBlock *block_at(const SwoopFlashCopy *self, guint64 address)
{
    return address > G_MAXUINT32
               ? NULL
               : g_tree_lookup(self->blocks, GUINT_TO_POINTER(address - address % BLOCK));
}

gboolean swoop_flash_copy_read(const SwoopFlashCopy *self, guint64 address, guint8 *bytes,
                               gsize size)
{
    for (gsize done = 0, part; done < size; done += part) {
        const SwoopFlashBlock *block = block_at(self, address + done);
        if (block == NULL)
            return FALSE;
        gsize offset = (address + done) % BLOCK;
        part = MIN(size - done, BLOCK - offset);
        memcpy(bytes + done, block->bytes + offset, part);
    }
    return TRUE;
}

/* The function that the halfword at this offset of `code` is part of, or NULL. */
static const SwoopFunction *owner_of(const SwoopProgram *program, const SwoopCode *code,
                                     guint64 offset)
{
    if (code->bytes == NULL || offset >= code->size || code->size - offset < 2)
        return NULL;
    const SwoopFunction *function = swoop_program_function_at(program, code->address + offset);
    return function != NULL && !function->is_section ? function : NULL;
}

guint32 swoop_flash_block_expect(SwoopFlashBlock *block, const SwoopProgram *program)
{
    guint32 owned = 0;
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(program)) {
        for (guint at = 0; at < BLOCK && code->bytes != NULL; at++) {
            guint64 offset = (guint64)block->address + at - code->load_address;
            if (offset >= code->size)
                continue;
            block->bytes[at] = code->bytes[offset];
            if (at % 2 == 0 && owner_of(program, code, offset) != NULL)
                owned |= 1U << at / 2;
        }
    }
    return owned;
}

static gboolean differ(const guint8 *one, const guint8 *other)
{
    return memcmp(one, other, 2) != 0 && one[1] != BKPT_HIGH_BYTE && other[1] != BKPT_HIGH_BYTE;
}

guint32 swoop_flash_block_differences(const SwoopFlashBlock *one, const SwoopFlashBlock *other)
{
    guint32 differences = 0;
    for (guint at = 0; at < BLOCK; at += 2)
        differences |= (guint32)differ(one->bytes + at, other->bytes + at) << at / 2;
    return differences;
}

/* Takes `code` to lie at `start`. */
static const SwoopFunction *compare_at(const SwoopFlashBlock *block, const SwoopProgram *program,
                                       const SwoopCode *code, guint64 start)
{
    for (guint at = 0; at < BLOCK && code->bytes != NULL; at += 2) {
        guint64 offset = (guint64)block->address + at - start;
        if (offset < code->size && code->size - offset >= 2 &&
            differ(block->bytes + at, code->bytes + offset) && owner_of(program, code, offset))
            return owner_of(program, code, offset);
    }
    return NULL;
}

const SwoopFunction *swoop_flash_block_compare(const SwoopFlashBlock *block,
                                               const SwoopProgram *program)
{
    const SwoopFunction *found = NULL;
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(program))
        if (found == NULL)
            found = compare_at(block, program, code, code->load_address);
    return found;
}

/* Code that is copied to RAM is compared where it is stored, since overlays may take turns in its
 * place. The RAM has to do if the ELF of the recording did not say where that is. */
static const SwoopFunction *compare_copied(const SwoopFlashCopy *self, const SwoopFlashBlock *block,
                                           const SwoopProgram *program)
{
    const SwoopFunction *found = NULL;
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(program)) {
        guint64 offset = MAX(block->address, code->address) - code->address;
        if (found == NULL && code->load_address != code->address && offset < code->size &&
            block_at(self, code->load_address + offset) == NULL)
            found = compare_at(block, program, code, code->address);
    }
    return found;
}

const SwoopFunction *swoop_flash_copy_compare(const SwoopFlashCopy *self,
                                              const SwoopProgram *program)
{
    const SwoopFunction *found = NULL;
    for (GTreeNode *node = g_tree_node_first(self->blocks); node != NULL && found == NULL;
         node = g_tree_node_next(node)) {
        found = swoop_flash_block_compare(g_tree_node_value(node), program);
        if (found == NULL)
            found = compare_copied(self, g_tree_node_value(node), program);
    }
    return found;
}

guint64 swoop_flash_load_address(const SwoopProgram *program, guint64 address)
{
    guint64 loaded = address;
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(program))
        if (address - code->address < code->size)
            loaded = code->load_address + (address - code->address);
    return loaded;
}

gboolean swoop_flash_copy_covers(const SwoopFlashCopy *self, const SwoopProgram *program,
                                 guint64 address)
{
    return block_at(self, address) != NULL ||
           block_at(self, swoop_flash_load_address(program, address)) != NULL;
}

void swoop_flash_copy_save(const SwoopFlashCopy *self, SwoopDb *db)
{
    g_autoptr(GByteArray) run = g_byte_array_new();
    swoop_db_run(db, "DELETE FROM flash", "");
    for (GTreeNode *node = g_tree_node_first(self->blocks); node != NULL;
         node = g_tree_node_next(node)) {
        const SwoopFlashBlock *block = g_tree_node_value(node);
        gint64 end = (gint64)block->address + BLOCK;
        g_byte_array_append(run, block->bytes, BLOCK);
        if (block_at(self, end) != NULL)
            continue;
        g_autoptr(GBytes) packed = swoop_blob_pack(run->data, run->len);
        swoop_db_run(db, "INSERT INTO flash VALUES (?, ?)", "ib", end - run->len, packed);
        g_byte_array_set_size(run, 0);
    }
}

void swoop_flash_copy_load(SwoopFlashCopy *self, SwoopDb *db)
{
    gsize budget = MOST_BYTES;
    SwoopCursor *row = swoop_db_query(db, "SELECT address, content FROM flash", "");
    while (swoop_db_next(db, row)) {
        guint64 address = swoop_cursor_int(row, 0);
        g_autoptr(GBytes) packed = swoop_cursor_bytes(row, 1);
        g_autoptr(GBytes) run = swoop_blob_unpack_bytes(packed, budget);
        gsize size = 0;
        const guint8 *bytes = run != NULL ? g_bytes_get_data(run, &size) : NULL;
        if (size == 0 || (address | size) % BLOCK != 0 || address > G_MAXUINT32 - (size - 1)) {
            swoop_db_damaged(db, "its copy of the flash is not sound");
            continue;
        }
        budget -= size;
        for (gsize at = 0; at < size; at += BLOCK) {
            SwoopFlashBlock block = {address + at};
            memcpy(block.bytes, bytes + at, BLOCK);
            swoop_flash_copy_add(self, &block);
        }
    }
}

char *swoop_flash_explain_mismatch(const SwoopFunction *function)
{
    return g_strdup_printf(
        "The board's flash differs from the ELF, first in %s (0x%08" G_GINT64_MODIFIER
        "x), so names and lines may be wrong. Flash this ELF, or choose the one "
        "that was flashed.",
        function->short_name, function->address);
}
