/* What users type to watch, what the DWARF reader may answer of variables, and markers' records. */
#include "elf/dwarf/data-facts.h"
#include "elf/image/marker-table.h"
#include "elf/variables/expression.h"
#include "elf/variables/watch.h"
#include "fuzz/fuzz.h"

#define PATH_LENGTH 8

static void run_expression(const FuzzTarget *self, FuzzInput input)
{
    static SwoopGlobals *globals;
    if (globals == NULL)
        globals = swoop_globals_new(fuzz_program());
    g_autofree char *text = fuzz_text(input);
    g_free(swoop_expression_in_line(text, input.size / 2));

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) watches = swoop_watches_new();
    if (!swoop_watches_add_from(watches, globals, text, &error)) {
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        g_assert_cmpuint(watches->len, ==, 0);
        return;
    }
    /* A watch's name is an expression for that watch. */
    guint count = watches->len;
    const SwoopWatch *last = watches->pdata[count - 1];
    g_assert_true(swoop_watches_add_from(watches, globals, last->name, NULL));
    g_assert_cmpuint(watches->len, ==, count);
}

static void seed_expression(const FuzzTarget *self, GPtrArray *seeds)
{
    FUZZ_ADD_TEXT(seeds, "(*pxCurrentTCB).pcTaskName[0x3]");
    FUZZ_ADD_TEXT(seeds, "*pxCurrentTCB");
    FUZZ_ADD_TEXT(seeds, "'a/b.c'::dsp::Ring<int, 4>::{impl#0}::head->x");
    FUZZ_ADD_TEXT(seeds, "0x20000010 : u16");
}

const FuzzTarget fuzz_expression = {"expression", run_expression, seed_expression, 1000};

static void run_facts(const FuzzTarget *self, FuzzInput input)
{
    g_autoptr(GBytes) bytes = g_bytes_new(input.bytes, input.size);
    g_autoptr(GArray) variables = swoop_variable_facts_unpack(bytes);
    for (guint i = 0; variables != NULL && i < variables->len; i++)
        g_assert_true(
            g_utf8_validate(g_array_index(variables, SwoopVariableFacts, i).name, -1, NULL));

    g_autoptr(SwoopPlaceFacts) place = swoop_place_facts_unpack(bytes, PATH_LENGTH);
    if (place == NULL)
        return;
    g_assert_cmpuint(place->followed, <=, PATH_LENGTH);
    g_assert_cmpuint(place->member.hops, <=, SWOOP_MAX_HOPS);
    if (place->value != NULL)
        g_assert_cmpuint(place->first_bit + place->value->bits - 1, <, 64);
}

static void seed_facts(const FuzzTarget *self, GPtrArray *seeds)
{
    g_autoptr(GArray) variables = swoop_variable_facts_new();
    g_array_append_val(variables, ((SwoopVariableFacts){g_strdup("a::b"), g_strdup("a.c")}));
    g_ptr_array_add(seeds, swoop_variable_facts_pack(variables));

    g_autoptr(SwoopPlaceFacts) place = swoop_place_facts_new();
    place->member.hops = 2;
    place->value = swoop_value_type_new("", SWOOP_ENCODING_SIGNED, 60);
    swoop_value_type_add_enumerator(place->value, "RUN", 1);
    g_array_append_val(place->fields, ((SwoopFieldFacts){g_strdup("x"), g_strdup("int")}));
    g_ptr_array_add(seeds, swoop_place_facts_pack(place));
}

const FuzzTarget fuzz_dwarf_data = {"dwarf-data", run_facts, seed_facts, 2000};

static void run_markers(const FuzzTarget *self, FuzzInput input)
{
    SwoopMarkerTable *table = swoop_marker_table_new();
    for (guint address = 0; address < 2; address++)
        swoop_marker_table_add(table, input.bytes, input.size, address * (input.size / 2));
    for (guint id = 0; id < MIN(input.size, 256); id++) {
        const SwoopMarker *marker = swoop_marker_table_find(table, 29, id);
        if (marker == NULL)
            continue;
        g_assert_true(g_utf8_validate(marker->name, -1, NULL));
        g_assert_true((marker->type != NULL) == (marker->kind == SWOOP_MARKER_VALUE));
        g_assert_true(swoop_marker_table_ports(table) >> 29 & 1);
    }
    swoop_marker_table_free(table);
}

static void seed_markers(const FuzzTarget *self, GPtrArray *seeds)
{
    FUZZ_ADD_TEXT(seeds, "B-]loop\0E-]loop\0Vi]level\0Vf]level\0\0\0Vu@level:f32\0");
}

const FuzzTarget fuzz_markers = {"markers", run_markers, seed_markers, 2000};
