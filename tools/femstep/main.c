/* femstep: the simulator. README.md in this folder walks through a step. */
#include "advice.h"
#include "base/thread_pool.h"
#include "checkpoint/overwrite.h"
#include "checkpoint/resume.h"
#include "checkpoint/save.h"
#include "interrupt.h"
#include "report.h"
#include "request.h"

typedef struct {
    fem_request request;
    fem_scene scene;
    const fem_threads *threads;
    fem_simulation simulation;
    fem_control control;
    fem_recorder recorder;
    fem_resumption origin;
    fem_saver saver;
    fem_progress progress;

    /* A frame is written while the next is simulated. */
    fem_writer *out;
    fem_status written;
    fem_error write_error;
} job;

static fem_status read_scene(job *run, fem_tool *tool)
{
    fem_request *request = &run->request;
    fem_balls *balls = &run->control.balls;
    if (request->resume) {
        FEM_TRY(fem_resume_open(&run->origin, request->resume, &run->scene, balls, &tool->err));
        FEM_TRY(
            fem_request_inherit(request, &run->origin.settings, run->scene.run.fps, &tool->err));
        FEM_TRY(fem_resume_blasts(&run->origin, &request->blasts, run->scene.run.fps, &tool->err));
        FEM_TRY(fem_resume_compare(&run->origin, &run->scene, balls, &tool->in,
                                   !fem_request_takes_stdin(request), &tool->err));
    } else {
        FEM_TRY(fem_tool_read_asset(tool, &run->scene));
        FEM_TRY(fem_drawn_prepare(&run->scene, &tool->err));
    }
    if (request->control && balls->count == 0)
        FEM_TRY(fem_balls_add(balls, &run->scene, &tool->err));
    return FEM_OK;
}

static void write_frame(void *context)
{
    job *run = context;
    run->written = fem_recorder_write(&run->recorder, run->out, &run->write_error);
}

/* Waits until the last frame is out. A failure to write it comes before any that has followed. */
static fem_status finish_writing(job *run, fem_tool *tool, fem_status since)
{
    fem_thread_pool_await(run->threads);
    if (run->written == FEM_OK)
        return since;
    tool->err = run->write_error;
    return run->written;
}

static fem_status record(job *run, fem_tool *tool)
{
    double began = fem_clock();
    FEM_TRY(finish_writing(run, tool, FEM_OK));
    FEM_TRY(fem_recorder_capture(&run->recorder, &run->simulation, &tool->err));
    run->out = &tool->out;
    fem_thread_pool_defer(run->threads, write_frame, run);
    run->progress.output += fem_clock() - began;
    return FEM_OK;
}

static fem_status save(job *run, fem_tool *tool)
{
    FEM_TRY(finish_writing(run, tool, FEM_OK));
    return fem_saver_save(&run->saver, &tool->err);
}

static fem_status start(job *run, fem_tool *tool)
{
    const fem_request *request = &run->request;
    if (request->control)
        FEM_TRY(fem_commands_open(&run->control.commands, request->control, &tool->err));
    FEM_TRY(read_scene(run, tool));
    double began = fem_clock();
    fem_simulation *simulation = &run->simulation;
    run->threads = fem_thread_pool_start(request->threads);
    *simulation = (fem_simulation){&run->scene,
                                   run->control.balls.count,
                                   request->settings,
                                   fem_request_run(request),
                                   .host.threads = *run->threads,
                                   .blast_count = request->blasts.count,
                                   .blasts = request->blasts.items};
    if (!request->resume)
        fem_advice_lower_order(&run->scene, &request->settings, &simulation->notes);
    FEM_TRY(fem_simulation_start(simulation, &tool->err));
    FEM_TRY(fem_drawn_start(&run->recorder.drawn, simulation, &tool->err));
    run->progress.setup = fem_clock() - began;
    if (request->resume) {
        FEM_TRY(fem_resume_restore(&run->origin, simulation, &run->control, &run->recorder.splits,
                                   &tool->err));
        FEM_TRY(
            fem_check_overwrite(tool->output_path, fem_simulation_time(simulation), &tool->err));
    }
    run->recorder.keeps_splits = request->checkpoint != NULL;
    run->saver = (fem_saver){request->checkpoint, request->checkpoint_every, simulation,
                             &run->control, .recorder = &run->recorder};
    FEM_TRY(fem_saver_start(&run->saver, &tool->err));
    fem_report_scene(tool, &run->simulation);
    fem_scene_set_run(&run->scene, &simulation->run);
    fem_interrupt_defer();
    FEM_TRY(fem_tool_write_scene(tool, &run->scene));
    return record(run, tool);
}

static fem_status add_frame(job *run, fem_tool *tool)
{
    double began = fem_clock();
    fem_staging_aim(&run->control.staging, &run->simulation, run->control.frames_due + 1);
    fem_mouse_joint_attach(&run->control.mouse_joint, &run->simulation);
    fem_status status = fem_simulation_advance(&run->simulation, &tool->err);
    fem_mouse_joint_detach(&run->control.mouse_joint, run->simulation.world);
    if (status == FEM_OK)
        status = record(run, tool);
    fem_report_frame(&run->progress, tool, &run->simulation, fem_clock() - began);
    return status == FEM_OK && fem_saver_is_due(&run->saver) ? save(run, tool) : status;
}

static fem_status simulate(job *run, fem_tool *tool)
{
    bool done = false;
    while (!done && run->progress.frames < run->request.frames && !fem_interrupted()) {
        if (run->request.control && run->control.frames_due == 0) /* its client may be waiting */
            FEM_TRY(finish_writing(run, tool, FEM_OK));
        if (run->request.control)
            FEM_TRY(fem_control_await(&run->control, &run->simulation, &done, &tool->err));
        if (!done)
            FEM_TRY(add_frame(run, tool));
    }
    return save(run, tool);
}

/* A run that was stopped early must not replace a whole one. */
static void hold_back_if_interrupted(const job *run, fem_tool *tool)
{
    tool->output.unfinished = fem_interrupted() && run->progress.frames < run->request.frames;
    if (tool->output.unfinished && tool->output.temporary)
        fem_tool_note(tool, "interrupted: the frames so far are in %s", tool->output.temporary);
}

int main(int argc, char **argv)
{
    fem_tool tool = {.name = "femstep",
                     .synopsis = "[FILE...]",
                     .summary = "Simulates a scene of bodies, and writes the recording.",
                     .example = "femstep --floor 0 --frames 240 scene.fem -o take.fem",
                     .writes = FEM_WRITES_RECORDING,
                     .reads_stream = true};
    job run = {0};
    fem_status status = fem_request_parse(&run.request, &tool, argc, argv);
    if (status == FEM_OK)
        status = start(&run, &tool);
    if (status == FEM_OK) {
        status = finish_writing(&run, &tool, simulate(&run, &tool));
        fem_report_run(&run.progress, &tool, &run.simulation, run.request.stats);
        hold_back_if_interrupted(&run, &tool);
    }
    fem_thread_pool_stop(run.threads);
    fem_resume_close(&run.origin);
    fem_recorder_free(&run.recorder);
    fem_control_free(&run.control);
    fem_simulation_free(&run.simulation);
    fem_scene_free(&run.scene);
    free(run.request.blasts.items);
    int ending = fem_tool_finish(&tool, status);
    if (ending == FEM_OK)
        fem_interrupt_deliver();
    return ending;
}
