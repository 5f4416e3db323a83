#include "elf/image/function-map.h"

#include "elf/object/build-path.h"
#include "elf/object/range-map.h"

#include <string.h>

static gboolean sounds_like_a_default(const char *name)
{
    static const char *const words[] = {"default", "dummy", "unhandled", "unused", "spurious"};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strcasestr(name, words[i]) != NULL)
            return TRUE;
    }
    return FALSE;
}

/* Linker scripts and start-up files mark where a group of functions begins or ends. */
static gboolean is_boundary(const char *name)
{
    return g_str_has_suffix(name, "_begin") || g_str_has_suffix(name, "_start") ||
           g_str_has_suffix(name, "_end");
}

/* Of equally good names the same one must win in every build. */
static gboolean is_plainer(const char *name, const char *other)
{
    return strlen(name) != strlen(other) ? strlen(name) < strlen(other) : strcmp(name, other) < 0;
}

/* How well a symbol names the function at its address; 0 for not at all. Start-up files often
 * leave their default handler weak or untyped, so its name has to count too. */
static guint rank_as_name(const SwoopSymbol *symbol)
{
    gboolean typed = symbol->kind == SWOOP_SYMBOL_FUNCTION;
    if (!typed && symbol->kind != SWOOP_SYMBOL_LABEL)
        return 0;
    gboolean is_default =
        !g_str_has_prefix(symbol->name, "_Z") && sounds_like_a_default(symbol->name);
    /* armlink labels the start of each input section with the section's name. */
    gboolean is_label = strpbrk(symbol->name, ".$?") == NULL;
    if (!typed && !(is_label && (symbol->size > 0 || (is_default && !is_boundary(symbol->name)))))
        return 0;
    guint underscores = MIN(strspn(symbol->name, "_"), 3);
    return !symbol->weak << 6 | is_default << 5 | (symbol->size > 0) << 4 | typed << 3 |
           (4 - underscores);
}

static const SwoopSection *section_of(const SwoopObject *object, const SwoopSymbol *symbol)
{
    return &g_array_index(object->sections, SwoopSection, symbol->section);
}

static gboolean is_function(const SwoopObject *object, const SwoopSymbol *symbol)
{
    if (symbol->kind != SWOOP_SYMBOL_FUNCTION || symbol->section >= object->sections->len)
        return FALSE;
    const SwoopSection *section = section_of(object, symbol);
    if (symbol->size > 0)
        return symbol->address >= section->address;
    return section->executable && symbol->address - section->address < section->size;
}

typedef struct {
    SwoopSymbol symbol;
    guint rivals; /* other names as good as the one chosen */
} Merged;

/* One symbol for each address at which a function starts, under the best of its names. */
static GArray *merge_aliases(const SwoopObject *object, const GArray *symbols)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Merged));
    const SwoopSymbol *all = (const SwoopSymbol *)symbols->data;
    guint64 covered_to = 0;

    for (guint first = 0, end; first < symbols->len; first = end) {
        const SwoopSymbol *largest = NULL, *named = &all[first];
        guint best_rank = 0, rivals = 0;
        for (end = first; end < symbols->len && all[end].address == all[first].address; end++) {
            if (is_function(object, &all[end]) && (!largest || all[end].size > largest->size))
                largest = &all[end];
            guint rank = rank_as_name(&all[end]);
            rivals = rank > best_rank ? 0 : rivals + (rank == best_rank);
            if (rank > best_rank || (rank == best_rank && is_plainer(all[end].name, named->name))) {
                named = &all[end];
                best_rank = rank;
            }
        }
        /* An unsized entry point within a sized function is only a label. */
        if (largest == NULL || (largest->size == 0 && largest->address < covered_to))
            continue;
        Merged function = {*largest, rivals};
        function.symbol.name = named->name;
        function.symbol.file = named->file;
        g_array_append_val(functions, function);
        covered_to = MAX(covered_to, largest->address + largest->size);
    }
    return functions;
}

static const char *keep_printable(SwoopFunctionMap *self, const char *text)
{
    g_autofree char *printable = swoop_text_printable(text);
    return g_string_chunk_insert(self->strings, printable);
}

