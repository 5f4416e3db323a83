/* The path from the root to a sample, with inlined functions as steps of their own. */
#pragma once

#include "model/profile/profile.h"

#define SWOOP_OUTSIDE_NAME "(outside the ELF)"
#define SWOOP_CUT_NAME "(unfinished stack)"

/* In exports, stands for sleep, so that other tools' totals and percentages are the report's. */
#define SWOOP_SLEEP_NAME "(sleep)"

typedef enum {
    SWOOP_CALL_STEP_FUNCTION,
    SWOOP_CALL_STEP_INLINED,
    SWOOP_CALL_STEP_OUTSIDE,
    SWOOP_CALL_STEP_CUT,
    SWOOP_CALL_STEP_THREAD, /* these four are no frames: a call tree groups by them */
    SWOOP_CALL_STEP_IMAGE,
    SWOOP_CALL_STEP_FILE,
    SWOOP_CALL_STEP_ALL,
} SwoopCallStepKind;

/* It borrows from the profile. */
typedef struct {
    SwoopCallStepKind kind;
    const char *name;
    const char *short_name;
    const SwoopFunction *function; /* the one that owns the code, or NULL */
    guint64 address;               /* the PC, or the return address */
    SwoopLocation at;
    SwoopLocation defined;
} SwoopCallStep;

/* Appends the site's frames to an array of SwoopCallStep, the root first. */
void swoop_site_call_path(const SwoopSite *site, GArray *steps);

/* Whether both are the same function, wherever in it they are. */
gboolean swoop_call_step_equal(gconstpointer left, gconstpointer right);
guint swoop_call_step_hash(gconstpointer data);
