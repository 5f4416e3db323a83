/* SimConfig: what the command line asked for. Filled once, then only read. */
#pragma once

#include <gio/gio.h>

#define SIM_NEVER G_MAXUINT64
#define SIM_NS_PER_MS G_GUINT64_CONSTANT(1000000)
#define SIM_NS_PER_S G_GUINT64_CONSTANT(1000000000)

typedef struct SimChip SimChip;
typedef struct SimProbeModel SimProbeModel;

typedef struct {
    const SimChip *chip;
    const SimProbeModel *probe;
    char *elf_path;   /* NULL for the demo firmware */
    char *truth_path; /* NULL for none */
    char *serial;     /* NULL for the probe's own */
    guint32 clock_hz;
    guint64 usb_latency_ns;
    guint64 reset_at_ns;  /* or SIM_NEVER */
    guint64 unplug_at_ns; /* or SIM_NEVER */
    int wait_every;       /* 0 for never */
    gboolean wrap_1k;
    gboolean no_swo_wire;
    gboolean no_probe;
    gboolean no_permission;
    gboolean no_target;
    gboolean busy;

    /* Exactly one of these says what to do. */
    char **command;
    int serve_fd; /* or -1 */
    gboolean print_elf;
    gboolean print_version;
} SimConfig;

/* Every error is a usage error. --help prints the help and exits. Clear `self` in either case. */
gboolean sim_config_parse(SimConfig *self, char **argv, GError **error);
void sim_config_clear(SimConfig *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SimConfig, sim_config_clear)
