#include "prepare.h"

#include "assemble.h"
#include "body/cover.h"
#include "body/lattice.h"
#include "cloth.h"
#include "shell.h"
#include "vibration.h"

/* Stiffness damping also resists the turning of a shell's parts, and for longer the slower it is
 * tuned. So it is tuned to no slower a vibration than this [rad/s]. */
static const double SLOWEST_SHELL = 25;

/* Rayleigh damping a M + b K gives a vibration of frequency w the ratio (a / w + b w) / 2. Sharing
 * it evenly puts the least damping at the slowest vibration. */
static void set_damping(fem_matter *matter, double ratio, const settings *wanted)
{
    matter->mass_damping = wanted->has_rayleigh ? wanted->rayleigh[0] : ratio * matter->frequency;
    matter->stiffness_damping =
        wanted->has_rayleigh ? wanted->rayleigh[1] : ratio / matter->frequency;
}

/* Reading the parts back finds numbers that have overflowed, or vanished. */
static fem_status check_result(const fem_body *body, fem_error *err)
{
    fem_matter matter;
    fem_stiffness stiffness;
    if (fem_body_get(body, &fem_matter_part, &matter, err) != FEM_OK ||
        fem_body_get(body, &fem_stiffness_part, &stiffness, err) != FEM_OK)
        return fem_fail(err, FEM_NUMERICAL,
                        "its mass or stiffness is beyond double precision: check that its size is "
                        "in metres");
    return FEM_OK;
}

fem_status prepare_solid(fem_body *body, const settings *wanted, fem_error *err)
{
    fem_mesh mesh;
    FEM_TRY(fem_body_get(body, &fem_mesh_part, &mesh, err));
    fem_pool pool = {0};
    fem_matter matter = {.model = wanted->model};
    double usual = 0;
    fem_status status = recipe_apply(&matter, &usual, &wanted->materials, &mesh, &pool, err);
    if (status == FEM_OK)
        status = model_apply(&matter, &wanted->options, &wanted->materials, &mesh, &pool, err);
    if (status == FEM_OK) {
        fem_stiffness stiffness = assemble(&matter, &mesh, &pool);
        matter.frequency = fem_matter_is(&matter, "influence")
                               ? tethered_vibration(&stiffness)
                               : slowest_vibration(&stiffness, &mesh);
        set_damping(&matter, wanted->has_damping ? wanted->damping : usual, wanted);
        fem_body_put(body, &fem_matter_part, &matter);
        fem_body_put(body, &fem_stiffness_part, &stiffness);
        status = check_result(body, err);
    }
    fem_pool_free(&pool);
    if (status != FEM_OK)
        return fem_fail_within(err, status, "body '%s'", body->name);
    fem_lattice_put(body, &mesh);
    fem_cover_put(body, &mesh);
    return FEM_OK;
}

static fem_status tune_shell(fem_matter *matter, double ratio, const fem_mesh *mesh,
                             const settings *wanted, fem_error *err)
{
    if (fem_matter_is_fabric(matter))
        damp_fabric(matter, ratio, mesh, wanted);
    else
        matter->frequency = shell_vibration(matter, mesh);
    if (!(matter->frequency > 0 && isfinite(matter->frequency)))
        return fem_fail(err, FEM_NUMERICAL,
                        "its mass or stiffness is out of range: check that its size and thickness "
                        "are in metres");
    if (fem_matter_is_fabric(matter))
        return FEM_OK;
    set_damping(matter, ratio, wanted);
    if (!wanted->has_rayleigh && matter->frequency < SLOWEST_SHELL) {
        matter->stiffness_damping = ratio / SLOWEST_SHELL;
        matter->mass_damping *= 2 - matter->frequency / SLOWEST_SHELL;
    }
    return FEM_OK;
}

static fem_status plates_apply(fem_matter *matter, double *damping, const settings *wanted,
                               const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    FEM_TRY(recipe_apply(matter, damping, &wanted->materials, mesh, pool, err));
    FEM_TRY(model_apply(matter, &wanted->options, &wanted->materials, mesh, pool, err));
    if (!fem_matter_is(matter, "linear"))
        matter->model = "corotated";
    return FEM_OK;
}

fem_status prepare_shell(fem_body *body, const settings *wanted, fem_error *err)
{
    fem_mesh mesh;
    FEM_TRY(fem_body_get(body, &fem_mesh_part, &mesh, err));
    fem_pool pool = {0};
    fem_matter matter = {.model = wanted->model};
    double usual = 0;
    fem_status status = (wants_cloth(wanted) ? cloth_apply : plates_apply)(&matter, &usual, wanted,
                                                                           &mesh, &pool, err);
    if (status == FEM_OK)
        status =
            tune_shell(&matter, wanted->has_damping ? wanted->damping : usual, &mesh, wanted, err);
    if (status == FEM_OK)
        fem_body_put(body, &fem_matter_part, &matter);
    fem_pool_free(&pool);
    return status == FEM_OK ? status : fem_fail_within(err, status, "body '%s'", body->name);
}
