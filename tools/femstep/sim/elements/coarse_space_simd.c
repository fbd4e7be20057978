/* The coarse matrices, straight from the tets.
 *
 * On a tet, coarse function a has the gradient G_a = sum over corners of w_a(corner) g(corner), and
 *
 *   K_ab = V (lambda G_a G_b^T + mu G_b G_a^T + mu (G_a . G_b) I)
 *
 * The tets of a cell meet the same few coarse nodes, so their products V G G^T are summed in a
 * small dense matrix, which is turned into stiffness only when it is flushed. */
#include "elements/flex.h"

#include <string.h>

enum { TET_SLOTS = 4 * 8, MAX_SLOTS = 64 + TET_SLOTS };

typedef struct {
    fem_double4 rows[3]; /* the last number of the first row counts the volume */
    size_t block;        /* 1 + the index of its block, once it has one */
} product;

typedef struct {
    product *products; /* the triangle of the slots, by rows */
    const fem_material *material;
    fem_fibre fibre;
    uint64_t cell;
    uint32_t cluster, votes; /* that of most of the tets' corners, by Boyer and Moore's vote */
    uint32_t slot_count, slot_nodes[MAX_SLOTS];
    uint8_t *node_slots; /* 1 + the slot of each coarse node, or 0 */
    FEM_LIST(sim_coarse_block) blocks;
    fem_indices pairs; /* the nodes of each block */
} accumulator;

static product *product_at(const accumulator *sums, size_t a, size_t b)
{
    return &sums->products[a * (a + 1) / 2 + b];
}

static fem_mat3 stiffness_of(const accumulator *sums, const product *sum)
{
    double mu = fem_material_mu(sums->material), lambda = fem_material_lambda(sums->material);
    fem_mat3 outer;
    for (size_t i = 0; i < 3; i++)
        memcpy(&outer.row[i], &sum->rows[i], sizeof(fem_vec3));
    fem_mat3 block = fem_mat_add_scaled(fem_mat_diagonal(mu * fem_mat_trace(outer)), lambda, outer);
    block = fem_mat_add_scaled(block, mu, fem_mat_transpose(outer));
    fem_vec3 along = fem_from_floats(sums->fibre.direction);
    if (sums->fibre.modulus > 0)
        block = fem_mat_add_scaled(
            block, sums->fibre.modulus * fem_dot(along, fem_mat_apply(outer, along)),
            fem_mat_outer(along, along));
    return block;
}

/* Turns the products into stiffness, as is due when the material changes. */
static void flush(accumulator *sums, bool ends_cell)
{
    for (size_t a = 0; a < sums->slot_count; a++) {
        for (size_t b = 0; b <= a; b++) {
            product *sum = product_at(sums, a, b);
            if (sum->rows[0][3] > 0 && !sum->block) {
                FEM_PUSH(sums->blocks, (sim_coarse_block){0});
                FEM_PUSH(sums->pairs, sums->slot_nodes[a]);
                FEM_PUSH(sums->pairs, sums->slot_nodes[b]);
                sum->block = sums->blocks.count;
            }
            if (!sum->block)
                continue;
            sim_coarse_block *block = &sums->blocks.items[sum->block - 1];
            if (sum->rows[0][3] > 0)
                block->stiffness = fem_mat_add_scaled(block->stiffness, 1, stiffness_of(sums, sum));
            block->cluster = sums->cluster;
            *sum = (product){.block = ends_cell ? 0 : sum->block};
        }
        if (ends_cell)
            sums->node_slots[sums->slot_nodes[a]] = 0;
    }
    if (ends_cell)
        sums->slot_count = sums->votes = 0;
}

FEM_INLINE void add_products(accumulator *sums, const fem_double4 *by_slot, const size_t *slots,
                             size_t count, double volume)
{
    product *products = sums->products;
    _Pragma("GCC unroll 8") for (size_t a = 0; a < count; a++)
    {
        fem_double4 scaled = volume * by_slot[slots[a]];
        fem_double4 factors[3] = {{scaled[0], scaled[0], scaled[0], scaled[3]},
                                  {scaled[1], scaled[1], scaled[1], 0},
                                  {scaled[2], scaled[2], scaled[2], 0}};
        product *row = products + slots[a] * (slots[a] + 1) / 2;
        _Pragma("GCC unroll 8") for (size_t b = 0; b <= a; b++)
        {
            FEM_UNROLL
            for (size_t i = 0; i < 3; i++)
                row[slots[b]].rows[i] =
                    fem_double4_mad(factors[i], by_slot[slots[b]], row[slots[b]].rows[i]);
        }
    }
}

