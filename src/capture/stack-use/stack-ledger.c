#include "capture/stack-use/stack-ledger.h"

#include "elf/image/data.h"
#include "model/records/stack-use.h"

#define NO_SP G_MAXINT64
#define SURE_FILL_BYTES 16
#define MOST_OVERFLOW_BYTES 0x10000

static const SwoopStackAccount unseen = {.fill_free = G_MAXUINT32, .sp_free = NO_SP};

void swoop_stack_ledger_init(SwoopStackLedger *self, const SwoopProgram *program,
                             const SwoopStackLayout *layout)
{
    *self = (SwoopStackLedger){program, layout, swoop_main_stack_find(program), unseen,
                               .threads = g_ptr_array_new_with_free_func(g_free)};
    self->main.look.low = self->main_stack.low;
    self->main.look.high = self->main_stack.high;
}

void swoop_stack_ledger_clear(SwoopStackLedger *self)
{
    g_ptr_array_unref(self->threads);
}

static gboolean has_ended(const SwoopStackAccount *account)
{
    return account->misses >= SWOOP_MISSES_OF_ENDED;
}

SwoopStackAccount *swoop_stack_ledger_find(const SwoopStackLedger *self, guint32 block)
{
    SWOOP_FOR_POINTERS (SwoopStackAccount, account, self->threads)
        if (account->look.block == block && !has_ended(account))
            return account;
    return NULL;
}

static void add_sp(SwoopStackAccount *account, guint32 sp)
{
    account->sp_free = MIN(account->sp_free, (gint64)sp - account->look.low);
}

static void add_look(SwoopStackAccount *account, const SwoopStackLook *look)
{
    SwoopStackLook earlier = account->look;
    guint32 free = look->mark - look->low;
    gboolean has_fill = look->mark > look->floor;
    if (has_fill && !account->had_fill) /* start-up code had yet to paint it */
        account->fill_free = G_MAXUINT32;
    else if (account->had_fill && free > account->fill_free)
        account->had_earlier_life = TRUE;
    account->look = *look;
    account->fill_free = MIN(account->fill_free, free);
    account->had_fill |= has_fill;
    account->had_broken_guard |= look->guard_is_broken;
    account->is_fresh = TRUE;
    account->misses = 0;
    if (look->saved_sp != 0 && look->low != 0)
        add_sp(account, look->saved_sp);

    /* An overflow may wipe out the name, and the header that gave the size. */
    if (look->name[0] == '\0')
        g_strlcpy(account->look.name, earlier.name, sizeof earlier.name);
    if (look->high == 0 && look->low == earlier.low)
        account->look.high = earlier.high;
}

static guint32 size_of(const SwoopStackLook *look)
{
    return look->high != 0 && look->low != 0 ? look->high - look->low : 0;
}

/* A thread that is made again and again has one row, wherever its stack lies each time. */
static SwoopStackAccount *find_earlier_life(const SwoopStackLedger *self,
                                            const SwoopStackLook *look)
{
    SWOOP_FOR_POINTERS (SwoopStackAccount, account, self->threads) {
        const SwoopStackLook *old = &account->look;
        if (has_ended(account) && g_str_equal(old->name, look->name) && old->entry == look->entry &&
            size_of(old) == size_of(look) &&
            (old->low == look->low || (size_of(look) != 0 && look->name[0] != '\0')))
            return account;
    }
    return NULL;
}

static SwoopStackAccount *open_account(SwoopStackLedger *self, const SwoopStackLook *look)
{
    SwoopStackAccount *account = g_memdup2(&unseen, sizeof unseen);
    guint64 start = 0;
    const char *variable = look->name[0] == '\0'
                               ? swoop_program_variable_at(self->program, look->block, &start)
                               : NULL;
    account->variable = start == look->block ? variable : NULL;
    g_ptr_array_add(self->threads, account);
    return account;
}

gboolean swoop_stack_ledger_add_thread(SwoopStackLedger *self, const SwoopStackLook *look)
{
    SwoopStackAccount *account = swoop_stack_ledger_find(self, look->block);
    if (account != NULL && (!swoop_looks_are_of_one_thread(&account->look, look) ||
                            (look->high != 0 && account->look.high != 0 &&
                             ABS((gint64)look->high - account->look.high) > SURE_FILL_BYTES))) {
        account->misses = SWOOP_MISSES_OF_ENDED;
        account = NULL;
    }
    if (account == NULL && (account = find_earlier_life(self, look)) != NULL)
        account->had_earlier_life = TRUE;
    if (account == NULL && self->threads->len == SWOOP_MAX_STACKS - 1)
        return FALSE;
    if (account == NULL)
        account = open_account(self, look);
    add_look(account, look);
    if (!account->had_sure_fill && look->mark - look->floor >= SURE_FILL_BYTES) {
        account->had_sure_fill = TRUE;
        self->filled++;
    }
    return TRUE;
}

void swoop_stack_ledger_add_main(SwoopStackLedger *self, const SwoopStackLook *look)
{
    add_look(&self->main, look);
}

/* Above the saved pointer, one says nothing new; and that far the stack is surely this thread's. */
static SwoopStackAccount *find_by_sp(const SwoopStackLedger *self, guint32 sp)
{
    SWOOP_FOR_POINTERS (SwoopStackAccount, account, self->threads) {
        const SwoopStackLook *look = &account->look;
        if (account->misses == 0 && look->low != 0 && sp >= look->low &&
            sp <= MAX(look->high, look->saved_sp) && sp != look->low)
            return account;
    }
    return NULL;
}

