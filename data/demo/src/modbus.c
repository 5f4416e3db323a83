#include "modbus.h"

#include "board.h"
#include "bytes.h"
#include "diagnosis.h"
#include "motor.h"

#define OWN_ADDRESS 0x11
#define READ_INPUT_REGISTERS 0x04
#define ILLEGAL_REQUEST 0x80
#define RING_LENGTH 1024

typedef enum {
    AWAIT_START,
    AWAIT_HIGH_DIGIT,
    AWAIT_LOW_DIGIT,
} ParserState;

/* Stands in for the bus: requests for this device and for others, and one damaged on the way. */
static const char traffic[] = ":110400000006E5\r\n:0A0300100002E1\r\n:110400040002E5\r\n"
                              ":0B0600010003EB\r\n:1104000?0001E8\r\n:110400200001CA\r\n";

static char ring[RING_LENGTH];
static volatile uint32_t received;
static uint32_t parsed;
static Thread *server_thread;

static ParserState state;
static uint8_t request[16];
static unsigned request_length;
static volatile char transmit_register;

void modbus_init(Thread *server)
{
    server_thread = server;
}

void USART2_IRQHandler(void)
{
    uint32_t at = received;

    for (uint32_t waiting = 64 + motor_noise() % 128; waiting > 0; waiting--) {
        ring[at % RING_LENGTH] = traffic[at % (sizeof traffic - 1)];
        at++;
    }
    received = at;
    thread_notify(server_thread);
}

static inline int digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    return c >= 'A' && c <= 'F' ? c - 'A' + 10 : -1;
}

static inline uint8_t checksum(const uint8_t *bytes, unsigned length)
{
    uint8_t sum = 0;

    for (unsigned i = 0; i < length; i++)
        sum += bytes[i];
    return -sum;
}

__attribute__((noinline)) static void modbus_send(uint8_t *reply, unsigned length)
{
    reply[length] = checksum(reply, length);
    transmit_register = ':';
    for (unsigned i = 0; i <= length; i++) {
        transmit_register = "0123456789ABCDEF"[reply[i] >> 4];
        transmit_register = "0123456789ABCDEF"[reply[i] & 15];
    }
    transmit_register = '\r';
    transmit_register = '\n';
}

__attribute__((noinline)) static void modbus_answer(void)
{
    uint8_t reply[4 + 2 * FIGURE_COUNT];
    unsigned first = request[2] << 8 | request[3];
    unsigned count = request[4] << 8 | request[5];
    unsigned length = 0;

    if (request_length != 7 || checksum(request, 7) != 0 || request[0] != OWN_ADDRESS)
        return;

    reply[length++] = OWN_ADDRESS;
    if (request[1] != READ_INPUT_REGISTERS || first + count > FIGURE_COUNT) {
        reply[length++] = request[1] | ILLEGAL_REQUEST;
        reply[length++] = request[1] != READ_INPUT_REGISTERS ? 1 : 2; /* function, or address */
    } else {
        uint16_t values[FIGURE_COUNT];

        memcpy(values, figures, sizeof values);
        reply[length++] = request[1];
        reply[length++] = 2 * count;
        for (unsigned i = first; i < first + count; i++) {
            reply[length++] = values[i] >> 8;
            reply[length++] = values[i];
        }
    }
    modbus_send(reply, length);
}

/* A colon starts a request whatever came before, which is how the parser recovers from noise. */
__attribute__((noinline)) static void modbus_parse(char c)
{
    int digit = digit_value(c);

    if (c == ':') {
        request_length = 0;
        state = AWAIT_HIGH_DIGIT;
    } else if (state == AWAIT_HIGH_DIGIT && c == '\r') {
        modbus_answer();
        state = AWAIT_START;
    } else if (digit < 0 || request_length == sizeof request) {
        state = AWAIT_START;
    } else if (state == AWAIT_HIGH_DIGIT) {
        request[request_length] = digit << 4;
        state = AWAIT_LOW_DIGIT;
    } else if (state == AWAIT_LOW_DIGIT) {
        request[request_length++] |= digit;
        state = AWAIT_HIGH_DIGIT;
    }
}

void modbus_poll(void)
{
    while (parsed != received)
        modbus_parse(ring[parsed++ % RING_LENGTH]);
}
