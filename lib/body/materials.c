#include "body/materials.h"

#include "body/quadratic.h"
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

fem_status fem_toughness_check(double toughness, fem_error *err)
{
    if (!(toughness >= 0 && toughness <= 1e15))
        return fem_fail(err, FEM_BAD_INPUT,
                        "impossible material: toughness is %g, expected 0 to 1e+15", toughness);
    return FEM_OK;
}

fem_status fem_prony_check(const fem_materials *materials, fem_error *err)
{
    double sum = 0;
    bool valid = materials->prony_count <= FEM_MAX_PRONY_TERMS;
    for (size_t i = 0; i < materials->prony_count; i++) {
        const double *term = materials->prony[i];
        valid &= term[0] >= 0 && term[1] >= 1e-9 && term[1] <= 1e15;
        sum += term[0];
    }
    if (!valid || !(sum <= 0.999))
        return fem_fail(err, FEM_BAD_INPUT,
                        "impossible Prony series: expected shares from 0 that add up to at most "
                        "0.999, and times from 1e-9 to 1e15 s");
    return FEM_OK;
}

static fem_status check_law_terms(const fem_materials *materials, fem_error *err)
{
    size_t count = materials->law_term_count;
    double sum = 0;
    bool valid = fem_has_model(materials, "ogden")
                     ? count <= FEM_MAX_LAW_TERMS
                     : count == 2 && fem_has_model(materials, "mooney-rivlin");
    for (size_t i = 0; i < count; i++) {
        const double *term = materials->law_terms[i];
        valid &= fabs(term[0]) <= 1e3 && fabs(term[1]) >= 1e-3 && fabs(term[1]) <= 100;
        sum += term[0];
    }
    if (count > 0 && !(valid && fabs(sum - 1) < 1e-6))
        return fem_fail(err, FEM_BAD_INPUT,
                        "impossible constants: expected exponents from 0.001 to 100 in size, and "
                        "no term over 1000 times the shear modulus");
    return FEM_OK;
}

fem_status fem_terms_check(const fem_materials *materials, fem_error *err)
{
    FEM_TRY(check_law_terms(materials, err));
    FEM_TRY(fem_prony_check(materials, err));
    bool lacks_law = !fem_has_law(materials);
    for (size_t m = 0; m < materials->count; m++)
        if ((materials->fibres || materials->prony_count > 0) &&
            (lacks_law || materials->table[m].yield > 0 || materials->table[m].creep > 0))
            return fem_fail(err, FEM_BAD_INPUT,
                            "fibres and a Prony series are for finite elements that neither yield "
                            "nor creep");
    for (size_t t = 0; t < materials->fibre_count && materials->fibres; t++) {
        const fem_fibre *fibre = &materials->fibres[t];
        if (fibre->modulus != 0 &&
            !(fibre->modulus > 0 && fibre->modulus <= 1.1e15 && fibre->stiffening <= 1e6 &&
              fabs(fem_length(fem_from_floats(fibre->direction)) - 1) < 1e-4))
            return fem_fail(err, FEM_BAD_INPUT, "the fibres of tet %zu are out of range", t);
    }
    return FEM_OK;
}

bool fem_has_model(const fem_materials *materials, const char *model)
{
    return materials->model && strcmp(materials->model, model) == 0;
}

bool fem_is_woven(const fem_materials *materials)
{
    return fem_has_model(materials, "springs") && materials->layers < 2 && materials->shear > 0 &&
           materials->bending > 0;
}

bool fem_has_law(const fem_materials *materials)
{
    return !fem_has_model(materials, "springs") && !fem_has_model(materials, "influence");
}

bool fem_is_per_element(const fem_materials *materials)
{
    return !materials->pressure_cells && fem_has_law(materials);
}

static double tet_mass(const fem_materials *materials, const fem_mesh *mesh, size_t tet)
{
    return fem_element_material(materials, tet)->density * fem_mesh_fill(mesh, tet) *
           fem_tet_volume(mesh->nodes, mesh->tets[tet]);
}

