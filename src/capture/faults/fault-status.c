#include "capture/faults/fault-status.h"

#include "target/registers.h"

static gboolean has_status(const SwoopCore *core)
{
    return core->part != PART_M0 && core->part != PART_M0_PLUS && core->part != PART_M1 &&
           core->part != PART_M23;
}

static gsize add_status_reads(const SwoopCore *core, SwoopAccess *list)
{
    static const guint32 addresses[SWOOP_N_FAULT_STATUS] = {CFSR, HFSR, SFSR};
    gsize count = !has_status(core) ? 0 : PART_IS_V8(core->part) ? SWOOP_SFSR + 1 : SWOOP_SFSR;
    for (gsize i = 0; i < count; i++)
        list[i] = (SwoopAccess){SWOOP_ACCESS_READ, addresses[i]};
    return count;
}

gboolean swoop_fault_status_glance(SwoopCore *core, SwoopFaultStatus *status, guint32 *icsr,
                                   GError **error)
{
    SwoopAccess list[SWOOP_N_FAULT_STATUS + 1];
    gsize count = add_status_reads(core, list);
    list[count] = (SwoopAccess){SWOOP_ACCESS_READ, ICSR};
    *status = (SwoopFaultStatus){0};
    *icsr = 0;
    g_autoptr(GError) failure = NULL;
    if (!swoop_core_access(core, list, count + 1, &failure))
        return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_FAULT, error);
    for (gsize i = 0; i < count; i++)
        status->bits[i] = list[i].value;
    *icsr = list[count].value;
    return TRUE;
}

/* The addresses come first: another fault may replace one, and then clears its valid bit. */
gboolean swoop_fault_status_read(SwoopCore *core, SwoopFault *fault, GError **error)
{
    if (!has_status(core))
        return TRUE;
    SwoopAccess list[3 + SWOOP_N_FAULT_STATUS] = {
        {SWOOP_ACCESS_READ, MMFAR}, {SWOOP_ACCESS_READ, BFAR}, {SWOOP_ACCESS_READ, SFAR}};
    gsize addresses = PART_IS_V8(core->part) ? 3 : 2;
    gsize count = add_status_reads(core, list + addresses);
    g_autoptr(GError) failure = NULL;
    if (!swoop_core_access(core, list, addresses + count, &failure))
        return swoop_probe_tolerate(failure, SWOOP_PROBE_ERROR_FAULT, error);
    fault->mmfar = list[0].value;
    fault->bfar = list[1].value;
    fault->sfar = addresses == 3 ? list[2].value : 0;
    for (gsize i = 0; i < count; i++)
        fault->status.bits[i] = list[addresses + i].value;
    fault->flags |= SWOOP_FAULT_HAS_STATUS;
    return TRUE;
}

gboolean swoop_fault_status_find_active(SwoopCore *core, guint *exception, GError **error)
{
    static const guint8 active_bits[] = {[SWOOP_HARDFAULT] = 2, 0, 1, 3, 4};
    guint32 icsr, shcsr;
    if (!swoop_core_peek(core, ICSR, &icsr, error) || !swoop_core_peek(core, SHCSR, &shcsr, error))
        return FALSE;
    *exception = swoop_exception_is_fault(ICSR_VECTACTIVE(icsr)) ? ICSR_VECTACTIVE(icsr) : 0;
    for (guint i = SWOOP_HARDFAULT; *exception == 0 && i <= SWOOP_SECUREFAULT; i++)
        *exception = shcsr >> active_bits[i] & 1 ? i : 0;
    return TRUE;
}
