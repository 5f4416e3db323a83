/* Writes debug registers once it has been sampled for a while, and so before the recording ends.
 *
 *   BEFORE   statements to run at the start
 *   MIDWAY   statements to run then
 *   POLLED   TRCENA, and not PCSAMPLENA, is the sign of being sampled
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define DEMCR REGISTER(0xE000EDFC)
#define DWT_CTRL REGISTER(0xE0001000)
#define ITM_TER REGISTER(0xE0000E00)
#define ITM_TCR REGISTER(0xE0000E80)
#define ITM_LAR REGISTER(0xE0000FB0)
#define TPIU_ACPR REGISTER(0xE0040010)
#define TPIU_SPPR REGISTER(0xE00400F0)
#define TPIU_FFCR REGISTER(0xE0040304)
#define DBGMCU_CR REGISTER(0xE0042004)
#define RCC_AHB1ENR REGISTER(0x40023830)
#define GPIOB_MODER REGISTER(0x40020400)
#define GPIOB_OSPEEDR REGISTER(0x40020408)
#define GPIOB_AFRL REGISTER(0x40020420)

#ifdef POLLED
#define SAMPLED (DEMCR & 1 << 24 && DBGMCU_CR & 1)
#else
#define SAMPLED (DWT_CTRL & 1 << 12)
#endif

extern uint32_t _estack[];
void Reset_Handler(void);

static void spin(void)
{
    for (int i = 0; i < 5000; i++)
        __asm__ volatile("nop");
}

void Reset_Handler(void)
{
#ifdef BEFORE
    BEFORE;
#endif
    while (!SAMPLED)
        spin();
    spin();
#ifdef MIDWAY
    MIDWAY;
#endif
    for (;;)
        spin();
}

__attribute__((section(".isr_vector"), used)) static void *const vectors[] = {_estack,
                                                                              Reset_Handler};
