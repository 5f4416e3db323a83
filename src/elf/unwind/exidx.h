/* Reads .ARM.exidx and .ARM.extab, as Arm's exception handling ABI (EHABI) lays them out. They
 * describe a function's body, and so neither its prologue nor its epilogues. */
#pragma once

#include "elf/object/object.h"
#include "elf/unwind/unwind-rule.h"

/* FALSE if there is no entry, or it says that the function cannot be unwound. */
gboolean swoop_exidx_find_rule(const SwoopObject *object, guint32 address, SwoopUnwindRule *rule);
