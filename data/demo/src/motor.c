#include "motor.h"

/* Phase steps for one sample, with a whole turn as 2^32. */
#define SHAFT_STEP 26306675U   /* 49 Hz */
#define BEARING_STEP 94489280U /* 176 Hz: the balls pass a pit in the outer race */

#define LOAD_PERIOD_STEPS 499
#define LIGHT_LOAD_STEPS 400
#define LIGHT_LOAD 0.4F
#define HEAVY_LOAD 1.2F
#define RPM_PER_TORQUE_STEP 30.0F
#define COLD_SATURATION 0.08F
#define SATURATION_PER_LOAD 0.01F

static uint32_t noise_state = 0x2545F491;
static uint32_t shaft_phase;
static uint32_t bearing_phase;
static int32_t ringing;
static uint32_t load_phase;
static uint32_t encoder_jitter;
static float shaft_rpm;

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

static inline float load(void)
{
    return load_phase < LIGHT_LOAD_STEPS ? LIGHT_LOAD : HEAVY_LOAD;
}

float motor_saturation(void)
{
    return COLD_SATURATION + SATURATION_PER_LOAD * load();
}

void motor_drive(float current)
{
    float torque = current * (1 - motor_saturation() * current);

    shaft_rpm += RPM_PER_TORQUE_STEP * (torque - load());
    if (shaft_rpm < 0)
        shaft_rpm = 0;
    load_phase = (load_phase + 1) % LOAD_PERIOD_STEPS;
}

float motor_encoder_rpm(void)
{
    encoder_jitter = encoder_jitter * 1664525 + 1013904223;
    return shaft_rpm + (float)((int32_t)encoder_jitter >> 26);
}
