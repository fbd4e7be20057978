#include "constraint/contact_generation.h"

#include "base/map.h"
#include "constraint/crack_faces.h"
#include "constraint/penalty.h"

/* A shape's speculative margin is this share of its size, within bounds [m], plus what forces can
 * add. */
static const double MARGIN_SHARE = 0.02, MIN_MARGIN = 1e-4, MAX_MARGIN = 3e-3;

/* A contact may act this far from a rigid piece's surface, as a share of its bounding radius. */
static const double MAX_BRIDGED = 0.3;

/* At this mean strain, some of a solid's faces may have turned over. */
static const double CRUSHING_STRAIN = 0.3;

enum { POINTS_PER_TASK = 128 };

static void pose_vertices(void *context, size_t index)
{
    sim_contact_generator *generator = context;
    const sim_piece *piece = generator->pieces[index];
    fem_vec3 *vertices = generator->vertices[index];
    if (!vertices)
        return;
    fem_vec3 *velocities = vertices + piece->binding_count;
    const sim_animation *clip = piece->body->animation;
    for (size_t v = 0; v < piece->binding_count && !piece->flex; v++) {
        uint32_t own = piece->bindings[v].vertex;
        vertices[v] = fem_sub(sim_animation_point(clip, own, clip->time + generator->elapsed),
                              piece->rest_centre);
        velocities[v] = clip->velocities[own];
    }
    if (!piece->flex)
        return;
    sim_piece_vertices(piece, vertices);
    for (size_t v = 0; v < piece->binding_count; v++)
        velocities[v] = fem_from_float4(sim_weighted(&piece->bindings[v].at, piece->flex->state.d));
}

static double margin_of(const sim_contact_generator *generator, const sim_piece *piece)
{
    double margin = fem_clamp(MARGIN_SHARE * piece->bounding_radius, MIN_MARGIN, MAX_MARGIN);
    if (piece->motion_type == SIM_KINEMATIC)
        return margin / 2;
    /* It cannot fall, and so wide a margin would test each of its triangles against all the others.
     */
    if (generator->settings->is_static && piece->fully_pinned && !generator->settings->has_floor)
        return margin;
    const fem_placement *place = &piece->body->placement;
    double acceleration = fem_length(generator->settings->gravity);
    for (size_t f = 0; f < place->force_count; f++)
        acceleration += fem_length(place->forces[f]) / piece->mass;
    acceleration += piece->body->timed_acceleration;
    for (size_t f = 0; f < piece->body->forces.count; f++)
        acceleration += fem_length(piece->body->forces.items[f].force) / piece->mass;
    return margin +
           fem_min(acceleration * generator->step * generator->step / 2, piece->bounding_radius);
}

static sim_shape shape_of(sim_contact_generator *generator, sim_piece *piece)
{
    static const sim_shape_kind kinds[] = {[FEM_RIGID_MESH] = SIM_SHAPE_MESH,
                                           [FEM_RIGID_SPHERE] = SIM_SHAPE_SPHERE,
                                           [FEM_RIGID_BOX] = SIM_SHAPE_BOX};
    const sim_piece_state *state = &piece->state;
    const fem_rigid *rigid = &piece->body->asset->rigid;
    sim_shape shape = {.kind = kinds[rigid->shape],
                       .rotation = state->rotation,
                       .origin = state->centre,
                       .velocity = state->velocity,
                       .spin = state->spin,
                       .half_size = rigid->half_size,
                       .collider = piece->collider,
                       .passive = !sim_piece_is_awake(piece),
                       .margin = margin_of(generator, piece)};
    if (piece->motion_type == SIM_KINEMATIC) {
        shape.origin = fem_add_scaled(shape.origin, generator->elapsed, state->velocity);
        shape.rotation = sim_rotate_for(state->rotation, state->spin, generator->elapsed);
        shape.is_obstacle = !piece->flex && !piece->body->animation;
        shape.passive = sim_piece_top_speed(piece) == 0;
    }
    if (piece->obb.half_size.x > 0)
        sim_obb_wrap(&piece->obb, &shape);
    if (piece->flex || sim_body_is_animated_obstacle(piece->body)) {
        fem_vec3 *vertices = FEM_TAKE(&generator->pool, fem_vec3, 2 * piece->binding_count);
        shape.vertices = generator->vertices[generator->shape_count] = vertices;
        shape.vertex_velocities = vertices + piece->binding_count;
    }
    if (piece->flex && piece->motion_type != SIM_KINEMATIC) {
        shape.self_collide = state->recovery_time == 0 &&
                             !(piece->body->animation && piece->body->animation->all_tight);
        shape.wave_speed = sim_piece_wave_speed(piece);
        shape.is_crushed =
            2 * state->strain_energy > piece->mass * pow(CRUSHING_STRAIN * shape.wave_speed, 2);
    }
    if (generator->keeps_manifolds && !shape.vertices && shape.kind != SIM_SHAPE_SPHERE)
        shape.manifolds = &piece->manifolds;
    shape.id = piece->id;
    return shape;
}

