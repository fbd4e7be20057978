#include "body/tears.h"

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_tears *tears = view;
    if (body->kind != FEM_SHELL)
        return fem_fail(err, FEM_BAD_INPUT, "only a shell can tear");
    FEM_TRY(fem_check_count("faces that tear", tears->face_count, body->element_count, err));
    FEM_TRY(fem_check_indices("cracks of sides", tears->side_cracks[0], 4 * tears->face_count,
                              tears->crack_count, true, err));
    FEM_TRY(fem_check_indices("triggers", tears->triggers, tears->crack_count, FEM_TRIGGER_TIME + 1,
                              false, err));
    FEM_TRY(
        fem_check_indices("style of tearing", &tears->style, 1, FEM_TEAR_LARGE + 1, false, err));
    for (size_t c = 0; c < tears->crack_count; c++)
        if (tears->trigger_values[c] < 0)
            return fem_fail(err, FEM_BAD_INPUT, "crack %zu has a negative trigger", c);
    for (size_t side = 0; side < 4 * tears->face_count; side++)
        if (!(fem_side_strength(tears, side) > 0))
            return fem_fail(err, FEM_BAD_INPUT, "side %zu has no strength", side);
    if (tears->spacing < 0)
        return fem_fail(err, FEM_BAD_INPUT, "the spacing of cracks is negative");
    return FEM_OK;
}

static const fem_field FIELDS[] = {
    FEM_ARRAY(fem_tears, "triggers", triggers, FEM_U32, crack_count),
    FEM_ARRAY(fem_tears, "trigger_values", trigger_values, FEM_F64, crack_count),
    FEM_ARRAY(fem_tears, "roaming", roaming, FEM_U8, crack_count),
    FEM_ARRAY(fem_tears, "side_cracks", side_cracks, FEM_U32, face_count),
    FEM_OPTIONAL(fem_tears, "side_strengths", side_strengths, FEM_F32, face_count),
    FEM_VALUE(fem_tears, "style", style, FEM_U32),
    FEM_VALUE(fem_tears, "most_splits", most_splits, FEM_U32),
    FEM_VALUE(fem_tears, "seed", seed, FEM_U64),
    FEM_VALUE(fem_tears, "spacing", spacing, FEM_F64),
    FEM_VALUE(fem_tears, "ductility", ductility, FEM_F64),
    FEM_VALUE(fem_tears, "remesh", remesh, FEM_U32),
};

const fem_chunk_type fem_tears_chunk = {
    FEM_LAYOUT("TEAR", 1, fem_tears, FIELDS), "tears", "crackmark", {"MESH"}, .check = check};
