#include "world/holds.h"

#include "base/rotation.h"
#include "elasticity/kind.h"

static void share_forces(fem_member *member)
{
    const fem_body_state *actor = member->actor;
    const fem_placement *place = &actor->placement;
    double *masses = FEM_NEW(double, place->force_count);
    member->pulls = FEM_NEW(fem_vec3, actor->body->node_count);
    for (size_t i = 0; i < place->forced_count; i++)
        masses[place->forced[i][1]] += actor->node_masses[place->forced[i][0]];
    for (size_t i = 0; i < place->forced_count; i++) {
        uint32_t node = place->forced[i][0], force = place->forced[i][1];
        member->pulls[node] =
            fem_add_scaled(member->pulls[node], 1 / masses[force], place->forces[force]);
    }
    free(masses);
}

void fem_holds_index(fem_member *member)
{
    const fem_placement *place = &member->actor->placement;
    size_t node_count = FEM_MAX(member->actor->body->node_count, 1);
    member->pinned_axes = FEM_NEW(uint8_t, node_count);
    for (size_t i = 0; i < place->pin_count; i++)
        member->pinned_axes[place->pins[i][0]] |= (uint8_t)place->pins[i][1];
    uint32_t *nodes = FEM_NEW(uint32_t, place->prescribed_count);
    for (size_t i = 0; i < place->prescribed_count; i++)
        nodes[i] = place->prescribed[i][0];
    member->grips = fem_groups_by_label(nodes, place->prescribed_count, node_count);
    free(nodes);
    if (place->force_count > 0 && member->actor->node_masses)
        share_forces(member);
}

static bool has_let_go(const fem_prescribed_motion *move, double time)
{
    return move->release >= 0 && time >= move->release;
}

size_t fem_holds_released(const fem_member *member, double time)
{
    size_t count = 0;
    for (size_t i = 0; i < member->actor->placement.move_count; i++)
        count += has_let_go(&member->actor->placement.moves[i], time);
    return count;
}

static const fem_prescribed_motion *grip_move(const fem_member *member, size_t entry)
{
    const fem_placement *place = &member->actor->placement;
    return &place->moves[place->prescribed[member->grips.members[entry]][1]];
}

static bool is_gripped(const fem_member *member, uint32_t origin, double time)
{
    for (size_t i = member->grips.start[origin]; i < member->grips.start[origin + 1]; i++)
        if (!has_let_go(grip_move(member, i), time))
            return true;
    return false;
}

bool fem_holds_node(const fem_member *member, uint32_t node)
{
    uint32_t origin = member->actor->node_origins[node];
    return member->pinned_axes[origin] ||
           member->grips.start[origin] < member->grips.start[origin + 1] ||
           (member->pulls && fem_length(member->pulls[origin]) > 0);
}

bool fem_holds_pending(const fem_piece *piece, double time)
{
    const fem_placement *place = &piece->member->actor->placement;
    for (size_t i = 0; piece->gripped && i < place->move_count; i++)
        if (time < fem_max(place->moves[i].end, place->moves[i].release))
            return true;
    return false;
}

static double progress(const fem_prescribed_motion *move, double time)
{
    if (move->release >= 0)
        time = fem_min(time, move->release);
    return fem_clamp((time - move->start) / (move->end - move->start), 0, 1);
}

/* The placement, followed by all the moves of one node. */
static fem_pose carried_pose(const fem_member *member, uint32_t origin, fem_moment moment)
{
    const fem_placement *place = &member->actor->placement;
    fem_pose pose = {.rotation = place->rotation, .translation = place->translation};
    for (size_t i = member->grips.start[origin]; i < member->grips.start[origin + 1]; i++) {
        const fem_prescribed_motion *move = grip_move(member, i);
        double done = (1 - moment.share) * progress(move, moment.start) +
                      moment.share * progress(move, moment.start + moment.step);
        pose.translation = fem_add_scaled(pose.translation, done, move->translation);
        if (done == 0 || fem_dot(move->rotation, move->rotation) == 0)
            continue;
        fem_vec3 pivot = fem_add(pose.translation, fem_mat_apply(pose.rotation, move->pivot));
        pose.rotation =
            fem_mat_mul(fem_rotation_from_vector(fem_scale(move->rotation, done)), pose.rotation);
        pose.translation = fem_sub(pivot, fem_mat_apply(pose.rotation, move->pivot));
    }
    return pose;
}

/* Where the rest position of a node is carried. A pin wins over a grip on its axes. */
static fem_vec3 carried_point(const fem_member *member, uint32_t origin, const fem_pose *pose,
                              fem_vec3 rest)
{
    const fem_placement *place = &member->actor->placement;
    fem_vec3 point = fem_add(pose->translation, fem_mat_apply(pose->rotation, rest));
    for (int i = 0; i < 3; i++)
        if (member->pinned_axes[origin] >> i & 1)
            point.at[i] = place->translation.at[i] + fem_dot(place->rotation.row[i], rest);
    return point;
}

