#include "diagnosis.h"

#include "bytes.h"
#include "dsp.h"
#include "fft.h"
#include "sensor.h"

#define LOW_PASS_HZ 120.0F
#ifndef HARMONICS
#define HARMONICS 24
#endif
#define SHORTEST_LAG 24
#define LONGEST_LAG 88

uint16_t figures[FIGURE_COUNT];

static float low_pass[FIR_TAPS];
static float scratch[FRAME_LENGTH];
static float envelope[FRAME_LENGTH];
static Complex bins[FFT_LENGTH];
static float spectrum[FFT_LENGTH / 2];
static float shaft_hz = 50;

/* Fourth-order Butterworth, from 2 kHz up: where the housing rings after an impact. */
static Biquad high_pass[] = {
    {.b0 = 0.25989F, .b1 = -0.51978F, .b2 = 0.25989F, .a2 = 0.03957F},
    {.b0 = 0.36162F, .b1 = -0.72323F, .b2 = 0.36162F, .a2 = 0.44646F},
};

static inline int find_peak(const float *values, int first, int end)
{
    int peak = first;

    for (int i = first + 1; i < end; i++) {
        if (values[i] > values[peak])
            peak = i;
    }
    return peak;
}

void diagnosis_init(void)
{
    fir_design(low_pass, LOW_PASS_HZ / SAMPLE_RATE_HZ);
    fft_init();
}

void diagnose_level(const float *frame)
{
    figures[FIGURE_LEVEL_MG] = 1000 * rms(frame, FRAME_LENGTH);
    figures[FIGURE_KURTOSIS_X100] = 100 * kurtosis(frame, FRAME_LENGTH);
}

/* Imbalance shakes the motor once a turn. Looseness adds harmonics. */
void diagnose_imbalance(const float *frame)
{
    float total = 0;
    float harmonics = 0;

    fir_filter(low_pass, frame, scratch, FRAME_LENGTH);
    figures[FIGURE_IMBALANCE_MG] = 1000 * rms(scratch, FRAME_LENGTH - FIR_TAPS + 1);

    for (int order = 1; order <= HARMONICS; order++) {
        float power = goertzel_power(frame, FRAME_LENGTH, order * shaft_hz / SAMPLE_RATE_HZ);

        total += power;
        if (order > 1)
            harmonics += power;
    }
    figures[FIGURE_HARMONICS_PERCENT] = total > 0 ? 100 * harmonics / total : 0;
}

void diagnose_speed(const float *frame)
{
    fft_load(bins, frame, FRAME_LENGTH);
    fft_transform(bins);
    fft_average(bins, spectrum);

    shaft_hz = (float)find_peak(spectrum, 2, 20) * SAMPLE_RATE_HZ / FFT_LENGTH;
    figures[FIGURE_SHAFT_RPM] = 60 * shaft_hz;
}

/* A damaged race is struck at a steady rate, which shows as the period of the ringing. */
void diagnose_bearing(const float *frame)
{
    memcpy(envelope, frame, sizeof envelope);
    biquad_filter(&high_pass[0], envelope, FRAME_LENGTH);
    biquad_filter(&high_pass[1], envelope, FRAME_LENGTH);
    envelope_follow(envelope, FRAME_LENGTH);
    autocorrelate(envelope, FRAME_LENGTH, scratch, LONGEST_LAG);
    figures[FIGURE_BEARING_HZ] = SAMPLE_RATE_HZ / find_peak(scratch, SHORTEST_LAG, LONGEST_LAG);
}
