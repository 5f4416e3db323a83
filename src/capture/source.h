/* Sources: each runs on a thread of its own, and fills a queue until it ends or is not wanted. */
#pragma once

#include "capture/config.h"
#include "capture/source-queue.h"

typedef gboolean (*SwoopSourceFunc)(const SwoopConfig *config, SwoopProgram *program,
                                    SwoopSourceQueue *queue, GError **error);

gboolean swoop_source_probe(const SwoopConfig *config, SwoopProgram *program,
                            SwoopSourceQueue *queue, GError **error);
gboolean swoop_source_inspect(const SwoopConfig *config, SwoopProgram *program,
                              SwoopSourceQueue *queue, GError **error);
gboolean swoop_source_stream(const SwoopConfig *config, SwoopProgram *program,
                             SwoopSourceQueue *queue, GError **error);
gboolean swoop_source_file(const SwoopConfig *config, SwoopProgram *program,
                           SwoopSourceQueue *queue, GError **error);
gboolean swoop_source_zephyr(const SwoopConfig *config, SwoopProgram *program,
                             SwoopSourceQueue *queue, GError **error);
gboolean swoop_source_overtos(const SwoopConfig *config, SwoopProgram *program,
                              SwoopSourceQueue *queue, GError **error);

/* The source that the config names. A new one is a file, and a row in source.c. */
SwoopSourceFunc swoop_source_for(const SwoopConfig *config);

gboolean swoop_overtos_is_spec(const char *spec);

gboolean swoop_stream_check_spec(const char *spec, GError **error);
