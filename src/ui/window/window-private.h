#pragma once

#include "ui/document/document.h"
#include "ui/document/instruments-model.h"
#include "ui/document/options-model.h"
#include "ui/start/setup.h"
#include "ui/tiles/tiles.h"
#include "ui/window/banners.h"
#include "ui/window/window.h"

struct _SwoopWindow {
    AdwApplicationWindow parent_instance;
    SwoopDocument *document;
    SwoopOptionsModel *options;
    SwoopInstrumentsModel *instruments;
    gboolean closing;                     /* as soon as the document is idle */
    void (*when_free)(SwoopWindow *self); /* waits for the probe to be let go */
    gboolean has_new_roots;               /* from the command line, and not yet remembered */
    gboolean has_unchosen_images; /* a file was opened, whose images may not be the chosen ones */
    guint open_job;               /* counts requests to open files; only the last is heeded */
    SwoopSetup *setup;
    SwoopTiles *tiles;

    /* From data/ui/window.ui. */
    AdwToastOverlay *toasts;
    GtkStack *pages;
    GtkWidget *start_page, *busy_page, *failure_page, *profile_page;
    GtkWidget *progress, *failure, *retry;
    SwoopBanners *banners;
    AdwWindowTitle *title;
    GtkWidget *record, *record_content, *elf, *live_tools, *profile_tools;
    GMenu *panels_menu;
};

typedef struct {
    const char *name; /* NULL ends a table */
    void (*activate)(SwoopWindow *self, GVariant *parameter);
    gboolean (*is_enabled)(SwoopWindow *self);
    const char *parameter_type;
    gboolean (*is_on)(SwoopWindow *self); /* for a toggle */
} SwoopWindowAction;

static inline gboolean swoop_window_is_recording(SwoopWindow *self)
{
    return swoop_document_state(self->document) == SWOOP_DOCUMENT_RECORDING;
}

/* window-actions.c: what the user can ask for, by button, menu or key. */
void swoop_window_add_actions(SwoopWindow *self);
void swoop_window_update_actions(SwoopWindow *self);

/* window-files.c: opening, dropping and saving. */
extern const SwoopWindowAction swoop_window_file_actions[];
void swoop_window_accept_drops(SwoopWindow *self);
void swoop_window_report_saved(SwoopWindow *self, const GError *error);
void swoop_window_offer_unsaved(SwoopWindow *self);

/* window-recording.c */
extern const SwoopWindowAction swoop_window_recording_actions[];
void swoop_window_record(SwoopWindow *self, const SwoopConfig *config);
void swoop_window_go_on(SwoopWindow *self);
void swoop_window_choose_shown_images(SwoopWindow *self);

/* window-instruments.c */
extern const SwoopWindowAction swoop_window_instrument_actions[];
void swoop_window_add_instruments(SwoopWindow *self);

/* window-header.c */
void swoop_window_update_header(SwoopWindow *self);
