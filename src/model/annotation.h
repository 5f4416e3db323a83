/* A function's source or instructions, each line with its samples. The profile needs
 * SWOOP_DETAIL_LINES. These read source files and DWARF, so keep them off the window's thread. */
#pragma once

#include "model/find-function.h"

typedef struct {
    gboolean is_instruction;
    guint64 address;
    guint size;
    SwoopLocation location;
    char *text; /* NULL for a source line whose file cannot be read */
    char *raw;  /* an instruction's halfwords */
    guint64 samples;
    guint64 inlined; /* a source line's samples in the inlined code that it calls */
} SwoopAnnotatedLine;

typedef struct {
    const SwoopFunction *function;
    guint64 samples;
    GArray *lines; /* SwoopAnnotatedLine */
    char *problem; /* why source text is missing, or NULL */
    GPtrArray *warnings;
} SwoopAnnotation;

SwoopAnnotation *swoop_annotate_source(const SwoopProfile *profile, const SwoopFunction *function,
                                       GError **error);

/* Each run of instructions follows the source line that it came from. */
SwoopAnnotation *swoop_annotate_instructions(const SwoopProfile *profile,
                                             const SwoopFunction *function, GError **error);

void swoop_annotation_free(SwoopAnnotation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopAnnotation, swoop_annotation_free)

/* Counts an annotation's instructions afresh, from a later profile of the same program. */
void swoop_annotation_recount(SwoopAnnotation *self, const SwoopProfile *profile);

/* A line of an instruction listing, without its counts. */
char *swoop_annotated_line_text(const SwoopAnnotatedLine *line);
