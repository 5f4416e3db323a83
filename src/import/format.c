#include "import/format.h"

G_DEFINE_QUARK(swoop - format - error, swoop_format_error)

gboolean swoop_format_is_text(const guint8 *head, gsize size)
{
    gsize high = 0;
    for (gsize i = 0; i < size; i++) {
        if (head[i] < ' ' && !g_ascii_isspace(head[i]) && head[i] != 0x1B)
            return FALSE;
        high += head[i] >= 0x7F;
    }
    return high <= size / 2;
}
