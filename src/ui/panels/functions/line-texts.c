#include "ui/panels/functions/line-texts.h"

#include <gio/gio.h>
#include <string.h>

#include "ui/widgets/widgets.h"

#define LONGEST_CHARS 200

struct _SwoopLineTexts {
    GObject parent_instance;
    SwoopSources *sources;
    GHashTable *files; /* path to a GPtrArray of lines, which is empty until they are read */
};

G_DEFINE_FINAL_TYPE(SwoopLineTexts, swoop_line_texts, G_TYPE_OBJECT)

typedef struct {
    SwoopSources *sources;
    char *file;
    GPtrArray *lines; /* the table's, for the main thread to fill */
} Reading;

static void reading_free(gpointer data)
{
    Reading *reading = data;
    swoop_sources_unref(reading->sources);
    g_ptr_array_unref(reading->lines);
    g_free(reading->file);
    g_free(reading);
}

static void read_in_thread(GTask *task, gpointer self, gpointer data, GCancellable *unused)
{
    const Reading *reading = data;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_auto(SwoopSourceFile) file = {0};
    swoop_sources_read(reading->sources, reading->file, &file, NULL);
    for (char *rest = file.text; rest != NULL;) {
        char *line = g_strstrip(g_strdelimit(strsep(&rest, "\n"), "\t", ' '));
        g_ptr_array_add(lines,
                        g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), LONGEST_CHARS)));
    }
    g_task_return_pointer(task, lines, (GDestroyNotify)g_ptr_array_unref);
}

static void on_read(GObject *self, GAsyncResult *result, gpointer data)
{
    const Reading *reading = g_task_get_task_data(G_TASK(result));
    g_ptr_array_extend_and_steal(reading->lines, g_task_propagate_pointer(G_TASK(result), NULL));
    g_signal_emit_by_name(self, "changed");
}

void swoop_line_texts_forget(SwoopLineTexts *self)
{
    g_hash_table_remove_all(self->files);
    g_clear_pointer(&self->sources, swoop_sources_unref);
}

const char *swoop_line_texts_get(SwoopLineTexts *self, SwoopSources *sources, SwoopLocation line)
{
    if (line.file == NULL || line.line == 0)
        return "";
    if (sources != self->sources) {
        swoop_line_texts_forget(self);
        self->sources = swoop_sources_ref(sources);
    }
    GPtrArray *lines = g_hash_table_lookup(self->files, line.file);
    if (lines != NULL)
        return line.line <= lines->len ? lines->pdata[line.line - 1] : "";

    lines = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(self->files, g_strdup(line.file), lines);
    Reading *reading =
        SWOOP_NEW(Reading, swoop_sources_ref(sources), g_strdup(line.file), g_ptr_array_ref(lines));
    g_autoptr(GTask) task = g_task_new(self, NULL, on_read, NULL);
    g_task_set_task_data(task, reading, reading_free);
    g_task_run_in_thread(task, read_in_thread);
    return "";
}

static void line_texts_finalize(GObject *object)
{
    swoop_line_texts_forget(SWOOP_LINE_TEXTS(object));
    g_hash_table_unref(SWOOP_LINE_TEXTS(object)->files);
    G_OBJECT_CLASS(swoop_line_texts_parent_class)->finalize(object);
}

static void swoop_line_texts_class_init(SwoopLineTextsClass *class)
{
    G_OBJECT_CLASS(class)->finalize = line_texts_finalize;
    swoop_class_add_signal(class, "changed");
}

static void swoop_line_texts_init(SwoopLineTexts *self)
{
    self->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}
