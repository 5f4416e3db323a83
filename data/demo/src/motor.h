/* Stands in for the machine: a motor with a slight imbalance and a worn bearing. */
#pragma once

#include <stdint.h>

uint32_t motor_noise(void);

/* The next reading of the accelerometer on its housing. */
int32_t motor_acceleration(void);

/* Feeds it for one step of the speed loop. A heavy load comes on about every two seconds. */
void motor_drive(float current);
float motor_encoder_rpm(void);

/* A current gives a torque of current * (1 - saturation * current). */
float motor_saturation(void);
