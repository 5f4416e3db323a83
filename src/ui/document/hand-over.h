/* Passing a worker's results to the main thread. */
#pragma once

#include <glib-object.h>

/* Has the main thread call `receive` once, and keeps `object` alive until then. The call waits for
 * drawing and layout, but only for a few frames. May be called from any thread. */
void swoop_hand_over(void (*receive)(gpointer object), gpointer object);
