#include "capture/source.h"

static gboolean has_file(const SwoopConfig *config)
{
    return config->file != NULL;
}

static gboolean has_stream(const SwoopConfig *config)
{
    return config->stream != NULL;
}

static gboolean only_inspects(const SwoopConfig *config)
{
    return config->only_inspects;
}

static gboolean has_overtos(const SwoopConfig *config)
{
    return has_stream(config) && swoop_overtos_is_spec(config->stream);
}

/* The first that fits is taken, and a probe if none does. */
static const struct {
    gboolean (*fits)(const SwoopConfig *config);
    SwoopSourceFunc run;
} sources[] = {
    {has_file, swoop_source_file},
    {has_overtos, swoop_source_overtos},
    {swoop_config_drives_zephyr, swoop_source_zephyr},
    {has_stream, swoop_source_stream},
    {only_inspects, swoop_source_inspect},
};

SwoopSourceFunc swoop_source_for(const SwoopConfig *config)
{
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        if (sources[i].fits(config))
            return sources[i].run;
    return swoop_source_probe;
}
