#include "control.h"

#include "motor.h"

#define TARGET_RPM 2940.0F
#define RAMP_RPM_PER_STEP 12.0F
#define PROPORTIONAL_GAIN 0.004F
#define INTEGRAL_GAIN 0.0002F
#define STEPS_PER_READING 5
#define ENCODER_READINGS 48
#define PWM_PERIODS 64
#define PWM_FULL_SCALE 1000
#define TABLE_LENGTH 64
#define NEWTON_ROUNDS 16

/* With the rated torque as 1. */
#define MAX_TORQUE 2.0F
#define OVERLOAD_TORQUE 1.0F
#define RECOVERED_TORQUE 0.7F

volatile Motor motor;

static float current_for_torque[TABLE_LENGTH + 1];
static volatile uint16_t duties[PWM_PERIODS];
static float setpoint_rpm;
static float integral;
static uint32_t steps;

static inline float clamp_torque(float torque)
{
    if (torque > MAX_TORQUE)
        return MAX_TORQUE;
    return torque < 0 ? 0 : torque;
}

/* Inverts the iron's saturation curve, by Newton's method. It takes about 2 ms. */
__attribute__((noinline)) static void recalibrate_torque_table(void)
{
    float saturation = motor_saturation();

    for (int i = 0; i <= TABLE_LENGTH; i++) {
        float torque = MAX_TORQUE * i / TABLE_LENGTH;
        float current = torque;

        for (int round = 0; round < NEWTON_ROUNDS; round++)
            current -=
                (current * (1 - saturation * current) - torque) / (1 - 2 * saturation * current);
        current_for_torque[i] = current;
    }
}

__attribute__((noinline)) static float measure_speed(void)
{
    float sum = 0;

    for (int i = 0; i < ENCODER_READINGS; i++)
        sum += motor_encoder_rpm();
    return sum / ENCODER_READINGS;
}

static inline float regulate(float speed_rpm)
{
    if (setpoint_rpm < TARGET_RPM)
        setpoint_rpm += RAMP_RPM_PER_STEP;

    float error = setpoint_rpm - speed_rpm;
    integral = clamp_torque(integral + INTEGRAL_GAIN * error);
    return clamp_torque(integral + PROPORTIONAL_GAIN * error);
}

static inline void update_state(float torque)
{
    switch (motor.state) {
    case MOTOR_STARTING:
        if (setpoint_rpm >= TARGET_RPM)
            motor.state = MOTOR_RUNNING;
        break;
    case MOTOR_RUNNING:
        if (torque > OVERLOAD_TORQUE) {
            motor.state = MOTOR_OVERLOADED;
            /* The demo's deliberate mistake: this belongs in a thread, not in the loop. */
            recalibrate_torque_table();
        }
        break;
    case MOTOR_OVERLOADED:
        if (torque < RECOVERED_TORQUE)
            motor.state = MOTOR_RUNNING;
        break;
    }
}

static inline float look_up_current(float torque)
{
    float place = torque * (TABLE_LENGTH / MAX_TORQUE);
    int i = place < TABLE_LENGTH ? (int)place : TABLE_LENGTH - 1;

    return current_for_torque[i] +
           (place - i) * (current_for_torque[i + 1] - current_for_torque[i]);
}

/* Each period passes its rounding error on to the next. */
__attribute__((noinline)) static void plan_pwm(float current)
{
    float owed = 0;

    for (int i = 0; i < PWM_PERIODS; i++) {
        owed += current * (PWM_FULL_SCALE / (2 * MAX_TORQUE));

        uint16_t duty = owed;
        duties[i] = duty;
        owed -= duty;
    }
}

void control_init(void)
{
    recalibrate_torque_table();
}

float control_step(void)
{
    float speed_rpm = measure_speed();
    float torque = regulate(speed_rpm);

    if (++steps % STEPS_PER_READING == 0)
        motor.speed_rpm = speed_rpm;
    update_state(torque);

    float current = look_up_current(torque);
    plan_pwm(current);
    return current;
}
