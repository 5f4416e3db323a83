#include "elf/code/thumb.h"

typedef struct {
    guint32 mask, value;
} Pattern;

static const Pattern recent[] = {
    /* The Security Extension. */
    {0xffffff04, 0x00004704}, /* BXNS, BLXNS */
    {0xffffffff, 0xe97fe97f}, /* SG */
    {0xfff0f000, 0xe840f000}, /* TT and its variants */
    {0xffe00f00, 0xec200a00}, /* VLSTM, VLLDM */
    {0xffe0d080, 0xf3808080}, /* MSR and MRS of the other state's registers */
    {0xffe0d080, 0xf3e08080},

    /* Barriers against speculation, and the error synchronisation barrier. */
    {0xfffffffb, 0xf3bf8f40}, /* SSBB, PSSBB */
    {0xfffffffb, 0xf3af8010}, /* ESB, CSDB */

    /* Helium's transfers between a core register and lanes of any size but 32 bits. */
    {0xff800f10, 0xee800b10},
    {0xff400f10, 0xee400b10},
    {0xff000f30, 0xee000b30},

    /* Armv8.1-M. */
    {0xffe0d020, 0xf3808020}, /* MSR and MRS of the authentication keys */
    {0xffe0d020, 0xf3e08020},
    {0xffff0000, 0xe89f0000}, /* CLRM */
    {0xffbf0e00, 0xec9f0a00}, /* VSCCLRM */
    {0xfff08000, 0xea508000}, /* CSEL and its variants, and some long shifts */
    {0xfff0000d, 0xea50000d}, /* the long and saturating shifts */
    {0xf800d000, 0xf000c000}, /* low-overhead loops, branch futures, VCTP */
    {0xffffffcf, 0xf3af800d}, /* PAC, PACBTI and AUT, among the hints */
    {0xffffffff, 0xf3af800f}, /* BTI */
    {0xfff0f0f0, 0xfb60f000}, /* PACG */
    {0xfff00fe0, 0xfb500f00}, /* AUTG, BXAUT */
};

/* Helium, half precision and the custom datapath all lie in the coprocessor space, where capstone
 * sees Neon or coprocessor transfers. Only coprocessors 10 and 11 are the older floating point. */
static gboolean is_in_vector_space(guint32 encoding)
{
    if ((encoding & 0xec000000) != 0xec000000)
        return FALSE;
    return (encoding & 0x03000000) == 0x03000000 || (encoding & 0x00000e00) != 0x00000a00;
}

gboolean swoop_thumb_is_recent(guint32 encoding)
{
    if (is_in_vector_space(encoding))
        return TRUE;
    for (gsize i = 0; i < G_N_ELEMENTS(recent); i++) {
        if ((encoding & recent[i].mask) == recent[i].value)
            return TRUE;
    }
    return FALSE;
}
