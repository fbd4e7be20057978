#include "measure.h"

#include "body/quadratic.h"
#include "body/shell.h"
#include "cavities.h"
#include "obstacle.h"
#include "reactions.h"
#include "skin/shell_skinning.h"

/* Running sums over the selected bodies. */
typedef struct {
    measurement sum;
    const fem_playback *playback;
    fem_vec3 origin; /* reference for `sum.centre`, to avoid cancellation */
    double weight;   /* total weight in `sum.centre` and `sum.velocity` */
    double samples;  /* total weight in `sum.displacement` */
    fem_vec3 about;
    double load_time; /* at which the loads that vary are taken [s] */
    size_t supports, supports_found;
    tensor_sum stress, strain;
    bool stress_known[2]; /* whether some node's is not, and is */
} accumulator;

static bool is_rigid(const selected_body *selected)
{
    return selected->state->body->kind == FEM_RIGID;
}

static fem_vec3 rigid_velocity(const fem_body_state *state, fem_vec3 rest)
{
    const fem_pose *pose = state->poses;
    return fem_add(pose->velocity, fem_cross(pose->spin, fem_mat_apply(pose->rotation, rest)));
}

/* About its own centre of mass. */
static fem_vec3 rigid_angular_momentum(const fem_body_state *state)
{
    return fem_mat_apply(fem_mat_rotate(state->poses->rotation, state->asset.rigid.inertia),
                         state->poses->spin);
}

static double rigid_speed_max(const fem_body_state *state)
{
    const fem_pose *pose = state->poses;
    if (state->asset.rigid.shape == FEM_RIGID_SPHERE) {
        fem_vec3 axis = fem_unit(pose->spin);
        double along = fem_dot(pose->velocity, axis);
        double across = fem_length(fem_add_scaled(pose->velocity, -along, axis));
        return hypot(along, across + fem_length(pose->spin) * state->asset.rigid.half_size.x);
    }
    double most = 0;
    for (size_t v = 0; v < state->topology.collision_mesh.vertex_count; v++)
        most = fem_max(
            most, fem_length(rigid_velocity(state, state->topology.collision_mesh.positions[v])));
    return most;
}

static void add_particle(accumulator *total, double mass, fem_vec3 position, fem_vec3 velocity)
{
    /* An obstacle may have no mass, but still has a position and a velocity. */
    const double massless = 1e-100;
    double weight = mass > 0 ? mass : massless;
    measurement *sum = &total->sum;
    if (total->weight == 0)
        total->origin = position;
    total->weight += weight;
    sum->mass += mass;
    sum->centre = fem_add_scaled(sum->centre, weight, fem_sub(position, total->origin));
    sum->velocity = fem_add_scaled(sum->velocity, weight, velocity);
    sum->kinetic += 0.5 * mass * fem_dot(velocity, velocity);
    sum->speed_max = fem_max(sum->speed_max, fem_length(velocity));
}

typedef void particle_adder(accumulator *total, double mass, fem_vec3 position, fem_vec3 velocity);

static void add_particles(accumulator *total, const selected_body *selected, particle_adder *add)
{
    const fem_body_state *state = selected->state;
    if (is_rigid(selected))
        add(total, state->asset.rigid.mass, fem_material_point(state, 0, state->asset.rigid.centre),
            rigid_velocity(state, state->asset.rigid.centre));
    bool two_layers = state->extra_kind == FEM_EXTRA_INNER;
    const double *covered = selected->everything ? NULL : selected->masses;
    for (size_t n = 0; n < state->topology.mesh.node_count; n++) {
        if (covered ? !(covered[n] > 0) : !is_selected(selected, n))
            continue;
        double mass = covered ? covered[n] : state->topology.node_masses[n] / (1 + two_layers);
        add(total, mass, state->positions[n], fem_node_velocity(state, n));
        if (two_layers)
            add(total, mass, fem_inner_node_position(state, n), fem_inner_node_velocity(state, n));
    }
}

