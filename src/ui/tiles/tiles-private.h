#pragma once

#include "ui/tiles/tile.h"
#include "ui/tiles/tiles.h"

/* Where a dragged tab would go. */
typedef struct {
    SwoopTiling *node; /* NULL for nowhere */
    gboolean splits;
    SwoopEdge side;
    double share;
    guint index; /* in the node's strip, unless it splits */
    graphene_rect_t area;
} SwoopDrop;

struct _SwoopTiles {
    GtkWidget parent_instance;
    SwoopDocument *document;
    GActionGroup *actions;

    /* The layout is the truth, and the widgets follow it. They are all children of this one, so a
     * split moves no page but the one that goes to the new tile. A tile's view is a SwoopTile, and
     * a split's is its divider. */
    SwoopTiling *layout;
    GHashTable *pages; /* id -> widget */
    SwoopTiling *active;
    gboolean maximized;
    gboolean offered_variables, offered_stack_use, offered_fault;
    gboolean syncing;
    char *last_file; /* the id of the file last shown, beside which the next opens */
    char *project;   /* the ELF that the file tabs belong to */
    guint save_source;

    /* While the pointer's button is down. */
    char *dragged;
    GtkWidget *divider;
    gboolean dragging;
    graphene_point_t pointer;
    SwoopDrop drop;
    GtkWidget *highlight;
    GtkWidget *ghost;
};

/* tiles.c. After every change to the layout: makes `active`, unless NULL, the active tile and
 * gives it the focus. */
void swoop_tiles_sync(SwoopTiles *self, SwoopTiling *active);
void swoop_tiles_activate(SwoopTiles *self, SwoopTiling *tile);
void swoop_tiles_save_soon(SwoopTiles *self);

/* The node of a tile or divider that `widget` is or lies in, else NULL. */
SwoopTiling *swoop_tiles_node_of(GtkWidget *widget);

/* tiles-actions.c */
void swoop_tiles_add_actions(SwoopTiles *self);

/* tiles-home.c: where tabs open. */
SwoopTiling *swoop_tiles_default_layout(void);

/* Puts the tab in front, in `tile` or else where it is or belongs, and returns its tile. */
SwoopTiling *swoop_tiles_place(SwoopTiles *self, const char *id, SwoopTiling *tile);

/* Adds a panel to its home without raising it. Returns FALSE if it was open already. */
gboolean swoop_tiles_place_behind(SwoopTiles *self, const char *id);

/* Closes the files, leaving "source" in the place of the first. */
void swoop_tiles_close_files(SwoopTiles *self);

/* tiles-geometry.c */
GtkWidget *swoop_tiles_divider_new(const SwoopTiling *split);
void swoop_tiles_move_divider(SwoopTiles *self, GtkWidget *divider, graphene_point_t to);
void swoop_tiles_size_allocate(GtkWidget *widget, int width, int height, int baseline);

/* tiles-drag.c */
void swoop_tiles_add_gestures(SwoopTiles *self);
void swoop_tiles_end_drag(SwoopTiles *self);
