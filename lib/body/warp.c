#include "body/warp.h"

static const fem_field FIELDS[] = {FEM_VALUE(fem_warp, "vertex_count", vertex_count, FEM_U64)};

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    (void)body;
    if (((const fem_warp *)view)->vertex_count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "the warped surface has no vertices");
    return FEM_OK;
}

const fem_chunk_type fem_warp_chunk = {FEM_LAYOUT("WARP", 1, fem_warp, FIELDS),
                                       "warp",
                                       "femwarp",
                                       {"SURF", "SKIN", "CRCK"},
                                       .check = check};
