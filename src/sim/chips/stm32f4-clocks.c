#include "sim/chips/stm32f4-clocks.h"

#include <math.h>

enum {
    CR,
    PLLCFGR,
    CFGR
}; /* in words */
enum {
    HSI,
    HSE,
    PLL
}; /* as SW numbers them */

#define HSI_HZ 16000000
#define HSE_HZ 8000000
#define CR_READY 0x0A020002U
#define CR_PLLI2SON SIM_BIT(26)
#define PLLCFGR_FROM_HSE SIM_BIT(22)
#define CFGR_SW 0x3U
#define CFGR_SWS 0xCU

/* Each has its ready flag one bit above. The delays are the order of the data sheet's. */
static const struct {
    guint32 on;
    double start_ns;
} sources[STM32_CLOCK_SOURCES] = {{SIM_BIT(0), 4e3}, {SIM_BIT(16), 2e6}, {SIM_BIT(24), 3e5}};

static guint pll_input(const Stm32 *state)
{
    return state->rcc[PLLCFGR] & PLLCFGR_FROM_HSE ? HSE : HSI;
}

static guint in_use(const Stm32 *state)
{
    return (state->rcc[CFGR] & CFGR_SWS) >> 2;
}

/* 0 if the factors are ones that the manual forbids. */
static guint64 pll_hz(const Stm32 *state)
{
    guint32 word = state->rcc[PLLCFGR];
    guint64 m = word & 0x3F, n = (word >> 6) & 0x1FF, p = 2 * ((word >> 16) & 3) + 2;

    if (m < 2 || n < 50 || n > 432)
        return 0;
    return (pll_input(state) == HSE ? HSE_HZ : HSI_HZ) * n / (m * p);
}

static guint32 core_hz(const SimBoard *board)
{
    static const guint8 shifts[16] = {[8] = 1, 2, 3, 4, 6, 7, 8, 9};
    const Stm32 *state = stm32_of(board);
    const guint64 hz[] = {board->reset_clock_hz, HSE_HZ, pll_hz(state)};

    return MAX(hz[in_use(state)] >> shifts[(state->rcc[CFGR] >> 4) & 0xF], 1);
}

/* The PLL starts to lock only once its input runs. */
static double ready_ns(const Stm32 *state, guint source)
{
    double since_ns = state->on_since_ns[source];

    if (!(state->rcc[CR] & sources[source].on) || (source == PLL && pll_hz(state) == 0))
        return INFINITY;
    if (source == PLL)
        since_ns = MAX(since_ns, ready_ns(state, pll_input(state)));
    return since_ns + sources[source].start_ns;
}

void stm32f4_clocks_reset(SimBoard *board)
{
    stm32_of(board)->on_since_ns[HSI] = -INFINITY;
}

void stm32f4_clocks_update(SimBoard *board)
{
    Stm32 *state = stm32_of(board);
    double now_ns = sim_board_present_ns(board);
    guint wanted = state->rcc[CFGR] & CFGR_SW;

    state->rcc[CR] = (state->rcc[CR] & ~CR_READY) | (state->rcc[CR] & CR_PLLI2SON) << 1;
    for (guint source = 0; source < STM32_CLOCK_SOURCES; source++) {
        if (now_ns >= ready_ns(state, source))
            state->rcc[CR] |= sources[source].on << 1;
    }
    if (wanted < STM32_CLOCK_SOURCES && (state->rcc[CR] & sources[wanted].on << 1))
        state->rcc[CFGR] = (state->rcc[CFGR] & ~CFGR_SWS) | wanted << 2;
    sim_board_set_clock(board, core_hz(board));
}

guint32 stm32f4_rcc_read(SimBoard *board, guint32 offset, SimOrigin origin)
{
    if (origin != SIM_OBSERVER)
        stm32f4_clocks_update(board);
    return stm32_rcc_read(board, offset, origin);
}

/* What the core runs on cannot be turned off, and a running PLL keeps its factors. */
static guint32 writable(const Stm32 *state, guint word)
{
    guint source = in_use(state);

    if (word == CR)
        return ~(CR_READY | sources[source].on |
                 (source == PLL ? sources[pll_input(state)].on : 0));
    if (word == PLLCFGR)
        return state->rcc[CR] & sources[PLL].on ? 0 : G_MAXUINT32;
    return word == CFGR ? ~CFGR_SWS : G_MAXUINT32;
}

void stm32f4_rcc_write(SimBoard *board, const SimWrite *write)
{
    Stm32 *state = stm32_of(board);
    guint word = write->offset / 4;
    guint32 was_on = state->rcc[CR];

    state->rcc[word] = sim_merge(state->rcc[word], write, writable(state, word));
    for (guint source = 0; source < STM32_CLOCK_SOURCES; source++) {
        if (state->rcc[CR] & ~was_on & sources[source].on)
            state->on_since_ns[source] = sim_board_present_ns(board);
    }
    stm32f4_clocks_update(board);
}
