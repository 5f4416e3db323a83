#include "elf/dwarf/helper/dwarf-server.h"

#include "elf/dwarf/helper/dwarf-frames.h"
#include "elf/dwarf/helper/dwarf-paths.h"
#include "elf/dwarf/helper/dwarf-repair.h"
#include "elf/dwarf/helper/dwarf-unit.h"
#include "elf/dwarf/helper/dwarf-variables.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

/* The budget of one request is in processor time, so that a busy or suspended machine cannot make
 * a sound unit look damaged. Sound DWARF is read at some 20 MB a second. */
#define TICK_US 50000
#define BASE_TICKS 40
#define BYTES_PER_TICK 65536
#define BASE_MEMORY_KIB (1024 * 1024)
#define MEMORY_PER_BYTE 64

static volatile sig_atomic_t ticks_left;
static volatile sig_atomic_t memory_limit_kib;

static long peak_memory_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage); /* NOLINT(bugprone-signal-handler): a bare system call */
    return usage.ru_maxrss;
}

/* Watching memory here works under the sanitizers, which RLIMIT_AS does not. Before a call
 * to _exit(), AddressSanitizer allocates, and would hang if the signal had interrupted malloc(). */
static void on_signal(int number)
{
    if (number != SIGPROF || --ticks_left < 0 || peak_memory_kib() > memory_limit_kib)
        syscall(SYS_exit_group, EXIT_FAILURE); /* NOLINT(bugprone-signal-handler) */
}

static void grant_budget(guint64 bytes)
{
    ticks_left = BASE_TICKS + bytes / BYTES_PER_TICK;
    memory_limit_kib =
        MIN(peak_memory_kib() + BASE_MEMORY_KIB + bytes / 1024 * MEMORY_PER_BYTE, G_MAXINT);
}

static void confine(int fd)
{
    closefrom(MAX(fd, STDERR_FILENO) + 1);
    prctl(PR_SET_NAME, "swoop-dwarf");

    /* A crash here is an answer, not a reason for a core dump or the desktop's crash dialog. */
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_ONSTACK};
    const int numbers[] = {SIGPROF, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaction(numbers[i], &action, NULL);

    grant_budget(SWOOP_IMAGE_MAX_BYTES / 16); /* for receiving and unpacking the sections */
    setitimer(ITIMER_PROF, &(struct itimerval){{0, TICK_US}, {0, TICK_US}}, NULL);
}

/* Done here because older libdwarf knows no zstd. Keeps what comes before any damage. */
static void unpack(SwoopDwarfSection *section, SwoopPacking packing, guint64 unpacked_size)
{
    uLongf size = MIN(unpacked_size, SWOOP_IMAGE_MAX_BYTES * 2);
    guint8 *bytes = g_malloc0(size + 1);
    if (packing == SWOOP_PACKING_ZLIB) {
        uncompress(bytes, &size, section->bytes, section->size);
    } else {
        gsize result = ZSTD_decompress(bytes, size, section->bytes, section->size);
        size = ZSTD_isError(result) ? 0 : result;
    }
    g_free(section->bytes);
    *section = (SwoopDwarfSection){bytes, size};
}

static gboolean receive_sections(int fd, SwoopDwarfFile *file)
{
    SwoopHelperSetup setup;
    if (!swoop_helper_receive(fd, &setup, sizeof setup))
        return FALSE;
    file->big_endian = setup.big_endian;
    file->wide = setup.wide;
    for (int i = 0; i < SWOOP_DEBUG_SECTIONS; i++) {
        SwoopDwarfSection *section = &file->sections[i];
        section->size = setup.sections[i].size;
        section->bytes = g_malloc0(section->size + 1);
        if (!swoop_helper_receive(fd, section->bytes, section->size))
            return FALSE;
        if (setup.sections[i].packing != SWOOP_PACKING_NONE)
            unpack(section, setup.sections[i].packing, setup.sections[i].unpacked_size);
    }
    return TRUE;
}

