/* SwoopLocator: finds on this machine a source file that was compiled somewhere else.
 *
 * Ownership: reference counted.
 * Threading: any thread may use it. Finding reads the disk.
 */
#pragma once

#include "model/sources/source-rules.h"

typedef struct SwoopLocator SwoopLocator;

SwoopLocator *swoop_locator_new(const SwoopSourceRules *rules, char **elf_folders);
SwoopLocator *swoop_locator_ref(SwoopLocator *self);
void swoop_locator_unref(SwoopLocator *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopLocator, swoop_locator_unref)

/* The files that match best, sorted: none, one, or several that match equally well. They
 * are `weak` if nothing but their own name speaks for them. */
char **swoop_locator_find(SwoopLocator *self, const char *recorded, gboolean *weak);
