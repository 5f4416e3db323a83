#include "elf/object/object.h"

#include "base/error.h"
#include "elf/object/range-map.h"

#include <gelf.h>
#include <string.h>

#define COMPRESS_ZSTD 2 /* ELFCOMPRESS_ZSTD, which older C libraries lack */
#define MAX_SEGMENTS 4096

/* Names may share their bytes, so they can add up to far more than the file holds. */
#define NAME_BYTES_PER_BYTE 8
#define SPARE_NAME_BYTES (1 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* Strings are taken from the file's own bytes, so that they outlive libelf's handle. */
static const char *string_at(SwoopObject *self, gsize table, guint64 offset)
{
    if (table >= self->sections->len || self->name_budget < 0)
        return "";
    const SwoopSection *strings = &g_array_index(self->sections, SwoopSection, table);
    if (strings->bytes == NULL || offset >= strings->size)
        return "";
    const char *string = (const char *)strings->bytes + offset;
    gsize length = strnlen(string, strings->size - offset);
    self->name_budget -= (gint64)length;
    return offset + length < strings->size ? string : "";
}

/* Goes by file offset: Keil's single segment also holds sections that run elsewhere. */
static guint64 find_load_address(Elf *elf, const GElf_Shdr *header)
{
    GElf_Phdr segment;
    for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(elf, i, &segment) != NULL; i++) {
        if (segment.p_type == PT_LOAD && header->sh_offset - segment.p_offset < segment.p_filesz)
            return segment.p_paddr + (header->sh_offset - segment.p_offset);
    }
    return header->sh_addr;
}

static void skip_packing_header(SwoopSection *section, SwoopPacking packing, guint64 unpacked_size,
                                gsize header_size)
{
    section->packing = packing;
    section->unpacked_size = unpacked_size;
    section->bytes += header_size;
    section->size -= header_size;
}

static void read_packing(const SwoopObject *self, Elf_Scn *scn, const GElf_Shdr *header,
                         SwoopSection *section)
{
    gsize header_size = self->wide ? sizeof(Elf64_Chdr) : sizeof(Elf32_Chdr);
    GElf_Chdr packed;
    if (section->bytes == NULL || section->allocated || section->size < header_size)
        return;
    if ((header->sh_flags & SHF_COMPRESSED) && gelf_getchdr(scn, &packed) != NULL) {
        skip_packing_header(
            section, packed.ch_type == COMPRESS_ZSTD ? SWOOP_PACKING_ZSTD : SWOOP_PACKING_ZLIB,
            packed.ch_size, header_size);
    } else if (g_str_has_prefix(section->name, ".zdebug") && !memcmp(section->bytes, "ZLIB", 4)) {
        skip_packing_header(section, SWOOP_PACKING_ZLIB,
                            swoop_read_number(section->bytes + 4, 8, TRUE), 12);
    }
}

static SwoopSection read_section(const SwoopObject *self, Elf *elf, const GElf_Shdr *header)
{
    gsize file_size;
    const guint8 *file = g_bytes_get_data(self->bytes, &file_size);
    SwoopSection section = {
        .name = "",
        .address = header->sh_addr,
        .load_address = header->sh_addr,
        .size = MIN(header->sh_size, G_MAXUINT64 - header->sh_addr),
        .allocated = (header->sh_flags & SHF_ALLOC) != 0,
        .writable = (header->sh_flags & SHF_WRITE) != 0,
    };
    section.executable = section.allocated && (header->sh_flags & SHF_EXECINSTR) != 0;
    if (header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL &&
        header->sh_offset <= file_size && section.size <= file_size - header->sh_offset) {
        section.bytes = file + header->sh_offset;
        if (section.allocated)
            section.load_address = find_load_address(elf, header);
    }
    return section;
}

