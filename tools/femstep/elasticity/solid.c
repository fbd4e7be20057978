#include "elasticity/kind.h"

#include "mechanics/spring_network.h"
#include "models/models.h"

static void cut_into_blocks(fem_solid *solid, fem_pool *pool)
{
    const uint32_t *clusters = solid->coarse.node_clusters;
    solid->block_count = (solid->row_count + FEM_BLOCK_NODES - 1) / FEM_BLOCK_NODES;
    solid->blocks = FEM_TAKE(pool, fem_block, solid->block_count);
    solid->runs =
        FEM_TAKE(pool, fem_run_of_nodes, solid->block_count + solid->coarse.cluster_count);
    for (uint32_t n = 0; n < solid->row_count; n++) {
        fem_block *block = &solid->blocks[n / FEM_BLOCK_NODES];
        if (n % FEM_BLOCK_NODES == 0) {
            block->first = block->end = n;
            block->first_run = (uint32_t)solid->run_count;
        }
        block->row_end = n + 1;
        block->end += n < solid->node_count;
        if (!clusters)
            continue;
        if (n == block->first || clusters[n] != clusters[n - 1])
            solid->runs[solid->run_count++] =
                (fem_run_of_nodes){.cluster = clusters[n], .first = n};
        solid->runs[solid->run_count - 1].end = n + 1;
        block->end_run = (uint32_t)solid->run_count;
    }

    const fem_elements *elements = &solid->elements;
    uint32_t *labels = FEM_NEW(uint32_t, elements->slot_count);
    for (size_t slot = 0; slot < elements->slot_count; slot++)
        labels[slot] = elements->slot_nodes[slot] / FEM_BLOCK_NODES;
    solid->block_slots = fem_groups_by_label(labels, elements->slot_count, solid->block_count);
    free(labels);
}

static void allocate_vectors(fem_solid *solid, fem_pool *pool)
{
    fem_float4 **vectors[] = {
        &solid->rest,     &solid->u,         &solid->d,      &solid->z,          &solid->trend,
        &solid->origin,   &solid->target,    &solid->base,   &solid->arms,       &solid->pushes,
        &solid->gradient, &solid->direction, &solid->scaled, &solid->last_scaled};
    size_t room = solid->row_count + solid->row_count % 2;
    for (size_t i = 0; i < FEM_COUNT(vectors); i++)
        *vectors[i] = FEM_TAKE(pool, fem_float4, room);
    for (size_t i = 0; i < FEM_HISTORY; i++) {
        solid->steps[i] = FEM_TAKE(pool, fem_float4, room);
        solid->changes[i] = FEM_TAKE(pool, fem_float4, room);
    }
    solid->masses = FEM_TAKE(pool, float, room);
}

fem_vec3 fem_solid_rest_point(const fem_solid *solid, const fem_mesh *mesh, size_t n)
{
    return n < fem_solid_outer_count(solid) ? mesh->nodes[solid->nodes[n]]
                                            : fem_inner_layer_position(mesh, solid->nodes[n]);
}

static void fill_nodes(fem_solid *solid, const fem_body_state *actor, fem_vec3 rest_centre,
                       uint32_t *numbers)
{
    for (uint32_t n = 0; n < solid->node_count; n++) {
        numbers[solid->nodes[n]] = n % (uint32_t)fem_solid_outer_count(solid);
        solid->rest[n] =
            fem_float4_from(fem_sub(fem_solid_rest_point(solid, &actor->mesh, n), rest_centre));
        solid->masses[n] =
            (float)actor->node_masses[solid->nodes[n]] / (solid->inner_count ? 2 : 1);
    }
}

typedef struct {
    fem_solid *solid;
    fem_elements by_cell; /* its tets as they came, while the kernel's layout reorders them */
    const fem_body_state *actor;
    fem_pool *pool;
} level_building;

static void build_level(void *context, size_t level)
{
    const level_building *work = context;
    fem_solid *solid = work->solid;
    const fem_body_state *actor = work->actor;
    if (level == 0)
        fem_elements_build(&solid->elements, solid->node_count, &actor->mesh, &actor->materials,
                           work->pool);
    else
        FEM_DISPATCH(fem_coarse_assemble)
    (&solid->coarse, &work->by_cell, solid->masses, &actor->mesh, &actor->materials);
}

static void build_levels(fem_solid *solid, const fem_body_state *actor, fem_team *team,
                         fem_pool *pool)
{
    level_building work = {solid, solid->elements, actor, pool};
    fem_elements *copy = &work.by_cell;
    copy->tets = fem_copy(copy->tets, copy->tet_count, sizeof *copy->tets);
    copy->corners = fem_copy(copy->corners, copy->tet_count, sizeof *copy->corners);
    fem_parallel_for(team, 2, build_level, &work);
    free(copy->corners);
    free(copy->tets);
}

