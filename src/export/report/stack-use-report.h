/* Stack use for programs to read. The fields are described in docs/stack-use.md. */
#pragma once

#include <glib.h>

/* `uses` are SwoopStackUse. These give at most `limit` rows. */
char *swoop_stack_use_json(const GArray *uses, GPtrArray *warnings, guint limit);
char *swoop_stack_use_csv(const GArray *uses, guint limit);
