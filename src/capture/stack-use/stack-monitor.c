#include "capture/stack-use/stack-monitor.h"

#include "capture/stack-use/stack-ledger.h"
#include "model/records/warning.h"

#define REST_US 50000
#define TELL_US 200000
#define MAIN_REST_FACTOR 8 /* a main stack can be most of the RAM */
#define LAST_ROUNDS 12
#define LAST_LOOK_US (3 * G_USEC_PER_SEC)
#define LAST_PIECE_WORDS 256
#define LAST_JITTER_US 1000

typedef enum {
    WALK,
    COUNT,
    LOOK_AT_THREADS,
    LOOK_AT_MAIN,
} Stage;

struct SwoopStackMonitor {
    SwoopProgram *program;
    SwoopSourceQueue *queue;
    SwoopStackLayout layout;
    SwoopStackLedger ledger;
    SwoopStackReads *reads;
    gboolean is_refused, is_last;
    gint64 main_began_us, main_due_us, told_us;
    GArray *unproven; /* SwoopStackLook, which count once the next walk has found their threads */

    /* The round. */
    Stage stage;
    guint index;    /* of the list or the thread */
    GArray *listed; /* SwoopListedThread */
    gboolean lists_are_sound, blocks_are_sound;
    guint32 count, seen; /* threads, as the kernel counts them and as were looked at */
    guint rounds;
    gboolean found_all; /* in the last one */
};

gboolean swoop_stack_monitor_open(const SwoopConfig *config, SwoopProgram *program,
                                  SwoopSourceQueue *queue, SwoopStackMonitor **monitor,
                                  GError **error)
{
    *monitor = NULL;
    if (!config->stack_use)
        return TRUE;
    if (swoop_program_image_count(program) == 0)
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "Stacks are found through the firmware's ELF. Give it with --elf.");
    SwoopStackMonitor *self = *monitor =
        SWOOP_NEW(SwoopStackMonitor, program, queue, swoop_stack_layout_find(program, config->core),
                  .reads = swoop_stack_reads_new(program),
                  .unproven = g_array_new(FALSE, FALSE, sizeof(SwoopStackLook)),
                  .listed = g_array_new(FALSE, FALSE, sizeof(SwoopListedThread)));
    swoop_stack_ledger_init(&self->ledger, program, &self->layout);
    swoop_stack_monitor_restart(self);
    return TRUE;
}

void swoop_stack_monitor_free(SwoopStackMonitor *self)
{
    if (self == NULL)
        return;
    swoop_stack_ledger_clear(&self->ledger);
    swoop_stack_reads_free(self->reads);
    g_array_unref(self->unproven);
    g_array_unref(self->listed);
    g_free(self);
}

static void begin_round(SwoopStackMonitor *self)
{
    swoop_stack_reads_clear(self->reads);
    g_array_set_size(self->listed, 0);
    self->stage = WALK;
    self->index = self->count = self->seen = 0;
    self->lists_are_sound = self->blocks_are_sound = TRUE;
    self->main_began_us = 0;
}

void swoop_stack_monitor_restart(SwoopStackMonitor *self)
{
    if (self == NULL)
        return;
    g_array_set_size(self->unproven, 0);
    begin_round(self);
}

static gboolean is_listed(const SwoopStackMonitor *self, guint32 block)
{
    SWOOP_FOR_ARRAY (const SwoopListedThread, thread, self->listed)
        if (thread->block == block)
            return TRUE;
    return FALSE;
}

static void add_listed(SwoopStackMonitor *self, SwoopListedThread thread)
{
    if (!is_listed(self, thread.block))
        g_array_append_val(self->listed, thread);
}

static void walk(SwoopStackMonitor *self)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(SwoopListedThread));
    gboolean is_sound =
        swoop_thread_walk(self->reads, &self->layout, &self->layout.lists[self->index], found);
    if (swoop_stack_reads_wait(self->reads))
        return;
    self->lists_are_sound &= is_sound;
    SWOOP_FOR_ARRAY (const SwoopListedThread, thread, found)
        add_listed(self, *thread);
    self->index++;
}

