/* Writes variables of every kind, each from the number of the turn, about once a millisecond.
 *
 *   PAUSE=N  how long to wait between two writes
 *   SLEEPS   sleeps between turns
 *   CACHES   turns the data cache on
 */
#include <stdbool.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define CCR REGISTER(0xE000ED14)
#define CCR_DC (1 << 16)

#ifndef PAUSE
#define PAUSE 120
#endif

typedef void (*Handler)(void);
extern uint32_t _estack[];
void Reset_Handler(void);

enum state {
    IDLE,
    RUN = 5,
    BRAKE = -2
};

struct motor {
    uint8_t pad;
    int8_t trim;
    int16_t current;
    float speed;
    struct {
        unsigned low : 3;
        int middle : 7;
    } flags;
};

/* On a page of their own, since the emulator is slow to write beside code. */
__attribute__((aligned(4096))) static volatile uint32_t sum;
volatile uint32_t turn, taps[8], still, by_dma, in_parts, flood;
volatile enum state state;
volatile struct motor motor, spare;
volatile struct motor *volatile current;
volatile uint32_t *volatile wild;
volatile bool odd;
volatile uint64_t wide, racing, flickering, low_only;
volatile struct __attribute__((packed, aligned(4))) {
    uint8_t pad[3];
    uint16_t across;
} packed;

static inline __attribute__((always_inline)) void spin(uint32_t times)
{
    for (uint32_t i = 0; i < times; i++)
        sum += 3;
}

/* Both words of each are always the same. */
__attribute__((noipa)) static void race(void)
{
    for (uint32_t i = 0; i < 20; i++) {
        flood++;
        flickering = ~flickering;
        spin(flood % 7);
    }
    racing += 0x100000001;
}

__attribute__((noipa)) static void running(void)
{
    spin(PAUSE);
}

__attribute__((noipa)) static void resting(void)
{
    spin(PAUSE);
}

static void pause(void)
{
    race();
    (state == RUN ? running : resting)();
}

static void take_turn(uint32_t n)
{
    turn = n;
    pause();
    if (n % 50 == 0)
        state = n % 150 == 0 ? IDLE : n % 150 == 50 ? RUN : BRAKE;
    motor.current = (int16_t)-n;
    pause();
    motor.speed = (float)n / 4;
    pause();
    motor.flags.middle = (int)(n % 128) - 64;
    odd = n % 2;
    pause();
    wide = 0xFFFFFFFFFFFF0000 / 0xFFFF * n;
    pause();
    *(volatile uint32_t *)&low_only = n;
    for (int i = 0; i < 8; i++)
        taps[i] = 8 * n + i;
    for (int i = 0; i < 4; i++)
        ((volatile uint8_t *)&in_parts)[i] = 7;
    packed.across = n / 64 * 0x101;
    current = n / 100 % 3 == 0 ? &motor : n / 100 % 3 == 1 ? &spare : 0;
    wild = (volatile uint32_t *)(n / 100 % 2 ? 0x40004404 : 0x30000000);
}

static void on_tick(void)
{
}

__attribute__((section(".isr_vector"), used)) static const Handler vectors[16] = {
    (Handler)_estack, Reset_Handler, [15] = on_tick};

void Reset_Handler(void)
{
    still = 42;
    racing = flickering = 0;
    low_only = 1ULL << 40;
    spare.current = 12345;
#ifdef CACHES
    CCR |= CCR_DC;
#endif
#ifdef SLEEPS
    SYST_RVR = 31990;
    SYST_CSR = 7;
#endif
    for (uint32_t n = 1;; n++) {
        take_turn(n);
#ifdef SLEEPS
        __asm__ volatile("wfi; isb");
#endif
    }
}
