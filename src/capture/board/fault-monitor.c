#include "capture/board/fault-monitor.h"

#include <string.h>

#include "base/units.h"
#include "capture/faults/fault-status.h"
#include "capture/faults/inspection.h"
#include "elf/code/hazards.h"
#include "model/records/warning.h"
#include "target/chips/chips.h"
#include "target/registers.h"

#define LOOK_US 45000 /* a little under a slice of SWO, so that each is followed by a look */
#define QUIET_BYTES 64
#define MOST_ENABLE_WORDS 16

/* Firmware may fault on purpose, to emulate an instruction or to probe an address. Its handler
 * then soon returns, which one of many reads will see. */
#define LONGEST_HANDLER_US 300000
#define READS_TO_BE_SURE 8
#define READS_PER_LOOK 16
#define LONG_ENOUGH_TO_INSPECT_US 40000 /* a handler may soon reset the chip */
#define LAST_LOOKS_US 10000

#define FIRST_FAULT 3
#define N_FAULTS 5

static const struct {
    const char *name;
    guint32 active; /* its bit in SHCSR, which stays set while another handler preempts it */
} faults[N_FAULTS] = {
    {"HardFault", 0},        {"MemManage fault", 1U << 0}, {"BusFault", 1U << 1},
    {"UsageFault", 1U << 3}, {"SecureFault", 1U << 4},
};

struct SwoopFaultMonitor {
    const SwoopConfig *config;
    SwoopProgram *program;
    SwoopThreadRegistry *const *threads;
    SwoopSourceQueue *queue;
    const SwoopFunction *handlers[N_FAULTS];
    gint64 looked_us;
    gint64 sampled_us;
    guint32 low, high; /* of the PCs since the last look */

    guint sampled_fault; /* whose handler they were in, or 0 */
    guint fault;         /* the one that is suspected or known, or 0 */
    gint64 fault_us;     /* when it was first seen, */
    gint64 sound_us;     /* and the last look before that */
    guint reads;
    gboolean raised;
    gboolean has_lasted;      /* its handler was still running at a later look */
    SwoopFaultStatus earlier; /* at the last look that found no fault */
    SwoopFault record;        /* of the last fault that was suspected */
    GBytes *inspection;       /* of that one, or NULL */
    gboolean was_inspected;   /* or that was tried */
    guint count;              /* of the faults that have been raised */
    gint64 returned_us;       /* when a fault handler was first found to have returned */
    guint returned_fault;
    gboolean has_risky_bits; /* Swoop has set the debug-in-sleep bits, despite the WFI erratum */
    char *message;           /* of the first fault, since a board may go round and round */

    guint32 tick; /* SysTick's count at the last look, if the core was quiet */
    gboolean has_tick;
    gboolean tick_ignored; /* it has wrapped, and the core slept on */
};

SwoopFaultMonitor *swoop_fault_monitor_new(const SwoopConfig *config, SwoopProgram *program,
                                           SwoopThreadRegistry *const *threads,
                                           SwoopSourceQueue *queue)
{
    return SWOOP_NEW(SwoopFaultMonitor, config, program, threads, queue, .low = G_MAXUINT32);
}

void swoop_fault_monitor_free(SwoopFaultMonitor *self)
{
    swoop_control_report_fault(self->config->control, FALSE);
    g_clear_pointer(&self->inspection, g_bytes_unref);
    g_free(self->message);
    g_free(self);
}

/* Some kernels send every exception through one function, whose samples then prove nothing. */
void swoop_fault_monitor_find_handlers(SwoopFaultMonitor *self)
{
    for (guint i = 0; i < N_FAULTS; i++) {
        guint32 vector = swoop_program_vector(self->program, FIRST_FAULT + i);
        gboolean shared = vector == swoop_program_vector(self->program, 1) ||
                          vector == swoop_program_vector(self->program, EXCEPTION_SYSTICK);
        self->handlers[i] =
            vector == 0 || shared ? NULL : swoop_program_function_at(self->program, vector & ~1U);
    }
}

