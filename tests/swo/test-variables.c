/* Which two words of a traced 64-bit variable make a reading. */
#include "model/file/session-file.h"
#include "model/selection/variables.h"
#include "swo/records/variables.h"

enum {
    LOW,
    HIGH,
    END,
};

typedef struct {
    guint word;
    guint32 value;
    guint64 ticks;
} Store;

static gboolean describe(const SwoopReading *reading, gpointer text)
{
    g_string_append_printf(text, "%x:%x ", (guint)(reading->value >> 32), (guint)reading->value);
    return TRUE;
}

/* Only the later of two stores has an exact timestamp, so none here vouches for a distance. */
static void assert_readings(const Store *stores, const char *expected)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    g_autoptr(SwoopSession) session = swoop_session_new(program);
    g_assert_true(swoop_session_create_file(session, NULL, SWOOP_SAVE_NO_SOURCES, NULL));
    g_autoptr(SwoopValueType) type = swoop_value_type_new("uint64_t", SWOOP_ENCODING_UNSIGNED, 64);
    swoop_session_declare_variable(session, "wide", type);
    SwoopVariableTracer tracer = {session, .routes = {.units = {{0x20000000, 4}, {0x20000004, 4}},
                                                      .variables = {{"wide", LOW, 0, 64, HIGH}},
                                                      .variable_count = 1}};
    for (const Store *store = stores; store->word != END; store++)
        swoop_variable_tracer_add(&tracer, &(SwoopEvent){{store->value, store->word, .size = 4,
                                                          .kind = SWOOP_PACKET_DATA_WRITE},
                                                         (gint64)store->ticks,
                                                         store->ticks,
                                                         .stamped = TRUE});
    swoop_session_extend(session, 100000);

    g_autoptr(GString) text = g_string_new(NULL);
    g_assert_true(swoop_session_read_values(session, &SWOOP_QUERY_ALL(SWOOP_DETAIL_NAMES),
                                            swoop_session_variables(session)->pdata[0], describe,
                                            text, NULL));
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_a_trace_that_begins_between_the_stores(void)
{
    assert_readings(
        (Store[]){
            {HIGH, 1, 10}, {LOW, 2, 1000}, {HIGH, 2, 1002}, {LOW, 3, 2000}, {HIGH, 3, 2002}, {END}},
        "2:2 3:3 ");
}

static void test_an_interrupt_between_the_stores(void)
{
    assert_readings((Store[]){{LOW, 1, 10},
                              {HIGH, 1, 12},
                              {LOW, 2, 1000},
                              {HIGH, 2, 9000},
                              {LOW, 3, 9100},
                              {HIGH, 3, 9102},
                              {END}},
                    "1:1 2:2 3:3 ");
}

static void test_stores_that_are_never_close(void)
{
    assert_readings((Store[]){{HIGH, 1, 10},
                              {LOW, 2, 5000},
                              {HIGH, 2, 5200},
                              {LOW, 3, 10000},
                              {HIGH, 3, 10200},
                              {LOW, 4, 15000},
                              {END}},
                    "2:2 3:3 ");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/variables/begins-between", test_a_trace_that_begins_between_the_stores);
    g_test_add_func("/variables/interrupt-between", test_an_interrupt_between_the_stores);
    g_test_add_func("/variables/never-close", test_stores_that_are_never_close);
    return g_test_run();
}
