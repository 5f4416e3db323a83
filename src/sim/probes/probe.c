#include "sim/probes/probe.h"

#include "sim/core/board.h"

static const SimProbeModel *const models[] = {
    &sim_stlink_v2, &sim_stlink_v2_1,   &sim_stlink_v3,        &sim_stlink_old,     &sim_jlink,
    &sim_cmsis_dap, &sim_cmsis_dap_hid, &sim_cmsis_dap_stream, &sim_debugprobe_old,
};

const SimProbeModel *sim_probe_model_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < G_N_ELEMENTS(models); i++) {
        if (g_str_equal(models[i]->name, name))
            return models[i];
        g_string_append_printf(names, "%s%s", i != 0 ? ", " : "", models[i]->name);
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "There is no probe '%s'; choose from %s", name, names->str);
    return NULL;
}

gboolean sim_probe_check_text_serial(const SimProbeModel *model, const char *text, GError **error)
{
    if (*text != 0 && strlen(text) <= 126 && g_str_is_ascii(text))
        return TRUE;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "--serial needs 1 to 126 ASCII characters on %s", model->name);
    return FALSE;
}

guint sim_probe_packet_size(const SimProbeModel *model)
{
    return model->high_speed ? 512 : 64;
}

guint64 sim_probe_usb_ns(const SimProbeModel *model, gsize bytes)
{
    return bytes * (model->high_speed ? 25 : 850);
}

void sim_probe_free(SimProbe *self)
{
    g_bytes_unref(self->serial);
    self->model->free(self);
}

SimUsbStatus sim_probe_transfer(SimProbe *self, SimTransfer *transfer, guint64 now_ns)
{
    if (transfer->endpoint == 0 ||
        memchr(self->model->endpoints, transfer->endpoint, SIM_PROBE_MAX_ENDPOINTS) == NULL) {
        sim_truth_violation(self->board, "Endpoint %02X does not exist on this probe",
                            transfer->endpoint);
        return SIM_USB_STALL;
    }
    if (now_ns < self->ready_ns)
        return SIM_USB_PENDING;
    self->now_ns = now_ns;

    SimUsbStatus status = self->model->transfer(self, transfer);
    if (status == SIM_USB_OVERFLOW)
        sim_truth_violation(self->board, "A read of endpoint %02X ended in the middle of a packet",
                            transfer->endpoint);
    return status;
}
