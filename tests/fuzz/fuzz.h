/* Fuzz targets: plain functions that must survive any bytes. See "Fuzzing" in docs/testing.md.
 *
 * A target reports a fault by crashing, by a failed assertion or by a GLib warning.
 */
#pragma once

#include "elf/image/program.h"

typedef struct SwoopSession SwoopSession; /* the model's names clash with some inside src/elf */

/* What is left of an input. Past its end it reads as zeros. */
typedef struct {
    const guint8 *bytes;
    gsize size;
} FuzzInput;

typedef struct FuzzTarget FuzzTarget;
struct FuzzTarget {
    const char *name;
    void (*run)(const FuzzTarget *self, FuzzInput input);
    void (*seed)(const FuzzTarget *self, GPtrArray *seeds); /* of GBytes */
    guint quick_runs;                                       /* for the ordinary tests */
    gconstpointer data;
};

/* Call it first. The list ends with a NULL name. */
const FuzzTarget *fuzz_init(void);
GPtrArray *fuzz_seeds(const FuzzTarget *target);

/* A little-endian number of up to 8 bytes. */
guint64 fuzz_number(FuzzInput *input, guint size);
/* Mostly small, or next to a power of two of either sign. */
gint64 fuzz_edge(FuzzInput *input);
FuzzInput fuzz_part(FuzzInput *input, gsize size);
char *fuzz_text(FuzzInput input);

void fuzz_add_seed(GPtrArray *seeds, const void *head, gsize head_size, const void *body,
                   gsize body_size);
#define FUZZ_ADD_TEXT(seeds, text) fuzz_add_seed(seeds, "", 0, text, sizeof(text) - 1)
/* For a target that reads its input as a list of edits to something sound. */
void fuzz_seed_edits(const FuzzTarget *self, GPtrArray *seeds);

/* A file in a folder that is deleted at exit. */
const char *fuzz_path(const char *name);
/* The demo firmware. */
SwoopProgram *fuzz_program(void);

/* Asks a session with a store all that the window and the commands can. */
void fuzz_query(SwoopSession *session);

extern const FuzzTarget fuzz_stream, fuzz_import, fuzz_detect, fuzz_session, fuzz_elf,
    fuzz_unwinder, fuzz_layout, fuzz_stlink, fuzz_jlink, fuzz_cmsis_dap, fuzz_openocd, fuzz_board,
    fuzz_rtt_records, fuzz_symbol, fuzz_dwarf_unit, fuzz_cmsis_dap_hid, fuzz_zephyr_shell,
    fuzz_expression, fuzz_dwarf_data, fuzz_markers;

/* SWO with a little of everything, bare and in TPIU frames. */
GByteArray *fuzz_make_trace(gboolean framed);
