/* Library calls that would slow a target or mislead LeakSanitizer. The linker sends them here. */
#include <json-glib/json-glib.h>

int __wrap_fsync(int fd);

/* Every run writes each kind of export, and none has to outlast a power cut. */
int __wrap_fsync(int fd)
{
    return 0;
}

/* json-glib's parser leaks a little on text that is not JSON. */
__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);
__typeof__(g_intern_string) __wrap_g_intern_string;
__typeof__(json_from_string) __wrap_json_from_string, __real_json_from_string;
__typeof__(json_parser_load_from_data) __wrap_json_parser_load_from_data,
    __real_json_parser_load_from_data;

static void call(void (*function)(void))
{
    if (function != NULL)
        function();
}

JsonNode *__wrap_json_from_string(const char *text, GError **error)
{
    call(__lsan_disable);
    JsonNode *root = __real_json_from_string(text, error);
    call(__lsan_enable);
    return root;
}

gboolean __wrap_json_parser_load_from_data(JsonParser *parser, const char *text, gssize length,
                                           GError **error)
{
    call(__lsan_disable);
    gboolean loaded = __real_json_parser_load_from_data(parser, text, length, error);
    call(__lsan_enable);
    return loaded;
}

/* GLib leaks its table of interned strings whenever that grows, so they are kept elsewhere. */
const char *__wrap_g_intern_string(const char *string)
{
    static GMutex lock;
    static GStringChunk *strings;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (strings == NULL)
        strings = g_string_chunk_new(4096);
    return string != NULL ? g_string_chunk_insert_const(strings, string) : NULL;
}
