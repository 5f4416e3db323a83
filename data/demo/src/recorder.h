/* Keeps a compressed stretch of the waveform, for an engineer to fetch after an alarm. */
#pragma once

/* Keeps the last few frames as they are. */
void recorder_remember(const float *frame);
void recorder_append(const float *frame);
