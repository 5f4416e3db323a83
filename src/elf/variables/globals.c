#include "elf/variables/globals.h"

#include <string.h>

#include "base/error.h"
#include "base/nearest.h"
#include "base/path.h"
#include "elf/image/function-names.h"
#include "elf/image/image-private.h"
#include "elf/object/build-path.h"
#include "elf/variables/expression.h"

#define MOST_LISTED 8
#define ANONYMOUS "(anonymous namespace)::"

/* A variable that DWARF names, and that has no address. */
typedef struct {
    const SwoopVariableFacts *facts;
    const SwoopImage *image;
} Absent;

struct SwoopGlobals {
    SwoopProgram *program;
    GArray *globals;
    GArray *absent;
    GStringChunk *strings;
};

/* One image's part of the work. */
typedef struct {
    SwoopGlobals *self;
    const SwoopImage *image;
    gint64 offset;
    GHashTable *typed;    /* the symbols of the variables that DWARF describes */
    GHashTable *declared; /* SwoopVariableFacts by name */
    GHashTable *reworked; /* names */
} Survey;

static const char *last_part(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon != NULL ? colon + 1 : name;
}

static guint section_at(const SwoopObject *object, guint64 address)
{
    SWOOP_FOR_ARRAY (const SwoopSection, section, object->sections)
        if (section->allocated && address - section->address < section->size)
            return section_index;
    return G_MAXUINT;
}

/* A symbol at the variable's address that has its name, mangled or not. */
static const SwoopSymbol *symbol_of(const SwoopObject *object, const SwoopVariableFacts *facts)
{
    for (guint i = swoop_object_first_symbol(object, facts->address); i < object->symbols->len;
         i++) {
        const SwoopSymbol *symbol = &g_array_index(object->symbols, SwoopSymbol, i);
        if (symbol->address != facts->address)
            break;
        if (symbol->kind == SWOOP_SYMBOL_DATA && strstr(symbol->name, last_part(facts->name)))
            return symbol;
    }
    return NULL;
}

static void add(Survey *survey, SwoopGlobal global, const SwoopSymbol *symbol)
{
    const GArray *sections = survey->image->named->sections;
    gboolean is_placed = symbol->section < sections->len;
    global.image = survey->image;
    global.size = symbol->size;
    global.address = is_placed ? swoop_image_data_address(survey->image, survey->offset, symbol)
                               : symbol->address;
    global.is_in_ram = is_placed && g_array_index(sections, SwoopSection, symbol->section).writable;
    g_array_append_val(survey->self->globals, global);
}

static const char *keep(SwoopGlobals *self, const char *text)
{
    return g_string_chunk_insert_const(self->strings, text);
}

/* NULL for what no expression can name, such as a table of virtual functions. */
static const char *name_of(SwoopGlobals *self, const SwoopSymbol *symbol)
{
    g_autoptr(GString) name =
        g_string_new(swoop_name_from_symbol(symbol->name, self->strings).whole);
    g_string_replace(name, ANONYMOUS, "", 0);
    g_string_replace(name, "()", "", 0);
    g_autoptr(SwoopExpression) parsed = swoop_expression_parse(name->str, NULL);
    return parsed != NULL && parsed->variable != NULL && *parsed->steps == '\0'
               ? keep(self, name->str)
               : NULL;
}

/* The linker points the DWARF of what it drops at 0, or at the end of the address space. */
static gboolean add_static(Survey *survey, const SwoopVariableFacts *facts)
{
    const SwoopObject *object = survey->image->named;
    const SwoopSymbol *symbol = symbol_of(object, facts);
    SwoopSymbol place = {.address = facts->address, .section = section_at(object, facts->address)};
    if (symbol == NULL &&
        (facts->base == 0 || facts->base >= G_MAXUINT32 - 1 || place.section == G_MAXUINT))
        return FALSE;
    g_hash_table_add(survey->typed, (gpointer)symbol);
    /* DWARF 2 has no namespaces, but the symbol tells them. */
    const char *name = symbol != NULL && g_str_has_prefix(symbol->name, "_ZN")
                           ? name_of(survey->self, symbol)
                           : NULL;
    if (name == NULL || !g_str_has_suffix(name, facts->name))
        name = facts->name;
    add(survey,
        (SwoopGlobal){name, .file = facts->unit, .type = facts->type, .kind = facts->kind,
                      .entry = facts->entry},
        symbol != NULL ? symbol : &place);
    return TRUE;
}