void swoop_fault_monitor_note_pc(SwoopFaultMonitor *self, guint32 pc)
{
    self->low = MIN(self->low, pc);
    self->high = MAX(self->high, pc);
    for (guint i = 0; i < N_FAULTS && self->sampled_fault == 0; i++)
        if (self->handlers[i] != NULL && pc - self->handlers[i]->address < self->handlers[i]->size)
            self->sampled_fault = FIRST_FAULT + i;
}

static void raise_fault(SwoopFaultMonitor *self, const char *what, const char *sequel)
{
    gint64 time_ns = swoop_source_queue_time_at(self->queue, self->fault_us);
    g_autofree char *message =
        g_strdup_printf("The core %s %s %s%s%s", what,
                        self->record.flags & SWOOP_FAULT_AT_FIRST_LOOK ? "by" : "at about",
                        swoop_format_instant(time_ns, 10 * SWOOP_NS_PER_MS).text, sequel,
                        self->has_risky_bits && swoop_program_find_bare_wait(self->program) != NULL
                            ? " If it faults only while Swoop records, the chip's "
                              "debug-in-sleep bits may be the cause: add --no-debug-sleep."
                            : "");
    g_autofree char *cause = swoop_fault_describe(&self->record);
    g_autofree char *text =
        cause != NULL ? g_strdup_printf("%s Cause: %s.", message, cause) : g_strdup(message);
    swoop_source_queue_mark(self->queue, SWOOP_MARK_FAULT, 1, text, self->fault_us);
    self->record.time_ns = time_ns;
    swoop_source_queue_fault(self->queue, self->count++, &self->record, self->inspection);
    if (self->message == NULL)
        self->message = g_steal_pointer(&message);
    swoop_source_queue_warning_during(self->queue, SWOOP_WARNING_FAULT, self->message,
                                      self->sound_us, 0);
    self->raised = TRUE;
}

static void raise_taken(SwoopFaultMonitor *self, const char *sequel)
{
    g_autofree char *what = g_strconcat("took a ", faults[self->fault - FIRST_FAULT].name, NULL);
    raise_fault(self, what, sequel);
}

static void end_fault(SwoopFaultMonitor *self)
{
    if (self->raised)
        swoop_source_queue_warning_during(self->queue, SWOOP_WARNING_FAULT, self->message,
                                          self->sound_us, g_get_monotonic_time());
    self->fault = self->sampled_fault = self->reads = 0;
    self->raised = self->has_lasted = FALSE;
    swoop_control_report_fault(self->config->control, FALSE);
}

static void suspect(SwoopFaultMonitor *self, guint fault)
{
    self->fault = fault;
    self->fault_us = g_get_monotonic_time();
    self->sound_us = self->looked_us;
    self->record = (SwoopFault){.exception = fault,
                                .flags = self->looked_us == 0 ? SWOOP_FAULT_AT_FIRST_LOOK : 0,
                                .earlier = self->earlier};
    self->was_inspected = FALSE;
    g_clear_pointer(&self->inspection, g_bytes_unref);
}

/* At once, since the handler may clear the status or reset the chip. */
static gboolean read_evidence(SwoopFaultMonitor *self, SwoopCore *core, GError **error)
{
    return swoop_fault_status_read(core, &self->record, error) &&
           (swoop_core_bus_stops(core) ||
            swoop_thread_registry_read(*self->threads, core, &self->record.thread, NULL, error));
}

static guint fault_in(guint32 icsr)
{
    guint active = ICSR_VECTACTIVE(icsr);
    return active >= FIRST_FAULT && active < FIRST_FAULT + N_FAULTS ? active : 0;
}