/* The nodes of a quadratic tet need not move as any material does, so this takes its extremes. */
static double material_speed_max(const selected_body *selected)
{
    const fem_mesh *mesh = &selected->state->topology.mesh;
    fem_vec3 *velocities = FEM_NEW(fem_vec3, mesh->node_count);
    for (size_t n = 0; n < mesh->node_count; n++)
        velocities[n] = fem_node_velocity(selected->state, n);
    double most = 0, weights[FEM_TET_NODES];
    for (size_t i = 0; i < 4 * mesh->tet_count; i++) {
        if (!(selected->extremes[i / 4] >> i % 4 & 1))
            continue;
        uint32_t nodes[FEM_TET_NODES];
        fem_vec3 velocity = {0};
        fem_tet_weights(weights, mesh, fem_tet_extreme(mesh, i / 4, (int)(i % 4)));
        for (int n = 0, count = fem_element_nodes(nodes, mesh, i / 4); n < count; n++)
            velocity = fem_add_scaled(velocity, weights[n], velocities[nodes[n]]);
        most = fem_max(most, fem_length(velocity));
    }
    free(velocities);
    return most;
}

static void add_motion(accumulator *total, const selected_body *selected)
{
    if (fem_is_animated_obstacle(selected->state)) {
        obstacle_motion own = obstacle_measure(selected, total->playback);
        add_particle(total, 0, own.centre, own.velocity);
        total->sum.speed_max = fem_max(total->sum.speed_max, own.speed_max);
        return;
    }
    double fastest = total->sum.speed_max;
    add_particles(total, selected, add_particle);
    if (selected->extremes && selected->state->topology.mesh.edges)
        total->sum.speed_max = fem_max(fastest, material_speed_max(selected));
    if (!is_rigid(selected))
        return;
    const fem_body_state *state = selected->state;
    total->sum.kinetic += 0.5 * fem_dot(state->poses->spin, rigid_angular_momentum(state));
    total->sum.speed_max = fem_max(total->sum.speed_max, rigid_speed_max(state));
}

static void finish_motion(accumulator *total)
{
    measurement *sum = &total->sum;
    sum->centre = fem_add_scaled(total->origin, 1 / total->weight, sum->centre);
    sum->velocity = fem_scale(sum->velocity, 1 / total->weight);
    sum->momentum = fem_scale(sum->velocity, sum->mass);
}

static void add_orbital_momentum(accumulator *total, double mass, fem_vec3 position,
                                 fem_vec3 velocity)
{
    measurement *sum = &total->sum;
    fem_vec3 orbit = fem_cross(fem_sub(position, sum->centre), fem_sub(velocity, sum->velocity));
    sum->angular_momentum = fem_add_scaled(sum->angular_momentum, mass, orbit);
}

static void add_angular(accumulator *total, const selected_body *selected)
{
    add_particles(total, selected, add_orbital_momentum);
    if (is_rigid(selected))
        total->sum.angular_momentum =
            fem_add(total->sum.angular_momentum, rigid_angular_momentum(selected->state));
}

/* The displacement (t - t0) + (R - R0) X + R u [m], without cancellation of world positions. */
static void add_node_displacement(accumulator *total, const fem_placement *placed,
                                  const fem_pose *pose, fem_vec3 rest, fem_vec3 u, double weight)
{
    fem_mat3 turned = fem_mat_add_scaled(pose->rotation, -1, placed->rotation);
    fem_vec3 rigid =
        fem_add(fem_sub(pose->translation, placed->translation), fem_mat_apply(turned, rest));
    total->sum.displacement = fem_add_scaled(total->sum.displacement, weight,
                                             fem_add(rigid, fem_mat_apply(pose->rotation, u)));
    total->samples += weight;
}

static void add_displacement(accumulator *total, const selected_body *selected)
{
    const fem_body_state *state = selected->state;
    if (fem_is_animated_obstacle(state)) {
        total->sum.displacement = fem_add(total->sum.displacement,
                                          obstacle_measure(selected, total->playback).displacement);
        total->samples++;
    } else if (is_rigid(selected)) {
        add_node_displacement(total, &state->placement, state->poses, selected->point,
                              fem_vec(0, 0, 0), 1);
    }
    /* Among other bodies, it counts as much as its nodes would. */
    const double *covered = selected->weights;
    double count = 0;
    for (size_t n = 0; covered && n < state->topology.mesh.node_count; n++)
        count += is_selected(selected, n);
    for (size_t n = 0; n < state->topology.mesh.node_count; n++)
        if (covered ? covered[n] != 0 : is_selected(selected, n))
            add_node_displacement(
                total, &state->placement, &state->poses[state->topology.node_pieces[n]],
                state->topology.mesh.nodes[n], fem_from_floats(state->displacements[n]),
                covered ? count * covered[n] : 1);
}