static void take_shapes(sim_contact_generator *generator, sim_piece *const *pieces, size_t count)
{
    const sim_settings *settings = generator->settings;
    generator->versions = FEM_TAKE(&generator->pool, sim_shape_version, count + 1);
    generator->shapes = FEM_TAKE(&generator->pool, sim_shape, count + 1);
    generator->pieces = FEM_TAKE(&generator->pool, sim_piece *, count + 1);
    generator->vertices = FEM_TAKE(&generator->pool, fem_vec3 *, count + 1);
    generator->shape_count = 0;
    const sim_penalty *penalty = &settings->penalty;
    double floor = settings->floor + (penalty->on ? penalty->threshold : 0);
    if (settings->has_floor)
        generator->shapes[generator->shape_count++] = (sim_shape){.kind = SIM_SHAPE_FLOOR,
                                                                  .rotation = fem_mat_identity(),
                                                                  .origin = fem_vec(0, floor, 0),
                                                                  .passive = true};
    for (size_t p = 0; p < count; p++) {
        if (pieces[p]->body->asset->kind != FEM_RIGID && !pieces[p]->collider)
            continue;
        generator->pieces[generator->shape_count] = pieces[p];
        generator->versions[generator->shape_count] =
            (sim_shape_version){pieces[p]->id, pieces[p]->collider_version, pieces[p]->flex != NULL,
                                sim_piece_is_awake(pieces[p])};
        generator->shapes[generator->shape_count] = shape_of(generator, pieces[p]);
        generator->shape_count++;
    }
    fem_parallel_for(generator->threads, generator->shape_count, pose_vertices, generator);
}

void sim_generator_detect(sim_contact_generator *generator, sim_piece *const *pieces, size_t count)
{
    fem_pool_free(&generator->pool);
    take_shapes(generator, pieces, count);
    sim_collision_find(generator->collision, &generator->points, generator->shapes,
                       generator->shape_count, generator->step, generator->threads);
}

sim_contacts sim_generator_overlaps(sim_contact_generator *generator, const sim_pieces *pieces,
                                    const uint32_t *groups)
{
    take_shapes(generator, pieces->items, pieces->count);
    for (size_t s = 0, p = 0; s < generator->shape_count; s++) {
        const sim_piece *piece = generator->pieces[s];
        while (piece && pieces->items[p] != piece)
            p++;
        generator->shapes[s].skip_group = piece ? groups[p] : 1;
        generator->shapes[s].self_collide = false;
    }
    sim_collision_find(generator->collision, &generator->points, generator->shapes,
                       generator->shape_count, 0, generator->threads);
    sim_contacts contacts = {0};
    sim_generator_contacts(generator, &contacts);
    sim_generator_free(generator);
    size_t kept = 0;
    for (const sim_contact *contact = contacts.items; contact < contacts.items + contacts.count;
         contact++)
        if (contact->gap.x < 0 && !sim_contact_is_joint(contact) && contact->stiffness == 0)
            contacts.items[kept++] = *contact;
    contacts.count = kept;
    return contacts;
}

