#include "ui/panels/timing-menu.h"

void swoop_timing_menu_update(GMenu *section, const char *action, gboolean is_timed)
{
    const char *label = is_timed ? "Stop Ti_ming" : "Ti_me This Function";
    g_autofree char *shown = NULL;
    if (g_menu_model_get_n_items(G_MENU_MODEL(section)) > 0)
        g_menu_model_get_item_attribute(G_MENU_MODEL(section), 0, G_MENU_ATTRIBUTE_LABEL, "s",
                                        &shown);
    if (g_strcmp0(shown, label) == 0)
        return;
    g_menu_remove_all(section);
    g_menu_append(section, label, action);
}
