/* Filters and statistics on blocks of samples. */
#pragma once

#define PI 3.14159265F
#define FIR_TAPS 63

typedef struct {
    float b0, b1, b2, a1, a2;
    float z1, z2;
} Biquad;

/* Good to four places, for angles from -PI to PI. */
static inline float cosine(float angle)
{
    float square = angle * angle;
    float sum = 1;

    for (int n = 12; n > 0; n -= 2)
        sum = 1 - sum * square / (n * (n - 1));
    return sum;
}

/* `cutoff` is a fraction of the sample rate, at most 1 / (FIR_TAPS - 1). */
void fir_design(float *taps, float cutoff);

/* Writes length - FIR_TAPS + 1 samples. */
void fir_filter(const float *taps, const float *input, float *output, int length);

void biquad_filter(Biquad *section, float *samples, int length);
void envelope_follow(float *samples, int length);
void autocorrelate(const float *samples, int length, float *result, int lags);
float goertzel_power(const float *samples, int length, float frequency);
float rms(const float *samples, int length);
float kurtosis(const float *samples, int length);