static void add_described(Survey *survey, const GArray *variables)
{
    SWOOP_FOR_ARRAY (const SwoopVariableFacts, facts, variables) {
        if (facts->storage == SWOOP_STORAGE_STATIC && add_static(survey, facts))
            continue;
        if (facts->storage == SWOOP_STORAGE_DECLARED)
            g_hash_table_insert(survey->declared, facts->name, (gpointer)facts);
        if (facts->storage == SWOOP_STORAGE_REWORKED)
            g_hash_table_add(survey->reworked, facts->name);
        g_array_append_val(survey->self->absent, ((Absent){facts, survey->image}));
    }
}

/* Code without DWARF may define what other code declares, and so may a linker script. */
static void add_symbol(Survey *survey, const SwoopSymbol *symbol)
{
    gboolean is_label = symbol->kind != SWOOP_SYMBOL_DATA;
    gboolean is_typed = g_hash_table_contains(survey->typed, symbol);
    gboolean is_declared = g_hash_table_contains(survey->declared, symbol->name);
    if (is_label ? !is_declared && !swoop_address_is_peripheral(symbol->address) : is_typed)
        return;
    const char *name = name_of(survey->self, symbol);
    if (name == NULL || g_hash_table_contains(survey->reworked, name))
        return;
    g_autofree char *file = swoop_text_printable(symbol->file != NULL ? symbol->file : "");
    SwoopGlobal global = {name, .file = keep(survey->self, file), .kind = SWOOP_DATA_INTEGER,
                          .is_label = is_label};
    const SwoopVariableFacts *facts =
        symbol->file == NULL ? g_hash_table_lookup(survey->declared, name) : NULL;
    if (facts != NULL) {
        global.type = facts->type;
        global.kind = facts->kind;
        global.entry = facts->entry;
    }
    add(survey, global, symbol);
}

static void add_image(SwoopGlobals *self, const SwoopImage *image, gint64 offset)
{
    g_autoptr(GHashTable) typed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) reworked = g_hash_table_new(g_str_hash, g_str_equal);
    Survey survey = {self, image, offset, typed, declared, reworked};
    const GArray *variables =
        image->debug_info != NULL ? swoop_debug_info_variables(image->debug_info) : NULL;
    if (variables != NULL)
        add_described(&survey, variables);
    SWOOP_FOR_ARRAY (const SwoopSymbol, symbol, image->named->symbols)
        if (symbol->kind == SWOOP_SYMBOL_DATA || symbol->kind == SWOOP_SYMBOL_LABEL)
            add_symbol(&survey, symbol);
    SWOOP_FOR_ARRAY (const SwoopSymbol, constant, image->named->constants)
        add_symbol(&survey, &(SwoopSymbol){constant->name, .address = constant->address,
                                           .section = G_MAXUINT, .kind = SWOOP_SYMBOL_LABEL});
}

static int by_name(gconstpointer first, gconstpointer second)
{
    const SwoopGlobal *a = first, *b = second;
    int order = g_ascii_strcasecmp(a->name, b->name);
    order = order != 0 ? order : strcmp(a->name, b->name);
    return order != 0 ? order : SWOOP_COMPARE(a->address, b->address);
}

