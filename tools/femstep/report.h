/* What femstep tells its user, on stderr. */
#ifndef FEMSTEP_REPORT_H
#define FEMSTEP_REPORT_H

#include "simulation.h"
#include "tool/tool.h"

/* Starts as {0}. */
typedef struct {
    size_t frames;
    double total, worst;  /* wall time of the frames [s] */
    double setup, output; /* of building the world, and of writing the frames [s] */
    double shown;         /* when progress was last shown */
    bool warned_of_stall, warned_of_crushing, warned_of_crossing;
} fem_progress;

/* Before the first frame: what the world has to say of its scene. */
void fem_report_scene(const fem_tool *tool, fem_simulation *simulation);

/* After each frame: warnings, and progress if stderr is a terminal. */
void fem_report_frame(fem_progress *progress, const fem_tool *tool,
                      const fem_simulation *simulation, double seconds);

/* At the end: a summary of the warnings, and on request the costs. */
void fem_report_run(const fem_progress *progress, const fem_tool *tool,
                    const fem_simulation *simulation, bool stats);

#endif
