#include "elements/flex.h"

#include <string.h>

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

/* Sorts by the piece's longest axis first, which keeps the skyline's rows short. */
static uint64_t corner_key(const cell *of, uint32_t corner, const int axes[3])
{
    uint64_t key = 0;
    for (int i = 0; i < 3; i++)
        key = key << 20 | (of->at[axes[i]] + (corner >> axes[i] & 1));
    return key;
}

static void rank_axes(int axes[3], const cell *cells, size_t count)
{
    fem_aabb box = fem_aabb_empty();
    for (size_t c = 0; c < count; c++)
        box = fem_aabb_include(box, fem_vec(cells[c].at[0], cells[c].at[1], cells[c].at[2]));
    fem_vec3 size = fem_aabb_size(box);
    for (int i = 0; i < 3; i++) {
        int rank = 0;
        for (int j = 0; j < 3; j++)
            rank += size.at[j] > size.at[i] || (size.at[j] == size.at[i] && j < i);
        axes[rank] = i;
    }
}

static void number_corners(sim_coarse_space *coarse, const cell *cells, size_t node_count,
                           const sim_flex_model *model)
{
    uint32_t *sets = join_corners(coarse, cells, model);
    size_t set_count = fem_sets_number(sets, 8 * coarse->cluster_count);
    int axes[3] = {0};
    rank_axes(axes, cells, coarse->cluster_count);
    uint64_t *keys = FEM_NEW(uint64_t, set_count);
    memset(keys, 0xff, set_count * sizeof *keys); /* those that stay unused sort last */
    for (size_t n = 0; n < node_count; n++) {
        uint32_t cluster = coarse->node_clusters[n];
        double weights[8];
        sim_coarse_weights(weights, coarse->across[n]);
        for (uint32_t c = 0; c < 8; c++)
            if (weights[c] > 0 && keys[sets[8 * cluster + c]] == UINT64_MAX) {
                keys[sets[8 * cluster + c]] = corner_key(&cells[cluster], c, axes);
                coarse->size++;
            }
    }
    uint32_t *order = fem_order_by_key(keys, set_count), *numbers = FEM_NEW(uint32_t, set_count);
    for (size_t i = 0; i < set_count; i++)
        numbers[order[i]] = (uint32_t)FEM_MIN(i, coarse->size);
    for (size_t i = 0; i < 8 * coarse->cluster_count; i++)
        coarse->clusters[i / 8].corners[i % 8] = numbers[sets[i]];
    fem_free(numbers);
    fem_free(order);
    fem_free(keys);
    fem_free(sets);
}

static void shape_skyline(sim_coarse_space *coarse, size_t node_count, const sim_flex_model *model,
                          fem_pool *pool)
{
    /* The lowest coarse node that each node depends on, and that any node of its tets does. */
    uint32_t *own = FEM_NEW(uint32_t, node_count), *lowest = FEM_NEW(uint32_t, node_count);
    uint8_t *depends = FEM_NEW(uint8_t, node_count);
    for (size_t n = 0; n < node_count; n++) {
        const uint32_t *corners = coarse->clusters[coarse->node_clusters[n]].corners;
        double weights[8];
        sim_coarse_weights(weights, coarse->across[n]);
        own[n] = lowest[n] = FEM_NONE;
        for (int c = 0; c < 8; c++)
            if (weights[c] > 0) {
                own[n] = FEM_MIN(own[n], corners[c]);
                depends[n] |= (uint8_t)(1 << c);
            }
    }
    for (size_t t = 0; t < model->tet_count; t++) {
        const uint32_t *tet = model->corners[t];
        uint32_t low = FEM_NONE;
        for (int i = 0; i < 4; i++)
            low = FEM_MIN(low, own[tet[i]]);
        for (int i = 0; i < 4; i++)
            lowest[tet[i]] = FEM_MIN(lowest[tet[i]], low);
    }
    uint32_t *first = fem_sets_new(coarse->size);
    for (size_t n = 0; n < node_count; n++)
        for (int c = 0; c < 8; c++)
            if (depends[n] >> c & 1) {
                uint32_t *column = &first[coarse->clusters[coarse->node_clusters[n]].corners[c]];
                *column = FEM_MIN(*column, lowest[n]);
            }
    sim_skyline_shape(&coarse->skyline, first, coarse->size, pool);
    fem_free(first);
    fem_free(depends);
    fem_free(lowest);
    fem_free(own);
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
    number_corners(coarse, cells, node_count, model);
    fem_free(cells);
    shape_skyline(coarse, node_count, model, pool);

    coarse->stiffness = FEM_TAKE(pool, double, coarse->skyline.value_count);
    coarse->masses = FEM_TAKE(pool, double, coarse->skyline.value_count / 3);
}
