/* Finds the simulator's own files relative to its executable, in the build directory or under any
 * prefix. Each returns an absolute path that the caller frees. */
#pragma once

#include <glib.h>

char *sim_find_demo_elf(GError **error);
char *sim_find_preload(GError **error);
