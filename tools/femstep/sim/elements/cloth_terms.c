#include "elements/cloth_terms.h"

#include "elements/springs.h"

typedef enum { ROW, FLAT, CURVED, SHAPE_COUNT } hinge_shape;

static hinge_shape shape_of(const fem_hinge *hinge)
{
    return hinge->nodes[3] == hinge->nodes[0] ? ROW : hinge->curl[1] == 0 ? FLAT : CURVED;
}

static void fill_curved(sim_curved_hinge_batch *batch, size_t lane, const fem_hinge *hinge,
                        const fem_vec3 *rest)
{
    fem_vec3 curled = {0}, origin = rest[hinge->nodes[0]];
    for (int i = 0; i < 3; i++) {
        batch->curl[i][lane] = (float)hinge->curl[i];
        curled = fem_add_scaled(curled, hinge->curl[i], fem_sub(rest[hinge->nodes[i + 1]], origin));
    }
    sim_lanes_vec_set(&batch->edge, lane, fem_sub(rest[hinge->nodes[1]], origin));
    sim_lanes_vec_set(&batch->curled, lane, curled);
}

static void add_hinges(sim_patch_builder *work, const fem_spring_network *network,
                       hinge_shape shape)
{
    sim_term_function *const kernels[SHAPE_COUNT] = {FEM_DISPATCH(sim_row_hinges_evaluate),
                                                     FEM_DISPATCH(sim_flat_hinges_evaluate),
                                                     FEM_DISPATCH(sim_curved_hinges_evaluate)};
    size_t count = 0,
           size = shape == CURVED ? sizeof(sim_curved_hinge_batch) : sizeof(sim_hinge_batch);
    for (size_t h = 0; h < network->hinges.count; h++)
        count += shape_of(&network->hinges.items[h]) == shape;
    char *batches = fem_pool_alloc(work->pool, sim_ceil_div(count, FEM_LANES), size);
    for (size_t h = 0, placed = 0; placed < count; h++) {
        const fem_hinge *hinge = &network->hinges.items[h];
        if (shape_of(hinge) != shape)
            continue;
        void *place = batches + placed / FEM_LANES * size;
        sim_hinge_batch *batch = place;
        size_t lane = placed++ % FEM_LANES;
        if (lane == 0)
            sim_patch_builder_add(work, kernels[shape], batch, 1);
        batch->stiffness[lane] = hinge->stiffness;
        for (int i = 0; i < 4; i++)
            batch->nodes[i][lane] = sim_patch_builder_slot(work, hinge->nodes[i]);
        for (int i = 0; i < 3; i++)
            batch->flat[i][lane] = (float)hinge->flat[i];
        if (shape == CURVED)
            fill_curved(place, lane, hinge, network->rest);
    }
}

static void add_prisms(sim_patch_builder *work, const fem_spring_network *network)
{
    size_t count = network->prisms.count, room = sim_ceil_div(count, FEM_LANES);
    sim_prism_batch *batches = FEM_TAKE(work->pool, sim_prism_batch, room);
    for (size_t p = 0; p < room * FEM_LANES; p++) {
        const fem_prism *prism = &network->prisms.items[FEM_MIN(p, count - 1)];
        sim_prism_batch *batch = &batches[p / FEM_LANES];
        size_t lane = p % FEM_LANES;
        if (lane == 0)
            sim_patch_builder_add(work, FEM_DISPATCH(sim_prisms_evaluate), batch, 1);
        batch->area_stiffness[lane] = p < count ? prism->area_stiffness : 0;
        batch->volume_stiffness[lane] = p < count ? prism->volume_stiffness : 0;
        for (int i = 0; i < 6; i++)
            batch->nodes[i][lane] = sim_patch_builder_slot(work, prism->nodes[i]);
        for (int i = 1; i < 6; i++)
            sim_lanes_vec_set(
                &batch->rest[i - 1], lane,
                fem_sub(network->rest[prism->nodes[i]], network->rest[prism->nodes[0]]));
    }
}

void sim_cloth_terms_add(sim_patch_builder *work, const fem_spring_network *network)
{
    sim_springs_add(work, &network->springs, network->rest);
    for (hinge_shape shape = ROW; shape < SHAPE_COUNT; shape++)
        add_hinges(work, network, shape);
    add_prisms(work, network);
}
