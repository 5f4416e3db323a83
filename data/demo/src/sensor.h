/* The accelerometer: sampled at 8 kHz by an interrupt, and read in overlapping frames. */
#pragma once

#include "kernel.h"

#define SAMPLE_RATE_HZ 8000
#define FRAME_LENGTH 256

/* `reader` is notified whenever a frame is ready. */
void sensor_init(Thread *reader);
bool sensor_frame_ready(void);

/* Fills `frame` with FRAME_LENGTH samples, in g. */
void sensor_read_frame(float *frame);
