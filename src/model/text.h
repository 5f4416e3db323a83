/* Making text from outside safe to show. */
#pragma once

#include <glib.h>

/* Text from outside, made valid UTF-8 without control characters. Line feeds and tabs stay only
 * if `multiline`. `length` may be -1. */
char *swoop_clean_text(const char *text, gssize length, gboolean multiline);

/* Cleans one line of text into a buffer, cutting it between characters if it is too long. */
void swoop_copy_text(char *buffer, gsize size, const char *text);

/* A text file as clean UTF-8 with LF line ends, its lines numbered as a compiler would. It may be
 * UTF-8, UTF-16 with a BOM, Shift-JIS, GBK or Latin-1. */
char *swoop_decode_text(const void *bytes, gsize size);
