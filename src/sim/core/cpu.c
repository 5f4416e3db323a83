#include "sim/core/cpu.h"

/* Any exception number gives handler mode, and with it privilege. */
#define ANY_HANDLER 2

void sim_cpu_check(uc_err status)
{
    if (status != UC_ERR_OK)
        g_error("Unicorn failed: %s", uc_strerror(status));
}

guint32 sim_cpu_get(uc_engine *uc, int reg)
{
    guint32 value = 0;

    sim_cpu_check(uc_reg_read(uc, reg, &value));
    return value;
}

void sim_cpu_set(uc_engine *uc, int reg, guint32 value)
{
    sim_cpu_check(uc_reg_write(uc, reg, &value));
}

static gboolean borrow_privilege(uc_engine *uc)
{
    if (!(sim_cpu_get(uc, UC_ARM_REG_CONTROL) & SIM_CONTROL_NPRIV) ||
        sim_cpu_get(uc, UC_ARM_REG_IPSR) != 0)
        return FALSE;
    sim_cpu_set(uc, UC_ARM_REG_IPSR, ANY_HANDLER);
    return TRUE;
}

guint32 sim_cpu_get_special(uc_engine *uc, int reg)
{
    gboolean borrowed = borrow_privilege(uc);
    guint32 value = sim_cpu_get(uc, reg);

    if (borrowed)
        sim_cpu_set(uc, UC_ARM_REG_IPSR, 0);
    return value;
}

void sim_cpu_set_special(uc_engine *uc, int reg, guint32 value)
{
    gboolean borrowed = borrow_privilege(uc);

    sim_cpu_set(uc, reg, value);
    if (borrowed)
        sim_cpu_set(uc, UC_ARM_REG_IPSR, 0);
}

void sim_cpu_set_mode(uc_engine *uc, guint32 xpsr, guint32 control)
{
    /* SPSEL is writable only in privileged thread mode, so pass through that. */
    sim_cpu_set(uc, UC_ARM_REG_IPSR, ANY_HANDLER);
    sim_cpu_set(uc, UC_ARM_REG_CONTROL, 0);
    sim_cpu_set(uc, UC_ARM_REG_IPSR, 0);
    sim_cpu_set(uc, UC_ARM_REG_CONTROL, control & ~SIM_CONTROL_NPRIV);
    sim_cpu_set(uc, UC_ARM_REG_CONTROL, control);
    sim_cpu_set(uc, UC_ARM_REG_XPSR_NZCVQG, xpsr | SIM_XPSR_THUMB);

    /* Only this write makes Unicorn recompute the mode that it translates code for. */
    sim_cpu_set(uc, UC_ARM_REG_APSR_NZCV, sim_cpu_get(uc, UC_ARM_REG_APSR_NZCV));
}

void sim_cpu_copy(uc_engine *to, uc_engine *from)
{
    static const int others[] = {UC_ARM_REG_LR,       UC_ARM_REG_FPSCR,   UC_ARM_REG_MSP,
                                 UC_ARM_REG_PSP,      UC_ARM_REG_PRIMASK, UC_ARM_REG_BASEPRI,
                                 UC_ARM_REG_FAULTMASK};

    for (int reg = UC_ARM_REG_R0; reg <= UC_ARM_REG_R12; reg++)
        sim_cpu_set(to, reg, sim_cpu_get(from, reg));
    for (int reg = UC_ARM_REG_S0; reg <= UC_ARM_REG_S31; reg++)
        sim_cpu_set(to, reg, sim_cpu_get(from, reg));
    for (guint i = 0; i < G_N_ELEMENTS(others); i++)
        sim_cpu_set_special(to, others[i], sim_cpu_get_special(from, others[i]));
    sim_cpu_set_mode(to, sim_cpu_get(from, UC_ARM_REG_XPSR), sim_cpu_get(from, UC_ARM_REG_CONTROL));
}

/* From 2.1 on, Unicorn's TLB lets stores to a page that was written before bypass a later hook. In
 * 2.0 every store reaches the hooks, and this call would flush the translations instead. */
static void expose_stores(uc_engine *uc)
{
#if UC_API_MAJOR > 2 || UC_API_MINOR >= 1
    sim_cpu_check(uc_ctl_flush_tlb(uc));
#endif
}

uc_hook sim_cpu_hook_stores(uc_engine *uc, guint32 address, guint32 size, uc_cb_hookmem_t callback,
                            void *data)
{
    uc_hook hook = 0;

    sim_cpu_check(uc_hook_add(uc, &hook, UC_HOOK_MEM_WRITE, callback, data, MAX(address, 7) - 7,
                              (guint64)address + size - 1));
    expose_stores(uc);
    return hook;
}
