/* OpenOCD keeps the adapter, its speed and the debugger's session. Every command here names its
 * target, and OpenOCD is never told to halt, reset or resume it. */
#include "probe/openocd/openocd.h"

#include <math.h>
#include <string.h>

#include "probe/log/log.h"
#include "probe/openocd/openocd-link.h"

#define USUAL_HOST "127.0.0.1"
#define USUAL_PORT 6666
#define WORDS_PER_READ 256
#define MAX_BURST 16     /* OpenOCD serves nobody else meanwhile, and does not poll for trace */
#define MAX_BAUD 2000000 /* it cannot say what its adapter takes; most take this */
#define BAUD_TOLERANCE 0.03
#define DHCSR 0xE000EDF0U
#define DHCSR_S_RETIRE_ST (1U << 24)
#define DHCSR_S_RESET_ST (1U << 25)
#define CPUID_ADDRESS 0xE000ED00U
#define TPIU_ADDRESS 0xE0040000U
#define TPIU_ACPR_ADDRESS 0xE0040010U
#define TPIU_ACPR_MASK 0xFFFF

/* The timer gives OpenOCD its polling back if Swoop is killed. */
#define CANCEL_TIMER "catch {after cancel $::swoop_timer}; "
#define TAKE_POLLING CANCEL_TIMER "catch {set ::swoop_timer [after 3000 {poll on}]}; poll off; "

typedef struct {
    SwoopProbe probe;
    SwoopTcl tcl;
    char *target;
    char *tpiu;          /* NULL if none can be borrowed */
    char *tpiu_settings; /* as found; NULL unless they have been changed */
    gboolean polls;      /* OpenOCD was watching its cores by itself */
    gboolean polls_known;
    gboolean polling_taken; /* it may have been told to stop that, and not yet to go on */
    gboolean halting;       /* for a sample, which it must not see */
} Openocd;

static const SwoopProbeOps openocd_ops;

/* Names go into scripts, so they may hold nothing that Tcl would interpret. */
static gboolean is_plain(const char *name)
{
    return name[0] != '\0' &&
           name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-+:@")] == '\0';
}

static gboolean succeeded(char *result)
{
    gboolean done = result != NULL;
    g_free(result);
    return done;
}

static void give_polling_back(Openocd *self)
{
    if (self->polling_taken)
        g_free(swoop_tcl_run(&self->tcl, NULL, CANCEL_TIMER "poll on"));
    self->polling_taken = FALSE;
}

/* OpenOCD words a refused access and a lost target alike. A core's id can always be read. */
static gboolean explain(Openocd *self, const GError *first, GError **error)
{
    g_autoptr(GError) second = NULL;
    if (first->code != SWOOP_PROBE_ERROR_FAULT ||
        succeeded(swoop_tcl_run(&self->tcl, &second, "%s read_memory %#x 32 1", self->target,
                                CPUID_ADDRESS)))
        swoop_pass_on(error, first);
    else if (second->code != SWOOP_PROBE_ERROR_FAULT)
        swoop_pass_on(error, second);
    else
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_TARGET,
                         "OpenOCD cannot reach %s. Check its log, the probe, and the board's "
                         "power. %s",
                         self->target, second->message);
    if (second != NULL && !self->halting) /* its polling is what finds a lost target again */
        give_polling_back(self);
    return FALSE;
}

/* Runs a script that accesses memory, and whose result is `count` words. */
static gboolean G_GNUC_PRINTF(5, 6)
    run_access(Openocd *self, guint32 *words, gsize count, GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *script = g_strdup_vprintf(format, args);
    va_end(args);

    g_autoptr(GError) failure = NULL;
    g_autofree char *list = swoop_tcl_run(&self->tcl, &failure, "%s", script);
    if (list == NULL)
        return explain(self, failure, error);
    char *at = list;
    for (gsize i = 0; i < count; i++) {
        char *end;
        guint64 word = g_ascii_strtoull(at, &end, 0);
        if (end == at || word > G_MAXUINT32)
            return swoop_probe_fail(error, SWOOP_PROBE_ERROR_PROTOCOL,
                                    "OpenOCD's reply is not the words that were asked for. Use "
                                    "version 0.12 or later.");
        words[i] = word;
        at = end;
    }
    return TRUE;
}

