#include "elements/flex.h"

typedef struct {
    uint32_t at[3];
} cell;

/* Returns each node's cluster. */
static uint32_t *find_clusters(sim_coarse_space *coarse, const cell *cells, size_t node_count,
                               const sim_flex_model *model)
{
    uint32_t *clusters = fem_sets_new(node_count);
    uint64_t *keys = FEM_NEW(uint64_t, node_count);
    for (size_t n = 0; n < node_count; n++)
        keys[n] = fem_morton_code(cells[n].at);
    for (size_t t = 0; t < model->tet_count; t++) {
        const uint32_t *tet = model->corners[t];
        for (int i = 1; i < 4; i++) {
            int j = 0;
            while (keys[tet[j]] != keys[tet[i]])
                j++;
            if (j < i && clusters[tet[i]] != clusters[tet[j]])
                fem_sets_join(clusters, tet[i], tet[j]);
        }
    }
    coarse->cluster_count = fem_sets_number(clusters, node_count);
    fem_free(keys);
    return clusters;
}

/* Returns the cell of each cluster. */
static cell *renumber(sim_coarse_space *coarse, uint32_t *nodes, size_t node_count,
                      sim_flex_model *model, const fem_mesh *mesh,
                      const fem_coarse_grid *coarse_grid)
{
    cell *cells = FEM_NEW(cell, node_count);
    fem_vec3 *across = FEM_NEW(fem_vec3, node_count);
    for (size_t n = 0; n < node_count; n++)
        across[n] = fem_coarse_grid_locate(coarse_grid, mesh->nodes[nodes[n]], cells[n].at);
    uint32_t *clusters = find_clusters(coarse, cells, node_count, model);
    fem_groups groups = fem_groups_by_label(clusters, node_count, coarse->cluster_count);
    uint32_t *before = fem_copy(nodes, node_count, sizeof *nodes),
             *after = FEM_NEW(uint32_t, node_count);
    cell *cluster_cells = FEM_NEW(cell, coarse->cluster_count);
    for (uint32_t n = 0; n < node_count; n++) {
        uint32_t old = groups.members[n];
        after[old] = n;
        nodes[n] = before[old];
        coarse->across[n] = fem_float4_from(across[old]);
        coarse->node_clusters[n] = clusters[old];
        cluster_cells[clusters[old]] = cells[old];
    }
    for (size_t i = 0; i < 4 * model->tet_count; i++)
        model->corners[i / 4][i % 4] = after[model->corners[i / 4][i % 4]];
    fem_groups_free(&groups);
    fem_free(before);
    fem_free(after);
    fem_free(clusters);
    fem_free(across);
    fem_free(cells);
    return cluster_cells;
}

/* Joins the corners that two clusters have at the same point of the coarse grid. */
static void share_corners(uint32_t *sets, const cell *cells, uint32_t a, uint32_t b)
{
    for (uint32_t corner = 0; corner < 8; corner++) {
        uint32_t other = 0;
        for (int i = 0; i < 3; i++) {
            uint32_t offset = cells[a].at[i] + (corner >> i & 1) - cells[b].at[i];
            other |= offset <= 1 ? offset << i : 8;
        }
        if (other < 8)
            fem_sets_join(sets, 8 * a + corner, 8 * b + other);
    }
}

/* Sets of corners, each numbered 8 * cluster + corner. */
static uint32_t *join_corners(const sim_coarse_space *coarse, const cell *cells,
                              const sim_flex_model *model)
{
    enum { CACHE_SIZE = 256 }; /* pairs already joined, by hash: neighbouring tets repeat them */
    uint64_t recent[CACHE_SIZE] = {0};
    uint32_t *sets = fem_sets_new(8 * coarse->cluster_count);
    for (size_t t = 0; t < model->tet_count; t++)
        for (int i = 1; i < 4; i++)
            for (int j = 0; j < i; j++) {
                uint32_t a = coarse->node_clusters[model->corners[t][i]];
                uint32_t b = coarse->node_clusters[model->corners[t][j]];
                uint64_t pair = (uint64_t)a << 32 | b, *seen = &recent[(37 * a + b) % CACHE_SIZE];
                if (a != b && *seen != pair) {
                    *seen = pair;
                    share_corners(sets, cells, a, b);
                }
            }
    return sets;
}

