/* The table of input formats, and telling which of them some bytes are in. */
#pragma once

#include "import/format.h"

/* Every format, and then NULL. */
extern const SwoopFormat *const swoop_formats[];

const SwoopFormat *swoop_format_find(const char *id, GError **error);

/* Recognises a file from its start, of which `size` bytes have come. If it needs more, and they are
 * not `all`, it returns NULL without an error. `*tried` starts at 0 and is kept between calls. The
 * error says what the bytes look like instead. */
const SwoopFormat *swoop_format_detect(const guint8 *head, gsize size, gboolean all, gsize *tried,
                                       GError **error);

/* A stream cannot be waited for, and is SWO unless its first bytes are plainly something else. */
const SwoopFormat *swoop_format_of_stream(const guint8 *head, gsize size);
