#include "elf/object/names.h"

#include "elf/object/build-path.h"

#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

#define MAX_NAME_BYTES 32768
#define MAX_TABLE_BYTES (128 << 20)
#define MAX_BRIEF_CHARS 80
#define RUST_HASH_DIGITS 16

typedef struct {
    GString *text;
    jmp_buf too_long;
} Demangling;

/* Back references let a short symbol expand exponentially, and the demanglers have no other way to
 * be stopped. Their callback forms work on the stack, so they can be left like this. */
static void collect(const char *piece, size_t length, void *data)
{
    Demangling *state = data;
    if (state->text->len + length > MAX_NAME_BYTES)
        longjmp(state->too_long, 1);
    g_string_append_len(state->text, piece, length);
}

typedef int (*Demangler)(const char *, int, demangle_callbackref, void *);

static gboolean demangle(Demangler demangler, const char *symbol, int options, GString *text)
{
    Demangling state = {.text = g_string_truncate(text, 0)};
    if (setjmp(state.too_long) != 0)
        return FALSE;
    return demangler(symbol, options, collect, &state) != 0 && text->len > 0;
}

static gboolean is_compiler_suffix(const char *suffix)
{
    static const char *const words[] = {"constprop", "isra",        "part",   "lto_priv",
                                        "cold",      "localalias",  "llvm",   "__uniq",
                                        "clone",     "specialized", "argelim"};
    gsize length = strcspn(suffix, ".");
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strlen(words[i]) == length && strncmp(suffix, words[i], length) == 0)
            return TRUE;
    }
    return length > 0 && strspn(suffix, "0123456789") == length;
}

