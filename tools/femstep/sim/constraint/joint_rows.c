/* The rows of a joint.
 *
 * A ball joint or glue keeps each pair of points together. A hinge keeps the first point of its
 * axis so, and the second on the other body's axis. A slider keeps both on that axis, and its lever
 * in the plane of the other's. A limit or a motor acts on the lever of a hinge, or along a slider.
 * Where a row's two points have travelled apart, the second is replaced by the combination of the
 * other body's points that lies at the first. */
#include "constraint/joints.h"

enum { FRAME_ROWS = 6 }; /* at most three that guide, two limits and a motor */

/* A sum of points of one body, with weights that add up to 1. */
typedef struct {
    sim_side side; /* its pointer to `nodes` does not survive a copy */
    sim_side_node nodes[SIM_SIDE_NODES];
    fem_vec3 position;
    fem_vec3 prescribed; /* its velocity, if nothing can push it */
    uint32_t element;    /* of its last point */
} joint_end;

typedef struct {
    sim_contacts *contacts;
    const sim_joint *joint;
    uint32_t number;
    size_t first_row;
    double elapsed;
} row_maker;

static void add_point(joint_end *end, const row_maker *make, size_t point, int s, double share)
{
    const sim_joint_point *pair = &make->joint->points.items[point];
    sim_anchor anchor = pair->ends[s];
    /* A side has the nodes of one piece, so a point that a crack has parted from those before it is
     * taken to follow their element. */
    if (end->side.piece && end->side.piece != sim_anchor_piece(&anchor))
        anchor.element = end->element;
    end->element = anchor.element;
    const sim_piece *piece = end->side.piece = sim_anchor_piece(&anchor);
    fem_vec3 velocity = s && !piece ? make->joint->target_velocity : fem_vec(0, 0, 0);
    fem_vec3 position = fem_add_scaled(anchor.point, make->elapsed, velocity);
    if (s && sim_body_is_animated_obstacle(anchor.body)) {
        const sim_animation *clip = anchor.body->animation;
        anchor.point = fem_rig_locate(&clip->rigs[0], &pair->ride);
        velocity = fem_scale(fem_sub(fem_rig_locate(&clip->rigs[1], &pair->ride), anchor.point),
                             clip->step > 0 ? 1 / clip->step : 0);
        anchor.point = fem_add_scaled(anchor.point, make->elapsed, velocity);
    }
    if (piece) {
        const sim_piece_state *state = &piece->state;
        sim_node_weights follows;
        fem_vec3 arm = fem_mat_apply(state->rotation, sim_anchor_arm(&anchor, &follows));
        position = fem_add(state->centre, arm);
        if (piece->motion_type == SIM_KINEMATIC) {
            arm =
                fem_mat_apply(fem_rotation_from_vector(fem_scale(state->spin, make->elapsed)), arm);
            velocity =
                fem_add(sim_frame_velocity(state, arm), fem_mat_apply(state->rotation, velocity));
            position = fem_add(fem_add_scaled(state->centre, make->elapsed, state->velocity), arm);
        } else if (piece->flex) {
            sim_side_add(&end->side, end->nodes, &follows, (float)share);
        }
        end->side.arm = fem_add_scaled(end->side.arm, share, arm);
    }
    end->position = fem_add_scaled(end->position, share, position);
    end->prescribed = fem_add_scaled(end->prescribed, share, velocity);
}

static fem_vec3 end_velocity(const joint_end *end)
{
    sim_side side = end->side;
    side.nodes = end->nodes;
    return fem_add(end->prescribed, sim_side_velocity(&side));
}

static joint_end end_at(const row_maker *make, size_t point, int s)
{
    joint_end end = {0};
    add_point(&end, make, point, s, 1);
    return end;
}

void sim_joint_locate(const sim_joint *joint, double elapsed, fem_vec3 ends[2])
{
    size_t count = joint->kind == FEM_HINGE_JOINT || joint->kind == FEM_SLIDER_JOINT
                       ? SIM_LEVER
                       : joint->points.count;
    for (int s = 0; s < 2; s++) {
        ends[s] = fem_vec(0, 0, 0);
        for (size_t p = 0; p < count; p++)
            ends[s] = fem_add_scaled(
                ends[s], 1 / (double)count,
                end_at(&(row_maker){.joint = joint, .elapsed = elapsed}, p, s).position);
    }
}

static fem_vec3 spin_of(const joint_end *end)
{
    return end->side.piece ? end->side.piece->state.spin : fem_vec(0, 0, 0);
}

