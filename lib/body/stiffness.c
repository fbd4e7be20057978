#include "body/stiffness.h"

static bool row_is_valid(const fem_stiffness *stiffness, size_t node)
{
    uint32_t start = stiffness->row_starts[node], end = stiffness->row_starts[node + 1];
    if (start >= end || end > stiffness->block_count || stiffness->columns[start] != node)
        return false;
    for (uint32_t b = start + 1; b < end; b++)
        if (stiffness->columns[b] <= stiffness->columns[b - 1])
            return false;
    return stiffness->columns[end - 1] < stiffness->node_count && stiffness->masses[node] > 0;
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_stiffness *stiffness = view;
    size_t count = FEM_MAX(body->node_count, stiffness->node_count); /* edges may have nodes too */
    FEM_TRY(fem_check_count("nodes with a mass", stiffness->node_count, count, err));
    FEM_TRY(fem_check_count("row starts", stiffness->start_count, count + 1, err));
    FEM_TRY(fem_check_count("blocks before the first row", stiffness->row_starts[0], 0, err));
    FEM_TRY(fem_check_count("blocks", stiffness->block_count, stiffness->row_starts[count], err));
    for (size_t n = 0; n < count; n++)
        if (!row_is_valid(stiffness, n))
            return fem_fail(err, FEM_BAD_INPUT,
                            "node %zu has no mass, or its row of the stiffness is out of order", n);
    return FEM_OK;
}

static const fem_field FIELDS[] = {
    FEM_ARRAY(fem_stiffness, "masses", masses, FEM_F64, node_count),
    FEM_ARRAY(fem_stiffness, "row_starts", row_starts, FEM_U32, start_count),
    FEM_ARRAY(fem_stiffness, "columns", columns, FEM_U32, block_count),
    FEM_ARRAY(fem_stiffness, "blocks", blocks, FEM_F64, block_count),
};

const fem_chunk_type fem_stiffness_chunk = {FEM_LAYOUT("STIF", 1, fem_stiffness, FIELDS),
                                            "stiffness matrix",
                                            "femassemble",
                                            {"MESH", "MATL"},
                                            .check = check};
