#include "probe/log/log-reader.h"

#include <gio/gio.h>
#include <string.h>

#include "probe/error.h"

#define QUOTED_CHARACTERS 100

struct SwoopLogReader {
    char **lines;
    guint next;
    const char *line;
    char *difference;
};

/* Comments and empty lines are passed over. */
void swoop_log_reader_skip(SwoopLogReader *self)
{
    for (self->line = NULL; self->line == NULL && self->lines[self->next] != NULL; self->next++) {
        const char *line = g_strstrip(self->lines[self->next]);
        line += strspn(line, G_CSET_DIGITS ". ");
        if (*line != '\0' && *line != '#')
            self->line = line;
    }
}

SwoopLogReader *swoop_log_reader_new(const char *text)
{
    SwoopLogReader *self = g_new0(SwoopLogReader, 1);
    self->lines = g_strsplit_set(text, "\n", 0);
    swoop_log_reader_skip(self);
    return self;
}

void swoop_log_reader_free(SwoopLogReader *self)
{
    g_strfreev(self->lines);
    g_free(self->difference);
    g_free(self);
}

const char *swoop_log_reader_peek(const SwoopLogReader *self)
{
    return self->difference == NULL ? self->line : NULL;
}

void swoop_log_reader_differ(SwoopLogReader *self, const char *format, ...)
{
    if (self->difference != NULL)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *quote = g_strescape(self->line != NULL ? self->line : "", NULL);
    self->difference = self->line == NULL
                           ? g_strdup_printf("The log ends where %s.", what)
                           : g_strdup_printf("Line %u is “%.*s”, but %s.", self->next,
                                             QUOTED_CHARACTERS, quote, what);
}

gboolean swoop_log_reader_check(const SwoopLogReader *self, GError **error)
{
    return self->difference == NULL ||
           swoop_fail(error, SWOOP_ERROR_FAILED, "%s", self->difference);
}

/* What follows the channel and this sign, or NULL if the next line is of another kind. */
static const char *transfer_of_kind(const SwoopLogReader *self, char sign)
{
    const char *line = swoop_log_reader_peek(self);
    const char *space = line != NULL ? strchr(line, ' ') : NULL;
    return space != NULL && space[1] == sign && !g_str_has_prefix(line, "failed") ? space + 2
                                                                                  : NULL;
}

static GByteArray *parse_hex(const char *text)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (; text[0] == ' ' && g_ascii_isxdigit(text[1]) && g_ascii_isxdigit(text[2]); text += 3) {
        guint8 byte = g_ascii_xdigit_value(text[1]) * 16 + g_ascii_xdigit_value(text[2]);
        g_byte_array_append(bytes, &byte, 1);
    }
    return *text == '\0' ? g_steal_pointer(&bytes) : NULL;
}

/* Fails as the next line says, if it is a failure. */
static void fail(SwoopLogReader *self, const char *instead, GError **error)
{
    const char *failure = transfer_of_kind(self, '!');
    g_auto(GStrv) parts = g_strsplit(failure != NULL ? failure : "", " ", 3);
    if (g_strv_length(parts) == 3) {
        g_autofree char *message = g_strescape(parts[2], "\"");
        swoop_probe_fail(error, swoop_probe_error_named(parts[1]), "%s", message);
        swoop_log_reader_skip(self);
    } else {
        swoop_log_reader_differ(self, "%s", instead);
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_GONE, "The driver has left the log.");
    }
}

gssize swoop_log_reader_send(SwoopLogReader *self, const guint8 *bytes, gsize size, GError **error)
{
    const char *hex = transfer_of_kind(self, '>');
    g_autoptr(GByteArray) logged = hex != NULL ? parse_hex(hex) : NULL;
    if (logged != NULL && logged->len == size && memcmp(logged->data, bytes, size) == 0) {
        swoop_log_reader_skip(self);
        return (gssize)size;
    }
    g_autoptr(GString) instead = g_string_new("the driver sends");
    for (gsize i = 0; i < MIN(size, QUOTED_CHARACTERS / 3); i++)
        g_string_append_printf(instead, " %02x", bytes[i]);
    fail(self, instead->str, error);
    return -1;
}

GBytes *swoop_log_reader_receive(SwoopLogReader *self, GError **error)
{
    const char *hex = transfer_of_kind(self, '<');
    GByteArray *logged = hex != NULL ? parse_hex(hex) : NULL;
    if (logged == NULL) {
        fail(self, "the driver waits for a reply", error);
        return NULL;
    }
    swoop_log_reader_skip(self);
    return g_byte_array_free_to_bytes(logged);
}

gboolean swoop_log_reader_has_reply(const SwoopLogReader *self)
{
    return transfer_of_kind(self, '<') != NULL || transfer_of_kind(self, '!') != NULL;
}
