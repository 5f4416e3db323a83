/* Faults and their backtraces, as JSON and CSV. */
#pragma once

#include "base/fields.h"
#include "model/faults/fault-view.h"

/* Adds the member "faults". `views` is from swoop_profile_fault_views(). */
void swoop_json_faults(SwoopFields out, const GArray *views);

/* The rows are the backtraces, each with the index of its fault. `session` gives the JSON what led
 * up to each fault. */
char *swoop_faults_json(SwoopSession *session, const SwoopProfile *profile, const GArray *views);
char *swoop_faults_csv(const GArray *views);
