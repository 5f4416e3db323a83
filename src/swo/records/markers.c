#include "swo/records/markers.h"

#include "model/records/warning.h"

#define ID_BYTES 2
#define VALUE_BYTES 4

void swoop_marker_reader_clear(SwoopMarkerReader *self)
{
    g_clear_pointer(&self->known, g_hash_table_unref);
}

static void add_reading(SwoopMarkerReader *self, const char *name, SwoopReadingKind kind,
                        const SwoopEvent *event)
{
    swoop_session_add_reading(
        self->session,
        &(SwoopReading){name, event->time_ns, kind,
                        kind == SWOOP_READING_TRACED ? event->packet.value : 0, self->core});
}

static void forget_values(SwoopMarkerReader *self, const SwoopEvent *event)
{
    if (self->known == NULL)
        return;
    SWOOP_FOR_TABLE (name, unused, self->known)
        add_reading(self, name, SWOOP_READING_UNKNOWN, event);
    g_hash_table_remove_all(self->known);
}

/* Unprivileged code cannot mask interrupts, so another marker may come between an id and its value.
 * Nothing then says whose the next values are. */
static void take_value(SwoopMarkerReader *self, const SwoopEvent *event)
{
    const SwoopMarker *marker = g_steal_pointer(&self->announced);
    self->awaited -= self->awaited > 0;
    if (marker == NULL) {
        forget_values(self, event);
        return;
    }
    if (self->known == NULL)
        self->known = g_hash_table_new(NULL, NULL);
    if (g_hash_table_add(self->known, (gpointer)marker->name))
        swoop_session_declare_variable(self->session, marker->name, marker->type);
    add_reading(self, marker->name, SWOOP_READING_TRACED, event);
}

gboolean swoop_marker_reader_add(SwoopMarkerReader *self, const SwoopEvent *event)
{
    const SwoopProgram *program = swoop_session_program(self->session);
    const SwoopPacket *packet = &event->packet;
    if (packet->id >= 32 || !(swoop_program_marker_ports(program) >> packet->id & 1))
        return FALSE;
    if (packet->size == VALUE_BYTES) {
        take_value(self, event);
        return TRUE;
    }

    const SwoopMarker *marker =
        packet->size == ID_BYTES ? swoop_program_marker(program, packet->id, packet->value) : NULL;
    if (marker == NULL)
        swoop_session_add_warning(self->session, SWOOP_WARNING_UNKNOWN_MARKERS,
                                  "The markers' stimulus port carries ids that are not in the ELF. "
                                  "Give the ELF of this very build, and let nothing else write to "
                                  "that port.");
    else if (marker->kind == SWOOP_MARKER_BEGIN)
        swoop_run_tracker_begin_region(self->runs, marker->name, event);
    else if (marker->kind == SWOOP_MARKER_END)
        swoop_run_tracker_end_region(self->runs, marker->name, event);
    else
        self->announced = self->awaited++ == 0 ? marker : NULL;
    return TRUE;
}

void swoop_marker_reader_cut(SwoopMarkerReader *self, const SwoopEvent *event)
{
    forget_values(self, event);
    self->announced = NULL;
    self->awaited = 0;
}
