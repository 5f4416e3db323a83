#include "dsp.h"

#define ENVELOPE_DECAY 0.92F

static inline float absolute(float x)
{
    return __builtin_fabsf(x);
}

static inline float dot_product(const float *a, const float *b, int length)
{
    float sum = 0;

    for (int i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

/* A sinc under a Hamming window, scaled to a gain of one. */
void fir_design(float *taps, float cutoff)
{
    const int middle = FIR_TAPS / 2;
    float gain = 0;

    for (int i = 0; i < FIR_TAPS; i++) {
        float angle = 2 * PI * cutoff * absolute(i - middle);
        float sinc = i == middle ? 1 : cosine(angle - PI / 2) / angle;

        taps[i] = sinc * (0.54F + 0.46F * cosine(PI * (i - middle) / middle));
        gain += taps[i];
    }
    for (int i = 0; i < FIR_TAPS; i++)
        taps[i] /= gain;
}

void fir_filter(const float *taps, const float *input, float *output, int length)
{
    for (int n = 0; n + FIR_TAPS <= length; n++) {
        float sum = 0;

        for (int k = 0; k < FIR_TAPS; k++)
            sum += taps[k] * input[n + k];
        output[n] = sum;
    }
}

/* Transposed direct form II, which loses the least precision in floating point. */
void biquad_filter(Biquad *section, float *samples, int length)
{
    Biquad s = *section;

    for (int i = 0; i < length; i++) {
        float in = samples[i];
        float out = s.b0 * in + s.z1;

        s.z1 = s.b1 * in - s.a1 * out + s.z2;
        s.z2 = s.b2 * in - s.a2 * out;
        samples[i] = out;
    }
    section->z1 = s.z1;
    section->z2 = s.z2;
}

void envelope_follow(float *samples, int length)
{
    float level = 0;

    for (int i = 0; i < length; i++) {
        level *= ENVELOPE_DECAY;
        if (absolute(samples[i]) > level)
            level = absolute(samples[i]);
        samples[i] = level;
    }
}

void autocorrelate(const float *samples, int length, float *result, int lags)
{
    for (int lag = 0; lag < lags; lag++)
        result[lag] = dot_product(samples, samples + lag, length - lag) / (length - lag);
}

/* One bin of a Fourier transform, at any fraction of the sample rate up to a half. */
float goertzel_power(const float *samples, int length, float frequency)
{
    float coefficient = 2 * cosine(2 * PI * frequency);
    float last = 0;
    float before_last = 0;

    for (int i = 0; i < length; i++) {
        float next = samples[i] + coefficient * last - before_last;

        before_last = last;
        last = next;
    }
    return last * last + before_last * before_last - coefficient * last * before_last;
}

float rms(const float *samples, int length)
{
    return __builtin_sqrtf(dot_product(samples, samples, length) / length);
}

/* About 3 for noise. Impacts raise it long before they raise the overall level. */
float kurtosis(const float *samples, int length)
{
    float second = 0;
    float fourth = 0;

    for (int i = 0; i < length; i++) {
        float square = samples[i] * samples[i];

        second += square;
        fourth += square * square;
    }
    return second > 0 ? length * fourth / (second * second) : 0;
}
