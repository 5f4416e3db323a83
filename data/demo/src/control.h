/* The speed loop, which runs 250 times a second. */
#pragma once

typedef enum {
    MOTOR_STARTING,
    MOTOR_RUNNING,
    MOTOR_OVERLOADED,
} MotorState;

typedef struct {
    MotorState state;
    float speed_rpm;
} Motor;

extern volatile Motor motor;

void control_init(void);

/* Returns the current that the motor needs now, with its rated one as 1. */
float control_step(void);
