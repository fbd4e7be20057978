/* One body as a linear structure: its matrices in world axes, and what holds it.
 *
 * A vector has `width` numbers for each node: its displacement, and on a shell its rotation. */
#ifndef FEMMODES_STRUCTURE_H
#define FEMMODES_STRUCTURE_H

#include "mechanics/static_loads.h"
#include "vectors.h"

typedef enum { MASS_AUTO, MASS_LUMPED, MASS_CONSISTENT, MASS_REDUCED } mass_kind;

typedef struct structure structure;

/* What differs between solids and shells. */
typedef struct {
    size_t width;
    /* Sets the pattern, and the stiffness without the supports. */
    void (*assemble_stiffness)(structure *s);
    void (*assemble_mass)(const structure *s, mass_kind kind);
    /* Adds the forces of the pressures, and to `geometric` how they change as the surface moves. */
    void (*add_pressures)(const structure *s, double *forces, const fem_cholesky *geometric);
    /* Adds the geometric stiffness of the stress in a displacement. */
    void (*add_stress)(const structure *s, const double *displacement,
                       const fem_cholesky *geometric);
} element_kind;

extern const element_kind MODES_SOLID, MODES_SHELL;

struct structure {
    fem_body_state state; /* a shallow copy */
    const element_kind *kind;
    const fem_threads *threads;
    size_t length; /* of a vector */
    fem_cholesky pattern, stiffness, mass;
    vector_set gases; /* each adds its outer product to the stiffness */
    fem_static_holds held;
    bool *fixed;

    /* The rigid motions that the supports leave free, orthonormal in the mass; and that times
     * each. */
    vector_set rigid, rigid_momenta;

    fem_cholesky factor; /* of the stiffness plus `shift` times the mass */
    double shift;        /* [1/s^2] */
    float *floats;
    fem_pool pool;
};

/* Free it even after a failure. */
fem_status structure_build(structure *s, const fem_body_state *state, mass_kind mass,
                           const fem_threads *threads, fem_error *err);
void structure_free(structure *s);

vector_set structure_vectors(structure *s, size_t count); /* zeroed, from its pool */

/* y = matrix x, on the unknowns that are free. */
void structure_apply(const structure *s, double *y, const fem_cholesky *matrix, double *x);

/* y = (stiffness + shift mass) x, likewise. */
void structure_apply_stiffness(const structure *s, double *y, double shift, double *x);

/* Solves by the factor, in place and to about single precision, leaving rigid motion out. */
void structure_precondition(const structure *s, double *vector);

/* Adds `block` at the displacements of two nodes, and its transpose the other way round. */
static inline void structure_add_block(const fem_cholesky *matrix, size_t a, size_t b,
                                       fem_mat3 block)
{
    fem_cholesky_add(matrix, a, b, (const double *)&block, 3, 0, 3);
}

static inline fem_vec3 vector_at(const double *vector, size_t first)
{
    return fem_vec(vector[first], vector[first + 1], vector[first + 2]);
}

static inline void vector_add_at(double *vector, size_t first, fem_vec3 added)
{
    for (size_t i = 0; i < 3; i++)
        vector[first + i] += added.at[i];
}

/* Sets `rigid` and `rigid_momenta`. */
void structure_find_rigid_motions(structure *s);

#endif
