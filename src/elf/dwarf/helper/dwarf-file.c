#include "elf/dwarf/helper/dwarf-file.h"

#include "elf/dwarf/helper/dwarf-repair.h"

#include <elf.h>

/* libdwarf expects section 0 to be the empty one, as in an ELF. */
static int get_section_info(void *data, SwoopDwarfSectionIndex index, SwoopDwarfSectionInfo *info,
                            int *error)
{
    const SwoopDwarfFile *self = data;
    guint64 size = index > 0 ? self->sections[index - 1].size : 0;
    *info = (SwoopDwarfSectionInfo){
        .SWOOP_DWARF_SECTION_FIELD(name) = size > 0 ? swoop_debug_section_names[index - 1] : "",
        .SWOOP_DWARF_SECTION_FIELD(type) = size > 0 ? SHT_PROGBITS : SHT_NULL,
        .SWOOP_DWARF_SECTION_FIELD(size) = size,
    };
    return DW_DLV_OK;
}

static int load_section(void *data, SwoopDwarfSectionIndex index, Dwarf_Small **bytes, int *error)
{
    if (index == 0)
        return DW_DLV_NO_ENTRY;
    *bytes = ((SwoopDwarfFile *)data)->sections[index - 1].bytes;
    return DW_DLV_OK;
}

static SwoopDwarfByteOrder get_byte_order(void *data)
{
    return ((SwoopDwarfFile *)data)->big_endian ? SWOOP_DWARF_BIG_ENDIAN
                                                : SWOOP_DWARF_LITTLE_ENDIAN;
}

static Dwarf_Small get_word_size(void *data)
{
    return ((SwoopDwarfFile *)data)->wide ? 8 : 4;
}

static Dwarf_Unsigned get_section_count(void *data)
{
    return SWOOP_DEBUG_SECTIONS + 1;
}

#ifdef SWOOP_DWARF_WANTS_FILE_SIZE
/* libdwarf holds sizes and counts against this, expecting room for the ELF's own headers. */
static Dwarf_Unsigned get_filesize(void *data)
{
    Dwarf_Unsigned size = 4096;
    for (int i = 0; i < SWOOP_DEBUG_SECTIONS; i++)
        size += ((SwoopDwarfFile *)data)->sections[i].size;
    return size;
}
#endif

static void on_error(Dwarf_Error error, Dwarf_Ptr data)
{
    ((SwoopDwarfFile *)data)->errors++;
}

gboolean swoop_dwarf_file_open(SwoopDwarfFile *self)
{
    static const SwoopDwarfMethods methods = {
        .SWOOP_DWARF_METHOD(get_section_info) = get_section_info,
        .SWOOP_DWARF_METHOD(get_byte_order) = get_byte_order,
        .SWOOP_DWARF_METHOD(get_length_size) = get_word_size,
        .SWOOP_DWARF_METHOD(get_pointer_size) = get_word_size,
        .SWOOP_DWARF_METHOD(get_section_count) = get_section_count,
        .SWOOP_DWARF_METHOD(load_section) = load_section,
#ifdef SWOOP_DWARF_WANTS_FILE_SIZE
        .SWOOP_DWARF_METHOD(get_filesize) = get_filesize,
#endif
    };
    if (self->debug != NULL)
        return TRUE;
    /* Tracking each allocation in a tree takes a third of the time, and exit frees them anyway. */
    dwarf_set_de_alloc_flag(0);
    self->access = (SwoopDwarfAccess){self, &methods};
    Dwarf_Error error = NULL;
    if (dwarf_object_init_b(&self->access, on_error, self, DW_GROUPNUMBER_ANY, &self->debug,
                            &error) != DW_DLV_OK)
        self->debug = NULL;
    return self->debug != NULL;
}

Dwarf_Die swoop_dwarf_file_entry(SwoopDwarfFile *self, guint64 offset)
{
    Dwarf_Die die = NULL;
    if (swoop_dwarf_file_open(self) &&
        dwarf_offdie_b(self->debug, offset, TRUE, &die, NULL) == DW_DLV_OK)
        return die;
    self->errors++;
    return NULL;
}

void swoop_dwarf_file_hide_unit(SwoopDwarfFile *self, guint index)
{
    SwoopDwarfUnit *unit = &g_array_index(self->units, SwoopDwarfUnit, index);
    unit->has_code = FALSE;
    swoop_dwarf_blank_unit(self, unit->start, unit->end);
    g_clear_pointer(&self->frame_ranges, g_array_unref);
    if (self->debug != NULL)
        swoop_dwarf_finish(g_steal_pointer(&self->debug));
}

static int compare_with_unit(const void *key, const void *element)
{
    const SwoopDwarfUnit *unit = element;
    guint64 offset = *(const guint64 *)key;
    return offset < unit->start ? -1 : offset >= unit->end;
}

SwoopDwarfUnit *swoop_dwarf_file_unit_at(SwoopDwarfFile *self, guint64 offset)
{
    return bsearch(&offset, self->units->data, self->units->len, sizeof(SwoopDwarfUnit),
                   compare_with_unit);
}