/* Marks the shapes that are as they were. Returns the new index of each old one, or FEM_NONE. */
static uint32_t *match_shapes(sim_contact_generator *generator, const sim_contact_generator *old)
{
    fem_map places = {0};
    for (uint32_t s = 0; s < generator->shape_count; s++)
        *fem_map_at(&places, generator->versions[s].id) = s;
    uint32_t *matches = FEM_NEW(uint32_t, old->shape_count);
    for (size_t s = 0; s < old->shape_count; s++) {
        const sim_shape_version *was = &old->versions[s];
        uint32_t place = fem_map_get(&places, was->id);
        const sim_shape_version *now = place == FEM_NONE ? NULL : &generator->versions[place];
        bool same = now && now->collider_version == was->collider_version &&
                    now->flexible == was->flexible && now->awake == was->awake;
        matches[s] = same ? place : FEM_NONE;
        if (same)
            generator->shapes[place].skip_group = 1;
    }
    fem_map_free(&places);
    return matches;
}

static void sort_by_pair(sim_contact_points *points)
{
    uint64_t *keys = FEM_NEW(uint64_t, points->count);
    for (size_t t = 0; t < points->count; t++)
        keys[t] = sim_point_pair(&points->items[t]);
    uint32_t *order = fem_order_by_key(keys, points->count);
    sim_contact_point *unsorted = fem_copy(points->items, points->count, sizeof *unsorted);
    for (size_t t = 0; t < points->count; t++)
        points->items[t] = unsorted[order[t]];
    fem_free(unsorted);
    fem_free(order);
    fem_free(keys);
}

void sim_generator_update(sim_contact_generator *generator, sim_piece *const *pieces, size_t count)
{
    sim_contact_generator old = *generator;
    generator->pool = (fem_pool){0};
    generator->points = (sim_contact_points){0};
    take_shapes(generator, pieces, count);
    uint32_t *matches = match_shapes(generator, &old);
    sim_collision_find(generator->collision, &generator->points, generator->shapes,
                       generator->shape_count, generator->step, generator->threads);
    for (size_t s = 0; s < generator->shape_count; s++)
        generator->shapes[s].skip_group = 0;
    for (size_t t = 0; t < old.points.count; t++) {
        sim_point_side *sides = old.points.items[t].sides;
        for (int s = 0; s < 2; s++)
            sides[s].shape = matches[sides[s].shape];
        if (sides[0].shape != FEM_NONE && sides[1].shape != FEM_NONE)
            FEM_PUSH(generator->points, old.points.items[t]);
    }
    sort_by_pair(&generator->points);
    fem_free(matches);
    sim_generator_free(&old);
}

/* From a piece's centre to the origin of its shape. */
static fem_vec3 offset_of(const sim_piece *piece)
{
    return piece ? fem_mat_apply(piece->state.rotation, piece->obb.centre) : fem_vec(0, 0, 0);
}

/* Gives each shape the velocity that it really had, and leaves active only those that strayed from
 * their expected path by more than their margin. An island that was stepped in parts has sought
 * the contacts among its own pieces again. */
static bool set_actual_velocities(const sim_contact_generator *generator, sim_shape *shapes)
{
    bool any = false;
    for (size_t s = 0; s < generator->shape_count; s++) {
        const sim_piece *piece = generator->pieces[s];
        shapes[s].passive = true;
        shapes[s].self_collide = false;
        shapes[s].manifolds = NULL;
        shapes[s].skip_group =
            sim_piece_is_awake(piece) && piece->subdivided ? piece->island + 1 : 0;
        if (!sim_piece_is_awake(piece) || piece->motion_type != SIM_DYNAMIC)
            continue;
        fem_vec3 origin = fem_add(piece->state.centre, offset_of(piece));
        fem_vec3 velocity = fem_scale(fem_sub(origin, shapes[s].origin), 1 / generator->step);
        shapes[s].passive =
            fem_distance(velocity, shapes[s].velocity) * generator->step < 2 * shapes[s].margin;
        shapes[s].velocity = velocity;
        any |= !shapes[s].passive;
    }
    return any;
}

