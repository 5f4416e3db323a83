#include "elf/dwarf/dwarf-client.h"

#include "elf/dwarf/helper/dwarf-server.h"
#include "elf/object/range-map.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_NAME "swoop-dwarf-reader"

/* Once failed attempts have taken this long in all, the rest of the file is not worth waiting for.
 */
#define MAX_WASTED_US (20 * G_USEC_PER_SEC)

struct SwoopDwarfClient {
    const SwoopObject *object;
    pid_t child;
    int fd; /* -1 without a child */
    SwoopHelperReady ready;
    GArray *skipped; /* guint32: units that libdwarf must not see */
    gboolean frames_damaged;
    gint64 wasted_us;

    /* Any thread may read these. */
    _Atomic gboolean damaged;
    _Atomic gboolean split;
    _Atomic gboolean given_up;
    _Atomic int spawn_error;
};

/* The child is this same executable under another name, so there is no helper to install or find,
 * and no version of one to mismatch. A fork alone would not do: other threads may hold locks. */
__attribute__((constructor)) static void serve_if_child(void)
{
    if (strcmp(program_invocation_name, CHILD_NAME) == 0)
        _exit(swoop_dwarf_serve(STDIN_FILENO));
}

SwoopDwarfClient *swoop_dwarf_client_new(const SwoopObject *object)
{
    return SWOOP_NEW(SwoopDwarfClient, object, .fd = -1,
                     .skipped = g_array_new(FALSE, FALSE, sizeof(guint32)));
}

void swoop_dwarf_client_rest(SwoopDwarfClient *self)
{
    if (self->fd < 0)
        return;
    /* The child ends at its next read or write, and its budget bounds the time until then. */
    shutdown(self->fd, SHUT_RDWR);
    close(self->fd);
    self->fd = -1;
    TEMP_FAILURE_RETRY(waitpid(self->child, NULL, 0));
}

void swoop_dwarf_client_free(SwoopDwarfClient *self)
{
    swoop_dwarf_client_rest(self);
    g_array_unref(self->skipped);
    g_free(self);
}

/* Returns 0 or an errno value. */
static int spawn(SwoopDwarfClient *self)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    /* libdwarf prints some of its complaints. */
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

    /* In a process group of its own, the child misses the Ctrl-C that ends a recording. It is still
     * needed then, for the report. */
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

    char *argv[] = {CHILD_NAME, NULL};
    int result = posix_spawn(&self->child, "/proc/self/exe", &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (result == 0)
        self->fd = ends[0];
    else
        close(ends[0]);
    return result;
}

static gboolean send_request(SwoopDwarfClient *self, SwoopHelperVerb verb, guint unit)
{
    SwoopHelperRequest request = {verb, unit};
    return swoop_helper_send(self->fd, &request, sizeof request);
}

static gboolean set_up(SwoopDwarfClient *self)
{
    SwoopHelperSetup setup = {.big_endian = self->object->big_endian, .wide = self->object->wide};
    const guint8 *bytes[SWOOP_DEBUG_SECTIONS] = {0};
    for (int i = 0; i < SWOOP_DEBUG_SECTIONS; i++) {
        const SwoopSection *section =
            swoop_object_section(self->object, swoop_debug_section_names[i]);
        if (section == NULL)
            continue;
        bytes[i] = section->bytes;
        setup.sections[i].size = section->size;
        setup.sections[i].unpacked_size = section->unpacked_size;
        setup.sections[i].packing = section->packing;
    }

    gboolean good = swoop_helper_send(self->fd, &setup, sizeof setup);
    for (int i = 0; good && i < SWOOP_DEBUG_SECTIONS; i++)
        good = swoop_helper_send(self->fd, bytes[i], setup.sections[i].size);
    good = good && swoop_helper_receive(self->fd, &self->ready, sizeof self->ready);
    self->damaged |= self->ready.lost > 0;
    for (guint i = 0; good && i < self->skipped->len; i++)
        good = send_request(self, SWOOP_HELPER_SKIP, g_array_index(self->skipped, guint32, i));
    return good;
}

static gboolean ask(SwoopDwarfClient *self, SwoopHelperVerb verb, guint unit)
{
    /* A child that was killed while idle is no fault of this unit's. */
    if (self->fd >= 0 && send_request(self, verb, unit))
        return TRUE;
    swoop_dwarf_client_rest(self);
    if (self->given_up)
        return FALSE;
    self->spawn_error = spawn(self);
    if (self->spawn_error == 0 && set_up(self) && send_request(self, verb, unit))
        return TRUE;
    swoop_dwarf_client_rest(self);
    self->given_up = TRUE;
    return FALSE;
}

static void abandon_child(SwoopDwarfClient *self, gint64 asked_us)
{
    swoop_dwarf_client_rest(self);
    self->wasted_us += g_get_monotonic_time() - asked_us;
    self->given_up = self->wasted_us > MAX_WASTED_US;
}

static SwoopUnitData *receive(SwoopDwarfClient *self, gint64 asked_us)
{
    SwoopUnitData *data = swoop_helper_receive_unit(self->fd);
    self->damaged |= data == NULL || data->damaged;
    self->split |= data != NULL && data->split;
    if (data == NULL)
        abandon_child(self, asked_us);
    return data;
}