static void read_sections(SwoopObject *self, Elf *elf)
{
    GElf_Shdr header;
    for (gsize i = 0; gelf_getshdr(elf_getscn(elf, i), &header) != NULL; i++) {
        SwoopSection section = read_section(self, elf, &header);
        g_array_append_val(self->sections, section);
    }

    gsize names = 0;
    elf_getshdrstrndx(elf, &names);
    g_autoptr(GArray) memory = swoop_range_map_new();
    for (guint i = 0; i < self->sections->len; i++) {
        SwoopSection *section = &g_array_index(self->sections, SwoopSection, i);
        gelf_getshdr(elf_getscn(elf, i), &header);
        section->name = string_at(self, names, header.sh_name);
        read_packing(self, elf_getscn(elf, i), &header, section);
        if (section->allocated && section->bytes != NULL)
            swoop_range_map_add(memory, section->address, section->address + section->size, i);
    }
    self->memory = swoop_range_map_flatten(memory);
}

static SwoopSymbolKind classify(const GElf_Sym *raw, const char *name)
{
    /* The marks may have a tail: "$d.realdata", "$t.3". IAR's and TI's branch labels claim
     * to be functions. */
    if (name[0] == '$' && name[1] != '\0' && (name[2] == '\0' || name[2] == '.'))
        return name[1] == 'd' ? SWOOP_SYMBOL_DATA_MARK : SWOOP_SYMBOL_CODE_MARK;
    if (g_str_has_prefix(name, "??") || g_str_has_prefix(name, "$C$"))
        return SWOOP_SYMBOL_LABEL;
    switch (GELF_ST_TYPE(raw->st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
        return SWOOP_SYMBOL_FUNCTION;
    case STT_OBJECT:
        return SWOOP_SYMBOL_DATA;
    default:
        return SWOOP_SYMBOL_LABEL;
    }
}

static Elf_Scn *find_section(Elf *elf, guint type, GElf_Shdr *header)
{
    for (Elf_Scn *scn = elf_nextscn(elf, NULL); scn != NULL; scn = elf_nextscn(elf, scn)) {
        if (gelf_getshdr(scn, header) != NULL && header->sh_type == type)
            return scn;
    }
    return NULL;
}

SWOOP_DEFINE_ORDER(by_address, SwoopSymbol, address)

static void read_symbols(SwoopObject *self, Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *table = find_section(elf, SHT_SYMTAB, &header);
    if (table == NULL)
        table = find_section(elf, SHT_DYNSYM, &header);
    if (table == NULL)
        return;

    Elf_Data *data = elf_getdata(table, NULL);
    const char *file = NULL;
    GElf_Sym raw;
    for (int i = 1; gelf_getsym(data, i, &raw) != NULL; i++) {
        const char *name = string_at(self, header.sh_link, raw.st_name);
        int type = GELF_ST_TYPE(raw.st_info);
        if (type == STT_FILE)
            file = *name != '\0' ? name : NULL;
        if (raw.st_shndx == SHN_ABS && type != STT_FILE)
            g_array_append_val(self->constants, ((SwoopSymbol){name, .address = raw.st_value}));
        if (*name == '\0' || type == STT_FILE || type == STT_SECTION || type == STT_TLS ||
            raw.st_shndx >= MIN(self->sections->len, SHN_LORESERVE) ||
            !g_array_index(self->sections, SwoopSection, raw.st_shndx).allocated)
            continue;
        SwoopSymbol symbol = {
            .name = name,
            .file = GELF_ST_BIND(raw.st_info) == STB_LOCAL ? file : NULL,
            .address = raw.st_value,
            .size = MIN(raw.st_size, G_MAXUINT64 - raw.st_value),
            .section = raw.st_shndx,
            .kind = classify(&raw, name),
            .weak = GELF_ST_BIND(raw.st_info) == STB_WEAK,
        };
        if (self->arm && type == STT_FUNC)
            symbol.address &= ~(guint64)1;
        self->name_budget -= symbol.file != NULL ? (gint64)strlen(symbol.file) : 0;
        g_array_append_val(self->symbols, symbol);
    }
    g_array_sort(self->symbols, by_address);
}

static const char *find_fault(Elf *elf, GElf_Ehdr *header)
{
    gsize sections = 0;
    if (gelf_getehdr(elf, header) == NULL)
        return "has a damaged ELF header. Build or copy it again.";
    if (header->e_shoff != 0 && (elf_getshdrnum(elf, &sections) != 0 || sections == 0))
        return "is cut short or damaged: its table of sections is missing. If the linker is still "
               "writing it, wait; otherwise build or copy it again.";
    if (header->e_type == ET_REL)
        return "is an object file, which has no addresses yet. Choose the ELF that the linker "
               "makes from it.";
    if (header->e_type == ET_CORE)
        return "is a core dump. Choose the ELF of the program itself.";
    return NULL;
}

SwoopObject *swoop_object_new(GBytes *bytes, GError **error)
{
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        elf_version(EV_CURRENT);
        g_once_init_leave(&ready, 1);
    }

    gsize size;
    char *data = (char *)g_bytes_get_data(bytes, &size); /* libelf only reads it */
    g_autoptr(Elf) elf = elf_memory(data, size);
    GElf_Ehdr header;
    const char *fault = find_fault(elf, &header);
    if (fault != NULL) {
        swoop_fail(error, SWOOP_ERROR_FAILED, "%s", fault);
        return NULL;
    }

    SwoopObject *self = SWOOP_NEW(
        SwoopObject, .bytes = g_bytes_ref(bytes),
        .constants = g_array_new(FALSE, FALSE, sizeof(SwoopSymbol)),
        .sections = g_array_new(FALSE, FALSE, sizeof(SwoopSection)),
        .symbols = g_array_new(FALSE, FALSE, sizeof(SwoopSymbol)), .entry = header.e_entry,
        .arm = header.e_machine == EM_ARM, .big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
        .wide = header.e_ident[EI_CLASS] == ELFCLASS64,
        .name_budget = (gint64)size * NAME_BYTES_PER_BYTE + SPARE_NAME_BYTES, );
    read_sections(self, elf);
    read_symbols(self, elf);
    if (self->name_budget >= 0)
        return self;
    swoop_object_free(self);
    swoop_fail(
        error, SWOOP_ERROR_FAILED,
        "is damaged: its names add up to more than eight times its size. Build or copy it again.");
    return NULL;
}