fem_vec3 fem_pin_target(const fem_piece *piece, const fem_pin *pin, fem_moment moment)
{
    const fem_body_state *actor = piece->member->actor;
    uint32_t origin = actor->node_origins[piece->solid->nodes[pin->node]];
    fem_pose pose = carried_pose(piece->member, origin, moment);
    fem_vec3 rest = fem_solid_rest_point(piece->solid, &actor->mesh, pin->node);
    return carried_point(piece->member, origin, &pose,
                         fem_initial_position(&actor->placement, origin, rest));
}

static uint32_t row_origin(const fem_piece *piece, size_t row)
{
    const fem_solid *solid = piece->solid;
    size_t node = row < solid->node_count ? row : row - solid->node_count;
    return piece->member->actor->node_origins[solid->nodes[node]];
}

static bool clamp_stands(const fem_piece *piece, const fem_pin *clamp)
{
    return piece->member->pinned_axes[row_origin(piece, clamp->node)] & FEM_FIXED_ROTATION;
}

fem_mat3 fem_clamp_target(const fem_piece *piece, const fem_pin *clamp, fem_moment moment)
{
    fem_mat3 carried =
        clamp_stands(piece, clamp)
            ? piece->member->actor->placement.rotation
            : carried_pose(piece->member, row_origin(piece, clamp->node), moment).rotation;
    return fem_mat_mul(fem_mat_transpose(piece->motion.rotation), carried);
}

void fem_pins_orient(fem_piece *piece)
{
    fem_float4_mat3 by_axes[FEM_ALL_AXES + 1];
    for (uint32_t axes = 0; axes <= FEM_ALL_AXES; axes++) {
        fem_mat3 free = {0};
        for (int i = 0; i < 3; i++)
            if (!(axes >> i & 1))
                free = fem_mat_add_scaled(
                    free, 1,
                    fem_mat_outer(piece->motion.rotation.row[i], piece->motion.rotation.row[i]));
        by_axes[axes] = fem_float4_mat_from(free);
    }
    for (size_t p = 0; p < piece->solid->pin_count; p++)
        piece->solid->pins[p].free = by_axes[piece->solid->pins[p].axes];
}

static bool stands(const fem_piece *piece, const fem_pin *pin, int axis)
{
    const fem_member *member = piece->member;
    return member->pinned_axes[member->actor->node_origins[piece->solid->nodes[pin->node]]] >>
               axis &
           1;
}

/* Whether the pins that stand still resist every translation and rotation. A rotation that they
 * leave free, once the best translation is added to it, is a null vector of this sum. */
static bool pins_anchor(const fem_piece *piece)
{
    const fem_solid *solid = piece->solid;
    const fem_mat3 placed = piece->member->actor->placement.rotation;
    fem_mat3 resistance = {0}, axes;
    for (int i = 0; i < 3; i++) {
        fem_vec3 axis = fem_mat_identity().row[i], sum = {0};
        double count = 0;
        for (size_t p = 0; p < solid->pin_count; p++)
            if (stands(piece, &solid->pins[p], i)) {
                fem_vec3 lever = fem_cross(
                    fem_mat_apply(placed, fem_from_float4(solid->rest[solid->pins[p].node])), axis);
                resistance = fem_mat_add_scaled(resistance, 1, fem_mat_outer(lever, lever));
                sum = fem_add(sum, lever);
                count++;
            }
        if (count == 0)
            return false;
        resistance = fem_mat_add_scaled(resistance, -1 / count, fem_mat_outer(sum, sum));
    }
    for (size_t c = 0; c < solid->clamp_count; c++)
        if (clamp_stands(piece, &solid->pins[solid->pin_count + c]))
            return true;
    return fem_mat_eigen(resistance, &axes).z > 1e-8 * piece->reach * piece->reach;
}

