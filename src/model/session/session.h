/* SwoopSession: everything recorded in one run.
 *
 * In memory it holds only totals, so its size does not grow with time. The records themselves go
 * to its store (model/file/session-file.h), if it has one.
 *
 * Threading: belongs to one thread at a time.
 */
#pragma once

#include "elf/image/markers.h"
#include "elf/image/program.h"
#include "model/records/fault.h"
#include "model/records/flash-copy.h"
#include "model/records/keys.h"
#include "model/records/settings.h"
#include "model/records/stack-use.h"
#include "model/records/tally.h"
#include "model/records/target-counts.h"
#include "model/records/variable.h"
#include "model/sources/sources.h"

typedef struct SwoopSession SwoopSession;

SwoopSession *swoop_session_new(SwoopProgram *program);
SwoopSession *swoop_session_ref(SwoopSession *self);
void swoop_session_free(SwoopSession *self); /* once for each reference */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopSession, swoop_session_free)

SwoopProgram *swoop_session_program(const SwoopSession *self);
SwoopSources *swoop_session_sources(const SwoopSession *self);
SwoopKeys *swoop_session_keys(const SwoopSession *self);

const SwoopSettings *swoop_session_settings(const SwoopSession *self);
void swoop_session_set_settings(SwoopSession *self, const SwoopSettings *settings);

/* These cannot fail: a store's error is kept for the next swoop_session_flush(). */
void swoop_session_add_samples(SwoopSession *self, const SwoopSamples *samples);
void swoop_session_add_mark(SwoopSession *self, const SwoopMark *mark);
void swoop_session_add_span(SwoopSession *self, const SwoopSpan *span);
void swoop_session_add_counter(SwoopSession *self, const SwoopCounter *counter);
void swoop_session_add_warning(SwoopSession *self, const char *code, const char *message);
void swoop_session_add_warning_during(SwoopSession *self, SwoopRange during, const char *code,
                                      const char *message);

/* A variable is declared before its first reading. Declaring it again changes nothing. */
void swoop_session_declare_variable(SwoopSession *self, const char *name,
                                    const SwoopValueType *type);
void swoop_session_add_reading(SwoopSession *self, const SwoopReading *reading);

/* SwoopVariableInfo, in the order in which they were declared. */
const GPtrArray *swoop_session_variables(const SwoopSession *self);

/* SwoopFault, oldest first. Setting replaces the one of that number, or else adds one. */
const GArray *swoop_session_faults(const SwoopSession *self);
void swoop_session_set_fault(SwoopSession *self, guint number, const SwoopFault *fault);

/* In place of an earlier warning of the same code, for one that keeps count. */
void swoop_session_set_warning(SwoopSession *self, const char *code, const char *message);

/* The message of its first warning of this code, or NULL. */
const char *swoop_session_warning(const SwoopSession *self, const char *code);

/* For model/session/stuck.h, which gives its last verdict at swoop_session_end_samples(). */
void swoop_session_add_signs(SwoopSession *self, SwoopSigns signs, gint64 time_ns);
void swoop_session_end_samples(SwoopSession *self);

/* What the board's memory held. The review, once all has been added, warns of sampled code that is
 * not among it. Reading fails unless all of the bytes are known. */
void swoop_session_add_flash(SwoopSession *self, const SwoopFlashBlock *blocks, gsize count);
void swoop_session_review_flash(SwoopSession *self);
gboolean swoop_session_read_flash(const SwoopSession *self, guint64 address, guint8 *bytes,
                                  gsize size);

/* For a session that has its own ELF: fails if `program` is of another build. It passes a session
 * from a board, which holds any ELF against the flash as it is opened. */
gboolean swoop_session_check_build(const SwoopSession *self, const SwoopProgram *program,
                                   GError **error);

/* See model/records/stack-use.h. Setting replaces what was there, and keeps a reference. */
const GArray *swoop_session_stack_use(const SwoopSession *self);
void swoop_session_set_stack_use(SwoopSession *self, GArray *uses);
void swoop_session_doubt_stack_use(SwoopSession *self);

/* See model/records/target-counts.h. */
const GArray *swoop_session_target_counts(const SwoopSession *self);
gboolean swoop_session_add_target_count(SwoopSession *self, const char *scope, const char *name,
                                        guint64 value);

/* For a source that brings names: they are copied, and replace any earlier ones. The session gets a
 * new program, by swoop_program_new_with_symbols(); profiles keep the one that they were made with.
 */
void swoop_session_set_symbols(SwoopSession *self, const SwoopPlainSymbol *symbols, guint count);

/* Says what the numbers in keys stand for. A later call replaces what an earlier one said. */
void swoop_session_set_thread(SwoopSession *self, const SwoopThread *thread);
void swoop_session_set_event(SwoopSession *self, guint16 event, const char *name);

/* The name for the spans of an exception (15 is SysTick), which stays the same once it has been
 * asked for. A session that is opened with another ELF names those spans anew. */
const char *swoop_session_name_exception(SwoopSession *self, guint number);

/* Says that the recording has lasted at least until `end_ns`. A session that was never extended
 * has no time. */
void swoop_session_extend(SwoopSession *self, gint64 end_ns);

/* Tells the program which aliases of its memory the samples so far have run through. Saving does so
 * too. */
void swoop_session_find_aliases(SwoopSession *self);

/* Whether any code or sleep sample has arrived. */
gboolean swoop_session_has_samples(const SwoopSession *self);

/* Whether any text, span, counter or variable has been added. */
gboolean swoop_session_has_events(const SwoopSession *self);

/* Called a few times a second while recording, with a clock that never goes back. It gives
 * profiles their Recent figures, until swoop_session_end_live(). */
void swoop_session_tick(SwoopSession *self, gint64 now_ns);
void swoop_session_end_live(SwoopSession *self);

/* The samples in a range. It needs a store. */
SwoopTally *swoop_session_tally_range(SwoopSession *self, gint64 from_ns, gint64 until_ns,
                                      GError **error);
