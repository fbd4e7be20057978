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

/* Whether a warning is due that is given only once. */
static bool is_first(const fem_progress *progress, bool *given, sim_body_id body)
{
    if (*given || body == FEM_NONE)
        return false;
    clear_progress(progress);
    return *given = true;
}

static void warn(fem_progress *progress, const fem_tool *tool, const fem_simulation *simulation)
{
    sim_warnings w = sim_world_events(simulation->world).warnings;
    if (w.overlapping < simulation->scene->bodies.count - simulation->reserved_count) {
        clear_progress(progress);
        fem_tool_note(tool,
                      "warning: body '%s' starts with an overlap of %.3g m, and is eased out of it",
                      fem_simulation_name(simulation, w.overlapping), w.overlap);
    }
    if (is_first(progress, &progress->warned_of_stall, w.stalled))
        fem_tool_note(tool,
                      "warning: frame %zu did not converge, even in much shorter steps: body '%s' "
                      "and what touches it were stopped",
                      simulation->frame, fem_simulation_name(simulation, w.stalled));
    if (is_first(progress, &progress->warned_of_crushing, w.crushed[0]))
        fem_tool_note(
            tool, "warning: at frame %zu body '%s' cannot give way to '%s', so they overlap",
            simulation->frame, fem_simulation_name(simulation, w.crushed[0]),
            w.crushed[1] == FEM_NONE ? "the floor" : fem_simulation_name(simulation, w.crushed[1]));
    if (is_first(progress, &progress->warned_of_crossing, w.crossed))
        fem_tool_note(tool,
                      "warning: at frame %zu body '%s' passes through itself or other cloth near "
                      "%.3g,%.3g,%.3g",
                      simulation->frame, fem_simulation_name(simulation, w.crossed), w.crossing.x,
                      w.crossing.y, w.crossing.z);
}

void fem_report_frame(fem_progress *progress, const fem_tool *tool,
                      const fem_simulation *simulation, double seconds)
{
    progress->frames++;
    progress->total += seconds;
    progress->worst = fem_max(progress->worst, seconds);
    warn(progress, tool, simulation);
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
            fem_threads_count(&simulation->host.threads), fem_simd_name());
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

static void note_what_held(const fem_tool *tool, const fem_simulation *simulation)
{
    const double struck = 0.05, loaded = 0.3; /* the least shares that are worth a note */
    const size_t most_notes = 10;
    for (sim_body_id b = 0, notes = 0; b < simulation->body_count && notes < most_notes; b++) {
        sim_body_view body = sim_body_read(simulation->world, b);
        if (body.peak_overload < (body.was_struck ? struck : loaded) || body.peak_overload >= 1)
            continue;
        fem_tool_note(tool, "body '%s' held: peak stress %.0f%% of its strength",
                      fem_simulation_name(simulation, b), floor(100 * body.peak_overload));
        notes++;
    }
}

void fem_report_run(const fem_progress *progress, const fem_tool *tool,
                    const fem_simulation *simulation, bool stats)
{
    clear_progress(progress);
    const sim_stats *counts = sim_world_stats(simulation->world);
    if (counts->steps_unconverged > 0)
        fem_tool_note(tool, "warning: %zu steps did not converge: raise --substeps or --tolerance",
                      counts->steps_unconverged);
    note_what_held(tool, simulation);
    if (stats)
        print_costs(progress, simulation);
}