static void attach_solid(fem_piece *piece, double time)
{
    const fem_member *member = piece->member;
    fem_solid *solid = piece->solid;
    FEM_LIST(fem_pin) pins = {0};
    solid->loads.count = 0;
    solid->clamp_count = 0;
    piece->gripped = false;
    for (uint32_t n = 0; n < solid->row_count; n++) {
        fem_block *block = &solid->blocks[n / FEM_BLOCK_NODES];
        uint32_t origin = row_origin(piece, n), pinned = member->pinned_axes[origin];
        bool gripped = is_gripped(member, origin, time), turn = n >= solid->node_count;
        if (n >= fem_solid_outer_count(solid)) /* a hinge holds neither a turn nor an inner wall */
            pinned = pinned & FEM_FIXED_ROTATION ? FEM_ALL_AXES : 0;
        uint32_t axes = gripped ? FEM_ALL_AXES : pinned & FEM_ALL_AXES;
        solid->clamp_count += turn && axes;
        piece->gripped |= gripped;
        if (n == block->first)
            block->first_pin = (uint32_t)pins.count;
        if (axes) {
            FEM_RESERVE(pins, pins.count + 1);
            pins.items[pins.count++] = (fem_pin){.node = n, .axes = axes};
        }
        block->end_pin = (uint32_t)pins.count;
        if (!turn && member->pulls && fem_length(member->pulls[origin]) > 0)
            FEM_PUSH(solid->loads,
                     (fem_load){n, fem_scale(member->pulls[origin], solid->masses[n])});
    }
    solid->steady_count = solid->loads.count;
    free(solid->pins);
    solid->pins = pins.items;
    solid->pin_count = pins.count - solid->clamp_count;
    solid->inverse.factored_inertia = 0;
    piece->footed = pins_anchor(piece) || fem_has_model(&member->actor->materials, "influence");
    if (solid->kind && solid->kind->still)
        piece->freedom = FEM_ANCHORED;
    else if (pins.count == 0 && !piece->footed)
        piece->freedom = FEM_FLOATING;
    else
        piece->freedom = !piece->gripped && piece->footed ? FEM_ANCHORED : FEM_HELD;
    fem_piece_reframe(piece);
    fem_pins_orient(piece);
}

static void attach_rigid(fem_piece *piece, double time)
{
    fem_motion *motion = &piece->motion;
    piece->held_axes = piece->member->pinned_axes[0];
    piece->gripped = is_gripped(piece->member, 0, time);
    bool immobile = piece->held_axes == (FEM_ALL_AXES | FEM_FIXED_ROTATION);
    piece->freedom =
        piece->member->actor->rigid.fixed || piece->gripped || immobile ? FEM_DRIVEN : FEM_FLOATING;
    for (int i = 0; i < 3; i++)
        if (piece->held_axes >> i & 1)
            motion->velocity.at[i] = 0;
    if (piece->held_axes & FEM_FIXED_ROTATION)
        motion->spin = fem_vec(0, 0, 0);
    fem_piece_reframe(piece);
}

void fem_holds_attach(fem_piece *piece, double time)
{
    const fem_member *member = piece->member;
    if (piece->solid) {
        piece->frequency = member->actor->materials.frequency * member->radius / piece->radius;
        attach_solid(piece, time);
    } else if (member->actor->body->kind == FEM_RIGID) {
        attach_rigid(piece, time);
    } else { /* nothing holds a rigid fragment */
        fem_piece_reframe(piece);
    }
}

/* A fixed body also keeps the velocity and spin that it was placed with. */
static void drive_to(fem_piece *piece, double time)
{
    const fem_body_state *actor = piece->member->actor;
    fem_motion *motion = &piece->motion;
    fem_pose pose = carried_pose(piece->member, 0, (fem_moment){.start = time});
    motion->centre = carried_point(piece->member, 0, &pose, piece->rest_centre);
    motion->rotation = pose.rotation;
    if (!actor->rigid.fixed || piece->held_axes)
        return;
    double elapsed = fem_max(time - actor->placement.start, 0);
    motion->centre = fem_add_scaled(motion->centre, elapsed, actor->placement.velocity);
    motion->rotation = fem_mat_mul(
        fem_rotation_from_vector(fem_scale(actor->placement.spin, elapsed)), pose.rotation);
}

void fem_holds_drive(fem_piece *piece, double time, double step)
{
    fem_motion *motion = &piece->motion;
    drive_to(piece, time + step);
    fem_motion later = *motion;
    drive_to(piece, time);
    double q[4];
    fem_rotation_to_quaternion(q, fem_mat_mul(later.rotation, fem_mat_transpose(motion->rotation)));
    fem_vec3 axis = fem_vec(q[0], q[1], q[2]);
    double angle = fem_length(axis) > 1e-14 ? 2 * atan2(fem_length(axis), q[3]) : 0;
    motion->velocity = fem_scale(fem_sub(later.centre, motion->centre), 1 / step);
    motion->spin = fem_scale(fem_unit(axis), angle / step);
}

fem_screw fem_holds_load(const fem_piece *piece, fem_mat3 rotation)
{
    const fem_placement *place = &piece->member->actor->placement;
    const fem_solid *solid = piece->solid;
    fem_screw sum = {0};
    size_t count = piece->member->actor->body->kind == FEM_RIGID ? place->force_count : 0;
    for (size_t i = 0; i < (solid ? solid->loads.count : count); i++) {
        const fem_load *load = solid ? &solid->loads.items[i] : NULL;
        fem_vec3 force = load ? load->force : place->forces[i];
        fem_vec3 arm = load ? fem_from_float4(solid->rest[load->node] + solid->z[load->node])
                            : fem_sub(place->force_points[i], piece->rest_centre);
        sum.linear = fem_add(sum.linear, force);
        sum.angular = fem_add(sum.angular, fem_cross(fem_mat_apply(rotation, arm), force));
    }
    return sum;
}
