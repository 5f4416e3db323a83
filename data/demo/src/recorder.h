/* Keeps a compressed stretch of the waveform, for an engineer to fetch after an alarm. */
#pragma once

void recorder_append(const float *frame);
