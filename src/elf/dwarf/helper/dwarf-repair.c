#include "elf/dwarf/helper/dwarf-repair.h"

#include <string.h>

#define DWARF64_ESCAPE 0xffffffff
#define SHORTEST_UNIT 12 /* a version 4 header and a null entry */
#define LONGEST_HEADER 24
#define RANGE_HEADER_SIZE 12

static guint64 take(const SwoopDwarfFile *self, const guint8 **cursor, guint size)
{
    *cursor += size;
    return swoop_read_number(*cursor - size, size, self->big_endian);
}

static guint64 take_length(const SwoopDwarfFile *self, const guint8 **cursor, guint *offset_size)
{
    guint64 length = take(self, cursor, 4);
    *offset_size = length == DWARF64_ESCAPE ? 8 : 4;
    return length == DWARF64_ESCAPE ? take(self, cursor, 8) : length;
}

static gboolean is_address_size(guint size)
{
    return size == 2 || size == 4 || size == 8;
}

/* DWARF 5, section 7.5.1. FALSE unless every field is plausible. */
static gboolean read_header(const SwoopDwarfFile *self, guint64 start, SwoopDwarfUnit *unit)
{
    const SwoopDwarfSection *info = &self->sections[SWOOP_DEBUG_INFO];
    guint8 header[LONGEST_HEADER] = {0};
    memcpy(header, info->bytes + start, MIN(sizeof header, info->size - start));

    const guint8 *p = header;
    guint offset_size;
    guint64 length = take_length(self, &p, &offset_size);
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
           is_address_size(address_size) &&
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

static void put(const SwoopDwarfFile *self, guint8 *bytes, guint size, guint64 value)
{
    for (guint i = 0; i < size; i++, value >>= 8)
        bytes[self->big_endian ? size - 1 - i : i] = value & 0xff;
}

void swoop_dwarf_blank_unit(SwoopDwarfFile *self, guint64 start, guint64 end)
{
    if (end - start < SHORTEST_UNIT)
        return;
    guint8 *header = self->sections[SWOOP_DEBUG_INFO].bytes + start;
    memset(header, 0, SHORTEST_UNIT);
    put(self, header, 4, end - start - 4);
    put(self, header + 4, 2, 4);
    put(self, header + 10, 1, self->wide ? 8 : 4);
}

static guint find_units(SwoopDwarfFile *self)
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
            swoop_dwarf_blank_unit(self, at, end);
        }
        at = end;
    }
    return lost;
}

/* DWARF 5, section 7.28. The end of the table of range lists that starts here, or 0 if its header
 * is not plausible. */
static guint64 range_table_end(const SwoopDwarfFile *self, guint64 start)
{
    const SwoopDwarfSection *section = &self->sections[SWOOP_DEBUG_RNGLISTS];
    guint8 header[LONGEST_HEADER] = {0};
    memcpy(header, section->bytes + start, MIN(sizeof header, section->size - start));

    const guint8 *p = header;
    guint offset_size;
    guint64 length = take_length(self, &p, &offset_size);
    guint64 body = start + (p - header);
    guint version = take(self, &p, 2), address_size = take(self, &p, 1);
    guint selector_size = take(self, &p, 1);
    guint64 offsets = take(self, &p, 4);
    gboolean plausible = version == 5 && is_address_size(address_size) && selector_size == 0 &&
                         body <= section->size && length <= section->size - body &&
                         length >= 8 + offsets * offset_size;
    return plausible ? body + length : 0;
}

/* libdwarf reads every table's header at the start, and one bad header fails all the units. */
static guint mend_range_tables(SwoopDwarfFile *self)
{
    SwoopDwarfSection *section = &self->sections[SWOOP_DEBUG_RNGLISTS];
    guint mended = 0;
    for (guint64 at = 0, end; at < section->size; at = end) {
        end = range_table_end(self, at);
        if (end == section->size || (end != 0 && range_table_end(self, end) != 0))
            continue;
        if (section->size - at < RANGE_HEADER_SIZE) {
            section->size = at;
            break;
        }
        guint64 found = at + RANGE_HEADER_SIZE;
        while (found < section->size && range_table_end(self, found) == 0)
            found++;
        if (end != 0 && found >= end + RANGE_HEADER_SIZE)
            continue; /* the fault lies in the next header */

        guint8 *header = section->bytes + at;
        if (end == 0)
            memset(header, 0, RANGE_HEADER_SIZE);
        end = found;
        put(self, header, 4, end - at - 4);
        put(self, header + 4, 2, 5);
        put(self, header + 6, 1, self->wide ? 8 : 4);
        mended++;
    }
    return mended;
}

/* libdwarf refuses a whole section of strings if the last has no end. */
static void end_strings(SwoopDwarfSection *section)
{
    if (section->size > 0)
        section->bytes[section->size - 1] = '\0';
}

guint swoop_dwarf_repair(SwoopDwarfFile *self)
{
    end_strings(&self->sections[SWOOP_DEBUG_STR]);
    end_strings(&self->sections[SWOOP_DEBUG_LINE_STR]);
    return find_units(self) + mend_range_tables(self);
}
