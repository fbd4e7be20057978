/* femstep's options. */
#ifndef FEMSTEP_REQUEST_H
#define FEMSTEP_REQUEST_H

#include "simulation.h"
#include "tool/tool.h"

/* Which options were on the command line. */
typedef struct {
    bool fragments, frames, fps, gravity, floor, friction, is_static, solver, integrator, substeps,
        tolerance, iterations, contact, penalty;
} fem_given;

typedef struct {
    sim_settings settings;
    fem_blasts blasts;
    double fps;
    size_t frames;     /* to simulate; SIZE_MAX for as many as the commands ask */
    size_t load_steps; /* of a static solve; 0 if they were not given */
    size_t threads;
    bool stats;
    const char *control, *checkpoint, *resume; /* paths, or NULL */
    size_t checkpoint_every;                   /* frames; 0 to go by the clock */
    fem_given given;
} fem_request;

/* Starts the tool, and reads the command line. */
fem_status fem_request_parse(fem_request *request, fem_tool *tool, int argc, char **argv);

/* Takes the settings of a checkpoint. Options may change how it is solved, but not its world. */
fem_status fem_request_inherit(fem_request *request, const sim_settings *saved, double fps,
                               fem_error *err);

/* What the recording says of its settings. */
fem_run fem_request_run(const fem_request *request);

bool fem_request_takes_stdin(const fem_request *request);

#endif
