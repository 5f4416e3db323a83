/* SwoopRanking: the rows of a table, grouped, searched, sorted and expanded.
 *
 * Ownership: it borrows from its snapshot. Threading: made on any thread, and immutable after.
 */
#pragma once

#include "model/profile/row-order.h"
#include "ui/document/snapshot.h"

/* What makes a row the same one in the next ranking. It points into the program. */
typedef struct {
    gconstpointer subject; /* a SwoopFunction, or a file */
    guint line;
    const char *part; /* the name of a part of an expanded row, else NULL */
} SwoopRowId;

typedef struct {
    const SwoopRow *row;
    const SwoopRow *whole; /* the expanded row that this is a part of, else `row` */
    SwoopRowId id;
    gboolean expandable;
    gboolean expanded;
} SwoopRank;

typedef struct {
    const SwoopProfile *profile;
    SwoopGrouping by; /* function, file or line */
    gboolean has_totals;
    gboolean has_ordinary; /* rows have shares in the ordinary runs */
    gboolean searched;
    double highest_share; /* of any row, matching or not */
    GArray *rows;         /* SwoopRow: those that match, in order, without parts */
    GArray *ranks;        /* SwoopRank: what the table shows */
    GPtrArray *parts;
} SwoopRanking;

/* A floating request. `expanded` is a set of the subjects of rows. */
GVariant *swoop_ranking_request(SwoopGrouping by, SwoopSort sort, gboolean reversed,
                                const char *search, GHashTable *expanded);

/* A SwoopComputeFunc, which needs no session. */
gpointer swoop_ranking_compute(SwoopSession *session, const SwoopSnapshot *snapshot,
                               GVariant *request);
void swoop_ranking_free(gpointer ranking);

/* NULL past the end. */
const SwoopRank *swoop_ranking_at(const SwoopRanking *self, guint position);

/* G_MAXUINT if it is not there. */
guint swoop_ranking_find(const SwoopRanking *self, SwoopRowId id);

/* What the first column says of a row. */
char *swoop_ranking_name(const SwoopRanking *self, const SwoopRank *rank);

/* Whether there are too few samples to know the share within a factor of two. */
gboolean swoop_share_is_uncertain(SwoopShare share);

/* "8.43–8.59%", rounded outwards. */
char *swoop_share_interval_text(SwoopShare share);

/* A row with tabs between its cells, for the clipboard; NULL gives the titles. */
void swoop_ranking_append_text(const SwoopRanking *self, const SwoopRank *rank, GString *text);
