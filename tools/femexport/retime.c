/* Each piece turns at a steady rate about its centre, which moves in a straight line. Only what is
 * left, the deformation, is blended linearly, so a spinning piece keeps its size:
 *
 *   x(s) = (1 - s) c0 + s c1 + exp(s w) [(1 - s) (x0 - c0) + s exp(-w) (x1 - c1)]
 *
 * exp(w) is the rotation that best takes the piece from the earlier frame to the later. */
#include "retime.h"

#include "fit/transform.h"

#include "base/rotation.h"

#include <string.h>

typedef struct {
    transform_sums sums;
    fem_vec3 anchor;   /* a point of it, from which the sums are taken to keep their precision */
    uint32_t parent;   /* its number at the earlier frame */
    fem_vec3 from, to; /* c0, c1 */
    fem_mat3 whole;    /* exp(w) */
    fem_mat3 partial;  /* exp(s w) */
} piece_motion;

mesh_snapshot snapshot_take(const export_mesh *mesh, double fps)
{
    mesh_snapshot snapshot = {
        .present = mesh->present,
        .pose = mesh->pose,
        .points = fem_copy(mesh->points, mesh->point_count, sizeof *mesh->points),
        .normals = fem_copy(mesh->normals, mesh->surface.vertex_count, sizeof *mesh->normals),
        .pieces = fem_copy(mesh->pieces, mesh->point_count, sizeof *mesh->pieces),
        .piece_count = mesh->state->topology.piece_count,
        .turns = FEM_NEW(fem_vec3, mesh->state->topology.piece_count)};
    for (size_t i = 0; i < snapshot.piece_count; i++)
        snapshot.turns[i] = fem_scale(mesh->state->poses[i].spin, 1 / fps);
    return snapshot;
}

void snapshot_free(mesh_snapshot *snapshot)
{
    free(snapshot->points);
    free(snapshot->normals);
    free(snapshot->pieces);
    free(snapshot->turns);
    *snapshot = (mesh_snapshot){0};
}

/* The rotation as axis times angle. Two poses leave open how many whole turns lie between them. It
 * is the short way round unless the angular velocities at both frames agree on another. */
static fem_vec3 rotation_vector(fem_mat3 rotation, fem_vec3 turn_before, fem_vec3 turn_after)
{
    double q[4];
    fem_rotation_to_quaternion(q, rotation);
    fem_vec3 imaginary = fem_vec(q[0], q[1], q[2]), axis = fem_unit(imaginary);
    double angle = 2 * atan2(fem_length(imaginary), q[3]);
    double turns = round((fem_dot(turn_before, axis) - angle) / (2 * FEM_PI));
    if (fabs(turns) < 1e6 && turns == round((fem_dot(turn_after, axis) - angle) / (2 * FEM_PI)))
        angle += 2 * FEM_PI * turns;
    return fem_scale(axis, angle);
}

static void fit_pieces(piece_motion *motions, const export_mesh *mesh, const mesh_snapshot *before,
                       const mesh_snapshot *after)
{
    for (size_t p = 0; p < mesh->point_count; p++) {
        piece_motion *m = &motions[after->pieces[p]];
        if (m->sums.weight == 0) {
            m->anchor = before->points[p];
            m->parent = before->pieces[p];
        }
        transform_add_point(&m->sums, 1, fem_sub(before->points[p], m->anchor),
                            fem_sub(after->points[p], m->anchor));
    }
    const transform still = {.rotation = fem_mat_identity()};
    for (piece_motion *m = motions; m < motions + after->piece_count; m++) {
        double count = fem_max(m->sums.weight, 1);
        m->whole = transform_solve(&m->sums, &still).rotation;
        m->from = fem_add_scaled(m->anchor, 1 / count, m->sums.from);
        m->to = fem_add_scaled(m->anchor, 1 / count, m->sums.to);
    }
}

static fem_vec3 centre_of_mass(const export_mesh *mesh, const fem_pose *pose)
{
    return fem_add(pose->translation,
                   fem_mat_apply(pose->rotation, mesh->state->asset.rigid.centre));
}

static fem_vec3 blend_direction(const piece_motion *m, fem_vec3 from, fem_vec3 to, double share)
{
    fem_vec3 unturned = fem_mat_apply_transposed(m->whole, to);
    return fem_mat_apply(m->partial, fem_add_scaled(from, share, fem_sub(unturned, from)));
}

static fem_vec3 blend_point(const piece_motion *m, fem_vec3 from, fem_vec3 to, double share)
{
    fem_vec3 centre = fem_add_scaled(m->from, share, fem_sub(m->to, m->from));
    return fem_add(centre, blend_direction(m, fem_sub(from, m->from), fem_sub(to, m->to), share));
}

static void restore(export_mesh *mesh, const mesh_snapshot *snapshot)
{
    mesh->present = snapshot->present;
    mesh->pose = snapshot->pose;
    memcpy(mesh->points, snapshot->points, mesh->point_count * sizeof *mesh->points);
    memcpy(mesh->normals, snapshot->normals, mesh->surface.vertex_count * sizeof *mesh->normals);
}

void retime_pose(export_mesh *mesh, const mesh_snapshot *before, const mesh_snapshot *after,
                 double share)
{
    if (share >= 1) {
        restore(mesh, after);
        return;
    }
    piece_motion *motions = FEM_NEW(piece_motion, after->piece_count);
    if (mesh->rigid) {
        motions->whole =
            fem_mat_mul(after->pose.rotation, fem_mat_transpose(before->pose.rotation));
        motions->from = centre_of_mass(mesh, &before->pose);
        motions->to = centre_of_mass(mesh, &after->pose);
    } else {
        fit_pieces(motions, mesh, before, after);
    }
    for (size_t i = 0; i < after->piece_count; i++) {
        piece_motion *m = &motions[i];
        fem_vec3 turn = rotation_vector(m->whole, before->turns[m->parent], after->turns[i]);
        m->partial = fem_rotation_from_vector(fem_scale(turn, share));
    }
    mesh->present = before->present && after->present;
    mesh->pose.rotation = fem_mat_mul(motions->partial, before->pose.rotation);
    mesh->pose.translation =
        blend_point(motions, before->pose.translation, after->pose.translation, share);
    for (size_t p = 0; p < mesh->point_count; p++)
        mesh->points[p] =
            blend_point(&motions[after->pieces[p]], before->points[p], after->points[p], share);
    for (size_t v = 0; v < mesh->surface.vertex_count; v++) {
        fem_vec3 normal = blend_direction(&motions[after->pieces[mesh->vertex_points[v]]],
                                          fem_from_floats(before->normals[v]),
                                          fem_from_floats(after->normals[v]), share);
        fem_to_floats(mesh->normals[v], fem_unit(normal));
    }
    free(motions);
}
