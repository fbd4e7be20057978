#include "solvers/advice.h"

#include "solvers/stability.h"

/* Explicit steps in a frame: above the first number the user is told, and above the second refused.
 */
static const double MANY_STEPS = 5000, TOO_MANY_STEPS = 5e6;

/* In a frame, for the member at rest. */
static double stable_steps(const fem_settings *settings, const fem_member *member)
{
    double frequency = 0;
    for (size_t p = 0; p < member->pieces.count; p++) {
        fem_pool pool = {0};
        const fem_solid *solid = member->pieces.items[p]->solid;
        if (solid)
            frequency = fem_max(frequency, fem_fastest_start(solid, &pool).at_rest);
        fem_pool_free(&pool);
    }
    if (frequency == 0)
        return 0;
    double step =
        fem_stable_step(settings->integrator->marching, &member->actor->materials, frequency);
    return ceil(1 / (settings->run.fps * step));
}

static bool gains_energy(const fem_settings *settings, const fem_member *member)
{
    return settings->integrator->marching->lag > 0 && member->actor->body->kind != FEM_RIGID &&
           member->actor->materials.stiffness_damping == 0;
}

static fem_status check_explicit(fem_world *world, const fem_member *member, fem_error *err)
{
    const fem_settings *settings = &world->settings;
    const char *name = member->actor->body->name, *method = settings->integrator->name;
    double steps = stable_steps(settings, member);
    if (gains_energy(settings, member))
        fem_text_add(&world->notes,
                     "warning: body '%s' is undamped, so forward Euler gains energy at any step: "
                     "give it femassemble --damping, or use --integrator verlet\n",
                     name);
    else if (settings->forced_step && (double)settings->substeps < steps)
        fem_text_add(&world->notes,
                     "warning: body '%s' may blow up under --integrator %s with fewer than about "
                     "%.0f --substeps\n",
                     name, method, steps);
    if (settings->forced_step)
        return FEM_OK;
    if (steps > TOO_MANY_STEPS)
        return fem_fail(err, FEM_USAGE,
                        "body '%s' is too stiff or too finely meshed for --integrator %s, which "
                        "would take %.3g steps a frame: leave that option out",
                        name, method, steps);
    if (steps > MANY_STEPS)
        fem_text_add(&world->notes,
                     "body '%s' takes %.0f steps a frame under --integrator %s; the default "
                     "integrator needs one\n",
                     name, steps, method);
    return FEM_OK;
}

static fem_status check_solver(const fem_settings *settings, fem_member *member, fem_error *err)
{
    const fem_solver *solver = settings->solver;
    const fem_body_state *actor = member->actor;
    const fem_body *body = actor->body;
    if (!solver->needs_tets || !member->law)
        return FEM_OK;
    if (body->kind != FEM_SOLID)
        return fem_fail(err, FEM_USAGE,
                        "--solver %s works on tetrahedra, and body '%s' is a shell: leave that "
                        "option out",
                        solver->name, body->name);
    if (fem_has_model(&actor->materials, "springs") ||
        fem_has_model(&actor->materials, "influence"))
        return fem_fail(err, FEM_USAGE,
                        "--solver %s needs the strain energy of each tetrahedron, and the model "
                        "'%s' of body '%s' has none: leave that option out",
                        solver->name, actor->materials.model, body->name);
    for (size_t i = 0; i < actor->materials.count; i++)
        if (solver->starts_slack && settings->iterations > 0 && actor->materials.table[i].yield > 0)
            return fem_fail(
                err, FEM_USAGE,
                "--solver %s with --iterations leaves strains that body '%s' would keep "
                "as dents: leave --iterations out, or give it femassemble --yield 0",
                solver->name, body->name);
    return solver->needs_groups ? fem_body_get(body, &fem_colouring_chunk, &member->cover, err)
                                : FEM_OK;
}

fem_status fem_advice_check(fem_world *world, fem_error *err)
{
    for (size_t m = 0; m < world->member_count; m++)
        if (world->settings.integrator->marching)
            FEM_TRY(check_explicit(world, &world->members[m], err));
        else
            FEM_TRY(check_solver(&world->settings, &world->members[m], err));
    return FEM_OK;
}

fem_status fem_advice_fail(const fem_world *world, const fem_piece *piece, fem_error *err)
{
    const fem_settings *settings = &world->settings;
    const char *name = piece->member->actor->body->name;
    if (!settings->integrator->marching)
        return fem_fail(err, FEM_NUMERICAL,
                        "no solution for body '%s' at %g s, even in much shorter steps: check its "
                        "loads and material, or raise --substeps",
                        name, world->time);
    const char *remedy = "check its loads and material, or use the default integrator";
    if (gains_energy(settings, piece->member))
        remedy = "without damping it gains energy at any step, so use --integrator verlet";
    else if (settings->forced_step)
        remedy = "raise --substeps, or leave it out to have a stable step chosen";
    return fem_fail(err, FEM_NUMERICAL, "body '%s' blew up at %g s under --integrator %s: %s", name,
                    world->time, settings->integrator->name, remedy);
}

fem_status fem_advice_blow_up(const fem_world *world, const fem_piece *piece, fem_error *err)
{
    if (world->settings.integrator->marching)
        return fem_advice_fail(world, piece, err);
    return fem_fail(err, FEM_NUMERICAL,
                    "body '%s' blew up at %g s, with far more energy than the scene was given: "
                    "raise --substeps",
                    piece->member->actor->body->name, world->time);
}
