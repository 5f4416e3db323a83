/* Finds the control blocks in a kernel's list of threads. It is a task of stack-reads.h. */
#pragma once

#include "capture/stack-use/stack-layout.h"
#include "capture/stack-use/stack-reads.h"

#define SWOOP_MOST_LISTED_THREADS 1024

typedef struct {
    guint32 block;
    guint32 anchor;  /* the address of the pointer that led to it, or 0 */
    guint32 pointer; /* what that held */
} SwoopListedThread;

/* Appends SwoopListedThread to `found`. FALSE if the list changed under the walk or is damaged;
 * what was found before that is still appended. */
gboolean swoop_thread_walk(SwoopStackReads *reads, const SwoopStackLayout *layout,
                           const SwoopThreadList *list, GArray *found);
