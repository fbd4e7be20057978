#include "prepare.h"

#include "appearance.h"
#include "assemble.h"
#include "frequency.h"
#include "mechanics/coarse_grid.h"
#include "mechanics/colouring.h"

/* Stiffness damping also resists the rotation of a shell's parts, the more so the lower the
 * frequency that it is tuned to. That frequency is at least this [rad/s]. */
static const double MIN_SHELL_FREQUENCY = 25;

/* Rayleigh damping a M + b K has the ratio z = (a / w + b w) / 2 at the frequency w. With a = z w0
 * and b = z / w0, it is least at the lowest frequency w0. */
static void set_damping(fem_materials *materials, double ratio, const assemble_settings *wanted)
{
    materials->mass_damping =
        wanted->has_rayleigh ? wanted->rayleigh[0] : ratio * materials->frequency;
    materials->stiffness_damping =
        wanted->has_rayleigh ? wanted->rayleigh[1] : ratio / materials->frequency;
    if (wanted->has_rayleigh || wanted->has_damping)
        materials->impact_loss = 0;
}

/* Decoding the chunks again detects overflow and underflow. */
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

static fem_status prepare_solid(fem_body *body, const assemble_settings *wanted,
                                const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    fem_materials materials = {.model = wanted->model};
    double ratio = 0;
    FEM_TRY(spec_apply(&materials, &ratio, &wanted->materials, mesh, pool, err));
    FEM_TRY(model_apply(&materials, &wanted->options, &wanted->materials, mesh, pool, err));
    fem_stiffness stiffness = assemble(&materials, mesh, pool);
    materials.frequency = fem_has_model(&materials, "influence")
                              ? tethered_frequency(&stiffness)
                              : solid_frequency(&stiffness, mesh);
    set_damping(&materials, wanted->has_damping ? wanted->damping : ratio, wanted);
    fem_body_put(body, &fem_materials_chunk, &materials);
    fem_body_put(body, &fem_stiffness_chunk, &stiffness);
    return check_result(body, err);
}

static fem_status tune_shell(fem_materials *materials, double ratio, const fem_mesh *mesh,
                             const assemble_settings *wanted, fem_error *err)
{
    if (fem_is_woven(materials))
        damp_fabric(materials, ratio, mesh, wanted);
    else
        materials->frequency = shell_frequency(materials, mesh);
    if (!(materials->frequency > 0 && isfinite(materials->frequency)))
        return fem_fail(err, FEM_NUMERICAL,
                        "its mass or stiffness is out of range: check that its size and thickness "
                        "are in metres");
    if (fem_is_woven(materials))
        return FEM_OK;
    set_damping(materials, ratio, wanted);
    if (!wanted->has_rayleigh && materials->frequency < MIN_SHELL_FREQUENCY) {
        materials->stiffness_damping = ratio / MIN_SHELL_FREQUENCY;
        materials->mass_damping *= 2 - materials->frequency / MIN_SHELL_FREQUENCY;
    }
    return FEM_OK;
}

static fem_status plates_apply(fem_materials *materials, double *damping,
                               const assemble_settings *wanted, const fem_mesh *mesh,
                               fem_pool *pool, fem_error *err)
{
    FEM_TRY(spec_apply(materials, damping, &wanted->materials, mesh, pool, err));
    FEM_TRY(model_apply(materials, &wanted->options, &wanted->materials, mesh, pool, err));
    if (!fem_has_model(materials, "linear"))
        materials->model = "corotated";
    return FEM_OK;
}

static fem_status prepare_shell(fem_body *body, const assemble_settings *wanted,
                                const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    fem_materials materials = {.model = wanted->model};
    double ratio = 0;
    FEM_TRY((wants_cloth(wanted) ? cloth_apply : plates_apply)(&materials, &ratio, wanted, mesh,
                                                               pool, err));
    FEM_TRY(
        tune_shell(&materials, wanted->has_damping ? wanted->damping : ratio, mesh, wanted, err));
    fem_body_put(body, &fem_materials_chunk, &materials);
    return FEM_OK;
}

fem_status prepare_body(fem_body *body, const assemble_settings *wanted, fem_error *err)
{
    fem_mesh mesh;
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    fem_pool pool = {0};
    bool shell = body->kind == FEM_SHELL;
    fem_status status = (shell ? prepare_shell : prepare_solid)(body, wanted, &mesh, &pool, err);
    fem_pool_free(&pool);
    if (status != FEM_OK)
        return fem_fail_within(err, status, "body '%s'", body->name);
    if (!shell) {
        fem_coarse_grid_put(body, &mesh);
        fem_colouring_put(body, &mesh);
    }
    return appearance_apply(body, &wanted->materials, err);
}
