/* What has to be known about Thumb encodings before capstone may be believed. Pure functions. */
#pragma once

#include <glib.h>

static inline guint swoop_thumb_size(guint16 first_halfword)
{
    return first_halfword >= 0xe800 ? 4 : 2;
}

/* Whether Armv8-M or Armv8.1-M gave an encoding its meaning. Capstone takes many of these for the
 * older instructions whose unpredictable forms they reuse. A 32-bit encoding has its first halfword
 * on top. */
gboolean swoop_thumb_is_recent(guint32 encoding);
