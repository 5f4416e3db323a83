/* A function's source or instructions, each line with its samples. The profile needs
 * SWOOP_DETAIL_LINES. These read source files and DWARF, so keep them off the window's thread. */
#pragma once

#include "model/profile/find-function.h"

typedef struct {
    gboolean is_instruction;
    guint64 address;
    guint size;
    SwoopLocation location;
    char *text; /* NULL for a source line whose file cannot be read */
    char *raw;  /* an instruction's halfwords */
    guint64 samples;
    guint64 inlined;      /* a source line's samples in the inlined code that it calls */
    double weight;        /* of both, as in SwoopPart */
    SwoopLocation *chain; /* an instruction's line, then those that it was inlined into */
    guint depth;
    double ordinary_share; /* of an instruction, if the profile has ordinary runs */
} SwoopAnnotatedLine;

typedef struct {
    const SwoopFunction *function;
    guint64 samples;
    double weight;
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

/* Counts an annotation's instructions afresh, in two steps of which only the first is slow. The
 * profile is a later one of the same program. */
GArray *swoop_annotation_counts(const SwoopProfile *profile, const SwoopFunction *function);
void swoop_annotation_recount(SwoopAnnotation *self, GArray *rows);

/* Whether it is an instruction of that source line, or of inlined code that the line calls. */
gboolean swoop_annotated_line_is_of(const SwoopAnnotatedLine *line, SwoopLocation source);

/* A line of an instruction listing, without its counts. An instruction's address and halfwords
 * stand before this column. */
#define SWOOP_ANNOTATION_CODE_COLUMN 23
char *swoop_annotated_line_text(const SwoopAnnotatedLine *line);
