/* SwoopCodeView: read-only text with its samples in the gutter and along the scrollbar, under a
 * title and tools to find text and hot lines. Lines count from 1.
 *
 * Signals: "moved" when the user puts the cursor on another line; "pointed" after any move of
 *   the cursor, and before the context menu; "activated" on Enter; "edit"; and "name-line", which
 * is given a line and may return what to call it instead of its number.
 */
#pragma once

#include <adwaita.h>

#define SWOOP_TYPE_CODE_VIEW (swoop_code_view_get_type())
G_DECLARE_FINAL_TYPE(SwoopCodeView, swoop_code_view, SWOOP, CODE_VIEW, GtkBox)

/* Adds a button that emits "activated" or "edit". `icon` may be NULL. */
void swoop_code_view_add_button(SwoopCodeView *self, const char *action, const char *icon,
                                const char *name, const char *tip);
void swoop_code_view_set_title(SwoopCodeView *self, const char *title,
                               PangoEllipsizeMode ellipsize);

/* It stands above the text. NULL takes it away. */
void swoop_code_view_set_notice(SwoopCodeView *self, GtkWidget *notice);

/* `file_name` chooses the colours. NULL is for a listing, which has neither those nor line numbers.
 */
void swoop_code_view_set_text(SwoopCodeView *self, const char *text, const char *file_name);

/* Styles a line's characters from `first` up to `end`, which may lie past the last. */
typedef enum {
    SWOOP_CODE_DIM,
    SWOOP_CODE_HEADING,
} SwoopCodeStyle;

void swoop_code_view_style(SwoopCodeView *self, SwoopCodeStyle style, guint line, guint first,
                           guint end);

/* `heat` is an array of SwoopLineHeat, and `whole` the weight that their shares are of. */
void swoop_code_view_set_heat(SwoopCodeView *self, GArray *heat, double whole,
                              gboolean has_ordinary);

/* Marks lines as belonging to the selection. `note`, which may be NULL, says so in words. */
void swoop_code_view_set_marks(SwoopCodeView *self, const guint *lines, guint count,
                               const char *note);

/* Moves the cursor, and scrolls if it is out of sight. It emits nothing. */
void swoop_code_view_go_to(SwoopCodeView *self, guint line);
guint swoop_code_view_line(SwoopCodeView *self);

/* Adds to the context menu of every later text. A click for that menu moves the cursor. */
void swoop_code_view_set_menu(SwoopCodeView *self, GMenuModel *menu);

/* What is selected within a line, or else the expression at the cursor; or NULL. Free it. */
char *swoop_code_view_expression(SwoopCodeView *self);