GArray *swoop_dwarf_client_outline(SwoopDwarfClient *self, guint *unit_count)
{
    GArray *ranges = swoop_range_map_new();
    guint32 unit = 0;
    for (gint64 asked_us = g_get_monotonic_time(); ask(self, SWOOP_HELPER_OUTLINE, unit);
         asked_us = g_get_monotonic_time()) {
        for (; self->fd >= 0 && unit < self->ready.units; unit++) {
            g_autoptr(SwoopUnitData) data = receive(self, asked_us);
            if (data == NULL || data->damaged) {
                g_array_append_val(self->skipped, unit);
                continue;
            }
            SWOOP_FOR_ARRAY (const SwoopAddressRange, range, data->ranges)
                swoop_range_map_add(ranges, range->start, range->end, unit);
        }
        if (unit >= self->ready.units)
            break;
    }
    *unit_count = unit;
    return ranges;
}

SwoopUnitData *swoop_dwarf_client_read(SwoopDwarfClient *self, SwoopHelperVerb verb, guint unit)
{
    gint64 asked_us = g_get_monotonic_time();
    SwoopUnitData *data = ask(self, verb, unit) ? receive(self, asked_us) : NULL;
    return data != NULL ? data : swoop_unit_data_new();
}

/* For the requests that carry a question and get an answer of a fixed size. */
static gboolean consult(SwoopDwarfClient *self, SwoopHelperVerb verb, const void *question,
                        gsize size, void *answer, gsize answer_size)
{
    gint64 asked_us = g_get_monotonic_time();
    if (!ask(self, verb, size))
        return FALSE;
    if (swoop_helper_send(self->fd, question, size) &&
        swoop_helper_receive(self->fd, answer, answer_size))
        return TRUE;
    self->damaged = TRUE;
    abandon_child(self, asked_us);
    return FALSE;
}

gboolean swoop_dwarf_client_find_member(SwoopDwarfClient *self, const char *path,
                                        SwoopMember *member)
{
    SwoopHelperFound answer;
    if (!consult(self, SWOOP_HELPER_FIND, path, strlen(path), &answer, sizeof answer) ||
        !answer.found || answer.member.hops > SWOOP_MAX_HOPS ||
        answer.member.kind > SWOOP_DATA_STRUCT)
        return FALSE;
    *member = answer.member;
    return TRUE;
}

/* Likewise for an answer of any size. */
static GBytes *fetch(SwoopDwarfClient *self, SwoopHelperVerb verb, const void *question, gsize size)
{
    gint64 asked_us = g_get_monotonic_time();
    if (!ask(self, verb, size))
        return NULL;
    GBytes *answer =
        swoop_helper_send(self->fd, question, size) ? swoop_helper_receive_bytes(self->fd) : NULL;
    if (answer == NULL) {
        self->damaged = TRUE;
        abandon_child(self, asked_us);
    }
    return answer;
}

GArray *swoop_dwarf_client_variables(SwoopDwarfClient *self)
{
    g_autoptr(GBytes) answer = fetch(self, SWOOP_HELPER_VARIABLES, NULL, 0);
    return answer != NULL ? swoop_variable_facts_unpack(answer) : NULL;
}

SwoopPlaceFacts *swoop_dwarf_client_describe(SwoopDwarfClient *self, guint64 entry,
                                             const char *steps)
{
    g_autoptr(GString) question = g_string_new_len((const char *)&entry, sizeof entry);
    g_string_append(question, steps);
    g_autoptr(GBytes) answer = fetch(self, SWOOP_HELPER_DESCRIBE, question->str, question->len);
    return answer != NULL ? swoop_place_facts_unpack(answer, strlen(steps)) : NULL;
}

gboolean swoop_dwarf_client_find_rule(SwoopDwarfClient *self, SwoopHelperPlace place,
                                      SwoopUnwindRule *rule)
{
    SwoopHelperRule answer;
    if (self->frames_damaged || swoop_object_section(self->object, ".debug_frame") == NULL)
        return FALSE;
    self->frames_damaged =
        !consult(self, SWOOP_HELPER_UNWIND, &place, sizeof place, &answer, sizeof answer);
    gboolean good = !self->frames_damaged && answer.found && answer.rule.cfa_register < SWOOP_PC;
    for (guint i = 0; good && i < SWOOP_PC; i++)
        good = answer.rule.kept[i].how != SWOOP_KEPT_IN_REGISTER ||
               (guint32)answer.rule.kept[i].where < SWOOP_PC;
    if (good)
        *rule = answer.rule;
    return good;
}

const char *swoop_dwarf_client_problem(const SwoopDwarfClient *self)
{
    if (self->spawn_error != 0) {
        g_autofree char *problem = g_strdup_printf(
            "is shown without source lines, because the process that reads them could not start: "
            "%s. Check that /proc is mounted and that more processes are allowed.",
            g_strerror(self->spawn_error));
        return g_intern_string(problem);
    }
    if (self->given_up)
        return "has debug information too damaged to read, so source lines are missing. "
               "Build or copy it again.";
    if (self->damaged)
        return "has damaged debug information, so some source lines may be missing. "
               "Build or copy it again.";
    if (self->split)
        return "has split debug information (.dwo), which is not read, so inlined "
               "functions count as their callers. Build without -gsplit-dwarf.";
    return NULL;
}
