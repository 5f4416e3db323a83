/* SwoopBaseline: what the Compare panel sets the open session against.
 *
 * Ownership: reference counted. Threading: its name is for any thread; only the thread that serves
 * the document compares with it.
 */
#pragma once

#include "capture/config.h"
#include "model/compare/comparison.h"
#include "ui/document/snapshot.h"

typedef struct SwoopBaseline SwoopBaseline;

/* What the snapshot shows. It keeps the session, so the next recording can be compared too. */
SwoopBaseline *swoop_baseline_new_from_view(const SwoopSnapshot *snapshot);

/* Opens a session or capture; any other of `paths` is its ELF. `config` and `program` are the open
 * session's. The callback's GTask returns a SwoopBaseline. */
void swoop_baseline_open(char **paths, const SwoopConfig *config, SwoopProgram *program,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data);

SwoopBaseline *swoop_baseline_ref(SwoopBaseline *self);
void swoop_baseline_unref(SwoopBaseline *self);

const char *swoop_baseline_name(const SwoopBaseline *self);

/* Carries a reference to the session's thread, in a panel's request. */
GVariant *swoop_baseline_to_variant(SwoopBaseline *self);
SwoopBaseline *swoop_baseline_from_variant(GVariant *variant);

/* The baseline gets the snapshot's filters and idle marks, but not its time range. */
SwoopComparison *swoop_baseline_compare(SwoopBaseline *self, SwoopSession *session,
                                        const SwoopSnapshot *snapshot, GError **error);
