#include "sim/core/firmware.h"

#include "sim/core/board.h"

#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

#define load_error(error, ...)                                                                     \
    (g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, __VA_ARGS__), FALSE)

static gboolean find_load_address(Elf *elf, const GElf_Shdr *section, guint32 *address)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment) != NULL; i++) {
        if (segment.p_type == PT_LOAD && section->sh_offset - segment.p_offset < segment.p_filesz) {
            *address = segment.p_paddr + (section->sh_offset - segment.p_offset);
            return TRUE;
        }
    }
    return FALSE;
}

/* A segment may begin with the file's own headers, so sections are loaded instead. */
static gboolean load_sections(SimBoard *board, Elf *elf, const char *file, gsize file_size,
                              GError **error)
{
    board->boot_vectors = G_MAXUINT32;
    for (Elf_Scn *scn = elf_nextscn(elf, NULL); scn != NULL; scn = elf_nextscn(elf, scn)) {
        GElf_Shdr section;
        guint32 address = 0;

        if (gelf_getshdr(scn, &section) == NULL || !(section.sh_flags & SHF_ALLOC) ||
            section.sh_type == SHT_NOBITS || section.sh_size == 0 ||
            !find_load_address(elf, &section, &address))
            continue;
        if (section.sh_offset + section.sh_size > file_size)
            return load_error(error, "the file is cut short; build it again");

        guint8 *memory = sim_bus_memory(board, address, section.sh_size, FALSE);
        if (memory == NULL)
            return load_error(error,
                              "the %s has no memory for its section at 0x%08x; link it for flash "
                              "at 0 or 0x08000000 and RAM at 0x20000000",
                              board->chip->name, address);
        memcpy(memory, file + section.sh_offset, section.sh_size);
        board->boot_vectors = MIN(board->boot_vectors, address);
    }
    if (board->boot_vectors == G_MAXUINT32)
        return load_error(error, "it holds nothing to load; give a whole, linked firmware image");
    return TRUE;
}

static gboolean find_symbol(Elf *elf, const char *name, guint64 *address)
{
    for (Elf_Scn *scn = elf_nextscn(elf, NULL); scn != NULL; scn = elf_nextscn(elf, scn)) {
        GElf_Shdr section;
        GElf_Sym symbol;

        if (gelf_getshdr(scn, &section) == NULL || section.sh_type != SHT_SYMTAB)
            continue;
        for (int i = 1; gelf_getsym(elf_getdata(scn, NULL), i, &symbol) != NULL; i++) {
            if (g_strcmp0(elf_strptr(elf, section.sh_link, symbol.st_name), name) == 0) {
                *address = symbol.st_value;
                return TRUE;
            }
        }
    }
    return FALSE;
}

static gboolean parse_number(const char *text, guint64 *number)
{
    gboolean hex = g_str_has_prefix(text, "0x");

    return g_ascii_string_to_unsigned(text + (hex ? 2 : 0), hex ? 16 : 10, 0, G_MAXUINT32, number,
                                      NULL);
}

/* Reads SYMBOL[+OFFSET], where the symbol may be a number. A bad offset gives an address that no
 * memory has. */
static gboolean locate(Elf *elf, const char *option, const char *text, guint32 *address,
                       GError **error)
{
    const char *plus = strchr(text, '+');
    g_autofree char *name = g_strndup(text, strcspn(text, "+"));
    guint64 base = 0;
    guint64 offset = 0;

    if (!parse_number(name, &base) && (*name == '\0' || !find_symbol(elf, name, &base)))
        return load_error(error, "it has no symbol '%s' for %s", name, option);
    *address = plus == NULL || parse_number(plus + 1, &offset) ? base + offset : G_MAXUINT32;
    return TRUE;
}

static gboolean start_word(SimBoard *board, Elf *elf, const char *option, const char *text,
                           gboolean (*start)(SimBoard *board, guint32 address), GError **error)
{
    guint32 address = 0;

    if (text == NULL)
        return TRUE;
    return locate(elf, option, text, &address, error) &&
           (start(board, address) ||
            load_error(error, "%s needs a word in memory, not '%s'", option, text));
}

static gboolean start_timing(SimBoard *board, Elf *elf, GError **error)
{
    for (guint i = 0; i < board->timing.count; i++) {
        const char *text = board->config->timed[i];
        guint32 address = 0;

        if (!locate(elf, "--time", text, &address, error))
            return FALSE;
        if (!sim_timing_start(board, i, address & ~1U))
            return load_error(error, "--time needs a function in memory, not '%s'", text);
    }
    return TRUE;
}

static gboolean start_writes(SimBoard *board, Elf *elf, GError **error)
{
    for (guint i = 0; i < board->writes.count; i++) {
        const char *text = board->config->written[i];
        const char *colon = strchr(text, ':');
        g_autofree char *place = g_strndup(text, strcspn(text, ":"));
        guint32 address = 0;
        guint64 size = 0;

        if (!locate(elf, "--writes", place, &address, error))
            return FALSE;
        if (colon == NULL || !parse_number(colon + 1, &size) ||
            !sim_writes_start(board, i, address, size))
            return load_error(error, "--writes needs a place in RAM and :1, :2, :4 or :8, not '%s'",
                              text);
    }
    return TRUE;
}

static gboolean load(SimBoard *board, char *file, gsize size, GError **error)
{
    GElf_Ehdr header;

    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory(file, size);
    if (elf == NULL || gelf_getehdr(elf, &header) == NULL)
        return load_error(error, "it is not an ELF file; give the linker's output");
    if (header.e_machine != EM_ARM || header.e_ident[EI_CLASS] != ELFCLASS32 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return load_error(error, "it is not for 32-bit little-endian Arm; give Cortex-M firmware");
    return load_sections(board, elf, file, size, error) &&
           start_word(board, elf, "--watch", board->config->watch, sim_watch_start, error) &&
           start_word(board, elf, "--dma", board->config->dma, sim_dma_start, error) &&
           start_timing(board, elf, error) && start_writes(board, elf, error);
}

gboolean sim_firmware_load(SimBoard *board, const char *path, GError **error)
{
    g_autofree char *file = NULL;
    gsize size = 0;

    if (!g_file_get_contents(path, &file, &size, error))
        return FALSE;
    if (!load(board, file, size, error)) {
        g_prefix_error(error, "Cannot run %s: ", path);
        return FALSE;
    }
    return TRUE;
}
