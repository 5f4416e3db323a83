/* SwoopChoices: what the names that the user chose to watch and to time mean in one program. Each
 * is judged alone, so that one which a rebuild has taken away does not spoil the others.
 *
 * Threading: making one reads DWARF, so keep that off the main thread. It is immutable after.
 */
#pragma once

#include "capture/config.h"

typedef enum {
    SWOOP_WATCHED,
    SWOOP_TIMED,
    SWOOP_N_CHOICE_KINDS,
} SwoopChoiceKind;

typedef struct {
    char *text;
    char *problem;           /* NULL if it is sound */
    GPtrArray *watches;      /* SwoopWatch, if it is a sound expression */
    SwoopCallBounds *bounds; /* if it is a sound function */
} SwoopChoice;

typedef struct {
    SwoopProgram *program;
    GArray *of[SWOOP_N_CHOICE_KINDS]; /* SwoopChoice */
} SwoopChoices;

/* Either list may be NULL. */
SwoopChoices *swoop_choices_new(SwoopProgram *program, char **watched, char **timed);
void swoop_choices_free(SwoopChoices *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopChoices, swoop_choices_free)

/* NULL if there is none. `self` may be NULL. */
const SwoopChoice *swoop_choices_find(const SwoopChoices *self, SwoopChoiceKind kind,
                                      const char *text);

/* A new list of those of a kind that are sound, or NULL. */
char **swoop_choices_sound(const SwoopChoices *self, SwoopChoiceKind kind);

/* Takes from a config what could keep its recording from starting: names that its ELF lacks. Nor
 * may it halt: SwoopInstrumentsModel asks for that once the core's methods are known. */
void swoop_choices_prepare(SwoopConfig *config);
