/* Searching and sorting the rows of a profile. */
#pragma once

#include "model/profile/rows.h"

typedef enum {
    SWOOP_SORT_SAMPLES,
    SWOOP_SORT_TOTAL,
    SWOOP_SORT_RECENT,
    SWOOP_SORT_NAME,
    SWOOP_SORT_FILE,
    SWOOP_SORT_EXCESS, /* see swoop_row_excess() */
} SwoopSort;

/* Numbers sort from the largest down and names from A, unless `reversed`. */
typedef struct {
    SwoopSort sort;
    gboolean reversed;
    const char *search; /* part of a name or a path, in any case; NULL or "" keeps all rows */
} SwoopRowOrder;

/* A new array of the rows that match, in that order. Ties stay hottest first. */
GArray *swoop_rows_arrange(const GArray *rows, SwoopGrouping by, SwoopRowOrder order);

/* The last name of a row's path; "" if it has none. */
const char *swoop_row_file_name(const SwoopRow *row);
