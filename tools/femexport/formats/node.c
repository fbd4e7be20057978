/* TetGen's .node and .ele. With several bodies, a tet's attribute is its body, from 1. */
#include "formats/formats.h"
#include "formats/solids.h"

/* As comments, because some readers take only whole numbers for attributes. */
static void write_fill(const solid_set *all, sink *out)
{
    for (size_t b = 0, number = 1; b < all->bodies.count; b++) {
        const fem_mesh *mesh = &all->bodies.items[b].state->topology.mesh;
        for (size_t t = 0; t < mesh->tet_count; t++, number++)
            if (fem_mesh_fill(mesh, t) < 1)
                sink_print(out, "# fill %zu %.9g\n", number, fem_mesh_fill(mesh, t));
    }
}

static fem_status write_pair(job *j, const solid_set *all, fem_error *err)
{
    sink nodes, tets;
    FEM_TRY(outputs_open(&j->files, ".ele", FEM_OUTPUT_TEXT, &tets, err));
    FEM_TRY(outputs_open(&j->files, NULL, FEM_OUTPUT_TEXT, &nodes, err));
    sink_print(&nodes, "%zu 3 0 0\n", all->node_count);
    solids_print_nodes(j, all, &nodes);

    static const uint8_t edges[FEM_TET_EDGES] = {5, 3, 0, 1, 4, 2}; /* in TetGen's order */
    bool several = all->bodies.count > 1, quadratic = true;
    for (size_t b = 0; b < all->bodies.count; b++)
        quadratic &= all->bodies.items[b].state->topology.mesh.edges != NULL;
    sink_print(&tets, "%zu %d %d\n", all->tet_count, quadratic ? FEM_TET_NODES : 4, several);
    for (size_t b = 0, number = 1, first = 1; b < all->bodies.count; b++) {
        const fem_mesh *mesh = &all->bodies.items[b].state->topology.mesh;
        for (size_t t = 0; t < mesh->tet_count; t++) {
            sink_print(&tets, "%zu", number++);
            solids_print_tet(mesh, t, first, quadratic ? edges : NULL, &tets);
            if (several)
                sink_print(&tets, " %zu", b + 1);
            sink_print(&tets, "\n");
        }
        first += mesh->node_count;
    }
    write_fill(all, &tets);
    FEM_TRY(outputs_finish(&j->files, &nodes, err));
    return outputs_finish(&j->files, &tets, err);
}

fem_status node_write(job *j, fem_error *err)
{
    return solids_export(j, write_pair, err);
}
