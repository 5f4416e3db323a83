#include "console.h"

#include "bytes.h"

#define ITM_PORT0 0xE0000000
#define ITM_TER (*(volatile uint32_t *)0xE0000E00)
#define ITM_TCR (*(volatile uint32_t *)0xE0000E80)
#define PAUSE_LOOPS 160

static char line[96];
static unsigned line_length;

static void append(const char *text, unsigned length)
{
    if (line_length + length < sizeof line) {
        memcpy(line + line_length, text, length);
        line_length += length;
    }
}

static void append_text(const char *text)
{
    unsigned length = 0;

    while (text[length] != '\0')
        length++;
    append(text, length);
}

void console_add(const char *label, uint32_t value, const char *unit)
{
    char digits[10];
    unsigned first = sizeof digits;

    do {
        digits[--first] = '0' + value % 10;
        value /= 10;
    } while (value != 0);
    append_text(label);
    append(digits + first, sizeof digits - first);
    append_text(unit);
}

/* The pause lets the ITM's FIFO drain, so that text does not crowd out the other packets. */
__attribute__((noinline)) static void console_put(char c)
{
    for (int i = 0; i < PAUSE_LOOPS; i++)
        __asm__ volatile("nop");
    while ((ITM_TCR & 1) && (ITM_TER & 1)) {
        if (*(volatile uint32_t *)ITM_PORT0 != 0) {
            *(volatile char *)ITM_PORT0 = c;
            break;
        }
    }
}

void console_end_line(void)
{
    line[line_length++] = '\n';
    for (unsigned i = 0; i < line_length; i++)
        console_put(line[i]);
    line_length = 0;
}
