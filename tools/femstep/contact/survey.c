#include "contact/survey.h"

#include "base/map.h"
#include "base/rotation.h"
#include "base/sets.h"
#include "contact/penalty.h"

/* A shape's margin is this share of its size, within bounds [m], plus what forces can add. */
static const double MARGIN_SHARE = 0.02, LEAST_MARGIN = 1e-4, MOST_MARGIN = 3e-3;

/* A touch that was missed matters if it ends deeper than this many of the two shapes' margins. */
static const double MISSED_DEPTH = 1;

/* A contact may act this far from a rigid piece's surface, as a share of its reach. */
static const double MOST_BRIDGED = 0.1;

enum { TOUCHES_PER_TASK = 128 };

static bool is_awake(const fem_piece *piece)
{
    return piece && piece->freedom != FEM_DRIVEN && !piece->motion.sleep_group;
}

static void pose_vertices(void *context, size_t index)
{
    const fem_survey *survey = context;
    const fem_piece *piece = survey->pieces[index];
    fem_vec3 *vertices = (fem_vec3 *)survey->shapes[index].vertices;
    fem_vec3 *velocities = (fem_vec3 *)survey->shapes[index].vertex_velocities;
    if (vertices)
        fem_piece_vertices(piece, vertices);
    for (size_t v = 0; vertices && v < piece->binding_count; v++) {
        const fem_binding *binding = &piece->bindings[v];
        fem_float4 d = {0};
        for (int i = 0; i < 4; i++)
            d += binding->weights[i] * piece->solid->d[binding->nodes[i]];
        velocities[v] = fem_from_float4(d);
    }
}

static double margin_of(const fem_survey *survey, const fem_piece *piece)
{
    double margin = fem_clamp(MARGIN_SHARE * piece->reach, LEAST_MARGIN, MOST_MARGIN);
    if (piece->freedom == FEM_DRIVEN)
        return margin / 2;
    const fem_placement *place = &piece->member->actor->placement;
    double acceleration = fem_length(survey->settings->run.gravity);
    for (size_t f = 0; f < place->force_count; f++)
        acceleration += fem_length(place->forces[f]) / piece->mass;
    return margin + fem_min(acceleration * survey->step * survey->step / 2, piece->reach);
}

static fem_shape shape_of(fem_survey *survey, const fem_piece *piece)
{
    static const fem_shape_kind kinds[] = {[FEM_RIGID_MESH] = FEM_SHAPE_MESH,
                                           [FEM_RIGID_SPHERE] = FEM_SHAPE_SPHERE,
                                           [FEM_RIGID_BOX] = FEM_SHAPE_BOX};
    const fem_motion *motion = &piece->motion;
    const fem_rigid *rigid = &piece->member->actor->rigid;
    fem_shape shape = {.kind = kinds[rigid->shape],
                       .rotation = motion->rotation,
                       .origin = motion->centre,
                       .velocity = motion->velocity,
                       .spin = motion->spin,
                       .half_size = rigid->half_size,
                       .collider = piece->collider,
                       .passive = !is_awake(piece),
                       .margin = margin_of(survey, piece)};
    if (piece->freedom == FEM_DRIVEN) {
        shape.origin = fem_add_scaled(shape.origin, survey->elapsed, motion->velocity);
        shape.rotation = fem_mat_mul(
            fem_rotation_from_vector(fem_scale(motion->spin, survey->elapsed)), motion->rotation);
        shape.passive = fem_length(motion->velocity) + fem_length(motion->spin) == 0;
    }
    if (piece->casing.half_size.x > 0)
        fem_casing_wrap(&piece->casing, &shape);
    if (piece->solid) {
        shape.vertices = FEM_TAKE(&survey->pool, fem_vec3, piece->binding_count);
        shape.vertex_velocities = FEM_TAKE(&survey->pool, fem_vec3, piece->binding_count);
        shape.self_collide = motion->untangling == 0;
        shape.sound = fem_piece_sound(piece);
    }
    return shape;
}

