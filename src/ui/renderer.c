#include "ui/renderer.h"

#include <epoxy/gl.h>

/* Mesa's rasterisers, as GL_RENDERER names them. */
#define SOFTWARE_RENDERERS "llvmpipe|softpipe|swrast|Software Rasterizer|\\bSWR\\b"

static gboolean has_software_gl(GdkDisplay *display)
{
    g_autoptr(GdkGLContext) context = gdk_display_create_gl_context(display, NULL);
    if (context == NULL || !gdk_gl_context_realize(context, NULL))
        return FALSE;
    gdk_gl_context_make_current(context);
    const char *name = (const char *)glGetString(GL_RENDERER);
    gboolean software = name != NULL && g_regex_match_simple(SOFTWARE_RENDERERS, name, 0, 0);
    gdk_gl_context_clear_current();
    return software;
}

/* Software GL compiles its shaders for seconds, and then needs several times Cairo's work for each
 * frame. GTK reads this key before GSK_RENDERER, which is not safe to set once it has threads. */
void swoop_choose_renderer(GdkDisplay *display)
{
    if (g_getenv("GSK_RENDERER") == NULL && has_software_gl(display))
        g_object_set_data(G_OBJECT(display), "gsk-renderer", "cairo");
}
