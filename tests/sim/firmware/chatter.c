/* Never sleeps, uses the cycle counter, and prints on ITM port 0 whenever a debugger enables it.
 * Writing 1 to the first word of RAM makes it switch on a clock of its own. */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define ITM_PORT0 0xE0000000
#define ITM_TER 0xE0000E00
#define DWT_CTRL 0xE0001000
#define DEMCR 0xE000EDFC
#define RCC_AHB1ENR 0x40023830
#define MAILBOX 0x20000000

extern uint32_t _estack[];
void Reset_Handler(void);

static void print(const char *text)
{
    for (; *text != '\0'; text++) {
        while (REGISTER(ITM_PORT0) == 0)
            continue;
        *(volatile char *)ITM_PORT0 = *text;
    }
}

void Reset_Handler(void)
{
    REGISTER(DEMCR) |= 1 << 24;
    REGISTER(DWT_CTRL) |= 1;
    for (;;) {
        if (REGISTER(ITM_TER) & 1)
            print("hello from the board\n");
        if (REGISTER(MAILBOX) == 1) {
            REGISTER(RCC_AHB1ENR) |= 1;
            REGISTER(MAILBOX) = 2;
        }
        for (int i = 0; i < 100000; i++)
            __asm__ volatile("nop");
    }
}

__attribute__((section(".isr_vector"), used)) static void *const vectors[] = {_estack,
                                                                              Reset_Handler};