/* The moments of cut tets include a trace of material that is not there, so they are scaled to the
 * volume that the fills give. */
static double *quadratic_masses(const fem_materials *materials, const fem_mesh *mesh)
{
    double *masses = FEM_NEW(double, FEM_TET_NODES * mesh->tet_count), total = 0;
    for (size_t t = 0; t < mesh->tet_count; t++) {
        fem_measure volumes = fem_tet_node_volumes(mesh, t);
        total += fem_measure_total(&volumes);
        for (size_t n = 0; n < FEM_TET_NODES; n++)
            masses[FEM_TET_NODES * t + n] =
                fem_element_material(materials, t)->density * volumes.at[n];
    }
    double scale = mesh->cut_rows ? fem_tets_volume(mesh) / total : 1;
    for (size_t i = 0; i < FEM_TET_NODES * mesh->tet_count; i++)
        masses[i] *= scale;
    return masses;
}

double *fem_tet_masses(const fem_materials *materials, const fem_mesh *mesh)
{
    if (mesh->edges)
        return quadratic_masses(materials, mesh);
    double *masses = FEM_NEW(double, 4 * mesh->tet_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        double mass = tet_mass(materials, mesh, t);
        for (int corner = 0; corner < 4; corner++)
            masses[4 * t + (size_t)corner] = mass * fem_mesh_mass_share(mesh, t, corner);
    }
    return masses;
}

double *fem_sum_at_nodes(const fem_mesh *mesh, const double *tet_masses)
{
    double *masses = FEM_NEW(double, mesh->node_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        for (int corner = 0; corner < 4; corner++)
            masses[mesh->tets[t][corner]] += *tet_masses++;
        for (int e = 0; e < FEM_TET_EDGES && mesh->edges; e++)
            masses[mesh->edges[t][e]] += *tet_masses++;
    }
    return masses;
}

double *fem_node_masses(const fem_materials *materials, const fem_mesh *mesh)
{
    double *tet_masses = fem_tet_masses(materials, mesh);
    double *masses = fem_sum_at_nodes(mesh, tet_masses);
    fem_free(tet_masses);
    for (size_t f = 0; f < mesh->face_count; f++) {
        double mass = fem_element_material(materials, f)->density * fem_face_volume(mesh, f);
        for (int corner = 0, size = fem_face_size(mesh->faces[f]); corner < size; corner++)
            masses[mesh->faces[f][corner]] += mass / size;
    }
    return masses;
}

static fem_status check_model(const fem_materials *materials, const fem_body *body, fem_error *err)
{
    bool takes_edges = body->kind == FEM_SOLID && fem_has_law(materials);
    const struct {
        const char *name;
        double value, high;
    } ranges[] = {{"drag", materials->drag, FEM_MAX_DRAG},
                  {"loss in an impact", materials->impact_loss, 1},
                  {"ratio", materials->ratio, nextafter(1, 0)},
                  {"order", materials->order, takes_edges ? 2 : 1},
                  {"neighbours", materials->neighbours, 2},
                  {"layers", materials->layers, 2},
                  {"shear", materials->shear, 0.5},
                  {"bending", materials->bending, 1e15},
                  {"stretch limit", materials->stretch_limit, 10}};
    for (size_t i = 0; i < FEM_COUNT(ranges); i++)
        if (ranges[i].value < 0 || ranges[i].value > ranges[i].high)
            return fem_fail(err, FEM_BAD_INPUT, "its %s is %g, expected 0 to %g", ranges[i].name,
                            ranges[i].value, ranges[i].high);
    if (materials->pressure_cells)
        FEM_TRY(
            fem_check_count("pressure cells", materials->celled_count, body->element_count, err));
    return FEM_OK;
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_materials *materials = view;
    if (materials->count == 0 || materials->mass_damping < 0 || materials->stiffness_damping < 0 ||
        materials->frequency < 0)
        return fem_fail(err, FEM_BAD_INPUT, "there is no material, or its damping is negative");
    for (size_t i = 0; i < materials->count; i++)
        FEM_TRY(fem_material_check(&materials->table[i], err));
    for (size_t i = 0; i < materials->count && materials->toughness; i++)
        FEM_TRY(fem_toughness_check(materials->toughness[i], err));
    FEM_TRY(check_model(materials, body, err));
    FEM_TRY(fem_terms_check(materials, err));
    if (materials->fibres)
        FEM_TRY(fem_check_count("fibres", materials->fibre_count, body->element_count, err));
    if (body->kind != FEM_SOLID && (materials->fibres || materials->prony_count > 0))
        return fem_fail(err, FEM_BAD_INPUT, "fibres and a Prony series are for solids");
    if (materials->element_materials)
        FEM_TRY(fem_check_count("element materials", materials->element_count, body->element_count,
                                err));
    return fem_check_indices("element materials", materials->element_materials,
                             materials->element_count, materials->count, false, err);
}

