#include "report.h"

#include "base/lanes.h"

#include <string.h>
#include <unistd.h>

static const double PROGRESS_INTERVAL = 0.25; /* [s] */

static void clear_progress(const fem_progress *progress)
{
    if (progress->shown > 0)
        fputs("\r\033[K", stderr);
}

void fem_report_scene(const fem_tool *tool, fem_simulation *simulation)
{
    for (size_t at = 0, length = 0; at < simulation->notes.count; at += length + 1) {
        length = strcspn(simulation->notes.items + at, "\n");
        fem_tool_note(tool, "%.*s", (int)length, simulation->notes.items + at);
    }
}

void fem_report_frame(fem_progress *progress, const fem_tool *tool,
                      const fem_simulation *simulation, double seconds)
{
    progress->frames++;
    progress->total += seconds;
    progress->worst = fem_max(progress->worst, seconds);
    sim_events events = sim_world_events(simulation->world);
    size_t placed = simulation->scene->bodies.count - simulation->reserved_count;
    if (events.overlap > 0 && events.overlapping < placed) {
        clear_progress(progress);
        fem_tool_note(tool,
                      "warning: body '%s' starts with an overlap of %.3g m, and is eased out of it",
                      fem_simulation_name(simulation, events.overlapping), events.overlap);
    }
    if (sim_world_stats(simulation->world)->steps_unconverged > 0 && !progress->warned) {
        clear_progress(progress);
        fem_tool_note(tool, "warning: frame %zu did not converge, even in much shorter steps",
                      simulation->frame);
        progress->warned = true;
    }
    if (progress->total - progress->shown > PROGRESS_INTERVAL && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%s: frame %zu", tool->name, simulation->frame);
        progress->shown = progress->total;
    }
}

static void print_costs(const fem_progress *progress, const fem_simulation *simulation)
{
    static const char *const names[SIM_TIME_COUNT] = {
        "detection", "prediction", "contact", "forces", "factoring", "search", "fracture"};
    const sim_stats *stats = sim_world_stats(simulation->world);
    double frames = (double)FEM_MAX(progress->frames, 1);
    fprintf(stderr, "frames %zu\nthreads %zu\nsimd %s\n", progress->frames,
            fem_threads_count(&simulation->host.threads), fem_use_avx2() ? "avx2" : "portable");
    fprintf(stderr, "setup_ms %.3f\n", 1e3 * progress->setup);
    for (int i = 0; i < SIM_TIME_COUNT; i++)
        fprintf(stderr, "%s_ms_per_frame %.3f\n", names[i], 1e3 * stats->seconds[i] / frames);
    fprintf(stderr, "output_ms_per_frame %.3f\n", 1e3 * progress->output / frames);
    fprintf(stderr, "ms_per_frame %.3f\nworst_frame_ms %.3f\n", 1e3 * progress->total / frames,
            1e3 * progress->worst);
    const struct {
        const char *name;
        size_t count;
    } counts[] = {{"steps", stats->steps},
                  {"evaluations", stats->evaluations},
                  {"factorings", stats->factorings},
                  {"contacts", stats->contacts},
                  {"sweeps", stats->sweeps}};
    for (size_t i = 0; i < FEM_COUNT(counts); i++)
        fprintf(stderr, "%s_per_frame %.2f\n", counts[i].name, (double)counts[i].count / frames);
    fprintf(stderr, "operations_per_frame %.6g\n", stats->operations / frames);
#define PRINT_COUNT(name) fprintf(stderr, #name " %zu\n", stats->name);
    SIM_FALLBACKS(PRINT_COUNT)

    fprintf(stderr, "turned_rigid %zu\nturned_deformable %zu\n", stats->frozen, stats->thawed);
    if (progress->total > 0 && !simulation->run.is_static)
        fprintf(stderr, "speed %.2f times real time\n",
                frames / simulation->run.fps / progress->total);
}

void fem_report_run(const fem_progress *progress, const fem_tool *tool,
                    const fem_simulation *simulation, bool stats)
{
    clear_progress(progress);
    const sim_stats *counts = sim_world_stats(simulation->world);
    if (counts->steps_unconverged > 0)
        fem_tool_note(tool,
                      "warning: %zu steps did not converge (residual up to %.3g, tolerance %g): "
                      "raise --substeps or --tolerance",
                      counts->steps_unconverged, counts->worst_residual,
                      simulation->settings.tolerance);
    if (stats)
        print_costs(progress, simulation);
}
