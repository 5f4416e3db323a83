#include "filter.h"

volatile int port;

void Reset_Handler(void)
{
    for (;;)
        port = run();
}

void Default_Handler(void)
{
    for (;;)
        port = 0;
}

void NMI_Handler(void) __attribute__((weak, alias("Default_Handler")));
void HardFault_Handler(void) __attribute__((weak, alias("Default_Handler")));
void UART_IRQHandler(void) __attribute__((weak, alias("Default_Handler")));

void SysTick_Handler(void)
{
    port = scale(port);
}

#ifndef WITHOUT_VECTORS
__attribute__((used, section(".vectors"))) void (*const g_pfnVectors[])(void) = {
    (void (*)(void))0x20010000, Reset_Handler,          NMI_Handler,
    HardFault_Handler,          [15] = SysTick_Handler, UART_IRQHandler,
};
#endif
