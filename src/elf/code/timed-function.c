#include "elf/code/timed-function.h"

#include <string.h>

#include "base/error.h"
#include "base/nearest.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/image/function-names.h"
#include "elf/image/image-private.h"

#define MOST_LISTED 6

/* Not entered by a call, so no copy of its function. */
static gboolean is_cold_piece(const SwoopFunction *function)
{
    return strstr(function->symbol, ".cold") != NULL;
}

static gboolean is_part(const SwoopFunction *function)
{
    return strstr(function->symbol, ".part.") != NULL;
}

static gboolean is_callable(const SwoopFunction *function)
{
    return !function->is_section && !function->is_plain && !is_cold_piece(function);
}

static gboolean is_same_place(SwoopLocation a, SwoopLocation b)
{
    return a.line == b.line && g_strcmp0(a.file, b.file) == 0;
}

/* Whether both were compiled from one function of the source. */
static gboolean is_same_source(SwoopProgram *program, const SwoopFunction *a,
                               const SwoopFunction *b)
{
    return a == b ||
           (g_str_equal(a->name, b->name) &&
            swoop_program_image_path_of(program, a) == swoop_program_image_path_of(program, b) &&
            is_same_place(swoop_program_definition(program, a),
                          swoop_program_definition(program, b)));
}

static gboolean finds_only(SwoopProgram *program, const char *text, const SwoopFunction *function)
{
    SWOOP_FOR_POINTERS (const SwoopFunction, other, swoop_program_functions(program))
        if (is_callable(other) && swoop_function_matches(program, other, text) &&
            !is_same_source(program, function, other))
            return FALSE;
    return TRUE;
}

char *swoop_timed_function_text(SwoopProgram *program, const SwoopFunction *function)
{
    const char *names[] = {function->short_name, function->name};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (finds_only(program, names[i], function))
            return g_strdup(names[i]);
    const char *file = swoop_program_definition(program, function).file;
    g_autoptr(GPtrArray) path = swoop_path_split(file != NULL ? file : "");
    for (guint first = path->len; first-- > 0;) {
        g_autofree char *tail = swoop_path_join(path, first, path->len);
        g_autofree char *text = g_strconcat(tail, ":", function->name, NULL);
        if (finds_only(program, text, function))
            return g_steal_pointer(&text);
    }
    return g_strdup_printf("0x%08" G_GINT64_MODIFIER "x", function->address);
}

typedef void InlinedFunc(gpointer data, const SwoopFrame *frame, const SwoopFunction *host);

/* GCC may split a function and inline the piece back, which it describes as a call from the
 * function's first line. That is no copy. */
static void visit_inlined(SwoopProgram *program, InlinedFunc *visit, gpointer data)
{
    for (guint i = 0; i < swoop_program_image_count(program); i++) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(program, i, &offset);
        g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(guint64));
        if (image->debug_info != NULL)
            swoop_debug_info_list_inlined(image->debug_info, addresses);
        SWOOP_FOR_ARRAY (const guint64, address, addresses) {
            SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
            guint depth = swoop_program_frames_at(program, *address + offset, frames);
            for (const SwoopFrame *frame = frames; frame + 1 < frames + depth; frame++)
                if (!is_same_place(frame->defined, frame[1].defined) ||
                    !is_same_place(frame->defined, frame[1].at))
                    visit(data, frame, swoop_program_function_at(program, *address + offset));
        }
    }
}

typedef struct {
    const SwoopFunction *function;
    SwoopLocation defined;
    gboolean found;
} CopySearch;

/* GCC gives an inlined static of C++ only its plain name. */
static void find_copy(gpointer data, const SwoopFrame *frame, const SwoopFunction *host)
{
    CopySearch *search = data;
    search->found |=
        is_same_place(frame->defined, search->defined) &&
        (g_str_equal(frame->name, search->function->name) ||
         (strchr(frame->name, '(') == NULL && strstr(search->function->name, frame->name) != NULL));
}

typedef struct {
    const char *text;
    GPtrArray *hosts; /* their short names */
} HostSearch;

static void find_host(gpointer data, const SwoopFrame *frame, const SwoopFunction *host)
{
    HostSearch *search = data;
    const char *names[] = {frame->name, frame->short_name};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!g_str_has_suffix(search->text, names[i]))
            continue;
        gsize before = strlen(search->text) - strlen(names[i]);
        g_autofree char *file = g_strndup(search->text, MAX(before, 1) - 1);
        if ((before == 0 || (search->text[before - 1] == ':' && frame->defined.file != NULL &&
                             swoop_path_ends_in(frame->defined.file, file))) &&
            !g_ptr_array_find_with_equal_func(search->hosts, host->short_name, g_str_equal, NULL))
            g_ptr_array_add(search->hosts, (gpointer)host->short_name);
    }
}

