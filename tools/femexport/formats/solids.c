#include "formats/solids.h"

#include "body/quadratic.h"

fem_status solids_export(job *j, solids_writer *write, fem_error *err)
{
    bool done = false;
    FEM_TRY(selection_next(&j->selection, &done, err));
    solid_set all = {0};
    for (size_t i = 0; i < j->selection.meshes.count; i++) {
        const export_mesh *mesh = &j->selection.meshes.items[i];
        if (mesh->state->topology.mesh.tet_count == 0)
            continue;
        FEM_PUSH(all.bodies, *mesh);
        all.node_count += mesh->state->topology.mesh.node_count;
        all.tet_count += mesh->state->topology.mesh.tet_count;
    }
    fem_status status =
        all.bodies.count > 0
            ? write(j, &all, err)
            : fem_fail(err, FEM_BAD_INPUT, "no tetrahedra in this stream: mesh2tet makes a solid");
    free(all.bodies.items);
    return status;
}

void solids_print_nodes(job *j, const solid_set *all, sink *out)
{
    for (size_t b = 0, number = 1; b < all->bodies.count; b++) {
        const export_mesh *mesh = &all->bodies.items[b];
        fem_vec3 *points =
            fem_mesh_node_values(&mesh->state->topology.mesh, mesh->state->positions);
        for (size_t n = 0; n < mesh->state->topology.mesh.node_count; n++) {
            sink_print(out, "%zu ", number++);
            job_print_point(j, out, fem_sub(points[n], mesh->origin));
            sink_print(out, "\n");
        }
        free(points);
    }
}

void solids_print_tet(const fem_mesh *mesh, size_t tet, size_t first,
                      const uint8_t edges[FEM_TET_EDGES], sink *out)
{
    for (int c = 0; c < 4; c++)
        sink_print(out, " %zu", first + mesh->tets[tet][c]);
    for (int e = 0; edges && e < FEM_TET_EDGES; e++)
        sink_print(out, " %zu", first + mesh->edges[tet][edges[e]]);
}
