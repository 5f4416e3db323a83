#include "capture/faults/fault-records.h"

#include <string.h>

#include "base/bytes.h"
#include "capture/faults/inspection.h"
#include "elf/code/thumb.h"
#include "elf/unwind/fault-frame.h"
#include "elf/unwind/unwind-site.h"

#define XPSR_PADDED (1U << 9)
#define BLX_MASK 0xFFFFFF87U
#define BLX 0x4780U
#define SCRATCH 0x100FU /* R0 to R3 and R12 */

static void set_register(SwoopFault *fault, guint number, guint32 value)
{
    fault->registers[number] = value;
    fault->known |= 1U << number;
}

static guint32 instruction_at(const SwoopProgram *program, guint32 address)
{
    guint64 place = swoop_program_unalias(program, address);
    const guint8 *bytes = swoop_program_bytes(program, place, 2);
    if (bytes == NULL)
        return 0;
    if (swoop_thumb_size(swoop_le16(bytes)) == 2)
        return swoop_le16(bytes);
    bytes = swoop_program_bytes(program, place, 4);
    return bytes != NULL ? (guint32)swoop_le16(bytes) << 16 | swoop_le16(bytes + 2) : 0;
}

/* Whether LR lies behind a call through a register that still holds the PC. */
static gboolean was_called(const SwoopProgram *program, const SwoopHaltedCore *core)
{
    guint32 call = instruction_at(program, (core->registers[SWOOP_LR] & ~1U) - 2);
    guint number = call >> 3 & 0xF;
    return (call & BLX_MASK) == BLX &&
           (!(core->known >> number & 1) ||
            (core->registers[number] & ~1U) == core->registers[SWOOP_PC]);
}

static void keep_frames(SwoopFault *fault, const SwoopUnwound *unwound, guint count)
{
    fault->depth = MIN(count, SWOOP_MAX_FAULT_FRAMES);
    for (guint i = 0; i < fault->depth; i++)
        fault->frames[i] =
            (SwoopFaultFrame){unwound->frames[i].address, !unwound->frames[i].interrupted};
    if (unwound->end != SWOOP_UNWIND_FINISHED || fault->depth < unwound->count)
        fault->flags |= SWOOP_FAULT_CUT;
}

/* Nothing ran at the PC, so the stack is as the call left it. After a bad return it is not, and
 * what follows LR is kept only if it leads all the way to a root. */
static void unwind_from_link(SwoopFault *fault, SwoopUnwinder *unwinder, SwoopProgram *program,
                             SwoopHaltedCore core, SwoopUnwound *unwound)
{
    gboolean called = was_called(program, &core);
    guint32 link = core.registers[SWOOP_LR];
    fault->flags |= called ? SWOOP_FAULT_BAD_CALL : SWOOP_FAULT_BAD_JUMP;
    fault->instruction = 0;
    if (link % 2 == 0 ||
        swoop_program_function_at(program, swoop_program_unalias(program, link - 2)) == NULL)
        return;
    core.registers[SWOOP_PC] = link & ~1U;
    core.known &= ~SCRATCH;
    core.has_called = TRUE;
    swoop_unwind(unwinder, &core, unwound);
    keep_frames(fault, unwound,
                called || unwound->end == SWOOP_UNWIND_FINISHED ? unwound->count : 1);
    if (called)
        fault->frames[0] = (SwoopFaultFrame){(link & ~1U) - 2, FALSE};
}

static void take_registers(SwoopFault *fault, const SwoopFaultedCore *faulted)
{
    const SwoopHaltedCore *core = &faulted->core;
    for (guint i = 0; i < SWOOP_CORE_REGISTERS; i++)
        if ((core->known & ~faulted->doubted) >> i & 1)
            set_register(fault, i, core->registers[i]);
    set_register(fault, SWOOP_FAULT_XPSR, faulted->xpsr & ~XPSR_PADDED);
    set_register(fault, SWOOP_FAULT_MSP, faulted->main_sp);
    if (core->stack.words == core->process_stack.words && core->stack.count > 0) {
        set_register(fault, SWOOP_FAULT_PSP, core->registers[SWOOP_SP]);
        if (faulted->searched) /* the frame does not tell how much the handler has pushed */
            fault->known &= ~(1U << SWOOP_FAULT_MSP);
    }
    fault->flags |= faulted->searched ? SWOOP_FAULT_SEARCHED : 0;
}

static void unwind(SwoopFault *fault, SwoopProgram *program, const SwoopInspection *inspection)
{
    SwoopHaltedCore halted = inspection->core;
    halted.stack.words = inspection->words;
    halted.process_stack.words = inspection->words + halted.stack.count;
    fault->flags |= SWOOP_FAULT_INSPECTED;
    set_register(fault, SWOOP_FAULT_MSP, inspection->msp);
    set_register(fault, SWOOP_FAULT_PSP, halted.process_stack.address);

    g_autoptr(SwoopUnwinder) unwinder = swoop_unwinder_new(program);
    SwoopFaultedCore faulted;
    if (swoop_fault_lacks_frame(fault) ||
        !swoop_find_faulted_core(unwinder, program, &halted, !inspection->locked_up, &faulted))
        return;
    take_registers(fault, &faulted);
    fault->instruction = instruction_at(program, faulted.core.registers[SWOOP_PC]);

    /* Without status registers, a PC outside the ELF is all that tells of a bad jump. */
    g_autofree SwoopUnwound *unwound = g_new(SwoopUnwound, 1);
    if (swoop_fault_is_of_fetch(fault) ||
        (fault->instruction == 0 && !(fault->flags & SWOOP_FAULT_HAS_STATUS) &&
         was_called(program, &faulted.core))) {
        unwind_from_link(fault, unwinder, program, faulted.core, unwound);
    } else {
        swoop_unwind(unwinder, &faulted.core, unwound);
        keep_frames(fault, unwound, unwound->count);
    }
}

void swoop_fault_records_add(SwoopSession *session, const SwoopSourceItem *item)
{
    SwoopFault fault = *item->fault;
    swoop_session_find_aliases(session);
    if (item->bytes != NULL)
        unwind(&fault, swoop_session_program(session), g_bytes_get_data(item->bytes, NULL));
    swoop_session_set_fault(session, item->count, &fault);
}
