#include "swo/records/itm-text.h"

#include "base/text.h"

#define PORTS 256
#define PATIENCE_NS (500 * SWOOP_NS_PER_MS)
#define NEAR_LOSS_NS (10 * SWOOP_NS_PER_MS) /* a line begun so soon after may lack its start */
#define ESCAPE 0x1B
#define UTF8_TAIL_BYTES 3

/* Text has at most one odd byte in so many; random data has more than one in two. */
#define BYTES_PER_ODD_BYTE 8
#define REMEMBERED_BYTES 4096
#define SURELY_TEXT_BYTES 16

typedef struct {
    GString *line;
    gint64 began_ns;
    gint64 last_ns;
    gboolean damaged;
    gboolean lacks_start; /* the line may have lost its start, or later bytes */
    gboolean lacks_more;
    gboolean was_cut; /* the last line */
    guint64 losses;   /* as of its last byte */
    gboolean has_spoken;
    guint bytes; /* of its last lines, the older ones counting less */
    guint odd_bytes;
} Port;

struct SwoopItmText {
    SwoopSession *session;
    guint core;
    Port ports[PORTS];
    guint64 losses;
    gint64 loss_ns;   /* of the last loss */
    gboolean broken;  /* that loss was a break, and the stream has yet to get past it */
    guint port_count; /* none beyond has been written */
};

SwoopItmText *swoop_itm_text_new(SwoopSession *session, guint core)
{
    return SWOOP_NEW(SwoopItmText, session, core);
}

void swoop_itm_text_free(SwoopItmText *self)
{
    for (guint i = 0; i < self->port_count; i++)
        if (self->ports[i].line != NULL)
            g_string_free(self->ports[i].line, TRUE);
    g_free(self);
}

/* The length of the terminal's control sequence here, such as a colour, or 0. */
static gsize sequence_length(const char *text, gsize size)
{
    if (size < 3 || text[0] != ESCAPE || text[1] != '[')
        return 0;
    gsize at = 2;
    while (at < size && text[at] >= ' ' && text[at] < '@')
        at++;
    return at < size && text[at] >= '@' && text[at] <= '~' ? at + 1 : 0;
}

/* Copies all but what only steers a terminal. Returns how many bytes are no text. */
static guint strip(const GString *line, GString *text)
{
    guint odd = 0;
    for (gsize at = 0, size; at < line->len; at += size) {
        const char *here = line->str + at;
        if ((size = sequence_length(here, line->len - at)) > 0)
            continue;
        gunichar c = g_utf8_get_char_validated(here, (gssize)(line->len - at));
        gboolean valid = g_unichar_validate(c);
        size = valid ? g_unichar_to_utf8(c, NULL) : 1;
        if (c == '\r' || c == '\a' || c == '\b')
            continue;
        odd += !valid || (g_unichar_iscntrl(c) && c != '\t');
        if (*here != '\0')
            g_string_append_len(text, here, (gssize)size);
    }
    return odd;
}

static void end_line(SwoopItmText *self, Port *port, gboolean by_line_feed)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint odd = strip(port->line, text), size = port->line->len + by_line_feed;
    port->bytes += size;
    port->odd_bytes += odd;
    if (port->bytes > REMEMBERED_BYTES) {
        port->bytes /= 2;
        port->odd_bytes /= 2;
    }
    gboolean is_text =
        (odd == 0 && size >= SURELY_TEXT_BYTES) ||
        (odd * BYTES_PER_ODD_BYTE <= size && port->odd_bytes * BYTES_PER_ODD_BYTE <= port->bytes);

    /* Noise, or a number, now and then looks like a few letters or a line feed. */
    gboolean is_scrap = text->len == 0 || (!by_line_feed && (port->damaged || text->len < 2));
    if (is_text && (port->has_spoken ? by_line_feed || text->len > 0 : !is_scrap)) {
        g_autofree char *clean = swoop_clean_text(text->str, (gssize)text->len, FALSE);
        g_autofree char *shown = g_strconcat(port->lacks_start ? "[…] " : "", clean,
                                             port->lacks_more ? " […]" : "", NULL);
        swoop_session_add_mark(self->session, &(SwoopMark){SWOOP_MARK_TEXT, port->began_ns,
                                                           self->core, port - self->ports, shown});
        port->has_spoken = TRUE;
    }
    g_string_truncate(port->line, 0);
    port->damaged = port->lacks_more = FALSE;
}