static char *without_suffixes(const char *symbol)
{
    for (const char *dot = strchr(symbol, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
        /* Rust's legacy mangling writes `::` as two dots. */
        if (dot > symbol && dot[-1] != '.' && is_compiler_suffix(dot + 1))
            return g_strndup(symbol, dot - symbol);
    }
    return g_strdup(symbol);
}

char *swoop_name_veneer_target(const char *symbol)
{
    static const struct {
        const char *prefix, *suffix;
    } forms[] = {
        {"__", "_veneer"}, /* GNU ld */
        {"__", "_from_thumb"},
        {"__", "_from_arm"},
        {"__Thumbv7ABSLongThunk_", ""}, /* lld */
        {"__ThumbV7PILongThunk_", ""},
        {"__Thumbv6MABSLongThunk_", ""},
        {"__Thumbv6MABSXOLongThunk_", ""},
        {"__Thumbv6MPILongThunk_", ""},
        {"Long Thumb to Thumb Veneer to ", ""}, /* armlink */
        {"$Ven$TT$L$$", ""},
        {"$Ven$TT$S$$", ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (!g_str_has_prefix(symbol, forms[i].prefix))
            continue;
        const char *target = symbol + strlen(forms[i].prefix);
        if (strlen(target) > strlen(forms[i].suffix) && g_str_has_suffix(target, forms[i].suffix))
            return g_strndup(target, strlen(target) - strlen(forms[i].suffix));
    }
    return NULL;
}

/* The bracket that closes the one at `open`, or the end of the text. */
static const char *closing(const char *open)
{
    int angles = 0, parentheses = 0;
    const char *p = open;
    for (; *p != '\0'; p++) {
        parentheses += (*p == '(') - (*p == ')');
        if (parentheses == 0)
            angles += (*p == '<') - (*p == '>' && p[-1] != '-');
        if (angles == 0 && parentheses == 0)
            break;
    }
    return p;
}

static gboolean ends_in_operator(const GString *text)
{
    gsize length = strlen("operator");
    if (!g_str_has_suffix(text->str, "operator"))
        return FALSE;
    return text->len == length || text->str[text->len - length - 1] == ':';
}

/* Template arguments may follow without a space: `operator>><int>`. */
static gsize operator_length(const char *text)
{
    static const char *const longer[] = {"<=>", "<<=", ">>=", "->*", "<<",
                                         ">>",  "<=",  ">=",  "->",  "()"};
    for (gsize i = 0; i < G_N_ELEMENTS(longer); i++) {
        if (g_str_has_prefix(text, longer[i]))
            return strlen(longer[i]);
    }
    return 1;
}

/* Copies a name without what lies in its brackets. Rust's `<Type as Trait>::f` is `Type::f`. */
static void append_outline(GString *out, const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const char *qualifier_end = NULL;
    const char *p = name;
    if (*p == '<')
        qualifier_end = closing(p++);

    while (*p != '\0') {
        if (qualifier_end != NULL && (p >= qualifier_end || g_str_has_prefix(p, " as "))) {
            p = MAX(p, qualifier_end + (*qualifier_end != '\0'));
            qualifier_end = NULL;
        } else if (g_str_has_prefix(p, anonymous)) {
            p += strlen(anonymous);
        } else if (g_str_has_prefix(p, "[abi:")) {
            p += strcspn(p, "]");
            p += *p != '\0';
        } else if (strchr("<>(-", *p) != NULL && ends_in_operator(out)) {
            gsize length = operator_length(p);
            g_string_append_len(out, p, length);
            p += length;
            p += g_str_has_prefix(p, " <");
        } else if (*p == '<' || (*p == '(' && p > name + 1)) {
            if (*p == '<' && g_str_has_suffix(out->str, "::"))
                g_string_truncate(out, out->len - 2);
            if (*p == '<' && !g_str_has_prefix(p, "<impl "))
                g_string_append(out, "<…>");
            p = closing(p);
            p += *p != '\0';
            if (g_str_has_prefix(p, " const"))
                p += strlen(" const");
        } else {
            g_string_append_c(out, *p++);
        }
    }
}

/* Instances of a Rust generic, such as embassy's poll of a task, mostly differ in a closure or a
 * future alone. So the name keeps the function that this is written in. */
static void append_closure(GString *outline, const char *name)
{
    static const char *const marks[] = {"::{async_fn_env#", "::{async_block_env#",
                                        "::{closure_env#", "::{closure#"};
    const char *arguments = strchr(name + (name[0] == '<'), '<'), *end = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(marks) && arguments != NULL && end == NULL; i++)
        end = strstr(arguments, marks[i]);
    const char *ellipsis = g_strrstr(outline->str, "<…>");
    if (end == NULL || ellipsis == NULL)
        return;
    const char *start = end;
    while (strchr("<( ", start[-1]) == NULL)
        start--;
    gssize at = ellipsis + 1 - outline->str;
    g_string_insert_len(g_string_erase(outline, at, strlen("…")), at, start, end - start);
}

/* The end of a name says the most, so outer scopes go first. */
static char *shorten(const char *name)
{
    g_autofree char *printable = swoop_text_printable(name);
    g_autoptr(GString) outline = g_string_new(NULL);
    append_outline(outline, printable);
    append_closure(outline, printable);
    const char *tail = *g_strchomp(outline->str) != '\0' ? outline->str : printable;
    glong excess = g_utf8_strlen(tail, -1) - MAX_BRIEF_CHARS;
    if (excess <= 0)
        return g_strdup(tail);
    tail = g_utf8_offset_to_pointer(tail, excess + 1);
    const char *scope = strstr(tail, "::");
    return g_strconcat("…", scope != NULL ? scope : tail, NULL);
}

static const char *keep(GStringChunk *strings, const char *name, gboolean veneer)
{
    g_autofree char *marked = veneer ? g_strconcat(name, " [veneer]", NULL) : NULL;
    return g_string_chunk_insert(strings, veneer ? marked : name);
}

SwoopName swoop_name_from_symbol(const char *symbol, GStringChunk *strings)
{
    symbol += g_str_has_prefix(symbol, SWOOP_SECURE_ENTRY) ? strlen(SWOOP_SECURE_ENTRY) : 0;
    g_autofree char *target = swoop_name_veneer_target(symbol);
    g_autofree char *base = without_suffixes(target != NULL ? target : symbol);
    g_autoptr(GString) text = g_string_new(NULL);

    /* Rust goes first, since its legacy symbols are valid C++ ones too. */
    gboolean rust = demangle(rust_demangle_callback, base, DMGL_ANSI, text);
    gboolean cxx =
        !rust && demangle(cplus_demangle_v3_callback, base, DMGL_ANSI | DMGL_PARAMS, text);
    g_autofree char *whole = swoop_text_printable(rust || cxx ? text->str : base);

    /* Without its parameters a C++ name also comes without its return type. */
    gboolean bare = cxx && demangle(cplus_demangle_v3_callback, base, DMGL_ANSI, text);
    g_autofree char *brief = shorten(bare ? text->str : whole);

    SwoopName name = {keep(strings, whole, target != NULL)};
    name.brief = strcmp(whole, brief) == 0 ? name.whole : keep(strings, brief, target != NULL);
    return name;
}

gboolean swoop_name_is_legacy_rust(const char *symbol)
{
    const char *hash = g_str_has_prefix(symbol, "_ZN") ? g_strrstr(symbol, "17h") : NULL;
    return hash != NULL && strspn(hash + 3, "0123456789abcdef") == RUST_HASH_DIGITS &&
           hash[3 + RUST_HASH_DIGITS] == 'E';
}

SwoopName swoop_name_with_arguments(const char *whole, const char *dwarf_name,
                                    GStringChunk *strings)
{
    const char *last = g_strrstr(whole, "::");
    g_autofree char *own = swoop_text_printable(dwarf_name);
    g_autofree char *name = g_strdup_printf("%.*s%.*s", last != NULL ? (int)(last - whole) + 2 : 0,
                                            whole, MAX_NAME_BYTES, own);
    g_autofree char *printable = swoop_text_printable(name), *brief = shorten(printable);
    return (SwoopName){keep(strings, printable, FALSE), keep(strings, brief, FALSE)};
}

SwoopName swoop_name_in_table(const char *symbol, GStringChunk *strings, gsize *spent)
{
    if (*spent > MAX_TABLE_BYTES)
        return (SwoopName){symbol, symbol};
    SwoopName name = swoop_name_from_symbol(symbol, strings);
    *spent += strlen(name.whole);
    return name;
}
