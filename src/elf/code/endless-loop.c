#include "elf/code/endless-loop.h"

#include "base/bytes.h"

#define LONGEST_LOOP_BYTES 64

/* The encodings are those of the Armv7-M ARM, sections A5.2 and A5.3. */
static gboolean narrow_may_branch(guint16 first)
{
    return (first & 0xF000) == 0xD000 ||                       /* B<c>, UDF and SVC */
           (first & 0xF500) == 0xB100 ||                       /* CBZ and CBNZ */
           (first & 0xFF00) == 0x4700 ||                       /* BX and BLX */
           (first & 0xFF00) == 0xBD00 ||                       /* POP with the PC */
           (first & 0xFD87) == 0x4487 ||                       /* ADD and MOV to the PC */
           ((first & 0xFF00) == 0xBF00 && (first & 0xF) != 0); /* IT, which may govern a B */
}

static gboolean wide_may_branch(guint16 first, guint16 second)
{
    if ((first & 0xF800) == 0xF000 && second & 0x8000) /* all but MSR, MRS, hints and barriers */
        return (first & 0xFF80) != 0xF380 || (second & 0x5000) != 0;
    return ((first & 0xFE50) == 0xE810 && second & 0x8000) ||             /* LDM with the PC */
           ((first & 0xFFF0) == 0xE8D0 && (second & 0xFFE0) == 0xF000) || /* TBB and TBH */
           ((first & 0xFF70) == 0xF850 && second >> 12 == 15);            /* LDR to the PC */
}

/* Follows the code to its next branch. TRUE if that is always taken, and then moves `*offset`. */
static gboolean follow(const SwoopCode *code, guint64 *offset)
{
    for (guint64 at = *offset; at - *offset < LONGEST_LOOP_BYTES && at < code->size - 1; at += 2) {
        guint16 first = swoop_le16(code->bytes + at);
        if ((first & 0xF800) == 0xE000) {
            *offset = at + 4 + 2 * (gint64)((first & 0x3FF) - (first & 0x400));
            return TRUE;
        }
        if (first < 0xE800) {
            if (narrow_may_branch(first))
                return FALSE;
            continue;
        }
        at += 2;
        if (at >= code->size - 1 || wide_may_branch(first, swoop_le16(code->bytes + at)))
            return FALSE;
    }
    return FALSE;
}

gboolean swoop_program_loops_endlessly(const SwoopProgram *self, guint64 address)
{
    SWOOP_FOR_ARRAY (const SwoopCode, code, swoop_program_code(self)) {
        guint64 start = address - code->address;
        if (code->bytes == NULL || start >= code->size)
            continue;
        if (!follow(code, &start))
            return FALSE;
        guint64 again = start;
        return follow(code, &again) && again == start;
    }
    return FALSE;
}
