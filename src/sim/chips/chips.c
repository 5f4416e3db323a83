#include "sim/chips/described.h"

static const SimChip *const chips[] = {
    &sim_stm32f4, &sim_stm32f7, &sim_stm32h7, &sim_stm32g0,
    &sim_stm32u5, &sim_nrf52,   &sim_rp2040,  &sim_rp2350,
};

const SimChip *sim_chip_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < G_N_ELEMENTS(chips); i++) {
        if (g_str_equal(chips[i]->name, name))
            return chips[i];
        g_string_append_printf(names, "%s%s", i != 0 ? ", " : "", chips[i]->name);
    }
    const SimDescription *const lists[] = {sim_stm32_descriptions, sim_other_descriptions};
    for (guint i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const SimDescription *each = lists[i]; each->name != NULL; each++) {
            if (g_str_equal(each->name, name))
                return sim_described_chip(each);
            g_string_append_printf(names, ", %s", each->name);
        }
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "There is no chip '%s'; choose from %s", name, names->str);
    return NULL;
}
