#include "elf/code/thumb-effect.h"

#include "elf/code/thumb.h"
#include "elf/unwind/unwind-rule.h"

#define EFFECT(name, ...) ((SwoopEffect){SWOOP_EFFECT_##name, __VA_ARGS__})

static gint32 field(guint32 value, guint low, guint count)
{
    return (gint32)(value >> low & ((1U << count) - 1));
}

static gint32 with_sign(gint32 value, guint bits)
{
    return value - (field(value, bits - 1, 1) << bits);
}

static SwoopEffect move(guint to, guint from, gint32 amount)
{
    return EFFECT(MOVE, amount, .to = to, .from = from);
}

static SwoopEffect transfer(gboolean loads, guint registers)
{
    return (SwoopEffect){loads ? SWOOP_EFFECT_POP : SWOOP_EFFECT_PUSH,
                         4 * __builtin_popcount(registers), registers};
}

/* ADD, CMP, MOV, BX and BLX on any registers. */
static SwoopEffect high_register_effect(guint op)
{
    guint to = field(op, 7, 1) << 3 | field(op, 0, 3), from = field(op, 3, 4);
    switch (field(op, 8, 2)) {
    case 0:
        return to == SWOOP_PC ? EFFECT(COMPUTED) : to == SWOOP_SP ? EFFECT(LOSE_SP) : EFFECT(NONE);
    case 2:
        if (to == SWOOP_PC)
            return from == SWOOP_LR ? EFFECT(LEAVE) : EFFECT(COMPUTED);
        return to == from ? EFFECT(PADDING) : move(to, from, 0);
    case 3:
        return op & 0x80 ? EFFECT(CALL) : EFFECT(LEAVE);
    default:
        return EFFECT(NONE);
    }
}

static SwoopEffect narrow_effect(guint op)
{
    if (op == 0xBF00 || op == 0)
        return EFFECT(PADDING);
    if ((op & 0xFF00) == 0xBF00 && field(op, 0, 4) != 0)
        return EFFECT(IT, 4 - __builtin_ctz(op));
    if ((op & 0xFE00) == 0xB400)
        return transfer(FALSE, field(op, 0, 8) | field(op, 8, 1) << SWOOP_LR);
    if ((op & 0xFE00) == 0xBC00)
        return transfer(TRUE, field(op, 0, 8) | field(op, 8, 1) << SWOOP_PC);
    if ((op & 0xFF00) == 0xB000) /* ADD and SUB SP, #n */
        return move(SWOOP_SP, SWOOP_SP, field(op, 0, 7) * (op & 0x80 ? -4 : 4));
    if ((op & 0xF800) == 0xA800) /* ADD Rd, SP, #n */
        return move(field(op, 8, 3), SWOOP_SP, field(op, 0, 8) * 4);
    if ((op & 0xF000) == 0x3000) /* ADDS and SUBS Rd, #n */
        return move(field(op, 8, 3), field(op, 8, 3), field(op, 0, 8) * (op & 0x800 ? -1 : 1));
    if ((op & 0xFC00) == 0x1C00) /* ADDS and SUBS Rd, Rn, #n */
        return move(field(op, 0, 3), field(op, 3, 3), field(op, 6, 3) * (op & 0x200 ? -1 : 1));
    if ((op & 0xFC00) == 0x4400)
        return high_register_effect(op);
    if ((op & 0xF500) == 0xB100) /* CBZ and CBNZ */
        return EFFECT(BRANCH_IF, 4 + 2 * (field(op, 9, 1) << 5 | field(op, 3, 5)));
    if ((op & 0xFF00) == 0xDE00) /* UDF */
        return EFFECT(LEAVE);
    if ((op & 0xF000) == 0xD000 && field(op, 8, 4) != 0xF)
        return EFFECT(BRANCH_IF, 4 + 2 * with_sign(field(op, 0, 8), 8));
    if ((op & 0xF800) == 0xE000)
        return EFFECT(BRANCH, 4 + 2 * with_sign(field(op, 0, 11), 11));
    return EFFECT(NONE);
}

/* Armv8.1-M's WLS and LE, whose second halfword is odd. DLS has bit 13 set. */
static SwoopEffect loop_effect(guint first, guint second)
{
    gint32 distance = 2 * (field(second, 1, 10) << 1 | field(second, 11, 1));
    if ((first & 0xFF80) != 0xF000 || (second & 0xF001) != 0xC001)
        return EFFECT(NONE);
    return EFFECT(BRANCH_IF, field(first, 0, 4) == SWOOP_PC ? 4 - distance : 4 + distance);
}

static SwoopEffect control_effect(guint first, guint second)
{
    gint32 s = field(first, 10, 1), j1 = field(second, 13, 1), j2 = field(second, 11, 1);
    if (second & 0x1000) {
        gint32 far = s << 23 | (j1 == s) << 22 | (j2 == s) << 21 | field(first, 0, 10) << 11 |
                     field(second, 0, 11);
        return (SwoopEffect){second & 0x4000 ? SWOOP_EFFECT_CALL : SWOOP_EFFECT_BRANCH,
                             4 + 2 * with_sign(far, 24)};
    }
    if (second & 0x4000)
        return loop_effect(first, second);
    if (field(first, 7, 3) != 7) {
        gint32 near =
            s << 19 | j2 << 18 | j1 << 17 | field(first, 0, 6) << 11 | field(second, 0, 11);
        return EFFECT(BRANCH_IF, 4 + 2 * with_sign(near, 20));
    }
    if ((first & 0xFFF0) == 0xF380 && field(second, 0, 8) == 8) /* MSR MSP */
        return EFFECT(LOSE_SP);
    if ((first & 0xFFF0) == 0xF7F0) /* UDF */
        return EFFECT(LEAVE);
    return first == 0xF3AF && second == 0x8000 ? EFFECT(PADDING) : EFFECT(NONE);
}