static void add_owner(SwoopFunctionMap *self, GArray *ranges, SwoopOwner owner)
{
    SwoopFunction *function = &owner.function;
    function->index = self->owners->len;
    swoop_range_map_add(ranges, function->address, function->address + function->size,
                        function->index);
    g_array_append_val(self->owners, owner);
}

static void add_code(SwoopFunctionMap *self, const SwoopSection *section, guint64 address,
                     guint64 size, gboolean packed)
{
    guint64 offset = address - section->address;
    SwoopCode code = {address, section->load_address + offset, size, NULL};
    if (section->bytes != NULL && !packed)
        code.bytes = section->bytes + offset;
    g_array_append_val(self->code, code);
}

/* armlink compresses what is copied to RAM and states the compressed size, so the only sign is
 * that the section's symbols do not fit in it. Returns the true size of each section. */
static guint64 *measure_sections(const SwoopObject *object, const GArray *symbols)
{
    guint64 *sizes = g_new0(guint64, object->sections->len + 1);
    for (guint i = 0; i < object->sections->len; i++)
        sizes[i] = g_array_index(object->sections, SwoopSection, i).size;
    SWOOP_FOR_ARRAY (const SwoopSymbol, symbol, symbols) {
        if (symbol->kind > SWOOP_SYMBOL_DATA || symbol->section >= object->sections->len)
            continue;
        const SwoopSection *section = section_of(object, symbol);
        if (symbol->size > 0 && symbol->address >= section->address &&
            section->load_address != section->address && section->writable)
            sizes[symbol->section] =
                MAX(sizes[symbol->section], symbol->address + symbol->size - section->address);
    }
    return sizes;
}

static void add_sections(SwoopFunctionMap *self, GArray *ranges, const SwoopObject *object,
                         const guint64 *sizes)
{
    for (guint i = 0; i < object->sections->len; i++) {
        const SwoopSection *section = &g_array_index(object->sections, SwoopSection, i);
        if (!section->executable || sizes[i] == 0)
            continue;
        const char *name = keep_printable(self, *section->name ? section->name : "(unnamed)");
        SwoopFunction row = {section->address, sizes[i], name, name, name, .is_section = TRUE};
        add_owner(self, ranges, (SwoopOwner){row});
        add_code(self, section, section->address, sizes[i], sizes[i] > section->size);
    }
}

/* A TrustZone entry's code has a prefixed symbol, and the plain one is on its gateway. */
static GHashTable *find_secure_entries(const GArray *functions)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    SWOOP_FOR_ARRAY (const Merged, function, functions) {
        const char *name = function->symbol.name;
        if (g_str_has_prefix(name, SWOOP_SECURE_ENTRY))
            g_hash_table_add(names, (gpointer)(name + strlen(SWOOP_SECURE_ENTRY)));
    }
    return names;
}

/* Functions are added by address, so of two that overlap the later entry point wins. */
static void add_functions(SwoopFunctionMap *self, GArray *ranges, const SwoopObject *object,
                          const GArray *functions, const guint64 *sizes)
{
    g_autoptr(GHashTable) secure_entries = find_secure_entries(functions);
    gsize spent = 0;
    for (guint i = 0; i < functions->len; i++) {
        const Merged *merged = &g_array_index(functions, Merged, i);
        const SwoopSymbol *symbol = &merged->symbol;
        const SwoopSection *section = section_of(object, symbol);
        guint64 offset = symbol->address - section->address;
        if (offset >= sizes[symbol->section])
            continue;
        guint64 size = sizes[symbol->section] - offset;
        if (symbol->size > 0)
            size = MIN(size, symbol->size);
        else if (i + 1 < functions->len)
            size = MIN(size, merged[1].symbol.address - symbol->address);

        g_autofree char *gateway = g_hash_table_contains(secure_entries, symbol->name)
                                       ? g_strconcat("__", symbol->name, "_veneer", NULL)
                                       : NULL;
        const char *printable = keep_printable(self, gateway != NULL ? gateway : symbol->name);
        SwoopName name = swoop_name_in_table(printable, self->strings, &spent);
        SwoopFunction function = {symbol->address, size, name.whole, name.brief, printable};
        add_owner(self, ranges,
                  (SwoopOwner){function, symbol->size > 0, merged->rivals >= 2, symbol->file});
        if (!section->executable)
            add_code(self, section, symbol->address, size, sizes[symbol->section] > section->size);
    }
}