static fem_vec3 relative_velocity(const joint_end *a, const joint_end *b)
{
    return fem_sub(end_velocity(a), end_velocity(b));
}

/* A row that holds two ends together along `axes`. */
static sim_contact *add_row(const row_maker *make, size_t row, const joint_end *a,
                            const joint_end *b, fem_mat3 axes)
{
    fem_vec3 gap = fem_sub(a->position, b->position);
    /* Features count down from the top, apart from those of contact points. */
    sim_contact contact = {{a->side, b->side},
                           axes,
                           fem_mat_apply(axes, gap),
                           fem_mat_apply(axes, fem_sub(a->prescribed, b->prescribed)),
                           a->position,
                           .max_force = make->joint->max_force,
                           .joint = make->number,
                           .breaks = make->joint->law.break_force > 0,
                           .feature = UINT64_MAX - (make->first_row + row)};
    for (int s = 0; s < 2; s++)
        if (contact.sides[s].node_count > 0)
            contact.sides[s].nodes = fem_pool_adopt(
                &make->contacts->nodes,
                fem_copy((s ? b : a)->nodes, contact.sides[s].node_count, sizeof(sim_side_node)));
    /* Two free pieces act on each other at one point, or their impulses would be a couple. */
    for (int s = 0; s < 2 && sim_side_is_dynamic(&a->side) && sim_side_is_dynamic(&b->side) &&
                    make->joint->kind != FEM_ROPE_JOINT;
         s++)
        contact.sides[s].arm = fem_add_scaled(contact.sides[s].arm, s ? 0.5 : -0.5, gap);
    FEM_PUSH(*make->contacts, contact);
    return &make->contacts->items[make->contacts->count - 1];
}

static void add_point_rows(const row_maker *make)
{
    for (size_t p = 0; p < make->joint->points.count; p++) {
        joint_end a = end_at(make, p, 0), b = end_at(make, p, 1);
        fem_mat3 axes = make->joint->points.items[p].axes;
        add_row(make, p, &a, &b,
                fem_mat_dot(axes, axes) > 0
                    ? fem_mat_mul(axes, fem_mat_transpose(a.side.piece->state.rotation))
                    : fem_mat_identity());
    }
}

/* Its axes turn with this spin. While its ends move past each other, that changes the velocity
 * along them, `times` over. */
static void turn_row(sim_contact *row, fem_vec3 spin, fem_vec3 relative, double times)
{
    row->has_spin = true;
    row->spin = spin;
    row->acceleration = fem_scale(fem_mat_apply(row->axes, fem_cross(relative, spin)), times);
}

static void add_rope_row(const row_maker *make)
{
    joint_end a = end_at(make, 0, 0), b = end_at(make, 0, 1);
    fem_vec3 line = fem_sub(b.position, a.position), relative = relative_velocity(&a, &b);
    double distance = fem_length(line), length = make->joint->law.length;
    if (!(distance > 1e-6 * length))
        return;
    sim_contact *row = add_row(make, 0, &a, &b, (fem_mat3){{fem_unit(line)}});
    row->one_sided = true;
    row->span = fem_max(distance, length / 2);
    row->gap.x = length - distance;
    turn_row(row, fem_scale(fem_cross(relative, fem_unit(line)), 1 / row->span), relative, 0);
}

/* The rows of limits and a motor, between two ends that move apart by `scale` along `way` for each
 * unit of travel. */
static void add_travel_rows(const row_maker *make, const joint_end *a, const joint_end *b,
                            fem_vec3 way, double travel, double scale, fem_vec3 spin)
{
    const fem_joint_law *law = &make->joint->law;
    for (size_t high = 0; high < 2 && law->low < law->high; high++) {
        sim_contact *row =
            add_row(make, 3 + high, a, b, (fem_mat3){{fem_scale(way, high ? -1 : 1)}});
        row->one_sided = true;
        row->gap.x = scale * (high ? law->high - travel : travel - law->low);
        turn_row(row, spin, fem_vec(0, 0, 0), 0);
    }
    if (!(law->motor_force > 0))
        return;
    sim_contact *row = add_row(make, 5, a, b, (fem_mat3){{way}});
    row->gap.x = 0;
    row->max_force = law->motor_force / scale;
    row->kinematic_velocity.x -= scale * law->motor_speed;
    turn_row(row, spin, fem_vec(0, 0, 0), 0);
}

