/* Where the main stack lies: the one that start-up code and all handlers run on. */
#pragma once

#include "elf/image/program.h"

typedef struct {
    guint32 low, high;       /* 0 if unknown */
    const char *fill_option; /* follows "Build with"; NULL if there is none */
    gboolean is_cleared;     /* its fill is zero */
} SwoopMainStack;

SwoopMainStack swoop_main_stack_find(const SwoopProgram *program);
