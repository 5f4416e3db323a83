/* What has to be known about Thumb encodings before capstone may be believed. Pure functions. */
#pragma once

#include <glib.h>

static inline guint swoop_thumb_size(guint16 first_halfword)
{
    return first_halfword >= 0xe800 ? 4 : 2;
}

/* The 16-bit constant of a MOVW or MOVT. */
static inline guint16 swoop_thumb_immediate(guint16 first, guint16 second)
{
    return (first & 0xF) << 12 | (first >> 10 & 1) << 11 | (second >> 12 & 7) << 8 |
           (second & 0xFF);
}

/* Whether Armv8-M or Armv8.1-M gave an encoding its meaning. Capstone takes many of these for the
 * older instructions whose unpredictable forms they reuse. A 32-bit encoding has its first halfword
 * on top. */
gboolean swoop_thumb_is_recent(guint32 encoding);
