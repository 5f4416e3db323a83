/* SwoopCodeView: read-only text with syntax colours, and samples in the gutter. Lines count from 1.
 */
#pragma once

#include <adwaita.h>

#define SWOOP_TYPE_CODE_VIEW (swoop_code_view_get_type())
G_DECLARE_FINAL_TYPE(SwoopCodeView, swoop_code_view, SWOOP, CODE_VIEW, AdwBin)

/* `file_name` chooses the colours. NULL is for a listing, which has neither those nor line numbers.
 */
void swoop_code_view_set_text(SwoopCodeView *self, const char *text, const char *file_name);
void swoop_code_view_dim_line(SwoopCodeView *self, guint line);
void swoop_code_view_set_heat(SwoopCodeView *self, GArray *heat);
void swoop_code_view_go_to(SwoopCodeView *self, guint line);
