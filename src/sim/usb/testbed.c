#include "sim/usb/testbed.h"

#include "sim/paths.h"
#include "sim/usb/descriptors.h"
#include "sim/usb/hidraw-wire.h"
#include "sim/usb/usbfs-wire.h"

#include <umockdev.h>

#define UMOCKDEV_PRELOAD "libumockdev-preload.so.0"

struct SimTestbed {
    UMockdevTestbed *umockdev;
    char *root;
    char *socket_path;
    char *hidraw_socket_path;
    char *preload_path;
    char *syspath;    /* NULL while the bus is empty */
    GSList *children; /* the paths of the devices below it, deepest first */
};

static char **prepend(char **environment, const char *variable, const char *item)
{
    g_autofree char *list = g_strjoin(":", item, g_environ_getenv(environment, variable), NULL);

    return g_environ_setenv(environment, variable, list, TRUE);
}

static gboolean has_umockdev(void)
{
    const char *preloads = g_getenv("LD_PRELOAD");

    return preloads != NULL && strstr(preloads, UMOCKDEV_PRELOAD) != NULL;
}

static char **environment_with_umockdev(void)
{
    /* AddressSanitizer otherwise insists on being the first library. */
    char **environment = prepend(g_get_environ(), "ASAN_OPTIONS", "verify_asan_link_order=0");

    return has_umockdev() ? environment : prepend(environment, "LD_PRELOAD", UMOCKDEV_PRELOAD);
}

gboolean sim_testbed_enable_hotplug(char **argv, GError **error)
{
    if (has_umockdev())
        return TRUE;

    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (program == NULL)
        return FALSE;

    g_auto(GStrv) environment = environment_with_umockdev();
    execve(program, argv, environment);
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno), "Cannot run %s again: %s", program,
                g_strerror(errno));
    return FALSE;
}

/* umockdev finds a parent only when it is preloaded, so the parent goes into the name. */
static const char *add_child(SimTestbed *self, const char *parent, const char *subsystem,
                             const char *name, const char **attributes, const char **properties)
{
    g_autofree char *path = g_build_filename(parent + strlen("/sys/devices/"), name, NULL);
    char *syspath = umockdev_testbed_add_devicev(self->umockdev, subsystem, path, NULL,
                                                 (char **)attributes, (char **)properties);

    self->children = g_slist_prepend(self->children, syspath);
    return syspath;
}

static void add_hidraw(SimTestbed *self, const SimProbeModel *model, const char *interface,
                       const char *serial)
{
    g_autofree char *name =
        g_strdup_printf("0003:%04X:%04X.0001", model->vendor_id, model->product_id);
    g_autofree char *id = g_strdup_printf("0003:%08X:%08X", model->vendor_id, model->product_id);
    guint8 descriptor[] = SIM_HID_REPORT_DESCRIPTOR;
    const char *none[] = {NULL};
    const char *hid = add_child(
        self, interface, "hid", name, none,
        (const char *[]){"HID_ID", id, "HID_NAME", model->product, "HID_UNIQ", serial, NULL});

    umockdev_testbed_set_attribute_binary(self->umockdev, hid, "report_descriptor", descriptor,
                                          SIM_HID_REPORT_DESCRIPTOR_SIZE);

    const char *node = add_child(self, hid, "hidraw", "hidraw0", none,
                                 (const char *[]){"DEVNAME", SIM_HIDRAW_NODE, NULL});
    umockdev_testbed_set_attribute_link(self->umockdev, node, "device", "..");
}

static void add_interface(SimTestbed *self, const SimProbeModel *model, const char *serial)
{
    g_autofree char *class = g_strdup_printf("%02x\n", model->interface_class[0]);
    const char *attributes[] = {
        "bInterfaceNumber",    "00\n", "bInterfaceClass", class, "interface",
        model->interface_name, NULL};
    const char *interface = add_child(self, self->syspath, "usb", "1-1:1.0", attributes,
                                      (const char *[]){"DEVTYPE", "usb_interface", NULL});

    if (model->hid)
        add_hidraw(self, model, interface, serial);
}

