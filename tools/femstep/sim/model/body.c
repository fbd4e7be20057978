#include "body/quadratic.h"
#include "model/animation.h"
#include "model/boundary.h"
#include "model/collider_cache.h"
#include "model/inversion.h"

static void make_piece(void *context, size_t number)
{
    sim_body *body = context;
    const sim_partition *partition = &body->model->partition;
    sim_piece *piece = body->pieces.items[number] =
        sim_piece_new(body, partition, (uint32_t)number);
    if (body->model->element_type)
        sim_piece_add_flex(piece, partition, (uint32_t)number);
    sim_piece_update_collider(piece, partition, (uint32_t)number);
}

static fem_vec3 centre_of_mass(const sim_body *body)
{
    const sim_model *model = body->model;
    fem_vec3 sum = {0}, origin = model->properties[0].rest_centre;
    for (size_t p = 0; p < model->piece_count; p++)
        sum = fem_add_scaled(sum, model->properties[p].mass,
                             fem_sub(model->properties[p].rest_centre, origin));
    origin = fem_add(origin, sim_inversion_centre_shift(body));
    return fem_add_scaled(origin, model->mass > 0 ? 1 / model->mass : 0, sum);
}

/* The placement's rigid motion about the body's centre of mass, unless it is frozen. */
static void launch_piece(sim_piece *piece, fem_vec3 body_centre)
{
    const fem_placement *place = &piece->body->placement;
    sim_piece_state *state = &piece->state;
    bool moves = !sim_body_is_frozen(piece->body);
    fem_vec3 arm = fem_mat_apply(place->rotation, fem_sub(piece->rest_centre, body_centre));
    state->sleep_group = 0;
    if (moves) {
        state->velocity = fem_add(place->velocity, fem_cross(place->spin, arm));
        state->spin = place->spin;
    }
    sim_boundary_apply(piece, piece->body->state.grip_time);
    if (piece->flex)
        sim_pins_project(piece->flex, 0, piece->flex->pin_count, piece->flex->state.d);
    if (moves)
        sim_animation_launch(piece);
}

void sim_body_launch(sim_body *body)
{
    fem_vec3 centre = body->pieces.count > 0 ? centre_of_mass(body) : fem_vec(0, 0, 0);
    for (size_t p = 0; p < body->pieces.count; p++)
        launch_piece(body->pieces.items[p], centre);
}

static void place_piece(sim_piece *piece)
{
    const fem_placement *place = &piece->body->placement;
    piece->state.rotation = place->rotation;
    piece->state.centre =
        fem_add(place->translation, fem_mat_apply(place->rotation, piece->rest_centre));
    sim_inversion_start(piece);
    if (piece->body->animation) /* what a clip has folded, nothing can untangle */
        piece->state.recovery_time = 0;
}

void sim_body_build(sim_body *body)
{
    const sim_model *model = body->model;
    body->state.grip_time = -1;
    body->loading.share = 1;
    body->loading.horizon = HUGE_VAL;
    body->topology = model->unbroken;
    if (model->piece_count == 0)
        return;
    sim_boundary_index(body);
    body->animation = sim_animation_new(body);
    body->node_numbers =
        fem_copy(model->node_numbers, model->unbroken.mesh.node_count, sizeof(uint32_t));
    FEM_RESERVE(body->pieces, model->piece_count);
    body->pieces.count = model->piece_count;
    fem_parallel_for(body->threads, model->piece_count, make_piece, body);
    if (model->graph)
        body->collider_cache = sim_collider_cache_new(body);
    for (size_t p = 0; p < model->piece_count; p++)
        place_piece(body->pieces.items[p]);
    sim_body_launch(body);
}

void sim_body_release(sim_body *body)
{
    for (size_t p = 0; p < body->pieces.count; p++)
        sim_piece_free(body->pieces.items[p]);
    fem_free(body->pieces.items);
    fem_free(body->node_numbers);
    fem_free(body->pinned_axes);
    fem_free(body->accelerations);
    fem_free(body->offsets);
    fem_free(body->chords);
    fem_free(body->joined_nodes);
    sim_animation_free(body->animation);
    fem_free(body->forces.items);
    fem_groups_free(&body->grips);
    fem_pool_free(&body->topology.pool);
    sim_collider_cache_free(body->collider_cache);
}

void sim_bodies_list_pieces(const sim_bodies *bodies, sim_pieces *pieces)
{
    pieces->count = 0;
    for (size_t b = 0; b < bodies->count; b++)
        for (size_t p = 0; p < bodies->items[b]->pieces.count && bodies->items[b]->state.enabled;
             p++)
            FEM_PUSH(*pieces, bodies->items[b]->pieces.items[p]);
}

void sim_bodies_wake(const sim_bodies *bodies, sim_piece *piece)
{
    uint64_t group = piece->state.sleep_group == SIM_FROZEN ? 0 : piece->state.sleep_group;
    piece->state.still_time = 0;
    for (size_t b = 0; b < bodies->count && group; b++)
        for (size_t p = 0; p < bodies->items[b]->pieces.count; p++) {
            sim_piece *other = bodies->items[b]->pieces.items[p];
            if (other->state.sleep_group != group)
                continue;
            other->state.sleep_group = 0;
            other->state.still_time = 0;
            sim_piece_reset_sensors(other);
        }
}

sim_piece *sim_anchor_piece(const sim_anchor *anchor)
{
    if (!anchor->body)
        return NULL;
    const fem_topology *topology = &anchor->body->topology;
    const fem_mesh *mesh = &topology->mesh;
    return anchor->body->pieces
        .items[mesh->node_count ? topology->node_pieces[fem_mesh_element(mesh, anchor->element)[0]]
                                : 0];
}

sim_node_weights sim_body_weights(const sim_body *body, uint32_t element, fem_vec3 point)
{
    sim_node_weights found = {0};
    double exact[FEM_TET_NODES];
    found.count =
        (uint32_t)fem_element_weights(found.nodes, exact, &body->topology.mesh, element, point);
    for (uint32_t i = 0; i < found.count; i++) {
        found.nodes[i] = body->node_numbers[found.nodes[i]];
        found.weights[i] = (float)exact[i];
    }
    return found;
}

fem_vec3 sim_anchor_arm(const sim_anchor *anchor, sim_node_weights *follows)
{
    const sim_piece *piece = sim_anchor_piece(anchor);
    const sim_flex *flex = sim_piece_flex(piece);
    fem_vec3 arm = fem_sub(anchor->point, piece->rest_centre);
    *follows = flex ? sim_body_weights(anchor->body, anchor->element, anchor->point)
                    : (sim_node_weights){0};
    return flex ? fem_add(arm, fem_from_float4(sim_weighted(follows, flex->state.u))) : arm;
}
