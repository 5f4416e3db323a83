/* Finding the control block without a symbol. It is looked for in the first megabyte of the
 * architecture's SRAM region, and in the megabyte that holds the initial stack. */
#include "target/registers.h"
#include "target/rtt.h"

#define LOWEST_RAM 0x10000000U
#define AREA_BYTES (1U << 20)
#define BANK_BYTES (32U << 10) /* after a fault, RAM may begin again at a multiple of this */
#define PIECE_WORDS 256

static gboolean choose_areas(SwoopRtt *self, GError **error)
{
    guint32 vtor = 0, stack = 0;
    gboolean readable;
    if (!swoop_rtt_read_words(self, VTOR, &vtor, 1, &readable, error) ||
        !swoop_rtt_read_words(self, readable ? vtor & ~0x7FU : 0, &stack, 1, &readable, error))
        return FALSE;
    guint32 base = (stack - 1) & ~(AREA_BYTES - 1);
    gboolean elsewhere = readable && base >= LOWEST_RAM && base < PERIPHERALS && base != SRAM;
    self->scan_bases[0] = elsewhere ? base : SRAM;
    self->scan_bases[1] = elsewhere ? SRAM : 0;
    return TRUE;
}

gboolean swoop_rtt_scan(SwoopRtt *self, GError **error)
{
    if (self->scanned == 0 && !choose_areas(self, error))
        return FALSE;
    guint32 address = self->scan_bases[self->scanned / AREA_BYTES] + self->scanned % AREA_BYTES;
    guint32 words[PIECE_WORDS];
    gboolean readable;
    if (!swoop_rtt_read_words(self, address, words, PIECE_WORDS, &readable, error))
        return FALSE;

    /* A header may run on into the next piece, which may not exist, so it is read again. */
    for (guint i = 0; readable && i < PIECE_WORDS; i++) {
        guint32 header[SWOOP_RTT_HEADER_WORDS];
        gboolean whole;
        if (words[i] != SWOOP_RTT_FIRST_WORD)
            continue;
        if (!swoop_rtt_read_words(self, address + 4 * i, header, G_N_ELEMENTS(header), &whole,
                                  error))
            return FALSE;
        if (whole && swoop_rtt_is_header(header)) {
            self->address = address + 4 * i;
            self->scanned = 0;
            return TRUE;
        }
    }

    self->scanned += readable ? 4 * PIECE_WORDS : BANK_BYTES - self->scanned % BANK_BYTES;
    guint area = self->scanned / AREA_BYTES;
    if (area == G_N_ELEMENTS(self->scan_bases) || self->scan_bases[area] == 0) {
        self->scanned = 0;
        self->scans++;
    }
    return TRUE;
}
