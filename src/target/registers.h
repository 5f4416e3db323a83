/* The Cortex-M debug registers that Swoop uses, under Arm's names. */
#pragma once

/* Where the regions of the architecture's memory map begin. */
#define SRAM 0x20000000U
#define PERIPHERALS 0x40000000U /* where a read may have effects */
#define EXTERNAL_MEMORY 0x60000000U
#define EXTERNAL_DEVICES 0xA0000000U
#define PRIVATE_SPACE 0xE0000000U

#define ICTR 0xE000E004U
#define SYST_RVR 0xE000E014U
#define SYST_CVR 0xE000E018U
#define NVIC_ISER 0xE000E100U
#define CPUID 0xE000ED00U
#define ICSR 0xE000ED04U
#define ICSR_VECTACTIVE(icsr) ((icsr)&0x1FFU)
#define ICSR_VECTPENDING (0x1FFU << 12)
#define ICSR_PENDING_EXCEPTION(icsr) ((icsr) >> 12 & 0x1FFU)
#define ICSR_PENDSTSET (1U << 26)
#define VTOR 0xE000ED08U
#define AIRCR 0xE000ED0CU
#define AIRCR_KEY 0x05FA0000U
#define AIRCR_SETTINGS 0xFFF8U
#define AIRCR_SYSRESETREQ (1U << 2)
#define SCR 0xE000ED10U
#define SCR_SLEEPONEXIT (1U << 1)
#define SCR_SEVONPEND (1U << 4)
#define SHCSR 0xE000ED24U
#define CFSR 0xE000ED28U
#define HFSR 0xE000ED2CU
#define MMFAR 0xE000ED34U
#define BFAR 0xE000ED38U
#define SFSR 0xE000EDE4U
#define SFAR 0xE000EDE8U
#define FPCCR 0xE000EF34U
#define FPCCR_TS (1U << 26)

#define EXCEPTION_NMI 2
#define EXCEPTION_PENDSV 14
#define EXCEPTION_SYSTICK 15

#define DFSR 0xE000ED30U /* writing a 1 clears that bit */
#define DFSR_HALTED (1U << 0)
#define DFSR_BKPT (1U << 1)
#define DFSR_VCATCH (1U << 3)
#define DFSR_EVENTS 0x3EU /* breakpoint, watchpoint, vector catch, external, PMU */

#define DHCSR 0xE000EDF0U
#define DHCSR_KEY 0xA05F0000U
#define DHCSR_C_DEBUGEN (1U << 0)
#define DHCSR_C_HALT (1U << 1)
#define DHCSR_C_STEP (1U << 2)
#define DHCSR_C_MASKINTS (1U << 3)
#define DHCSR_C_PMOV (1U << 6)
#define DHCSR_S_REGRDY (1U << 16)
#define DHCSR_S_HALT (1U << 17)
#define DHCSR_S_SLEEP (1U << 18)
#define DHCSR_S_LOCKUP (1U << 19)
#define DHCSR_S_RETIRE_ST (1U << 24)
#define DHCSR_S_RESET_ST (1U << 25)
#define DHCSR_RESERVED 0xF800FF90U
#define DCRSR 0xE000EDF4U
#define DCRDR 0xE000EDF8U

#define DEMCR 0xE000EDFCU
#define DEMCR_VC_CORERESET (1U << 0)
#define DEMCR_MON_EN (1U << 16)
#define DEMCR_MON_REQ (1U << 19)
#define DEMCR_TRCENA (1U << 24)

#define DWT_BASE 0xE0001000U
#define DWT_CTRL DWT_BASE
#define DWT_CTRL_CYCCNTENA (1U << 0)
#define DWT_CTRL_POSTPRESET(n) ((n) << 1)
#define DWT_CTRL_POSTINIT(n) ((n) << 5)
#define DWT_CTRL_CYCTAP (1U << 9)
#define DWT_CTRL_SYNCTAP(n) ((n) << 10)
#define DWT_CTRL_PCSAMPLENA (1U << 12)
#define DWT_CTRL_EVENTS (0x7FU << 16) /* exception trace and the counters' events */
#define DWT_CTRL_EXCTRCENA (1U << 16)
#define DWT_CTRL_COUNTERS (0x1BU << 17) /* the CPI, exception, load/store and fold counters' */
#define DWT_CTRL_SLEEPEVTENA (1U << 19)
#define DWT_CTRL_NOPRFCNT (1U << 24)
#define DWT_CTRL_NOCYCCNT (1U << 25)
#define DWT_CTRL_NOTRCPKT (1U << 27)
#define DWT_CTRL_NUMCOMP(ctrl) ((ctrl) >> 28)
#define DWT_CYCCNT 0xE0001004U
#define DWT_PCSR 0xE000101CU
#define DWT_COMP(n) (0xE0001020U + 16 * (n))
#define DWT_MASK(n) (DWT_COMP(n) + 4)
#define DWT_FUNCTION(n) (DWT_COMP(n) + 8)
#define DWT_FUNCTION_MATCHED (1U << 24)

#define ITM_BASE 0xE0000000U
#define ITM_TER 0xE0000E00U
#define ITM_TPR 0xE0000E40U
#define ITM_TCR 0xE0000E80U
#define ITM_TCR_ITMENA (1U << 0)
#define ITM_TCR_TSENA (1U << 1)
#define ITM_TCR_SYNCENA (1U << 2)
#define ITM_TCR_DWTENA (1U << 3)
#define ITM_TCR_SWOENA (1U << 4)
#define ITM_TCR_TSPRESCALE (3U << 8)
#define ITM_TCR_GTSFREQ (3U << 10)
#define ITM_TCR_BUS_ID(n) ((n) << 16)
#define ITM_TCR_BUSY (1U << 23)

/* Offsets from the TPIU, or from a separate SWO block, which has the same ACPR and SPPR. */
#define TPIU_BASE 0xE0040000U
#define TPIU_CSPSR 0x004U
#define TPIU_ACPR 0x010U
#define TPIU_ACPR_MAX 0x1FFFU
#define TPIU_SPPR 0x0F0U
#define TPIU_SPPR_NRZ 2U
#define TPIU_FFCR 0x304U
#define TPIU_FFCR_ENFCONT (1U << 1)

/* Offsets within any CoreSight block. */
#define CORESIGHT_BYTES 0x1000U
#define CORESIGHT_LAR 0xFB0U
#define CORESIGHT_LSR 0xFB4U
#define CORESIGHT_LSR_LOCKED 3U
#define CORESIGHT_KEY 0xC5ACCE55U
#define CORESIGHT_DEVARCH 0xFBCU
#define CORESIGHT_DEVID 0xFC8U
#define CORESIGHT_DEVTYPE 0xFCCU
#define CORESIGHT_PIDR4 0xFD0U
#define CORESIGHT_CIDR1 0xFF4U

#define ETM_BASE 0xE0041000U
#define ROM_TABLE 0xE00FF000U

/* CPUID's part numbers. */
#define PART_M0 0xC20
#define PART_M0_PLUS 0xC60
#define PART_M1 0xC21
#define PART_M23 0xD20
#define PART_M3 0xC23
#define PART_M4 0xC24
#define PART_M7 0xC27
#define PART_M33 0xD21
#define PART_M55 0xD22
#define PART_IS_V8(part) ((part) >= 0xD00)