static void take_shapes(fem_survey *survey, fem_piece *const *pieces, size_t count)
{
    const fem_run *run = &survey->settings->run;
    survey->stamps = FEM_TAKE(&survey->pool, fem_stamp, count + 1);
    survey->shapes = FEM_TAKE(&survey->pool, fem_shape, count + 1);
    survey->pieces = FEM_TAKE(&survey->pool, fem_piece *, count + 1);
    survey->shape_count = 0;
    const fem_penalty *penalty = &survey->settings->penalty;
    double floor = run->floor + (penalty->on ? penalty->threshold : 0);
    if (run->has_floor)
        survey->shapes[survey->shape_count++] = (fem_shape){.kind = FEM_SHAPE_FLOOR,
                                                            .rotation = fem_mat_identity(),
                                                            .origin = fem_vec(0, floor, 0),
                                                            .passive = true};
    for (size_t p = 0; p < count; p++) {
        if (pieces[p]->solid && !pieces[p]->collider)
            continue;
        survey->pieces[survey->shape_count] = pieces[p];
        survey->stamps[survey->shape_count] = (fem_stamp){
            pieces[p]->id, pieces[p]->exposed_at, pieces[p]->solid != NULL, is_awake(pieces[p])};
        survey->shapes[survey->shape_count++] = shape_of(survey, pieces[p]);
    }
    fem_parallel_for(survey->team, survey->shape_count, pose_vertices, survey);
}

void fem_survey_take(fem_survey *survey, fem_piece *const *pieces, size_t count)
{
    fem_pool_free(&survey->pool);
    take_shapes(survey, pieces, count);
    fem_collision_find(survey->collision, &survey->touches, survey->shapes, survey->shape_count,
                       survey->step, survey->team);
}

/* Marks the shapes that are as they were. Returns the new index of each old one, or FEM_NONE. */
static uint32_t *match_shapes(fem_survey *survey, const fem_survey *old)
{
    fem_map places = {0};
    for (uint32_t s = 0; s < survey->shape_count; s++)
        *fem_map_at(&places, survey->stamps[s].id) = s;
    uint32_t *matches = FEM_NEW(uint32_t, old->shape_count);
    for (size_t s = 0; s < old->shape_count; s++) {
        const fem_stamp *was = &old->stamps[s];
        uint32_t place = fem_map_get(&places, was->id);
        const fem_stamp *now = place == FEM_NONE ? NULL : &survey->stamps[place];
        bool same = now && now->exposed_at == was->exposed_at && now->solid == was->solid &&
                    now->awake == was->awake;
        matches[s] = same ? place : FEM_NONE;
        if (same)
            survey->shapes[place].examined = true;
    }
    fem_map_free(&places);
    return matches;
}

static void sort_by_pair(fem_touches *touches)
{
    uint64_t *keys = FEM_NEW(uint64_t, touches->count);
    for (size_t t = 0; t < touches->count; t++)
        keys[t] = fem_touch_pair(&touches->items[t]);
    uint32_t *order = fem_order_by_key(keys, touches->count);
    fem_touch *unsorted = fem_copy(touches->items, touches->count, sizeof *unsorted);
    for (size_t t = 0; t < touches->count; t++)
        touches->items[t] = unsorted[order[t]];
    free(unsorted);
    free(order);
    free(keys);
}

void fem_survey_update(fem_survey *survey, fem_piece *const *pieces, size_t count)
{
    fem_survey old = *survey;
    survey->pool = (fem_pool){0};
    survey->touches = (fem_touches){0};
    take_shapes(survey, pieces, count);
    uint32_t *matches = match_shapes(survey, &old);
    fem_collision_find(survey->collision, &survey->touches, survey->shapes, survey->shape_count,
                       survey->step, survey->team);
    for (size_t s = 0; s < survey->shape_count; s++)
        survey->shapes[s].examined = false;
    for (size_t t = 0; t < old.touches.count; t++) {
        fem_touch_side *sides = old.touches.items[t].sides;
        for (int s = 0; s < 2; s++)
            sides[s].shape = matches[sides[s].shape];
        if (sides[0].shape != FEM_NONE && sides[1].shape != FEM_NONE)
            FEM_PUSH(survey->touches, old.touches.items[t]);
    }
    sort_by_pair(&survey->touches);
    free(matches);
    fem_survey_free(&old);
}

