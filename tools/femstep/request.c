#include "request.h"

#include "base/thread_pool.h"

#include <string.h>

static const double PENALTY_FRICTION = 0.3;

static const double USUAL_GUSTS = 0.2;

static fem_status parse_integrator(const fem_option *option, const char *text, fem_error *err)
{
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, SIM_INTEGRATORS, err));
    *(const sim_integrator **)option->target = &SIM_INTEGRATORS[row];
    return FEM_OK;
}

static fem_status parse_solver(const fem_option *option, const char *text, fem_error *err)
{
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, SIM_SOLVERS, err));
    *(const sim_solver **)option->target = &SIM_SOLVERS[row];
    return FEM_OK;
}

static fem_status parse_fragments(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const names[SIM_FRAGMENTS_COUNT] = {"rigid", "box", "deformable"};
    for (sim_fragment_mode mode = 0; mode < SIM_FRAGMENTS_COUNT; mode++)
        if (strcmp(text, names[mode]) == 0) {
            *(sim_fragment_mode *)option->target = mode;
            return FEM_OK;
        }
    return fem_fail(err, FEM_USAGE, "expected rigid, box or deformable");
}

static fem_status parse_wind(const fem_option *option, const char *text, fem_error *err)
{
    double numbers[4] = {[3] = USUAL_GUSTS};
    bool valid = fem_parse_numbers(numbers, 3, text, strlen(text)) ||
                 fem_parse_numbers(numbers, 4, text, strlen(text));
    sim_wind *wind = option->target;
    *wind = (sim_wind){true, fem_vec(numbers[0], numbers[1], numbers[2]), numbers[3]};
    if (!valid || fem_length(wind->velocity) > 300 || wind->gusts < 0 || wind->gusts > 2)
        return fem_fail(
            err, FEM_USAGE,
            "expected a velocity of up to 300 m/s, and perhaps gusts from 0 to 2, as in "
            "5,0,0 or 5,0,0,0.3");
    return FEM_OK;
}

static fem_status parse_blast(const fem_option *option, const char *text, fem_error *err)
{
    double n[5];
    if (!fem_parse_numbers(n, 5, text, strlen(text)) ||
        fem_length(fem_vec(n[0], n[1], n[2])) > 1e9 ||
        !(n[3] > 0 && n[3] <= 1e15 && n[4] >= 0 && n[4] <= 1e6))
        return fem_fail(
            err, FEM_USAGE,
            "expected a point, an energy above 0 and a time from 0, as in 0,0.5,1,2e4,0.25");
    FEM_PUSH(*(fem_blasts *)option->target, (sim_blast){fem_vec(n[0], n[1], n[2]), n[3], n[4]});
    return FEM_OK;
}

static fem_status parse_contact(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const names[] = {"impulse", "penalty"};
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, names, err));
    ((sim_penalty *)option->target)->on = (uint32_t)row;
    return FEM_OK;
}

static fem_status parse_penalty(const fem_option *option, const char *text, fem_error *err)
{
    sim_penalty *penalty = option->target;
    const fem_option keys[] = {{"threshold=", .target = &penalty->threshold, .high = 1e3},
                               {"length=", .target = &penalty->length, .low = 1e-9, .high = 1e3},
                               {"spring=", .target = &penalty->spring, .low = 1e-9, .high = 1e15}};
    for (size_t i = 0; i < FEM_COUNT(keys); i++)
        if (strncmp(text, keys[i].name, strlen(keys[i].name)) == 0)
            return fem_option_real(&keys[i], text + strlen(keys[i].name), err);
    return fem_fail(err, FEM_USAGE, "expected threshold=METRES, length=METRES or spring=N/M");
}

static bool same_penalty(const sim_penalty *a, const sim_penalty *b)
{
    return a->threshold == b->threshold && a->length == b->length && a->spring == b->spring;
}

static bool reads_stdin(const fem_reader *reader)
{
    for (size_t i = 0; i < reader->path_count; i++)
        if (strcmp(reader->paths[i], "-") == 0)
            return true;
    return reader->path_count == 0;
}

static bool is_path(const char *path, const char *other)
{
    return path && other && strcmp(path, other) == 0;
}

fem_run fem_request_run(const fem_request *request)
{
    const sim_settings *settings = &request->settings;
    return (fem_run){request->fps,
                     settings->gravity,
                     settings->floor,
                     settings->has_floor,
                     request->given.is_static,
                     request->frames == SIZE_MAX ? 0 : request->frames};
}

bool fem_request_takes_stdin(const fem_request *request)
{
    return is_path(request->control, "-") || is_path(request->resume, "-");
}

