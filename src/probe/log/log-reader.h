/* SwoopLogReader: goes through a probe's log, and plays the probe's side of it.
 *
 * Threading: belongs to one thread.
 */
#pragma once

#include <glib.h>

typedef struct SwoopLogReader SwoopLogReader;

SwoopLogReader *swoop_log_reader_new(const char *text);
void swoop_log_reader_free(SwoopLogReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopLogReader, swoop_log_reader_free)

/* The line that is next, without its time; NULL at the end, or after a difference. */
const char *swoop_log_reader_peek(const SwoopLogReader *self);
void swoop_log_reader_skip(SwoopLogReader *self);

/* Notes that the driver does not do as the next line says. Only the first difference is kept. */
void swoop_log_reader_differ(SwoopLogReader *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails if there has been one. */
gboolean swoop_log_reader_check(const SwoopLogReader *self, GError **error);

/* These fail as the probe did, or with SWOOP_PROBE_ERROR_GONE after a difference. Sending returns
 * how many bytes the probe took, or -1. */
gssize swoop_log_reader_send(SwoopLogReader *self, const guint8 *bytes, gsize size, GError **error);
GBytes *swoop_log_reader_receive(SwoopLogReader *self, GError **error);

/* Whether the next line is bytes from the probe, or a failure. */
gboolean swoop_log_reader_has_reply(const SwoopLogReader *self);