static char *join_some(const GPtrArray *names)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MOST_LISTED); i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > MOST_LISTED)
        g_string_append_printf(list, " and %u more", names->len - MOST_LISTED);
    return g_string_free(list, FALSE);
}

static gboolean refuse_unknown(SwoopProgram *program, const char *text, GError **error)
{
    if (swoop_program_image_count(program) == 0)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” cannot be found without an ELF. Give one with --elf.", text);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    visit_inlined(program, find_host, &(HostSearch){text, names});
    if (names->len > 0) {
        g_autofree char *hosts = join_some(names);
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                          "“%s” has no code of its own: it is inlined into %s. Time %s, mark it "
                          "noinline, or put markers around it.",
                          text, hosts, names->len > 1 ? "one of those" : "that");
    }
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        if (is_callable(function))
            g_ptr_array_add(names, (gpointer)function->short_name);
    g_autofree char *nearest = swoop_nearest_names(text, names);
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "The ELF has no function “%s”: it is misspelt, or was optimised away.%s",
                      text, nearest);
}

static gboolean refuse_ambiguous(SwoopProgram *program, const GPtrArray *matches, const char *text,
                                 GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < matches->len; i++) {
        char *own = i < MOST_LISTED * 2 ? swoop_timed_function_text(program, matches->pdata[i])
                                        : g_strdup_printf("%u", i);
        if (g_ptr_array_find_with_equal_func(texts, own, g_str_equal, NULL))
            g_free(own);
        else
            g_ptr_array_add(texts, own);
    }
    g_autofree char *list = join_some(texts);
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "Several functions are called “%s”. Give one of these: %s.", text, list);
}

static guint64 rank(const SwoopTransfers *transfers, const SwoopFunction *function,
                    const char *text)
{
    gboolean is_clone_asked = strchr(text, '.') != NULL && g_str_equal(function->symbol, text);
    return (guint64)is_clone_asked << 33 | (guint64)!is_part(function) << 32 |
           transfers->flows[function->index].in->len;
}

/* Code that has several names may run for any of them: the linker folds equal functions, and unused
 * handlers share one. The run-time library's own aliases say nothing to the user. */
static char *name_with_aliases(SwoopProgram *program, const SwoopFunction *function,
                               const char *text)
{
    gint64 offset;
    const SwoopObject *object = swoop_program_image_of(program, function, &offset)->named;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    g_autofree char *own = swoop_timed_function_text(program, function);
    const char *first = own, *other = NULL;
    guint others = 0;
    for (guint i = swoop_object_first_symbol(object, function->address - offset);
         i < object->symbols->len; i++) {
        const SwoopSymbol *symbol = &g_array_index(object->symbols, SwoopSymbol, i);
        if (symbol->address != function->address - offset)
            break;
        SwoopName name = swoop_name_from_symbol(symbol->name, strings);
        if (g_str_has_prefix(text, "__") && g_str_equal(name.whole, text) &&
            !g_str_equal(name.whole, function->name))
            first = name.whole;
        if (symbol->kind != SWOOP_SYMBOL_FUNCTION || g_str_equal(name.whole, function->name) ||
            g_str_has_prefix(symbol->name, "__") || g_strcmp0(name.brief, other) == 0)
            continue;
        others++;
        other = name.brief;
        if (g_str_equal(name.brief, text) || g_str_equal(name.whole, text))
            first = name.brief;
    }
    return others == 0   ? g_strdup(first)
           : others == 1 ? g_strdup_printf("%s or %s", first, first == own ? other : own)
                         : g_strdup_printf("%s or %u others", first, others);
}

gboolean swoop_timed_function_find(SwoopProgram *program, const SwoopTransfers *transfers,
                                   const char *text, SwoopTimedFunction *found, GError **error)
{
    g_autofree char *clean = g_strstrip(swoop_clean_text(text, -1, FALSE));
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    SWOOP_FOR_POINTERS (SwoopFunction, function, swoop_program_functions(program))
        if (*clean != '\0' && is_callable(function) &&
            swoop_function_matches(program, function, clean))
            g_ptr_array_add(matches, function);
    if (matches->len == 0)
        return refuse_unknown(program, clean, error);

    const SwoopFunction *best = matches->pdata[0];
    SWOOP_FOR_POINTERS (const SwoopFunction, function, matches) {
        if (!is_same_source(program, best, function))
            return refuse_ambiguous(program, matches, clean, error);
        if (rank(transfers, function, clean) > rank(transfers, best, clean))
            best = function;
    }

    CopySearch copies = {best, swoop_program_definition(program, best), is_part(best)};
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(program))
        copies.found |=
            function != best && is_callable(function) && is_same_source(program, best, function);
    if (!copies.found)
        visit_inlined(program, find_copy, &copies);
    *found = (SwoopTimedFunction){best, name_with_aliases(program, best, clean), copies.found};
    return TRUE;
}
