#include "model.h"

#include "mechanics/springs.h"

static const double DEFAULT_RATIO = 0.5;

/* The Poisson's ratio from which a material counts as nearly incompressible. */
static const double INCOMPRESSIBLE = 0.45;

static bool is_incompressible(const fem_materials *materials)
{
    for (size_t m = 0; m < materials->count; m++)
        if (materials->table[m].poisson >= INCOMPRESSIBLE)
            return true;
    return false;
}

static fem_status check_options(const fem_materials *materials, const model_options *given,
                                const material_spec *list, bool shell, fem_error *err)
{
    bool springs = fem_has_model(materials, "springs"),
         tethers = fem_has_model(materials, "influence");
    bool flows = spec_sets(list, offsetof(preset, material.yield)) ||
                 spec_sets(list, offsetof(preset, material.creep));
    const struct {
        bool applies;
        const char *reason;
    } faults[] = {
        {shell && tethers, "--model influence is for solids"},
        {given->has_ratio && !tethers, "--ratio is for --model influence"},
        {given->neighbours && !springs, "--neighbours is for --model springs"},
        {(given->layers || given->has_shear || given->bending > 0 || given->has_limit) &&
             !(springs && shell),
         "--layers, --shear, --bending and --stretch-limit are for a shell with --model springs"},
        {given->pressure == PRESSURE_AVERAGED && (springs || tethers),
         "this model has no pressure to average: leave --pressure out"},
        {flows && (springs || tethers),
         "this model has no stress that could yield or creep: choose another, such as corotated"},
    };
    for (size_t i = 0; i < FEM_COUNT(faults); i++)
        if (faults[i].applies)
            return fem_fail(err, FEM_USAGE, "%s", faults[i].reason);
    return FEM_OK;
}

fem_status model_apply(fem_materials *materials, const model_options *given,
                       const material_spec *list, const fem_mesh *mesh, fem_pool *pool,
                       fem_error *err)
{
    FEM_TRY(check_options(materials, given, list, mesh->face_count > 0, err));
    materials->drag = given->drag;
    materials->neighbours = (uint32_t)given->neighbours;
    if (fem_has_model(materials, "influence"))
        materials->ratio = given->has_ratio ? given->ratio : DEFAULT_RATIO;
    if (!fem_is_per_element(materials)) {
        for (size_t m = 0; m < materials->count; m++) {
            fem_material *material = &materials->table[m];
            material->poisson = FEM_SPRINGS_POISSON;
            material->yield = material->hardening = material->tear_strain = 0;
        }
    } else if (mesh->tet_count > 0 &&
               (given->pressure == PRESSURE_AVERAGED ||
                (given->pressure == PRESSURE_BY_POISSON && is_incompressible(materials)))) {
        share_pressure(materials, mesh, pool);
    }
    return FEM_OK;
}