/* Each unit that uses an inline or a common variable describes it. */
static void drop_repeats(GArray *globals)
{
    SwoopGlobal *all = (SwoopGlobal *)globals->data;
    guint kept = 0;
    for (guint i = 0; i < globals->len; i++)
        if (kept == 0 || by_name(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    g_array_set_size(globals, kept);
}

static gboolean is_from(const char *unit, const SwoopImage *image, const char *file)
{
    return file == NULL || (*unit != '\0' && swoop_path_ends_in(unit, file)) ||
           swoop_path_ends_in(image->display_name, file);
}

/* The name behind the shortest tail of a path that fits it alone among its namesakes, or NULL. */
static const char *tell_apart(SwoopGlobals *self, const SwoopGlobal *global, const char *path,
                              const SwoopGlobal *namesakes, guint count)
{
    g_autoptr(GPtrArray) names = swoop_path_split(path);
    for (guint first = names->len; first-- > 0;) {
        g_autofree char *tail = swoop_path_join(names, first, names->len);
        g_autofree char *text = g_strconcat(tail, "::", global->name, NULL);
        guint fitting = 0;
        for (guint i = 0; i < count && fitting < 2; i++)
            fitting += is_from(namesakes[i].file, namesakes[i].image, tail);
        if (fitting == 1 && swoop_expression_file_length(text) > 0)
            return keep(self, text);
    }
    return NULL;
}

static void choose_expressions(SwoopGlobals *self)
{
    SwoopGlobal *all = (SwoopGlobal *)self->globals->data;
    for (guint first = 0, end = 0; first < self->globals->len; first = end) {
        while (end < self->globals->len && g_str_equal(all[end].name, all[first].name))
            end++;
        for (SwoopGlobal *global = all + first; global < all + end; global++) {
            const char *paths[] = {global->file, global->image->display_name};
            for (guint i = 0; end - first > 1 && i < 2 && global->expression == NULL; i++)
                global->expression = tell_apart(self, global, paths[i], all + first, end - first);
            if (global->expression == NULL)
                global->expression = global->name;
        }
    }
}

SwoopGlobals *swoop_globals_new(SwoopProgram *program)
{
    SwoopGlobals *self = SWOOP_NEW(
        SwoopGlobals, swoop_program_ref(program), g_array_new(FALSE, FALSE, sizeof(SwoopGlobal)),
        g_array_new(FALSE, FALSE, sizeof(Absent)), g_string_chunk_new(4096));
    for (guint i = 0; i < swoop_program_image_count(program); i++) {
        gint64 offset;
        const SwoopImage *image = swoop_program_image(program, i, &offset);
        add_image(self, image, offset);
    }
    g_array_sort(self->globals, by_name);
    drop_repeats(self->globals);
    choose_expressions(self);
    return self;
}

void swoop_globals_free(SwoopGlobals *self)
{
    g_array_unref(self->globals);
    g_array_unref(self->absent);
    g_string_chunk_free(self->strings);
    swoop_program_unref(self->program);
    g_free(self);
}

const GArray *swoop_globals_list(const SwoopGlobals *self)
{
    return self->globals;
}

typedef enum {
    FITS_NOT,
    FITS_TAIL, /* with outer scopes left out */
    FITS_WHOLE,
} Fit;

/* Spaces do not count, since compilers differ in where they put them in a template's arguments. */
static Fit fit_of(const char *name, const char *wanted)
{
    gsize left = strlen(name);
    for (gsize i = strlen(wanted); i-- > 0;) {
        while (left > 0 && name[left - 1] == ' ')
            left--;
        if (wanted[i] != ' ' && (left == 0 || name[--left] != wanted[i]))
            return FITS_NOT;
    }
    return left == 0 ? FITS_WHOLE : name[left - 1] == ':' ? FITS_TAIL : FITS_NOT;
}

/* A new array of the SwoopGlobal pointers that fit so. */
static GPtrArray *find_present(const SwoopGlobals *self, const char *file, const char *name,
                               Fit fit)
{
    GPtrArray *found = g_ptr_array_new();
    SWOOP_FOR_ARRAY (SwoopGlobal, global, self->globals)
        if (fit_of(global->name, name) == fit && is_from(global->file, global->image, file))
            g_ptr_array_add(found, global);
    return found;
}

/* A definition says more than a declaration. */
static const SwoopVariableFacts *find_absent(const SwoopGlobals *self, const char *file,
                                             const char *name, Fit fit)
{
    const SwoopVariableFacts *found = NULL;
    SWOOP_FOR_ARRAY (const Absent, absent, self->absent)
        if ((found == NULL || found->storage == SWOOP_STORAGE_DECLARED) &&
            fit_of(absent->facts->name, name) == fit &&
            is_from(absent->facts->unit, absent->image, file))
            found = absent->facts;
    return found;
}

static void refuse_ambiguous(const GPtrArray *found, const char *text, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(found->len, MOST_LISTED); i++) {
        const SwoopGlobal *global = found->pdata[i];
        g_string_append_printf(list, "%s%s (0x%08" G_GINT64_MODIFIER "x)", i > 0 ? ", " : "",
                               global->expression, global->address);
    }
    swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
               "Several variables are called “%s”. Give one of these names, or its address with a "
               "type: %s%s.",
               text, list->str, found->len > MOST_LISTED ? ", and more" : "");
}

