/* Records have no length, mark or checksum, so a field that cannot be true is all that shows where
 * the data ends, and which variant wrote it. */
#include <string.h>

#include "import/liteos/liteos.h"

#define ALL_FIELDS 0xFF
#define NEVER_BLANK (SWOOP_LITEOS_IP | SWOOP_LITEOS_TIME | SWOOP_LITEOS_PERIOD)
#define MAX_ID 0xFFFF
#define LAST_SOFTWARE_EVENT 15
#define MAX_DISORDER 1000000 /* cycles: CPUs read the time before they take the ring's lock */
#define MAX_BLANK_BYTES 32   /* more than these are the ring's unused part */

typedef struct {
    const guint8 *bytes;
    gsize size, at;
    gboolean is_short, is_bad;
} Cursor;

/* Whether 20 bytes are a header. Its fields are not judged. */
static gboolean read_header(const guint8 *bytes, SwoopLiteosSection *section)
{
    *section =
        (SwoopLiteosSection){swoop_le32(bytes + 4), swoop_le32(bytes + 12), swoop_le32(bytes + 16)};
    return memcmp(bytes, SWOOP_LITEOS_MAGIC, 4) == 0 && section->type <= SWOOP_LITEOS_RAW &&
           swoop_le32(bytes + 8) == SWOOP_LITEOS_HEADER_BYTES;
}

const guint8 *swoop_liteos_find_header(const guint8 *bytes, gsize size)
{
    const guint8 *end = bytes + size;
    for (const guint8 *at = bytes; end - at >= SWOOP_LITEOS_HEADER_BYTES; at++) {
        at = memmem(at, end - at, SWOOP_LITEOS_MAGIC, 4);
        if (at == NULL || end - at < SWOOP_LITEOS_HEADER_BYTES)
            return NULL;
        if (read_header(at, &(SwoopLiteosSection){0}))
            return at;
    }
    return NULL;
}

static guint64 take(Cursor *cursor, guint size, guint64 least, guint64 most)
{
    cursor->is_short |= !cursor->is_bad && cursor->size - cursor->at < size;
    if (cursor->is_short || cursor->is_bad)
        return 0;
    guint64 value = swoop_read_number(cursor->bytes + cursor->at, size, FALSE);
    cursor->at += size;
    cursor->is_bad = value < least || value > most;
    return cursor->is_bad ? 0 : value;
}

static void take_address(Cursor *cursor, SwoopLiteosVariant variant, SwoopLiteosAddress *address)
{
    address->address = take(cursor, variant == SWOOP_LITEOS_64 ? 8 : 4, 0, G_MAXUINT64);
    guint32 high = address->address >> 32;
    cursor->is_bad |= high > 0xFF && high < 0xFFFF0000;
    guint length = variant == SWOOP_LITEOS_MODULE ? take(cursor, 4, 0, SWOOP_LITEOS_MAX_MODULE) : 0;
    cursor->is_bad |= length % 4 != 0;
    for (guint i = 0; i < length; i++) {
        gboolean padding = i > 0 && address->module[i - 1] == '\0';
        address->module[i] = (char)take(cursor, 1, i == 0 ? ' ' : 0, padding ? 0 : G_MAXUINT8);
    }
    address->module[length] = '\0';
    if (variant == SWOOP_LITEOS_MODULE && length == 0) /* memory that maps no named file */
        g_strlcpy(address->module, SWOOP_LITEOS_NO_MODULE, sizeof address->module);
}

static void take_record(const SwoopLiteosWalk *self, Cursor *cursor, SwoopLiteosRecord *record)
{
    guint32 fields = self->section.fields, type = self->section.type;
    record->cpu = fields & SWOOP_LITEOS_CPU ? take(cursor, 4, 0, SWOOP_MAX_CORES - 1) : 0;
    record->task = fields & SWOOP_LITEOS_TASK ? take(cursor, 4, 0, MAX_ID) : 0;
    record->process = fields & SWOOP_LITEOS_PROCESS ? take(cursor, 4, 0, MAX_ID) : 0;
    record->event =
        fields & SWOOP_LITEOS_EVENT
            ? take(cursor, 4, 0,
                   type == SWOOP_LITEOS_TIMED || type == SWOOP_LITEOS_SOFTWARE ? LAST_SOFTWARE_EVENT
                                                                               : MAX_ID)
            : 0;
    record->period = fields & SWOOP_LITEOS_PERIOD ? take(cursor, 4, 0, G_MAXUINT32) : 0;
    record->time = fields & SWOOP_LITEOS_TIME
                       ? take(cursor, 8, MAX(self->latest_time, MAX_DISORDER) - MAX_DISORDER,
                              G_GUINT64_CONSTANT(1) << 56)
                       : 0;
    record->addresses[0] = (SwoopLiteosAddress){0};
    if (fields & SWOOP_LITEOS_IP)
        take_address(cursor, self->variant, &record->addresses[0]);
    record->chain_length =
        fields & SWOOP_LITEOS_CHAIN ? take(cursor, 4, 0, SWOOP_LITEOS_MAX_CHAIN) : 0;
    for (guint i = 1; i <= record->chain_length; i++)
        take_address(cursor, self->variant, &record->addresses[i]);
}

