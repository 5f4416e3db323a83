#include "elf/code/hazards.h"

#include <string.h>

#include "elf/code/instructions.h"

#define START_OF_RAM 0x20000000U
#define NOP 0xBF00
#define WFE 0xBF20
#define WFI 0xBF30
#define WIDE_HINT 0xF3AF
#define WIDE_WFE 0x8002
#define WIDE_WFI 0x8003
#define BARRIER 0xF3BF
#define ISB_MASK 0xFFF0
#define ISB 0x8F60
#define SAFE_NOPS 3

typedef struct {
    const SwoopFunction *waiter; /* whose WFI or WFE has been followed only by NOPs so far */
    guint nops;
    const SwoopFunction *bare;
} Search;

static void follow_waits(gpointer data, const SwoopFunction *function, guint64 address,
                         guint16 first, guint16 second)
{
    Search *search = data;
    if (search->waiter != NULL && first == NOP && ++search->nops < SAFE_NOPS)
        return;
    gboolean is_guard = first == NOP || (first == BARRIER && (second & ISB_MASK) == ISB);
    if (search->bare == NULL && !is_guard)
        search->bare = search->waiter;
    gboolean waits = first == WFI || first == WFE ||
                     (first == WIDE_HINT && (second == WIDE_WFI || second == WIDE_WFE));
    search->waiter = waits && address < START_OF_RAM ? function : NULL;
    search->nops = 0;
}

const SwoopFunction *swoop_program_find_bare_wait(const SwoopProgram *self)
{
    Search search = {0};
    swoop_program_walk(self, follow_waits, &search);
    return search.bare != NULL ? search.bare : search.waiter;
}

static gboolean sounds_like_flash_writer(const char *name)
{
    static const char *const verbs[] = {"write", "prog", "cmd"};
    if (strcasestr(name, "erase") != NULL)
        return !g_str_has_prefix(name, "std::");
    for (gsize i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (strcasestr(name, "flash") != NULL && strcasestr(name, verbs[i]) != NULL)
            return TRUE;
    return FALSE;
}

const SwoopFunction *swoop_program_find_flash_writer(const SwoopProgram *self)
{
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(self))
        if (sounds_like_flash_writer(function->short_name))
            return function;
    return NULL;
}
