/* The linker drops the unused functions, whose DWARF then lies over whatever is at address 0. */
#include "filter.h"

int unused_before(int value)
{
    for (int i = 0; i < port; i++) {
        value = accumulate(value, i);
        value ^= accumulate(i, value);
        value -= accumulate(value, port);
        value |= accumulate(port, i);
    }
    return value;
}

__attribute__((noinline)) static int step(int value, int gain)
{
    return scale(value) * gain;
}

int filter(const int *samples, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum = accumulate(sum, step(samples[i], 3));
    return sum;
}

int checksum(int seed)
{
    while (port != 0) {
        int byte = port & 0xff;
        seed = (seed << 1) ^ byte ^ 0x1edc6f41;
    }
    return seed;
}

int unused_after(int value)
{
    return accumulate(value, port) * accumulate(port, value);
}
