/* Making text from outside safe to show. */
#pragma once

#include <gio/gio.h>

#define SWOOP_BOM "\xEF\xBB\xBF"

/* Text from outside, made valid UTF-8 without control characters. Line feeds and tabs stay only
 * if `multiline`. `length` may be -1. */
char *swoop_clean_text(const char *text, gssize length, gboolean multiline);

/* Whether one line of text from outside is `shown`, once it has been cleaned. */
gboolean swoop_text_shows_as(const char *text, const char *shown);

/* Cleans one line of text into a buffer, cutting it between characters if it is too long. */
void swoop_copy_text(char *buffer, gsize size, const char *text);

/* A UTF-8 file as clean text with LF line ends, its lines numbered as a compiler would. */
char *swoop_tidy_text(const char *text, gsize size);

/* The same for someone else's file, in the encoding that uchardet finds. */
char *swoop_decode_text(const void *bytes, gsize size);

/* What is written to the result reaches `utf8` converted from that character set. */
GOutputStream *swoop_decoding_stream(const char *charset, GOutputStream *utf8);
