/* Makes the names and paths in an ELF fit to show. Pure functions; free the results. */
#pragma once

#include <glib.h>

/* Replaces invalid UTF-8 and control characters, which could drive a terminal. */
char *swoop_text_printable(const char *text);

/* Joins the parts, each of which may be NULL and starts afresh if it is absolute, then removes
 * `.`, `..` and doubled slashes. The file system is not consulted: the path may be another
 * machine's. */
char *swoop_text_path(const char *build_dir, const char *dir, const char *file);
