#include "chunks.h"

#include "body/animation.h"
#include "body/cracks.h"
#include "body/materials.h"
#include "body/named_sets.h"
#include "body/placement.h"
#include "body/rigid.h"
#include "body/stiffness.h"
#include "body/tears.h"
#include "body/warp.h"
#include "mechanics/coarse_grid.h"
#include "mechanics/colouring.h"
#include "skin/skin.h"

const fem_chunk_type *const KNOWN_CHUNKS[] = {
    &fem_surface_chunk,   &fem_mesh_chunk,       &fem_collision_mesh_chunk, &fem_rigid_chunk,
    &fem_materials_chunk, &fem_stiffness_chunk,  &fem_coarse_grid_chunk,    &fem_colouring_chunk,
    &fem_cracks_chunk,    &fem_skin_chunk,       &fem_placement_chunk,      &fem_warp_chunk,
    &fem_tears_chunk,     &fem_named_sets_chunk, &fem_animation_chunk,      NULL};

fem_status chunks_check(const fem_body *body, fem_error *err)
{
    fem_status status = FEM_OK;
    for (const fem_chunk_type *const *part = KNOWN_CHUNKS; *part && status == FEM_OK; part++)
        if (fem_body_has(body, *part)) {
            void *view = fem_alloc(1, (*part)->layout.size);
            status = fem_body_get(body, *part, view, err);
            free(view);
        }
    return status;
}
