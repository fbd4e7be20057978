#include "body/cracks.h"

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
    return fem_hull_check(&cracks->hull, body, cracks->face_count, err);
}

static const fem_field FIELDS[] = {
    FEM_ARRAY(fem_cracks, "triggers", triggers, FEM_U32, crack_count),
    FEM_ARRAY(fem_cracks, "trigger_values", trigger_values, FEM_F64, crack_count),
    FEM_ARRAY(fem_cracks, "faces", faces, FEM_U32, face_count),
    FEM_ARRAY(fem_cracks, "face_cracks", face_cracks, FEM_U32, face_count),
    FEM_ARRAY(fem_cracks, "face_normals", face_normals, FEM_F32, face_count),
    FEM_ARRAY(fem_cracks, "tet_cells", tet_cells, FEM_U32, tet_count),
    FEM_VALUE(fem_cracks, "cell_count", cell_count, FEM_U32),
    FEM_HULL_FIELDS(fem_cracks, hull),
};

const fem_part fem_cracks_part = {
    FEM_LAYOUT("CRCK", 1, fem_cracks, FIELDS), "cracks", "crackmark", {"MESH", "HULL"}, check};