static gboolean openocd_read(SwoopProbe *probe, guint32 address, guint32 *words, gsize count,
                             GError **error)
{
    Openocd *self = (Openocd *)probe;
    for (gsize at = 0, part; at < count; at += part, address += 4 * part) {
        part = MIN(count - at, WORDS_PER_READ);
        if (!run_access(self, words + at, part, error, "%s read_memory %#x 32 %zu", self->target,
                        address, part))
            return FALSE;
    }
    return TRUE;
}

static gboolean learn_polling(Openocd *self, GError **error)
{
    g_autofree char *off =
        swoop_tcl_run(&self->tcl, error, "catch poll state; string match {*polling: off*} $state");
    self->polls_known = off != NULL;
    self->polls = g_strcmp0(off, "1") != 0;
    return self->polls_known;
}

/* Reading DHCSR clears its news of a reset, and OpenOCD reads it before every command. So its
 * polling is run from here, where the outcome can be seen. That also clears S_RETIRE_ST, which is
 * then taken to be set. */
static gboolean read_status(Openocd *self, guint32 *words, gsize count, GError **error)
{
    if (!self->polls_known && !learn_polling(self, error))
        return FALSE;
    self->polling_taken |= self->polls;
    guint32 reply[MAX_BURST + 1] = {0};
    if (!run_access(self, reply, count + 1, error,
                    "%sforeach t [%s] {catch {$t arp_poll}}; "
                    "concat [string equal [%s curstate] reset] [lmap i [range %zu] {%s read_memory "
                    "%#x 32 1}]",
                    self->polls ? TAKE_POLLING : "",
                    self->polls && !self->halting ? "target names" : "list", self->target, count,
                    self->target, DHCSR))
        return FALSE;
    memcpy(words, reply + 1, count * sizeof *words);
    words[0] |= self->polls ? DHCSR_S_RETIRE_ST : 0;
    words[0] |= (reply[0] && self->polls) || self->tcl.was_reset ? DHCSR_S_RESET_ST : 0;
    self->tcl.was_reset = FALSE;
    return TRUE;
}

static gboolean openocd_read_repeatedly(SwoopProbe *probe, guint32 address, guint32 *words,
                                        gsize count, GError **error)
{
    Openocd *self = (Openocd *)probe;
    if (address == DHCSR)
        return read_status(self, words, MIN(count, MAX_BURST), error);
    return run_access(self, words, count, error, "lmap i [range %zu] {%s read_memory %#x 32 1}",
                      count, self->target, address);
}

static gboolean write_bits(Openocd *self, guint32 address, guint bits, guint32 value,
                           GError **error)
{
    return run_access(self, NULL, 0, error, "%s write_memory %#x %u %#x", self->target, address,
                      bits, value);
}

static gboolean openocd_write(SwoopProbe *probe, guint32 address, guint32 word, GError **error)
{
    return write_bits((Openocd *)probe, address, 32, word, error);
}

static gboolean openocd_write_byte(SwoopProbe *probe, guint32 address, guint8 byte, GError **error)
{
    return write_bits((Openocd *)probe, address, 8, byte, error);
}

/* OpenOCD would take a sample's halt for a breakpoint and tell its debugger, so it is kept from
 * looking meanwhile. If it knows of a halt all the same, then its user has asked for one. */
