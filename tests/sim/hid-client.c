/* Finds the only HID device through the real hidapi, and prints its serial number and its answer to
 * a CMSIS-DAP request for the packet size. Each argument is the size of a write. */
#include <hidapi.h>
#include <stdio.h>
#include <stdlib.h>

#define PATIENCE_MS 30000

static void ask(hid_device *device, size_t size)
{
    unsigned char report[65] = {0, 0x00, 0xFF};

    hid_write(device, report, size);
    if (size != sizeof report)
        return;
    int count = hid_read_timeout(device, report, sizeof report, PATIENCE_MS);
    printf("%d %02x%02x%02x%02x\n", count, report[0], report[1], report[2], report[3]);
}

int main(int argc, char **argv)
{
    struct hid_device_info *found = hid_enumerate(0, 0);
    hid_device *device = found != NULL ? hid_open_path(found->path) : NULL;

    if (found != NULL)
        printf("%04x:%04x %ls %ls\n", found->vendor_id, found->product_id, found->product_string,
               found->serial_number);
    if (device != NULL) {
        for (int i = 1; i < argc; i++)
            ask(device, strtoul(argv[i], NULL, 10));
        hid_close(device);
    }
    hid_free_enumeration(found);
    hid_exit();
    return device != NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