static void finish_displacement(accumulator *total)
{
    total->sum.displacement = fem_scale(total->sum.displacement, 1 / total->samples);
}

/* The least y of the selected nodes, including a shell's thickness [m]. */
static double lowest_node(const selected_body *selected)
{
    const fem_body_state *state = selected->state;
    const fem_mesh *mesh = &state->topology.mesh;
    fem_vec3 *inner = mesh->inner ? FEM_NEW(fem_vec3, mesh->node_count) : NULL;
    if (inner)
        fem_shell_inner_wall(inner, state);
    double lowest = HUGE_VAL;
    for (size_t n = 0; n < mesh->node_count; n++) {
        double y = state->positions[n].y;
        if (inner)
            y = fem_min(y, inner[n].y);
        else if (mesh->thickness)
            y -= mesh->thickness[n] / 2;
        if (is_selected(selected, n))
            lowest = fem_min(lowest, y);
    }
    free(inner);
    return lowest;
}

static void add_ymin(accumulator *total, const selected_body *selected)
{
    const fem_body_state *state = selected->state;
    const fem_collision_mesh *collision_mesh = &state->topology.collision_mesh;
    double *lowest = &total->sum.ymin;
    if (fem_is_animated_obstacle(state)) {
        *lowest = fem_min(*lowest, obstacle_measure(selected, total->playback).ymin);
        return;
    }
    if (is_rigid(selected) && state->asset.rigid.shape == FEM_RIGID_SPHERE) {
        *lowest = fem_min(*lowest, state->poses->translation.y - state->asset.rigid.half_size.x);
        return;
    }
    for (size_t i = 0; i < selected->vertices.count; i++) {
        uint32_t v = selected->vertices.items[i],
                 tet = collision_mesh->vertex_tets ? collision_mesh->vertex_tets[v] : 0;
        *lowest = fem_min(*lowest, fem_material_point(state, tet, collision_mesh->positions[v]).y);
    }
    for (size_t i = 0; selected->extremes && selected->vertices.count == 0 &&
                       i < 4 * state->topology.mesh.tet_count;
         i++) {
        const fem_mesh *mesh = &state->topology.mesh;
        if (selected->extremes[i / 4] >> i % 4 & 1) {
            fem_vec3 rest =
                fem_tet_rest_point(mesh, i / 4, fem_tet_extreme(mesh, i / 4, (int)(i % 4)));
            *lowest = fem_min(*lowest, fem_material_point(state, (uint32_t)(i / 4), rest).y);
        }
    }
    if (selected->vertices.count == 0 && !selected->extremes)
        *lowest = fem_min(*lowest, lowest_node(selected));
}

/* The share of an element's mass that lies in the region, or at selected nodes. */
static double share_of(const selected_body *selected, size_t element)
{
    const fem_mesh *mesh = &selected->state->topology.mesh;
    if (selected->shares)
        return selected->shares[element];
    double share = 0;
    const uint32_t *nodes = fem_mesh_element(mesh, element);
    for (int corner = 0, size = fem_face_size(nodes); corner < size; corner++)
        if (is_selected(selected, nodes[corner]))
            share += mesh->face_count ? 1.0 / size : fem_mesh_mass_share(mesh, element, corner);
    return share;
}

/* A shell with no simulated inner wall keeps its thickness. */
static double shell_volume(const selected_body *selected)
{
    const fem_body_state *state = selected->state;
    fem_mesh now = state->topology.mesh;
    now.nodes = state->positions;
    now.inner = state->extra_kind == FEM_EXTRA_INNER ? FEM_NEW(fem_vec3, now.node_count) : NULL;
    for (size_t n = 0; now.inner && n < now.node_count; n++)
        now.inner[n] = fem_inner_node_position(state, n);
    double volume = 0;
    for (size_t f = 0; f < now.face_count; f++) {
        double stretch = fem_length(fem_face_area(now.nodes, now.faces[f])) /
                         fem_length(fem_face_area(state->topology.mesh.nodes, now.faces[f]));
        volume += share_of(selected, f) *
                  (now.inner ? fem_face_volume(&now, f)
                             : stretch * fem_face_volume(&state->topology.mesh, f));
    }
    free(now.inner);
    return volume;
}