static void script_access(const Openocd *self, const SwoopAccess *item, GString *script)
{
    if (item->kind == SWOOP_ACCESS_READ || item->kind == SWOOP_ACCESS_READ_BLOCK) {
        guint count = item->kind == SWOOP_ACCESS_READ ? 1 : item->count;
        for (guint at = 0; at < count; at += WORDS_PER_READ)
            g_string_append_printf(script, "append r { } [%s read_memory %#x 32 %u]; ",
                                   self->target, item->address + 4 * at,
                                   MIN(count - at, WORDS_PER_READ));
        return;
    }
    g_autofree char *write =
        g_strdup_printf("%s write_memory %#x 32 %#x", self->target, item->address, item->value);
    if (item->kind == SWOOP_ACCESS_RESUME)
        g_string_append_printf(script, "if {[%s curstate] ne {halted}} {%s}; ", self->target,
                               write);
    else
        g_string_append_printf(script, "%s%s; ",
                               item->kind == SWOOP_ACCESS_HALT && self->polls ? TAKE_POLLING : "",
                               write);
}

static gboolean openocd_access(SwoopProbe *probe, SwoopAccess *list, gsize count, GError **error)
{
    Openocd *self = (Openocd *)probe;
    g_autoptr(GString) script = g_string_new("set r {}; ");
    gsize total = 0;
    for (SwoopAccess *item = list; item < list + count; item++) {
        if (item->kind == SWOOP_ACCESS_HALT && !self->polls_known && !learn_polling(self, error))
            return FALSE;
        script_access(self, item, script);
        self->halting |= item->kind == SWOOP_ACCESS_HALT;
        self->polling_taken |= self->halting && self->polls;
        total +=
            item->kind == SWOOP_ACCESS_READ_BLOCK ? item->count : item->kind == SWOOP_ACCESS_READ;
    }
    g_autofree guint32 *words = g_new0(guint32, total + 1);
    if (!run_access(self, words, total, error, "%sset r", script->str))
        return FALSE;
    const guint32 *word = words;
    for (SwoopAccess *item = list; item < list + count; item++) {
        self->halting &= item->kind != SWOOP_ACCESS_RESUME;
        if (item->kind == SWOOP_ACCESS_READ)
            item->value = *word++;
        for (guint i = 0; item->kind == SWOOP_ACCESS_READ_BLOCK && i < item->count; i++)
            item->words[i] = *word++;
    }
    return TRUE;
}

/* Only the core's own TPIU is borrowed, and only while nobody has it enabled, which is when it
 * accepts a setting. */
static gboolean find_tpiu(Openocd *self, GError **error)
{
    if (self->tpiu_settings != NULL)
        return TRUE;
    g_autofree char *name = swoop_tcl_run(
        &self->tcl, error,
        "set free {}; catch {foreach t [tpiu names] {"
        "if {[$t cget -baseaddr] == %#x && [$t cget -dap] eq [%s cget -dap]} {"
        "$t configure -formatter [$t cget -formatter]; set free $t; break}}}; set free",
        TPIU_ADDRESS, self->target);
    if (name == NULL)
        return FALSE;
    g_free(self->tpiu);
    self->tpiu = self->probe.core == 0 && is_plain(name) ? g_steal_pointer(&name) : NULL;
    self->probe.max_baud = self->tpiu != NULL ? MAX_BAUD : 0;
    return TRUE;
}

static gboolean openocd_connect(SwoopProbe *probe, guint speed_khz, GError **error)
{
    Openocd *self = (Openocd *)probe;
    g_autofree char *name =
        swoop_tcl_run(&self->tcl, error,
                      "lindex [lmap t [target names] {"
                      "if {[$t cget -type] ni {cortex_m hla_target}} continue; set t}] %u",
                      probe->core);
    if (name == NULL)
        return FALSE;
    if (!is_plain(name))
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                "OpenOCD has no Cortex-M target for core %u. Start it with the "
                                "chip's target file.",
                                probe->core);
    g_free(self->target);
    self->target = g_steal_pointer(&name);

    /* The speed is the user's setting, so there is none to step down from. */
    probe->speed_khz = 0;
    probe->multidrop = TRUE;
    guint32 cpuid;
    return openocd_read(probe, CPUID_ADDRESS, &cpuid, 1, error) && find_tpiu(self, error);
}

static gboolean openocd_select_port(SwoopProbe *probe, guint port, GError **error)
{
    return port == 0 || swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                                         "OpenOCD chooses the access port. Name another of its "
                                         "Cortex-M targets with --core.");
}

