#include "prepare.h"

#include "body/shell.h"

#include <string.h>

/* Poisson's ratio of a plane spring lattice, whatever its stiffness. */
static const double POISSON = 1.0 / 3;

/* A fabric's lowest mode in its plane has this share of the damping ratio. */
static const double THREAD_SHARE = 0.2;

/* Lowest frequency of a free square plate: w = 13.5 sqrt(D / (mass area)) [rad/s]. */
static const double PLATE_FREQUENCY = 13.5;

bool wants_cloth(const assemble_settings *wanted)
{
    return wanted->has_model ? strcmp(wanted->model, "springs") == 0
                             : spec_fabric(&wanted->materials) != NULL;
}

static fem_status check_options(const model_options *given, const fem_mesh *mesh, fem_error *err)
{
    if (given->layers == 2 && !mesh->inner)
        return fem_fail(err, FEM_BAD_INPUT,
                        "two layers need an inner wall: make one with mesh2shell --extrude");
    if (given->neighbours == 1)
        return fem_fail(err, FEM_USAGE,
                        "a shell's springs always reach two edges away: leave --neighbours out");
    if (given->layers == 2 && given->bending > 0)
        return fem_fail(err, FEM_USAGE,
                        "two layers bend as their thickness says: leave --bending out");
    return FEM_OK;
}

static void set_cloth_terms(fem_materials *materials, const fabric_terms *fabric,
                            const model_options *given)
{
    fabric_terms usual = fabric ? *fabric : (fabric_terms){0};
    materials->layers = (uint32_t)FEM_MAX(given->layers, 1);
    materials->shear = given->has_shear ? given->shear : usual.shear;
    materials->bending = given->bending > 0 ? given->bending : usual.bending;
    materials->stretch_limit = given->has_limit ? given->stretch_limit : usual.stretch_limit;
    for (size_t m = 0; m < materials->count; m++)
        materials->table[m].poisson = POISSON;
}

/* Damping is not tuned to the bending frequency, which is so low that all motion would creep. */
void damp_fabric(fem_materials *materials, double ratio, const fem_mesh *mesh,
                 const assemble_settings *wanted)
{
    double area = 0, mass = 0, stiffness = 0;
    for (size_t f = 0; f < mesh->face_count; f++) {
        area += fem_length(fem_face_area(mesh->nodes, mesh->faces[f]));
        mass += fem_face_volume(mesh, f) * fem_element_material(materials, f)->density;
        stiffness += fem_face_volume(mesh, f) * fem_element_material(materials, f)->young;
    }
    materials->frequency = PLATE_FREQUENCY * sqrt(materials->bending / (mass * area));
    materials->in_air = !wanted->options.has_drag;
    if (wanted->has_rayleigh) {
        materials->mass_damping = wanted->rayleigh[0];
        materials->stiffness_damping = wanted->rayleigh[1];
        return;
    }
    materials->stiffness_damping =
        THREAD_SHARE * ratio / (FEM_PI * sqrt(stiffness / (mass * area)));
}

fem_status cloth_apply(fem_materials *materials, double *damping, const assemble_settings *wanted,
                       const fem_mesh *mesh, fem_pool *pool, fem_error *err)
{
    const material_spec *list = &wanted->materials;
    const preset *base = mesh->inner ? &SOFT : &CLOTH;
    materials->model = "springs";
    FEM_TRY(check_options(&wanted->options, mesh, err));
    FEM_TRY(spec_apply_on(materials, damping, list, base, mesh, pool, err));
    FEM_TRY(model_apply(materials, &wanted->options, list, mesh, pool, err));
    const fabric_terms *fabric = spec_fabric(list);
    set_cloth_terms(materials, fabric || spec_has_base(list) ? fabric : base->fabric,
                    &wanted->options);
    return FEM_OK;
}
