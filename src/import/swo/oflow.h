/* SwoopOflow: takes Orbuculum's OFLOW framing off a stream, and keeps the ITM's bytes.
 *
 * Threading: belongs to one thread.
 */
#pragma once

#include "import/format.h"

#define SWOOP_OFLOW_OTHER_TAGS_ADVICE                                                              \
    "Only OFLOW tag 1 is read, and there were others. Orbuculum serves each of those bare, on "    \
    "ports 3444 and up."
#define SWOOP_OFLOW_DAMAGE_ADVICE                                                                  \
    "Some OFLOW frames were damaged, and their samples are missing. Check the link to Orbuculum."

extern const SwoopFormat swoop_format_oflow;

typedef struct SwoopOflow SwoopOflow;

/* `bytes` is NULL in place of a frame that was damaged. */
typedef void (*SwoopOflowFunc)(const guint8 *bytes, gsize size, gpointer data);

SwoopOflow *swoop_oflow_new(SwoopOflowFunc deliver, gpointer data);
void swoop_oflow_free(SwoopOflow *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopOflow, swoop_oflow_free)

void swoop_oflow_push(SwoopOflow *self, const guint8 *bytes, gsize size);
gboolean swoop_oflow_saw_other_tags(const SwoopOflow *self);