static gboolean follow_fault(SwoopFaultMonitor *self, SwoopCore *core, GError **error)
{
    guint32 active = faults[self->fault - FIRST_FAULT].active, words[READS_PER_LOOK];
    guint count = MIN(core->device->probe->max_burst, READS_PER_LOOK);
    if (!swoop_core_read_repeatedly(core, active != 0 ? SHCSR : ICSR, words, count, error))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        if (words[i] & active ||
            (active == 0 && (fault_in(words[i]) || ICSR_VECTACTIVE(words[i]) == EXCEPTION_NMI)))
            continue;
        if (self->returned_us == 0 && !self->raised) {
            self->returned_us = g_get_monotonic_time();
            self->returned_fault = self->fault;
        }
        self->earlier = self->record.status;
        end_fault(self);
        return TRUE;
    }
    self->reads += count;
    self->has_lasted = g_get_monotonic_time() - self->fault_us >= LONG_ENOUGH_TO_INSPECT_US;
    if (!self->raised && self->reads >= READS_TO_BE_SURE &&
        g_get_monotonic_time() - self->fault_us >= LONGEST_HANDLER_US)
        raise_taken(self, ", and stayed in its handler.");
    return TRUE;
}

/* SysTick's control register is left alone, since reading it may clear the firmware's COUNTFLAG. */
static gboolean read_wake_sources(SwoopFaultMonitor *self, SwoopCore *core, SwoopSigns *signs,
                                  GError **error)
{
    guint32 enabled[MOST_ENABLE_WORDS] = {0};
    gboolean baseline = !core->has_itm && !PART_IS_V8(core->part);
    SwoopAccess list[] = {
        {SWOOP_ACCESS_READ, SYST_CVR},
        {SWOOP_ACCESS_READ, SCR},
        {SWOOP_ACCESS_READ_BLOCK, NVIC_ISER, .count = baseline ? 1 : MOST_ENABLE_WORDS,
         .words = enabled},
    };
    if (!swoop_core_access(core, list, G_N_ELEMENTS(list), error))
        return FALSE;
    gboolean still = (*signs & 1U << SWOOP_SIGN_STILL) != 0;
    gboolean counts = !self->has_tick || list[0].value != self->tick;
    self->tick_ignored =
        still && (self->tick_ignored || (self->has_tick && list[0].value > self->tick));
    self->tick = list[0].value;
    self->has_tick = TRUE;

    guint32 any = list[1].value & SCR_SEVONPEND;
    for (guint i = 0; i < MOST_ENABLE_WORDS; i++)
        any |= enabled[i];
    if (counts && !self->tick_ignored)
        *signs |= 1U << SWOOP_SIGN_TICKING;
    else if (any == 0)
        *signs |= 1U << SWOOP_SIGN_NO_INTERRUPTS;
    return TRUE;
}

static gboolean look(SwoopFaultMonitor *self, SwoopCore *core, GError **error)
{
    guint32 icsr;
    SwoopFaultStatus status;
    if (!swoop_fault_status_glance(core, &status, &icsr, error))
        return FALSE;

    /* New status bits may be of a fault whose handler an interrupt has preempted. */
    guint fault = fault_in(icsr);
    if (self->fault == 0 && fault == 0 &&
        (self->sampled_fault != 0 || memcmp(&status, &self->earlier, sizeof status) != 0) &&
        !swoop_fault_status_find_active(core, &fault, error))
        return FALSE;
    fault = fault != 0 ? fault : self->sampled_fault;
    if (self->fault == 0 && fault != 0) {
        suspect(self, fault);
        if (!read_evidence(self, core, error))
            return FALSE;
    } else if (self->fault == 0) {
        self->earlier = status;
    }

    /* Kernels may idle in PendSV. */
    guint active = ICSR_VECTACTIVE(icsr);
    SwoopSigns signs = (active != 0 && active != EXCEPTION_PENDSV) << SWOOP_SIGN_IN_HANDLER |
                       !core->has_retired << SWOOP_SIGN_STILL;
    core->has_retired = FALSE;
    if (self->high < self->low || self->high - self->low <= QUIET_BYTES) {
        signs |= ((icsr & (ICSR_VECTPENDING | ICSR_PENDSTSET)) != 0) << SWOOP_SIGN_MASKED;
        if (!read_wake_sources(self, core, &signs, error))
            return FALSE;
    } else {
        self->has_tick = self->tick_ignored = FALSE;
    }
    swoop_source_queue_signs(self->queue, signs);
    self->low = G_MAXUINT32;
    self->high = 0;
    self->looked_us = g_get_monotonic_time();
    return TRUE;
}

