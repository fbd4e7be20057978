/* A preconditioner for a web: the Cholesky factor of its whole matrix, at some recent shape. */
#ifndef FEMSTEP_CLOTH_TANGENT_H
#define FEMSTEP_CLOTH_TANGENT_H

#include "elasticity/kind.h"
#include "mechanics/sparse/cholesky.h"
#include "mechanics/spring_network.h"

typedef struct {
    fem_cholesky matrix;
    float *ties;   /* the size of each node's in the factor [N/m] */
    float *vector; /* three numbers a node */
    /* Solves since the last update; and those since the factoring that a fresh factor would have
     * spared. It is made anew when they have cost as much as that does. */
    struct {
        uint32_t recent, wasted;
    } solves;
} fem_tangent;

void fem_tangent_init(fem_tangent *tangent, fem_solid *solid, const fem_spring_network *web,
                      fem_pool *pool);

/* As the hooks of a fem_element_kind. */
bool fem_tangent_update(fem_tangent *tangent, fem_solid *solid, const fem_spring_network *web,
                        double inertia, const fem_ties *ties, fem_team *team);
void fem_tangent_apply(fem_tangent *tangent, const fem_solid *solid, fem_team *team);
bool fem_tangent_overdue(const fem_tangent *tangent);

#endif
