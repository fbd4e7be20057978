#include "prepare.h"

#include "assemble.h"
#include "cloth.h"
#include "mechanics/coarse_grid.h"
#include "mechanics/colouring.h"
#include "shell.h"
#include "vibration.h"

/* Stiffness damping also resists the turning of a shell's parts, and for longer the slower it is
 * tuned. So it is tuned to no slower a vibration than this [rad/s]. */
static const double SLOWEST_SHELL = 25;

/* Rayleigh damping a M + b K gives a vibration of frequency w the ratio (a / w + b w) / 2. Sharing
 * it evenly puts the least damping at the slowest vibration. */
static void set_damping(fem_materials *materials, double ratio, const settings *wanted)
{
    materials->mass_damping =
        wanted->has_rayleigh ? wanted->rayleigh[0] : ratio * materials->frequency;
    materials->stiffness_damping =
        wanted->has_rayleigh ? wanted->rayleigh[1] : ratio / materials->frequency;
}

/* Reading the parts back finds numbers that have overflowed, or vanished. */
static fem_status check_result(const fem_body *body, fem_error *err)
{
    fem_materials materials;
    fem_stiffness stiffness;
    if (fem_body_get(body, &fem_materials_chunk, &materials, err) != FEM_OK ||
        fem_body_get(body, &fem_stiffness_chunk, &stiffness, err) != FEM_OK)
        return fem_fail(err, FEM_NUMERICAL,
                        "its mass or stiffness is beyond double precision: check that its size is "
                        "in metres");
    return FEM_OK;
}

fem_status prepare_solid(fem_body *body, const settings *wanted, fem_error *err)
{
    fem_mesh mesh;
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    fem_pool pool = {0};
    fem_materials materials = {.model = wanted->model};
    double usual = 0;
    fem_status status = recipe_apply(&materials, &usual, &wanted->materials, &mesh, &pool, err);
    if (status == FEM_OK)
        status = model_apply(&materials, &wanted->options, &wanted->materials, &mesh, &pool, err);
    if (status == FEM_OK) {
        fem_stiffness stiffness = assemble(&materials, &mesh, &pool);
        materials.frequency = fem_has_model(&materials, "influence")
                                  ? tethered_vibration(&stiffness)
                                  : slowest_vibration(&stiffness, &mesh);
        set_damping(&materials, wanted->has_damping ? wanted->damping : usual, wanted);
        fem_body_put(body, &fem_materials_chunk, &materials);
        fem_body_put(body, &fem_stiffness_chunk, &stiffness);
        status = check_result(body, err);
    }
    fem_pool_free(&pool);
    if (status != FEM_OK)
        return fem_fail_within(err, status, "body '%s'", body->name);
    fem_coarse_grid_put(body, &mesh);
    fem_colouring_put(body, &mesh);
    return FEM_OK;
}

static fem_status tune_shell(fem_materials *materials, double ratio, const fem_mesh *mesh,
                             const settings *wanted, fem_error *err)
{
    if (fem_is_woven(materials))
        damp_fabric(materials, ratio, mesh, wanted);
    else
        materials->frequency = shell_vibration(materials, mesh);
    if (!(materials->frequency > 0 && isfinite(materials->frequency)))
        return fem_fail(err, FEM_NUMERICAL,
                        "its mass or stiffness is out of range: check that its size and thickness "
                        "are in metres");
    if (fem_is_woven(materials))
        return FEM_OK;
    set_damping(materials, ratio, wanted);
    if (!wanted->has_rayleigh && materials->frequency < SLOWEST_SHELL) {
        materials->stiffness_damping = ratio / SLOWEST_SHELL;
        materials->mass_damping *= 2 - materials->frequency / SLOWEST_SHELL;
    }
    return FEM_OK;
}

static fem_status plates_apply(fem_materials *materials, double *damping, const settings *wanted,
                               const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    FEM_TRY(recipe_apply(materials, damping, &wanted->materials, mesh, pool, err));
    FEM_TRY(model_apply(materials, &wanted->options, &wanted->materials, mesh, pool, err));
    if (!fem_has_model(materials, "linear"))
        materials->model = "corotated";
    return FEM_OK;
}

fem_status prepare_shell(fem_body *body, const settings *wanted, fem_error *err)
{
    fem_mesh mesh;
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    fem_pool pool = {0};
    fem_materials materials = {.model = wanted->model};
    double usual = 0;
    fem_status status = (wants_cloth(wanted) ? cloth_apply : plates_apply)(
        &materials, &usual, wanted, &mesh, &pool, err);
    if (status == FEM_OK)
        status = tune_shell(&materials, wanted->has_damping ? wanted->damping : usual, &mesh,
                            wanted, err);
    if (status == FEM_OK)
        fem_body_put(body, &fem_materials_chunk, &materials);
    fem_pool_free(&pool);
    return status == FEM_OK ? status : fem_fail_within(err, status, "body '%s'", body->name);
}