static gboolean find_member(int fd, SwoopDwarfFile *file, gsize length)
{
    g_autofree char *path = g_malloc0(length + 1);
    SwoopHelperFound answer = {0};
    if (!swoop_helper_receive(fd, path, length))
        return FALSE;
    answer.found = swoop_dwarf_find_member(file, path, &answer.member);
    return swoop_helper_send(fd, &answer, sizeof answer);
}

static gboolean list_variables(int fd, SwoopDwarfFile *file)
{
    g_autoptr(GArray) variables = swoop_dwarf_list_variables(file);
    g_autoptr(GBytes) answer = swoop_variable_facts_pack(variables);
    return swoop_helper_send_bytes(fd, answer);
}

static gboolean describe(int fd, SwoopDwarfFile *file, gsize length)
{
    guint64 entry;
    g_autofree char *steps = g_malloc0(length + 1);
    if (length < sizeof entry || !swoop_helper_receive(fd, &entry, sizeof entry) ||
        !swoop_helper_receive(fd, steps, length - sizeof entry))
        return FALSE;
    g_autoptr(SwoopPlaceFacts) facts = swoop_dwarf_describe(file, entry, steps);
    g_autoptr(GBytes) answer = swoop_place_facts_pack(facts);
    return swoop_helper_send_bytes(fd, answer);
}

static gboolean find_rule(int fd, SwoopDwarfFile *file)
{
    SwoopHelperPlace place;
    SwoopHelperRule answer = {0};
    if (!swoop_helper_receive(fd, &place, sizeof place))
        return FALSE;
    answer.found = swoop_dwarf_find_rule(file, place, &answer.rule);
    return swoop_helper_send(fd, &answer, sizeof answer);
}

static gboolean answer(int fd, SwoopDwarfFile *file, SwoopHelperRequest request)
{
    /* A unit's line table, and the units it refers to, can be far larger than it is. */
    grant_budget(file->sections[SWOOP_DEBUG_INFO].size + file->sections[SWOOP_DEBUG_LINE].size);
    if (request.verb == SWOOP_HELPER_SKIP) {
        swoop_dwarf_file_hide_unit(file, request.unit);
        return TRUE;
    }
    if (request.verb == SWOOP_HELPER_FIND)
        return find_member(fd, file, request.unit);
    if (request.verb == SWOOP_HELPER_VARIABLES)
        return list_variables(fd, file);
    if (request.verb == SWOOP_HELPER_DESCRIBE)
        return describe(fd, file, request.unit);
    if (request.verb == SWOOP_HELPER_UNWIND)
        return find_rule(fd, file);
    if (request.verb != SWOOP_HELPER_OUTLINE) {
        g_autoptr(SwoopUnitData) data = swoop_dwarf_read_unit(file, request.verb, request.unit);
        return swoop_helper_send_unit(fd, data);
    }
    for (guint unit = request.unit; unit < file->units->len; unit++) {
        g_autoptr(SwoopUnitData) data = swoop_dwarf_read_unit(file, request.verb, unit);
        if (data->damaged)
            swoop_dwarf_file_hide_unit(file, unit);
        if (!swoop_helper_send_unit(fd, data))
            return FALSE;
    }
    return TRUE;
}

int swoop_dwarf_serve(int fd)
{
    static SwoopDwarfFile file; /* lives as long as the process */
    confine(fd);
    if (!receive_sections(fd, &file))
        return EXIT_FAILURE;

    SwoopHelperReady ready;
    ready.lost = swoop_dwarf_repair(&file);
    ready.units = file.units->len;
    gboolean open = swoop_helper_send(fd, &ready, sizeof ready);
    SwoopHelperRequest request;
    while (open && swoop_helper_receive(fd, &request, sizeof request))
        open = answer(fd, &file, request);
    return EXIT_SUCCESS;
}
