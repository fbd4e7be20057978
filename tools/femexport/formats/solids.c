#include "formats/solids.h"

fem_status solids_export(job *j, solids_writer *write, fem_error *err)
{
    bool done = false;
    FEM_TRY(take_next(&j->take, &done, err));
    solids all = {0};
    for (size_t i = 0; i < j->take.subjects.count; i++) {
        const subject *s = &j->take.subjects.items[i];
        if (s->state->mesh.tet_count == 0)
            continue;
        FEM_PUSH(all.bodies, *s);
        all.node_count += s->state->mesh.node_count;
        all.tet_count += s->state->mesh.tet_count;
    }
    fem_status status =
        all.bodies.count > 0
            ? write(j, &all, err)
            : fem_fail(err, FEM_BAD_INPUT, "no tetrahedra in this stream: mesh2tet makes a solid");
    free(all.bodies.items);
    return status;
}

void solids_print_nodes(job *j, const solids *all, sink *out)
{
    for (size_t b = 0, number = 1; b < all->bodies.count; b++) {
        const subject *s = &all->bodies.items[b];
        for (size_t n = 0; n < s->state->mesh.node_count; n++) {
            sink_print(out, "%zu ", number++);
            job_print_point(j, out, fem_sub(s->state->positions[n], s->origin));
            sink_print(out, "\n");
        }
    }
}
