#include "capture/poll/thread-guess.h"

#include <math.h>

#include "target/sleep.h"

/* What speaks for a thread, in units of the natural logarithm of the odds. */
#define DEFICIT_WEIGHT 4.0 /* for each standard error by which its samples lag its reads */
#define STEADY_WEIGHT 6.0  /* times the share of the function's samples that were surely its own */
#define UNSEEN_WEIGHT (-1.0) /* if neither read found it running */

/* Reads of the pointer that found one thread: in all, or beside samples of one function. */
typedef struct {
    double reads;
    double steady; /* those that agreed with the read on the sample's other side */
} Reads;

typedef struct {
    guint32 id;
    Reads all;
    double samples;
} Thread;

typedef struct {
    GHashTable *reads;   /* Reads, by Thread */
    double total;        /* of those */
    Thread *main_thread; /* the one that it takes the most of */
} Function;

struct SwoopThreadGuess {
    const SwoopProgram *program;
    GHashTable *threads;   /* by id */
    GHashTable *functions; /* by SwoopFunction, SWOOP_PC_SLEEP, or NULL for code outside the ELF */
};

static void function_free(gpointer data)
{
    g_hash_table_unref(((Function *)data)->reads);
    g_free(data);
}

SwoopThreadGuess *swoop_thread_guess_new(const SwoopProgram *program)
{
    return SWOOP_NEW(SwoopThreadGuess, program, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     g_hash_table_new_full(NULL, NULL, NULL, function_free));
}

void swoop_thread_guess_free(SwoopThreadGuess *self)
{
    g_hash_table_unref(self->functions);
    g_hash_table_unref(self->threads);
    g_free(self);
}

static Function *function_at(SwoopThreadGuess *self, guint32 pc)
{
    gpointer key = pc == SWOOP_PC_SLEEP ? GUINT_TO_POINTER(pc)
                                        : (gpointer)swoop_program_function_at(self->program, pc);
    Function *function = g_hash_table_lookup(self->functions, key);
    if (function == NULL) {
        function = SWOOP_NEW(Function, g_hash_table_new_full(NULL, NULL, NULL, g_free));
        g_hash_table_insert(self->functions, key, function);
    }
    return function;
}

static Reads *reads_of(const Function *function, Thread *thread)
{
    Reads *reads = g_hash_table_lookup(function->reads, thread);
    if (reads == NULL)
        g_hash_table_insert(function->reads, thread, reads = g_new0(Reads, 1));
    return reads;
}

/* How much of a thread's time the function takes. */
static double share_of(const Function *function, Thread *thread)
{
    return reads_of(function, thread)->reads / thread->all.reads;
}

static void add_read(Reads *reads, gboolean steady)
{
    reads->reads++;
    reads->steady += steady;
}

static Thread *count_read(SwoopThreadGuess *self, Function *function, guint32 id, gboolean steady)
{
    Thread *thread = g_hash_table_lookup(self->threads, GUINT_TO_POINTER(id));
    if (thread == NULL) {
        thread = SWOOP_NEW(Thread, id);
        g_hash_table_insert(self->threads, GUINT_TO_POINTER(id), thread);
    }
    add_read(&thread->all, steady);
    add_read(reads_of(function, thread), steady);
    function->total++;
    if (function->main_thread == NULL ||
        share_of(function, thread) > share_of(function, function->main_thread))
        function->main_thread = thread;
    return thread;
}

/* A deficit grows until it wins the thread enough samples, starting with the least clear ones. */
static double score(const Function *function, Thread *thread)
{
    double deficit = thread->all.reads / 2 - thread->samples;
    return log(share_of(function, thread)) + DEFICIT_WEIGHT * deficit / sqrt(thread->all.reads) +
           STEADY_WEIGHT * reads_of(function, thread)->steady / function->total;
}

static Thread *choose(const Function *function, Thread *before, Thread *after)
{
    Thread *seen = score(function, before) > score(function, after) ? before : after;

    /* A thread that is briefer than the reads are apart may come and go between them. */
    Thread *other = function->main_thread;
    gboolean is_brief = other->all.steady < other->all.reads / 2;
    return is_brief && score(function, other) + UNSEEN_WEIGHT > score(function, seen) ? other
                                                                                      : seen;
}

guint32 swoop_thread_guess(SwoopThreadGuess *self, guint32 pc, guint32 before, guint32 after)
{
    Function *function = function_at(self, pc);
    Thread *first = count_read(self, function, before, before == after);
    Thread *thread = choose(function, first, count_read(self, function, after, before == after));
    thread->samples++;
    return thread->id;
}
