#include "buckling.h"

#include "body/quadratic.h"

#include <string.h>

enum { MAX_ITERATIONS = 100 };

/* The share of the energy that the error of the static solve may have, and should. */
static const double ACCEPTABLE = 1e-8, SETTLED = 1e-20;

/* Loads are balanced if their work on a rigid motion is under this share of its terms. */
static const double BALANCED = 1e-4;

static void add_forces(const structure *s, double *forces, fem_vec3 gravity, fem_pool *pool)
{
    const fem_topology *topology = &s->state.topology;
    const fem_vec3 *placed = fem_static_forces(&s->state, pool);
    for (size_t n = 0; n < topology->mesh.node_count; n++)
        vector_add_at(forces, s->kind->width * n,
                      fem_add_scaled(placed[n], topology->node_masses[n], gravity));
}

static bool is_balanced(const structure *s, const double *forces)
{
    for (size_t r = 0; r < s->rigid.count; r++) {
        double work = 0, load = 0, reach = 0;
        for (size_t i = 0; i < s->length; i++) {
            bool moves = i % s->kind->width < 3;
            work += forces[i] * s->rigid.items[r][i];
            load += moves * fabs(forces[i]);
            reach = fem_max(reach, moves * fabs(s->rigid.items[r][i]));
        }
        if (fabs(work) > BALANCED * load * reach)
            return false;
    }
    return true;
}

/* Sets the fixed unknowns, and adds the pull of the ties' springs. */
static void add_grips(const structure *s, double *displacement, double *forces)
{
    const fem_mesh *mesh = &s->state.topology.mesh;
    for (size_t n = 0; n < mesh->node_count; n++) {
        vector_add_at(displacement, s->kind->width * n, s->held.holds[n].shift);
        if (s->kind->width == 6)
            vector_add_at(displacement, 6 * n + 3, s->held.holds[n].turn);
    }
    for (size_t i = 0; i < s->held.spring_count; i++) {
        const fem_tie_spring *spring = &s->held.springs[i];
        uint32_t nodes[FEM_TET_NODES];
        double weights[FEM_TET_NODES];
        fem_tet_weights(weights, mesh, spring->at);
        for (int n = 0, count = fem_element_nodes(nodes, mesh, spring->tet); n < count; n++)
            vector_add_at(forces, 3 * (size_t)nodes[n],
                          fem_scale(spring->hold.shift, weights[n] * spring->stiffness));
    }
}

/* Conjugate gradients, in the form that allows for the rounding of the factor. `residual` starts as
 * the forces. */
static fem_status solve(structure *s, double *displacement, double *residual, fem_error *err)
{
    vector_set work = structure_vectors(s, 3);
    double *direction = work.items[0], *stiff = work.items[1], *scaled = work.items[2];
    size_t length = s->length;
    structure_apply_stiffness(s, stiff, 0, displacement);
    vector_add(residual, -1, stiff, length);
    double first = 0, error = 0, curvature = 0;
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        memcpy(scaled, residual, length * sizeof *scaled);
        structure_precondition(s, scaled);
        error = vector_dot(scaled, residual, length);
        first = i == 0 ? error : first;
        if (!(error > SETTLED * first))
            break;
        double kept = i == 0 ? 0 : -vector_dot(scaled, stiff, length) / curvature;
        for (size_t k = 0; k < length; k++)
            direction[k] = scaled[k] + kept * direction[k];
        structure_apply_stiffness(s, stiff, 0, direction);
        curvature = vector_dot(direction, stiff, length);
        double step = vector_dot(direction, residual, length) / curvature;
        vector_add(displacement, step, direction, length);
        vector_add(residual, -step, stiff, length);
    }
    if (first == 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "nothing loads it: give femplace --force, --pressure or --move, or give "
                        "--gravity");
    if (!(error <= ACCEPTABLE * first))
        return fem_fail(err, FEM_NUMERICAL,
                        "it has no equilibrium: check that no part hangs by a node or an edge");
    return FEM_OK;
}

fem_status buckling_matrix(fem_cholesky *softening, structure *s, fem_vec3 gravity, fem_error *err)
{
    vector_set work = structure_vectors(s, 2);
    double *displacement = work.items[0], *forces = work.items[1];
    *softening = fem_cholesky_new_matrix(&s->pattern, &s->pool);
    add_forces(s, forces, gravity, &s->pool);
    s->kind->add_pressures(s, forces, softening);
    if (!is_balanced(s, forces))
        return fem_fail(err, FEM_BAD_INPUT,
                        "its loads would move it as a whole: hold it with femplace --pin");
    add_grips(s, displacement, forces);
    FEM_TRY(solve(s, displacement, forces, err));
    s->kind->add_stress(s, displacement, softening);
    size_t width = s->kind->width;
    for (size_t i = 0; i < width * width * softening->starts[softening->node_count]; i++)
        softening->blocks[i] = -softening->blocks[i];
    return FEM_OK;
}
