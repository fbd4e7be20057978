/* The flat elements of a shell: triangles and quads with six unknowns at each corner.
 *
 * A face stretches as a constant-strain triangle, or as a quad that bends exactly in its plane
 * (Pian and Sumihara 1984). It bends as a discrete Kirchhoff plate (Batoz, Bathe and Ho 1980; Batoz
 * and Ben Tahar 1982) with a little compliance in transverse shear (Katili 1993), which keeps a
 * narrow face from being far stiffer in bending than in stretch. A weak spring holds each corner's
 * drilling rotation to the face's.
 *
 * Strains are taken in a corotational frame, and the forces are the exact gradient of the energy.
 * All is in double precision, four faces at a time: a thin sheet bends under forces far below the
 * rounding of its stretch in floats. */
#ifndef FEM_MECHANICS_PLATE_H
#define FEM_MECHANICS_PLATE_H

#include "mechanics/sparse/cholesky.h"
#include "mechanics/stress.h"

enum { FEM_PLATE_LANES = 4, FEM_PLATE_BENDING_DOFS = 9 };

typedef struct {
    fem_double4 x, y, z;
} fem_vec3x4;

/* Faces with the same number of corners. A spare lane repeats the first, with no stiffness. */
typedef struct {
    uint32_t size, count; /* of corners, and of faces */
    bool ductile;
    uint32_t faces[FEM_PLATE_LANES];    /* indices in the list that it was built from */
    uint32_t nodes[4][FEM_PLATE_LANES]; /* by corner */
    uint32_t slots[4][FEM_PLATE_LANES]; /* the same, unless the caller numbers them anew */

    fem_vec3x4 axes[3]; /* along the first side, across it, and the normal */
    /* The corners' weights in the derivatives along two axes [1/m], and in a quad's hourglass. */
    fem_double4 weights[3][4];
    fem_double4 warp;                   /* the hourglass's height at rest [m] */
    fem_double4 volume, young, poisson; /* young / (1 - poisson^2), as in plane stress */
    fem_double4 drilling;               /* [N m] */
    fem_double4 hourglass[3];           /* xx, yy, xy [N/m] */

    /* The bending DOFs are each corner's rotations about two axes, and then a quad's change of
     * warp. This is their stiffness matrix, by rows of its lower triangle. */
    fem_double4 bending[FEM_PLATE_BENDING_DOFS * (FEM_PLATE_BENDING_DOFS + 1) / 2];
    fem_double4 flexure[3][FEM_PLATE_BENDING_DOFS]; /* the mean curvature times thickness / 4 */
    fem_double4 yield, hardening, creep;
} fem_plate_batch;

typedef struct {
    size_t count;
    fem_plate_batch *batches;
} fem_plates;

/* `numbers` maps the mesh's nodes to the caller's, or is NULL to keep them. */
fem_plates fem_plates_build(const fem_mesh *mesh, const fem_materials *materials,
                            const uint32_t *faces, size_t face_count, const uint32_t *numbers,
                            fem_pool *pool);

/* A node's displacement and unit quaternion, or in linear elasticity its axis times angle. As a
 * gradient, the opposite of its force and moment. */
typedef struct {
    fem_double4 displacement, rotation;
} fem_plate_node;

typedef struct {
    bool objective;
    /* By index in the list, or NULL if none can yield. The first three offsets are the plastic
     * strains xx, yy and 2 xy, and the next three the plastic part of the flexure. */
    fem_plastic *plastics;
    bool commits;    /* the plastic flow is stored */
    double elapsed;  /* since the last commit [s] */
    double damping;  /* by which damping extrapolates the nodes [s] */
    double rounding; /* of displacements [m]; tension below it adds no geometric stiffness */
} fem_plate_options;

/* Adds to the gradients; both arrays are by slot. Returns twice the elastic energy [J]. */
typedef double fem_plates_gradient_function(fem_plates plates, const fem_plate_options *options,
                                            const fem_plate_node *nodes, fem_plate_node *gradients,
                                            bool *flowing);
FEM_DECLARE_VARIANTS(fem_plates_gradient_function, fem_plates_gradient);

/* Adds the tangent stiffness to a matrix of width 6. Only the geometric stiffness of tension is
 * kept, so it is never indefinite. */
typedef void fem_plates_assemble_function(fem_plates plates, const fem_plate_options *options,
                                          const fem_plate_node *nodes, const fem_cholesky *matrix);
FEM_DECLARE_VARIANTS(fem_plates_assemble_function, fem_plates_assemble);

/* Of a face, with no further flow. */
typedef struct {
    fem_mat3 walls[2]; /* the stress on its back and its front [Pa] */
    double energy;     /* [J] */
} fem_plate_stress;

/* Fills a row for each face in the list. */
typedef void fem_plates_measure_function(fem_plates plates, const fem_plate_options *options,
                                         const fem_plate_node *nodes, fem_plate_stress *stresses);
FEM_DECLARE_VARIANTS(fem_plates_measure_function, fem_plates_measure);

/* The symbolic analysis of the matrix of some faces, whose nodes `numbers` takes to 0 up to
 * node_count. */
void fem_plates_analyse(fem_cholesky *matrix, const fem_mesh *mesh, fem_indices faces,
                        const uint32_t *numbers, size_t node_count, fem_pool *pool);

/* fem_body_stresses for a shell whose frames hold rotations. */
void fem_shell_stresses(const fem_body_state *state, bool objective, fem_stress *stresses);

#endif
