/* Every variable has a first value, so that a test can read it from the ELF by a watch's layout. */
#include <stdbool.h>
#include <stdint.h>

enum state {
    IDLE,
    RUN = 5,
    FAULT = 200
};
typedef enum {
    REVERSE = -1,
    STOP,
    FORWARD
} Direction;
typedef volatile const uint16_t Reading;

struct __attribute__((packed)) frame {
    uint8_t tag;
    uint32_t length;
    uint32_t low : 5;
    int32_t across : 31;
    uint64_t wide : 40;
};

struct motor {
    int16_t speed;
    struct {
        float p, i;
    } gain;
    union {
        uint32_t raw;
        struct {
            unsigned on : 1;
            signed trim : 4;
            Direction turning : 2;
            unsigned : 3;
            unsigned count : 13;
        };
    };
    struct motor *next;
};

enum state state = FAULT;
Direction direction = REVERSE;
Reading reading = 40000;
bool armed = true;
char letter = 'x';
int64_t position = -5000000000;
double ratio = 0.25;
int8_t taps[4] = {1, -2, 3, -4};
uint16_t grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
uint16_t (*row)[3] = &grid[1];
uint8_t buffer[100] = {[99] = 9};
struct frame frame = {1, 0xAABBCCDD, 21, -123456789, 0xFEDCBA9876};
struct motor spare = {.speed = 77, .next = &spare};
struct motor motor = {-300,          {1.5f, 2.5f},  .on = 1, .trim = -3, .turning = REVERSE,
                      .count = 5000, .next = &spare};
struct motor *current = &motor;
int8_t *cursor = &taps[1];
void *anything = &motor;
_Complex float wave = 1;
static volatile int count = 11;
static int folded = 3;
int dropped = 4;

extern volatile uint32_t uart_data; /* the linker places it */
extern int16_t undescribed;         /* from a unit without DWARF */
int other(void);

__attribute__((noinline)) int tick(int argument)
{
    static volatile uint8_t calls = 33;
    volatile int scratch = argument;
    return calls++ + scratch;
}

void start(void)
{
    static const volatile void *const all[] = {
        &state, &direction, &reading, &armed, &letter, &position, &ratio, &row,        &buffer,
        &frame, &current,   &cursor,  &wave,  &count,  &anything, &motor, &undescribed};
    __asm__ volatile("" : : "r"(all) : "memory");
    uart_data = tick(folded) + other();
}
