/* A call tree as a standalone picture. It has no script; a frame's figures are its tooltip. */
#pragma once

#include "base/sink.h"
#include "model/stacks/call-tree.h"

typedef struct {
    const SwoopCallTree *tree;
    const char *title;
    const char *subtitle;
    guint32 (*colour)(const SwoopCallNode *node, guint index, gconstpointer data); /* 0xRRGGBB */
    char *(*figures)(const SwoopCallNode *node, guint index, gconstpointer data);
    gconstpointer data;
} SwoopFlameSvg;

void swoop_flame_svg_write(const SwoopFlameSvg *graph, SwoopSink *out);
