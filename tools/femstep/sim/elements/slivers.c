#include "elements/slivers.h"

static const double FLOOR_SHARE = 0.1;

/* A tet gives each of its nodes about this stiffness, over its modulus and the root of its volume.
 */
static const double SHAPE_FACTOR = 0.35;

void sim_slivers_find(sim_flex_model *model, const sim_flex_source *source)
{
    const fem_mesh *mesh = source->mesh;
    if (!mesh->fill || model->tet_count == 0)
        return;
    double total = 0, squares = 0;
    for (size_t t = 0; t < model->tet_count; t++) {
        total += mesh->fill[model->elements[t]];
        squares += mesh->fill[model->elements[t]] * mesh->fill[model->elements[t]];
    }
    double share = FLOOR_SHARE * squares / total; /* of the fill that most of the material has */
    model->floors = fem_pool_alloc(&model->pool, model->node_count, sizeof *model->floors);
    for (size_t t = 0; t < model->tet_count; t++) {
        const fem_material *material = fem_element_material(source->materials, model->elements[t]);
        double volume = fem_tet_volume(mesh->nodes, mesh->tets[model->elements[t]]),
               modulus = (fem_material_lambda(material) + 4 * fem_material_mu(material)) / 3,
               stiffness = share * SHAPE_FACTOR * modulus * cbrtf((float)volume);
        uint32_t nodes[FEM_TET_NODES];
        for (int n = 0, count = sim_tet_nodes(nodes, model, t); n < count; n++) {
            float *floors = model->floors[nodes[n]];
            floors[SIM_MASS_FLOOR] += (float)(share * material->density * volume / count);
            floors[SIM_STIFFNESS_FLOOR] += (float)stiffness;
        }
    }
}