/* A thread that moves between lists can slip past any walk, so a known one is looked at anyway. */
static void conclude_walk(SwoopStackMonitor *self)
{
    SWOOP_FOR_ARRAY (const SwoopStackLook, look, self->unproven)
        if (is_listed(self, look->block))
            self->blocks_are_sound &= swoop_stack_ledger_add_thread(&self->ledger, look);
    g_array_set_size(self->unproven, 0);
    SWOOP_FOR_POINTERS (SwoopStackAccount, account, self->ledger.threads) {
        if (account->misses >= SWOOP_MISSES_OF_ENDED || is_listed(self, account->look.block))
            continue;
        if (self->layout.moves)
            add_listed(self, (SwoopListedThread){account->look.block});
        else
            account->misses += self->lists_are_sound;
    }
}

static void count_threads(SwoopStackMonitor *self)
{
    SwoopVariable count = self->layout.count;
    if (count.size != 0 &&
        !swoop_stack_read_number(self->reads, count.address, count.size, &self->count))
        self->count = G_MAXUINT32;
    if (swoop_stack_reads_wait(self->reads))
        return;
    conclude_walk(self);
    self->stage = LOOK_AT_THREADS;
    self->index = 0;
}

static void look_at_thread(SwoopStackMonitor *self)
{
    SwoopListedThread thread = g_array_index(self->listed, SwoopListedThread, self->index);
    SwoopStackAccount *account = swoop_stack_ledger_find(&self->ledger, thread.block);
    if (self->is_last && account != NULL && account->is_fresh) {
        self->index++;
        self->seen++;
        return;
    }
    SwoopStackLook look;
    SwoopLookVerdict verdict =
        swoop_look_at_thread(self->reads, self->program, &self->layout, thread,
                             account != NULL ? &account->look : NULL, &look);
    if (swoop_stack_reads_wait(self->reads))
        return;
    self->index++;
    self->seen += verdict == SWOOP_LOOK_DONE;
    self->blocks_are_sound &= verdict != SWOOP_LOOK_UNSURE;
    if (verdict == SWOOP_LOOK_NO_THREAD && account != NULL)
        account->misses++;
    if (verdict != SWOOP_LOOK_DONE)
        return;
    if (self->layout.moves || thread.anchor == 0)
        self->blocks_are_sound &= swoop_stack_ledger_add_thread(&self->ledger, &look);
    else
        g_array_append_val(self->unproven, look);
}

static void look_at_main(SwoopStackMonitor *self)
{
    SwoopStackLedger *ledger = &self->ledger;
    gint64 now_us = g_get_monotonic_time();
    if (self->is_last ? ledger->main.is_fresh : now_us < self->main_due_us)
        return;
    if (self->main_began_us == 0)
        self->main_began_us = now_us;
    SwoopStackLook look;
    SwoopLookVerdict verdict =
        swoop_look_at_main(self->reads, ledger->main_stack, &ledger->main.look, &look);
    if (swoop_stack_reads_wait(self->reads))
        return;
    if (verdict == SWOOP_LOOK_DONE)
        swoop_stack_ledger_add_main(ledger, &look);
    self->main_due_us = now_us + MAIN_REST_FACTOR * (now_us - self->main_began_us);
}

static void end_round(SwoopStackMonitor *self)
{
    self->found_all = self->layout.count.size != 0
                          ? self->seen >= self->count
                          : self->lists_are_sound && self->blocks_are_sound;
    self->rounds++;
    begin_round(self);
}

