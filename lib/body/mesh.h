/* The nodes and elements of a body: the MESH chunk. A solid has tets, and a shell has faces. */
#ifndef FEM_BODY_MESH_H
#define FEM_BODY_MESH_H

#include "base/vec.h"
#include "body/body.h"

typedef struct {
    size_t node_count;
    fem_vec3 *nodes; /* rest positions [m]; each is a corner of some element */

    size_t tet_count;
    uint32_t (*tets)[4]; /* of positive volume */
    float *fill;         /* or NULL for all 1: the share of a tet that is material, in (0, 1] */
    /* Or NULL for quarters: how a tet's mass is shared among its corners, each above 0. It puts
     * the centre of mass of a partly filled tet where its material is. */
    float (*mass_shares)[4];

    /* Above 0 for a voxel body. Tets 5 i to 5 i + 4 then make up cube i, and every node lies at
     * grid_origin + cell_size * (three whole numbers). Separate parts may overlap in a cube. */
    double cell_size;
    fem_vec3 grid_origin;

    /* Of a shell; see body/shell.h. */
    size_t face_count;
    uint32_t (*faces)[4]; /* convex; the last corner of a triangle is FEM_NONE */
    double *thickness;    /* at each node, above 0 [m] */
    fem_vec3 *inner;      /* or NULL: each node's copy on the inner wall of a thick shell [m] */
} fem_mesh;

extern const fem_chunk_type fem_mesh_chunk;

/* The elements are the tets or the faces. Corner i of element e is numbered 4 * e + i. */
static inline size_t fem_mesh_element_count(const fem_mesh *mesh)
{
    return mesh->tet_count + mesh->face_count;
}

static inline uint32_t *fem_mesh_element(const fem_mesh *mesh, size_t element)
{
    return mesh->face_count ? mesh->faces[element] : mesh->tets[element];
}

/* At rest. */
static inline fem_aabb fem_mesh_element_aabb(const fem_mesh *mesh, size_t element)
{
    const uint32_t *nodes = fem_mesh_element(mesh, element);
    fem_aabb box = fem_aabb_empty();
    for (int i = 0; i < 4 && nodes[i] != FEM_NONE; i++)
        box = fem_aabb_include(box, mesh->nodes[nodes[i]]);
    return box;
}

/* The volume of an element's material at rest [m^3]. */
double fem_mesh_element_volume(const fem_mesh *mesh, size_t element);
double fem_tets_volume(const fem_mesh *mesh); /* the sum of that over the tets */

/* The weights of an element's corners at a rest point: see fem_tet_coordinates and
 * fem_face_coordinates. */
void fem_mesh_coordinates(double weights[4], const fem_mesh *mesh, size_t element, fem_vec3 point);

/* The corners of the face opposite each corner, counter-clockwise from outside. A face of the mesh
 * is numbered 4 * tet + opposite corner. */
extern const uint8_t FEM_TET_FACES[4][3];

/* The whole signed volume of a tet whose nodes are at `positions`. */
double fem_tet_volume(const fem_vec3 *positions, const uint32_t tet[4]);

/* The gradients of the tet's four barycentric coordinates [1/m]. Returns its volume. */
double fem_tet_gradients(fem_vec3 gradients[4], const fem_vec3 *positions, const uint32_t tet[4]);

/* The barycentric coordinates of a point, inside the tet or not. */
void fem_tet_coordinates(double weights[4], const fem_vec3 *positions, const uint32_t tet[4],
                         fem_vec3 point);

static inline double fem_mesh_fill(const fem_mesh *mesh, size_t tet)
{
    return mesh->fill ? mesh->fill[tet] : 1;
}

/* The share of a tet's mass that goes to one corner. The four add up to 1 in double precision. */
static inline double fem_mesh_mass_share(const fem_mesh *mesh, size_t tet, int corner)
{
    if (!mesh->mass_shares)
        return 0.25;
    const float *shares = mesh->mass_shares[tet];
    return shares[corner] / ((double)shares[0] + shares[1] + shares[2] + shares[3]);
}

/* For each face, the face that meets it or FEM_NONE: [4 * tet_count]; fem_free() it. */
uint32_t *fem_mesh_neighbours(const fem_mesh *mesh);

/* For each node, its connected piece, numbered by lowest node; fem_free() it. */
uint32_t *fem_mesh_pieces(const fem_mesh *mesh, size_t *piece_count);

#endif