/* A large island accepts deeper contacts than others do, and so deeper ones that were missed. */
static bool was_crossed(const sim_contact_generator *generator, const sim_contact_point *point,
                        const sim_shape *shapes)
{
    const sim_shape *a = &shapes[point->sides[0].shape], *b = &shapes[point->sides[1].shape];
    double gap =
        point->gap + generator->step * fem_dot(point->normal, fem_sub(a->velocity, b->velocity));
    double allowed = 1, tolerance = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = generator->pieces[point->sides[s].shape];
        if (!sim_piece_is_awake(piece))
            continue;
        allowed = fem_max(allowed, piece->allowed_depth);
        tolerance = fem_min(tolerance, piece->tolerance);
    }
    return -gap > a->margin + b->margin + (allowed - 1) * SIM_DEEP * tolerance;
}

void sim_generator_find_missed(sim_contact_generator *generator)
{
    sim_shape *shapes = fem_copy(generator->shapes, generator->shape_count, sizeof *shapes);
    sim_contact_points found = {0};
    if (generator->shape_count > 1 && set_actual_velocities(generator, shapes))
        sim_collision_find_new(generator->collision, &found, &generator->points, shapes,
                               generator->shape_count, generator->step, generator->threads);
    for (size_t first = 0, end = 0; first < found.count; first = end) {
        uint64_t pair = sim_point_pair(&found.items[first]);
        bool crossed = false;
        for (; end < found.count && sim_point_pair(&found.items[end]) == pair; end++)
            crossed |= was_crossed(generator, &found.items[end], shapes);
        if (crossed)
            for (size_t t = first; t < end; t++)
                FEM_PUSH(generator->points, found.items[t]);
    }
    fem_free(found.items);
    fem_free(shapes);
}

/* Returns the side's velocity if that is prescribed. Its nodes are taken from `buffer`. */
static fem_vec3 fill_side(sim_side *side, const sim_contact_generator *generator,
                          const sim_point_side *point_side, sim_side_node **buffer)
{
    const sim_shape *shape = &generator->shapes[point_side->shape];
    const sim_piece *piece = side->piece = generator->pieces[point_side->shape];
    side->arm = fem_add(fem_sub(point_side->point, shape->origin), offset_of(piece));
    side->node_count = 0;
    fem_vec3 velocity = fem_add(shape->velocity, fem_cross(shape->spin, side->arm));
    for (int i = 0; i < 3 && shape->vertices; i++)
        if (sim_side_moves(side))
            sim_side_add(side, *buffer, &piece->bindings[point_side->vertices[i]].at,
                         point_side->weights[i]);
        else
            velocity = fem_add_scaled(
                velocity, point_side->weights[i],
                fem_mat_apply(shape->rotation, shape->vertex_velocities[point_side->vertices[i]]));
    *buffer += side->node_count;
    return sim_side_moves(side) ? fem_vec(0, 0, 0) : velocity;
}

/* Whether a joint holds a contact's bodies together. A rope does not. */
static bool are_joined(const sim_joints *joints, const sim_contact *contact)
{
    const sim_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    for (size_t j = 0; j < joints->count && a && b; j++) {
        const sim_joint *joint = &joints->items[j];
        const sim_body *first = sim_joint_body(joint, 0), *second = sim_joint_body(joint, 1);
        if (!joint->broken && joint->kind != FEM_ROPE_JOINT &&
            ((first == a->body && second == b->body) || (first == b->body && second == a->body)))
            return true;
    }
    return false;
}

/* Pushing joined bodies apart would fight the joint, so they may touch, and overlap. Cloth hangs
 * far from its joint, and may do so only at the nodes which that holds. */