static guint32 openocd_nearest_baud(SwoopProbe *probe, guint32 baud)
{
    return MIN(baud, probe->max_baud);
}

static gboolean openocd_trace_stop(SwoopProbe *probe, GError **error)
{
    Openocd *self = (Openocd *)probe;
    g_autofree char *settings = g_steal_pointer(&self->tpiu_settings);
    return settings == NULL ||
           succeeded(swoop_tcl_run(&self->tcl, error,
                                   "tcl_trace off; catch {%s disable}; set s {}; "
                                   "foreach c {%s} {append s [format %%c $c]}; %s configure {*}$s",
                                   self->tpiu, settings, self->tpiu));
}

/* The settings hold scripts, so they are kept as character codes, which need no quoting. */
static gboolean save_settings(Openocd *self, GError **error)
{
    g_autofree char *codes =
        swoop_tcl_run(&self->tcl, error,
                      "set t %s; set s {}; "
                      "foreach o {-protocol -formatter -traceclk -pin-freq -output} "
                      "{lappend s $o [$t cget $o]}; "
                      "foreach e {pre-enable post-enable pre-disable post-disable} "
                      "{set b [$t cget -event $e]; if {$b ne {}} {lappend s -event $e $b}}; "
                      "lmap c [split $s {}] {scan $c %%c}",
                      self->tpiu);
    if (codes == NULL)
        return FALSE;
    self->tpiu_settings = g_strcanon(g_steal_pointer(&codes), G_CSET_DIGITS, ' ');
    return TRUE;
}

/* Enabling makes OpenOCD write the TPIU, so it is given the clock that leads to the divider which
 * is there already. Its event scripts are held back: nothing would undo what they change. */
static gboolean enable(Openocd *self, guint32 baud, GError **error)
{
    guint32 acpr = 0;
    if (!openocd_read(&self->probe, TPIU_ACPR_ADDRESS, &acpr, 1, error) ||
        !save_settings(self, error))
        return FALSE;
    guint64 clock_hz = (guint64)baud * ((acpr & TPIU_ACPR_MASK) + 1);
    g_autofree char *actual =
        swoop_tcl_run(&self->tcl, error,
                      "set t %s; foreach e {pre-enable post-enable pre-disable post-disable} "
                      "{if {[$t cget -event $e] ne {}} {$t configure -event $e {}}}; "
                      "$t configure -protocol uart -formatter 0 -traceclk %" G_GUINT64_FORMAT
                      " -pin-freq %u -output -; $t enable; tcl_trace on; $t cget -pin-freq",
                      self->tpiu, clock_hz, baud);
    if (actual == NULL)
        return FALSE;
    if (fabs(g_ascii_strtod(actual, NULL) - baud) <= BAUD_TOLERANCE * baud)
        return TRUE;
    return openocd_write(&self->probe, TPIU_ACPR_ADDRESS, acpr, error) &&
           swoop_probe_fail(error, SWOOP_PROBE_ERROR_FAULT, "It chose another rate.");
}

static gboolean openocd_trace_start(SwoopProbe *probe, guint32 baud, GError **error)
{
    Openocd *self = (Openocd *)probe;
    if (self->tpiu == NULL)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "OpenOCD has no TPIU free for this core. Disable its own trace.");
    if (!openocd_trace_stop(probe, error))
        return FALSE;
    g_byte_array_set_size(self->tcl.trace, 0);
    g_autoptr(GError) failure = NULL;
    if (enable(self, baud, &failure))
        return TRUE;
    openocd_trace_stop(probe, NULL);
    if (failure->code == SWOOP_PROBE_ERROR_FAULT)
        return swoop_probe_fail(error, SWOOP_PROBE_ERROR_NO_SWO,
                                "OpenOCD's adapter cannot capture SWO at %u baud. Try another "
                                "--baud. %s",
                                baud, failure->message);
    return swoop_pass_on(error, failure);
}

