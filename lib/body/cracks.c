#include "body/cracks.h"

static fem_status check_patterns(const fem_cracks *cracks, fem_error *err)
{
    if (!cracks->shapes)
        return FEM_OK;
    if (!cracks->anchor_sides || !cracks->seeds || !cracks->walls || !cracks->wall_points ||
        !cracks->wall_sides || !cracks->wall_cracks || !cracks->guards)
        return fem_fail(err, FEM_BAD_INPUT, "the cracks have only part of their patterns");
    FEM_TRY(fem_check_count("guarded tets", cracks->guard_count,
                            (cracks->crack_count + 1) * cracks->tet_count, err));
    FEM_TRY(fem_check_indices("corners of walls", cracks->walls, 3 * cracks->wall_count,
                              cracks->wall_point_count, false, err));
    return fem_check_indices("cracks of walls", cracks->wall_cracks, cracks->wall_count,
                             cracks->crack_count, false, err);
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_cracks *cracks = view;
    FEM_TRY(fem_check_count("tets with a cell", cracks->tet_count, body->element_count, err));
    if (cracks->cell_count > cracks->tet_count)
        return fem_fail(err, FEM_BAD_INPUT, "the crack pattern has more cells than tets");
    FEM_TRY(fem_check_indices("cells", cracks->tet_cells, cracks->tet_count, cracks->cell_count,
                              false, err));
    FEM_TRY(fem_check_indices("crack triggers", cracks->triggers, cracks->crack_count,
                              FEM_TRIGGER_TIME + 1, false, err));
    FEM_TRY(fem_check_indices("marked faces", cracks->faces, 2 * cracks->face_count,
                              4 * body->element_count, false, err));
    FEM_TRY(fem_check_indices("cracks of faces", cracks->face_cracks, cracks->face_count,
                              cracks->crack_count, false, err));
    for (size_t f = 0; f < cracks->face_count; f++)
        if (!(fem_face_strength(cracks, f) > 0))
            return fem_fail(err, FEM_BAD_INPUT, "marked face %zu has no strength", f);
    FEM_TRY(check_patterns(cracks, err));
    return fem_collision_mesh_check(&cracks->collision_mesh, body, cracks->face_count, err);
}

static const fem_field FIELDS[] = {
    FEM_ARRAY(fem_cracks, "triggers", triggers, FEM_U32, crack_count),
    FEM_ARRAY(fem_cracks, "trigger_values", trigger_values, FEM_F64, crack_count),
    FEM_ARRAY(fem_cracks, "faces", faces, FEM_U32, face_count),
    FEM_ARRAY(fem_cracks, "face_cracks", face_cracks, FEM_U32, face_count),
    FEM_ARRAY(fem_cracks, "face_normals", face_normals, FEM_F32, face_count),
    FEM_OPTIONAL(fem_cracks, "face_strengths", face_strengths, FEM_F32, face_count),
    FEM_ARRAY(fem_cracks, "tet_cells", tet_cells, FEM_U32, tet_count),
    FEM_VALUE(fem_cracks, "cell_count", cell_count, FEM_U32),
    FEM_COLLISION_MESH_FIELDS(fem_cracks, collision_mesh),
    FEM_OPTIONAL(fem_cracks, "shapes", shapes, FEM_F64, crack_count),
    FEM_OPTIONAL(fem_cracks, "anchor_sides", anchor_sides, FEM_U32, crack_count),
    FEM_OPTIONAL(fem_cracks, "seeds", seeds, FEM_U64, crack_count),
    FEM_OPTIONAL(fem_cracks, "wall_points", wall_points, FEM_F64, wall_point_count),
    FEM_OPTIONAL(fem_cracks, "walls", walls, FEM_U32, wall_count),
    FEM_OPTIONAL(fem_cracks, "wall_sides", wall_sides, FEM_U32, wall_count),
    FEM_OPTIONAL(fem_cracks, "wall_cracks", wall_cracks, FEM_U32, wall_count),
    FEM_OPTIONAL(fem_cracks, "guards", guards, FEM_U8, guard_count),
};

const fem_chunk_type fem_cracks_chunk = {FEM_LAYOUT("CRCK", 1, fem_cracks, FIELDS),
                                         "cracks",
                                         "crackmark",
                                         {"MESH", "HULL"},
                                         .check = check};

bool *fem_cracks_cellular(const fem_cracks *cracks)
{
    bool *cellular = FEM_NEW(bool, cracks->crack_count);
    for (size_t w = 0; w < cracks->wall_count && cracks->shapes; w++)
        cellular[cracks->wall_cracks[w]] |= cracks->wall_sides[w][0] + cracks->wall_sides[w][1] > 1;
    return cellular;
}
