/* Stands in for the machine: a motor with a slight imbalance and a worn bearing. */
#pragma once

#include <stdint.h>

uint32_t motor_noise(void);

/* The next reading of the accelerometer on its housing. */
int32_t motor_acceleration(void);
