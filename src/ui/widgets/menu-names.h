/* Accessible names for the items of menus. */
#pragma once

/* Has each menu item named after its label when it is shown. To be called once. */
void swoop_name_menu_items(void);