static bool may_overlap(const sim_contact *contact)
{
    bool fabric = false;
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++) {
        const sim_body *body = side->piece->body;
        fabric |= sim_body_is_fabric(body);
        for (size_t i = 0; i < side->node_count && body->joined_nodes && sim_body_is_fabric(body);
             i++)
            if (body->joined_nodes[sim_node_origin(side->piece, side->nodes[i].node)])
                return true;
    }
    return !fabric;
}

/* Whether a contact could move a side. It cannot where a clip poses all its nodes. */
static bool can_yield(const sim_side *side)
{
    bool free = sim_side_moves(side) && !side->piece->body->animation;
    for (size_t i = 0; i < side->node_count && !free; i++)
        free = !sim_node_follows_tightly(side->piece->body,
                                         sim_node_origin(side->piece, side->nodes[i].node));
    return free;
}

/* Friction across a gap is a couple, which would change the total angular momentum of two dynamic
 * pieces, strongly if they are wedged. So the larger, if it is rigid, has its lever arm extended to
 * the other's point. */
static bool bridge_gap(sim_contact *contact, const sim_contact_point *point)
{
    const sim_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    if (!a || !b || a->motion_type != SIM_DYNAMIC || b->motion_type != SIM_DYNAMIC)
        return false;
    int s = a->flex || (!b->flex && b->bounding_radius > a->bounding_radius);
    sim_side *side = &contact->sides[s];
    fem_vec3 across = fem_sub(point->sides[!s].point, point->sides[s].point);
    bool bridges =
        !side->piece->flex && fem_length(across) < MAX_BRIDGED * side->piece->bounding_radius;
    if (bridges)
        side->arm = fem_add(side->arm, across);
    return bridges && point->gap != 0;
}

static void fill_contact(sim_contact *contact, const sim_contact_generator *generator,
                         const sim_contact_point *point, sim_side_node **buffer)
{
    fem_vec3 tangent = fem_perpendicular(point->normal);
    *contact = (sim_contact){
        .axes = fem_mat_rows(point->normal, tangent, fem_cross(point->normal, tangent)),
        .gap = fem_vec(point->gap, 0, 0),
        .point = point->sides[0].point,
        .friction = 1,
        .feature = point->feature};
    fem_vec3 prescribed = {0};
    for (int s = 0; s < 2; s++) {
        prescribed =
            fem_add_scaled(prescribed, s ? -1 : 1,
                           fill_side(&contact->sides[s], generator, &point->sides[s], buffer));
        fem_vec3 centre = fem_sub(point->sides[s].point, contact->sides[s].arm);
        contact->heights[s] =
            (float)((s ? -1 : 1) * fem_dot(point->normal, fem_sub(centre, point->sides[!s].point)));
        const sim_piece *piece = contact->sides[s].piece;
        const fem_placement *place = piece ? &piece->body->placement : NULL;
        contact->friction *= place ? place->friction : generator->settings->floor_friction;
        contact->restitution = fem_max(contact->restitution, place ? place->restitution : 0);
        contact->has_restitution |= place && fem_placement_has_restitution(place);
    }
    contact->bridged = bridge_gap(contact, point);
    contact->friction = sqrt(contact->friction);
    contact->kinematic_velocity = fem_mat_apply(contact->axes, prescribed);
}

/* A joint to a body that has broken may have rows in several islands. */
static void add_joints(const sim_contact_generator *generator, sim_contacts *contacts)
{
    fem_map present = {0};
    for (size_t s = 0; s < generator->shape_count && generator->joints->count > 0; s++)
        if (generator->pieces[s] && generator->pieces[s]->motion_type != SIM_KINEMATIC)
            *fem_map_at(&present, generator->pieces[s]->id) = 1;
    size_t kept = contacts->count, row = 0;
    for (uint32_t j = 0; j < generator->joints->count; j++) {
        const sim_joint *joint = &generator->joints->items[j];
        row += sim_joint_add_rows(sim_joint_acts(joint) ? contacts : NULL, joint, j, row,
                                  generator->elapsed);
        for (size_t c = kept, end = contacts->count; c < end; c++) {
            bool here = false;
            for (const sim_side *side = contacts->items[c].sides;
                 side < contacts->items[c].sides + 2; side++)
                here |= side->piece && fem_map_get(&present, side->piece->id) != FEM_NONE;
            if (here && kept++ < c)
                contacts->items[kept - 1] = contacts->items[c];
        }
        contacts->count = kept;
    }
    fem_map_free(&present);
}

