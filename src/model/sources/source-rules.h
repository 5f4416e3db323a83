/* SwoopSourceRules: what the user has said about where sources are. */
#pragma once

#include "elf/image/program.h"

typedef struct {
    char **maps;  /* "OLD=NEW"; either may be NULL */
    char **roots; /* folders to search */
} SwoopSourceRules;

void swoop_source_rules_clear(SwoopSourceRules *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopSourceRules, swoop_source_rules_clear)

/* The rules of `first`, then those of `second` that are new, with local paths made absolute. */
SwoopSourceRules swoop_source_rules_join(const SwoopSourceRules *first,
                                         const SwoopSourceRules *second);

/* Refuses a map without "=", and a root that is no folder. */
gboolean swoop_source_rules_check(const SwoopSourceRules *self, GError **error);

/* The map under which `recorded` is `local`, made as general as the two paths allow. */
char *swoop_source_map_infer(const char *recorded, const char *local);

/* A project is the path of the program's first ELF, as a key file's group. NULL without an ELF. */
char *swoop_project_name(const SwoopProgram *program);

/* Rules are remembered per project, in swoop/projects.ini under the user's configuration folder. */
SwoopSourceRules swoop_source_rules_recall(const SwoopProgram *program);
gboolean swoop_source_rules_remember(const SwoopSourceRules *self, const SwoopProgram *program,
                                     GError **error);
