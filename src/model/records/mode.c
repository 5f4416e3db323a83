#include "model/records/mode.h"

typedef struct {
    const char *id; /* stable: typed on the command line, and stored in sessions */
    const char *title;
    SwoopTraits traits;
} Mode;

#define BOARD_MODE(id, traits, title, ...) {#id, title, SWOOP_TRAIT_TELLS_SLEEP | (traits)},

static const Mode modes[] = {
    {"", "", SWOOP_TRAIT_TELLS_SLEEP}, /* a session that has not been told yet */
    {SWOOP_MODE_INSPECT, "Inspection"},
    {"zephyr-perf", "Zephyr perf"},
    {"overtos", "oveRTOS"},
    {"liteos-perf", "LiteOS perf", SWOOP_TRAIT_OWN_CLOCK},
    {"nrf-profiler", "nRF Profiler", SWOOP_TRAIT_ONLY_EVENTS},
    {"pc-list", "List of addresses"},
    {"pcsr-log", "Reads of DWT_PCSR"},
    {"folded", "Folded stacks", SWOOP_TRAIT_ONLY_NAMES},
    {"gmon", "gmon.out", SWOOP_TRAIT_SATURATES},
    SWOOP_BOARD_MODES(BOARD_MODE)};

static Mode find(const char *id)
{
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++)
        if (g_strcmp0(id, modes[i].id) == 0)
            return modes[i];
    return (Mode){id, id};
}

gboolean swoop_mode_has(const char *id, SwoopTraits traits)
{
    return (find(id).traits & traits) != 0;
}

const char *swoop_mode_title(const char *id)
{
    return find(id).title;
}