/* The volume of a tet's material now, over that at rest. */
static double dilation(const fem_body_state *state, size_t tet)
{
    const fem_mesh *mesh = &state->topology.mesh;
    fem_tet_point points[FEM_TET_POINTS];
    uint32_t nodes[FEM_TET_NODES];
    int count = fem_element_nodes(nodes, mesh, tet);
    double now = 0, rest = 0;
    for (int q = 0, end = fem_tet_quadrature(points, mesh, tet); q < end; q++) {
        fem_mat3 f = {0};
        for (int n = 1; n < count; n++)
            f = fem_mat_add_scaled(
                f, 1,
                fem_mat_outer(fem_sub(state->positions[nodes[n]], state->positions[nodes[0]]),
                              points[q].gradients[n]));
        now += points[q].volume * fem_mat_det(f);
        rest += points[q].volume;
    }
    return now / rest;
}

static void add_volume(accumulator *total, const selected_body *selected)
{
    const fem_body_state *state = selected->state;
    total->sum.volume += state->asset.rigid.volume + shell_volume(selected);
    for (size_t t = 0; t < state->topology.mesh.tet_count; t++)
        total->sum.volume += share_of(selected, t) *
                             fem_mesh_element_volume(&state->topology.mesh, t) * dilation(state, t);
}

static void add_stress(accumulator *total, const selected_body *selected)
{
    const fem_body_state *state = selected->state;
    if (is_rigid(selected))
        return;
    fem_error unused; /* selected_bodies_find has checked the law */
    size_t count = fem_mesh_element_count(&state->topology.mesh);
    fem_stress *stresses = FEM_NEW(fem_stress, count);
    fem_body_stresses(state, stresses, &unused);
    for (size_t t = 0; t < count; t++) {
        double share = share_of(selected, t);
        total->sum.elastic += share * stresses[t].energy;
        for (int i = 0; i < 4; i++)
            if (selected->extremes ? selected->extremes[t] >> i & 1 : share > 0)
                total->sum.stress_max = fem_max(total->sum.stress_max, stresses[t].peaks[i]);
    }
    free(stresses);
}

static void add_plastic(accumulator *total, const selected_body *selected)
{
    const fem_body_state *state = selected->state;
    for (size_t i = 0; i < state->plastic_count; i++) {
        size_t tet = state->plastic_tets[i] / fem_points_per_element(&state->topology.mesh);
        if (selected->extremes ? selected->extremes[tet] : share_of(selected, tet) > 0)
            total->sum.plastic_max = fem_max(total->sum.plastic_max, state->plastics[i].strain);
    }
}

static void add_pieces(accumulator *total, const selected_body *selected)
{
    const fem_body_state *state = selected->state;
    bool *seen = FEM_NEW(bool, state->topology.piece_count);
    total->sum.pieces += is_rigid(selected);
    for (size_t n = 0; n < state->topology.mesh.node_count; n++)
        if (is_selected(selected, n) && !seen[state->topology.node_pieces[n]]) {
            seen[state->topology.node_pieces[n]] = true;
            total->sum.pieces++;
        }
    free(seen);
}

static void add_report(accumulator *total, const selected_body *selected)
{
    const fem_report *own = &selected->state->report;
    fem_report *sum = &total->sum.report;
    sum->contact_force = fem_add(sum->contact_force, own->contact_force);
    sum->floor_force = fem_add(sum->floor_force, own->floor_force);
    sum->penetration = fem_max(sum->penetration, own->penetration);
    sum->iterations = fem_max(sum->iterations, own->iterations);
    sum->residual = fem_max(sum->residual, own->residual);
}

static void add_reactions(accumulator *total, const selected_body *selected)
{
    measurement *sum = &total->sum;
    total->supports += selected->state->support_count;
    total->supports_found +=
        reactions_add(&sum->pin_force, &sum->pin_moment, selected, total->about);
    sum->misses_supports = total->supports > 0 && total->supports_found == 0;
}

