/* The body that is to be marked, measured once. */
#ifndef CRACKMARK_STOCK_H
#define CRACKMARK_STOCK_H

#include "body/collision_mesh.h"
#include "body/mesh.h"

typedef struct {
    const char *name;
    fem_mesh mesh;
    size_t count; /* of elements */
    fem_collision_mesh collision_mesh;
    fem_aabb box;         /* of the hull */
    double size;          /* its diagonal [m] */
    double reach;         /* walls run this far from its centre, to pass any skin [m] */
    double spacing;       /* see fem_mesh_spacing [m] */
    fem_vec3 *centres;    /* of each element's material */
    uint32_t *neighbours; /* see fem_mesh_neighbours; NULL for a shell */
} fem_stock;

/* Start from {0}, and free the stock even after a failure. */
fem_status fem_stock_open(fem_stock *stock, const fem_body *body, fem_error *err);
void fem_stock_free(fem_stock *stock);

/* Where an inner face of the mesh counts as being: in the material, though voxels overhang it. */
fem_vec3 fem_stock_face_point(const fem_stock *stock, size_t face);

/* Whether the face has a neighbour, and is the lower of the two. */
static inline bool fem_stock_face_leads(const fem_stock *stock, size_t face)
{
    return stock->neighbours[face] != FEM_NONE && stock->neighbours[face] > face;
}

/* Puts the body's name and bounds after the message, for a pattern or region that missed. */
fem_status fem_stock_missed(const fem_stock *stock, fem_error *err);

#endif
