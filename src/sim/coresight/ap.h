/* The access ports behind a debug port: by number in ADIv5, by address in ADIv6.
 *
 * Ownership and threading: part of a SimBoard.
 */
#pragma once

#include "sim/core/bus.h"

#define SIM_MAX_CORE_AP 7
#define SIM_MAX_PORTS (SIM_MAX_CORE_AP + 4)

enum {
    SIM_AP_CSW = 0x00,
    SIM_AP_TAR = 0x04,
    SIM_AP_DRW = 0x0C,
};

#define SIM_CSW_INCREMENT SIM_BIT(4)

/* FALSE is a bus fault. */
typedef gboolean SimApBus(SimBoard *board, guint32 address, guint size, gboolean write,
                          guint32 *value);

typedef struct {
    guint32 place;     /* its number or address */
    guint32 idr;       /* 0 ends a list */
    guint32 rom_table; /* 0 for none */
    SimApBus *bus;     /* NULL for a port that has only `access_register` */
    guint32 (*access_register)(SimBoard *board, guint reg, gboolean write, guint32 value);
    guint instance; /* of the debug port that it belongs to */
} SimAccessPort;

typedef struct {
    SimAccessPort model;
    guint32 csw, tar;
} SimAp;

SimApBus sim_ap_system_bus, sim_ap_empty_bus;

void sim_ap_power_on(SimBoard *board);

/* NULL if there is no such port. */
SimAp *sim_ap_find(SimBoard *board, guint instance, guint32 place);

/* `address` is SELECT without its DP bank, plus the request's register. FALSE is a bus fault. */
gboolean sim_ap_access(SimBoard *board, guint instance, guint32 address, gboolean write,
                       guint32 *value);
