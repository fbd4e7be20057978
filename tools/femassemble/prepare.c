#include "prepare.h"

#include "appearance.h"
#include "body/collision_mesh.h"
#include "body/placement.h"
#include "body/quadratic.h"
#include "frequency.h"
#include "geometry/triangles.h"
#include "mechanics/assembly.h"
#include "mechanics/coarse_grid.h"
#include "mechanics/colouring.h"
#include "mechanics/mode.h"

/* Stiffness damping also resists the rotation of a shell's parts, the more so the lower the
 * frequency that it is tuned to. That frequency is at least this [rad/s]. */
static const double MIN_SHELL_FREQUENCY = 25;

/* A mesh of a size that the user chose becomes quadratic if its mean thickness 2 V / A is under
 * THIN cells, or if linear tets would make its bulk stiffer by LINEAR_ERROR; but not above this
 * number of tets, which is far greater if its waves are so fast that it hardly deforms [m/s]. From
 * TOO_STIFF on, the user is told, or from twice that if the size was not theirs to choose. */
static const double THIN = 0.6, LINEAR_ERROR = 1, TOO_STIFF = 0.15;
static const double HARD_WAVE_SPEED = 1000;
enum { MOST_SOFT_TETS = 300, MOST_HARD_TETS = 12000 };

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

/* Decoding the materials again detects overflow and underflow. */
static fem_status store_result(fem_body *body, const fem_materials *materials,
                               const fem_stiffness *stiffness, fem_error *err)
{
    fem_materials stored;
    fem_body_put(body, &fem_materials_chunk, materials);
    if (fem_body_get(body, &fem_materials_chunk, &stored, err) != FEM_OK ||
        !fem_stiffness_put(body, stiffness))
        return fem_fail(err, FEM_NUMERICAL,
                        "its mass or stiffness is beyond double precision: check that its size is "
                        "in metres");
    return FEM_OK;
}

/* A mesh is factored if it is small, or quadratic or thin and so has few tets for its nodes. */
static fem_free_mode find_mode(const fem_stiffness *stiffness, const fem_mesh *mesh)
{
    const double few_nodes = 4000, most_nodes = 60000, thin = 3.6, most_work = 2e10;
    double nodes = (double)mesh->node_count;
    if (nodes > most_nodes || (nodes > few_nodes && (double)mesh->tet_count > thin * nodes))
        return (fem_free_mode){0};
    return fem_lowest_mode(stiffness, mesh, most_work);
}

/* Sets the order, the frequencies and the error. Returns the error of the body's bulk, to which an
 * appendage does not count. */
static double analyse(fem_stiffness *stiffness, fem_materials *materials, uint32_t order,
                      const fem_mesh *corners, fem_pool *pool)
{
    fem_mesh mesh = order == 2 ? fem_mesh_elevate(corners, pool) : *corners;
    mesh.ballast = fem_materials_ballast(materials);
    materials->order = order;
    *stiffness = fem_assemble(materials, &mesh, pool);
    if (fem_has_model(materials, "influence")) {
        materials->frequency = tethered_frequency(stiffness);
        return 0;
    }
    fem_free_mode mode = find_mode(stiffness, &mesh);
    bool of_bulk = mode.shape && !mode.local;
    materials->frequency =
        of_bulk && order == 2 ? mode.frequency : solid_frequency(stiffness, &mesh);
    materials->lowest_frequency = mode.frequency;
    double error = 0;
    if (!fem_has_model(materials, "springs")) {
        fem_vec3 *bent = of_bulk || order == 2 ? NULL : fem_bending_shape(stiffness, &mesh);
        error = bent ? fem_stiffness_error(bent, &mesh, materials) : 0;
        materials->stiffness_error =
            mode.shape ? fem_stiffness_error(mode.shape, &mesh, materials) : error;
        free(bent);
    }
    free(mode.shape);
    return of_bulk ? materials->stiffness_error : error;
}

/* Jumps of strain understate the error of linear tets that are far too coarse. A small mesh can be
 * compared with itself as a quadratic one. */
static void compare_orders(fem_materials *materials, const fem_mesh *mesh, fem_pool *pool)
{
    const size_t few_tets = 3000;
    if (materials->order == 2 || materials->stiffness_error < 2 * TOO_STIFF ||
        mesh->tet_count > few_tets)
        return;
    fem_materials quadratic = *materials;
    fem_stiffness unused;
    analyse(&unused, &quadratic, 2, mesh, pool);
    if (quadratic.lowest_frequency > 0)
        materials->stiffness_error =
            fem_max(materials->stiffness_error,
                    pow(materials->lowest_frequency / quadratic.lowest_frequency, 2) *
                            (1 + quadratic.stiffness_error) -
                        1);
}

/* NULL if the body can have quadratic tets. */
static const char *why_linear(const fem_materials *materials, const fem_placement *place)
{
    if (!fem_has_law(materials))
        return "this model has no quadratic form: leave --order out";
    return fem_placement_suits_quadratic(place)
               ? NULL
               : "its pins and loads were placed on linear tets: run femplace after femassemble";
}

