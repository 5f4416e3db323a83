/* What a recording needs of the SWO format, beyond SwoopFormat. */
#pragma once

#include "swo/decoder.h"

/* `reader` is from swoop_format_swo's open(), and owns the result. */
SwoopSwoDecoder *swoop_swo_reader_decoder(gpointer reader);