typedef struct {
    const sim_contact_generator *generator;
    sim_contact *contacts;   /* by contact point */
    sim_side_node **buffers; /* by task */
} fill_job;

static void fill_task(void *context, size_t index)
{
    const fill_job *job = context;
    sim_side_node *buffer = job->buffers[index];
    size_t end = FEM_MIN((index + 1) * POINTS_PER_TASK, job->generator->points.count);
    for (size_t t = index * POINTS_PER_TASK; t < end; t++)
        fill_contact(&job->contacts[t], job->generator, &job->generator->points.items[t], &buffer);
}

static sim_side_node **reserve_nodes(const sim_contact_generator *generator, fem_pool *pool)
{
    size_t count = generator->points.count, tasks = sim_ceil_div(count, POINTS_PER_TASK);
    sim_side_node **buffers = FEM_TAKE(pool, sim_side_node *, tasks);
    for (size_t task = 0, t = 0; task < tasks; task++) {
        size_t most = 1;
        for (; t < FEM_MIN((task + 1) * POINTS_PER_TASK, count); t++)
            for (int s = 0; s < 2; s++) {
                const sim_piece *piece =
                    generator->pieces[generator->points.items[t].sides[s].shape];
                if (piece && piece->flex)
                    most += piece->flex->model->edges ? SIM_SIDE_NODES : 3 * 4;
            }
        buffers[task] = fem_pool_adopt(pool, fem_resize(NULL, most, sizeof(sim_side_node)));
    }
    return buffers;
}

void sim_generator_contacts(sim_contact_generator *generator, sim_contacts *contacts)
{
    const sim_settings *settings = generator->settings;
    size_t count = generator->points.count;
    contacts->count = 0;
    FEM_RESERVE(*contacts, count);
    fem_pool_free(&contacts->nodes);
    sim_side_node **buffers = reserve_nodes(generator, &contacts->nodes);
    /* The penalty floor may make two contacts of one, so then they are filled serially. */
    bool parallel = !settings->penalty.on, joined = false;
    if (parallel)
        fem_parallel_for(generator->threads, sim_ceil_div(count, POINTS_PER_TASK), fill_task,
                         &(fill_job){generator, contacts->items, buffers});
    for (size_t t = 0; t < count; t++) {
        const sim_contact_point *point = &generator->points.items[t];
        FEM_RESERVE(*contacts, contacts->count + 1);
        sim_contact *contact = &contacts->items[contacts->count];
        if (!parallel)
            fill_contact(contact, generator, point, &buffers[t / POINTS_PER_TASK]);
        else if (contacts->count < t)
            *contact = contacts->items[t];
        if (t == 0 || sim_point_pair(point) != sim_point_pair(point - 1))
            joined = are_joined(generator->joints, contact);
        if (joined && may_overlap(contact))
            contact->gap.x = fem_max(contact->gap.x, 0) + sim_contact_tolerance(contact);
        if (joined && contact->sides[0].piece->body->asset->kind == FEM_RIGID &&
            contact->sides[1].piece->body->asset->kind == FEM_RIGID)
            continue;
        if (!can_yield(&contact->sides[0]) && !can_yield(&contact->sides[1]))
            continue;
        contacts->count++;
        generator->stats->contacts_bridged += contact->bridged;
        generator->stats->gaps_adjusted += point->adjusted;
        if (settings->penalty.on && !(contact->sides[0].piece && contact->sides[1].piece))
            sim_penalty_replace(contacts, settings);
    }
    sim_crack_faces_unlock(contacts);
    add_joints(generator, contacts);
}

void sim_generator_free(sim_contact_generator *generator)
{
    fem_free(generator->points.items);
    fem_pool_free(&generator->pool);
}
