/* The spectrum of a frame, padded with zeros for finer bins. */
#pragma once

#define FFT_BITS 10
#define FFT_LENGTH (1 << FFT_BITS)

typedef struct {
    float re, im;
} Complex;

void fft_init(void);

/* Windows the samples and stores them in the order that fft_transform() wants. */
void fft_load(Complex *bins, const float *samples, int length);
void fft_transform(Complex *bins);

/* Blends FFT_LENGTH / 2 magnitudes into a running average. */
void fft_average(const Complex *bins, float *spectrum);
