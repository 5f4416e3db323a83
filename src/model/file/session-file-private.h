/* What reading, writing and rescuing a session's file share. */
#pragma once

#include "model/file/session-file.h"
#include "model/session/session-private.h"

/* In session-write.c: a store with the session's images, and bringing the rest of it up to date. */
SwoopStore *swoop_session_create_store(SwoopSession *self, const char *path, SwoopSaveFlags flags,
                                       GError **error);
gboolean swoop_session_publish_store(SwoopSession *self, SwoopStore *store, gboolean last,
                                     GError **error);

/* In session-rescue.c. It fails if the store has, unless it could go on in a copy. */
gboolean swoop_session_rescue(SwoopSession *self, GError **error);

/* An idle mark is the row of the meta table that has this before it. */
#define SWOOP_META_IDLE "idle:"
#define SWOOP_META_DEADLINE "deadline:"

/* The settings as rows of the meta table. A size of 0 marks a number. */
typedef struct {
    const char *name;
    gsize offset;
    gsize size;
} SwoopSettingField;

extern const SwoopSettingField swoop_setting_fields[];
