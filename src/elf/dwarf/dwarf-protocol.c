#include "elf/dwarf/dwarf-protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#define ARRAYS_OF(u)                                                                               \
    {                                                                                              \
        (u)->text, (u)->files, (u)->checksums, (u)->rows, (u)->sequences, (u)->scopes, (u)->ranges \
    }
#define ARRAY_COUNT 7

typedef struct {
    guint32 lengths[ARRAY_COUNT];
    guint32 damaged, split;
} Header;

const char *const swoop_debug_section_names[SWOOP_DEBUG_SECTIONS] = {
    ".debug_info",        ".debug_abbrev", ".debug_line",   ".debug_str",      ".debug_line_str",
    ".debug_str_offsets", ".debug_addr",   ".debug_ranges", ".debug_rnglists", ".debug_frame",
};

SwoopUnitData *swoop_unit_data_new(void)
{
    SwoopUnitData *self = g_new0(SwoopUnitData, 1);
    self->text = g_array_new(TRUE, FALSE, 1);
    self->files = g_array_new(FALSE, FALSE, sizeof(guint32));
    self->checksums = g_array_new(FALSE, FALSE, sizeof(SwoopMd5));
    self->rows = g_array_new(FALSE, FALSE, sizeof(SwoopLineRow));
    self->sequences = g_array_new(FALSE, FALSE, sizeof(SwoopSequence));
    self->scopes = g_array_new(FALSE, FALSE, sizeof(SwoopScope));
    self->ranges = g_array_new(FALSE, FALSE, sizeof(SwoopAddressRange));
    return self;
}

void swoop_unit_data_free(SwoopUnitData *self)
{
    GArray *arrays[] = ARRAYS_OF(self);
    for (int i = 0; i < ARRAY_COUNT; i++)
        g_array_unref(arrays[i]);
    g_free(self);
}

gboolean swoop_helper_send(int fd, const void *data, gsize size)
{
    for (gsize done = 0; done < size;) {
        gssize count =
            TEMP_FAILURE_RETRY(send(fd, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (count <= 0)
            return FALSE;
        done += count;
    }
    return TRUE;
}

gboolean swoop_helper_receive(int fd, void *data, gsize size)
{
    for (gsize done = 0; done < size;) {
        gssize count = TEMP_FAILURE_RETRY(recv(fd, (char *)data + done, size - done, MSG_WAITALL));
        if (count <= 0)
            return FALSE;
        done += count;
    }
    return TRUE;
}

gboolean swoop_helper_send_bytes(int fd, GBytes *bytes)
{
    guint64 size = g_bytes_get_size(bytes);
    return swoop_helper_send(fd, &size, sizeof size) &&
           swoop_helper_send(fd, g_bytes_get_data(bytes, NULL), size);
}

GBytes *swoop_helper_receive_bytes(int fd)
{
    guint64 size;
    if (!swoop_helper_receive(fd, &size, sizeof size) || size > SWOOP_IMAGE_MAX_BYTES)
        return NULL;
    g_autofree char *data = g_malloc(size);
    return swoop_helper_receive(fd, data, size) ? g_bytes_new_take(g_steal_pointer(&data), size)
                                                : NULL;
}

static gsize size_of(GArray *array, guint length)
{
    return (gsize)length * g_array_get_element_size(array);
}

gboolean swoop_helper_send_unit(int fd, SwoopUnitData *unit)
{
    GArray *arrays[] = ARRAYS_OF(unit);
    Header header = {.damaged = unit->damaged, .split = unit->split};
    for (int i = 0; i < ARRAY_COUNT; i++)
        header.lengths[i] = arrays[i]->len;

    /* One message wakes the other side once. */
    g_autoptr(GString) message = g_string_new_len((const char *)&header, sizeof header);
    for (int i = 0; i < ARRAY_COUNT; i++)
        g_string_append_len(message, arrays[i]->data, size_of(arrays[i], arrays[i]->len));
    return swoop_helper_send(fd, message->str, message->len);
}

static gboolean is_place(const SwoopUnitData *unit, SwoopFileLine place)
{
    return place.file == SWOOP_NO_INDEX || place.file < unit->files->len;
}

static gboolean is_consistent(const SwoopUnitData *unit)
{
    gboolean good = unit->checksums->len == unit->files->len;
    for (guint i = 0; i < unit->files->len; i++)
        good &= g_array_index(unit->files, guint32, i) < unit->text->len;
    for (guint i = 0; i < unit->rows->len; i++)
        good &= is_place(unit, g_array_index(unit->rows, SwoopLineRow, i).place);
    SWOOP_FOR_ARRAY (const SwoopSequence, sequence, unit->sequences)
        good &=
            sequence->rows > 0 && (guint64)sequence->first_row + sequence->rows <= unit->rows->len;
    for (guint i = 0; i < unit->scopes->len; i++) {
        const SwoopScope *scope = &g_array_index(unit->scopes, SwoopScope, i);
        good &= (scope->caller == SWOOP_NO_INDEX || scope->caller < i) &&
                scope->symbol < unit->text->len && scope->plain < unit->text->len &&
                is_place(unit, scope->defined) && is_place(unit, scope->called);
    }
    SWOOP_FOR_ARRAY (const SwoopAddressRange, range, unit->ranges)
        good &= range->scope == SWOOP_NO_INDEX || range->scope < unit->scopes->len;
    return good;
}

SwoopUnitData *swoop_helper_receive_unit(int fd)
{
    Header header;
    if (!swoop_helper_receive(fd, &header, sizeof header))
        return NULL;
    g_autoptr(SwoopUnitData) unit = swoop_unit_data_new();
    unit->damaged = header.damaged != 0;
    unit->split = header.split != 0;
    GArray *arrays[] = ARRAYS_OF(unit);
    for (int i = 0; i < ARRAY_COUNT; i++) {
        gsize size = size_of(arrays[i], header.lengths[i]);
        if (size > SWOOP_IMAGE_MAX_BYTES ||
            !swoop_helper_receive(fd, g_array_set_size(arrays[i], header.lengths[i])->data, size))
            return NULL;
    }
    return is_consistent(unit) ? g_steal_pointer(&unit) : NULL;
}
