/* Which functions are handed to another one, as far as the instructions before its calls tell. */
#pragma once

#include "elf/image/program.h"

/* A new array of SwoopFunction: those whose address is a constant first argument of `callee`. */
GPtrArray *swoop_functions_passed_to(const SwoopProgram *program, const SwoopFunction *callee);
