#include "ui/document/wording.h"

#include <string.h>

/* The first that fits is taken. Each begins with the character before it, if there is one. */
static const struct {
    const char *option;
    const char *control;
    gboolean of_recording;
} names[] = {
    {" (--elf)", ""},
    {" (--interval)", ""},
    {" (--running)", ", in the filter bar"},
    {" with --event", " in the filter bar"},
    {" with --trace-id", " in the filter bar"},
    {", or record with --resume", ""},
    {" --mode poll", " the mode Polling"},
    {" --mode stacks", " the mode Call stacks"},
    {" --probe openocd", " the source OpenOCD"},
    {" with --probe:", " on the start page:"},
    {" with --elf", " under “Images” in Recording Options", TRUE},
    {" --interval", " “Interval”"},
    {" --rate", " “Rate”", TRUE},
    {"(--rate", "(“Rate”", TRUE},
    {" --exceptions", " “Interrupts”", TRUE},
    {" --counters", " “Counters”", TRUE},
    {" --console", " “Console”", TRUE},
    {" --threads", " “Threads”", TRUE},
    {" --rtt", " “Read RTT”"},
    {" --rtt-address", " “RTT Address”", TRUE},
    {" --event-clock", " “Event Clock”", TRUE},
    {" --section", " “Section”"},
    {"--section takes", "“Section” takes"},
    {" --address-variant", " “Addresses” in Reading Options"},
    {" --stack-limit", " “Stack Limit”"},
    {" --thread-pointer", " “Thread Pointer”", TRUE},
    {" --core", " “Core”", TRUE},
    {" --clock", " “Core Clock”"},
    {" --trace-clock", " “Trace Clock”", TRUE},
    {" --baud", " “Baud Rate”", TRUE},
    {" --claim-swo-pin", " “Claim the SWO Pin”", TRUE},
    {" --no-debug-sleep", " “Leave Sleep Alone”", TRUE},
    {" --debug-sleep", " “Debug Sleep Anyway”", TRUE},
    {" --read-external-flash", " “Read External Flash”", TRUE},
};

static gboolean begins_with_words(const char *text, const char *words)
{
    if (!g_str_has_prefix(text, words))
        return FALSE;
    char next = text[strlen(words)];
    return next != '-' && !g_ascii_isalnum(next);
}

char *swoop_word_for_window(const char *message, gboolean recorded)
{
    GString *text = g_string_new(NULL);
    while (*message != '\0') {
        gsize i = 0;
        while (i < G_N_ELEMENTS(names) && !((recorded || !names[i].of_recording) &&
                                            begins_with_words(message, names[i].option)))
            i++;
        if (i < G_N_ELEMENTS(names)) {
            g_string_append(text, names[i].control);
            message += strlen(names[i].option);
        } else {
            g_string_append_c(text, *message++);
        }
    }
    return g_string_free(text, FALSE);
}
