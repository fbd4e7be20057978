#include "body/matter.h"

#include "body/shell.h"

#include <string.h>

fem_status fem_material_check(const fem_material *material, fem_error *err)
{
    /* The outer limits leave single precision room for the products of the force kernel. */
    const struct {
        const char *name;
        double value, low, high;
    } ranges[] = {
        {"Young's modulus", material->young, 1e-3, 1e15},
        {"Poisson's ratio", material->poisson, -0.999, 0.49999},
        {"density", material->density, 1e-3, 1e9},
        {"yield stress", material->yield, 0, 1e15},
        {"hardening", material->hardening, 0, 1e15},
        {"creep rate", material->creep, 0, 1e9},
        {"tear strain", material->tear_strain, 0, 1e3},
        {"strength", material->strength, 0, 1e15},
    };
    for (size_t i = 0; i < FEM_COUNT(ranges); i++)
        if (!(ranges[i].value >= ranges[i].low && ranges[i].value <= ranges[i].high))
            return fem_fail(err, FEM_BAD_INPUT, "impossible material: %s is %g, expected %g to %g",
                            ranges[i].name, ranges[i].value, ranges[i].low, ranges[i].high);
    return FEM_OK;
}

bool fem_matter_is(const fem_matter *matter, const char *model)
{
    return matter->model && strcmp(matter->model, model) == 0;
}

bool fem_matter_is_fabric(const fem_matter *matter)
{
    return fem_matter_is(matter, "springs") && matter->layers < 2 && matter->shear > 0 &&
           matter->bending > 0;
}

bool fem_matter_is_plain(const fem_matter *matter)
{
    return !matter->pressure_cells && !fem_matter_is(matter, "springs") &&
           !fem_matter_is(matter, "influence");
}

static double tet_mass(const fem_matter *matter, const fem_mesh *mesh, size_t tet)
{
    return fem_matter_of(matter, tet)->density * fem_mesh_fill(mesh, tet) *
           fem_tet_volume(mesh->nodes, mesh->tets[tet]);
}

double *fem_matter_corner_masses(const fem_matter *matter, const fem_mesh *mesh)
{
    double *masses = FEM_NEW(double, 4 * mesh->tet_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        double mass = tet_mass(matter, mesh, t);
        for (int corner = 0; corner < 4; corner++)
            masses[4 * t + (size_t)corner] = mass * fem_mesh_mass_share(mesh, t, corner);
    }
    return masses;
}

double *fem_matter_node_masses(const fem_matter *matter, const fem_mesh *mesh)
{
    double *masses = FEM_NEW(double, mesh->node_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        double mass = tet_mass(matter, mesh, t);
        for (int corner = 0; corner < 4; corner++)
            masses[mesh->tets[t][corner]] += mass * fem_mesh_mass_share(mesh, t, corner);
    }
    for (size_t f = 0; f < mesh->face_count; f++) {
        double mass = fem_matter_of(matter, f)->density * fem_face_volume(mesh, f);
        for (int corner = 0, size = fem_face_size(mesh->faces[f]); corner < size; corner++)
            masses[mesh->faces[f][corner]] += mass / size;
    }
    return masses;
}

static fem_status check_model(const fem_matter *matter, const fem_body *body, fem_error *err)
{
    const struct {
        const char *name;
        double value, high;
    } ranges[] = {{"drag", matter->drag, FEM_MOST_DRAG},
                  {"ratio", matter->ratio, nextafter(1, 0)},
                  {"neighbours", matter->neighbours, 2},
                  {"layers", matter->layers, 2},
                  {"shear", matter->shear, 0.5},
                  {"bending", matter->bending, 1e15},
                  {"stretch limit", matter->stretch_limit, 10}};
    for (size_t i = 0; i < FEM_COUNT(ranges); i++)
        if (ranges[i].value < 0 || ranges[i].value > ranges[i].high)
            return fem_fail(err, FEM_BAD_INPUT, "its %s is %g, expected 0 to %g", ranges[i].name,
                            ranges[i].value, ranges[i].high);
    if (matter->pressure_cells)
        FEM_TRY(fem_check_count("pressure cells", matter->celled_count, body->element_count, err));
    return FEM_OK;
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_matter *matter = view;
    if (matter->material_count == 0 || matter->mass_damping < 0 || matter->stiffness_damping < 0 ||
        matter->frequency < 0)
        return fem_fail(err, FEM_BAD_INPUT, "there is no material, or its damping is negative");
    for (size_t i = 0; i < matter->material_count; i++)
        FEM_TRY(fem_material_check(&matter->materials[i], err));
    FEM_TRY(check_model(matter, body, err));
    if (matter->element_materials)
        FEM_TRY(
            fem_check_count("element materials", matter->element_count, body->element_count, err));
    return fem_check_indices("element materials", matter->element_materials, matter->element_count,
                             matter->material_count, false, err);
}

static const fem_field FIELDS[] = {
    FEM_TEXT(fem_matter, "model", model),
    FEM_ARRAY(fem_matter, "materials", materials, FEM_F64, material_count),
    FEM_OPTIONAL(fem_matter, "element_material", element_materials, FEM_U32, element_count),
    FEM_VALUE(fem_matter, "mass_damping", mass_damping, FEM_F64),
    FEM_VALUE(fem_matter, "stiff_damping", stiffness_damping, FEM_F64),
    FEM_VALUE(fem_matter, "frequency", frequency, FEM_F64),
    FEM_VALUE(fem_matter, "drag", drag, FEM_F64),
    FEM_OPTIONAL(fem_matter, "pressure_cells", pressure_cells, FEM_U32, celled_count),
    FEM_VALUE(fem_matter, "ratio", ratio, FEM_F64),
    FEM_VALUE(fem_matter, "neighbours", neighbours, FEM_U32),
    FEM_VALUE(fem_matter, "layers", layers, FEM_U32),
    FEM_VALUE(fem_matter, "shear", shear, FEM_F64),
    FEM_VALUE(fem_matter, "bending", bending, FEM_F64),
    FEM_VALUE(fem_matter, "stretch_limit", stretch_limit, FEM_F64),
};

const fem_part fem_matter_part = {
    FEM_LAYOUT("MATL", 1, fem_matter, FIELDS), "stiffness", "femassemble", {"MESH"}, check};
