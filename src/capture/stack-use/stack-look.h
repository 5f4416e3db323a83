/* One look at a stack: where it lies, and how much of its fill is left. These are tasks of
 * stack-reads.h. */
#pragma once

#include "capture/rtos/thread-update.h"
#include "capture/stack-use/main-stack.h"
#include "capture/stack-use/thread-walk.h"

/* A 0 stands for an address that is not known. */
typedef struct {
    guint32 block;
    char name[SWOOP_THREAD_NAME_BYTES + 1];
    guint32 entry;
    guint32 low, high;
    guint32 saved_sp;

    SwoopFill fill;
    guint32 floor; /* where the fill begins, above any guard */
    guint32 mark;  /* the lowest word from there on that is not the fill */
    gboolean has_guard, guard_is_broken;
} SwoopStackLook;

typedef enum {
    SWOOP_LOOK_DONE,
    SWOOP_LOOK_NO_THREAD, /* the block holds none now */
    SWOOP_LOOK_UNSURE,    /* it changed, or makes no sense */
} SwoopLookVerdict;

/* `known` is the last look at that block, or NULL. Only news is read again to be sure of it. */
SwoopLookVerdict swoop_look_at_thread(SwoopStackReads *reads, const SwoopProgram *program,
                                      const SwoopStackLayout *layout, SwoopListedThread thread,
                                      const SwoopStackLook *known, SwoopStackLook *look);
SwoopLookVerdict swoop_look_at_main(SwoopStackReads *reads, SwoopMainStack stack,
                                    const SwoopStackLook *known, SwoopStackLook *look);

/* Many threads gain their name just after they start. */
gboolean swoop_looks_are_of_one_thread(const SwoopStackLook *a, const SwoopStackLook *b);
