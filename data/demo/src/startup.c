/* The vector table, and what runs before main(). */
#include "board.h"

#define SCB_CPACR (*(volatile uint32_t *)0xE000ED88)
#define FIRST_IRQ 16
#define STACK_WORDS 256
#define STACK_FILL 0xA5A5A5A5U

/* CubeMX's name for the size of the main stack, which debuggers know. */
__asm__(".global _Min_Stack_Size\n.set _Min_Stack_Size, 4 * 256");

/* From the linker script. */
extern uint32_t _sidata[], _sdata[], _edata[], _sbss[], _ebss[], _estack[];

int main(void);

void Reset_Handler(void)
{
    const uint32_t *from = _sidata;
    uint32_t *sp;

    __asm__ volatile("mov %0, sp" : "=r"(sp));
    for (volatile uint32_t *to = (uint32_t *)((uintptr_t)_estack - 4 * STACK_WORDS); to < sp; to++)
        *to = STACK_FILL;
    SCB_CPACR |= 0xFU << 20; /* switch the FPU on */
    for (uint32_t *to = _sdata; to < _edata; to++)
        *to = *from++;
    for (uint32_t *to = _sbss; to < _ebss; to++)
        *to = 0;
    main();
}

static void Fault_Handler(void)
{
    for (;;)
        continue;
}

typedef union {
    uint32_t *stack;
    void (*handler)(void);
} Vector;

__attribute__((section(".isr_vector"), used)) static const Vector vectors[] = {
    [0] = {.stack = _estack},
    [1] = {.handler = Reset_Handler},
    [2] = {.handler = Fault_Handler},
    [3] = {.handler = Fault_Handler},
    [14] = {.handler = PendSV_Handler},
    [15] = {.handler = SysTick_Handler},
    [FIRST_IRQ + RTC_WKUP_IRQn] = {.handler = RTC_WKUP_IRQHandler},
    [FIRST_IRQ + ADC_IRQn] = {.handler = ADC_IRQHandler},
    [FIRST_IRQ + USART2_IRQn] = {.handler = USART2_IRQHandler},
};