static void plug_in(SimTestbed *self, const SimProbe *probe, const char *node)
{
    const char *address = strrchr(node, '/') + 1;
    g_autofree char *devnum = g_strdup_printf("%s\n", address + strspn(address, "0"));
    const SimProbeModel *model = probe->model;
    g_autoptr(GByteArray) descriptors = sim_descriptors_new(model);
    g_autofree char *vendor = g_strdup_printf("%04x\n", model->vendor_id);
    g_autofree char *product = g_strdup_printf("%04x\n", model->product_id);
    g_autofree char *serial =
        g_convert(g_bytes_get_data(probe->serial, NULL), g_bytes_get_size(probe->serial), "UTF-8",
                  "ISO-8859-1", NULL, NULL, NULL);
    const char *attributes[][2] = {
        {"busnum", "1\n"},
        {"devnum", devnum},
        {"speed", model->high_speed ? "480\n" : "12\n"},
        {"bConfigurationValue", "1\n"},
        {"bcdDevice", "0100\n"},
        {"idVendor", vendor},
        {"idProduct", product},
        {"manufacturer", model->manufacturer},
        {"product", model->product},
        {"serial", serial},
    };

    self->syspath = umockdev_testbed_add_device(self->umockdev, "usb", "1-1", NULL, NULL, "DEVTYPE",
                                                "usb_device", "DEVNAME", node, "BUSNUM", "001",
                                                "DEVNUM", address, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(attributes); i++)
        umockdev_testbed_set_attribute(self->umockdev, self->syspath, attributes[i][0],
                                       attributes[i][1]);
    umockdev_testbed_set_attribute_binary(self->umockdev, self->syspath, "descriptors",
                                          descriptors->data, descriptors->len);
    if (model->interface_name != NULL)
        add_interface(self, model, serial);
}

SimTestbed *sim_testbed_new(const SimProbe *probe, GError **error)
{
    g_autofree char *preload = sim_find_preload(error);

    if (preload == NULL)
        return NULL;
    /* umockdev would abort. */
    if (access(g_get_tmp_dir(), W_OK | X_OK) != 0) {
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno),
                    "Cannot write in %s: %s; set TMPDIR to a writable folder", g_get_tmp_dir(),
                    g_strerror(errno));
        return NULL;
    }

    g_autoptr(SimTestbed) self = g_new0(SimTestbed, 1);
    self->umockdev = umockdev_testbed_new();
    self->root = umockdev_testbed_get_root_dir(self->umockdev);
    self->socket_path = g_build_filename(self->root, "usbfs", NULL);
    self->hidraw_socket_path = g_build_filename(self->root, "hid", NULL);

    /* pyOCD looks among the disks for a board's own. */
    g_autofree char *disks = g_build_filename(self->root, "sys", "class", "block", NULL);
    g_mkdir_with_parents(disks, 0755);

    /* LD_PRELOAD cannot hold a path with a space, which a prefix may have. */
    self->preload_path = g_build_filename(self->root, "preload.so", NULL);
    if (symlink(preload, self->preload_path) != 0) {
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno), "Cannot create %s: %s",
                    self->preload_path, g_strerror(errno));
        return NULL;
    }
    if (probe != NULL)
        plug_in(self, probe, SIM_USBFS_NODE);
    return g_steal_pointer(&self);
}

void sim_testbed_free(SimTestbed *self)
{
    g_object_unref(self->umockdev);
    g_free(self->root);
    g_free(self->socket_path);
    g_free(self->hidraw_socket_path);
    g_free(self->preload_path);
    g_slist_free_full(self->children, g_free);
    g_free(self->syspath);
    g_free(self);
}

const char *sim_testbed_socket_path(const SimTestbed *self)
{
    return self->socket_path;
}

const char *sim_testbed_hidraw_socket_path(const SimTestbed *self)
{
    return self->hidraw_socket_path;
}

char **sim_testbed_environment(const SimTestbed *self)
{
    char **environment = prepend(environment_with_umockdev(), "LD_PRELOAD", self->preload_path);

    environment = g_environ_setenv(environment, "UMOCKDEV_DIR", self->root, TRUE);
    environment =
        g_environ_setenv(environment, SIM_HIDRAW_SOCKET_VARIABLE, self->hidraw_socket_path, TRUE);
    return g_environ_setenv(environment, SIM_USBFS_SOCKET_VARIABLE, self->socket_path, TRUE);
}

void sim_testbed_unplug(SimTestbed *self)
{
    if (self->syspath == NULL)
        return;
    for (const GSList *link = self->children; link != NULL; link = link->next)
        umockdev_testbed_remove_device(self->umockdev, link->data);
    g_clear_slist(&self->children, g_free);
    umockdev_testbed_uevent(self->umockdev, self->syspath, "remove");
    umockdev_testbed_remove_device(self->umockdev, self->syspath);
    g_clear_pointer(&self->syspath, g_free);
}

void sim_testbed_replug(SimTestbed *self, const SimProbe *probe)
{
    if (self->syspath != NULL)
        return;
    plug_in(self, probe, SIM_USBFS_SECOND_NODE);
    /* umockdev's own event came before the attributes were there. */
    umockdev_testbed_uevent(self->umockdev, self->syspath, "add");
}
