#include "mechanics/assembly.h"

#include "mechanics/influence.h"
#include "mechanics/pressure.h"
#include "mechanics/springs.h"
#include "mechanics/tet_stiffness.h"

/* K is assembled in two passes: first its sparsity pattern, then its values. */
typedef struct {
    fem_stiffness matrix;
    const fem_mesh *mesh;
    const fem_materials *materials;
    fem_indices rows, columns; /* blocks outside the tets' own pattern */
    fem_springs springs;
    size_t cell_count;
    fem_groups cells;
} assembly;

static int compare_indices(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static void find_columns(assembly *work, fem_pool *pool)
{
    const fem_mesh *mesh = work->mesh;
    size_t width = mesh->edges ? FEM_TET_NODES : 4;
    uint32_t *nodes = FEM_NEW(uint32_t, width * mesh->tet_count + FEM_TET_NODES);
    for (size_t t = 0; t < mesh->tet_count; t++)
        fem_element_nodes(nodes + width * t, mesh, t);
    fem_groups around = fem_groups_by_label(nodes, width * mesh->tet_count, mesh->node_count);
    fem_groups further = fem_groups_by_label(work->rows.items, work->rows.count, mesh->node_count);
    fem_indices columns = {0}, found = {0};
    uint32_t *last_row = FEM_NEW(uint32_t, mesh->node_count); /* from 1 */
    for (uint32_t n = 0; n < mesh->node_count; n++) {
        found.count = 0;
        for (uint32_t i = around.start[n]; i < around.start[n + 1]; i++)
            for (size_t k = 0, first = around.members[i] / width * width; k < width; k++)
                FEM_PUSH(found, nodes[first + k]);
        for (uint32_t i = further.start[n]; i < further.start[n + 1]; i++)
            FEM_PUSH(found, work->columns.items[further.members[i]]);
        size_t start = columns.count;
        FEM_PUSH(columns, n);
        for (size_t i = 0; i < found.count; i++) {
            if (found.items[i] > n && last_row[found.items[i]] != n + 1)
                FEM_PUSH(columns, found.items[i]);
            last_row[found.items[i]] = n + 1;
        }
        qsort(columns.items + start, columns.count - start, sizeof(uint32_t), compare_indices);
        work->matrix.row_starts[n + 1] = (uint32_t)columns.count;
    }
    fem_free(last_row);
    fem_free(nodes);
    fem_free(found.items);
    fem_groups_free(&further);
    fem_groups_free(&around);
    work->matrix.block_count = columns.count;
    work->matrix.columns = fem_pool_adopt(pool, columns.items);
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

/* Only for row <= column. */
static void add_block(assembly *work, uint32_t row, uint32_t column, fem_mat3 added)
{
    if (work->matrix.blocks) {
        fem_mat3 *block = block_of(&work->matrix, row, column);
        *block = fem_mat_add_scaled(*block, 1, added);
    } else if (row != column) {
        FEM_PUSH(work->rows, row);
        FEM_PUSH(work->columns, column);
    }
}

static void add_tet(assembly *work, size_t t)
{
    const fem_mesh *mesh = work->mesh;
    uint32_t nodes[FEM_TET_NODES];
    fem_tet_point points[FEM_TET_POINTS];
    fem_tet_terms terms = {fem_element_nodes(nodes, mesh, t),
                           fem_tet_quadrature(points, mesh, t),
                           points,
                           fem_material_mu(fem_element_material(work->materials, t)),
                           fem_element_lambda(work->materials, t),
                           .kappa = mesh->edges ? fem_pressure_modulus(work->materials, t) : 0};
    for (int q = 0; q < terms.point_count && work->materials->fibres; q++) {
        terms.fibre_modulus = work->materials->fibres[t].modulus;
        terms.fibres[q] = fem_from_floats(work->materials->fibres[t].direction);
    }
    fem_tet_matrix matrix;
    FEM_DISPATCH(fem_tet_stiffness)(&matrix, &terms);
    for (int a = 0; a < terms.node_count; a++)
        for (int b = 0; b < terms.node_count; b++)
            if (nodes[a] <= nodes[b])
                add_block(work, nodes[a], nodes[b], fem_tet_block(&matrix, a, b));
}

static void add_tether(assembly *work, size_t t, double reach)
{
    const uint32_t *tet = work->mesh->tets[t];
    fem_influence tether = fem_influence_of(work->mesh, work->materials, t, reach);
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < 4; b++)
            if (tet[a] <= tet[b])
                add_block(work, tet[a], tet[b],
                          fem_mat_diagonal((a == b ? tether.diagonal : 0) - tether.coupling));
}

/* Adds stiffness g g^T, where g has these vectors at these nodes. */
static void add_outer(assembly *work, double stiffness, const uint32_t *nodes, const fem_vec3 *g,
                      size_t count)
{
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            if (nodes[a] <= nodes[b])
                add_block(work, nodes[a], nodes[b],
                          fem_mat_outer(fem_scale(g[a], stiffness), g[b]));
}

static void add_spring(assembly *work, const fem_spring *spring)
{
    fem_vec3 axis = fem_spring_at(spring, work->mesh->nodes, NULL).axis;
    add_outer(work, spring->stiffness, spring->nodes, (fem_vec3[]){fem_scale(axis, -1), axis}, 2);
}

static void add_cell(assembly *work, const uint32_t *tets, size_t tet_count)
{
    const fem_mesh *mesh = work->mesh;
    uint32_t nodes[4 * FEM_MAX_CELL_TETS];
    fem_vec3 sums[4 * FEM_MAX_CELL_TETS];
    size_t count = 0;
    double total = 0;
    for (size_t t = 0; t < tet_count; t++) {
        const uint32_t *tet = mesh->tets[tets[t]];
        fem_vec3 g[4];
        double volume = fem_tet_gradients(g, mesh->nodes, tet) * fem_mesh_fill(mesh, tets[t]);
        total += volume;
        for (int corner = 0; corner < 4; corner++) {
            size_t at = 0;
            while (at < count && nodes[at] != tet[corner])
                at++;
            if (at == count)
                sums[count++] = fem_vec(0, 0, 0);
            nodes[at] = tet[corner];
            sums[at] = fem_add_scaled(sums[at], volume, g[corner]);
        }
    }
    add_outer(work, fem_pressure_modulus(work->materials, tets[0]) / total, nodes, sums, count);
}

static void add_springs_and_cells(assembly *work)
{
    for (size_t s = 0; s < work->springs.count; s++)
        add_spring(work, &work->springs.items[s]);
    for (size_t c = 0; c < work->cell_count; c++)
        add_cell(work, work->cells.members + work->cells.start[c],
                 work->cells.start[c + 1] - work->cells.start[c]);
}

fem_stiffness fem_assemble(const fem_materials *materials, const fem_mesh *mesh, fem_pool *pool)
{
    assembly work = {.matrix = {.node_count = mesh->node_count,
                                .masses = fem_pool_adopt(pool, fem_node_masses(materials, mesh)),
                                .start_count = mesh->node_count + 1,
                                .row_starts = FEM_TAKE(pool, uint32_t, mesh->node_count + 1)},
                     .mesh = mesh,
                     .materials = materials};
    bool has_springs = fem_has_model(materials, "springs"),
         tethers = fem_has_model(materials, "influence");
    if (has_springs) {
        work.springs = fem_springs_of_tets(mesh, materials, NULL, mesh->tet_count);
        fem_springs_merge(&work.springs);
    }
    work.cells = fem_pressure_groups(&work.cell_count, mesh, materials, NULL, mesh->tet_count);
    add_springs_and_cells(&work);
    find_columns(&work, pool);

    work.matrix.blocks = FEM_TAKE(pool, fem_mat3, work.matrix.block_count);
    add_springs_and_cells(&work);
    double reach = fem_influence_length(mesh);
    for (size_t t = 0; t < mesh->tet_count && !has_springs; t++)
        if (tethers)
            add_tether(&work, t, reach);
        else
            add_tet(&work, t);
    fem_groups_free(&work.cells);
    fem_free(work.springs.items);
    fem_free(work.rows.items);
    fem_free(work.columns.items);
    return work.matrix;
}

fem_groups fem_stiffness_graph(const fem_stiffness *stiffness)
{
    size_t count = stiffness->block_count;
    uint32_t *ends = FEM_NEW(uint32_t, 2 * count);
    for (uint32_t n = 0; n < stiffness->node_count; n++)
        for (size_t b = stiffness->row_starts[n]; b < stiffness->row_starts[n + 1]; b++) {
            ends[2 * b] = stiffness->columns[b] == n ? FEM_NONE : n;
            ends[2 * b + 1] = stiffness->columns[b] == n ? FEM_NONE : stiffness->columns[b];
        }
    fem_groups graph = fem_groups_by_label(ends, 2 * count, stiffness->node_count);
    for (size_t i = 0; i < graph.start[stiffness->node_count]; i++)
        graph.members[i] = ends[graph.members[i] ^ 1];
    fem_free(ends);
    return graph;
}
