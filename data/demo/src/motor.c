#include "motor.h"

/* Phase steps for one sample, with a whole turn as 2^32. */
#define SHAFT_STEP 26306675U   /* 49 Hz */
#define BEARING_STEP 94489280U /* 176 Hz: the balls pass a pit in the outer race */

static uint32_t noise_state = 0x2545F491;
static uint32_t shaft_phase;
static uint32_t bearing_phase;
static int32_t ringing;

uint32_t motor_noise(void)
{
    uint32_t x = noise_state;

    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    noise_state = x;
    return x >> 8;
}

/* Two parabolas, which stay within 6 % of a sine. */
static inline int32_t rough_sine(uint32_t phase)
{
    int32_t x = (int32_t)phase >> 16;

    return x * (32768 - (x < 0 ? -x : x)) >> 13;
}

int32_t motor_acceleration(void)
{
    shaft_phase += SHAFT_STEP;
    bearing_phase += BEARING_STEP;
    ringing = bearing_phase < BEARING_STEP ? 6000 : -ringing * 3 / 4;
    return rough_sine(shaft_phase) / 4 + rough_sine(2 * shaft_phase) / 16 + ringing +
           (int32_t)(motor_noise() % 1024) - 512;
}
