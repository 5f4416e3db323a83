/* SwoopNameList: a program's variables or its functions, to search and to choose from. Structures,
 * arrays and pointers expand. It emits "chosen" with a text for SwoopInstrumentsModel.
 */
#pragma once

#include <adwaita.h>

#include "ui/document/choices.h"

#define SWOOP_TYPE_NAME_LIST (swoop_name_list_get_type())
G_DECLARE_FINAL_TYPE(SwoopNameList, swoop_name_list, SWOOP, NAME_LIST, AdwBin)

SwoopNameList *swoop_name_list_new(SwoopChoiceKind kind);

/* It reads the names on another thread. Without a program it shows `error`, if there is one. */
void swoop_name_list_set_program(SwoopNameList *self, SwoopProgram *program, const GError *error);

/* Keeps the names that hold the text; of an expression, its variable. */
void swoop_name_list_search(SwoopNameList *self, const char *text);
