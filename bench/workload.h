/* The benchmarks' samples: a fifth sleep, and the rest Zipf over an image's functions, uniform over
 * the halfwords of each. The same on every run. */
#pragma once

#include "elf/image/program.h"

typedef struct Workload Workload;

typedef enum {
    WORKLOAD_BARE,
    WORKLOAD_STAMPED, /* a local timestamp after each sample */
    WORKLOAD_FRAMED,  /* in TPIU frames */
} WorkloadForm;

#define WORKLOAD_INTERVAL_CYCLES 1024

/* Exits if the ELF cannot be loaded. */
SwoopProgram *workload_program(const char *elf);

Workload *workload_new(SwoopProgram *program);
void workload_free(Workload *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

/* The next `count` samples. */
GByteArray *workload_next(Workload *self, gsize count, WorkloadForm form);

/* Processor time of this thread. */
double workload_cpu_s(void);