/* From a piece's centre to the origin of its shape. */
static fem_vec3 offset_of(const fem_piece *piece)
{
    return piece ? fem_mat_apply(piece->motion.rotation, piece->casing.centre) : fem_vec(0, 0, 0);
}

/* Gives each shape the velocity that it really had, and leaves active only those that strayed from
 * their expected path by more than their margin. */
static bool retrace(const fem_survey *survey, fem_shape *shapes)
{
    bool any = false;
    for (size_t s = 0; s < survey->shape_count; s++) {
        const fem_piece *piece = survey->pieces[s];
        shapes[s].passive = true;
        shapes[s].self_collide = false;
        if (!is_awake(piece) || piece->freedom != FEM_FLOATING)
            continue;
        fem_vec3 origin = fem_add(piece->motion.centre, offset_of(piece));
        fem_vec3 velocity = fem_scale(fem_sub(origin, shapes[s].origin), 1 / survey->step);
        shapes[s].passive =
            fem_distance(velocity, shapes[s].velocity) * survey->step < 2 * shapes[s].margin;
        shapes[s].velocity = velocity;
        any |= !shapes[s].passive;
    }
    return any;
}

static bool was_crossed(const fem_touch *touch, const fem_shape *shapes, double step)
{
    const fem_shape *a = &shapes[touch->sides[0].shape], *b = &shapes[touch->sides[1].shape];
    double gap = touch->gap + step * fem_dot(touch->normal, fem_sub(a->velocity, b->velocity));
    return gap < -MISSED_DEPTH * (a->margin + b->margin);
}

bool fem_survey_review(fem_survey *survey)
{
    fem_shape *shapes = fem_copy(survey->shapes, survey->shape_count, sizeof *shapes);
    fem_touches found = {0};
    size_t known_count = survey->touches.count;
    if (survey->shape_count > 1 && retrace(survey, shapes))
        fem_collision_find_new(survey->collision, &found, &survey->touches, shapes,
                               survey->shape_count, survey->step, survey->team);
    for (size_t first = 0, end = 0; first < found.count; first = end) {
        uint64_t pair = fem_touch_pair(&found.items[first]);
        bool crossed = false;
        for (; end < found.count && fem_touch_pair(&found.items[end]) == pair; end++)
            crossed |= was_crossed(&found.items[end], shapes, survey->step);
        if (crossed)
            for (size_t t = first; t < end; t++)
                FEM_PUSH(survey->touches, found.items[t]);
    }
    free(found.items);
    free(shapes);
    return survey->touches.count > known_count;
}

/* Returns the side's velocity if that is prescribed. */
static fem_vec3 fill_side(fem_side *side, const fem_survey *survey, const fem_touch_side *touched)
{
    const fem_shape *shape = &survey->shapes[touched->shape];
    const fem_piece *piece = side->piece = survey->pieces[touched->shape];
    side->arm = fem_add(fem_sub(touched->point, shape->origin), offset_of(piece));
    side->node_count = 0;
    for (int i = 0; i < 3 && shape->vertices; i++) {
        const fem_binding *binding = &piece->bindings[touched->vertices[i]];
        fem_side_add(side, binding->nodes, binding->weights, touched->weights[i]);
    }
    return fem_side_moves(side) ? fem_vec(0, 0, 0)
                                : fem_add(shape->velocity, fem_cross(shape->spin, side->arm));
}

static bool glued(const fem_joints *joints, const fem_contact *contact)
{
    const fem_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    for (size_t j = 0; j < joints->count && a && b; j++) {
        const fem_end *ends = joints->items[j].ends;
        if ((ends[0].member == a->member && ends[1].member == b->member) ||
            (ends[0].member == b->member && ends[1].member == a->member))
            return true;
    }
    return false;
}

/* Friction across a gap would turn two free pieces with nothing outside to answer for it, and
 * strongly if they are wedged. So the larger, if it is rigid, reaches over to the other's point. */
static void bridge_gap(fem_contact *contact, const fem_touch *touch)
{
    const fem_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    if (!a || !b || a->freedom != FEM_FLOATING || b->freedom != FEM_FLOATING)
        return;
    int s = a->solid || (!b->solid && b->reach > a->reach);
    fem_side *side = &contact->sides[s];
    fem_vec3 across = fem_sub(touch->sides[!s].point, touch->sides[s].point);
    if (!side->piece->solid && fem_length(across) < MOST_BRIDGED * side->piece->reach)
        side->arm = fem_add(side->arm, across);
}

