#include "fft.h"

#include "dsp.h"

#define AVERAGING_WEIGHT 0.125F

static Complex twiddles[FFT_LENGTH / 2];

static inline Complex multiply(Complex a, Complex b)
{
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline unsigned reverse_bits(unsigned index)
{
    unsigned reversed = 0;

    for (int bit = 0; bit < FFT_BITS; bit++)
        reversed = reversed << 1 | (index >> bit & 1);
    return reversed;
}

static inline float hann_window(int i, int length)
{
    return 0.5F - 0.5F * twiddles[(i < length / 2 ? i : length - 1 - i) * FFT_LENGTH / length].re;
}

void fft_init(void)
{
    for (int i = 0; i < FFT_LENGTH / 2; i++) {
        float angle = 2 * PI * i / FFT_LENGTH;

        twiddles[i] = (Complex){cosine(angle), -cosine(angle - PI / 2)};
    }
}

void fft_load(Complex *bins, const float *samples, int length)
{
    for (int i = 0; i < FFT_LENGTH; i++)
        bins[i] = (Complex){0, 0};
    for (int i = 0; i < length; i++)
        bins[reverse_bits(i)].re = samples[i] * hann_window(i, length);
}

/* Radix 2, in place, decimating in time. */
void fft_transform(Complex *bins)
{
    for (int half = 1; half < FFT_LENGTH; half *= 2) {
        int stride = FFT_LENGTH / (2 * half);

        for (int start = 0; start < FFT_LENGTH; start += 2 * half) {
            for (int k = 0; k < half; k++) {
                Complex even = bins[start + k];
                Complex odd = multiply(bins[start + k + half], twiddles[k * stride]);

                bins[start + k] = (Complex){even.re + odd.re, even.im + odd.im};
                bins[start + k + half] = (Complex){even.re - odd.re, even.im - odd.im};
            }
        }
    }
}

void fft_average(const Complex *bins, float *spectrum)
{
    for (int i = 0; i < FFT_LENGTH / 2; i++) {
        float magnitude = __builtin_sqrtf(bins[i].re * bins[i].re + bins[i].im * bins[i].im);

        spectrum[i] += AVERAGING_WEIGHT * (magnitude - spectrum[i]);
    }
}
