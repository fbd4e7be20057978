/* Gmsh's text format 2.2, which more programs read than any later one. A tet's physical group and
 * entity are its body, from 1. */
#include "formats/formats.h"
#include "formats/solids.h"

enum { GMSH_TETRAHEDRON = 4, GMSH_SECOND_ORDER = 11 };
static const uint8_t GMSH_EDGES[FEM_TET_EDGES] = {0, 1, 2, 3, 5, 4};

static void write_fill(const solid_set *all, sink *out)
{
    sink_print(out, "$ElementData\n1\n\"fill\"\n1\n0\n3\n0\n1\n%zu\n", all->tet_count);
    for (size_t b = 0, number = 1; b < all->bodies.count; b++) {
        const fem_mesh *mesh = &all->bodies.items[b].state->topology.mesh;
        for (size_t t = 0; t < mesh->tet_count; t++)
            sink_print(out, "%zu %.9g\n", number++, fem_mesh_fill(mesh, t));
    }
    sink_print(out, "$EndElementData\n");
}

static fem_status write_mesh(job *j, const solid_set *all, fem_error *err)
{
    sink out;
    FEM_TRY(outputs_open(&j->files, NULL, FEM_OUTPUT_TEXT, &out, err));
    sink_print(&out, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%zu\n", all->node_count);
    solids_print_nodes(j, all, &out);
    sink_print(&out, "$EndNodes\n$Elements\n%zu\n", all->tet_count);
    bool partly_filled = false;
    for (size_t b = 0, number = 1, first = 1; b < all->bodies.count; b++) {
        const fem_mesh *mesh = &all->bodies.items[b].state->topology.mesh;
        for (size_t t = 0; t < mesh->tet_count; t++) {
            sink_print(&out, "%zu %d 2 %zu %zu", number++,
                       mesh->edges ? GMSH_SECOND_ORDER : GMSH_TETRAHEDRON, b + 1, b + 1);
            solids_print_tet(mesh, t, first, mesh->edges ? GMSH_EDGES : NULL, &out);
            sink_print(&out, "\n");
        }
        first += mesh->node_count;
        partly_filled |= mesh->fill != NULL;
    }
    sink_print(&out, "$EndElements\n");
    if (partly_filled)
        write_fill(all, &out);
    return outputs_finish(&j->files, &out, err);
}

fem_status msh_write(job *j, fem_error *err)
{
    return solids_export(j, write_mesh, err);
}