static const fem_field FIELDS[] = {
    FEM_TEXT(fem_materials, "model", model),
    FEM_ARRAY(fem_materials, "materials", table, FEM_F64, count),
    FEM_OPTIONAL(fem_materials, "toughness", toughness, FEM_F64, count),
    FEM_OPTIONAL(fem_materials, "element_material", element_materials, FEM_U32, element_count),
    FEM_ARRAY(fem_materials, "law_terms", law_terms, FEM_F64, law_term_count),
    FEM_ARRAY(fem_materials, "prony", prony, FEM_F64, prony_count),
    FEM_OPTIONAL(fem_materials, "fibres", fibres, FEM_F32, fibre_count),
    FEM_VALUE(fem_materials, "mass_damping", mass_damping, FEM_F64),
    FEM_VALUE(fem_materials, "stiff_damping", stiffness_damping, FEM_F64),
    FEM_VALUE(fem_materials, "frequency", frequency, FEM_F64),
    FEM_VALUE(fem_materials, "lowest_frequency", lowest_frequency, FEM_F64),
    FEM_VALUE(fem_materials, "stiffness_error", stiffness_error, FEM_F64),
    FEM_VALUE(fem_materials, "order", order, FEM_U32),
    FEM_VALUE(fem_materials, "drag", drag, FEM_F64),
    FEM_VALUE(fem_materials, "in_air", in_air, FEM_U32),
    FEM_VALUE(fem_materials, "impact_loss", impact_loss, FEM_F64),
    FEM_OPTIONAL(fem_materials, "pressure_cells", pressure_cells, FEM_U32, celled_count),
    FEM_VALUE(fem_materials, "ratio", ratio, FEM_F64),
    FEM_VALUE(fem_materials, "neighbours", neighbours, FEM_U32),
    FEM_VALUE(fem_materials, "layers", layers, FEM_U32),
    FEM_VALUE(fem_materials, "shear", shear, FEM_F64),
    FEM_VALUE(fem_materials, "bending", bending, FEM_F64),
    FEM_VALUE(fem_materials, "stretch_limit", stretch_limit, FEM_F64),
};

/* A reader of version 1 would take quadratic tets for linear ones, and miss fibres and relaxation.
 */
static uint32_t version_of(const void *view)
{
    const fem_materials *materials = view;
    return materials->order == 2 || materials->fibres || materials->prony_count > 0 ? 2 : 1;
}

const fem_chunk_type fem_materials_chunk = {FEM_LAYOUT("MATL", 2, fem_materials, FIELDS),
                                            "stiffness",
                                            "femassemble",
                                            {"MESH"},
                                            check,
                                            version_of};

double fem_materials_ballast(const fem_materials *materials)
{
    const double most = 0.01, soft = 1.5e5, yields = 10;
    double weakest = HUGE_VAL;
    for (const fem_material *m = materials->table; m < materials->table + materials->count; m++)
        weakest = fem_min(weakest, m->yield > 0 ? fem_min(m->young, yields * m->yield) : m->young);
    return most * fem_min(1, soft / weakest);
}