fem_solid *fem_solid_new(const fem_body_state *actor, const fem_coarse_grid *coarse_grid,
                         const fem_law *law, const uint32_t *nodes, size_t node_count,
                         const uint32_t *tets, size_t tet_count, fem_vec3 rest_centre,
                         uint32_t *numbers, fem_team *team, fem_pool *pool)
{
    const fem_mesh *mesh = &actor->mesh;
    fem_solid *solid = FEM_TAKE(pool, fem_solid, 1);
    fem_elements *elements = &solid->elements;
    solid->node_count = solid->row_count = node_count;
    solid->nodes = fem_pool_adopt(pool, fem_copy(nodes, node_count, sizeof *nodes));
    *elements = (fem_elements){.law = law, .tet_count = tet_count};
    elements->tets = fem_pool_adopt(pool, fem_copy(tets, tet_count, sizeof *tets));
    elements->corners = fem_pool_alloc(pool, tet_count, sizeof *elements->corners);
    for (uint32_t n = 0; n < node_count; n++)
        numbers[nodes[n]] = n;
    for (size_t i = 0; i < 4 * tet_count; i++)
        elements->corners[i / 4][i % 4] = numbers[mesh->tets[tets[i / 4]][i % 4]];
    fem_coarse_arrange(&solid->coarse, solid->nodes, node_count, elements, mesh, coarse_grid, pool);

    allocate_vectors(solid, pool);
    fill_nodes(solid, actor, rest_centre, numbers);

    build_levels(solid, actor, team, pool);
    fem_coarse_choose_samples(&solid->coarse, node_count, elements, mesh);
    fem_models_add(solid, actor, numbers, pool);
    fem_preconditioner_init(&solid->inverse, &solid->coarse, node_count, pool);
    cut_into_blocks(solid, pool);
    return solid;
}

fem_solid *fem_solid_of_kind(const fem_body_state *actor, const fem_element_kind *kind,
                             const fem_law *law, fem_indices nodes, fem_indices faces,
                             fem_vec3 rest_centre, uint32_t *numbers, fem_pool *pool)
{
    fem_solid *solid = FEM_TAKE(pool, fem_solid, 1);
    solid->kind = kind;
    solid->inner_count = fem_has_two_layers(&actor->mesh, &actor->materials) ? nodes.count : 0;
    solid->node_count = nodes.count + solid->inner_count;
    solid->row_count = kind->turns ? 2 * nodes.count : solid->node_count;
    solid->nodes = FEM_TAKE(pool, uint32_t, solid->node_count);
    for (size_t n = 0; n < solid->node_count; n++)
        solid->nodes[n] = nodes.items[n % nodes.count];
    solid->face_count = faces.count;
    solid->faces = fem_pool_adopt(pool, fem_copy(faces.items, faces.count, sizeof(uint32_t)));
    solid->elements.law = law;
    solid->elements.diagonal = FEM_TAKE(pool, fem_float4_mat3, solid->row_count);
    solid->inverse.tie_numbers = FEM_TAKE(pool, uint32_t, solid->node_count);
    allocate_vectors(solid, pool);
    fill_nodes(solid, actor, rest_centre, numbers);
    solid->breeze = FEM_TAKE(pool, fem_float4, solid->node_count);
    FEM_PUSH(solid->keepsakes,
             (fem_keepsake){solid->breeze, solid->node_count * sizeof(fem_float4)});
    kind->build(solid, actor, numbers, pool);
    cut_into_blocks(solid, pool);
    return solid;
}

size_t fem_solid_list_yielded(const fem_solid *solid, uint32_t *elements, fem_plastic *states)
{
    size_t count = fem_elements_list_yielded(&solid->elements, elements, states);
    for (size_t f = 0; f < solid->face_count && solid->plastics; f++)
        if (solid->plastics[f].strain > 0) {
            elements[count] = solid->faces[f];
            states[count++] = solid->plastics[f];
        }
    return count;
}

void fem_solid_free(fem_solid *solid)
{
    if (!solid)
        return;
    fem_groups_free(&solid->block_slots);
    free(solid->inverse.tied.items);
    free(solid->loads.items);
    free(solid->keepsakes.items);
    free(solid->pins);
}

fem_screw fem_solid_screw(const fem_solid *solid)
{
    fem_screw sum = {0};
    for (size_t b = 0; b < solid->block_count; b++) {
        sum.linear = fem_add(sum.linear, solid->blocks[b].screw.linear);
        sum.angular = fem_add(sum.angular, solid->blocks[b].screw.angular);
    }
    return sum;
}

double fem_solid_strain(const fem_solid *solid)
{
    double strain = 0;
    for (size_t p = 0; p < solid->elements.patch_count; p++)
        strain += solid->elements.patches[p].strain_measure;
    return strain;
}
