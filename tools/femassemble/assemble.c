#include "assemble.h"

#include "base/sets.h"

static int compare_indices(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* `around` lists each node's corners, as 4 * tet + corner. */
static void find_columns(fem_stiffness *stiffness, const fem_mesh *mesh, const fem_groups *around,
                         fem_pool *pool)
{
    fem_indices columns = {0};
    uint32_t *last_row = FEM_NEW(uint32_t, mesh->node_count); /* from 1 */
    for (uint32_t n = 0; n < mesh->node_count; n++) {
        size_t start = columns.count;
        FEM_PUSH(columns, n);
        for (uint32_t i = around->start[n]; i < around->start[n + 1]; i++)
            for (int corner = 0; corner < 4; corner++) {
                uint32_t other = mesh->tets[around->members[i] / 4][corner];
                if (other > n && last_row[other] != n + 1)
                    FEM_PUSH(columns, other);
                last_row[other] = n + 1;
            }
        qsort(columns.items + start, columns.count - start, sizeof(uint32_t), compare_indices);
        stiffness->row_starts[n + 1] = (uint32_t)columns.count;
    }
    free(last_row);
    stiffness->block_count = columns.count;
    stiffness->columns = fem_pool_adopt(pool, columns.items);
}

static fem_mat3 *block_of(const fem_stiffness *stiffness, uint32_t row, uint32_t column)
{
    uint32_t low = stiffness->row_starts[row], high = stiffness->row_starts[row + 1];
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(stiffness->columns[middle] <= column ? &low : &high) = middle;
    }
    return &stiffness->blocks[low];
}

static void add_tet(fem_stiffness *stiffness, const fem_material *material, const fem_mesh *mesh,
                    size_t t)
{
    const uint32_t *tet = mesh->tets[t];
    fem_vec3 g[4];
    double volume = fem_tet_gradients(g, mesh->nodes, tet) * fem_mesh_fill(mesh, t);
    double mu = volume * fem_material_mu(material), lambda = volume * fem_material_lambda(material);
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < 4; b++) {
            if (tet[a] > tet[b])
                continue;
            fem_mat3 outer = fem_mat_outer(g[a], g[b]);
            fem_mat3 added = fem_mat_diagonal(mu * fem_mat_trace(outer));
            added = fem_mat_add_scaled(added, lambda, outer);
            added = fem_mat_add_scaled(added, mu, fem_mat_transpose(outer));
            fem_mat3 *block = block_of(stiffness, tet[a], tet[b]);
            *block = fem_mat_add_scaled(*block, 1, added);
        }
}

fem_stiffness assemble(const fem_matter *matter, const fem_mesh *mesh, fem_pool *pool)
{
    fem_stiffness stiffness = {
        .node_count = mesh->node_count,
        .masses = fem_pool_adopt(pool, fem_matter_node_masses(matter, mesh)),
        .start_count = mesh->node_count + 1,
        .row_starts = FEM_TAKE(pool, uint32_t, mesh->node_count + 1),
    };
    fem_groups around =
        fem_groups_by_label((const uint32_t *)mesh->tets, 4 * mesh->tet_count, mesh->node_count);
    find_columns(&stiffness, mesh, &around, pool);
    fem_groups_free(&around);
    stiffness.blocks = FEM_TAKE(pool, fem_mat3, stiffness.block_count);
    for (size_t t = 0; t < mesh->tet_count; t++)
        add_tet(&stiffness, fem_matter_of(matter, t), mesh, t);
    return stiffness;
}
