/* SwoopLiteosSamples: turns LiteOS's records into a session's samples.
 *
 * Threading: belongs to its session's thread.
 */
#pragma once

#include "import/liteos/liteos.h"

typedef struct SwoopLiteosSamples SwoopLiteosSamples;

SwoopLiteosSamples *swoop_liteos_samples_new(SwoopImport *import);
void swoop_liteos_samples_free(SwoopLiteosSamples *self);

void swoop_liteos_samples_begin_section(SwoopLiteosSamples *self,
                                        const SwoopLiteosSection *section);
void swoop_liteos_samples_add(SwoopLiteosSamples *self, const SwoopLiteosRecord *record);
void swoop_liteos_samples_finish(SwoopLiteosSamples *self);

/* Appends the events and sections, for the Profile line. */
void swoop_liteos_samples_describe(const SwoopLiteosSamples *self, GString *notes);