void swoop_fault_monitor_note_sampled(SwoopFaultMonitor *self)
{
    self->sampled_us = g_get_monotonic_time();
}

gboolean swoop_fault_monitor_step(SwoopFaultMonitor *self, SwoopCore *core, GError **error)
{
    if (self == NULL || self->sampled_us - self->looked_us < LOOK_US)
        return TRUE;
    const SwoopChip *chip = core->device->chip;
    self->has_risky_bits = chip != NULL && chip->wait_states.address != 0 &&
                           swoop_core_has_changed(core, (SwoopBits){chip->debug_sleep.address,
                                                                    chip->debug_sleep.mask});
    return look(self, core, error) && (self->fault == 0 || follow_fault(self, core, error));
}

gboolean swoop_fault_monitor_finish(SwoopFaultMonitor *self, SwoopCore *core, GError **error)
{
    if (core->status.halted || core->status.locked_up)
        return TRUE;
    if (!look(self, core, error))
        return FALSE;
    while (self->fault != 0 && !self->raised) {
        if (!swoop_core_read_status(core, 1, error))
            return FALSE;
        if (core->status.resetting || core->status.halted)
            raise_taken(self, ".");
        else if (!follow_fault(self, core, error))
            return FALSE;
        else if (self->fault != 0)
            g_usleep(g_random_int_range(0, LAST_LOOKS_US));
    }
    return TRUE;
}

/* A handler that seemed to return just now was ended by this reset. */
void swoop_fault_monitor_note_reset(SwoopFaultMonitor *self)
{
    if (self->fault == 0 && self->returned_us == 0 && self->sampled_fault != 0)
        suspect(self, self->sampled_fault);
    if (self->fault == 0 && self->returned_us != 0 && self->returned_us >= self->sampled_us)
        self->fault = self->returned_fault;
    else if (self->returned_us != 0 && !self->raised)
        self->fault = 0;
    if (self->fault != 0 && !self->raised)
        raise_taken(self, ", and was then reset.");
    end_fault(self);
    self->returned_us = 0;
    self->earlier = (SwoopFaultStatus){0};
}

/* A failure of the link shows again at the next exchange, and the lock-up is told regardless. */
void swoop_fault_monitor_note_lock_up(SwoopFaultMonitor *self, SwoopCore *core)
{
    if (self->raised && self->record.flags & SWOOP_FAULT_LOCKED_UP)
        return;
    if (self->fault == 0 || self->raised)
        suspect(self, FIRST_FAULT);
    self->record.flags |= SWOOP_FAULT_LOCKED_UP;
    if (swoop_fault_status_find_active(core, &self->record.exception, NULL))
        read_evidence(self, core, NULL);
    raise_fault(self, "locked up", ": it faulted inside a fault handler.");
}

gboolean swoop_fault_monitor_has_suspect(const SwoopFaultMonitor *self)
{
    return self->fault != 0 && !self->raised;
}

gboolean swoop_fault_monitor_wants_halt(SwoopFaultMonitor *self)
{
    gboolean is_due = (self->raised || self->has_lasted) && !self->was_inspected;
    return swoop_control_report_fault(self->config->control, is_due && self->raised) ||
           (is_due && self->config->inspect_faults);
}

gboolean swoop_fault_monitor_inspect(SwoopFaultMonitor *self, SwoopCore *core, GError **error)
{
    if (!swoop_fault_monitor_wants_halt(self))
        return TRUE;
    guint resets = core->resets;
    if (!swoop_inspect_core(core, self->program, &self->inspection, error))
        return FALSE;
    if (core->resets != resets) /* any fault that it found is another */
        g_clear_pointer(&self->inspection, g_bytes_unref);
    self->was_inspected = TRUE;
    swoop_control_report_fault(self->config->control, FALSE);
    if (self->raised && self->inspection != NULL)
        swoop_source_queue_fault(self->queue, self->count - 1, &self->record, self->inspection);
    return TRUE;
}
