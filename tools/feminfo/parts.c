#include "parts.h"

#include "body/cover.h"
#include "body/cracks.h"
#include "body/lattice.h"
#include "body/matter.h"
#include "body/placement.h"
#include "body/rigid.h"
#include "body/skin.h"
#include "body/stiffness.h"
#include "body/tears.h"
#include "body/warp.h"

const fem_part *const KNOWN_PARTS[] = {&fem_surface_part,   &fem_mesh_part,
                                       &fem_hull_part,      &fem_rigid_part,
                                       &fem_matter_part,    &fem_stiffness_part,
                                       &fem_lattice_part,   &fem_cover_part,
                                       &fem_cracks_part,    &fem_skin_part,
                                       &fem_placement_part, &fem_warp_part,
                                       &fem_tears_part,     NULL};

fem_status parts_check(const fem_body *body, fem_error *err)
{
    fem_status status = FEM_OK;
    for (const fem_part *const *part = KNOWN_PARTS; *part && status == FEM_OK; part++)
        if (fem_body_has(body, *part)) {
            void *view = fem_alloc(1, (*part)->layout.size);
            status = fem_body_get(body, *part, view, err);
            free(view);
        }
    return status;
}
