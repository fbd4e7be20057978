/* femstep: the simulator. README.md in this folder walks through a step. */
#include "recorder.h"
#include "report.h"
#include "solvers/island.h"

typedef struct {
    fem_settings settings;
    size_t frames, threads;
    bool is_static, has_floor, has_tolerance, stats;
} request;

static fem_status parse_integrator(const fem_option *option, const char *text, fem_error *err)
{
    return fem_integrator_find(option->target, text, err);
}

static fem_status parse_solver(const fem_option *option, const char *text, fem_error *err)
{
    return fem_solver_find(option->target, text, err);
}

static fem_status complete(request *wish, fem_error *err)
{
    fem_settings *settings = &wish->settings;
    settings->run.has_floor = wish->has_floor;
    settings->run.is_static = wish->is_static;
    settings->run.planned_frames = wish->is_static ? 1 : wish->frames;
    if (!wish->has_tolerance)
        settings->tolerance = wish->is_static ? FEM_STATIC_TOLERANCE : FEM_DEFAULT_TOLERANCE;
    if (!settings->integrator)
        FEM_TRY(fem_integrator_find(&settings->integrator, NULL, err));
    return settings->solver ? FEM_OK : fem_solver_find(&settings->solver, NULL, err);
}

static fem_status record(fem_tool *tool, fem_world *world, bool stats)
{
    const fem_run *run = &world->settings.run;
    fem_recorder recorder = {0};
    fem_progress progress = {0};
    fem_status status = fem_recorder_write(&recorder, world, &tool->out, &tool->err);
    while (status == FEM_OK && world->frame < run->planned_frames) {
        double start = fem_clock();
        status = run->is_static ? fem_world_settle(world, &tool->err)
                                : fem_world_advance(world, &tool->err);
        if (status == FEM_OK)
            status = fem_recorder_write(&recorder, world, &tool->out, &tool->err);
        fem_report_frame(&progress, tool, world, fem_clock() - start);
    }
    fem_report_run(&progress, tool, world, stats);
    fem_recorder_free(&recorder);
    return status;
}

static fem_status simulate(fem_tool *tool, request *wish)
{
    fem_scene scene = {0};
    fem_flush_subnormals();
    fem_world world = {.settings = wish->settings, .team = fem_team_start(wish->threads)};
    fem_status status = fem_tool_read_asset(tool, &scene);
    if (status == FEM_OK)
        status = fem_world_start(&world, &scene, &tool->err);
    if (status == FEM_OK) {
        fem_scene_set_run(&scene, &world.settings.run);
        status = fem_tool_write_scene(tool, &scene);
    }
    if (status == FEM_OK)
        status = record(tool, &world, wish->stats);
    fem_team_stop(world.team);
    fem_world_free(&world);
    fem_scene_free(&scene);
    return status;
}

int main(int argc, char **argv)
{
    request wish = {.settings = {.run = {.fps = 60, .gravity = fem_vec(0, -9.81, 0)},
                                 .floor_friction = FEM_DEFAULT_FRICTION,
                                 .substeps = 1},
                    .frames = 120};
    fem_settings *settings = &wish.settings;
    const fem_option options[] = {
        {"frames", "N", "frames to simulate after frame 0 [120]", fem_option_count,
         .target = &wish.frames},
        {"fps", "F", "frames a second [60]", fem_option_real, .target = &settings->run.fps,
         .low = 1e-3, .high = 1e9},
        {"gravity", "x,y,z", "in m/s^2 [0,-9.81,0]", fem_option_vector,
         .target = &settings->run.gravity, .low = -1e9, .high = 1e9},
        {"floor", "Y", "a floor at this height [none]", fem_option_real,
         .target = &settings->run.floor, .low = -1e9, .high = 1e9, .given = &wish.has_floor},
        {"friction", "MU", "the floor's friction [0.5]", fem_option_real,
         .target = &settings->floor_friction, .high = 1e3},
        {"static", NULL, "find the equilibrium, as frame 1", fem_option_flag,
         .target = &wish.is_static},
        {"solver", "NAME", "lbfgs [lbfgs]", parse_solver, .target = &settings->solver},
        {"integrator", "NAME", "sdirk2 or backward-euler [sdirk2]", parse_integrator,
         .target = &settings->integrator},
        {"substeps", "N", "steps in each frame, at least [1]", fem_option_count,
         .target = &settings->substeps, .low = 1, .high = 1e6},
        {"tolerance", "T", "relative error of a solve [0.01; 1e-5 with --static]", fem_option_real,
         .target = &settings->tolerance, .low = 1e-12, .high = 1, .given = &wish.has_tolerance},
        {"no-sleep", NULL, "keep stepping bodies that have come to rest", fem_option_flag,
         .target = &settings->no_sleep},
        {"threads", "N", "the result does not depend on it [one per core]", fem_option_count,
         .target = &wish.threads, .low = 1, .high = FEM_MOST_THREADS, .unrecorded = true},
        {"stats", NULL, "print the time of each stage on stderr", fem_option_flag,
         .target = &wish.stats, .unrecorded = true},
        {0}};
    fem_tool tool = {.name = "femstep",
                     .synopsis = "[FILE...]",
                     .summary = "Simulates a scene of bodies, and writes the recording.",
                     .example = "femstep --floor 0 --frames 240 scene.fem -o take.fem",
                     .options = options,
                     .writes = FEM_WRITES_RECORDING,
                     .reads_stream = true};
    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = complete(&wish, &tool.err);
    if (status == FEM_OK)
        status = simulate(&tool, &wish);
    return fem_tool_finish(&tool, status);
}
