/* SwoopCondition: a test of one variable's value, from a text such as "state=RUN" or "speed>1e3".
 */
#pragma once

#include "model/session/session.h"

typedef enum {
    SWOOP_LESS = 1 << 0,
    SWOOP_EQUAL = 1 << 1,
    SWOOP_GREATER = 1 << 2,
} SwoopRelation;

typedef struct {
    const SwoopVariableInfo *variable; /* the session's */
    guint relations;                   /* SwoopRelation: those of a value to the bound that pass */

    /* The bound. A whole number is also kept apart, since a double would round it. */
    double number;
    gboolean is_whole;
    gboolean is_negative;
    guint64 magnitude;
} SwoopCondition;

/* Whether the text has a name, a sign and a value. It needs no session. */
gboolean swoop_condition_check_form(const char *text, GError **error);

gboolean swoop_condition_parse(SwoopCondition *self, const SwoopSession *session, const char *text,
                               GError **error);

/* Whether it would be a sound condition on this variable, whichever name it has. */
gboolean swoop_condition_check(const char *text, const SwoopVariableInfo *variable, GError **error);
gboolean swoop_condition_holds(const SwoopCondition *self, guint64 value);

/* The error has the nearest names. */
const SwoopVariableInfo *swoop_session_find_variable(const SwoopSession *session, const char *name,
                                                     GError **error);
