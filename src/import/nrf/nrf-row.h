/* The fields of an nRF Profiler dataset's CSV file, as Python or a spreadsheet writes them. */
#pragma once

#include "import/nrf/nrf-events.h"

typedef enum {
    SWOOP_NRF_TYPE_ID,
    SWOOP_NRF_TIMESTAMP,
    SWOOP_NRF_DATA,
    SWOOP_NRF_START_TIME, /* early datasets lack these two */
    SWOOP_NRF_END_TIME,
    SWOOP_NRF_COLUMNS,
} SwoopNrfColumn;

extern const char *const swoop_nrf_column_names[SWOOP_NRF_COLUMNS];

typedef struct {
    char separator;
    int positions[SWOOP_NRF_COLUMNS]; /* -1 for a column that is absent */
} SwoopNrfHeader;

/* Whether the line is the header. Leaves `header` alone if not. */
gboolean swoop_nrf_read_header(const char *line, SwoopNrfHeader *header);

/* Cuts up `line` in place. A field that the line does not reach is NULL. */
void swoop_nrf_split_row(char *line, const SwoopNrfHeader *header,
                         const char *fields[SWOOP_NRF_COLUMNS]);

/* The decimal marks that a file has used so far: 1 for the point, 2 for the comma. */
typedef struct {
    guint certain;
    guint doubtful; /* in numbers like 1.234, where they might separate thousands */
} SwoopDecimalMarks;

/* Fails, too, once a doubtful mark turns out not to be the one that the other numbers have. */
gboolean swoop_nrf_read_seconds(const char *text, SwoopDecimalMarks *marks, double *seconds);

/* Reads a Python list of the arguments of `event->type`. Their text is kept in `strings`. */
gboolean swoop_nrf_read_list(const char *text, SwoopNrfEvent *event, GStringChunk *strings);

/* Appends the row as the SDK's scripts would have written it. Absent times are NAN. */
void swoop_nrf_write_row(GString *out, const SwoopNrfHeader *header, guint id, const char *list,
                         const double seconds[SWOOP_NRF_COLUMNS]);