static fem_status check(const fem_request *request, fem_tool *tool)
{
    fem_error *err = &tool->err;
    bool scene_on_stdin = request->resume ? is_path(request->resume, "-") : reads_stdin(&tool->in);
    if (request->given.is_static && (request->control || request->checkpoint || request->resume))
        return fem_fail(
            err, FEM_USAGE,
            "--static takes no steps in time, so leave out --control, --checkpoint and --resume");
    if (request->load_steps && !request->given.is_static)
        return fem_fail(err, FEM_USAGE, "--load-steps needs --static");
    if (request->given.is_static && request->blasts.count > 0)
        return fem_fail(err, FEM_USAGE, "--static takes no steps in time, so leave out --blast");
    if (is_path(request->control, "-") && scene_on_stdin)
        return fem_fail(err, FEM_USAGE,
                        "--control - takes standard input, so name the scene's file");
    if (request->given.penalty && !request->settings.penalty.on && !request->resume)
        return fem_fail(err, FEM_USAGE, "--penalty needs --contact penalty");
    if (request->settings.penalty.on && !request->given.floor && !request->resume)
        return fem_fail(err, FEM_USAGE, "--contact penalty is a kind of floor, so give --floor Y");
    if (request->checkpoint_every && !request->checkpoint)
        return fem_fail(err, FEM_USAGE, "--checkpoint-every needs --checkpoint FILE");
    if (is_path(request->checkpoint, "-") || is_path(request->checkpoint, "") ||
        fem_output_touches(tool->output_path, request->checkpoint))
        return fem_fail(err, FEM_USAGE, "--checkpoint needs a file apart from the recording");
    if (fem_output_touches(tool->output_path, request->resume))
        return fem_fail(err, FEM_USAGE,
                        "the recording would replace the checkpoint %s: write to another name",
                        request->resume);
    return FEM_OK;
}

/* Refuses methods that do not go together. `exact_steps`: --substeps is the user's own. */
static fem_status combine(fem_request *request, bool exact_steps, fem_error *err)
{
    sim_settings *settings = &request->settings;
    const sim_integrator *integrator = settings->integrator;
    const sim_explicit_method *explicit_method = integrator->explicit_method;
    settings->forced_step = exact_steps && explicit_method && !explicit_method->adaptive;
    if (integrator->solve && request->given.is_static)
        return fem_fail(err, FEM_USAGE,
                        "--static takes no steps in time, so leave out --integrator");
    if (settings->iterations > 0 && request->given.is_static)
        return fem_fail(err, FEM_USAGE, "--static must converge, so leave out --iterations");
    if (integrator->solve && !explicit_method && settings->solver->needs_tets)
        return fem_fail(err, FEM_USAGE,
                        "--integrator %s takes one linear solve, which leaves --solver %s nothing "
                        "to do: use backward-euler",
                        integrator->name, settings->solver->name);
    if (explicit_method && (request->given.solver || request->given.iterations))
        return fem_fail(err, FEM_USAGE,
                        "--integrator %s is explicit and solves nothing, so leave out --solver and "
                        "--iterations",
                        integrator->name);
    return FEM_OK;
}

static fem_status complete(fem_request *request, fem_error *err)
{
    const fem_given *given = &request->given;
    sim_settings *settings = &request->settings;
    if (given->is_static)
        request->frames = FEM_MAX(request->load_steps, 1);
    else if (request->control && !given->frames)
        request->frames = SIZE_MAX;
    if (settings->penalty.on && !given->friction)
        settings->floor_friction = PENALTY_FRICTION;
    settings->has_floor = given->floor;
    if (!given->tolerance)
        settings->tolerance = given->is_static ? SIM_STATIC_TOLERANCE : SIM_DEFAULT_TOLERANCE;

    /* A second stage would extrapolate what an unfinished solve has left. */
    if (given->iterations && settings->solver->needs_tets && !given->integrator)
        settings->integrator = &SIM_INTEGRATORS[SIM_BACKWARD_EULER];
    return request->resume ? FEM_OK : combine(request, given->substeps, err);
}

