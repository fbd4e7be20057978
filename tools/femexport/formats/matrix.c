/* The stiffness K and the lumped mass M of the unbroken bodies at rest, as Matrix Market. Row
 * 3 n + axis belongs to node n of the .node and .msh files, in their axes. */
#include "formats/formats.h"
#include "formats/solids.h"

#include "body/stiffness.h"

#define MATRIX_HEADER "%%%%MatrixMarket matrix coordinate real symmetric\n%% %s\n%zu %zu %zu\n"

/* The format wants the lower triangle, which is the transpose of what is stored. */
static void write_stiffness(const fem_stiffness *k, fem_mat3 rotation, size_t first, sink *out)
{
    for (size_t n = 0; n < k->node_count; n++)
        for (size_t b = k->row_starts[n]; b < k->row_starts[n + 1]; b++) {
            fem_mat3 block = fem_mat_rotate(rotation, k->blocks[b]);
            for (size_t i = 0; i < 3; i++)
                for (size_t c = k->columns[b] == n ? i : 0; c < 3; c++)
                    sink_print(out, "%zu %zu %.17g\n", first + 3 * (size_t)k->columns[b] + c,
                               first + 3 * n + i, block.row[i].at[c]);
        }
}

static fem_status write_matrices(job *j, const solid_set *all, const fem_stiffness *ks,
                                 fem_error *err)
{
    size_t size = 0, entries = 0;
    for (size_t b = 0; b < all->bodies.count; b++) {
        size += 3 * ks[b].node_count;
        entries += 9 * ks[b].block_count - 3 * ks[b].node_count;
    }
    sink out;
    FEM_TRY(outputs_open(&j->files, NULL, FEM_OUTPUT_TEXT, &out, err));
    sink_print(&out, MATRIX_HEADER, "stiffness [N/m]", size, size, entries);
    for (size_t b = 0, first = 1; b < all->bodies.count; first += 3 * ks[b++].node_count)
        write_stiffness(&ks[b], all->bodies.items[b].state->placement.rotation, first, &out);
    FEM_TRY(outputs_finish(&j->files, &out, err));
    if (j->files.is_stream) {
        fem_text_add(&j->notes, "this is the stiffness; -o FILE writes the mass too\n");
        return FEM_OK;
    }
    FEM_TRY(outputs_open(&j->files, "_mass.mtx", FEM_OUTPUT_TEXT, &out, err));
    sink_print(&out, MATRIX_HEADER, "lumped mass [kg]", size, size, size);
    for (size_t b = 0, row = 1; b < all->bodies.count; b++)
        for (size_t i = 0; i < 3 * ks[b].node_count; i++, row++)
            sink_print(&out, "%zu %zu %.17g\n", row, row, ks[b].masses[i / 3]);
    return outputs_finish(&j->files, &out, err);
}

static fem_status gather_and_write(job *j, const solid_set *all, fem_error *err)
{
    fem_pool pool = {0};
    fem_stiffness *ks = FEM_TAKE(&pool, fem_stiffness, all->bodies.count);
    fem_status status = FEM_OK;
    for (size_t b = 0; b < all->bodies.count && status == FEM_OK; b++)
        status = fem_stiffness_get(all->bodies.items[b].state->body, &ks[b], &pool, err);
    if (status == FEM_OK)
        status = write_matrices(j, all, ks, err);
    if (j->selection.frame > 0)
        fem_text_add(&j->notes, "the matrices are those of the rest shape, whatever the frame\n");
    fem_pool_free(&pool);
    return status;
}

fem_status matrix_write(job *j, fem_error *err)
{
    return solids_export(j, gather_and_write, err);
}
