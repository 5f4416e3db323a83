#include "recorder.h"

#include "bytes.h"
#include "sensor.h"

#include <stdint.h>

#define PAGE_BYTES 2048
#define HISTORY_FRAMES 4
#define MEDIAN_WIDTH 7
#define RICE_BITS 8
#define LONGEST_CODE_BITS 288

static struct {
    uint8_t bytes[PAGE_BYTES];
    uint32_t bits;
    volatile uint32_t checksum;
} page;

static int16_t cleaned[FRAME_LENGTH];
static float history[HISTORY_FRAMES][FRAME_LENGTH];
static unsigned oldest;

static inline void insert_sorted(int16_t *sorted, int count, int16_t value)
{
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

/* Single spikes would cost more bits than all the samples around them. */
__attribute__((noinline)) static void median_filter(const float *frame, int16_t *output)
{
    for (int n = 0; n < FRAME_LENGTH; n++) {
        int16_t sorted[MEDIAN_WIDTH];

        for (int k = 0; k < MEDIAN_WIDTH; k++)
            insert_sorted(sorted, k, frame[(n + k) % FRAME_LENGTH] * 4096);
        output[n] = sorted[MEDIAN_WIDTH / 2];
    }
}

static inline void put_bit(unsigned bit)
{
    uint8_t *byte = &page.bytes[page.bits++ / 8];

    *byte = *byte << 1 | bit;
}

/* Each step from one sample to the next: its high part in unary, then its low bits. */
__attribute__((noinline)) static void rice_encode(const int16_t *samples)
{
    for (int n = 1; n < FRAME_LENGTH; n++) {
        int32_t step = samples[n] - samples[n - 1];
        uint32_t folded = step < 0 ? -2 * step - 1 : 2 * step;

        if (page.bits + LONGEST_CODE_BITS > 8 * PAGE_BYTES)
            page.bits = 0;
        for (uint32_t high = folded >> RICE_BITS; high > 0; high--)
            put_bit(1);
        put_bit(0);
        for (int bit = RICE_BITS - 1; bit >= 0; bit--)
            put_bit(folded >> bit & 1);
    }
}

__attribute__((noinline)) static uint32_t crc32(const uint8_t *bytes, int length)
{
    uint32_t crc = UINT32_MAX;

    for (int i = 0; i < length; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
    }
    return ~crc;
}

void recorder_remember(const float *frame)
{
    memcpy(history[oldest], frame, sizeof history[0]);
    oldest = (oldest + 1) % HISTORY_FRAMES;
}

void recorder_append(const float *frame)
{
    median_filter(frame, cleaned);
    rice_encode(cleaned);

    /* The power may fail at any time, so the page is valid after every frame. */
    page.checksum = crc32(page.bytes, PAGE_BYTES);
}
