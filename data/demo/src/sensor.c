#include "sensor.h"

#include "board.h"
#include "control.h"
#include "motor.h"

#define FIFO_DEPTH 32
#define RING_LENGTH 1024
#define FRAME_STEP 249
#define G_PER_COUNT (1.0F / 8192)

static int16_t ring[RING_LENGTH];
static volatile uint32_t written;
static uint32_t consumed;
static int32_t offset_q8;
static Thread *frame_reader;

static inline int16_t saturate(int32_t value)
{
    if (value > INT16_MAX)
        return INT16_MAX;
    return value < INT16_MIN ? INT16_MIN : value;
}

/* Gravity and the sensor's own drift are a slow offset. */
static inline int32_t remove_offset(int32_t sample)
{
    offset_q8 += sample - offset_q8 / 256;
    return sample - offset_q8 / 256;
}

void sensor_init(Thread *reader)
{
    frame_reader = reader;
}

void ADC_IRQHandler(void)
{
    uint32_t at = written;

    for (int i = 0; i < FIFO_DEPTH; i++) {
        ring[at++ % RING_LENGTH] = saturate(remove_offset(motor_acceleration()));
        /* The demo board has no real-time clock, so the count of samples raises its interrupt. */
        if (at % SAMPLE_RATE_HZ == (SAMPLE_RATE_HZ + FIFO_DEPTH) / 2)
            irq_raise(RTC_WKUP_IRQn);
    }
    written = at;
    motor_drive(control_step());
    if (sensor_frame_ready())
        thread_notify(frame_reader);
}

bool sensor_frame_ready(void)
{
    return written - consumed >= FRAME_LENGTH;
}

void sensor_read_frame(float *frame)
{
    /* After an overrun, the newest samples matter more than the lost ones. */
    if (written - consumed > RING_LENGTH - FRAME_LENGTH)
        consumed = written - FRAME_LENGTH;
    for (uint32_t i = 0; i < FRAME_LENGTH; i++)
        frame[i] = ring[(consumed + i) % RING_LENGTH] * G_PER_COUNT;
    consumed += FRAME_STEP;
}
