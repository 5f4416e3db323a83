/* Provokes exceptions and writes what happened at the start of RAM, a line for each case.
 * A handler writes a capital letter on entry and a small one on exit. */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define NVIC_ISER REGISTER(0xE000E100)
#define NVIC_ICER REGISTER(0xE000E180)
#define NVIC_ISPR REGISTER(0xE000E200)
#define NVIC_IPR ((volatile uint8_t *)0xE000E400)
#define ICSR REGISTER(0xE000ED04)
#define AIRCR REGISTER(0xE000ED0C)
#define PENDSV_PRIORITY (*(volatile uint8_t *)0xE000ED22)
#define CPACR REGISTER(0xE000ED88)
#define ASM(text) __asm__ volatile("" text ::: "r0", "memory")

enum {
    A = 1,
    B = 2
}; /* interrupts 0 and 1 */

extern uint32_t _estack[];
void Reset_Handler(void);

static volatile struct {
    char text[1024];
    uint32_t length, a_raises, b_raises, svc_pends, exc_return, ticks;
} state;

static void say(const char *text)
{
    while (*text != '\0')
        state.text[state.length++] = *text++;
}

static void say_exc_return(void)
{
    for (int shift = 28; shift >= 0; shift -= 4)
        state.text[state.length++] = "0123456789abcdef"[state.exc_return >> shift & 15];
}

static void pend(uint32_t interrupts)
{
    NVIC_ISPR = interrupts;
    ASM("isb");
}

static void a_handler(void)
{
    say("A");
    pend(state.a_raises);
    say("a");
}

static void b_handler(void)
{
    state.exc_return = (uint32_t)__builtin_return_address(0);
    say("B");
    pend(state.b_raises);
    say("b");
}

static void svc_handler(void)
{
    state.exc_return = (uint32_t)__builtin_return_address(0);
    say("S");
    ICSR = state.svc_pends << 28;
    ASM("isb");
    say("s");
}

static void pendsv_handler(void)
{
    say("Pp");
}

static void hardfault_handler(void)
{
    say("Hh");
}

/* Spoils the flags and the registers that a handler need not save. */
static void systick_handler(void)
{
    state.ticks++;
    __asm__ volatile("movs r0, #0; movs r1, #0; movs r2, #0; movs r3, #0; mov r12, r0;"
                     "vmov s0, s1, r0, r0; vmov s12, s13, r0, r0; vmov s14, s15, r0, r0;"
                     "vcmp.f32 s0, #0" ::
                         : "r0", "r1", "r2", "r3", "r12", "cc");
}

static void begin(const char *name, uint8_t a_priority, uint8_t b_priority)
{
    say("\n");
    say(name);
    say("=");
    NVIC_IPR[0] = a_priority;
    NVIC_IPR[1] = b_priority;
    state.a_raises = state.b_raises = state.svc_pends = 0;
}

static void try_priorities(void)
{
    begin("nesting", 0x80, 0x40);
    state.a_raises = B;
    pend(A);
    begin("nested_return", 0, 0);
    say_exc_return();

    begin("tail_chain", 0x80, 0x40);
    state.b_raises = A;
    pend(B);

    begin("urgent_first", 0x80, 0x40);
    pend(A | B);

    begin("unimplemented_bits", 0x48, 0x40);
    pend(A | B);

    begin("subpriority", 0x50, 0x40);
    AIRCR = 0x05FA0500;
    state.a_raises = B;
    pend(A);
    AIRCR = 0x05FA0000;
}

static void try_masks(void)
{
    begin("disabled", 0, 0);
    NVIC_ICER = A;
    pend(A);
    say("-");
    NVIC_ISER = A;
    ASM("isb");

    begin("primask", 0, 0);
    ASM("cpsid i");
    pend(A);
    ASM("wfi");
    say("-");
    ASM("cpsie i; isb");

    begin("basepri", 0x80, 0x70);
    ASM("mov r0, #0x80; msr basepri, r0");
    pend(A | B);
    say("-");
    ASM("mov r0, #0; msr basepri, r0; isb");

    begin("masked_svc", 0, 0);
    ASM("cpsid i; svc 0; cpsie i");
}

static void try_calls(void)
{
    begin("pendsv", 0, 0);
    PENDSV_PRIORITY = 0xF0;
    state.svc_pends = 1;
    ASM("svc 0");
    begin("main_stack", 0, 0);
    say_exc_return();
}

__attribute__((noipa)) static uint32_t checksum(void)
{
    uint32_t sum = 1;
    float level = 1;

    for (uint32_t i = 0; i < 20000; i++) {
        level = level > 100 ? level / 3 : level * 1.5F + (sum & 3);
        sum = (sum & 1 ? sum * 3 + i : sum >> 1) ^ (uint32_t)level;
    }
    return sum;
}

static void try_interrupted_work(void)
{
    uint32_t undisturbed = checksum();

    begin("interrupted_work", 0, 0);
    SYST_RVR = 210;
    SYST_CSR = 7;
    say(checksum() == undisturbed ? "same" : "different");
    SYST_CSR = 0;
    say(state.ticks > 1000 ? ",often" : ",seldom");

    begin("fp_frame", 0, 0);
    ASM("svc 0");
    say_exc_return();
}

static void try_unprivileged(void)
{
    uint32_t control = 0;

    begin("process_stack", 0, 0);
    ASM("mov r0, sp; msr psp, r0; mov r0, #3; sub sp, #256; msr control, r0; isb");
    ASM("svc 0");
    say_exc_return();
    __asm__ volatile("mrs %0, control" : "=r"(control));
    say((control & 3) == 3 ? ",kept" : ",lost");
}

void Reset_Handler(void)
{
    CPACR = 0xF << 20;
    NVIC_ISER = A | B;
    try_priorities();
    try_masks();
    try_calls();
    try_interrupted_work();
    try_unprivileged();
    say("\nend=");
    for (;;)
        continue;
}

__attribute__((section(".isr_vector"), used)) static void *const vectors[] = {
    _estack,
    Reset_Handler,
    [3] = hardfault_handler,
    [11] = svc_handler,
    [14] = pendsv_handler,
    systick_handler,
    a_handler,
    b_handler,
};