void swoop_stack_ledger_add_pointers(SwoopStackLedger *self, guint32 msp, guint32 psp)
{
    SwoopStackAccount *account = find_by_sp(self, psp);
    if (account != NULL)
        add_sp(account, psp);
    SwoopMainStack stack = self->main_stack;
    guint32 reach = size_of(&self->main.look) + MOST_OVERFLOW_BYTES;
    if (msp <= stack.high && stack.high - msp <= reach && find_by_sp(self, msp) == NULL &&
        (self->deepest_msp == 0 || msp < self->deepest_msp))
        self->deepest_msp = msp;
}

static char *name_of(const SwoopStackLedger *self, const SwoopStackAccount *account)
{
    const SwoopStackLook *look = &account->look;
    if (look->name[0] != '\0')
        return g_strdup(look->name);
    const SwoopFunction *entry = swoop_program_function_at(self->program, look->entry);
    if (look->entry != 0 && entry != NULL)
        return g_strdup(entry->short_name);
    return account->variable != NULL ? g_strdup(account->variable)
                                     : g_strdup_printf("0x%08x", look->block);
}

/* A stack without any fill has then overflowed. A few may have been filled by the application. */
static gboolean kernel_fills(const SwoopStackLedger *self)
{
    return !self->layout->row->fill_is_per_thread && 2 * self->filled >= self->threads->len;
}

static char *advise(const char *lack, const char *option, const char *otherwise)
{
    return option != NULL ? g_strdup_printf("%s Build with %s.", lack, option)
                          : g_strjoin(otherwise != NULL ? " " : "", lack, otherwise, NULL);
}

static char *explain_thread(const SwoopStackLedger *self, const SwoopStackAccount *account,
                            gboolean has_fill)
{
    const SwoopStackRow *row = self->layout->row;
    if (account->look.low == 0)
        return advise("The kernel does not keep its bounds.", row->bounds_option, NULL);
    if (!has_fill)
        return advise("It has no fill.", row->fill_option, NULL);
    return NULL;
}

static char *explain_main(const SwoopStackLedger *self, gboolean has_fill)
{
    if (self->main_stack.low == 0)
        return g_strdup("Its low end is not known. Define __StackLimit in the linker script, and "
                        "fill the stack at start-up.");
    if (!has_fill)
        return advise("It has no fill.", self->main_stack.fill_option,
                      "Fill it with a word such as 0xA5A5A5A5 at start-up.");
    return NULL;
}

static const char *find_doubt(const SwoopStackLedger *self, const SwoopStackAccount *account,
                              gboolean is_last)
{
    const SwoopFill *fill = &account->look.fill;
    if (has_ended(account))
        return "The thread has ended or left the kernel's lists, and may have gone deeper after "
               "it was last read.";
    if (account->had_earlier_life)
        return "The stack was filled anew, and may have gone deeper just before that.";
    if (self->zeros_are_doubtful && fill->word == 0 && !fill->is_address)
        return "Its fill is zero, which is also how this chip's memory reads in sleep.";
    return is_last && !account->is_fresh ? SWOOP_STACK_NOT_READ_AT_END : NULL;
}

static void add_row(const SwoopStackLedger *self, const SwoopStackAccount *account,
                    gboolean is_last, GArray *rows)
{
    const SwoopStackLook *look = &account->look;
    gboolean is_main = account == &self->main;
    gboolean has_fill = account->had_fill || (!is_main && kernel_fills(self) && look->low != 0);
    gint64 sp_free = is_main && self->deepest_msp != 0 ? (gint64)self->deepest_msp - look->low
                                                       : account->sp_free;
    gboolean overflowed = account->had_broken_guard || sp_free < 0 ||
                          (has_fill && !look->has_guard && account->fill_free < 4);
    gint64 free = overflowed ? MIN(sp_free, 0) : has_fill ? account->fill_free : sp_free;

    g_autofree char *name = is_main ? g_strdup(SWOOP_MAIN_STACK) : name_of(self, account);
    g_autofree char *note = overflowed
                                ? g_strdup("It has overflowed, so memory below it may be damaged.")
                            : is_main ? explain_main(self, has_fill)
                                      : explain_thread(self, account, has_fill);
    if (note == NULL)
        note = g_strdup(find_doubt(self, account, is_last));
    SwoopStackUse row = {
        .thread = name,
        .block = look->block,
        .low = look->low,
        .size = size_of(look) != 0 ? (gint64)size_of(look) : SWOOP_NO_BYTES,
        .used = free != NO_SP && look->high != 0 ? (gint64)look->high - look->low - free
                                                 : SWOOP_NO_BYTES,
        .free = free != NO_SP && look->low != 0 ? MAX(free, 0) : SWOOP_NO_BYTES,
        .exact = note == NULL,
        .overflowed = overflowed,
        .note = note,
    };
    if (note == NULL && row.size == SWOOP_NO_BYTES && !is_main) {
        note = advise("Its size is not known.", self->layout->row->bounds_option, NULL);
        row.note = note;
    }
    swoop_stack_uses_add(rows, &row);
}

GArray *swoop_stack_ledger_rows(const SwoopStackLedger *self, gboolean is_last)
{
    GArray *rows = swoop_stack_uses_new();
    add_row(self, &self->main, is_last, rows);
    SWOOP_FOR_POINTERS (const SwoopStackAccount, account, self->threads)
        add_row(self, account, is_last, rows);
    return rows;
}
