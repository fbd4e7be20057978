/* The faces of a shell: triangles and quads that lie in the middle of its thickness, or on its
 * outer wall if the mesh has an inner one. */
#ifndef FEM_BODY_SHELL_H
#define FEM_BODY_SHELL_H

#include "body/collision_mesh.h"
#include "body/mesh.h"

static inline int fem_face_size(const uint32_t face[4])
{
    return face[3] == FEM_NONE ? 3 : 4;
}

/* The normal times the area, of a face whose nodes are at `positions`. */
static inline fem_vec3 fem_face_area(const fem_vec3 *positions, const uint32_t face[4])
{
    fem_vec3 last = positions[face[face[3] == FEM_NONE ? 0 : 3]];
    return fem_scale(fem_cross(fem_sub(positions[face[2]], positions[face[0]]),
                               fem_sub(last, positions[face[1]])),
                     0.5);
}

/* The mean of its corners' [m]. */
double fem_face_thickness(const fem_mesh *mesh, size_t face);

/* Of its material at rest: area times thickness, or what lies between the two walls [m^3]. */
double fem_face_volume(const fem_mesh *mesh, size_t face);

/* The weights of a face's corners for the point of it that is nearest to `point`; those of a quad
 * are barycentric in the nearer of (0, 1, 2) and (0, 2, 3). A corner left out has 0. */
void fem_face_coordinates(double weights[4], const fem_vec3 *positions, const uint32_t face[4],
                          fem_vec3 point);

/* A point on a face, in barycentric coordinates. */
typedef struct {
    uint32_t face;
    float weights[4]; /* of its corners; exactly 0 for the unused */
    double distance;  /* of the query point [m] */
} fem_face_point;

fem_face_point fem_face_project(const fem_mesh *mesh, uint32_t face, fem_vec3 point);

/* The sum of `values` at a face's corners, by weight. */
fem_vec3 fem_face_interpolate(const fem_vec3 *values, const uint32_t face[4],
                              const float weights[4]);

/* The collision mesh of a shell is its own faces. Vertex n is node n, and follows some face at that
 * node; triangles are in the order of the faces, a quad making (0, 1, 2) and (0, 2, 3). The
 * positions are the mesh's own. Release the rest with fem_shell_collision_mesh_free. */
fem_collision_mesh fem_shell_collision_mesh(const fem_mesh *mesh);
void fem_shell_collision_mesh_free(fem_collision_mesh *surface);

/* The MESH chunk's checks of faces and thickness. */
fem_status fem_shell_check(const fem_mesh *mesh, fem_error *err);

#endif
