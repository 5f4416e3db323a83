/* Programs an ELF file into the board, as a flash tool would. */
#pragma once

#include "sim/core/bus.h"

/* Also sets the board's boot vectors: the lowest address that the image loads. */
gboolean sim_firmware_load(SimBoard *board, const char *path, GError **error);
