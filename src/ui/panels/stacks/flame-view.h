/* SwoopFlameView: draws a call tree, the root at the top, and lets the user zoom into it.
 *
 * It emits "selected" when the user moves to a node, and "activated" for a double click or Enter;
 * swoop_flame_view_current() then says which. Put it in a scrolled window.
 */
#pragma once

#include <gtk/gtk.h>

#include "model/stacks/call-tree.h"

typedef struct {
    char *(*describe)(gpointer data, guint node); /* its tooltip */
    GdkRGBA (*colour)(gpointer data, guint node); /* NULL colours by kind and source file */
    gpointer data;
} SwoopFlameStyle;

#define SWOOP_TYPE_FLAME_VIEW (swoop_flame_view_get_type())
G_DECLARE_FINAL_TYPE(SwoopFlameView, swoop_flame_view, SWOOP, FLAME_VIEW, GtkWidget)

SwoopFlameView *swoop_flame_view_new(const SwoopFlameStyle *style);

/* Borrows the tree, which may be NULL. The old one must last until this returns, since the zoom is
 * carried over from it. */
void swoop_flame_view_set_tree(SwoopFlameView *self, const SwoopCallTree *tree);

/* Dims what does not contain `text`, now and in later trees. An empty text ends the search. */
void swoop_flame_view_search(SwoopFlameView *self, const char *text);
double swoop_flame_view_found(SwoopFlameView *self); /* their weight */

/* Outlines this function wherever it appears; NULL for none. */
void swoop_flame_view_mark(SwoopFlameView *self, const SwoopFunction *function);

/* Both are 0, the root, at first. */
guint swoop_flame_view_current(SwoopFlameView *self);
guint swoop_flame_view_zoomed(SwoopFlameView *self);
void swoop_flame_view_zoom(SwoopFlameView *self, guint node);
