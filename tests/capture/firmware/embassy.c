/* Two tasks and an executor, with the symbols that rustc gives embassy's. After each tick the tasks
 * spend 3 and 1 parts of time in code of their own and 1 each in a function that they share, and
 * then the executor waits in a WFE.
 *
 *   V0       symbols of the v0 mangling, which name the future; else legacy ones, which do not
 *   INLINES  the futures are inlined in the poll functions, so that no symbol names them
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)

#ifdef V0
#define POLL(future, hash)                                                                         \
    __asm__("_RNvMs1_NtCs1_16embassy_executor3rawINtB5_11TaskStorageNC" future "0E4poll")
#define FUTURE(path)
#else
#define POLL(future, hash)                                                                         \
    __asm__("_ZN16embassy_executor3raw20TaskStorage$LT$F$GT$4poll17h" hash "E")
#define FUTURE(path) __asm__("_ZN3app" path "28_$u7b$$u7b$closure$u7d$$u7d$17h4591b4bb0827ee46E")
#endif

#ifdef INLINES
#define FUTURE_CODE __attribute__((always_inline)) inline
#else
#define FUTURE_CODE __attribute__((noipa))
#endif

typedef void (*Entry)(void);
extern uint32_t _estack[];
void Reset_Handler(void);

void poll_sensor(void)
    POLL("NvNvCs2_3app13___sensor_task28___sensor_task_inner_function", "2261d7c0691c2970");
void poll_main(void) POLL("NvCs2_3app21_____embassy_main_task", "a34fe93a5ebd3460");
FUTURE_CODE void sensor_future(void) FUTURE("13__sensor_task28__sensor_task_inner_function");
FUTURE_CODE void main_future(void) FUTURE("21____embassy_main_task");

static volatile uint32_t sum, seed;
static volatile uint32_t running; /* for the simulator's truth alone: 1 is sensor, 2 is main */

/* Turns vary in length, so that samples cannot lock to them. */
__attribute__((always_inline)) static inline void spin(uint32_t parts)
{
    seed = seed * 1664525 + 1013904223;
    for (uint32_t i = parts * (300 + (seed >> 24)); i > 0; i--)
        sum += i;
}

__attribute__((noipa)) static void filter(void)
{
    spin(3);
}

__attribute__((noipa)) static void checksum(void)
{
    spin(1);
}

FUTURE_CODE void sensor_future(void)
{
    filter();
    checksum();
    sum++;
}

FUTURE_CODE void main_future(void)
{
    checksum();
    spin(1);
}

void poll_sensor(void)
{
    running = 1;
    sensor_future();
    running = 0;
}

void poll_main(void)
{
    running = 2;
    main_future();
    running = 0;
}

static void on_tick(void)
{
    SYST_RVR = 36000 + (seed >> 20);
}

void Reset_Handler(void)
{
    volatile Entry poll_fn[] = {poll_sensor, poll_main};
    on_tick();
    SYST_CSR = 7;
    for (;;) {
        for (int i = 0; i < 2; i++)
            poll_fn[i]();
        __asm__ volatile("wfe");
    }
}

__attribute__((section(".isr_vector"), used)) static const Entry vectors[16] = {
    (Entry)_estack, Reset_Handler, [15] = on_tick};
