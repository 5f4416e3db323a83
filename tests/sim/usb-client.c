/* Opens the only USB device through the real libusb, takes the steps named on its command line, and
 * prints libusb's verdict on each. */
#include <glib.h> /* whose sleep the lockstep clock follows */
#include <libusb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_MS 30000

static int open_probe(libusb_device_handle **handle)
{
    libusb_device **devices = NULL;
    int result = LIBUSB_ERROR_NOT_FOUND;

    if (libusb_get_device_list(NULL, &devices) == 1)
        result = libusb_open(devices[0], handle);
    libusb_free_device_list(devices, 1);
    return result;
}

static int read_reply(libusb_device_handle *handle, unsigned timeout_ms)
{
    unsigned char reply[64];
    int size = 0;

    return libusb_bulk_transfer(handle, 0x81, reply, sizeof reply, &size, timeout_ms);
}

static int ask_version(libusb_device_handle *handle)
{
    unsigned char request[16] = {0xF1};
    int size = 0;
    int result = libusb_bulk_transfer(handle, 0x01, request, sizeof request, &size, PATIENCE_MS);

    return result != 0 ? result : read_reply(handle, PATIENCE_MS);
}

static int print_serial_size(libusb_device_handle *handle)
{
    unsigned char descriptor[255];
    int size = libusb_get_string_descriptor(handle, 3, 0x0409, descriptor, sizeof descriptor);

    printf("%d ", size);
    return size < 0 ? size : 0;
}

static int run_rival(const char *program)
{
    pid_t child = fork();

    if (child == 0) {
        execl(program, program, "claim", NULL);
        _exit(EXIT_FAILURE);
    }
    return waitpid(child, NULL, 0) == child ? 0 : LIBUSB_ERROR_OTHER;
}

static int on_departure(libusb_context *context, libusb_device *device, libusb_hotplug_event event,
                        void *departed)
{
    *(int *)departed = 1;
    return 0;
}

static int await_departure(int *departed)
{
    for (int ms = 0; ms < PATIENCE_MS && !*departed; ms += 10) {
        g_usleep(10000);
        libusb_handle_events_timeout(NULL, &(struct timeval){0});
    }
    return *departed ? 0 : LIBUSB_ERROR_TIMEOUT;
}

/* Opens the probe anew, once it is back. */
static int await_return(void)
{
    libusb_device_handle *handle = NULL;
    int result = LIBUSB_ERROR_NOT_FOUND;

    for (int ms = 0; ms < PATIENCE_MS && result != 0; ms += 10) {
        g_usleep(10000);
        result = open_probe(&handle);
    }
    if (result == 0)
        result = libusb_claim_interface(handle, 0);
    if (result == 0)
        result = ask_version(handle);
    libusb_close(handle);
    return result;
}

static int take_step(libusb_device_handle *handle, const char *step, char **argv, int *departed)
{
    if (strcmp(step, "claim") == 0)
        return libusb_claim_interface(handle, 0);
    if (strcmp(step, "release") == 0)
        return libusb_release_interface(handle, 0);
    if (strcmp(step, "version") == 0)
        return ask_version(handle);
    if (strcmp(step, "drain") == 0)
        return read_reply(handle, 1);
    if (strcmp(step, "listen") == 0)
        return read_reply(handle, PATIENCE_MS);
    if (strcmp(step, "serial") == 0)
        return print_serial_size(handle);
    if (strcmp(step, "rival") == 0)
        return run_rival(argv[0]);
    if (strcmp(step, "departure") == 0)
        return await_departure(departed);
    if (strcmp(step, "return") == 0)
        return await_return();
    return LIBUSB_ERROR_INVALID_PARAM;
}

static void report(int result)
{
    printf("%s\n", result == 0 ? "ok" : libusb_error_name(result) + strlen("LIBUSB_ERROR_"));
    fflush(stdout);
}

int main(int argc, char **argv)
{
    libusb_device_handle *handle = NULL;
    int departed = 0;

    if (libusb_init(NULL) != 0)
        return EXIT_FAILURE;
    libusb_hotplug_register_callback(NULL, LIBUSB_HOTPLUG_EVENT_DEVICE_LEFT, 0, 0x0483,
                                     LIBUSB_HOTPLUG_MATCH_ANY, LIBUSB_HOTPLUG_MATCH_ANY,
                                     on_departure, &departed, NULL);

    int result = open_probe(&handle);
    if (result != 0)
        report(result);
    for (int i = 1; i < argc && result == 0; i++)
        report(take_step(handle, argv[i], argv, &departed));
    libusb_close(handle);
    libusb_exit(NULL);
    return EXIT_SUCCESS;
}