static bool is_thin(const fem_mesh *mesh, const fem_collision_mesh *surface)
{
    return 2 * fem_tets_volume(mesh) / fem_triangles_area(&FEM_TRIANGLES_OF(*surface)) <
           THIN * fem_mesh_spacing(mesh);
}

static bool is_hard(const fem_materials *materials)
{
    for (const fem_material *m = materials->table; m < materials->table + materials->count; m++)
        if (m->young < m->density * HARD_WAVE_SPEED * HARD_WAVE_SPEED)
            return false;
    return true;
}

static void note_error(fem_text *notes, const fem_body *body, const fem_materials *materials,
                       double limit)
{
    double error = materials->stiffness_error;
    if (!(error > limit))
        return;
    fem_text_add(notes, "body '%s' is ", body->name);
    if (error < 1)
        fem_text_add(notes, "about %.0f%% too stiff", 5 * rint(20 * error));
    else
        fem_text_add(notes, error < 9 ? "about %.1f times too stiff" : "over 10 times too stiff",
                     1 + error);
    fem_text_add(notes, " in its slowest vibration: %s\n",
                 materials->order == 2 ? "give mesh2tet a finer --res"
                                       : "use --order 2, or a finer mesh");
}

static fem_status prepare_solid(fem_body *body, const assemble_settings *wanted,
                                const fem_mesh *mesh, fem_text *notes, fem_pool *pool,
                                fem_error *err)
{
    fem_materials materials = {.model = wanted->model};
    fem_placement place;
    double ratio = 0;
    FEM_TRY(spec_apply(&materials, &ratio, &wanted->materials, mesh, pool, err));
    FEM_TRY(rubber_apply(&materials, &wanted->rubber, mesh, pool, err));
    FEM_TRY(model_apply(&materials, &wanted->options, &wanted->materials, mesh, pool, err));
    FEM_TRY(fem_placement_get(body, &place, err));
    fem_collision_mesh surface;
    FEM_TRY(fem_body_get(body, &fem_collision_mesh_chunk, &surface, err));
    const char *obstacle = why_linear(&materials, &place);
    if (obstacle && wanted->order == 2)
        return fem_fail(err, FEM_USAGE, "%s", obstacle);
    size_t order = obstacle ? 1 : wanted->order ? wanted->order : mesh->order;
    if (order == 0 && mesh->tet_count > (is_hard(&materials) ? MOST_HARD_TETS : MOST_SOFT_TETS))
        order = 1;
    if (order == 0 && is_thin(mesh, &surface))
        order = 2;
    fem_stiffness stiffness;
    double error = analyse(&stiffness, &materials, order == 2 ? 2 : 1, mesh, pool);
    if (order == 0 && error > LINEAR_ERROR)
        analyse(&stiffness, &materials, 2, mesh, pool);
    compare_orders(&materials, mesh, pool);
    note_error(notes, body, &materials,
               mesh->order == 2 && materials.order == 2 ? 2 * TOO_STIFF : TOO_STIFF);
    set_damping(&materials, wanted->has_damping ? wanted->damping : ratio, wanted);
    return store_result(body, &materials, &stiffness, err);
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
    FEM_TRY(rubber_apply(&materials, &wanted->rubber, mesh, pool, err));
    FEM_TRY(
        tune_shell(&materials, wanted->has_damping ? wanted->damping : ratio, mesh, wanted, err));
    fem_body_put(body, &fem_materials_chunk, &materials);
    return FEM_OK;
}

fem_status prepare_body(fem_body *body, const assemble_settings *wanted, fem_text *notes,
                        fem_error *err)
{
    fem_mesh mesh;
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    fem_pool pool = {0};
    bool shell = body->kind == FEM_SHELL;
    fem_status status = shell ? prepare_shell(body, wanted, &mesh, &pool, err)
                              : prepare_solid(body, wanted, &mesh, notes, &pool, err);
    fem_pool_free(&pool);
    if (status != FEM_OK)
        return fem_fail_within(err, status, "body '%s'", body->name);
    if (shell && (wanted->order == 2 || wanted->options.pressure == PRESSURE_AVERAGED))
        fem_text_add(notes, "body '%s' is a shell, which --order and --pressure leave as it is\n",
                     body->name);
    const char *model = shell && wants_cloth(wanted) ? "springs" : wanted->model;
    if (!fem_is_per_element(&(fem_materials){.model = model}) &&
        spec_sets(&wanted->materials, offsetof(preset, material.poisson)))
        fem_text_add(notes, "body '%s': --poisson has no effect on the model '%s'\n", body->name,
                     model);
    if (!shell) {
        fem_coarse_grid_put(body, &mesh);
        fem_colouring_put(body, &mesh);
    }
    return appearance_apply(body, &wanted->materials, err);
}
