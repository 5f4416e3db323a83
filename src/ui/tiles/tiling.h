/* SwoopTiling: an arrangement of tabs as plain data. A tab is known by its id, which is unique. */
#pragma once

#include <glib.h>

typedef enum {
    SWOOP_EDGE_LEFT,
    SWOOP_EDGE_RIGHT,
    SWOOP_EDGE_TOP,
    SWOOP_EDGE_BOTTOM,
} SwoopEdge;

typedef struct SwoopTiling SwoopTiling;

/* A split of two layouts, or else a tile. */
struct SwoopTiling {
    SwoopTiling *first;
    SwoopTiling *second;
    gboolean vertical; /* `first` is above `second`, not to its left */
    double ratio;      /* the part of the room that `first` has */

    GPtrArray *tabs; /* a tile's ids; NULL in a split */
    guint current;

    gpointer view; /* for whoever shows it; not owned */
};

SwoopTiling *swoop_tiling_new_tile(void);
SwoopTiling *swoop_tiling_new_split(gboolean vertical, double ratio, SwoopTiling *first,
                                    SwoopTiling *second);
void swoop_tiling_free(SwoopTiling *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwoopTiling, swoop_tiling_free)

void swoop_tiling_set_ratio(SwoopTiling *split, double ratio);

/* The tiles, from the top left. They are borrowed. */
GPtrArray *swoop_tiling_tiles(SwoopTiling *self);

/* The tile that has this tab, or NULL. `index` may be NULL. */
SwoopTiling *swoop_tiling_find(SwoopTiling *self, const char *id, guint *index);

/* NULL in an empty tile. */
const char *swoop_tiling_current(const SwoopTiling *tile);

/* Puts a new, empty tile on one side of `node`, with `share` of its room, and returns it. */
SwoopTiling *swoop_tiling_split(SwoopTiling **root, SwoopTiling *node, SwoopEdge side,
                                double share);

/* Adds or moves a tab to `tile`, before the tab that is now at `index`, and makes it current.
 * This and removing take away the tiles that are left empty, unless it is the only one. */
void swoop_tiling_put(SwoopTiling **root, SwoopTiling *tile, const char *id, guint index);
void swoop_tiling_remove(SwoopTiling **root, const char *id);

char *swoop_tiling_to_json(const SwoopTiling *self);

/* NULL if the text is damaged, is of a newer version, or has no tab left. Repeated ids and those
 * that `is_known` refuses are left out, and so are the tiles that this empties. */
SwoopTiling *swoop_tiling_from_json(const char *text, gboolean (*is_known)(const char *id));
