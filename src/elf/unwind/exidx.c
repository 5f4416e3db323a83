#include "elf/unwind/exidx.h"

#define ENTRY_BYTES 8
#define CANNOT_UNWIND 1
#define COMPACT 0x80000000U
#define FINISH 0xB0

/* The unwinding instructions: bytes, from the top of each word down. */
typedef struct {
    const SwoopObject *object;
    guint32 address; /* of `word` */
    guint32 word;
    guint bytes_left; /* in it */
    guint words_left;
    gboolean broken;
} Script;

static guint32 relative(guint32 address, guint32 word)
{
    return address + ((word & ~COMPACT) | (word << 1 & COMPACT));
}

static guint next_byte(Script *script)
{
    if (script->bytes_left == 0) {
        if (script->words_left == 0)
            return FINISH;
        script->words_left--;
        script->bytes_left = 4;
        script->address += 4;
        script->broken |= !swoop_object_read_word(script->object, script->address, &script->word);
    }
    return script->word >> 8 * --script->bytes_left & 0xFF;
}

/* The address of the last entry that starts at or before `address`. */
static gboolean find_entry(const SwoopObject *object, guint32 address, guint32 *entry)
{
    const SwoopSection *index = swoop_object_section(object, ".ARM.exidx");
    if (index == NULL) /* as ST's linker scripts name it */
        index = swoop_object_section(object, ".ARM");
    guint64 low = 0, high = index != NULL ? index->size / ENTRY_BYTES : 0;
    while (low < high) {
        guint64 middle = low + (high - low) / 2;
        guint32 word =
            swoop_read_number(index->bytes + middle * ENTRY_BYTES, 4, object->big_endian);
        if ((relative(index->address + middle * ENTRY_BYTES, word) & ~1U) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0)
        *entry = index->address + (low - 1) * ENTRY_BYTES;
    return low > 0;
}

static gboolean open_script(Script *script, guint32 entry)
{
    const SwoopObject *object = script->object;
    script->address = entry + 4;
    if (!swoop_object_read_word(object, script->address, &script->word) ||
        script->word == CANNOT_UNWIND)
        return FALSE;
    if (!(script->word & COMPACT)) {
        script->address = relative(script->address, script->word);
        if (!swoop_object_read_word(object, script->address, &script->word))
            return FALSE;
    }
    if (script->word & COMPACT) {
        guint personality = script->word >> 24 & 0x7F;
        script->bytes_left = personality == 0 ? 3 : 2;
        script->words_left = personality == 0 ? 0 : script->word >> 16 & 0xFF;
        return personality <= 2;
    }

    /* A personality routine's address. Those of GCC and LLVM take the same instructions. */
    script->address += 4;
    gboolean found = swoop_object_read_word(object, script->address, &script->word);
    script->bytes_left = 3;
    script->words_left = script->word >> 24;
    return found;
}

/* While the script runs, offsets count from the CFA's register. */
static gboolean pop(SwoopUnwindRule *rule, guint mask)
{
    for (guint i = 0; i < SWOOP_CORE_REGISTERS; i++) {
        if (!(mask >> i & 1))
            continue;
        rule->kept[MIN(i, SWOOP_LR)] = (SwoopKept){SWOOP_KEPT_ON_STACK, rule->cfa_offset};
        rule->cfa_offset += 4;
    }
    return mask != 0 && !(mask >> SWOOP_SP & 1);
}

static gboolean rebase(SwoopUnwindRule *rule, guint number)
{
    for (guint i = 0; i < SWOOP_PC; i++)
        if (rule->kept[i].how != SWOOP_KEPT_IN_PLACE)
            return FALSE;
    *rule = (SwoopUnwindRule){number};
    return number != SWOOP_SP && number != SWOOP_PC;
}

/* This is the only limit on a hostile script's total offset. Each step is smaller than the limit.
 */
static gboolean skip(SwoopUnwindRule *rule, gint32 bytes)
{
    rule->cfa_offset += bytes;
    return ABS(rule->cfa_offset) < 1 << 24;
}

static gboolean skip_far(Script *script, SwoopUnwindRule *rule)
{
    guint words = 0, byte = 0x80;
    for (guint shift = 0; shift < 21 && byte & 0x80; shift += 7)
        words |= ((byte = next_byte(script)) & 0x7F) << shift;
    return !(byte & 0x80) && skip(rule, 0x204 + 4 * (gint32)words);
}

/* EHABI, "Frame unwinding instructions". */
static gboolean obey(Script *script, guint code, SwoopUnwindRule *rule)
{
    gint32 low = (gint32)(code & 0x3F);
    if (code < 0x80)
        return skip(rule, code < 0x40 ? 4 * low + 4 : -4 * low - 4);
    if (code < 0x90)
        return pop(rule, ((code & 0xF) << 8 | next_byte(script)) << 4);
    if (code < 0xA0)
        return rebase(rule, code & 0xF);
    if (code < 0xB0)
        return pop(rule, ((2U << (code & 7)) - 1) << 4 | (code & 8 ? 1U << SWOOP_LR : 0));
    if ((code & 0xF8) == 0xB8 || (code & 0xF8) == 0xD0) /* D8 and up */
        return skip(rule, 8 * (low & 7) + (code < 0xC0 ? 12 : 8));
    switch (code) {
    case 0xB1:
        code = next_byte(script);
        return code < 0x10 && pop(rule, code);
    case 0xB2:
        return skip_far(script, rule);
    case 0xB3:
    case 0xC8:
    case 0xC9: /* any run of floating-point registers */
        return skip(rule, 8 * (gint32)(next_byte(script) & 0xF) + (code == 0xB3 ? 12 : 8));
    case 0xB4: /* the return address's authentication code */
        return skip(rule, 4);
    default:
        return code == 0xB5; /* which says how that code was made */
    }
}

gboolean swoop_exidx_find_rule(const SwoopObject *object, guint32 address, SwoopUnwindRule *rule)
{
    guint32 entry;
    Script script = {object};
    if (!find_entry(object, address, &entry) || !open_script(&script, entry))
        return FALSE;
    *rule = (SwoopUnwindRule){SWOOP_SP};
    for (guint code; (code = next_byte(&script)) != FINISH;)
        if (!obey(&script, code, rule))
            return FALSE;
    for (guint i = 0; i < SWOOP_PC; i++)
        if (rule->kept[i].how == SWOOP_KEPT_ON_STACK)
            rule->kept[i].where -= rule->cfa_offset;
    return !script.broken;
}
