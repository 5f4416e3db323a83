/* The table of panels. A new panel is a constructor and a row in panels.c.
 *
 * A panel is made when its tab is first shown, and destroyed when the tab is closed. It follows
 * the document by itself, and does no work while it is not mapped.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document/document.h"

/* Where a panel opens, unless the user has moved its neighbours elsewhere. */
typedef enum {
    SWOOP_HOME_LEFT,
    SWOOP_HOME_RIGHT,
    SWOOP_HOME_BOTTOM,
} SwoopHome;

typedef struct {
    const char *id; /* stable: stored in the layout file */
    const char *title;
    const char *icon;
    GtkWidget *(*create)(SwoopDocument *document);
    SwoopHome home;
    gboolean at_first; /* open in the default layout, where a tile's first row is in front */
    const char *key;   /* opens or raises it; may be NULL */
} SwoopPanel;

/* Ends with a row whose id is NULL. */
extern const SwoopPanel swoop_panels[];

/* Each source file is a tab, whose id is this prefix and its path. The panel "source" keeps a place
 * for them while none is open. */
#define SWOOP_FILE_TAB "file:"
#define SWOOP_SOURCE_TAB "source"

/* A tab's row, which is that of "source" for a file; NULL if there is none. */
const SwoopPanel *swoop_panel_find(const char *id);

/* The path in a file's id, else NULL. */
const char *swoop_panel_file(const char *id);

char *swoop_panel_title(const char *id);
GtkWidget *swoop_panel_create(const char *id, SwoopDocument *document);

/* The constructors, each in its panel's file. Those of the tables are in function-table.h. */
GtkWidget *swoop_profiler_panel_new(SwoopDocument *document);
GtkWidget *swoop_disassembly_panel_new(SwoopDocument *document);
GtkWidget *swoop_flame_panel_new(SwoopDocument *document);
GtkWidget *swoop_callers_panel_new(SwoopDocument *document);
GtkWidget *swoop_timeline_panel_new(SwoopDocument *document);
GtkWidget *swoop_events_panel_new(SwoopDocument *document);
GtkWidget *swoop_variables_panel_new(SwoopDocument *document);
GtkWidget *swoop_stack_use_panel_new(SwoopDocument *document);
GtkWidget *swoop_console_panel_new(SwoopDocument *document);
GtkWidget *swoop_fault_panel_new(SwoopDocument *document);
GtkWidget *swoop_compare_panel_new(SwoopDocument *document);

/* `file` is the path in the ELF. */
GtkWidget *swoop_source_panel_new(SwoopDocument *document, const char *file);