static void fill_contact(fem_contact *contact, const fem_survey *survey, const fem_touch *touch)
{
    fem_vec3 tangent = fem_perpendicular(touch->normal);
    *contact = (fem_contact){
        .axes = fem_mat_rows(touch->normal, tangent, fem_cross(touch->normal, tangent)),
        .gap = fem_vec(touch->gap, 0, 0),
        .point = touch->sides[0].point,
        .friction = 1,
        .feature = touch->feature};
    fem_vec3 drift = {0};
    for (int s = 0; s < 2; s++) {
        drift = fem_add_scaled(drift, s ? -1 : 1,
                               fill_side(&contact->sides[s], survey, &touch->sides[s]));
        const fem_piece *piece = contact->sides[s].piece;
        const fem_placement *place = piece ? &piece->member->actor->placement : NULL;
        contact->friction *= place ? place->friction : survey->settings->floor_friction;
        contact->restitution = fem_max(contact->restitution, place ? place->restitution : 0);
    }
    bridge_gap(contact, touch);
    contact->friction = sqrt(contact->friction);
    contact->drift = fem_mat_apply(contact->axes, drift);
}

static void add_joints(const fem_survey *survey, fem_contacts *contacts)
{
    for (size_t j = 0; j < survey->joints->count; j++) {
        const fem_joint *joint = &survey->joints->items[j];
        bool here = false, present = true;
        for (int e = 0; e < 2; e++) {
            const fem_piece *piece = fem_end_piece(&joint->ends[e]);
            present &= !piece || piece->member->present;
            for (size_t s = 0; s < survey->shape_count && piece && !here; s++)
                here = survey->pieces[s] == piece && piece->freedom != FEM_DRIVEN;
        }
        if (here && present)
            FEM_PUSH(*contacts, fem_joint_contact(joint, j, survey->elapsed));
    }
}

typedef struct {
    const fem_survey *survey;
    fem_contact *contacts; /* by touch */
} filling;

static void fill_task(void *context, size_t index)
{
    const filling *job = context;
    size_t end = FEM_MIN((index + 1) * TOUCHES_PER_TASK, job->survey->touches.count);
    for (size_t t = index * TOUCHES_PER_TASK; t < end; t++)
        fill_contact(&job->contacts[t], job->survey, &job->survey->touches.items[t]);
}

void fem_survey_contacts(const fem_survey *survey, fem_contacts *contacts)
{
    size_t count = survey->touches.count;
    contacts->count = 0;
    FEM_RESERVE(*contacts, count);
    /* The penalty floor may make two contacts of one, so then each is filled in its turn. */
    bool ahead = !survey->settings->penalty.on, joined = false;
    if (ahead)
        fem_parallel_for(survey->team, (count + TOUCHES_PER_TASK - 1) / TOUCHES_PER_TASK, fill_task,
                         &(filling){survey, contacts->items});
    for (size_t t = 0; t < count; t++) {
        const fem_touch *touch = &survey->touches.items[t];
        FEM_RESERVE(*contacts, contacts->count + 1);
        fem_contact *contact = &contacts->items[contacts->count];
        if (!ahead)
            fill_contact(contact, survey, touch);
        else if (contacts->count < t)
            *contact = contacts->items[t];
        if (t == 0 || fem_touch_pair(touch) != fem_touch_pair(touch - 1))
            joined = glued(survey->joints, contact);
        if (joined)
            contact->glued = true;
        /* Glued bodies may be made to overlap, and pushing them apart would fight the glue. */
        if (joined && contact->gap.x < 0)
            contact->gap.x = 0;
        if (!fem_side_moves(&contact->sides[0]) && !fem_side_moves(&contact->sides[1]))
            continue;
        contacts->count++;
        if (survey->settings->penalty.on && !(contact->sides[0].piece && contact->sides[1].piece))
            fem_penalty_replace(contacts, survey->settings);
    }
    add_joints(survey, contacts);
}

void fem_survey_free(fem_survey *survey)
{
    free(survey->touches.items);
    fem_pool_free(&survey->pool);
}
