/* tools/lint puts this before each file. GLib defines five inline functions for every type that
 * has a g_autoptr, thousands in all, and clang-tidy would spend half its time matching them. One
 * body is enough to check a cleanup function's type, and the analyzer never follows the others. */
#if __has_include(<glib/gmacros.h>)
#define GLIB_COMPILATION
#include <glib/gmacros.h>
#undef GLIB_COMPILATION

#undef _GLIB_DEFINE_AUTOPTR_CLEANUP_FUNCS
#define _GLIB_DEFINE_AUTOPTR_CLEANUP_FUNCS(Type, Parent, cleanup)                                  \
    typedef Type *_GLIB_AUTOPTR_TYPENAME(Type);                                                    \
    typedef GList *_GLIB_AUTOPTR_LIST_TYPENAME(Type);                                              \
    void _GLIB_AUTOPTR_FUNC_NAME(Type)(Type **);                                                   \
    void _GLIB_AUTOPTR_LIST_FUNC_NAME(Type)(GList **);                                             \
    G_GNUC_BEGIN_IGNORE_DEPRECATIONS                                                               \
    static G_GNUC_UNUSED inline void _GLIB_AUTOPTR_CLEAR_FUNC_NAME(Type)(Type * pointer)           \
    {                                                                                              \
        (cleanup)((Parent *)pointer);                                                              \
    }                                                                                              \
    G_GNUC_END_IGNORE_DEPRECATIONS
#endif