static gboolean is_uniform(const guint8 *bytes, gsize size)
{
    return size < 2 || memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void report(SwoopLiteosWalk *self, SwoopLiteosFault fault, guint64 offset, guint64 size)
{
    self->unexplained += size;
    if (self->on_fault != NULL)
        self->on_fault(fault, offset, size, self->data);
}

static void end_section(SwoopLiteosWalk *self, guint8 filling)
{
    self->in_section = FALSE;
    self->skip_start = self->offset;
    self->filling = filling;
}

static void end_skipping(SwoopLiteosWalk *self)
{
    if (self->junk_bytes > 0)
        report(self, SWOOP_LITEOS_JUNK, self->skip_start, self->offset - self->skip_start);
    self->junk_bytes = self->blank_bytes = 0;
}

static gsize walk_header(SwoopLiteosWalk *self, const SwoopLiteosSection *section)
{
    end_skipping(self);
    self->section = *section;
    self->latest_time = 0;
    self->in_section = section->fields != 0 && section->fields <= ALL_FIELDS;
    if (!self->in_section)
        report(self, SWOOP_LITEOS_FIELDS, self->offset, 0);
    else if (self->on_section != NULL)
        self->on_section(section, self->data);
    return SWOOP_LITEOS_HEADER_BYTES;
}

/* Each of these returns how many bytes it used, or 0 to wait for more. */
static gsize skip(SwoopLiteosWalk *self, const guint8 *bytes)
{
    if (self->in_section)
        end_section(self, bytes[0]);
    self->junk_bytes += bytes[0] != 0 && bytes[0] != self->filling;
    return 1;
}

static gsize walk_record(SwoopLiteosWalk *self, const guint8 *bytes, gsize size, gboolean last)
{
    SwoopLiteosRecord record;
    Cursor cursor = {bytes, size};
    take_record(self, &cursor, &record);
    gsize length = cursor.is_short ? size : cursor.at;
    if (!last && (cursor.is_short || size < length + 3))
        return 0;

    /* One dump may have been cut short, and another follow. */
    const guint8 *next = memmem(bytes + 1, MIN(size, length + 3) - 1, SWOOP_LITEOS_MAGIC, 4);
    if (next != NULL || cursor.is_short) {
        length = next != NULL ? (gsize)(next - bytes) : size;
        if (!is_uniform(bytes, length) || (bytes[0] != 0 && length < 4))
            report(self, SWOOP_LITEOS_CUT, self->offset, length);
        return length;
    }
    gboolean blank = is_uniform(bytes, length) && (self->section.fields & NEVER_BLANK) != 0;
    if (cursor.is_bad || (blank && (bytes[0] != 0 || self->blank_bytes >= MAX_BLANK_BYTES)))
        return skip(self, bytes);
    if (blank) {
        self->blank_bytes += length;
        return length;
    }
    if (self->blank_bytes > 0)
        report(self, SWOOP_LITEOS_JUNK, self->offset - self->blank_bytes, self->blank_bytes);
    self->blank_bytes = 0;
    self->records++;
    /* An address without a module's name reads like one of 64 bits, which is the likelier. */
    self->unexplained += g_str_equal(record.addresses[0].module, SWOOP_LITEOS_NO_MODULE);
    self->latest_time = MAX(self->latest_time, record.time);
    if (self->on_record != NULL)
        self->on_record(&record, self->data);
    return length;
}

static gsize step(SwoopLiteosWalk *self, const guint8 *bytes, gsize size, gboolean last)
{
    SwoopLiteosSection section;
    gboolean like_header = memcmp(bytes, SWOOP_LITEOS_MAGIC, MIN(size, 4)) == 0;
    if (like_header && size < SWOOP_LITEOS_HEADER_BYTES && !last)
        return 0;
    if (like_header && size < SWOOP_LITEOS_HEADER_BYTES && size > 1) {
        end_skipping(self);
        report(self, SWOOP_LITEOS_CUT, self->offset, size);
        return size;
    }
    if (like_header && size > 1)
        return read_header(bytes, &section) ? walk_header(self, &section) : skip(self, bytes);
    return self->in_section ? walk_record(self, bytes, size, last) : skip(self, bytes);
}

gsize swoop_liteos_walk(SwoopLiteosWalk *self, const guint8 *bytes, gsize size, gboolean last)
{
    gsize position = 0;
    for (gsize used = 1; used > 0 && position < size; position += used)
        self->offset += used = step(self, bytes + position, size - position, last);
    if (last)
        end_skipping(self);
    return position;
}