static void add_stress_tensor(accumulator *total, const selected_body *selected)
{
    if (!is_rigid(selected))
        tensors_add_stress(&total->stress, selected);
}

static void add_strain_tensor(accumulator *total, const selected_body *selected)
{
    if (!is_rigid(selected))
        tensors_add_strain(&total->strain, selected);
}

static void add_cavities(accumulator *total, const selected_body *selected)
{
    measurement *sum = &total->sum;
    cavities_add(&sum->cavity_volume, &sum->cavity_pressure, selected, total->load_time, sum->load);
}

static void finish_cavities(accumulator *total)
{
    if (total->sum.cavity_volume != 0)
        total->sum.cavity_pressure /= total->sum.cavity_volume;
}

static void add_stress_known(accumulator *total, const selected_body *selected)
{
    const fem_topology *topology = &selected->state->topology;
    bool *known = is_rigid(selected) ? NULL : fem_pieces_with_stress(selected->state);
    for (size_t n = 0; known && n < topology->mesh.node_count; n++)
        if (is_selected(selected, n))
            total->stress_known[known[topology->node_pieces[n]]] = true;
    total->sum.lacks_stress = total->stress_known[false] && !total->stress_known[true];
    free(known);
}

static const struct {
    unsigned group;
    void (*add)(accumulator *total, const selected_body *selected);
    void (*finish)(accumulator *total); /* or NULL */
} PASSES[] = {
    {MEASURE_MOTION, add_motion, finish_motion},
    {MEASURE_ANGULAR, add_angular, NULL},
    {MEASURE_DISPLACEMENT, add_displacement, finish_displacement},
    {MEASURE_YMIN, add_ymin, NULL},
    {MEASURE_VOLUME, add_volume, NULL},
    {MEASURE_STRESS, add_stress, NULL},
    {MEASURE_PLASTIC, add_plastic, NULL},
    {MEASURE_PIECES, add_pieces, NULL},
    {MEASURE_REPORT, add_report, NULL},
    {MEASURE_REACTIONS, add_reactions, NULL},
    {MEASURE_STRESS_TENSOR, add_stress_tensor, NULL},
    {MEASURE_STRAIN_TENSOR, add_strain_tensor, NULL},
    {MEASURE_STRESS | MEASURE_STRESS_TENSOR | MEASURE_STRAIN_TENSOR, add_stress_known, NULL},
    {MEASURE_CAVITIES, add_cavities, finish_cavities},
};

measurement measure(const selected_bodies *list, const fem_playback *playback, unsigned groups,
                    fem_vec3 about)
{
    const fem_run *run = &playback->scene->run;
    accumulator total = {.sum = {playback->frame.time, .load = 1},
                         .playback = playback,
                         .about = about,
                         .load_time = playback->frame.time};
    total.stress.finds_extremes = total.strain.finds_extremes = groups & MEASURE_EXTREMES;
    if (run->is_static) {
        total.sum.load =
            (double)(playback->frame_count - 1) / (double)FEM_MAX(run->planned_frames, 1);
        total.load_time = 0;
        for (size_t b = 0; b < playback->body_count; b++)
            total.load_time = fem_max(
                total.load_time,
                total.sum.load * fem_placement_last_arrival(&playback->states[b].placement));
    }
    bool any = false;
    for (size_t i = 0; i < list->count; i++)
        any = any || list->items[i].state->present;
    if (!any)
        return total.sum;

    total.sum.ymin = groups & MEASURE_YMIN ? HUGE_VAL : 0;
    for (size_t p = 0; p < FEM_COUNT(PASSES); p++) {
        if (!(groups & PASSES[p].group))
            continue;
        for (size_t i = 0; i < list->count; i++)
            if (list->items[i].state->present)
                PASSES[p].add(&total, &list->items[i]);
        if (PASSES[p].finish)
            PASSES[p].finish(&total);
    }
    measurement *sum = &total.sum;
    sum->stress = tensors_summarise(&total.stress);
    sum->strain = tensors_summarise(&total.strain);
    sum->potential = -sum->mass * fem_dot(playback->scene->run.gravity, sum->centre);
    sum->energy = sum->kinetic + sum->elastic + sum->potential;
    return *sum;
}
