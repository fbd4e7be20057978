/* The coarse matrices, straight from the tets.
 *
 * On a tet, coarse function a has the gradient G_a = sum over corners of w_a(corner) g(corner), and
 *
 *   K_ab = V (lambda G_a G_b^T + mu G_b G_a^T + mu (G_a . G_b) I)
 *
 * Neighbouring tets meet the same few coarse nodes, so their products V G G^T are summed in a small
 * dense matrix, which is turned into stiffness only when it is flushed. */
#include "elements/flex.h"

#include <string.h>

/* One tet touches at most 4 x 8 coarse nodes. The accumulator is flushed when it holds more than
 * FLUSH_SLOTS, since the cost of a tet is proportional to that number. */
enum { FLUSH_SLOTS = 18, MAX_SLOTS = FLUSH_SLOTS + 32, STRIDE = (3 * MAX_SLOTS + 3) / 4 };

typedef struct {
    fem_double4 products[3 * MAX_SLOTS][STRIDE]; /* the blocks on and below the diagonal */
    const fem_material *material;
    fem_fibre fibre;
    uint32_t slot_count;
    uint32_t slot_nodes[MAX_SLOTS];
    uint8_t *node_slots; /* 1 + the slot of each coarse node, or 0 */
} accumulator;

static void flush(accumulator *sums, sim_coarse_space *coarse)
{
    for (size_t a = 0; a < sums->slot_count; a++) {
        double mu = fem_material_mu(sums->material), lambda = fem_material_lambda(sums->material);
        for (size_t b = 0; b <= a; b++) {
            fem_mat3 outer;
            for (size_t i = 0; i < 3; i++)
                memcpy(&outer.row[i], (double *)sums->products[3 * a + i] + 3 * b,
                       sizeof(fem_vec3));
            if (fem_mat_dot(outer, outer) == 0) /* no tet joins them: outside the skyline */
                continue;
            fem_mat3 block =
                fem_mat_add_scaled(fem_mat_diagonal(mu * fem_mat_trace(outer)), lambda, outer);
            block = fem_mat_add_scaled(block, mu, fem_mat_transpose(outer));
            fem_vec3 along = fem_from_floats(sums->fibre.direction);
            if (sums->fibre.modulus > 0)
                block = fem_mat_add_scaled(
                    block, sums->fibre.modulus * fem_dot(along, fem_mat_apply(outer, along)),
                    fem_mat_outer(along, along));
            sim_skyline_add(&coarse->skyline, coarse->stiffness, sums->slot_nodes[a],
                            sums->slot_nodes[b], &block);
        }
        for (size_t i = 0; i < 3; i++)
            memset(sums->products[3 * a + i], 0, (3 * a + 6) / 4 * sizeof(fem_double4));
        sums->node_slots[sums->slot_nodes[a]] = 0;
    }
    sums->slot_count = 0;
}

static void add_tet(accumulator *sums, const sim_coarse_space *coarse, const uint32_t corners[4],
                    const fem_vec3 gradients[4], double volume)
{
    fem_double4 by_slot[MAX_SLOTS];
    uint64_t touched = 0;
    for (int i = 0; i < 4; i++) {
        const uint32_t *nodes = coarse->clusters[coarse->node_clusters[corners[i]]].corners;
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
            int slot = sums->node_slots[nodes[c]] - 1;
            if (touched >> slot & 1)
                by_slot[slot] += weights[c] * gradient;
            else
                by_slot[slot] = weights[c] * gradient;
            touched |= UINT64_C(1) << slot;
        }
    }
    fem_double4 packed[STRIDE + 1];
    memset(packed, 0, (3 * (size_t)sums->slot_count + 7) / 4 * sizeof(fem_double4));
    for (uint64_t left = touched; left; left &= left - 1) {
        size_t slot = (size_t)__builtin_ctzll(left);
        memcpy((double *)packed + 3 * slot, &by_slot[slot], sizeof(fem_double4));
    }
    for (uint64_t left = touched; left; left &= left - 1) {
        size_t a = (size_t)__builtin_ctzll(left);
        fem_double4 scaled = by_slot[a] * volume;
        for (size_t k = 0; 4 * k < 3 * a + 3; k++) {
            FEM_UNROLL
            for (size_t i = 0; i < 3; i++)
                sums->products[3 * a + i][k] += scaled[i] * packed[k];
        }
    }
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
        for (size_t b = 0; b < 8; b++)
            if (sums[a][b / 4][b % 4] > 0 && cluster->corners[a] >= cluster->corners[b])
                coarse->masses[sim_coarse_mass_at(coarse, cluster->corners[a],
                                                  cluster->corners[b])] += sums[a][b / 4][b % 4];
}

void FEM_VARIANT(sim_coarse_assemble)(sim_flex_model *model, const fem_mesh *mesh,
                                      const fem_materials *materials)
{
    sim_coarse_space *coarse = &model->coarse;

    fem_pool pool = {0};
    accumulator *sums = FEM_TAKE(&pool, accumulator, 1);
    sums->node_slots = FEM_TAKE(&pool, uint8_t, coarse->size);
    for (size_t t = 0; t < model->tet_count; t++) {
        uint32_t tet = model->elements[t];
        fem_fibre fibre = materials->fibres ? materials->fibres[tet] : (fem_fibre){0};
        if (sums->slot_count > FLUSH_SLOTS || !fem_fibres_match(&fibre, &sums->fibre) ||
            sums->material != fem_element_material(materials, tet))
            flush(sums, coarse);
        sums->material = fem_element_material(materials, tet);
        sums->fibre = fibre;
        fem_vec3 gradients[4];
        double volume = fem_tet_gradients(gradients, mesh->nodes, mesh->tets[tet]);
        add_tet(sums, coarse, model->corners[t], gradients, volume * fem_mesh_fill(mesh, tet));
    }
    flush(sums, coarse);
    fem_pool_free(&pool);
    for (size_t c = 0; c < coarse->cluster_count; c++)
        add_masses(coarse, &coarse->clusters[c], model->masses);
}
