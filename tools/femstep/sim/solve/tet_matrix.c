#include "solve/tet_matrix.h"

#include "elements/tet_points.h"

sim_corner_space sim_corner_space_new(const sim_flex_model *model, fem_pool *pool)
{
    sim_corner_space space = {fem_pool_alloc(pool, model->node_count, sizeof *space.parents),
                              FEM_TAKE(pool, uint32_t, model->corner_count),
                              fem_pool_alloc(pool, model->tet_count, sizeof *space.slopes),
                              FEM_TAKE(pool, float, model->corner_count)};
    bool *seen = FEM_NEW(bool, model->node_count);
    for (uint32_t t = 0, count = 0; t < model->tet_count; t++) {
        const uint32_t *tet = model->corners[t];
        for (int c = 0; c < 4; c++)
            if (!seen[tet[c]]) {
                seen[tet[c]] = true;
                space.nodes[count] = tet[c];
                space.parents[tet[c]][0] = space.parents[tet[c]][1] = count++;
            }
        for (int i = 0; i < 2 * FEM_TET_EDGES && model->edges; i++)
            space.parents[model->edges[t][i / 2]][i % 2] =
                space.parents[tet[FEM_EDGE_ENDS[i / 2][i % 2]]][0];
        fem_tet_point points[FEM_TET_POINTS];
        fem_tet_terms terms = sim_tet_terms(points, model, t);
        for (int q = 0; q < terms.point_count; q++) {
            for (int n = 0; n < terms.node_count; n++)
                space.slopes[t][n] +=
                    fem_float4_from(fem_scale(points[q].gradients[n], points[q].volume));
            for (int c = 0; c < 4; c++)
                space.weights[space.parents[tet[c]][0]] += (float)points[q].volume;
        }
    }
    for (size_t c = 0; c < model->corner_count; c++)
        space.weights[c] = 1 / space.weights[c];
    fem_free(seen);
    return space;
}

fem_cholesky sim_tet_matrix_pattern(const sim_flex_model *model, const sim_corner_space *corners,
                                    fem_pool *pool)
{
    size_t width = model->edges && !corners ? FEM_TET_NODES : 4,
           count = corners ? model->corner_count : model->node_count;
    uint32_t *groups = FEM_NEW(uint32_t, width * model->tet_count), nodes[FEM_TET_NODES];
    for (size_t t = 0; t < model->tet_count; t++) {
        sim_tet_nodes(nodes, model, t);
        for (size_t n = 0; n < width; n++)
            groups[width * t + n] = corners ? corners->parents[nodes[n]][0] : nodes[n];
    }
    fem_vec3 *places = FEM_NEW(fem_vec3, count);
    for (size_t n = 0; n < count; n++)
        places[n] = fem_from_float4(model->rest[corners ? corners->nodes[n] : n]);
    fem_groups graph = fem_graph_of_groups(groups, width, model->tet_count, count);
    fem_cholesky pattern;
    fem_cholesky_analyse(&pattern, &graph, places, count, 3, pool);
    fem_groups_free(&graph);
    fem_free(places);
    fem_free(groups);
    return pattern;
}
