/* Compiled as C89 and as C++. */
#include "swoop-markers.h"

#define NAME "filter"

#ifdef __cplusplus
extern "C" void start(void);
#endif

volatile int level;
volatile float gain;

static __inline__ __attribute__((always_inline)) void step(void)
{
    SWOOP_BEGIN(NAME);
    level = level + 1;
    SWOOP_END(NAME);
}

void dropped(void)
{
    SWOOP_BEGIN("dropped");
}

void start(void)
{
    int only_sent = 5;
    step();
    SWOOP_VALUE_I32("level", level);
    SWOOP_VALUE_U32("duty in %% \"µ\"", only_sent);
    SWOOP_VALUE_F32("gain", gain);
    step();
}
