/* What the files of the exports share. */
#pragma once

#include "export/export.h"
#include "model/stacks/call-path.h"

gboolean swoop_export_needs_samples(const SwoopProfile *profile, GError **error);
gboolean swoop_export_needs_code(const SwoopProfile *profile, GError **error);

/* The sleep that belongs to the whole of which shares are taken, and that whole. Readers take
 * shares from counts, so both are rounded weights. */
guint64 swoop_export_sleep(const SwoopProfile *profile);
guint64 swoop_export_whole(const SwoopProfile *profile);

/* How long a sample stands for, or 0 if that is not known or the samples do not count time. */
double swoop_export_period_ns(const SwoopProfile *profile);

/* The path of the first ELF, fit to show, or "firmware". */
char *swoop_export_image(const SwoopProfile *profile);

gboolean swoop_callgrind_write(const SwoopExport *job, GError **error);
gboolean swoop_folded_write(const SwoopExport *job, GError **error);
gboolean swoop_gmon_accepts(const SwoopProfile *profile, GError **error);
gboolean swoop_gmon_write(const SwoopExport *job, GError **error);
gboolean swoop_pprof_write(const SwoopExport *job, GError **error);
gboolean swoop_speedscope_write(const SwoopExport *job, GError **error);
gboolean swoop_svg_write(const SwoopExport *job, GError **error);
gboolean swoop_trace_events_accepts(const SwoopProfile *profile, GError **error);
gboolean swoop_trace_events_write(const SwoopExport *job, GError **error);