/* Runs tasks until one waits for a read. Returns whether the round has ended instead. */
static gboolean advance(SwoopStackMonitor *self)
{
    while (!swoop_stack_reads_wait(self->reads)) {
        swoop_stack_reads_rewind(self->reads);
        if (self->stage == WALK && self->index == self->layout.list_count)
            self->stage = COUNT;
        if (self->stage == LOOK_AT_THREADS && self->index == self->listed->len)
            self->stage = LOOK_AT_MAIN;
        Stage stage = self->stage;
        (stage == WALK              ? walk
         : stage == COUNT           ? count_threads
         : stage == LOOK_AT_THREADS ? look_at_thread
                                    : look_at_main)(self);
        if (swoop_stack_reads_wait(self->reads))
            break;
        swoop_stack_reads_clear(self->reads);
        if (stage == LOOK_AT_MAIN) {
            end_round(self);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean refuses(SwoopStackMonitor *self, const SwoopCore *core)
{
    if (core->device->probe->misses_cache && !self->is_refused) {
        self->is_refused = TRUE;
        swoop_source_queue_warning(
            self->queue, SWOOP_WARNING_STACKS_INCOMPLETE,
            "Stacks are not read, since this ST-LINK may read past the core's data cache. Update "
            "its firmware with ST's upgrade tool.");
    }
    self->ledger.zeros_are_doubtful |= swoop_core_bus_may_stop(core);
    return self->is_refused;
}

gboolean swoop_stack_monitor_step(SwoopStackMonitor *self, SwoopCore *core, guint most_words,
                                  gint64 turn_us, gint64 *wait_us, GError **error)
{
    if (self == NULL || refuses(self, core)) {
        *wait_us = G_USEC_PER_SEC;
        return TRUE;
    }
    for (gint64 end_us = g_get_monotonic_time() + turn_us; !advance(self);) {
        if (!swoop_stack_reads_step(self->reads, core, most_words, error))
            return FALSE;
        if (g_get_monotonic_time() >= end_us)
            return TRUE;
    }
    if (g_get_monotonic_time() - self->told_us >= TELL_US) {
        self->told_us = g_get_monotonic_time();
        swoop_source_queue_stack_use(self->queue, swoop_stack_ledger_rows(&self->ledger, FALSE),
                                     FALSE);
    }
    *wait_us = g_random_int_range(REST_US / 2, REST_US); /* lest it lock to the firmware's work */
    return TRUE;
}

void swoop_stack_monitor_note_pointers(SwoopStackMonitor *self, guint32 msp, guint32 psp)
{
    if (self != NULL)
        swoop_stack_ledger_add_pointers(&self->ledger, msp, psp);
}

static gboolean all_are_fresh(const SwoopStackLedger *ledger)
{
    SWOOP_FOR_POINTERS (const SwoopStackAccount, account, ledger->threads)
        if (!account->is_fresh && account->misses < SWOOP_MISSES_OF_ENDED)
            return FALSE;
    return ledger->main.is_fresh;
}

static void warn_of_missing(const SwoopStackMonitor *self, const SwoopCore *core,
                            gboolean found_all)
{
    const SwoopStackLayout *layout = &self->layout;
    const char *option = layout->row != NULL ? layout->row->list_option : NULL;
    g_autofree char *message = NULL;
    if (layout->row == NULL && layout->kernel.name != NULL)
        message = g_strdup_printf("Only the main stack is listed, since the debug information does "
                                  "not describe %s's threads. Build the kernel with -g.",
                                  layout->kernel.name);
    else if (layout->row != NULL && !layout->lists_all)
        message = g_strdup_printf("Only the stacks of threads that were seen running are listed, "
                                  "since the kernel keeps no list of them all.%s%s%s",
                                  option != NULL ? " Build with " : "",
                                  option != NULL ? option : "", option != NULL ? "." : "");
    else if (layout->row != NULL && !found_all)
        message = g_strconcat("Some threads' stacks may be missing. ",
                              swoop_core_bus_may_stop(core)
                                  ? "This chip's memory cannot be read while its core sleeps."
                                  : "The kernel's lists of threads are damaged, or never held "
                                    "still for long enough.",
                              NULL);
    if (message != NULL)
        swoop_source_queue_warning(self->queue, SWOOP_WARNING_STACKS_INCOMPLETE, message);
}

gboolean swoop_stack_monitor_finish(SwoopStackMonitor *self, SwoopCore *core, GError **error)
{
    if (self == NULL || refuses(self, core))
        return TRUE;
    swoop_stack_monitor_restart(self);
    self->is_last = TRUE;
    self->rounds = 0;
    self->ledger.main.is_fresh = FALSE;
    SWOOP_FOR_POINTERS (SwoopStackAccount, account, self->ledger.threads)
        account->is_fresh = FALSE;

    /* The walk of the round after one that found all proves its looks. */
    gint64 end_us = g_get_monotonic_time() + LAST_LOOK_US;
    gboolean found_all = FALSE;
    while (self->rounds < LAST_ROUNDS && g_get_monotonic_time() < end_us) {
        gboolean had_all = self->rounds > 0 && self->found_all, has_ended = advance(self);
        found_all |= has_ended && had_all;
        if (has_ended && found_all && all_are_fresh(&self->ledger))
            break;
        if (has_ended) /* to meet the firmware in another state */
            g_usleep(g_random_int_range(0, LAST_JITTER_US));
        if (!swoop_stack_reads_step(self->reads, core, LAST_PIECE_WORDS, error))
            return FALSE;
    }
    warn_of_missing(self, core, found_all);
    swoop_source_queue_stack_use(self->queue, swoop_stack_ledger_rows(&self->ledger, TRUE), TRUE);
    return TRUE;
}
