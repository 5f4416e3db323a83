#include "base/nearest.h"

#include <string.h>

#include "base/arrays.h"

#define MOST_NAMES 3
#define MOST_COMPARED 64 /* bytes of a name */

typedef struct {
    const char *name;
    guint distance;
} Match;

/* Levenshtein's distance, without regard to case, and with a swap of neighbours as one edit. */
static guint edit_distance(const char *a, const char *b)
{
    guint rows = strnlen(a, MOST_COMPARED), columns = strnlen(b, MOST_COMPARED);
    guint8 cost[MOST_COMPARED + 1][MOST_COMPARED + 1];
    for (guint i = 0; i <= rows; i++) {
        for (guint j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            gboolean differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

/* People leave out a name's scopes, or a prefix such as its module's. */
static guint distance_to(const char *wanted, const char *name)
{
    const char *colon = strrchr(name, ':');
    guint distance = edit_distance(wanted, name);
    if (colon != NULL)
        distance = MIN(distance, edit_distance(wanted, colon + 1));
    return strlen(wanted) > 2 && strcasestr(name, wanted) != NULL ? MIN(distance, 2) : distance;
}

static int by_nearness(gconstpointer first, gconstpointer second)
{
    const Match *a = first, *b = second;
    return a->distance != b->distance ? SWOOP_COMPARE(a->distance, b->distance)
                                      : strcmp(a->name, b->name);
}

char *swoop_nearest_names(const char *wanted, const GPtrArray *names)
{
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(Match));
    SWOOP_FOR_POINTERS (const char, name, names)
        g_array_append_val(matches, ((Match){name, distance_to(wanted, name)}));
    g_array_sort(matches, by_nearness);

    const char *best[MOST_NAMES];
    guint count = 0;
    SWOOP_FOR_ARRAY (const Match, match, matches) {
        guint least = g_array_index(matches, Match, 0).distance;
        if (count == MOST_NAMES || match->distance > MAX(least, MIN(least + 1, strlen(wanted) / 3)))
            break;
        if (count == 0 || !g_str_equal(best[count - 1], match->name))
            best[count++] = match->name;
    }
    if (count == 0)
        return g_strdup("");
    GString *text = g_string_new(count == 1 ? " The nearest name is " : " The nearest names are ");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " and ", best[i]);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}
