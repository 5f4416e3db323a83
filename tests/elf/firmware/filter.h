#pragma once

#ifdef __cplusplus
extern "C" {
#endif

extern volatile int port;

int run(void);
int filter(const int *samples, int count);
int checksum(int seed);

static inline int clamp(int value, int limit)
{
    if (value > limit)
        return limit;
    return value < -limit ? -limit : value;
}

__attribute__((always_inline)) static inline int scale(int value)
{
    port = value;
    return clamp(value * port, 1000);
}

__attribute__((always_inline)) static inline int accumulate(int sum, int value)
{
    return sum + scale(value) + scale(sum);
}

#ifdef __cplusplus
}
#endif
