/* A stretch of sampling by polling over SWD. */
#include "capture/run.h"

#define FLASH_PIECE_WORDS 128
#define LONGEST_NAP_US 20000
#define UNPOWERED_BURSTS 3

/* Keeps to a rate, if one is asked for, with bursts as short as it allows. */
typedef struct {
    double rate_hz;
    double due; /* samples */
    gint64 counted_us;
} Pace;

/* Returns how many samples to take now, which after a nap may be none. */
static guint await_turn(Pace *pace)
{
    if (pace->rate_hz == 0)
        return G_MAXUINT;
    gint64 now_us = g_get_monotonic_time();
    pace->due = MIN(pace->due + (now_us - pace->counted_us) * pace->rate_hz / 1e6,
                    MAX(pace->rate_hz / 10, 2));
    pace->counted_us = now_us;
    if (pace->due >= 1)
        return (guint)pace->due;

    /* Waking at random keeps a slow rate from locking to periodic firmware. */
    double wait_us = (1 - pace->due + g_random_double()) * 1e6 / pace->rate_hz;
    g_usleep((gulong)MIN(wait_us, LONGEST_NAP_US * g_random_double_range(0.5, 1)));
    return 0;
}

static gboolean take_turn(SwoopRun *self, SwoopPoller *poller, Pace *pace, SwoopBurst *burst,
                          GError **error)
{
    guint most = await_turn(pace);
    burst->count = 0;
    burst->unpowered = FALSE;
    if (most == 0)
        return TRUE;
    if (!swoop_poller_read(poller, most, burst, error))
        return FALSE;
    pace->due -= burst->count;
    return TRUE;
}

gboolean swoop_run_poll(SwoopRun *self, GError **error)
{
    SwoopBoard *board = &self->board;
    g_autoptr(SwoopPoller) poller = swoop_board_new_poller(board, error);
    if (poller == NULL)
        return FALSE;
    swoop_run_announce(self, NULL, g_get_monotonic_time());

    Pace pace = {(double)board->config->rate_hz, 1, g_get_monotonic_time()};
    gboolean stalled = FALSE;
    for (guint unpowered = 0; swoop_board_is_wanted(board) && unpowered < UNPOWERED_BURSTS;) {
        SwoopBurst burst;
        if (!take_turn(self, poller, &pace, &burst, error))
            return FALSE;
        if (swoop_run_was_reset(self))
            return TRUE;
        if (burst.count == 0)
            continue;
        unpowered = burst.unpowered ? unpowered + 1 : 0;
        swoop_feed_polled(self->feed, burst.pcs, burst.count, burst.began_us, burst.ended_us,
                          burst.independent);

        const SwoopCoreStatus *status = &board->target->status;
        if (status->halted || status->locked_up) {
            stalled = stalled || swoop_run_note_stall(self);
            continue;
        }
        if (stalled) /* a debugger may have written the flash meanwhile */
            swoop_run_doubt_firmware(self);
        stalled = FALSE;
        if (!swoop_flash_check_step(board->flash, board->target, FLASH_PIECE_WORDS, error) ||
            !swoop_run_sampled(self, error))
            return FALSE;
    }
    return TRUE;
}
