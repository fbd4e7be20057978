/* The mode shapes as a recording of their body. */
#ifndef FEMMODES_RECORDING_H
#define FEMMODES_RECORDING_H

#include "structure.h"
#include "tool/tool.h"

typedef struct {
    size_t frames;    /* for each mode */
    double amplitude; /* [m]; 0 for a share of the body's size */
} recording_settings;

/* `body` is the structure's, in the scene. That is left with it alone, and with a linear law, so
 * this is the last use of the structure. */
fem_status recording_write(fem_tool *tool, fem_scene *scene, size_t body, const structure *s,
                           vector_set shapes, recording_settings settings);

#endif
