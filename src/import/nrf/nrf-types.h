/* SwoopNrfTypes: the kinds of event that a firmware has registered with the nRF Profiler. */
#pragma once

#include <glib.h>

#define SWOOP_NRF_USUAL_CLOCK_HZ 32768

typedef enum {
    SWOOP_NRF_INSTANT,
    SWOOP_NRF_SUBMISSION, /* to the Event Manager; its first argument is the event's address */
    SWOOP_NRF_START,      /* of the processing of the event at an address */
    SWOOP_NRF_END,
    SWOOP_NRF_FATAL, /* an event did not fit into the buffer, so the firmware stops itself */
} SwoopNrfRole;

typedef struct {
    char *label;
    char *key;  /* the label as a JSON string, unique in its type */
    guint size; /* in bytes; 0 for text */
    gboolean is_signed;
} SwoopNrfArgument;

typedef struct {
    char *name;
    SwoopNrfRole role;
    GArray *arguments; /* SwoopNrfArgument */
} SwoopNrfType;

typedef struct {
    GHashTable *by_id;
    guint64 clock_hz; /* of the timestamps; 0 if the firmware does not say */
    char *csv_hash;   /* of a dataset; or NULL */
    gboolean has_fatal_event;
} SwoopNrfTypes;

/* From the firmware's answer to the info command. */
SwoopNrfTypes *swoop_nrf_types_from_info(const char *text, GError **error);

/* From a dataset's JSON file, as UTF-8. */
SwoopNrfTypes *swoop_nrf_types_from_json(const char *text, GError **error);

void swoop_nrf_types_free(SwoopNrfTypes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopNrfTypes, swoop_nrf_types_free)

/* NULL if there is none. */
const SwoopNrfType *swoop_nrf_types_find(const SwoopNrfTypes *self, guint id);