void swoop_object_free(SwoopObject *self)
{
    g_bytes_unref(self->bytes);
    g_array_unref(self->sections);
    g_array_unref(self->symbols);
    g_array_unref(self->constants);
    g_array_unref(self->memory);
    g_free(self);
}

const SwoopSection *swoop_object_section(const SwoopObject *self, const char *name)
{
    SWOOP_FOR_ARRAY (const SwoopSection, section, self->sections) {
        gboolean packed = g_str_has_prefix(section->name, ".zdebug");
        if (section->bytes != NULL && section->size > 0 &&
            (packed ? strcmp(section->name + 2, name + 1) : strcmp(section->name, name)) == 0)
            return section;
    }
    return NULL;
}

guint swoop_object_first_symbol(const SwoopObject *self, guint64 address)
{
    guint low = 0, high = self->symbols->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(self->symbols, SwoopSymbol, middle).address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gboolean swoop_object_follow_marks(const SwoopObject *self, guint *next, guint64 address,
                                   gboolean is_data)
{
    for (; *next < self->symbols->len; ++*next) {
        const SwoopSymbol *symbol = &g_array_index(self->symbols, SwoopSymbol, *next);
        if (symbol->address > address)
            break;
        if (symbol->kind == SWOOP_SYMBOL_DATA_MARK || symbol->kind == SWOOP_SYMBOL_CODE_MARK)
            is_data = symbol->kind == SWOOP_SYMBOL_DATA_MARK;
    }
    return is_data;
}

gboolean swoop_object_read_word(const SwoopObject *self, guint64 address, guint32 *word)
{
    guint index = swoop_range_map_find(self->memory, address);
    if (index == SWOOP_RANGE_MAP_NONE)
        return FALSE;
    const SwoopSection *section = &g_array_index(self->sections, SwoopSection, index);
    guint64 offset = address - section->address;
    if (section->size - offset < 4)
        return FALSE;
    *word = swoop_read_number(section->bytes + offset, 4, self->big_endian);
    return TRUE;
}
