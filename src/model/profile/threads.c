#include "model/profile/threads.h"

#include <stdlib.h>

#include "base/hash.h"
#include "model/session/session-private.h"

static void info_clear(gpointer data)
{
    SwoopThreadInfo *info = data;
    g_free(info->name);
    g_free(info->given_name);
}

SWOOP_DEFINE_ORDER(compare_ids, SwoopThreadInfo, id)

SwoopThreadInfo *swoop_threads_find(GArray *threads, guint32 id)
{
    if (threads->len == 0)
        return NULL;
    return bsearch(&(SwoopThreadInfo){.id = id}, threads->data, threads->len,
                   sizeof(SwoopThreadInfo), compare_ids);
}

static GArray *list_threads(SwoopSession *session)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    gboolean has_unknown = FALSE;
    const GArray *group_totals = swoop_session_group_totals(session);
    SWOOP_FOR_ARRAY (const SwoopKeyCount, group, group_totals) {
        const SwoopKey *key = swoop_keys_get(session->keys, group->key);
        if (key->thread != 0)
            g_hash_table_add(ids, GUINT_TO_POINTER(key->thread));
        else if (key->activity != SWOOP_ACTIVITY_UNAVAILABLE)
            has_unknown = TRUE;
    }
    SWOOP_FOR_TABLE (id, unused, session->threads)
        g_hash_table_add(ids, id);
    if (has_unknown && g_hash_table_size(ids) > 0)
        g_hash_table_add(ids, GUINT_TO_POINTER(0));

    GArray *threads = swoop_array_new(sizeof(SwoopThreadInfo), info_clear);
    SWOOP_FOR_TABLE (id, unused, ids)
        g_array_append_vals(threads, &(SwoopThreadInfo){.id = GPOINTER_TO_UINT(id)}, 1);
    g_array_sort(threads, compare_ids);
    return threads;
}

typedef struct {
    guint64 thread_and_function; /* first, so that a heat is its own hash key */
    guint64 samples;
    const SwoopFunction *function;
} Heat;

static gboolean is_hotter(const Heat *heat, const Heat *than)
{
    return than == NULL || heat->samples > than->samples ||
           (heat->samples == than->samples && heat->function->index < than->function->index);
}

/* Handlers interrupt every thread alike, so no thread is named after one. */
static void name_after_hottest(SwoopSession *session, GArray *threads)
{
    g_autoptr(GHashTable) heats = g_hash_table_new_full(swoop_hash64, g_int64_equal, g_free, NULL);
    g_autofree const Heat **hottest = g_new0(const Heat *, threads->len);
    const GArray *group_totals = swoop_session_group_totals(session);
    SWOOP_FOR_ARRAY (const SwoopKeyCount, group, group_totals) {
        const SwoopKey *key = swoop_keys_get(session->keys, group->key);
        const SwoopThreadInfo *thread = swoop_threads_find(threads, key->thread);
        if (thread == NULL || thread->given_name != NULL || key->exception > 1 ||
            key->activity != SWOOP_ACTIVITY_CODE)
            continue;
        const SwoopFunction *function =
            swoop_resolver_get(session->resolver, group->key, key->address, SWOOP_DETAIL_NAMES)
                .function;
        if (function == NULL || function->isr)
            continue;
        Heat first = {(guint64)function->index << 32 | (key->thread ^ function->index), 0,
                      function};
        Heat *heat = g_hash_table_lookup(heats, &first);
        if (heat == NULL)
            g_hash_table_add(heats, heat = g_memdup2(&first, sizeof first));
        heat->samples += group->samples;
        const Heat **best = &hottest[thread - (SwoopThreadInfo *)(void *)threads->data];
        if (is_hotter(heat, *best))
            *best = heat;
    }
    for (guint i = 0; i < threads->len; i++) {
        SwoopThreadInfo *thread = &g_array_index(threads, SwoopThreadInfo, i);
        if (hottest[i] != NULL)
            thread->given_name = g_strdup(hottest[i]->function->short_name);
        else if (thread->given_name == NULL)
            thread->given_name = swoop_thread_id_text(thread->id);
    }
}

static void tell_apart(GArray *threads)
{
    g_autoptr(GHashTable) once = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) again = g_hash_table_new(g_str_hash, g_str_equal);
    SWOOP_FOR_ARRAY (const SwoopThreadInfo, thread, threads)
        if (!g_hash_table_add(once, thread->given_name))
            g_hash_table_add(again, thread->given_name);
    SWOOP_FOR_ARRAY (SwoopThreadInfo, thread, threads)
        thread->name = g_hash_table_contains(again, thread->given_name)
                           ? g_strdup_printf("%s (0x%x)", thread->given_name, thread->id)
                           : g_strdup(thread->given_name);
}

GArray *swoop_session_threads(SwoopSession *session)
{
    GArray *threads = list_threads(session);
    gboolean all_named = TRUE;
    SWOOP_FOR_ARRAY (SwoopThreadInfo, info, threads) {
        const SwoopThread *known =
            g_hash_table_lookup(session->threads, GUINT_TO_POINTER(info->id));
        const SwoopFunction *entry =
            known != NULL && known->entry != 0
                ? swoop_program_function_at(session->program, known->entry & ~1ULL)
                : NULL;
        info->idle = known != NULL && known->idle;
        info->given_name = g_strdup(info->id == 0                          ? SWOOP_UNKNOWN_THREAD
                                    : known != NULL && known->name != NULL ? known->name
                                    : entry != NULL                        ? entry->short_name
                                                                           : NULL);
        all_named = all_named && info->given_name != NULL;
    }
    if (!all_named)
        name_after_hottest(session, threads);
    tell_apart(threads);
    return threads;
}

gboolean swoop_thread_matches(const SwoopThreadInfo *thread, const char *text)
{
    gboolean hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    guint64 id;
    g_autofree char *task = g_strconcat("task ", text, NULL); /* LiteOS numbers them from 0 */
    return g_str_has_suffix(thread->given_name, task) || g_str_equal(text, thread->name) ||
           g_str_equal(text, thread->given_name) ||
           (g_ascii_string_to_unsigned(text + (hex ? 2 : 0), hex ? 16 : 10, 0, G_MAXUINT32, &id,
                                       NULL) &&
            id == thread->id);
}

char *swoop_thread_id_text(guint32 id)
{
    return g_strdup_printf("0x%x", id);
}
