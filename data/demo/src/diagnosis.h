/* Turns frames of vibration into the figures that the plant's controller reads. */
#pragma once

#include <stdint.h>

/* These are also the Modbus input registers. */
enum {
    FIGURE_LEVEL_MG,
    FIGURE_KURTOSIS_X100,
    FIGURE_IMBALANCE_MG,
    FIGURE_HARMONICS_PERCENT,
    FIGURE_SHAFT_RPM,
    FIGURE_BEARING_HZ,
    FIGURE_COUNT,
};

extern uint16_t figures[FIGURE_COUNT];

void diagnosis_init(void);
void diagnose_level(const float *frame);
void diagnose_imbalance(const float *frame);
void diagnose_speed(const float *frame);
void diagnose_bearing(const float *frame);
