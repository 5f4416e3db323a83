/* Speaks RTT and the nRF Profiler's protocol, with an Event Manager's habits. It needs a 16 MHz
 * core. In each period it submits a button event, waits, processes it, and logs an instant.
 *
 *   PERIOD_US   the period; the event waits for a twentieth of it, and is processed for two fifths
 *   COMMAND_US  how often it takes a command
 *   DATA_BYTES  the size of the events' buffer
 *   PERIODS     logs only so many after each start command, so that no reader can be too slow
 *   OLD_SDK     the early names and label, four bytes for each number, and an unstated 32768 Hz
 *   TEXT_ONLY   has no profiler
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define AIRCR REGISTER(0xE000ED0C)
#define DEMCR REGISTER(0xE000EDFC)
#define DWT_CTRL REGISTER(0xE0001000)
#define DWT_CYCCNT REGISTER(0xE0001004)
#define CYCLES_PER_US 16

#ifndef PERIOD_US
#define PERIOD_US 20000
#endif
#ifndef COMMAND_US
#define COMMAND_US 50000
#endif
#ifndef DATA_BYTES
#define DATA_BYTES 16001 /* room for a busy host to be late */
#endif
#ifndef PERIODS
#define PERIODS UINT32_MAX
#endif
#define LATE_TYPE_FROM 10 /* periods after the start command */

#ifdef OLD_SDK
#define PROFILER "Nordic profiler "
#define ADDRESS "mem_address"
#define WIDTH(size) 4
#else
#define PROFILER "Nordic nrf_profiler "
#define ADDRESS "_em_mem_address_"
#define WIDTH(size) (size)
#endif

typedef struct {
    const char *name;
    volatile uint8_t *buffer;
    uint32_t size, write, read, flags;
} Ring;

enum {
    TEXT,
    DATA,
    INFO,
    COMMANDS = 1
};
enum {
    FATAL,
    BUTTON,
    START,
    END,
    BEAT,
    LATE
};
enum {
    IDLE = 1,
    ACTIVE,
    STOPPED,
    OVERFLOWED
};

/* The block straddles a kilobyte boundary, and no buffer is aligned or a power of two long. */
__attribute__((aligned(1024))) static struct {
    char decoy[1016];
    struct {
        char id[16];
        uint32_t up_count, down_count;
        Ring up[3], down[3];
    } block;
    uint8_t odd, text[301], data[DATA_BYTES], info[101], commands[3];
} volatile ram;
__asm__(".global _SEGGER_RTT\n.set _SEGGER_RTT, ram + 1016\n.type _SEGGER_RTT, %object");

volatile uint32_t state;
static uint32_t active_periods, first_period, command_cycles;

typedef void (*Handler)(void);
extern uint32_t _estack[], _sbss[], _ebss[];
void Reset_Handler(void);

static uint32_t length_of(const volatile char *text)
{
    uint32_t length = 0;
    while (text[length] != '\0')
        length++;
    return length;
}

/* All or nothing. */
static int put(int channel, const void *bytes, uint32_t size)
{
    volatile Ring *ring = &ram.block.up[channel];
    uint32_t at = ring->write;
    if ((ring->read + ring->size - at - 1) % ring->size < size)
        return 0;
    for (uint32_t i = 0; i < size; i++, at = (at + 1) % ring->size)
        ring->buffer[at] = ((const uint8_t *)bytes)[i];
    ring->write = at;
    return 1;
}

static void print(const char *text, uint32_t number)
{
    char line[40];
    uint32_t size = 0;
    while (*text != '\0')
        line[size++] = *text++;
    for (uint32_t unit = 10000; unit > 0; unit /= 10)
        line[size++] = (char)('0' + number / unit % 10);
    line[size++] = '\r';
    line[size++] = '\n';
    put(TEXT, line, size);
}

static uint32_t stamp(void)
{
    uint32_t cycles = DWT_CYCCNT;
#ifdef OLD_SDK
    return cycles / 15625 * 32 + cycles % 15625 * 32 / 15625;
#else
    return cycles - 1200000 * CYCLES_PER_US; /* so that it soon wraps */
#endif
}

typedef struct {
    uint8_t bytes[32];
    uint32_t size;
} Event;

static void add(Event *event, uint32_t value, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++)
        event->bytes[event->size++] = value >> 8 * i;
}

static void begin(Event *event, uint32_t type)
{
    event->size = 0;
    add(event, type, 1);
    add(event, stamp(), 4);
}

static void send(Event *event)
{
    if (state != ACTIVE || active_periods - first_period >= PERIODS ||
        put(DATA, event->bytes, event->size))
        return;
    state = OVERFLOWED;
    begin(event, FATAL);
    while (!put(DATA, event->bytes, event->size))
        __asm__ volatile("wfi");
    for (uint32_t from = DWT_CYCCNT; DWT_CYCCNT - from < 200000 * CYCLES_PER_US;)
        __asm__ volatile("wfi");
    AIRCR = 0x05FA0004;
}