/* Data processing with a constant. */
static SwoopEffect constant_effect(guint first, guint second)
{
    guint to = field(second, 8, 4), from = field(first, 0, 4);
    gint32 amount = field(first, 10, 1) << 11 | field(second, 12, 3) << 8 | field(second, 0, 8);
    gboolean plain = (first & 0xFBF0) == 0xF200 || (first & 0xFBF0) == 0xF2A0; /* ADDW, SUBW */
    gboolean rotated = (first & 0xFBE0) == 0xF100 || (first & 0xFBE0) == 0xF1A0;

    /* The other patterns repeat a byte or reach the top bits, and are no frame's size. */
    if (rotated && amount >> 7 >= 10)
        amount = (0x80 | (amount & 0x7F)) << (32 - (amount >> 7));
    else if (!plain && !(rotated && amount < 0x100))
        return to == SWOOP_SP ? EFFECT(LOSE_SP) : EFFECT(NONE);
    return to == SWOOP_PC ? EFFECT(NONE) : move(to, from, first & 0x80 ? -amount : amount);
}

/* A load or store that writes its address back to SP. `registers` is 0 for others than the core's.
 */
static SwoopEffect indexed_effect(gboolean loads, gboolean before, gint32 amount, guint registers)
{
    if (!loads && before && amount < 0)
        return EFFECT(PUSH, -amount, registers);
    if (loads && !before && amount > 0)
        return EFFECT(POP, amount, registers);
    return move(SWOOP_SP, SWOOP_SP, amount);
}

/* Loads and stores of one register. */
static SwoopEffect single_effect(guint first, guint second)
{
    guint from = field(first, 0, 4), target = field(second, 12, 4);
    gboolean loads = first & 0x10, is_word = (first & 0x160) == 0x40;
    if (from == SWOOP_SP && !(first & 0x80) && (second & 0x900) == 0x900)
        return indexed_effect(loads, second & 0x400,
                              field(second, 0, 8) * (second & 0x200 ? 1 : -1),
                              is_word ? 1U << target : 0);
    if (!loads || !is_word || (target != SWOOP_PC && target != SWOOP_SP))
        return EFFECT(NONE);
    if (target == SWOOP_SP)
        return EFFECT(LOSE_SP);
    return from != SWOOP_PC && !(first & 0x80) && field(second, 6, 6) == 0 ? EFFECT(COMPUTED)
                                                                           : EFFECT(LEAVE);
}

static SwoopEffect wide_effect(guint first, guint second)
{
    gboolean loads = first & 0x10;
    gint32 words = field(second, 0, 8) * (first & 0x80 ? 4 : -4);
    if ((first & 0xF800) == 0xF000)
        return second & 0x8000 ? control_effect(first, second) : constant_effect(first, second);
    if ((first & 0xFE00) == 0xF800)
        return single_effect(first, second);
    if (first == 0xE92D || first == 0xE8BD)
        return transfer(loads, second);
    if (first == 0xE8DF && (second & 0xFFE0) == 0xF000)
        return EFFECT(TABLE, 1 + field(second, 4, 1));
    if ((first & 0xFFF0) == 0xE8D0 && (second & 0xFFE0) == 0xF000)
        return EFFECT(COMPUTED);
    if ((first & 0xFE50) == 0xE810 && second & 0x8000 &&
        first != 0xE89F) /* LDM with PC, not CLRM */
        return EFFECT(LEAVE);
    if ((first & 0xFE6F) == 0xE86D) { /* LDRD and STRD */
        guint low = field(second, 12, 4), high = field(second, 8, 4);
        return indexed_effect(loads, first & 0x100, words, low < high ? 1U << low | 1U << high : 0);
    }
    if ((first & 0xFE2F) == 0xE82D)
        return EFFECT(LOSE_SP);
    if ((first & 0xFE2F) == 0xEC2D && (first & 0x180) != 0) /* VPUSH, VPOP and their kin */
        return field(second, 9, 3) == 5 ? move(SWOOP_SP, SWOOP_SP, words) : EFFECT(LOSE_SP);
    if (first == 0xEA4F && (second & 0xF0F0) == 0) /* MOV */
        return move(field(second, 8, 4), field(second, 0, 4), 0);
    if ((first & 0xFE00) == 0xEA00 && field(second, 8, 4) == SWOOP_SP)
        return EFFECT(LOSE_SP);
    return EFFECT(NONE);
}

SwoopEffect swoop_thumb_effect(guint16 first, guint16 second)
{
    return swoop_thumb_size(first) == 2 ? narrow_effect(first) : wide_effect(first, second);
}
