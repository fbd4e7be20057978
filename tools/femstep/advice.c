#include "advice.h"

#include "body/stiffness.h"

/* Explicit steps in a frame: above the first number the user is told, and above the second refused.
 */
static const double MANY_STEPS = 5000, TOO_MANY_STEPS = 5e6;

static bool gains_energy(const fem_simulation *simulation, sim_body_id body)
{
    const fem_asset *asset = sim_body_read(simulation->world, body).asset;
    return simulation->settings.integrator->explicit_method->lag > 0 && asset->kind != FEM_RIGID &&
           asset->materials.stiffness_damping == 0;
}

static fem_status check_explicit(fem_simulation *simulation, sim_body_id body, fem_error *err)
{
    const sim_settings *settings = &simulation->settings;
    const char *name = fem_simulation_name(simulation, body), *method = settings->integrator->name;
    double steps =
        ceil(1 / (simulation->run.fps * sim_body_critical_step(simulation->world, body)));
    if (gains_energy(simulation, body))
        fem_text_add(&simulation->notes,
                     "warning: body '%s' is undamped, so forward Euler gains energy at any step: "
                     "give it femassemble --damping, or use --integrator verlet\n",
                     name);
    else if (settings->forced_step && (double)settings->substeps < steps)
        fem_text_add(&simulation->notes,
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
        fem_text_add(&simulation->notes,
                     "body '%s' takes %.0f steps a frame under --integrator %s; the default "
                     "integrator needs one\n",
                     name, steps, method);
    return FEM_OK;
}

static bool needs_linear(const sim_settings *settings)
{
    return settings->solver->needs_tets || settings->integrator->solve;
}

void fem_advice_lower_order(fem_scene *scene, const sim_settings *settings, fem_text *notes)
{
    for (size_t b = 0; b < scene->bodies.count && needs_linear(settings); b++) {
        fem_body *body = &scene->bodies.items[b];
        fem_materials materials;
        fem_error reported_later;
        if (fem_body_get(body, &fem_materials_chunk, &materials, &reported_later) != FEM_OK ||
            materials.order != 2)
            continue;
        materials.order = 1;
        materials.lowest_frequency = materials.stiffness_error = 0;
        fem_body_put(body, &fem_materials_chunk, &materials);
        fem_body_drop(body, &fem_stiffness_chunk);
        fem_text_add(
            notes,
            "body '%s' runs on linear tets, as this method has no others, and is too stiff: "
            "give mesh2tet a finer --res, and femassemble --order 1\n",
            body->name);
    }
}

fem_status fem_advice_check_asset(const fem_asset *asset, const char *name,
                                  const sim_settings *settings, fem_error *err)
{
    const sim_solver *solver = settings->solver;
    if (fem_has_model(&asset->materials, "influence") && asset->cracks.face_count > 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' is tethered by the model 'influence', and cannot break: leave "
                        "crackmark out, or choose another model",
                        name);
    if (asset->materials.order == 2 && needs_linear(settings))
        return fem_fail(
            err, FEM_USAGE,
            "body '%s' has quadratic tets, which the methods kept for comparison cannot "
            "go on with: leave --solver and --integrator out",
            name);
    if (!solver->needs_tets || settings->integrator->explicit_method)
        return FEM_OK;
    if (asset->kind != FEM_SOLID)
        return fem_fail(err, FEM_USAGE,
                        "--solver %s works on tetrahedra, and body '%s' is a shell: leave that "
                        "option out",
                        solver->name, name);
    if (!fem_has_law(&asset->materials))
        return fem_fail(err, FEM_USAGE,
                        "--solver %s needs the strain energy of each tetrahedron, and the model "
                        "'%s' of body '%s' has none: leave that option out",
                        solver->name, asset->materials.model, name);
    for (size_t i = 0; i < asset->materials.count; i++)
        if (solver->starts_slack && settings->iterations > 0 && asset->materials.table[i].yield > 0)
            return fem_fail(
                err, FEM_USAGE,
                "--solver %s with --iterations leaves strains that body '%s' would keep "
                "as dents: leave --iterations out, or give it femassemble --yield 0",
                solver->name, name);
    return FEM_OK;
}

fem_status fem_advice_check_world(fem_simulation *simulation, fem_error *err)
{
    for (sim_body_id b = 0; b < simulation->body_count; b++) {
        const fem_asset *asset = sim_body_read(simulation->world, b).asset;
        const char *name = fem_simulation_name(simulation, b);
        if (simulation->settings.integrator->explicit_method)
            FEM_TRY(check_explicit(simulation, b, err));
        if (asset->cracks.face_count + asset->tears.face_count > 0 && simulation->run.is_static)
            fem_text_add(&simulation->notes,
                         "body '%s' has cracks, but nothing breaks with --static\n", name);
        else if (sim_body_lacks_strength(simulation->world, b))
            fem_text_add(&simulation->notes,
                         "body '%s' has cracks that will never open, as its material has no "
                         "strength: give --strength to femassemble or to crackmark\n",
                         name);
    }
    return FEM_OK;
}

fem_status fem_advice_explain(const fem_simulation *simulation, sim_result result, fem_error *err)
{
    const sim_settings *settings = &simulation->settings;
    const char *name = fem_simulation_name(simulation, result.body);
    if (result.status == SIM_BAD_SPLIT)
        return fem_fail(err, FEM_BAD_INPUT, "the pieces of a split do not fit its elements");
    if (result.status == SIM_NO_EQUILIBRIUM)
        return fem_fail(
            err, FEM_NUMERICAL,
            "no equilibrium: body '%s' keeps moving. Hold it with femplace --pin, or stand "
            "it on a --floor",
            name);
    if (!settings->integrator->explicit_method && result.status == SIM_BLOW_UP)
        return fem_fail(err, FEM_NUMERICAL,
                        "body '%s' blew up at %g s, with far more energy than the scene was given: "
                        "raise --substeps",
                        name, result.time);
    if (!settings->integrator->explicit_method)
        return fem_fail(err, FEM_NUMERICAL,
                        "no solution for body '%s' at %g s, even in much shorter steps: check its "
                        "loads and material, or raise --substeps",
                        name, result.time);
    const char *remedy = "check its loads and material, or use the default integrator";
    if (gains_energy(simulation, result.body))
        remedy = "without damping it gains energy at any step, so use --integrator verlet";
    else if (settings->forced_step)
        remedy = "raise --substeps, or leave it out to have a stable step chosen";
    return fem_fail(err, FEM_NUMERICAL, "body '%s' blew up at %g s under --integrator %s: %s", name,
                    result.time, settings->integrator->name, remedy);
}
