#include "elf/dwarf-file.h"

#include <elf.h>
#include <string.h>

#define DWARF64_ESCAPE 0xffffffff
#define SHORTEST_UNIT 12 /* a version 4 header and a null entry */
#define LONGEST_HEADER 24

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

static gboolean ensure_open(SwoopDwarfFile *self)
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
    if (ensure_open(self) && dwarf_offdie_b(self->debug, offset, TRUE, &die, NULL) == DW_DLV_OK)
        return die;
    self->errors++;
    return NULL;
}

static guint64 take(const SwoopDwarfFile *self, const guint8 **cursor, guint size)
{
    *cursor += size;
    return swoop_read_number(*cursor - size, size, self->big_endian);
}

/* DWARF 5, section 7.5.1. FALSE unless every field is plausible. */
static gboolean read_header(const SwoopDwarfFile *self, guint64 start, SwoopDwarfUnit *unit)
{
    const SwoopDwarfSection *info = &self->sections[SWOOP_DEBUG_INFO];
    guint8 header[LONGEST_HEADER] = {0};
    memcpy(header, info->bytes + start, MIN(sizeof header, info->size - start));

    const guint8 *p = header;
    guint64 length = take(self, &p, 4);
    guint offset_size = length == DWARF64_ESCAPE ? 8 : 4;
    if (offset_size == 8)
        length = take(self, &p, 8);
    guint64 body = start + (p - header);

    guint version = take(self, &p, 2);
    guint type = version == 5 ? take(self, &p, 1) : DW_UT_compile;
    guint address_size = version == 5 ? take(self, &p, 1) : 0;
    guint64 abbreviations = take(self, &p, offset_size);
    if (version != 5)
        address_size = take(self, &p, 1);

    *unit = (SwoopDwarfUnit){start, start + (p - header), body + length, version};
    unit->has_code = type == DW_UT_compile || type == DW_UT_partial || type == DW_UT_skeleton;
    if (type == DW_UT_skeleton)
        unit->root += 8;
    return version >= 2 && version <= 5 && type >= DW_UT_compile && type <= DW_UT_split_type &&
           (address_size == 2 || address_size == 4 || address_size == 8) &&
           abbreviations < self->sections[SWOOP_DEBUG_ABBREV].size && body <= info->size &&
           length <= info->size - body && unit->root <= unit->end;
}

static gboolean is_padding(const SwoopDwarfFile *self, guint64 start, guint64 end)
{
    while (start < end && self->sections[SWOOP_DEBUG_INFO].bytes[start] == 0)
        start++;
    return start == end;
}

/* The first header at or after `from`, or the section's end. Chance makes a plausible header now
 * and then, but hardly one that leads to another. */
static guint64 find_header(const SwoopDwarfFile *self, guint64 from)
{
    guint64 size = self->sections[SWOOP_DEBUG_INFO].size;
    SwoopDwarfUnit unit, next;
    for (guint64 at = from; at < size; at++) {
        if (read_header(self, at, &unit) &&
            (unit.end == size || read_header(self, unit.end, &next)))
            return at;
    }
    return size;
}

static void put(SwoopDwarfFile *self, guint64 offset, guint size, guint64 value)
{
    guint8 *bytes = self->sections[SWOOP_DEBUG_INFO].bytes + offset;
    for (guint i = 0; i < size; i++, value >>= 8)
        bytes[self->big_endian ? size - 1 - i : i] = value & 0xff;
}

static void blank(SwoopDwarfFile *self, guint64 start, guint64 end)
{
    if (end - start < SHORTEST_UNIT)
        return;
    memset(self->sections[SWOOP_DEBUG_INFO].bytes + start, 0, SHORTEST_UNIT);
    put(self, start, 4, end - start - 4);
    put(self, start + 4, 2, 4);
    put(self, start + 10, 1, get_word_size(self));
}

guint swoop_dwarf_file_find_units(SwoopDwarfFile *self)
{
    guint64 size = self->sections[SWOOP_DEBUG_INFO].size;
    guint lost = size == 0;
    self->units = g_array_new(FALSE, FALSE, sizeof(SwoopDwarfUnit));
    for (guint64 at = 0; at < size;) {
        SwoopDwarfUnit unit, next;
        gboolean good = read_header(self, at, &unit);
        guint64 end = unit.end;
        if (!good || (end < size && !read_header(self, end, &next))) {
            /* Either this length or the next header is wrong. A header within the unit says
             * that it is the length. */
            guint64 found = find_header(self, at + SHORTEST_UNIT);
            good = good && found >= end;
            end = good ? end : found;
        }
        if (good) {
            g_array_append_val(self->units, unit);
        } else {
            lost += at == 0 || !is_padding(self, at, end);
            blank(self, at, end);
        }
        at = end;
    }
    return lost;
}

void swoop_dwarf_file_hide_unit(SwoopDwarfFile *self, guint index)
{
    SwoopDwarfUnit *unit = &g_array_index(self->units, SwoopDwarfUnit, index);
    unit->has_code = FALSE;
    blank(self, unit->start, unit->end);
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