static void number_corners(sim_coarse_space *coarse, const cell *cells, sim_flex_model *model)
{
    uint32_t *sets = join_corners(coarse, cells, model);
    size_t set_count = fem_sets_number(sets, 8 * coarse->cluster_count);
    uint32_t *numbers = FEM_NEW(uint32_t, set_count); /* plus 1 */
    coarse->places = FEM_TAKE(&model->pool, fem_vec3, set_count);
    for (size_t n = 0; n < model->node_count; n++) {
        uint32_t cluster = coarse->node_clusters[n];
        const uint32_t *at = cells[cluster].at;
        double weights[8];
        sim_coarse_weights(weights, coarse->across[n]);
        for (uint32_t c = 0; c < 8; c++)
            if (weights[c] > 0 && !numbers[sets[8 * cluster + c]]) {
                coarse->places[coarse->size] =
                    fem_vec(at[0] + (c & 1), at[1] + (c >> 1 & 1), at[2] + (c >> 2));
                numbers[sets[8 * cluster + c]] = (uint32_t)++coarse->size;
            }
    }
    for (size_t i = 0; i < 8 * coarse->cluster_count; i++)
        coarse->clusters[i / 8].corners[i % 8] =
            numbers[sets[i]] ? numbers[sets[i]] - 1 : (uint32_t)coarse->size;
    fem_free(numbers);
    fem_free(sets);
}

void sim_coarse_choose_samples(sim_flex_model *model, const fem_mesh *mesh)
{
    sim_coarse_space *coarse = &model->coarse;
    size_t node_count = model->node_count;
    uint32_t *best = FEM_NEW(uint32_t, node_count);
    double *fills = FEM_NEW(double, node_count);
    for (uint32_t t = 0; t < model->tet_count; t++) {
        double fill = fem_mesh_fill(mesh, model->elements[t]);
        for (int i = 0; i < 4; i++)
            if (fill > fills[model->corners[t][i]]) {
                fills[model->corners[t][i]] = fill;
                best[model->corners[t][i]] = t;
            }
    }
    for (size_t c = 0; c < coarse->cluster_count; c++) {
        sim_cluster *cluster = &coarse->clusters[c];
        for (uint32_t s = 0; s < SIM_CLUSTER_SAMPLES; s++)
            cluster->samples[s] = best[cluster->first_node + (2 * s + 1) * cluster->node_count /
                                                                 (2 * SIM_CLUSTER_SAMPLES)];
    }
    fem_free(fills);
    fem_free(best);
}

void sim_coarse_arrange(sim_flex_model *model, const fem_mesh *mesh,
                        const fem_coarse_grid *coarse_grid)
{
    sim_coarse_space *coarse = &model->coarse;
    size_t node_count = model->node_count;
    fem_pool *pool = &model->pool;
    *coarse = (sim_coarse_space){.across = FEM_TAKE(pool, fem_float4, node_count),
                                 .node_clusters = FEM_TAKE(pool, uint32_t, node_count)};
    cell *cells = renumber(coarse, model->nodes, node_count, model, mesh, coarse_grid);
    coarse->clusters = FEM_TAKE(pool, sim_cluster, coarse->cluster_count);
    for (size_t n = node_count; n-- > 0;) {
        coarse->clusters[coarse->node_clusters[n]].first_node = (uint32_t)n;
        coarse->clusters[coarse->node_clusters[n]].node_count++;
    }
    number_corners(coarse, cells, model);
    fem_free(cells);
}
