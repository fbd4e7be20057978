/* The element types of spring shells, whose `data` is a fem_spring_network. A wall of one or two
 * layers roughly keeps its shape, so it has a floating frame. Fabric does not, and has a fixed
 * one. */
#include "base/rotation.h"
#include "elements/cloth_terms.h"

/* The contact stiffness of a fabric node, as a share of that of its springs, which lie in its
 * plane. */
static const double FABRIC_CONTACT_SHARE = 0.1;

static void add_diagonal(void *context, uint32_t row, uint32_t column, fem_mat3 block)
{
    fem_float4_mat3 *diagonal = context;
    for (int i = 0; i < 3 && row == column; i++)
        diagonal[row].column[i] += fem_float4_from(block.row[i]);
}

static void build(sim_flex_model *model, const sim_flex_source *source)
{
    sim_flex_model_place_nodes(model, source);
    fem_spring_network *network = FEM_TAKE(&model->pool, fem_spring_network, 1);
    *network = fem_spring_network_new(&(fem_spring_source){source->mesh, source->materials,
                                                           model->elements, model->face_count,
                                                           source->numbers, source->nodes.count});
    fem_springs_merge(&network->springs);
    void *blocks[] = {network->rest, network->springs.items, network->hinges.items,
                      network->prisms.items};
    for (size_t i = 0; i < FEM_COUNT(blocks); i++)
        fem_pool_adopt(&model->pool, blocks[i]);
    model->data = network;
    sim_patch_builder work = sim_patch_builder_begin(model);
    sim_cloth_terms_add(&work, network);
    sim_patch_builder_end(&work);
    fem_spring_network_stiffness(network, NULL, add_diagonal, model->diagonal);
    model->contact_stiffness = FEM_TAKE(&model->pool, float, model->node_count);
    double share = model->type->is_fabric ? FABRIC_CONTACT_SHARE : 1;
    for (size_t n = 0; n < model->node_count; n++) {
        fem_mat3 block = fem_mat_from_float4(&model->diagonal[n]), axes;
        model->contact_stiffness[n] = (float)(share * fem_mat_trace(block) / 3);
        /* The node may rotate freely, so the largest eigenvalue is used for every direction. */
        model->diagonal[n] = fem_float4_mat_from(fem_mat_diagonal(fem_mat_eigen(block, &axes).x));
    }
}

const sim_element_type SIM_SPRING_WALL_ELEMENTS = {.build = build,
                                                   .evaluate = sim_batches_evaluate};
const sim_element_type SIM_FABRIC_ELEMENTS = {
    .is_fabric = true, .build = build, .evaluate = sim_batches_evaluate};