/* The second body's points, as they are now. */
typedef struct {
    fem_vec3 origin, axis, levers[2]; /* the last three are orthonormal */
    double length;                    /* of the axis [m] */
    fem_vec3 spin;
} joint_frame;

static joint_frame frame_of(const row_maker *make)
{
    joint_end start = end_at(make, SIM_AXIS_START, 1);
    fem_vec3 along = fem_sub(end_at(make, SIM_AXIS_END, 1).position, start.position);
    fem_vec3 axis = fem_unit(along);
    fem_vec3 across =
        fem_unit(fem_cross(axis, fem_sub(end_at(make, SIM_LEVER, 1).position, start.position)));
    return (joint_frame){start.position,
                         axis,
                         {fem_cross(across, axis), across},
                         fem_max(fem_length(along), 1e-300),
                         spin_of(&start)};
}

static void add_hinge_rows(const row_maker *make)
{
    const fem_joint_law *law = &make->joint->law;
    joint_frame frame = frame_of(make);
    joint_end a = end_at(make, SIM_AXIS_START, 0), b = end_at(make, SIM_AXIS_START, 1);
    fem_vec3 start = a.position;
    add_row(make, 0, &a, &b, fem_mat_identity());
    a = end_at(make, SIM_AXIS_END, 0);
    b = end_at(make, SIM_AXIS_END, 1);
    turn_row(add_row(make, 1, &a, &b, (fem_mat3){{frame.levers[0], frame.levers[1]}}),
             fem_add_scaled(frame.spin, -fem_dot(frame.spin, frame.axis), frame.axis),
             fem_vec(0, 0, 0), 0);
    if (!(law->low < law->high || law->motor_force > 0))
        return;
    a = end_at(make, SIM_LEVER, 0);
    fem_vec3 lever = fem_sub(a.position, start);
    double angle = atan2(fem_dot(lever, frame.levers[1]), fem_dot(lever, frame.levers[0]));
    b = (joint_end){0};
    add_point(&b, make, SIM_AXIS_START, 1, 1 - cos(angle) - sin(angle));
    add_point(&b, make, SIM_LEVER, 1, cos(angle));
    add_point(&b, make, SIM_CROSS_LEVER, 1, sin(angle));
    double middle = (law->low + law->high) / 2,
           share = sim_side_is_dynamic(&a.side) && sim_side_is_dynamic(&b.side)
                       ? 0.5
                       : sim_side_is_dynamic(&b.side);
    add_travel_rows(make, &a, &b, fem_unit(fem_cross(frame.axis, lever)),
                    middle + remainder(angle - middle, 2 * FEM_PI), make->joint->lever,
                    fem_add_scaled(fem_scale(spin_of(&a), 1 - share), share, spin_of(&b)));
}

static void add_slider_rows(const row_maker *make)
{
    joint_frame frame = frame_of(make);
    double travel =
        fem_dot(fem_sub(end_at(make, SIM_AXIS_START, 0).position, frame.origin), frame.axis);
    for (size_t p = 0; p <= SIM_LEVER; p++) {
        joint_end a = end_at(make, p, 0), b = end_at(make, p, 1);
        add_point(&b, make, SIM_AXIS_END, 1, travel / frame.length);
        add_point(&b, make, SIM_AXIS_START, 1, -travel / frame.length);
        fem_mat3 axes = {{frame.levers[1], fem_scale(frame.levers[0], p < SIM_LEVER)}};
        turn_row(add_row(make, p, &a, &b, axes), frame.spin, relative_velocity(&a, &b), 2);
        if (p == SIM_AXIS_START)
            add_travel_rows(make, &a, &b, frame.axis, travel, 1, frame.spin);
    }
}

size_t sim_joint_add_rows(sim_contacts *contacts, const sim_joint *joint, uint32_t number,
                          size_t first_row, double elapsed)
{
    static void (*const adders[])(const row_maker *) = {[FEM_BALL_JOINT] = add_point_rows,
                                                        [FEM_HINGE_JOINT] = add_hinge_rows,
                                                        [FEM_SLIDER_JOINT] = add_slider_rows,
                                                        [FEM_ROPE_JOINT] = add_rope_row,
                                                        [FEM_GLUE_JOINT] = add_point_rows};
    if (contacts)
        adders[joint->kind](&(row_maker){contacts, joint, number, first_row, elapsed});
    bool framed = joint->kind == FEM_HINGE_JOINT || joint->kind == FEM_SLIDER_JOINT;
    return framed ? FRAME_ROWS : FEM_MAX(joint->points.count, 1);
}
