#include "ui/document/wording.h"

#include <string.h>

#include "capture/options.h"

/* What the window has in place of an option, where that is no row of its own. */
static const struct {
    const char *key; /* with its value, if that decides */
    const char *words;
} stand_ins[] = {
    {"mode poll", "the mode Polling"},
    {"mode stacks", "the mode Call stacks"},
    {"mode swo", "the choice of “Mode”"},
    {"probe openocd", "the source OpenOCD"},
    {"probe demo", "on the start page"},
    {"probe:", "the list on the start page:"},
    {"probe", "a probe from the start page"},
    {"input-format zephyr-perf", "it as an on-target profiler on the start page"},
    {"by line", "the Hotspots panel"},
    {"inspect-faults", "Inspect in the Fault panel"},
    {"watch", "“Watch Variables”"},
    {"time", "“Time Functions”"},
    {"asm", "the Disassembly panel"},
    {"event", "the filter bar"},
    {"running", "the filter bar"},
    {"trace-id", "the filter bar"},
};

static gsize key_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyz-");
}

/* Returns how much of `key`, and of what follows it, has been spelt. */
static gsize spell(GString *out, const char *key)
{
    for (gsize i = 0; i < G_N_ELEMENTS(stand_ins); i++) {
        gsize length = strlen(stand_ins[i].key);
        if (g_str_has_prefix(key, stand_ins[i].key) && key_length(key + length) == 0) {
            g_string_append(out, stand_ins[i].words);
            return length;
        }
    }
    g_autofree char *name = g_strndup(key, key_length(key));
    const SwoopOption *option = swoop_option_find(name);
    if (option != NULL && option->title != NULL)
        g_string_append_printf(out, "“%s”", option->title);
    else
        g_string_append_printf(out, "--%s", name);
    return strlen(name);
}

char *swoop_word_for_window(const char *message)
{
    GString *out = g_string_new(NULL);
    for (const char *at = message; *at != '\0';) {
        if (g_str_has_prefix(at, "--") && (at == message || strchr(" (", at[-1]) != NULL))
            at += strlen("--") + spell(out, at + strlen("--"));
        else
            g_string_append_c(out, *at++);
    }
    return g_string_free(out, FALSE);
}
