/* Quantities as people type and read them. Nothing here depends on the locale. */
#pragma once

#include <glib.h>

/* A number with a unit: ns, us, ms, s, m (or min) or h. A bare 0 needs none. */
gboolean swoop_parse_time(const char *text, gint64 *ns, GError **error);

/* A positive number with an optional k, M or G, and an optional Hz. */
gboolean swoop_parse_rate(const char *text, guint64 *hz, GError **error);

/* In hex after 0x: a multiple of four, above 0 and within 32 bits. */
gboolean swoop_parse_word_address(const char *text, guint64 *address, GError **error);

/* Returned by value so that a call can be an argument: swoop_format_count(n).text */
typedef struct {
    char text[40];
} SwoopQuantity;

SwoopQuantity swoop_format_count(guint64 count);            /* 4,394 */
SwoopQuantity swoop_format_share(double share, int digits); /* 12.5%; never 0 for a share above 0 */
SwoopQuantity swoop_format_time(gint64 ns);                 /* 50 ms, 1.5 s, 2 min 05 s */
SwoopQuantity swoop_format_rate(guint64 hz, const char *unit); /* 16 MHz, 2.25 Mbaud */

/* "1 sample", "4,394 samples" */
SwoopQuantity swoop_format_samples(guint64 count);

/* These two give a dash for NAN. */
SwoopQuantity swoop_format_duration(double ns);     /* 350 ns, 20.1 µs */
SwoopQuantity swoop_format_frequency(double per_s); /* 0.998/s, 1,000/s */

/* A moment, with the digits that tell it from one `step_ns` later: 1.25 s, 2:05.5, 1:00:00 */
SwoopQuantity swoop_format_instant(gint64 ns, gint64 step_ns);
