#include "mechanics/static_loads.h"

#include "base/rotation.h"
#include "base/sets.h"
#include "body/quadratic.h"
#include "mechanics/tie.h"

/* A pin wins over a grip on its axes. `rows` are the grips of this node or tie. */
static fem_hold hold_of(const fem_placement *place, uint32_t pinned, const fem_groups *rows,
                        size_t index, fem_vec3 rest, bool finite)
{
    fem_hold hold = {.axes = pinned};
    for (uint32_t i = rows->start[index]; i < rows->start[index + 1]; i++) {
        const fem_prescribed_motion *move = &place->moves[place->prescribed[rows->members[i]][1]];
        double until = move->release >= 0 ? move->release : move->end;
        double done = fem_clamp((until - move->start) / (move->end - move->start), 0, 1);
        fem_vec3 turn = fem_scale(move->rotation, done), shift = fem_scale(move->translation, done),
                 arm = fem_mat_apply(place->rotation, fem_sub(rest, move->pivot));
        const uint32_t *keys = place->move_keys ? place->move_keys[move - place->moves] : NULL;
        if (keys && keys[1] > 0) {
            shift = place->keys[keys[0] + keys[1] - 1].shift;
            turn = place->keys[keys[0] + keys[1] - 1].rotation;
        }
        if (finite)
            arm = fem_mat_apply(fem_rotation_from_vector(hold.turn), arm);
        fem_vec3 swing = finite ? fem_sub(fem_mat_apply(fem_rotation_from_vector(turn), arm), arm)
                                : fem_cross(turn, arm);
        hold.shift = fem_add(fem_add(hold.shift, shift), swing);
        hold.turn = fem_add(hold.turn, turn);
        hold.axes |= move->release < 0 ? FEM_ALL_AXES | FEM_FIXED_ROTATION : 0;
    }
    for (int i = 0; i < 3; i++) {
        hold.shift.at[i] *= !(pinned >> i & 1) && hold.axes >> i & 1;
        hold.turn.at[i] *= (hold.axes & ~pinned & FEM_FIXED_ROTATION) != 0;
    }
    return hold;
}

fem_static_holds fem_static_holds_of(const fem_body_state *state, bool finite, fem_pool *pool)
{
    const fem_placement *place = &state->placement;
    const fem_mesh *mesh = &state->topology.mesh;
    size_t count = mesh->node_count + place->tie_count;
    uint32_t *pinned = FEM_NEW(uint32_t, count),
             *nodes = FEM_NEW(uint32_t, place->prescribed_count);
    for (size_t i = 0; i < place->pin_count; i++)
        pinned[place->pins[i][0]] |= place->pins[i][1];
    for (size_t i = 0; i < place->prescribed_count; i++)
        nodes[i] = place->prescribed[i][0];
    fem_groups rows = fem_groups_by_label(nodes, place->prescribed_count, count);
    fem_static_holds found = {
        FEM_TAKE(pool, fem_hold, mesh->node_count),
        .springs = FEM_TAKE(pool, fem_tie_spring, FEM_TET_POINTS * place->tie_count)};
    for (size_t n = 0; n < mesh->node_count; n++)
        found.holds[n] = hold_of(place, pinned[n], &rows, n, mesh->nodes[n], finite);
    for (size_t t = 0, n = mesh->node_count; t < place->tie_count; t++, n++) {
        fem_barycentric points[FEM_TET_POINTS];
        uint32_t tet = place->tie_tets[t];
        fem_measure_points(points, &place->tie_measures[t]);
        for (int q = 0; q < FEM_TET_POINTS; q++) {
            fem_hold hold = hold_of(place, pinned[n], &rows, n,
                                    fem_tet_rest_point(mesh, tet, points[q]), finite);
            if (hold.axes & FEM_ALL_AXES)
                found.springs[found.spring_count++] = (fem_tie_spring){
                    hold, tet, points[q], fem_tie_stiffness(mesh, &state->asset.materials, tet)};
        }
    }
    fem_groups_free(&rows);
    fem_free(nodes);
    fem_free(pinned);
    return found;
}

/* A torque is the forces that would turn its nodes as one. */
static void add_timed_load(fem_vec3 *forces, const fem_body_state *state, size_t load)
{
    const double least_moment = 1e-9; /* of their sum: nodes on a line take no torque about it */
    const fem_placement *place = &state->placement;
    const fem_mesh *mesh = &state->topology.mesh;
    double *shares = FEM_NEW(double, mesh->node_count), total = 0, weight = 0;
    fem_vec3 centre = {0}, swirl = {0};
    fem_mat3 spread = {0}, axes;
    for (size_t i = 0; i < place->loaded_count; i++) {
        uint32_t n = place->loaded[i][0];
        if (place->loaded[i][1] != load)
            continue;
        shares[n] =
            place->loaded_shares[i] != 0 ? place->loaded_shares[i] : state->topology.node_masses[n];
        total += shares[n];
        weight += fabs(shares[n]);
        centre = fem_add_scaled(centre, fabs(shares[n]), mesh->nodes[n]);
    }
    for (size_t n = 0; n < mesh->node_count && total != 0; n++) {
        fem_vec3 arm = fem_add_scaled(mesh->nodes[n], -1 / weight, centre);
        spread = fem_mat_add_scaled(spread, fabs(shares[n]), fem_mat_outer(arm, arm));
    }
    fem_vec3 moments = fem_mat_eigen(spread, &axes),
             torque = fem_mat_apply_transposed(place->rotation, place->loads[load].torque);
    double sum = moments.x + moments.y + moments.z;
    for (int i = 0; i < 3; i++)
        if (sum - moments.at[i] > least_moment * sum)
            swirl = fem_add_scaled(swirl, fem_dot(axes.row[i], torque) / (sum - moments.at[i]),
                                   axes.row[i]);
    for (size_t n = 0; n < mesh->node_count && total != 0; n++) {
        fem_vec3 turning = fem_cross(swirl, fem_add_scaled(mesh->nodes[n], -1 / weight, centre));
        forces[n] =
            fem_add_scaled(fem_add_scaled(forces[n], shares[n] / total, place->loads[load].force),
                           fabs(shares[n]), fem_mat_apply(place->rotation, turning));
    }
    fem_free(shares);
}

fem_vec3 *fem_static_forces(const fem_body_state *state, fem_pool *pool)
{
    const fem_placement *place = &state->placement;
    const double *masses = state->topology.node_masses;
    fem_vec3 *forces = FEM_TAKE(pool, fem_vec3, state->topology.mesh.node_count);
    double *totals = FEM_NEW(double, place->force_count);
    bool *shared = FEM_NEW(bool, place->force_count);
    for (size_t i = 0; i < place->forced_count; i++) {
        totals[place->forced[i][1]] += masses[place->forced[i][0]];
        shared[place->forced[i][1]] |= place->forced_shares && place->forced_shares[i] != 0;
    }
    for (size_t i = 0; i < place->forced_count; i++) {
        uint32_t node = place->forced[i][0], force = place->forced[i][1];
        double share = place->forced_shares && shared[force] ? place->forced_shares[i]
                                                             : masses[node] / totals[force];
        forces[node] = fem_add_scaled(forces[node], share, place->forces[force]);
    }
    for (size_t load = 0; load < place->load_count; load++)
        if (place->loads[load].end < 0)
            add_timed_load(forces, state, load);
    fem_free(shared);
    fem_free(totals);
    return forces;
}
