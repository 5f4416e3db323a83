/* The inside of a session, shared by the files of src/model. */
#pragma once

#include "model/resolver.h"
#include "model/session.h"
#include "model/store.h"
#include "model/tally.h"

struct SwoopSession {
    SwoopProgram *program;
    SwoopResolver *resolver;
    SwoopSources *sources;
    SwoopKeys *keys;
    SwoopSettings settings;
    GPtrArray *warnings;
    SwoopTally *totals;
    gint64 end_ns;
    GQueue history;       /* the totals at recent ticks, oldest first */
    SwoopStore *store;    /* or NULL */
    gboolean interrupted; /* opened from a file that was never finished */

    /* A stranger's images could name any file on this machine as a source, so files are copied
     * into a session only for images that the user chose. */
    gboolean trusts_images;
    guint32 keys_with_sources; /* how many keys have had their source files kept */
};

/* The totals about two seconds ago, or NULL if the session is not live. */
const SwoopTally *swoop_session_totals_before_recent(SwoopSession *self);

/* The settings as rows of the meta table. A size of 0 marks a number. */
typedef struct {
    const char *name;
    gsize offset;
    gsize size;
} SwoopSettingField;

extern const SwoopSettingField swoop_setting_fields[];

/* Sets the entry of each core that has records. */
void swoop_session_sampled_cores(const SwoopSession *self, gboolean sampled[SWOOP_MAX_CORES]);
