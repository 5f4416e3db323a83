/* The threads of a session, each with the name that it is shown under. */
#pragma once

#include "model/session/session.h"

#define SWOOP_UNKNOWN_THREAD "(unknown)"

typedef struct {
    guint32 id;       /* 0 stands for the samples whose thread is not known */
    char *name;       /* no two are alike */
    char *given_name; /* before it was told apart from another's */
    gboolean idle;
    guint64 samples; /* in a profile: its code samples in the range, whichever threads are chosen */
    double weight;   /* of those */
} SwoopThreadInfo;

/* An array of SwoopThreadInfo by rising id; empty if the session knows no thread. */
GArray *swoop_session_threads(SwoopSession *session);

/* NULL if there is none. */
SwoopThreadInfo *swoop_threads_find(GArray *threads, guint32 id);

/* Whether `text` is its name, or its id in hex (0x…) or decimal. */
gboolean swoop_thread_matches(const SwoopThreadInfo *thread, const char *text);

/* The text that means this thread in a query, even after it gets another name. */
char *swoop_thread_id_text(guint32 id);