static const SwoopSymbol *find_label(const GArray *symbols, const char *name)
{
    SWOOP_FOR_ARRAY (const SwoopSymbol, symbol, symbols)
        if (symbol->kind == SWOOP_SYMBOL_LABEL && strcmp(symbol->name, name) == 0)
            return symbol;
    return NULL;
}

static void add_threadx_wait(SwoopFunctionMap *self, GArray *ranges, const GArray *symbols)
{
    const char *name = SWOOP_THREADX_WAIT;
    const SwoopSymbol *start = find_label(symbols, name);
    const SwoopSymbol *end = start != NULL ? find_label(symbols, "__tx_ts_ready") : NULL;
    if (end == NULL || end->address <= start->address ||
        swoop_function_map_code_at(self, start->address, end->address - start->address) == NULL)
        return;
    SwoopFunction loop = {start->address, end->address - start->address, name, name, name};
    add_owner(self, ranges, (SwoopOwner){loop, .sized = TRUE});
}

static void keep_files_of_namesakes(SwoopFunctionMap *self)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    SWOOP_FOR_ARRAY (const SwoopOwner, owner, self->owners)
        if (!g_hash_table_add(seen, (gpointer)owner->function.symbol))
            g_hash_table_add(repeated, (gpointer)owner->function.symbol);
    SWOOP_FOR_ARRAY (SwoopOwner, owner, self->owners) {
        g_autofree char *path = NULL;
        if (owner->file != NULL && g_hash_table_contains(repeated, owner->function.symbol))
            path = swoop_text_path(NULL, NULL, owner->file);
        owner->file = g_intern_string(path);
    }
}

SwoopFunctionMap *swoop_function_map_new(const SwoopObject *object, const GArray *symbols)
{
    SwoopFunctionMap *self = g_new(SwoopFunctionMap, 1);
    self->owners = g_array_new(FALSE, FALSE, sizeof(SwoopOwner));
    self->code = g_array_new(FALSE, FALSE, sizeof(SwoopCode));
    self->strings = g_string_chunk_new(16384);

    g_autoptr(GArray) ranges = swoop_range_map_new();
    g_autoptr(GArray) functions = merge_aliases(object, symbols);
    g_autofree guint64 *sizes = measure_sections(object, symbols);
    add_sections(self, ranges, object, sizes);
    add_functions(self, ranges, object, functions, sizes);
    add_threadx_wait(self, ranges, symbols);
    keep_files_of_namesakes(self);
    self->map = swoop_range_map_flatten(ranges);
    return self;
}

void swoop_function_map_free(SwoopFunctionMap *self)
{
    g_array_unref(self->owners);
    g_array_unref(self->map);
    g_array_unref(self->code);
    g_string_chunk_free(self->strings);
    g_free(self);
}

const SwoopOwner *swoop_function_map_owner_at(const SwoopFunctionMap *self, guint64 address)
{
    guint index = swoop_range_map_find(self->map, address);
    return index == SWOOP_RANGE_MAP_NONE ? NULL : &g_array_index(self->owners, SwoopOwner, index);
}

const SwoopCode *swoop_function_map_code_at(const SwoopFunctionMap *self, guint64 address,
                                            guint64 size)
{
    SWOOP_FOR_ARRAY (const SwoopCode, code, self->code)
        if (address - code->address < code->size && size <= code->size - (address - code->address))
            return code;
    return NULL;
}

const guint8 *swoop_function_map_bytes(const SwoopFunctionMap *self, guint64 address, guint64 size)
{
    const SwoopCode *code = swoop_function_map_code_at(self, address, size);
    return code != NULL && code->bytes != NULL ? code->bytes + (address - code->address) : NULL;
}

const SwoopOwner *swoop_function_map_entry_at(const SwoopFunctionMap *self, guint64 address)
{
    const SwoopOwner *owner = swoop_function_map_owner_at(self, address);
    if (owner == NULL || owner->function.is_section || owner->function.address != address)
        return NULL;
    return owner;
}