static gboolean is_waiting(const Port *port)
{
    return port->line != NULL && port->line->len > 0;
}

static void end_if_stale(SwoopItmText *self, Port *port, gint64 time_ns)
{
    if (is_waiting(port) && time_ns != SWOOP_NO_TIME && port->last_ns != SWOOP_NO_TIME &&
        time_ns - port->last_ns > PATIENCE_NS)
        end_line(self, port, FALSE);
}

static gboolean is_near_loss(const SwoopItmText *self, gint64 time_ns)
{
    return time_ns == SWOOP_NO_TIME || self->loss_ns == SWOOP_NO_TIME ||
           time_ns - self->loss_ns <= NEAR_LOSS_NS;
}

static void begin_line(const SwoopItmText *self, Port *port, gint64 time_ns)
{
    port->began_ns = time_ns;
    port->lacks_start = port->was_cut || (port->losses != self->losses &&
                                          (self->broken || is_near_loss(self, time_ns)));
    port->was_cut = FALSE;
}

static void add_byte(SwoopItmText *self, Port *port, guint8 byte, gint64 time_ns)
{
    gboolean within_character = (byte & 0xC0) == 0x80;
    if (byte != '\n' &&
        port->line->len + (within_character ? 0 : UTF8_TAIL_BYTES) >= SWOOP_ITM_LINE_BYTES)
        end_line(self, port, FALSE);
    if (port->line->len == 0)
        begin_line(self, port, time_ns);
    port->last_ns = time_ns;
    port->losses = self->losses;
    if (byte == '\n')
        end_line(self, port, TRUE);
    else
        g_string_append_c(port->line, (char)byte);
}

void swoop_itm_text_add(SwoopItmText *self, const SwoopEvent *event)
{
    guint number = event->packet.id % PORTS;
    Port *port = &self->ports[number];
    if (port->line == NULL)
        port->line = g_string_new(NULL);
    self->port_count = MAX(self->port_count, number + 1);
    end_if_stale(self, port, event->time_ns);

    /* Firmware often writes a word that holds fewer than four characters. */
    guint32 rest = event->packet.value;
    do
        add_byte(self, port, rest & 0xFF, event->time_ns);
    while ((rest >>= 8) != 0);
}

static void note_loss(SwoopItmText *self, gint64 time_ns, gboolean cuts, gboolean is_damage)
{
    self->losses++;
    self->loss_ns = time_ns;
    for (Port *port = self->ports; port < self->ports + self->port_count; port++) {
        end_if_stale(self, port, time_ns);
        if (!is_waiting(port))
            continue;
        port->lacks_more = TRUE;
        port->damaged = is_damage;
        port->was_cut = cuts;
        if (cuts)
            end_line(self, port, FALSE);
    }
}

/* Waiting for room does not save text from an overflow: a sample may take that room first. */
void swoop_itm_text_note_loss(SwoopItmText *self, const SwoopEvent *loss)
{
    gboolean is_damage = loss->packet.kind != SWOOP_PACKET_OVERFLOW;
    note_loss(self, loss->time_ns, is_damage, is_damage);
}

void swoop_itm_text_pass_time(SwoopItmText *self, gint64 time_ns)
{
    self->broken = self->broken && is_near_loss(self, time_ns);
    for (guint i = 0; i < self->port_count; i++)
        end_if_stale(self, &self->ports[i], time_ns);
}

void swoop_itm_text_finish(SwoopItmText *self, gint64 time_ns)
{
    note_loss(self, time_ns, TRUE, FALSE);
    self->broken = TRUE;
}
