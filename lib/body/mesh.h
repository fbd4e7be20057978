/* The nodes and elements of a body: the MESH chunk. A solid has tets, and a shell has faces. */
#ifndef FEM_BODY_MESH_H
#define FEM_BODY_MESH_H

#include "base/vec.h"
#include "body/body.h"

enum { FEM_TET_EDGES = 6, FEM_TET_NODES = 10, FEM_TET_POINTS = 4 };

/* The material in a tet that the surface cuts. */
typedef struct {
    float moments[FEM_TET_NODES]; /* see body/moments.h; as shares of the tet's volume */
    /* For each corner, the barycentric coordinates of the material nearest to it; all 0 if the tet
     * holds none. */
    float extremes[4][4];
    float bulk; /* from 0 beside a thin wall to 1 on the bulk of the body */
} fem_cut_tet;

typedef struct {
    size_t node_count;
    fem_vec3 *nodes; /* rest positions [m]; each is a corner of some element */

    size_t tet_count;
    uint32_t (*tets)[4]; /* of positive volume */
    float *fill;         /* or NULL for all 1: the share of a tet that is material, in (0, 1] */
    /* Or NULL for quarters: how a tet's mass is shared among its corners, each above 0. It puts
     * the centre of mass of a partly filled tet where its material is. */
    float (*mass_shares)[4];

    /* For quadratic tets: see body/quadratic.h. */
    uint32_t order;     /* that the mesh was made for: 1 or 2, or 0 for either */
    uint32_t *cut_rows; /* or NULL: each tet's row in `cuts`, or FEM_NONE if it is whole */
    size_t cut_count;
    fem_cut_tet *cuts;
    /* Or NULL: from the middle of each edge's chord to the middle of the curved edge [m]. */
    fem_vec3 (*bows)[FEM_TET_EDGES];
    /* The nodes of the edges, which `nodes` then includes. NULL unless it has been elevated. */
    uint32_t (*edges)[FEM_TET_EDGES];
    double ballast; /* not stored either: see fem_materials_ballast */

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

/* The side of a cube that holds five mean tets: for a voxel body, that of its cubes [m]. */
double fem_mesh_spacing(const fem_mesh *mesh);

/* The centre of each tet's material; fem_free() it. */
fem_vec3 *fem_mesh_centres(const fem_mesh *mesh);
double fem_tets_volume(const fem_mesh *mesh); /* the sum of that over the tets */

/* The weights of an element's corners at a rest point: see fem_tet_coordinates and
 * fem_face_coordinates. */
void fem_mesh_coordinates(double weights[4], const fem_mesh *mesh, size_t element, fem_vec3 point);

/* The corners of the face opposite each corner, counter-clockwise from outside. A face of the mesh
 * is numbered 4 * tet + opposite corner. */
extern const uint8_t FEM_TET_FACES[4][3];

/* The corners at the ends of each edge, and the node (a corner, or 4 + an edge) between two. */
extern const uint8_t FEM_EDGE_ENDS[FEM_TET_EDGES][2], FEM_NODE_BETWEEN[4][4];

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

/* NULL for a tet that is whole, or of which only the fill is known. */
static inline const fem_cut_tet *fem_mesh_cut(const fem_mesh *mesh, size_t tet)
{
    return mesh->cut_rows && mesh->cut_rows[tet] != FEM_NONE ? &mesh->cuts[mesh->cut_rows[tet]]
                                                             : NULL;
}

/* Whether a tet is known to hold no material. */
static inline bool fem_tet_is_empty(const fem_mesh *mesh, size_t tet)
{
    const fem_cut_tet *cut = fem_mesh_cut(mesh, tet);
    const float *at = cut ? cut->extremes[0] : NULL;
    return at && at[0] + at[1] + at[2] + at[3] == 0;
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
