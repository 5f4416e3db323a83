/* SwoopInstrumentsModel: keeps a recording watching and timing what the options list.
 *
 * Threading: the main thread's; it looks names up on others. It emits "changed"; "skipped", once
 *   for each recording that cannot use some of the names; and "needs-halting" when a function can
 *   be timed in no other way, which swoop_instruments_model_answer() must follow.
 */
#pragma once

#include "ui/document/choices.h"
#include "ui/document/document.h"
#include "ui/document/options-model.h"

#define SWOOP_TYPE_INSTRUMENTS_MODEL (swoop_instruments_model_get_type())
G_DECLARE_FINAL_TYPE(SwoopInstrumentsModel, swoop_instruments_model, SWOOP, INSTRUMENTS_MODEL,
                     GObject)

/* Dispose of it before the document goes. Until then panels can get it from the document. */
SwoopInstrumentsModel *swoop_instruments_model_new(SwoopDocument *document,
                                                   SwoopOptionsModel *options);
SwoopInstrumentsModel *swoop_instruments_model_of(SwoopDocument *document);

/* Whether the source is a probe; and whether one is recording, so that changes act at once. */
gboolean swoop_instruments_model_can_choose(SwoopInstrumentsModel *self);
gboolean swoop_instruments_model_is_live(SwoopInstrumentsModel *self);

/* What is chosen, or NULL. It lasts until the options change. */
char **swoop_instruments_model_list(SwoopInstrumentsModel *self, SwoopChoiceKind kind);

/* The entry of the timed list that means this function, or NULL. */
const char *swoop_instruments_model_entry_for(SwoopInstrumentsModel *self, SwoopProgram *program,
                                              const SwoopFunction *function);

/* Looks the names up again: in the recording's program, or else in the chosen files as they are. */
void swoop_instruments_model_reload(SwoopInstrumentsModel *self);

/* The last look-up, which may lag behind the lists; or NULL, and then perhaps why. */
const SwoopChoices *swoop_instruments_model_choices(SwoopInstrumentsModel *self);
const GError *swoop_instruments_model_error(SwoopInstrumentsModel *self);

/* Adds it if it is sound. The result is a GTask that gives the text as it is listed, to be freed.
 */
void swoop_instruments_model_add(SwoopInstrumentsModel *self, SwoopChoiceKind kind,
                                 const char *text, GAsyncReadyCallback done, gpointer data);
void swoop_instruments_model_remove(SwoopInstrumentsModel *self, SwoopChoiceKind kind,
                                    const char *text);

typedef enum {
    SWOOP_TIMING_UNKNOWN, /* until a recording has found the core */
    SWOOP_TIMING_BY_EXCEPTIONS,
    SWOOP_TIMING_BY_COMPARATORS,
    SWOOP_TIMING_BY_HALTING,
    SWOOP_TIMING_NEEDS_CONSENT,
    SWOOP_TIMING_IMPOSSIBLE,
} SwoopTimingWay;

SwoopTimingWay swoop_instruments_model_way(SwoopInstrumentsModel *self, const SwoopChoice *choice);

/* Zeros unless it is live. */
SwoopControlState swoop_instruments_model_state(SwoopInstrumentsModel *self);
SwoopWatchMethod swoop_instruments_model_method(SwoopInstrumentsModel *self,
                                                const SwoopWatch *watch);

/* Consent holds for the recording that asked, and no other. A refusal takes the functions that
 * needed it off the list. */
void swoop_instruments_model_answer(SwoopInstrumentsModel *self, gboolean may_halt);

/* Whether the recording that asked is still waiting for that. */
gboolean swoop_instruments_model_is_asking(SwoopInstrumentsModel *self);
