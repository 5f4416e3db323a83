#include "samplers.h"

#include <math.h>

#define JOB_NS (30 * US)
#define SWO_STEP_NS (128 * US)
#define READ_NS (40 * US)
#define STACKS_STEP_NS (20 * MS)

static double random_at(guint64 number, guint32 run)
{
    guint64 bits = (number + ((guint64)run << 40)) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return ldexp((double)(bits >> 11), -53);
}

static guint function_at(double place, double share_of_a)
{
    return place < 0.002 ? 2 : place < 0.102 ? 1 : place < 0.102 + share_of_a ? 0 : SLEEP;
}

static guint periodic(gint64 time_ns, guint32 run, gint64 period_ns)
{
    gint64 offset_ns = (gint64)(random_at(0, run) * (double)period_ns);
    return function_at((double)((time_ns + offset_ns) % period_ns) / (double)period_ns, 0.31);
}

guint firmware_random(gint64 time_ns, guint32 run)
{
    return function_at(random_at(time_ns / JOB_NS, run), 0.31);
}

guint firmware_tick(gint64 time_ns, guint32 run)
{
    return periodic(time_ns, run, MS);
}

guint firmware_frames(gint64 time_ns, guint32 run)
{
    return periodic(time_ns, run, 20 * MS);
}

guint firmware_paced(gint64 time_ns, guint32 run)
{
    return periodic(time_ns, run, 32 * US);
}

guint firmware_phases(gint64 time_ns, guint32 run)
{
    return function_at(random_at(time_ns / JOB_NS, run),
                       time_ns / SWOOP_NS_PER_S % 2 ? 0.11 : 0.51);
}

guint firmware_turns(gint64 time_ns, guint32 run)
{
    return time_ns / SWOOP_NS_PER_S % 2;
}

static gint64 up_to(GRand *rand, gint64 most)
{
    return (gint64)(g_rand_double(rand) * (double)most);
}

/* Adds evenly spaced times, and returns when the next such run may start. */
static gint64 add_run(GArray *times, GRand *rand, Sampler sampler, gint64 now_ns, guint slowness)
{
    if (sampler == SAMPLER_STACKS) {
        now_ns += (gint64)(-log1p(-g_rand_double(rand)) * STACKS_STEP_NS * slowness);
        g_array_append_val(times, now_ns);
        return now_ns;
    }
    gboolean polled = sampler == SAMPLER_POLL;
    gint64 step_ns = polled ? READ_NS : SWO_STEP_NS * slowness;
    gint64 length_ns = polled ? 2 * MS + up_to(rand, 2 * MS) : 5 * MS + up_to(rand, 10 * MS);
    gint64 time_ns = now_ns + (sampler == SAMPLER_FIXED ? 0 : up_to(rand, step_ns));
    for (; time_ns < now_ns + length_ns; time_ns += step_ns)
        g_array_append_val(times, time_ns);
    if (sampler == SAMPLER_FIXED)
        return time_ns;
    return now_ns + (polled ? (length_ns + 500 * US + up_to(rand, MS)) * slowness : length_ns);
}

void sample_firmware(SwoopSession *session, Firmware firmware, guint32 run, Sampler sampler,
                     SwoopRange range, guint slowness)
{
    static const SwoopSettings settings[] = {
        [SAMPLER_SWO] = {"swo", .grid_shifted = 1},
        [SAMPLER_FIXED] = {"swo"},
        [SAMPLER_POLL] = {"poll", .burst_samples = 78},
        [SAMPLER_STACKS] = {"stacks"},
    };
    swoop_session_set_settings(session, &settings[sampler]);
    g_autoptr(GRand) rand = g_rand_new_with_seed(run + (guint32)range.from_ns);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gint64 now_ns = range.from_ns; now_ns < range.until_ns;)
        now_ns = add_run(times, rand, sampler, now_ns, slowness);

    guint32 ids[SLEEP + 1];
    for (guint i = 0; i <= SLEEP; i++)
        ids[i] = made_up_key(session, (const char *[]){"a", "b", "c", ""}[i], (SwoopKey){0});
    const gint64 *times_ns = (void *)times->data;
    g_autofree guint32 *keys = g_new(guint32, times->len);
    guint count = 0;
    for (; count < times->len && times_ns[count] < range.until_ns; count++)
        keys[count] = ids[firmware(times_ns[count], run)];
    swoop_session_add_samples(session, &(SwoopSamples){count, keys, times_ns});
    swoop_session_extend(session, range.until_ns);
}

SwoopSession *record_firmware(Firmware firmware, guint32 run, Sampler sampler, gint64 length_ns)
{
    SwoopSession *session = made_up_bare_session();
    sample_firmware(session, firmware, run, sampler, (SwoopRange){0, length_ns}, 1);
    return session;
}

SwoopProfile *whole_profile(SwoopSession *session)
{
    return swoop_profile_new(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES), NULL);
}

SwoopShare function_share(const SwoopProfile *profile, char function)
{
    g_autoptr(GArray) rows = swoop_profile_rows(profile, SWOOP_BY_FUNCTION);
    for (guint i = 0; i < rows->len; i++)
        if (g_array_index(rows, SwoopRow, i).name[0] == function)
            return g_array_index(rows, SwoopRow, i).share;
    SwoopEstimate none = swoop_profile_estimate(profile, &(SwoopPart){0});
    return swoop_estimate_share(&none);
}
