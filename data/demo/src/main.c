/* A vibration monitor for an electric motor: the firmware of Swoop's demo board.
 *
 * There is not enough time to run every analysis on every frame, so they take turns of three
 * seconds each. Watch the hottest function change as they do.
 */
#include "board.h"
#include "diagnosis.h"
#include "modbus.h"
#include "recorder.h"
#include "sensor.h"

#define TURN_MS 3000

typedef enum {
    TURN_IMBALANCE,
    TURN_SPEED,
    TURN_BEARING,
    TURN_RECORDING,
    TURN_COUNT,
} Turn;

static float frame[FRAME_LENGTH];

static void process_frame(void)
{
    sensor_read_frame(frame);
    diagnose_level(frame);

    switch (board_uptime_ms() / TURN_MS % TURN_COUNT) {
    case TURN_IMBALANCE:
        diagnose_imbalance(frame);
        break;
    case TURN_SPEED:
        diagnose_speed(frame);
        break;
    case TURN_BEARING:
        diagnose_bearing(frame);
        break;
    case TURN_RECORDING:
        recorder_append(frame);
        break;
    }
}

/* With interrupts masked, none can slip in between the check and the sleep. One that is pending
 * still wakes the core. */
static void sleep_until_needed(void)
{
    interrupts_disable();
    if (!sensor_frame_ready() && !modbus_has_input())
        wait_for_interrupt();
    interrupts_enable();
}

int main(void)
{
    diagnosis_init();
    board_init();

    for (;;) {
        modbus_poll();
        if (sensor_frame_ready())
            process_frame();
        sleep_until_needed();
    }
}
