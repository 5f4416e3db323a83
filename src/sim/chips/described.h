/* Chips that are described by a list of registers, and have no code of their own.
 *
 * A debugger that touches any other peripheral commits a violation, since that may have no clock.
 */
#pragma once

#include "sim/chips/chip.h"

/* A list of these ends with an address of 0, and holds if they all do. */
typedef struct {
    guint32 address;
    guint32 mask;
    guint32 value;
} SimBits;

typedef struct {
    const char *name; /* NULL ends a list */
    guint32 address;
    guint32 reset;
    guint32 writable;
    gboolean is_debug; /* only power-on resets it, and it is in reach while the core sleeps */
    gboolean is_key;   /* it unlocks others, and need not be put back */
    SimBits needs;     /* its clock or key, without which it reads as 0 and ignores writes */
    gboolean is_tried; /* debuggers write it without that, to see whether it is needed */
    struct {
        guint32 trigger; /* writing any of these bits */
        SimBits effect;
    } commands[2];
} SimRegister;

typedef struct {
    const char *name; /* NULL ends the list */
    const SimCoreModel *core;
    guint core_port;
    guint32 rom_table; /* the vendor's, and its designer and part */
    guint maker, part;
    guint32 external_flash;
    const SimRegister *registers;

    SimBits clocked_in_sleep[2]; /* none if it always is */
    gboolean has_swo;
    guint32 swo_block; /* if it stands in for the TPIU */
    SimBits trace_clocked[4];
    gboolean tpiu_hangs; /* when it is read without that clock */
    guint32 trace_hz;    /* 0 if it follows the core's clock, */
    double trace_ratio;  /* by this factor; 0 for 1 */
    SimBits pin_is_swo[5];
    SimBits pin_in_use[4]; /* as firmware sets it up for something else, in this order */
} SimDescription;

extern const SimDescription sim_stm32_descriptions[], sim_other_descriptions[];

/* The chip lasts until the next call. */
const SimChip *sim_described_chip(const SimDescription *description);
