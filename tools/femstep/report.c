#include "report.h"

#include <string.h>
#include <unistd.h>

static const double PROGRESS_INTERVAL = 0.25; /* [s] */

static void clear_progress(const fem_progress *progress)
{
    if (progress->shown > 0)
        fputs("\r\033[K", stderr);
}

void fem_report_scene(const fem_tool *tool, const fem_world *world)
{
    for (size_t at = 0, length = 0; at < world->notes.count; at += length + 1) {
        length = strcspn(world->notes.items + at, "\n");
        fem_tool_note(tool, "%.*s", (int)length, world->notes.items + at);
    }
}

void fem_report_frame(fem_progress *progress, const fem_tool *tool, fem_world *world,
                      double seconds)
{
    progress->frames++;
    progress->total += seconds;
    progress->worst = fem_max(progress->worst, seconds);
    if (world->overlapping) {
        clear_progress(progress);
        fem_tool_note(tool,
                      "warning: body '%s' starts with an overlap of %.3g m, and is eased out of it",
                      world->overlapping->actor->body->name, world->overlap);
        world->overlapping = NULL;
        world->overlap = 0;
    }
    if (world->costs.unconverged > 0 && !progress->warned) {
        clear_progress(progress);
        fem_tool_note(tool, "warning: frame %zu did not converge, even in much shorter steps",
                      world->frame);
        progress->warned = true;
    }
    if (progress->total - progress->shown > PROGRESS_INTERVAL && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%s: frame %zu", tool->name, world->frame);
        progress->shown = progress->total;
    }
}

static void print_costs(const fem_progress *progress, const fem_world *world)
{
    static const char *const names[FEM_TIME_COUNT] = {"setup",   "detection", "prediction",
                                                      "contact", "forces",    "factoring",
                                                      "search",  "fracture",  "output"};
    const fem_costs *costs = &world->costs;
    double frames = (double)FEM_MAX(progress->frames, 1);
    fprintf(stderr, "frames %zu\nthreads %zu\nsimd %s\n", progress->frames,
            fem_team_size(world->team), fem_use_avx2() ? "avx2" : "portable");
    fprintf(stderr, "setup_ms %.3f\n", 1e3 * costs->seconds[FEM_TIME_SETUP]);
    for (int i = FEM_TIME_SETUP + 1; i < FEM_TIME_COUNT; i++)
        fprintf(stderr, "%s_ms_per_frame %.3f\n", names[i], 1e3 * costs->seconds[i] / frames);
    fprintf(stderr, "ms_per_frame %.3f\nworst_frame_ms %.3f\n", 1e3 * progress->total / frames,
            1e3 * progress->worst);
    const struct {
        const char *name;
        size_t count;
    } counts[] = {{"steps", costs->steps},
                  {"evaluations", costs->evaluations},
                  {"factorings", costs->factorings},
                  {"contacts", costs->contacts},
                  {"sweeps", costs->sweeps}};
    for (size_t i = 0; i < FEM_COUNT(counts); i++)
        fprintf(stderr, "%s_per_frame %.2f\n", counts[i].name, (double)counts[i].count / frames);
    fprintf(stderr, "operations_per_frame %.6g\n", costs->operations / frames);
    fprintf(stderr, "steps_subdivided %zu\nsteps_retaken %zu\nsteps_unconverged %zu\n",
            costs->subdivided, costs->retaken, costs->unconverged);
    fprintf(stderr, "turned_rigid %zu\nturned_deformable %zu\n", costs->frozen, costs->thawed);
    if (progress->total > 0 && !world->settings.run.is_static)
        fprintf(stderr, "speed %.2f times real time\n",
                frames / world->settings.run.fps / progress->total);
}

void fem_report_run(const fem_progress *progress, const fem_tool *tool, const fem_world *world,
                    bool stats)
{
    clear_progress(progress);
    if (world->costs.unconverged > 0)
        fem_tool_note(tool,
                      "warning: %zu steps did not converge (residual up to %.3g, tolerance %g): "
                      "raise --substeps or --tolerance",
                      world->costs.unconverged, world->costs.worst_residual,
                      world->settings.tolerance);
    if (stats)
        print_costs(progress, world);
}
