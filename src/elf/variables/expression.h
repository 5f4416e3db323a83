/* SwoopExpression: what a user typed to name a variable or a part of one. Pure functions. */
#pragma once

#include "elf/variables/value-type.h"

typedef struct {
    char *variable; /* with its file and scopes: "motor.c::run::count"; NULL for an address */
    char *steps;    /* from there, in order: ".member", "[2]", and "*" to follow a pointer */
    guint32 address;
    SwoopValueType *type; /* of an address, else NULL */
} SwoopExpression;

/* A failure is a SWOOP_ERROR_BAD_VALUE. */
SwoopExpression *swoop_expression_parse(const char *text, GError **error);
void swoop_expression_free(SwoopExpression *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopExpression, swoop_expression_free)

/* In C's plainest spelling: "p" and "*.x" give "p->x". Free these. */
char *swoop_expression_spell_steps(const char *variable, const char *steps);
char *swoop_expression_spell(const SwoopExpression *self);

/* How many bytes at the start of a variable's name are a file's, before "::"; or 0. */
gsize swoop_expression_file_length(const char *variable);

/* The expression in a line of C that ends with the name at byte `at`: "motor.speed" for either half
 * of "speed" in "x = motor.speed.raw;". An index that is no number ends it at the array. NULL if no
 * name is there. */
char *swoop_expression_in_line(const char *line, gsize at);
