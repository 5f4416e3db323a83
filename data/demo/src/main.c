/* An electric motor's speed loop and vibration monitor: the firmware of Swoop's demo board.
 *
 * There is not enough time to run every analysis on every frame, so they take turns of three
 * seconds each. Watch the hottest function change as they do.
 */
#include "board.h"
#include "console.h"
#include "control.h"
#include "diagnosis.h"
#include "kernel.h"
#include "modbus.h"
#include "recorder.h"
#include "sensor.h"

#define TURN_MS 3000
#define LOG_PERIOD_MS 300

typedef enum {
    TURN_IMBALANCE,
    TURN_SPEED,
    TURN_BEARING,
    TURN_RECORDING,
    TURN_COUNT,
} Turn;

static Thread analysis, modbus, logger;
static float frame[FRAME_LENGTH];

static Turn current_turn(void)
{
    return board_uptime_ms() / TURN_MS % TURN_COUNT;
}

static void process_frame(void)
{
    sensor_read_frame(frame);
    recorder_remember(frame);
    diagnose_level(frame);

    switch (current_turn()) {
    case TURN_IMBALANCE:
        diagnose_imbalance(frame);
        break;
    case TURN_SPEED:
        diagnose_speed(frame);
        break;
    case TURN_BEARING:
        diagnose_bearing(frame);
        break;
    default:
        recorder_append(frame);
    }
}

static void analysis_thread(void)
{
    for (;;) {
        while (sensor_frame_ready())
            process_frame();
        thread_wait();
    }
}

static void modbus_thread(void)
{
    for (;;) {
        modbus_poll();
        thread_wait();
    }
}

static void log_figures(void)
{
    console_add("", board_uptime_ms(), " ms: ");
    console_add("level ", figures[FIGURE_LEVEL_MG], " mg, ");
    switch (current_turn()) {
    case TURN_IMBALANCE:
        console_add("imbalance ", figures[FIGURE_IMBALANCE_MG], " mg");
        break;
    case TURN_SPEED:
        console_add("shaft at ", figures[FIGURE_SHAFT_RPM], " rpm");
        break;
    case TURN_BEARING:
        console_add("bearing struck at ", figures[FIGURE_BEARING_HZ], " Hz");
        break;
    default:
        console_add("kurtosis ", figures[FIGURE_KURTOSIS_X100], "/100, recording");
    }
    console_end_line();
}

static void logger_thread(void)
{
    for (;;) {
        thread_sleep(LOG_PERIOD_MS / TICK_MS);
        log_figures();
    }
}

int main(void)
{
    interrupts_disable();
    diagnosis_init();
    control_init();
    thread_create(&modbus, "modbus", 3, modbus_thread);
    thread_create(&analysis, "analysis", 2, analysis_thread);
    thread_create(&logger, "logger", 1, logger_thread);
    modbus_init(&modbus);
    sensor_init(&analysis);
    board_init();
    kernel_start();
}
