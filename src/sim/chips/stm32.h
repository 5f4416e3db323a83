/* What the STM32 families share: DBGMCU, RCC, and port B with the SWO pin PB3. */
#pragma once

#include "sim/core/board.h"

#define STM32_JEP106 0x020
#define STM32_DBGMCU_CR 0x4
#define STM32_CLOCK_SOURCES 3

/* A family's SimChip.details. */
typedef struct {
    guint32 idcode;
    guint32 cr_writable;
    guint32 rcc_base;
    guint32 gpio_clocks; /* the offset of the RCC register that has GPIOBEN */
    guint32 gpiob_base;
    guint32 oscillators; /* RCC_CR's enable bits, each with its ready flag one bit above */
    guint32 cfgr;        /* the offset of RCC_CFGR */
    guint switch_bits;   /* the width of its SW field, and of SWS just above */
} Stm32Family;

/* The start of a family's chip state. */
typedef struct {
    guint32 dbgmcu[0x60 / 4]; /* cleared only at power-on */
    guint32 rcc[0x180 / 4];
    guint32 gpiob[0x28 / 4];
    guint32 flash_acr;
    double on_since_ns[STM32_CLOCK_SOURCES]; /* where they take time to start */
} Stm32;

extern const SimSetting stm32_dbgmcu_settings[], stm32_gpiob_settings[];

static inline Stm32 *stm32_of(const SimBoard *board)
{
    return board->chip_state;
}

static inline guint32 stm32_dbgmcu_cr(const SimBoard *board)
{
    return stm32_of(board)->dbgmcu[STM32_DBGMCU_CR / 4];
}

/* Clears RCC and port B. PB3 and PB4 start as debug pins in `moder`. */
void stm32_reset(SimBoard *board, guint32 moder);

gboolean stm32_clocked_in_sleep(const SimBoard *board);
gboolean stm32_pb3_is_swo(const SimBoard *board);
void stm32_take_pb3(SimBoard *board);

guint32 stm32_dbgmcu_read(SimBoard *board, guint32 offset, SimOrigin origin);
void stm32_dbgmcu_write(SimBoard *board, const SimWrite *write);
guint32 stm32_rcc_read(SimBoard *board, guint32 offset, SimOrigin origin);
void stm32_rcc_write(SimBoard *board, const SimWrite *write);
guint32 stm32_vendor_rom_table_read(SimBoard *board, guint32 offset, SimOrigin origin);
guint32 stm32_gpiob_read(SimBoard *board, guint32 offset, SimOrigin origin);
void stm32_gpiob_write(SimBoard *board, const SimWrite *write);

#define STM32_DBGMCU(address, bytes, writer)                                                       \
    {                                                                                              \
        .name = "DBGMCU", .base = (address), .size = (bytes), .read = stm32_dbgmcu_read,           \
        .write = (writer), .settings = stm32_dbgmcu_settings, .words_only = TRUE                   \
    }

/* The table that the core's access port names. */
#define STM32_VENDOR_ROM_TABLE(address, device_id)                                                 \
    {                                                                                              \
        .name = "The vendor's ROM table", .base = (address), .size = 0x1000,                       \
        .read = stm32_vendor_rom_table_read,                                                       \
        .coresight_pid = SIM_CORESIGHT_PID(STM32_JEP106, device_id), .coresight_class = 0x1        \
    }

#define STM32_GPIOB(address)                                                                       \
    {                                                                                              \
        .name = "GPIOB", .base = (address), .size = G_SIZEOF_MEMBER(Stm32, gpiob),                 \
        .read = stm32_gpiob_read, .write = stm32_gpiob_write, .settings = stm32_gpiob_settings,    \
        .system_bus = TRUE                                                                         \
    }
