#include "filter.h"

static int samples[8];

__attribute__((noinline)) static int step(int command)
{
    switch (command) {
    case 0:
        return scale(3);
    case 1:
        return checksum(port);
    case 2:
        return port * 7;
    case 3:
        return accumulate(port, 9);
    case 4:
        return filter(samples, 2) + 1;
    default:
        return -1;
    }
}

int run(void)
{
    for (int i = 0; i < 8; i++)
        samples[i] = step(port);
    return filter(samples, port & 7);
}