static void send_number(uint32_t type, uint32_t value, uint32_t size)
{
    Event event;
    begin(&event, type);
    add(&event, value, size);
    send(&event);
}

static void describe(const char *line)
{
    while (!put(INFO, line, length_of(line)))
        __asm__ volatile("wfi");
}

static void describe_all(void)
{
#ifndef OLD_SDK
    describe("<ev_info_start>\n");
    describe("_nrf_profiler_fatal_error_event_,0\n");
#endif
    describe("button,1,u32,s16,s,u32," ADDRESS ",level,who,number\n");
    describe("event_processing_start,2,u32," ADDRESS "\n");
    describe("event_processing_end,3,u32," ADDRESS "\n");
    describe("heart beat,4,u8,low byte\n");
    if (active_periods >= LATE_TYPE_FROM)
        describe("late,5,s32,value\n");
#ifndef OLD_SDK
    describe("<ev_info_stop>\n");
    describe("<sys_config_start>\nsys_clock_hw_cycles_per_sec,16000000\n<sys_config_stop>\n");
#endif
    describe("\n");
}

static void take_command(void)
{
    volatile Ring *ring = &ram.block.down[COMMANDS];
    if (DWT_CYCCNT - command_cycles < COMMAND_US * CYCLES_PER_US)
        return;
    command_cycles = DWT_CYCCNT;
    if (ring->read == ring->write)
        return;
    uint8_t command = ring->buffer[ring->read];
    ring->read = (ring->read + 1) % ring->size;
    if (command == 1) {
        state = ACTIVE;
        first_period = active_periods;
    } else if (command == 2) {
        state = STOPPED;
    } else if (command == 3) {
        describe_all();
    } else {
        __builtin_trap();
    }
}

/* Reading the counter is slow to simulate, so it is done only now and then. */
#define SPIN(us)                                                                                   \
    for (uint32_t from = DWT_CYCCNT; DWT_CYCCNT - from < (us)*CYCLES_PER_US;)                      \
        for (int i = 0; i < 40; i++)                                                               \
    __asm__ volatile("nop")

__attribute__((noipa)) static void dawdle(void)
{
    SPIN(PERIOD_US / 20);
}

__attribute__((noipa)) static void handle_button(void)
{
    SPIN(PERIOD_US * 2 / 5);
}

static void run_period(uint32_t number)
{
    uint32_t address = 0x20008000 + number % 2 * 16;
    Event event;
    begin(&event, BUTTON);
    add(&event, address, 4);
    add(&event, -2, WIDTH(2));
    add(&event, 2 | 'o' << 8 | 'k' << 16, 3);
    add(&event, number, 4);
    send(&event);
    dawdle();
    send_number(START, address, 4);
    handle_button();
    send_number(END, address, 4);

    send_number(START, 0x20009000, 4); /* of an event that is not profiled */
    send_number(END, 0x20009000, 4);
    send_number(BEAT, number & 0xFF, WIDTH(1));
    if (state == ACTIVE && ++active_periods == LATE_TYPE_FROM)
        send_number(LATE, -100000, 4);
    if (number % (100000 / PERIOD_US) == 0)
        print("\033[1;32mperiod\033[0m ", number);
}

static void set_ring(volatile Ring *ring, const char *name, volatile uint8_t *buffer, uint32_t size)
{
    ring->name = name;
    ring->buffer = buffer;
    ring->size = size;
}

static void set_up(void)
{
    for (volatile uint32_t *word = _sbss; word < _ebss; word++)
        *word = 0;
    DEMCR |= 1 << 24;
    DWT_CTRL |= 1;
    ram.block.up_count = ram.block.down_count = 3;
    set_ring(&ram.block.up[TEXT], "Terminal", ram.text, sizeof ram.text);
#ifndef TEXT_ONLY
    set_ring(&ram.block.up[DATA], PROFILER "data", ram.data, sizeof ram.data);
    set_ring(&ram.block.up[INFO], PROFILER "info", ram.info, sizeof ram.info);
    set_ring(&ram.block.down[COMMANDS], PROFILER "command", ram.commands, sizeof ram.commands);
#endif
    for (int i = 9; i >= 0; i--)
        ram.block.id[i] = "SEGGER RTT"[i];
    for (int i = 0; i < 6; i++) /* which a scan must pass over */
        ram.decoy[i] = "SEGGER"[i];
    state = IDLE;
    SYST_RVR = 7993;
    SYST_CSR = 7;
}

static void on_tick(void)
{
}

__attribute__((section(".isr_vector"), used)) static const Handler vectors[16] = {
    (Handler)_estack, Reset_Handler, [15] = on_tick};

void Reset_Handler(void)
{
    set_up();
    print("boot ", 0);
    for (uint32_t number = 0;; number++) {
        uint32_t began = DWT_CYCCNT;
        run_period(number);
        take_command();
        while (DWT_CYCCNT - began < PERIOD_US * CYCLES_PER_US)
            __asm__ volatile("wfi");
    }
}
