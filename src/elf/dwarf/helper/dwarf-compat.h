/* One spelling for libdwarf's two APIs: that of the dated releases up to 20210528, and that of the
 * numbered ones since. */
#pragma once

#ifdef SWOOP_LIBDWARF_FOLDER
#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>
#else
#include <dwarf.h>
#include <libdwarf.h>
#endif

#ifdef DW_LIBDWARF_VERSION_MAJOR

typedef Dwarf_Unsigned SwoopDwarfSectionIndex;
typedef Dwarf_Small SwoopDwarfByteOrder;
typedef Dwarf_Obj_Access_Section_a SwoopDwarfSectionInfo;
typedef Dwarf_Obj_Access_Methods_a SwoopDwarfMethods;
typedef Dwarf_Obj_Access_Interface_a SwoopDwarfAccess;

#define SWOOP_DWARF_BIG_ENDIAN DW_END_big
#define SWOOP_DWARF_LITTLE_ENDIAN DW_END_little
#define SWOOP_DWARF_SECTION_FIELD(name) as_##name
#define SWOOP_DWARF_METHOD(name) om_##name
#define SWOOP_DWARF_WANTS_FILE_SIZE 1
#define swoop_dwarf_finish(debug) dwarf_object_finish(debug)
#define swoop_dwarf_free_ranges dwarf_dealloc_ranges

/* A cell of a frame table. The last four are only somewhere for libdwarf to write. */
typedef struct {
    Dwarf_Small type;
    Dwarf_Unsigned has_offset, number;
    Dwarf_Signed offset;
    Dwarf_Block block;
    Dwarf_Addr row, next_row;
    Dwarf_Bool has_more;
} SwoopDwarfColumn;

#define SWOOP_DWARF_FRAME_CALL(name) dwarf_get_fde_info_for_##name##_c

#else

typedef Dwarf_Half SwoopDwarfSectionIndex;
typedef Dwarf_Endianness SwoopDwarfByteOrder;
typedef Dwarf_Obj_Access_Section SwoopDwarfSectionInfo;
typedef Dwarf_Obj_Access_Methods SwoopDwarfMethods;
typedef Dwarf_Obj_Access_Interface SwoopDwarfAccess;

#define SWOOP_DWARF_BIG_ENDIAN DW_OBJECT_MSB
#define SWOOP_DWARF_LITTLE_ENDIAN DW_OBJECT_LSB
#define SWOOP_DWARF_SECTION_FIELD(name) name
#define SWOOP_DWARF_METHOD(name) name
#define swoop_dwarf_finish(debug) dwarf_object_finish(debug, NULL)
#define swoop_dwarf_free_ranges dwarf_ranges_dealloc

typedef struct {
    Dwarf_Small type;
    Dwarf_Signed has_offset, number, offset;
    Dwarf_Ptr block;
    Dwarf_Addr row, next_row;
    Dwarf_Bool has_more;
} SwoopDwarfColumn;

#define SWOOP_DWARF_FRAME_CALL(name) dwarf_get_fde_info_for_##name##_b

#endif

#define SWOOP_DWARF_COLUMN_FIELDS(c)                                                               \
    &(c)->type, &(c)->has_offset, &(c)->number, &(c)->offset, &(c)->block, &(c)->row,              \
        &(c)->has_more, &(c)->next_row
#define swoop_dwarf_cfa_column(fde, address, column)                                               \
    SWOOP_DWARF_FRAME_CALL(cfa_reg3)(fde, address, SWOOP_DWARF_COLUMN_FIELDS(column), NULL)
#define swoop_dwarf_column(fde, index, address, column)                                            \
    SWOOP_DWARF_FRAME_CALL(reg3)(fde, index, address, SWOOP_DWARF_COLUMN_FIELDS(column), NULL)