static void add_tet(accumulator *sums, const sim_coarse_space *coarse, const uint32_t corners[4],
                    const fem_vec3 gradients[4], double volume)
{
    fem_double4 by_slot[MAX_SLOTS];
    uint64_t touched[2] = {0};
    for (int i = 0; i < 4; i++) {
        uint32_t cluster = coarse->node_clusters[corners[i]];
        const uint32_t *nodes = coarse->clusters[cluster].corners;
        sums->cluster = sums->votes == 0 ? cluster : sums->cluster;
        sums->votes = sums->cluster == cluster ? sums->votes + 1 : sums->votes - 1;
        fem_double4 gradient = {gradients[i].x, gradients[i].y, gradients[i].z, 0};
        double weights[8];
        sim_coarse_weights(weights, coarse->across[corners[i]]);
        for (int c = 0; c < 8; c++) {
            if (weights[c] == 0)
                continue;
            if (!sums->node_slots[nodes[c]]) {
                sums->slot_nodes[sums->slot_count] = nodes[c];
                sums->node_slots[nodes[c]] = (uint8_t)++sums->slot_count;
            }
            unsigned slot = sums->node_slots[nodes[c]] - 1U;
            if (!(touched[slot / 64] >> slot % 64 & 1))
                by_slot[slot] = (fem_double4){0, 0, 0, 1};
            by_slot[slot] += weights[c] * gradient;
            touched[slot / 64] |= UINT64_C(1) << slot % 64;
        }
    }
    /* A cell that whole tets fill has just its eight corners, and loops of fixed length. */
    if (sums->slot_count == 8) {
        static const size_t corner_slots[8] = {0, 1, 2, 3, 4, 5, 6, 7};
        for (uint64_t left = ~touched[0] & 255; left; left &= left - 1)
            by_slot[__builtin_ctzll(left)] = (fem_double4){0};
        add_products(sums, by_slot, corner_slots, 8, volume);
        return;
    }
    size_t slots[TET_SLOTS], count = 0;
    for (size_t word = 0; word < 2; word++)
        for (uint64_t left = touched[word]; left; left &= left - 1)
            slots[count++] = 64 * word + (size_t)__builtin_ctzll(left);
    add_products(sums, by_slot, slots, count, volume);
}

static void add_masses(sim_coarse_space *coarse, const sim_cluster *cluster,
                       const float *node_masses)
{
    fem_double4 sums[8][2] = {{{0}}};
    for (size_t n = cluster->first_node; n < cluster->first_node + cluster->node_count; n++) {
        fem_double4 weights[2];
        sim_coarse_weights((double *)weights, coarse->across[n]);
        for (size_t e = 0; e < 16; e++)
            sums[e / 2][e % 2] += node_masses[n] * weights[e / 8][e / 2 % 4] * weights[e % 2];
    }
    for (size_t a = 0; a < 8; a++)
        for (size_t b = 0; b <= a; b++)
            if (sums[a][b / 4][b % 4] > 0)
                coarse->masses[sim_coarse_block_index(
                    coarse, cluster->corners[a], cluster->corners[b])] += sums[a][b / 4][b % 4];
}

static void make_matrix(sim_coarse_space *coarse, const uint32_t *pairs, fem_pool *pool)
{
    fem_groups graph = fem_graph_of_groups(pairs, 2, coarse->block_count, coarse->size);
    fem_cholesky *matrix = &coarse->matrix;
    fem_cholesky_analyse(matrix, &graph, coarse->places, coarse->size, 3, pool);
    fem_groups_free(&graph);
    *matrix = fem_cholesky_new_matrix(matrix, pool);
    coarse->masses = FEM_TAKE(pool, double, matrix->starts[coarse->size]);
    for (size_t i = 0; pairs && i < coarse->block_count; i++) {
        sim_coarse_block *block = &coarse->blocks[i];
        uint32_t a = pairs[2 * i], b = pairs[2 * i + 1];
        if (matrix->ranks[a] > matrix->ranks[b])
            block->stiffness = fem_mat_transpose(block->stiffness);
        block->index = (uint32_t)sim_coarse_block_index(coarse, a, b);
        fem_mat3 *sum = (fem_mat3 *)matrix->blocks + block->index;
        *sum = fem_mat_add_scaled(*sum, 1, block->stiffness);
    }
}

static uint64_t cell_of(const fem_mesh *mesh, size_t tet, const fem_coarse_grid *grid)
{
    fem_vec3 centre = {0};
    for (int corner = 0; corner < 4; corner++)
        centre = fem_add_scaled(centre, 0.25, mesh->nodes[mesh->tets[tet][corner]]);
    uint32_t at[3];
    fem_coarse_grid_locate(grid, centre, at);
    return (uint64_t)at[0] << 32 | (uint64_t)at[1] << 16 | at[2];
}

void FEM_VARIANT(sim_coarse_assemble)(sim_flex_model *model, const fem_mesh *mesh,
                                      const fem_materials *materials, const fem_coarse_grid *grid)
{
    sim_coarse_space *coarse = &model->coarse;
    fem_pool pool = {0};
    size_t most = FEM_MIN(coarse->size, MAX_SLOTS);
    accumulator sums = {FEM_TAKE(&pool, product, most * (most + 1) / 2),
                        .node_slots = FEM_TAKE(&pool, uint8_t, coarse->size)};
    for (size_t t = 0; t < model->tet_count; t++) {
        uint32_t tet = model->elements[t];
        fem_fibre fibre = materials->fibres ? materials->fibres[tet] : (fem_fibre){0};
        uint64_t cell = cell_of(mesh, tet, grid);
        bool ends_cell = cell != sums.cell || sums.slot_count + TET_SLOTS > MAX_SLOTS;
        if (ends_cell || !fem_fibres_match(&fibre, &sums.fibre) ||
            sums.material != fem_element_material(materials, tet))
            flush(&sums, ends_cell);
        sums.cell = cell;
        sums.material = fem_element_material(materials, tet);
        sums.fibre = fibre;
        fem_vec3 gradients[4];
        double volume = fem_tet_gradients(gradients, mesh->nodes, mesh->tets[tet]);
        add_tet(&sums, coarse, model->corners[t], gradients, volume * fem_mesh_fill(mesh, tet));
    }
    flush(&sums, true);
    coarse->block_count = sums.blocks.count;
    coarse->blocks = fem_pool_adopt(&coarse->pool, sums.blocks.items);
    make_matrix(coarse, sums.pairs.items, &coarse->pool);
    fem_free(sums.pairs.items);
    fem_pool_free(&pool);
    for (size_t c = 0; c < coarse->cluster_count; c++)
        add_masses(coarse, &coarse->clusters[c], model->masses);
}
