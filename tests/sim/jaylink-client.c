/* Prints what the real libjaylink makes of each J-Link on USB: its serial number, its SWO clock,
 * and its free memory before and during a capture. */
#include <libjaylink/libjaylink.h>
#include <stdio.h>
#include <stdlib.h>

static int describe(struct jaylink_device *device)
{
    struct jaylink_device_handle *handle = NULL;
    struct jaylink_swo_speed speed;
    uint32_t serial = 0;
    uint32_t before = 0;
    uint32_t during = 0;
    uint8_t trace[1024];
    uint32_t count = sizeof trace;

    if (jaylink_open(device, &handle) != JAYLINK_OK)
        return EXIT_FAILURE;

    bool failed = jaylink_device_get_serial_number(device, &serial) ||
                  jaylink_select_interface(handle, JAYLINK_TIF_SWD, NULL) ||
                  jaylink_swo_get_speeds(handle, JAYLINK_SWO_MODE_UART, &speed) ||
                  jaylink_get_free_memory(handle, &before) ||
                  jaylink_swo_start(handle, JAYLINK_SWO_MODE_UART, 2000000, sizeof trace) ||
                  jaylink_get_free_memory(handle, &during) ||
                  jaylink_swo_read(handle, trace, &count) || jaylink_swo_stop(handle);
    if (!failed)
        printf("%u %u %u %u %u\n", serial, speed.freq, speed.min_div, before, during);
    jaylink_close(handle);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(void)
{
    struct jaylink_context *context = NULL;
    struct jaylink_device **devices = NULL;
    int status = EXIT_SUCCESS;

    /* USB only: the other kind of discovery broadcasts on the network. */
    if (jaylink_init(&context) || jaylink_discovery_scan(context, JAYLINK_HIF_USB) ||
        jaylink_get_devices(context, &devices, NULL))
        return EXIT_FAILURE;
    for (size_t i = 0; devices[i] != NULL; i++)
        status |= describe(devices[i]);
    jaylink_free_devices(devices, true);
    jaylink_exit(context);
    return status;
}