static gboolean openocd_trace_read(SwoopProbe *probe, GByteArray *bytes, gboolean *overrun,
                                   GError **error)
{
    SwoopTcl *tcl = &((Openocd *)probe)->tcl;
    *overrun = FALSE; /* OpenOCD does not pass it on */
    if (!swoop_tcl_poll(tcl, error))
        return FALSE;
    g_byte_array_append(bytes, tcl->trace->data, tcl->trace->len);
    g_byte_array_set_size(tcl->trace, 0);
    return TRUE;
}

static void openocd_close(SwoopProbe *probe)
{
    Openocd *self = (Openocd *)probe;
    openocd_trace_stop(probe, NULL);
    give_polling_back(self);
    swoop_tcl_clear(&self->tcl);
    g_free(self->target);
    g_free(self->tpiu);
    g_free(self);
}

static GSocketConnectable *parse_address(const char *where, GError **error)
{
    g_autoptr(GSocketConnectable) address =
        g_network_address_parse(where != NULL ? where : USUAL_HOST, USUAL_PORT, NULL);
    if (address != NULL && g_network_address_get_port(G_NETWORK_ADDRESS(address)) != 0) {
        const char *host = g_network_address_get_hostname(G_NETWORK_ADDRESS(address));
        if (host[strspn(host, G_CSET_DIGITS)] != '\0') /* a port alone would pass for a host */
            return g_steal_pointer(&address);
    }
    swoop_probe_fail(error, SWOOP_PROBE_ERROR_BAD_SPEC,
                     "“%s” is not where an OpenOCD can be. Give openocd:HOST:PORT.", where);
    return NULL;
}

gboolean swoop_openocd_check_address(const char *where, GError **error)
{
    g_autoptr(GSocketConnectable) address = parse_address(where, error);
    return address != NULL;
}

static SwoopProbe *open_over(GSocketConnectable *address, SwoopLogReader *log, GError **error)
{
    Openocd *self = g_new0(Openocd, 1);
    g_autoptr(SwoopProbe) probe = &self->probe;
    *probe = (SwoopProbe){&openocd_ops, "OpenOCD", .max_burst = MAX_BURST, .has_debugger = TRUE,
                          .target_volts = -1};
    self->polls = TRUE;
    if (!swoop_tcl_open(&self->tcl, address, log, error))
        return NULL;
    swoop_probe_log_text("open-openocd");

    g_autofree char *usable = swoop_tcl_run(
        &self->tcl, error, "catch {tcl_notifications on}; llength [info commands read_memory]");
    if (usable != NULL && !g_str_equal(usable, "0"))
        return g_steal_pointer(&probe);
    if (usable != NULL)
        swoop_probe_fail(error, SWOOP_PROBE_ERROR_UNSUPPORTED,
                         "This OpenOCD is too old, or has no target. Use version 0.12 or later, "
                         "with the chip's target file.");
    return NULL;
}

SwoopProbe *swoop_openocd_open(const char *where, GError **error)
{
    g_autoptr(GSocketConnectable) address = parse_address(where, error);
    SwoopProbe *probe = address != NULL ? open_over(address, NULL, error) : NULL;
    if (probe != NULL)
        g_snprintf(probe->spec, sizeof probe->spec, "openocd%s%s", where != NULL ? ":" : "",
                   where != NULL ? where : "");
    return probe;
}

SwoopProbe *swoop_openocd_open_log(SwoopLogReader *log, GError **error)
{
    return open_over(NULL, log, error);
}

static const SwoopProbeOps openocd_ops = {
    .id = "openocd",
    .close = openocd_close,
    .connect = openocd_connect,
    .select_port = openocd_select_port,
    .read = openocd_read,
    .write = openocd_write,
    .write_byte = openocd_write_byte,
    .read_repeatedly = openocd_read_repeatedly,
    .access = openocd_access,
    .nearest_baud = openocd_nearest_baud,
    .trace_start = openocd_trace_start,
    .trace_stop = openocd_trace_stop,
    .trace_read = openocd_trace_read,
};
