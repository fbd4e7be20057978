#include "model/prescribed.h"

#include "model/animation.h"

static fem_path_pose path_at(const sim_body *body, size_t move, double time)
{
    const uint32_t *keys = body->placement.move_keys[move];
    return fem_path_at(body->placement.keys + keys[0], keys[1],
                       fem_min(time, body->loading.horizon));
}

void sim_boundary_advance(sim_body *body, double time, double step, bool is_static)
{
    for (size_t m = 0; body->chords && m < body->placement.move_count; m++) {
        if (body->placement.move_keys[m][1] == 0)
            continue;
        fem_path_pose start = path_at(body, m, time), end = path_at(body, m, time + step);
        body->chords[m] = (sim_path_chord){
            time, start, fem_scale(fem_sub(end.shift, start.shift), 1 / step),
            fem_scale(fem_rotation_between(start.rotation, end.rotation), 1 / step)};
    }
    if (body->animation)
        sim_animation_advance(body, time, is_static ? 0 : step);
}

static void follow_path(fem_pose *pose, const sim_body *body, size_t move, sim_step_time when)
{
    const sim_path_chord *chord = &body->chords[move];
    double elapsed = when.start + when.share * when.step - chord->time;
    fem_path_pose now =
        when.step == 0
            ? path_at(body, move, when.start)
            : (fem_path_pose){fem_add_scaled(chord->start.shift, elapsed, chord->velocity),
                              sim_rotate_for(chord->start.rotation, chord->spin, elapsed)};
    fem_vec3 arm = fem_mat_apply(pose->rotation, body->placement.moves[move].pivot);
    pose->translation = fem_add(fem_add(pose->translation, now.shift),
                                fem_sub(arm, fem_mat_apply(now.rotation, arm)));
    pose->rotation = fem_mat_mul(now.rotation, pose->rotation);
}

static double progress(const fem_prescribed_motion *move, double time)
{
    if (move->release >= 0)
        time = fem_min(time, move->release);
    return fem_clamp((time - move->start) / (move->end - move->start), 0, 1);
}

fem_pose sim_prescribed_pose(const sim_body *body, uint32_t origin, sim_step_time when)
{
    const fem_placement *place = &body->placement;
    fem_pose pose = {.rotation = place->rotation, .translation = place->translation};
    for (size_t i = body->grips.start[origin]; i < body->grips.start[origin + 1]; i++) {
        const fem_prescribed_motion *move = sim_grip_move(body, i);
        if (body->chords && place->move_keys[move - place->moves][1] > 0) {
            follow_path(&pose, body, (size_t)(move - place->moves), when);
            continue;
        }
        double horizon = body->loading.horizon;
        double done = (1 - when.share) * progress(move, fem_min(when.start, horizon)) +
                      when.share * progress(move, fem_min(when.start + when.step, horizon));
        pose.translation = fem_add_scaled(pose.translation, done, move->translation);
        if (done == 0 || fem_dot(move->rotation, move->rotation) == 0)
            continue;
        fem_vec3 pivot = fem_add(pose.translation, fem_mat_apply(pose.rotation, move->pivot));
        pose.rotation = sim_rotate_for(pose.rotation, move->rotation, done);
        pose.translation = fem_sub(pivot, fem_mat_apply(pose.rotation, move->pivot));
    }
    return pose;
}

fem_vec3 sim_prescribed_point(const sim_body *body, uint32_t origin, const fem_pose *pose,
                              fem_vec3 rest)
{
    const fem_placement *place = &body->placement;
    fem_vec3 point = fem_add(pose->translation, fem_mat_apply(pose->rotation, rest));
    for (int i = 0; i < 3; i++)
        if (body->pinned_axes[origin] >> i & 1)
            point.at[i] = place->translation.at[i] + fem_dot(place->rotation.row[i], rest);
    return point;
}

/* A fixed body also keeps the velocity and spin that it was placed with. */
static void move_kinematic(sim_piece *piece, double time)
{
    const sim_body *body = piece->body;
    sim_piece_state *state = &piece->state;
    fem_pose pose = sim_prescribed_pose(body, 0, (sim_step_time){.start = time});
    state->centre = sim_prescribed_point(body, 0, &pose, piece->rest_centre);
    state->rotation = pose.rotation;
    if (!body->asset->rigid.fixed || piece->held_axes)
        return;
    double elapsed = fem_placement_clock(&body->placement, time);
    state->centre = fem_add_scaled(state->centre, elapsed, body->placement.velocity);
    state->rotation = sim_rotate_for(pose.rotation, body->placement.spin, elapsed);
}

/* The constant angular velocity that turns one rotation into another in `duration`. */
static fem_vec3 spin_between(fem_mat3 from, fem_mat3 to, double duration)
{
    return fem_scale(fem_rotation_between(from, to), 1 / duration);
}

void sim_kinematic_advance(sim_piece *piece, double time, double step)
{
    sim_piece_state *state = &piece->state;
    if (sim_body_is_frozen(piece->body) || piece->frozen_flex)
        return;
    move_kinematic(piece, time + step);
    sim_piece_state later = *state;
    move_kinematic(piece, time);
    state->velocity = fem_scale(fem_sub(later.centre, state->centre), 1 / step);
    state->spin = spin_between(state->rotation, later.rotation, step);
}

void sim_kinematic_set_target(sim_piece *piece, fem_mat3 rotation, fem_vec3 translation,
                              double time, double duration)
{
    fem_placement *place = &piece->body->placement;
    fem_pose now = sim_piece_pose(piece);
    fem_vec3 goal = fem_add(translation, fem_mat_apply(rotation, piece->rest_centre));
    place->rotation = now.rotation;
    place->translation = now.translation;
    place->start = time;
    place->velocity = fem_scale(fem_sub(goal, piece->state.centre), 1 / duration);
    place->spin = spin_between(now.rotation, rotation, duration);
}
