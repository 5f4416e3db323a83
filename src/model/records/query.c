#include "model/records/query.h"

gboolean swoop_query_has_range(const SwoopQuery *query)
{
    return query->from_ns != SWOOP_NO_TIME || query->until_ns != SWOOP_NO_TIME ||
           query->last_ns > 0;
}

SwoopRange swoop_query_range(const SwoopQuery *query)
{
    return (SwoopRange){query->from_ns, query->until_ns};
}

gboolean swoop_query_has_stretches(const SwoopQuery *query)
{
    return query->during != NULL || query->when != NULL;
}

gboolean swoop_query_splits_runs(const SwoopQuery *query)
{
    return query->during != NULL && (query->longer_than_ns > 0 || query->shorter_than_ns > 0);
}

SwoopQuery swoop_query_copy(const SwoopQuery *query)
{
    SwoopQuery copy = *query;
    copy.threads = g_strdupv(query->threads);
    copy.idle = g_strdupv(query->idle);
    copy.borrowed_idle = g_strdupv(query->borrowed_idle);
    copy.event = g_strdup(query->event);
    copy.during = g_strdup(query->during);
    copy.when = g_strdupv(query->when);
    return copy;
}

void swoop_query_clear(SwoopQuery *query)
{
    g_clear_pointer(&query->threads, g_strfreev);
    g_clear_pointer(&query->idle, g_strfreev);
    g_clear_pointer(&query->borrowed_idle, g_strfreev);
    g_clear_pointer(&query->event, g_free);
    g_clear_pointer(&query->during, g_free);
    g_clear_pointer(&query->when, g_strfreev);
}

void swoop_query_list_set(char ***list, const char *name, gboolean listed)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **item = *list; item != NULL && *item != NULL; item++)
        if (!g_str_equal(*item, name))
            g_strv_builder_add(builder, *item);
    if (listed)
        g_strv_builder_add(builder, name);
    g_strfreev(*list);
    *list = g_strv_builder_end(builder);
    if (**list == NULL)
        g_clear_pointer(list, g_strfreev);
}

gboolean swoop_query_list_has(char **list, const char *name)
{
    return list != NULL && g_strv_contains((const char *const *)list, name);
}