static char *explain_absent(const SwoopVariableFacts *facts, const char *text)
{
    gsize scope = last_part(facts->name) - facts->name;
    switch (facts->storage) {
    case SWOOP_STORAGE_LOCAL:
        return g_strdup_printf(
            "“%s” is a local variable, as in %.*s, or a function's static that was "
            "optimised away, so it has no fixed address. Make it static and "
            "volatile.",
            text, (int)MAX(scope, 2) - 2, facts->name);
    case SWOOP_STORAGE_THREAD:
        return g_strdup_printf("“%s” is thread-local, so it has no fixed address.", text);
    case SWOOP_STORAGE_REWORKED:
        return g_strdup_printf("“%s” was optimised away: the compiler split it up, or keeps it in "
                               "another form. Make it volatile.",
                               text);
    case SWOOP_STORAGE_NONE:
        return g_strdup_printf("“%s” was optimised away by the compiler. Make it volatile.", text);
    case SWOOP_STORAGE_DECLARED:
        return g_strdup_printf("“%s” is declared, but was optimised away or never defined.", text);
    default:
        return g_strdup_printf("“%s” was optimised away: the linker dropped it, since no code uses "
                               "it.",
                               text);
    }
}

static char *explain_unknown(const SwoopGlobals *self, const char *text)
{
    if (swoop_program_image_count(self->program) == 0)
        return g_strdup_printf("“%s” cannot be found without an ELF. Give one with --elf.", text);
    SWOOP_FOR_POINTERS (const SwoopFunction, function, swoop_program_functions(self->program))
        if (swoop_function_matches(self->program, function, text))
            return g_strdup_printf("“%s” is a function, not a variable.", text);
    return g_strdup_printf("The ELF has no variable “%s”.", text);
}

static void refuse_missing(const SwoopGlobals *self, const SwoopVariableFacts *facts,
                           const char *text, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    SWOOP_FOR_ARRAY (const SwoopGlobal, global, self->globals)
        g_ptr_array_add(names, (gpointer)global->expression);
    g_autofree char *nearest = swoop_nearest_names(name, names);
    g_autofree char *why =
        facts != NULL ? explain_absent(facts, text) : explain_unknown(self, text);
    swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "%s%s", why, nearest);
}

const SwoopGlobal *swoop_globals_find(const SwoopGlobals *self, const char *text, GError **error)
{
    gsize length = swoop_expression_file_length(text);
    g_autofree char *file = length > 0 ? g_strndup(text, length) : NULL;
    const char *name = length > 0 ? text + length + strlen("::") : text;
    const SwoopVariableFacts *absent = NULL;
    for (Fit fit = FITS_WHOLE; fit > FITS_NOT && absent == NULL; fit--) {
        g_autoptr(GPtrArray) found = find_present(self, file, name, fit);
        if (found->len > 1)
            refuse_ambiguous(found, text, error);
        if (found->len > 0)
            return found->len == 1 ? found->pdata[0] : NULL;
        absent = find_absent(self, file, name, fit);
    }
    refuse_missing(self, absent, text, name, error);
    return NULL;
}

char *swoop_globals_qualify(const SwoopGlobals *self, const char *name, const char *function,
                            const char *file)
{
    g_autofree char *inner = g_strconcat(function != NULL ? function : "", "::", name, NULL);
    const char *names[] = {inner, name};
    for (guint i = function == NULL; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GPtrArray) found = find_present(self, file, names[i], FITS_WHOLE);
        if (found->len == 1)
            return g_strdup(((const SwoopGlobal *)found->pdata[0])->expression);
        const SwoopVariableFacts *absent =
            find_absent(self, i == 0 ? NULL : file, names[i], FITS_WHOLE);
        if (absent == NULL || absent->storage == SWOOP_STORAGE_DECLARED)
            continue;
        g_autofree char *unit = g_path_get_basename(absent->unit);
        return i == 0 ? g_strdup(inner) : g_strconcat(unit, "::", name, NULL);
    }
    return g_strdup(name);
}
