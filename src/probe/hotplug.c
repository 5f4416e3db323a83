/* Hotplug. libusb's descriptors join the main loop, so nothing runs while nothing happens. */
#include <glib-unix.h>
#include <libusb.h>

#include "base/arrays.h"
#include "probe/probe.h"

/* The event comes before a new device has its HID node, and before an old one has quite gone. */
#define SETTLE_US 200000

struct SwoopHotplug {
    libusb_context *context; /* NULL on a machine without USB */
    GSource *source;
    void (*changed)(gpointer data);
    gpointer data;
};

static int on_hotplug(libusb_context *context, libusb_device *device, libusb_hotplug_event event,
                      void *data)
{
    g_source_set_ready_time(((SwoopHotplug *)data)->source, g_get_monotonic_time() + SETTLE_US);
    return 0;
}

/* The caller hears only once libusb has returned, so that it may list probes or free the watch. */
static gboolean dispatch(GSource *source, GSourceFunc callback, gpointer data)
{
    SwoopHotplug *self = data;
    libusb_handle_events_timeout(self->context, &(struct timeval){0});
    gint64 due_us = g_source_get_ready_time(source);
    if (due_us >= 0 && due_us <= g_source_get_time(source)) {
        g_source_set_ready_time(source, -1);
        self->changed(self->data);
    }
    return G_SOURCE_CONTINUE;
}

SwoopHotplug *swoop_hotplug_new(void (*changed)(gpointer data), gpointer data)
{
    static GSourceFuncs functions = {.dispatch = dispatch};
    SwoopHotplug *self = SWOOP_NEW(SwoopHotplug, .changed = changed, .data = data);
    if (libusb_init(&self->context) != LIBUSB_SUCCESS) {
        self->context = NULL;
        return self;
    }
    libusb_hotplug_register_callback(
        self->context, LIBUSB_HOTPLUG_EVENT_DEVICE_ARRIVED | LIBUSB_HOTPLUG_EVENT_DEVICE_LEFT, 0,
        LIBUSB_HOTPLUG_MATCH_ANY, LIBUSB_HOTPLUG_MATCH_ANY, LIBUSB_HOTPLUG_MATCH_ANY, on_hotplug,
        self, NULL);

    /* No device is ever opened in this context, so its descriptors never change. */
    self->source = g_source_new(&functions, sizeof(GSource));
    const struct libusb_pollfd **fds = libusb_get_pollfds(self->context);
    for (gsize i = 0; fds != NULL && fds[i] != NULL; i++)
        g_source_add_unix_fd(self->source, fds[i]->fd, (GIOCondition)fds[i]->events);
    libusb_free_pollfds(fds);
    g_source_set_callback(self->source, NULL, self, NULL);
    g_source_attach(self->source, g_main_context_get_thread_default());
    return self;
}

void swoop_hotplug_free(SwoopHotplug *self)
{
    if (self->context != NULL) {
        g_source_destroy(self->source);
        g_source_unref(self->source);
        libusb_exit(self->context);
    }
    g_free(self);
}
