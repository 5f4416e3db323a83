/* Keeping a recording whose own file cannot be written: because another program holds it locked,
 * it was moved or deleted, or its disk is full. It goes on in a copy, which at the end takes the
 * file's place if it can. */
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "model/file/session-file-private.h"
#include "model/records/warning.h"

#define MOST_RESCUES 32

char *swoop_unsaved_folder(void)
{
    return g_build_filename(g_get_user_state_dir(), "swoop", "unsaved", NULL);
}

static gboolean is_on_same_disk(const char *folder, int file)
{
    GStatBuf there, here;
    return g_stat(folder, &there) == 0 && fstat(file, &here) == 0 && there.st_dev == here.st_dev;
}

static SwoopStore *copy_into(SwoopSession *self, const char *folder)
{
    SwoopStore *old = self->store;
    g_autofree char *stem = g_path_get_basename(self->home != NULL ? self->home->path : old->path);
    if (g_str_has_suffix(stem, SWOOP_SESSION_SUFFIX))
        stem[strlen(stem) - strlen(SWOOP_SESSION_SUFFIX)] = '\0';
    g_autofree char *path = g_strdup_printf("%s/%s-rescued-%u_%d" SWOOP_SESSION_SUFFIX, folder,
                                            stem, self->rescues, getpid());
    g_autoptr(SwoopStore) copy =
        swoop_session_create_store(self, path, old->with_sources ? 0 : SWOOP_SAVE_NO_SOURCES, NULL);
    if (copy == NULL)
        return NULL;
    swoop_store_take_over(copy, old);
    swoop_store_go_live(copy);
    self->names_changed = self->symbols_changed = self->target_counts_changed = TRUE;
    return swoop_session_publish_store(self, copy, FALSE, NULL) ? g_steal_pointer(&copy) : NULL;
}

static SwoopStore *copy_elsewhere(SwoopSession *self, gboolean disk_is_full)
{
    g_autofree char *beside = g_path_get_dirname(self->store->path);
    g_autofree char *unsaved = swoop_unsaved_folder();
    const char *folders[] = {beside, unsaved, g_get_tmp_dir()};
    SwoopStore *copy = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(folders) && copy == NULL; i++) {
        if (folders[i] == unsaved)
            g_mkdir_with_parents(unsaved, 0700);
        if (!disk_is_full || !is_on_same_disk(folders[i], self->store->file))
            copy = copy_into(self, folders[i]);
    }
    return copy;
}

/* Where the file belongs by now, or NULL if another has taken its name. */
static char *find_home(const SwoopHome *home)
{
    char *present = swoop_output_path_of(home->file);
    if (present != NULL)
        return present;
    return home->replace || !swoop_output_is_taken(home->path) ? g_strdup(home->path) : NULL;
}

static gboolean move_home(SwoopSession *self, gboolean may_copy)
{
    g_autofree char *path = find_home(self->home), *rescued = g_strdup(self->store->path);
    if (path == NULL)
        return FALSE;
    swoop_output_claim(self->home->file, FALSE);
    SwoopSaveFlags flags =
        SWOOP_SAVE_REPLACE | (self->store->with_sources ? 0 : SWOOP_SAVE_NO_SOURCES);
    if (!swoop_store_rename(self->store, path)) {
        if (!may_copy || !swoop_session_save_as(self, path, flags, NULL, NULL))
            return FALSE;
        g_unlink(rescued);
    }
    g_clear_pointer(&self->home, swoop_home_free);
    return TRUE;
}

static void switch_to(SwoopSession *self, SwoopStore *copy, const char *trouble)
{
    g_autoptr(SwoopStore) old = self->store;
    self->store = copy;
    if (self->home != NULL) { /* the old store was a copy too */
        g_autofree char *path = swoop_output_path_of(old->file);
        if (path != NULL)
            g_unlink(path);
        return;
    }
    self->home = SWOOP_NEW(SwoopHome, g_strdup(old->path), dup(old->file),
                           old->draft != NULL && old->replace, g_strdup(trouble));
}

gboolean swoop_session_rescue(SwoopSession *self, GError **error)
{
    SwoopStore *store = self->store;
    g_autoptr(GError) failure = NULL;
    gboolean moved = store->live && swoop_store_has_moved(store);
    if (swoop_db_check(store->db, &failure) && !moved)
        return TRUE;
    if (moved) {
        g_clear_error(&failure);
        swoop_fail(&failure, SWOOP_ERROR_FAILED, "%s was moved, deleted or replaced.", store->path);
    }

    SwoopStore *copy = store->live && self->rescues++ < MOST_RESCUES
                           ? copy_elsewhere(self, failure->code == SWOOP_ERROR_DISK_FULL)
                           : NULL;
    if (copy == NULL) {
        store->live = FALSE;
        swoop_db_fail(store->db, failure);
        return swoop_db_check(store->db, error);
    }
    switch_to(self, copy, failure->message);
    if (moved)
        move_home(self, FALSE);
    g_autofree char *message = g_strdup_printf("%s Nothing is lost: the recording goes on in %s.",
                                               failure->message, self->store->path);
    swoop_session_set_warning(self, SWOOP_WARNING_SAVED_ELSEWHERE, message);
    return TRUE;
}

gboolean swoop_session_return_home(SwoopSession *self, GError **error)
{
    if (self->home == NULL || move_home(self, TRUE))
        return TRUE;
    swoop_fail(error, SWOOP_ERROR_FAILED, "%s The whole recording is in %s instead.",
               self->home->trouble, self->store->path);
    g_clear_pointer(&self->home, swoop_home_free);
    return FALSE;
}
