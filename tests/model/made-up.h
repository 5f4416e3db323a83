/* Sessions made by hand, of a program whose functions are the letters a to z. */
#pragma once

#include "model/session/session.h"

#define MS SWOOP_NS_PER_MS

/* The first has a temporary store, and the second none. */
SwoopSession *made_up_session(void);
SwoopSession *made_up_bare_session(void);
guint64 made_up_address(char function);

/* `stack` has a letter for each frame, from the root; "" is sleep, and a first '!' a cut stack. */
guint32 made_up_key(SwoopSession *session, const char *stack, SwoopKey key);
void made_up_samples(SwoopSession *session, guint32 key, guint count, gint64 time_ns);
