/* Regions: the parts of a body that options name, in its own rest coordinates.
 *
 *   all   box:x0,y0,z0,x1,y1,z1   sphere:x,y,z,r   near:x,y,z   mesh:FILE   group:NAME
 *   material:NAME   node:NAME   top   bottom   rim
 *
 * Programs get one from fem_region_read in import/region.h, which can also load the mesh. */
#ifndef FEM_BODY_REGION_H
#define FEM_BODY_REGION_H

#include "body/mesh.h"
#include "geometry/triangles.h"

/* Models are stored in single precision, so a face meant to lie at 0.2 can be off by this share of
 * the body's size. */
#define FEM_REGION_BORDER 1e-6

typedef enum {
    FEM_REGION_ALL = 0, /* so a region that is {0} is everything */
    FEM_REGION_BOX,
    FEM_REGION_SPHERE,
    FEM_REGION_NEAR,
    FEM_REGION_MESH,
    FEM_REGION_GROUP, /* empty until fem_region_bind in body/named_sets.h */
} fem_region_kind;

typedef struct {
    fem_region_kind kind;
    const char *text; /* as it was given; borrowed */
    bool of_model;    /* it is one of the last five, which binding makes into some kind */
    fem_aabb box;     /* the bounds of any kind but `all` [m] */
    fem_vec3 centre;  /* [m] */
    double radius;    /* of a sphere [m] */

    /* Of a mesh or a group; loading or binding sets them, with `box` and `centre`.
     * `slack` [m] widens the solid. */
    void *solid;
    fem_triangles triangles; /* a view of it */
    bool (*encloses)(const void *solid, fem_vec3 point, double slack);
    fem_vec3 (*nearest)(const void *solid, fem_vec3 point); /* on its surface */
    void (*release)(void *solid);
} fem_region;

/* Text that is not a region is a usage error. After a failure there is nothing to free. */
fem_status fem_region_parse(fem_region *region, const char *text, fem_error *err);
void fem_region_free(fem_region *region);

/* The border counts as inside, within the rounding of a body whose diagonal is `size` [m].
 * `near` has no inside. */
bool fem_region_contains(const fem_region *region, fem_vec3 point, double size);

/* The point of the region that is nearest to `point`: itself if it is inside. For `near` it is
 * the centre. */
fem_vec3 fem_region_nearest(const fem_region *region, fem_vec3 point);

/* Each adds indices to `chosen` in rising order, and fails with the bounds if there are none.
 * A tet is chosen by its centre; `near` takes the nearest node, or the tets round it. */
fem_status fem_region_nodes(fem_indices *chosen, const fem_region *region, const fem_vec3 *nodes,
                            size_t node_count, fem_error *err);
fem_status fem_region_tets(fem_indices *chosen, const fem_region *region, const fem_mesh *mesh,
                           fem_error *err);

/* For a body with no nodes: the centre of the region, a box being clipped to the body's `bounds`
 * first. A region that misses the bounds is empty. */
fem_status fem_region_point(fem_vec3 *point, const fem_region *region, fem_aabb bounds,
                            fem_error *err);

#endif
