/* What a region holds of a solid: its material and its surface, wherever the nodes are. */
#ifndef FEM_BODY_COVERAGE_H
#define FEM_BODY_COVERAGE_H

#include "body/collision_mesh.h"
#include "body/moments.h"
#include "body/region.h"

typedef struct {
    uint32_t tet;
    bool whole;          /* it is all the material of the tet */
    fem_measure measure; /* [m^3] or [m^2] */
} fem_tet_part;

typedef FEM_LIST(fem_tet_part) fem_tet_parts;

typedef enum {
    FEM_COVERS_NOTHING,
    FEM_COVERS_FACE,    /* a face, an edge or a point, and hardly any material under it */
    FEM_COVERS_SECTION, /* a thin slice through the material */
    FEM_COVERS_VOLUME,
} fem_coverage_kind;

/* Each list is in the order of the tets. */
typedef struct {
    fem_coverage_kind kind;
    fem_tet_parts face;    /* the surface in the region, where the region ends just under it */
    fem_tet_parts section; /* the region's boundary within the material */
    fem_tet_parts volume;
    fem_aabb bounds; /* of the surface in the region, or else of the region */
} fem_coverage;

/* `near` covers the nearest point of the material. With an empty surface, no face is covered. */
fem_coverage fem_region_cover(const fem_region *region, const fem_mesh *mesh,
                              const fem_collision_mesh *surface);
void fem_coverage_free(fem_coverage *coverage);

/* Whole tets whose material has the volume that the region covers: those that it covers most. They
 * are added in rising order. A conforming mesh of linear tets takes those of fem_region_tets. */
fem_status fem_region_material(fem_indices *chosen, const fem_region *region, const fem_mesh *mesh,
                               fem_error *err);

/* What a load is spread over, and a mean is taken over. */
static inline const fem_tet_parts *fem_coverage_parts(const fem_coverage *coverage)
{
    return coverage->kind == FEM_COVERS_FACE      ? &coverage->face
           : coverage->kind == FEM_COVERS_SECTION ? &coverage->section
                                                  : &coverage->volume;
}

/* The integrals of the weights of a tet's 4 or 10 nodes over a part of it. */
fem_measure fem_part_weights(const fem_tet_part *part, const fem_mesh *mesh);

/* Grows with the Mahalanobis distance of a rest point from a tet's material. */
double fem_tet_remoteness(const fem_mesh *mesh, uint32_t tet, fem_vec3 point);

/* Whether the tets' own faces are the surface. */
static inline bool fem_mesh_conforms(const fem_mesh *mesh)
{
    return !mesh->mass_shares && !mesh->cut_rows;
}

/* Whether regions mean its nodes, as they do for a shell and for linear tets that conform. */
static inline bool fem_regions_are_nodal(const fem_mesh *mesh)
{
    return !mesh->edges && fem_mesh_conforms(mesh);
}

#endif
