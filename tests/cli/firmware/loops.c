/* Loops to be told apart: waits_*() are busy waits, and works_*() only resemble them. */
#include <stdbool.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CYCCNT REGISTER(0xE0001004)
#define UART_STATUS REGISTER(0x40011000)
#define UART_DATA REGISTER(0x40011004)
#define FUNCTION __attribute__((noinline, used)) static

static volatile uint32_t ticks, sum, limit;
static volatile bool ready;

FUNCTION uint32_t get_ticks(void)
{
    return ticks;
}

FUNCTION uint32_t next_random(void)
{
    return sum = sum * 1664525 + 1013904223;
}

FUNCTION void waits_for_flag(void)
{
    while (!ready)
        continue;
}

FUNCTION void waits_for_cycles(uint32_t until)
{
    while ((int32_t)(CYCCNT - until) < 0)
        continue;
}

FUNCTION void waits_for_uart(char c)
{
    while (!(UART_STATUS & 0x80))
        __asm__ volatile("nop");
    UART_DATA = c;
}

FUNCTION void waits_through_getter(uint32_t delay)
{
    uint32_t start = get_ticks();
    while (get_ticks() - start < delay)
        continue;
}

FUNCTION bool waits_with_timeout(uint32_t rounds)
{
    while (!ready)
        if (--rounds == 0)
            return false;
    return true;
}

FUNCTION void works_counting_down(uint32_t rounds)
{
    for (volatile uint32_t i = rounds; i > 0; i--)
        continue;
}

FUNCTION uint32_t works_up_to_a_limit(void)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < limit; i++)
        total += i;
    return total;
}

FUNCTION uint32_t works_until_ready(uint32_t value)
{
    while (!ready)
        value = value * 5 + 1;
    return value;
}

FUNCTION void works_through_calls(void)
{
    while (next_random() != 0)
        continue;
}

FUNCTION const char *works_along_text(const char *text)
{
    while (*text != '\0')
        text++;
    return text;
}

FUNCTION void **works_along_list(void **node)
{
    while (*node != 0)
        node = *node;
    return node;
}

FUNCTION void works_sending(const char *text, uint32_t length)
{
    for (uint32_t i = 0; i < length && !ready; i++)
        UART_DATA = text[i];
}

FUNCTION void works_asleep(void)
{
    while (!ready)
        __asm__ volatile("wfi");
}

FUNCTION void works_no_more(void)
{
    for (;;)
        continue;
}
