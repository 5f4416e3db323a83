/* SimConfig: what the command line asked for. Filled once, then only read. */
#pragma once

#include <gio/gio.h>

#define SIM_NEVER G_MAXUINT64
#define SIM_NS_PER_MS G_GUINT64_CONSTANT(1000000)
#define SIM_NS_PER_S G_GUINT64_CONSTANT(1000000000)

typedef struct SimChip SimChip;
typedef struct SimProbeModel SimProbeModel;

/* What can be set to happen at a time: first to the board, then to the probe. */
typedef enum {
    SIM_AT_RESET,
    SIM_AT_HALT,
    SIM_AT_RESUME,
    SIM_AT_CLOCK_CHANGE,
    SIM_AT_STEAL_SWO,
    SIM_AT_REFLASH,
    SIM_AT_POWER_CYCLE,
    SIM_AT_ERASE,
    SIM_BOARD_EVENTS,
    SIM_AT_UNPLUG = SIM_BOARD_EVENTS,
    SIM_AT_REPLUG,
    SIM_EVENTS,
} SimEvent;

typedef struct {
    const SimChip *chip;
    const SimProbeModel *probe;
    char *elf_path;   /* NULL for the demo firmware */
    char *truth_path; /* NULL for none */
    char *watch;      /* SYMBOL[+OFFSET] or an address; NULL for none */
    char **timed;     /* functions; NULL for none */
    char **written;   /* SYMBOL[+OFFSET]:BYTES; NULL for none */
    char *dma;        /* like `watch` */
    char *serial;     /* NULL for the probe's own */
    guint32 clock_hz;
    guint64 usb_latency_ns;
    gboolean lockstep;
    int seed;                  /* of the host's delays, in lockstep */
    guint64 host_stall_ns;     /* the longest of them */
    guint64 at_ns[SIM_EVENTS]; /* or SIM_NEVER */
    char *reflash_elf_path;
    guint32 later_clock_hz;
    guint32 max_swd_hz;     /* 0 for no limit */
    guint16 usb_product_id; /* 0 for the probe's own */
    int core_ap;
    int packet_count; /* a CMSIS-DAP probe's */
    int packets_held; /* what it really holds; 0 for as many as it says */
    int wait_every;   /* 0 for never */
    int garble_every; /* likewise */
    gboolean sleep_pcsr_ones;
    gboolean no_pcsr;
    gboolean no_instruction_match;
    gboolean timestamps_stop_in_halt;
    gboolean late_timestamps;
    gboolean locked;
    gboolean swo_pin_in_use;
    gboolean wrap_1k;
    gboolean zero_length_packets;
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