fem_status fem_request_parse(fem_request *request, fem_tool *tool, int argc, char **argv)
{
    *request = (fem_request){sim_default_settings(), .fps = 60, .frames = 120};
    sim_settings *settings = &request->settings;
    fem_given *given = &request->given;
    const fem_option options[] = {
        {"frames", "N", "frames to simulate after frame 0 [120]", fem_option_count,
         .target = &request->frames, .given = &given->frames},
        {"fps", "F", "frames a second [60]", fem_option_real, .target = &request->fps, .low = 1e-3,
         .high = 1e9, .given = &given->fps},
        {"gravity", "x,y,z", "in m/s^2 [0,-9.81,0]", fem_option_vector,
         .target = &settings->gravity, .low = -1e9, .high = 1e9, .given = &given->gravity},
        {"floor", "Y", "a floor at this height [none]", fem_option_real, .target = &settings->floor,
         .low = -1e9, .high = 1e9, .given = &given->floor},
        {"friction", "MU", "the floor's friction [0.5]", fem_option_real,
         .target = &settings->floor_friction, .high = 1e3, .given = &given->friction},
        {"contact", "NAME", "with the floor: [impulse], or penalty springs", parse_contact,
         .target = &settings->penalty, .given = &given->contact},
        {"penalty", "KEY=VALUE", "their threshold [0.001], length [0.0001] or spring",
         parse_penalty, .target = &settings->penalty, .given = &given->penalty},
        {"wind", "x,y,z[,GUSTS]", "air for shells and cloth, in m/s [none]", parse_wind,
         .target = &settings->wind},
        {"blast", "x,y,z,JOULES,TIME", "an explosion; it may be repeated", parse_blast,
         .target = &request->blasts},
        {"static", NULL, NULL, fem_option_flag, .target = &given->is_static},
        {"load-steps", "N", "find the equilibrium, at N equal shares of the load [1]",
         fem_option_count, .target = &request->load_steps, .low = 1, .high = 1e6},
        {"solver", "NAME", "[lbfgs] local local-symmetric newton xpbd", parse_solver,
         .target = &settings->solver, .given = &given->solver},
        {"integrator", "NAME",
         "[sdirk2] backward-euler baraff-witkin euler symplectic verlet adaptive", parse_integrator,
         .target = &settings->integrator, .given = &given->integrator},
        {"substeps", "N", "steps in each frame [1, or a stable number]", fem_option_count,
         .target = &settings->substeps, .low = 1, .high = 1e6, .given = &given->substeps},
        {"tolerance", "T", "relative error of a solve [0.025; 1e-5 with --static]", fem_option_real,
         .target = &settings->tolerance, .low = 1e-12, .high = 1, .given = &given->tolerance},
        {"iterations", "N", "of each solve, whatever its error [as needed]", fem_option_count,
         .target = &settings->iterations, .low = 1, .high = 1e9, .given = &given->iterations},
        {"fragments", "HOW", "rigid when calm, as a box too, or deformable [rigid]",
         parse_fragments, .target = &settings->fragments, .given = &given->fragments},
        {"no-sleep", NULL, "keep stepping bodies that have come to rest", fem_option_flag,
         .target = &settings->no_sleep},
        {"control", "FILE", "step, grab and throw as the lines of FILE say", fem_option_text,
         .target = &request->control, .unrecorded = true},
        {"checkpoint", "FILE", "save the state, now and then and at the end", fem_option_text,
         .target = &request->checkpoint, .unrecorded = true},
        {"checkpoint-every", "N", "frames between those [a few seconds' work]", fem_option_count,
         .target = &request->checkpoint_every, .low = 1, .high = 1e15, .unrecorded = true},
        {"resume", "FILE", "go on from a checkpoint, for --frames more", fem_option_text,
         .target = &request->resume, .unrecorded = true},
        {"threads", "N", "the result does not depend on it [one per core]", fem_option_count,
         .target = &request->threads, .low = 1, .high = FEM_MAX_THREADS, .unrecorded = true},
        {"stats", NULL, "print the time of each stage on stderr", fem_option_flag,
         .target = &request->stats, .unrecorded = true},
        {0}};
    tool->options = options;
    fem_status status = fem_tool_start(tool, argc, argv);
    tool->options = NULL;
    FEM_TRY(status);
    FEM_TRY(check(request, tool));
    if (given->friction && !given->floor && !request->resume)
        fem_tool_note(tool,
                      "--friction does nothing without --floor: a body's own is set by femplace");
    if (given->frames && given->is_static)
        fem_tool_note(tool,
                      "--frames does nothing with --static: --load-steps sets how many there are");
    return complete(request, &tool->err);
}

fem_status fem_request_inherit(fem_request *request, const sim_settings *saved, double fps,
                               fem_error *err)
{
    const fem_given *given = &request->given;
    const sim_settings asked = request->settings;
    const struct {
        const char *name;
        bool differs;
    } world[] = {
        {"fps", given->fps && request->fps != fps},
        {"gravity", given->gravity && fem_distance(asked.gravity, saved->gravity) > 0},
        {"floor", given->floor && (!saved->has_floor || asked.floor != saved->floor)},
        {"contact", given->contact && asked.penalty.on != saved->penalty.on},
        {"penalty", given->penalty && !same_penalty(&asked.penalty, &saved->penalty)},
        {"wind", asked.wind.on && (!saved->wind.on || asked.wind.gusts != saved->wind.gusts ||
                                   fem_distance(asked.wind.velocity, saved->wind.velocity) > 0)},
        {"friction", given->friction && asked.floor_friction != saved->floor_friction}};
    for (size_t i = 0; i < FEM_COUNT(world); i++)
        if (world[i].differs)
            return fem_fail(err, FEM_USAGE, "--%s is not that of the checkpoint: leave it out",
                            world[i].name);
    sim_settings *settings = &request->settings;
    *settings = *saved;
    request->fps = fps;
    settings->no_sleep |= asked.no_sleep;
    settings->fragments = given->fragments ? asked.fragments : saved->fragments;
    settings->solver = given->solver ? asked.solver : saved->solver;
    settings->integrator = given->integrator ? asked.integrator : saved->integrator;
    settings->substeps = given->substeps ? asked.substeps : saved->substeps;
    settings->tolerance = given->tolerance ? asked.tolerance : saved->tolerance;
    settings->iterations = given->iterations ? asked.iterations : saved->iterations;
    return combine(request, given->substeps || saved->forced_step, err);
}
