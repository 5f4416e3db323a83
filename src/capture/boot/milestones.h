/* SwoopMilestones: finds when main, and the function that starts a known kernel's scheduler, first
 * run. A DWT comparator on each remembers that it has, however briefly. Where there is none, only a
 * sample in the function shows it, and then not how much earlier it began.
 *
 * Ownership: plain data, which borrows from the program. Threading: belongs to the probe's thread.
 */
#pragma once

#include "capture/boot/boot-marks.h"
#include "elf/image/program.h"
#include "target/coresight/comparators.h"
#include "target/poller.h"

#define SWOOP_MOST_MILESTONES SWOOP_TRACING_COMPARATORS

typedef struct {
    SwoopMarkKind kind;
    const char *name;
    const SwoopFunction *function;
    guint32 flag; /* the address of its comparator's DWT_FUNCTION, or 0 */
    SwoopMatch match;
    gint64 not_before_us; /* 0 until a look has shown that it has not run */
    gboolean reached;
} SwoopMilestone;

typedef struct {
    SwoopMilestone list[SWOOP_MOST_MILESTONES];
    guint count;
} SwoopMilestones;

SwoopMilestones swoop_milestones_find(const SwoopProgram *program);

/* On a core that has yet to run. swoop_core_undo() gives the comparators back. */
gboolean swoop_milestones_arm(SwoopMilestones *self, SwoopCore *core, GError **error);

/* Whether a comparator still waits for its function. */
gboolean swoop_milestones_are_awaited(const SwoopMilestones *self);

/* Adds the reads of a look to a list, and returns their number. */
guint swoop_milestones_ask(const SwoopMilestones *self, SwoopAccess *reads);

/* Takes their answers, with the burst before them. Returns whether it has marked any. */
gboolean swoop_milestones_heed(SwoopMilestones *self, const SwoopBootMarks *marks,
                               const SwoopAccess *reads, SwoopBracket when,
                               const SwoopBurst *burst);
