#include "index/focus.h"

#include "body/surface.h"

#include <string.h>

#define BULK 0.88          /* the share of the volume that is always in view */
#define MOVING_SLACK 1.3   /* outlier limit in a recording [bulk radii] */
#define STANDING_SLACK 8.0 /* the same in a scene that is not simulated */
#define RESTING_SLACK 4.0  /* added for a piece at rest, times its relative size */
#define RESTING_TIME 1.0   /* at rest if it crosses the bulk's radius more slowly [s] */
#define OBSTACLE_SLACK 3.0 /* admits a bowl or a ramp, but not a landscape */
#define DEBRIS_REACH 1.25  /* of the fragments that are framed [diagonals of their body at rest] */
#define DEBRIS_SHARE 0.6   /* the share of a body's volume that is framed however far it spreads */

typedef struct {
    double key, weight;
} sample;

static int by_key(const void *first, const void *second)
{
    const sample *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static double quantile(sample *samples, size_t count, double share)
{
    qsort(samples, count, sizeof *samples, by_key);
    double total = 0, sum = 0;
    for (size_t i = 0; i < count; i++)
        total += samples[i].weight;
    for (size_t i = 0; i + 1 < count; i++) {
        sum += samples[i].weight;
        if (sum >= share * total)
            return samples[i].key;
    }
    return samples[count - 1].key;
}

/* The volume of the box, with a sheet or a rod counted as having some thickness. */
static double padded_volume(fem_aabb box)
{
    fem_vec3 size = fem_aabb_size(box);
    double least = 0.15 * fem_length(size);
    return fem_max(size.x, least) * fem_max(size.y, least) * fem_max(size.z, least);
}

static double reach(fem_aabb box, fem_vec3 centre)
{
    return fem_distance(fem_aabb_centre(box), centre) + fem_aabb_diagonal(box) / 2;
}

/* Obstacles have no weight unless there is nothing else. free() it. */
static sample *weigh(const focus_piece *pieces, size_t count)
{
    bool any_free = false;
    for (size_t i = 0; i < count; i++)
        any_free |= !pieces[i].fixed;
    sample *samples = FEM_NEW(sample, count);
    for (size_t i = 0; i < count; i++)
        samples[i].weight = pieces[i].fixed && any_free ? 0 : padded_volume(pieces[i].box);
    return samples;
}

static fem_vec3 median_centre(const focus_piece *pieces, size_t count)
{
    fem_vec3 centre = {0};
    for (int axis = 0; axis < 3; axis++) {
        sample *samples = weigh(pieces, count);
        for (size_t i = 0; i < count; i++)
            samples[i].key = fem_aabb_centre(pieces[i].box).at[axis];
        centre.at[axis] = quantile(samples, count, 0.5);
        free(samples);
    }
    return centre;
}

static fem_vec3 medoid(const focus_piece *pieces, size_t count)
{
    fem_vec3 centre = median_centre(pieces, count), nearest = centre;
    double least = HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        double distance = fem_distance(fem_aabb_centre(pieces[i].box), centre);
        if (!pieces[i].fixed && distance < least) {
            least = distance;
            nearest = fem_aabb_centre(pieces[i].box);
        }
    }
    return nearest;
}

fem_aabb focus_of_pieces(const focus_piece *pieces, size_t count, double slack)
{
    fem_aabb focus = fem_aabb_empty();
    if (count == 0)
        return focus;
    fem_vec3 centre = median_centre(pieces, count);
    sample *samples = weigh(pieces, count);
    for (size_t i = 0; i < count; i++)
        samples[i].key = reach(pieces[i].box, centre);
    double radius = quantile(samples, count, BULK);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += samples[i].weight;
    free(samples);

    for (size_t i = 0; i < count; i++) {
        const focus_piece *piece = &pieces[i];
        double allowed = piece->fixed ? fem_max(slack, OBSTACLE_SLACK) : slack;
        if (!piece->fixed && piece->speed * RESTING_TIME < radius)
            allowed += RESTING_SLACK * cbrt(padded_volume(piece->box) / total);
        if (reach(piece->box, centre) <= allowed * radius)
            focus = fem_aabb_union(focus, piece->box);
    }
    return focus;
}

size_t focus_drop_far_debris(focus_piece *pieces, size_t count, double diagonal)
{
    if (count < 2)
        return count;
    fem_vec3 centre = median_centre(pieces, count);
    sample *samples = weigh(pieces, count);
    for (size_t i = 0; i < count; i++)
        samples[i].key = reach(pieces[i].box, centre);
    double limit = fem_max(DEBRIS_REACH * diagonal, quantile(samples, count, DEBRIS_SHARE));
    free(samples);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (reach(pieces[i].box, centre) <= limit)
            pieces[kept++] = pieces[i];
    return kept;
}

/* Uses the collision mesh, which is small and follows the visible surface, unlike the tets. */
static void measure(focus_piece *pieces, const fem_body_state *state)
{
    if (state->drawn_points && state->topology.piece_count == 1) {
        pieces->box = fem_aabb_of(state->drawn_points, state->warp.vertex_count);
        return;
    }
    fem_surface surface = {.vertex_count = state->topology.collision_mesh.vertex_count,
                           .positions = state->topology.collision_mesh.positions};
    fem_error ignored; /* the scene builder reports a bad surface */
    if (state->body->kind == FEM_SURFACE &&
        fem_body_get(state->body, &fem_surface_chunk, &surface, &ignored) != FEM_OK)
        return;
    for (size_t v = 0; v < surface.vertex_count; v++) {
        uint32_t tet = state->topology.collision_mesh.vertex_tets
                           ? state->topology.collision_mesh.vertex_tets[v]
                           : 0;
        uint32_t piece =
            state->topology.mesh.node_count
                ? state->topology.node_pieces[fem_mesh_element(&state->topology.mesh, tet)[0]]
                : 0;
        pieces[piece].box = fem_aabb_include(pieces[piece].box,
                                             fem_material_point(state, tet, surface.positions[v]));
    }
}

/* One of femstep's spare balls (formats/control.md). */
static bool is_thrown_ball(const fem_body_state *state)
{
    static const char prefix[] = "thrown-";
    return state->body->kind == FEM_RIGID && state->asset.rigid.shape == FEM_RIGID_SPHERE &&
           strncmp(state->body->name, prefix, sizeof prefix - 1) == 0;
}

typedef FEM_LIST(focus_piece) piece_list;

/* Adds the pieces that are worth framing, and returns the diagonal of the body at rest [m]. */
static double add_body(piece_list *pieces, double *lowest, const fem_body_state *state)
{
    size_t first = pieces->count, count = 0;
    for (size_t p = 0; p < state->topology.piece_count; p++)
        FEM_PUSH(*pieces, (focus_piece){fem_aabb_empty(), state->asset.rigid.fixed != 0,
                                        fem_length(state->poses[p].velocity)});
    focus_piece *own = pieces->items + first;
    measure(own, state);
    for (size_t p = 0; p < state->topology.piece_count; p++)
        if (isfinite(fem_aabb_diagonal(own[p].box))) {
            *lowest = fem_min(*lowest, own[p].box.low.y);
            own[count++] = own[p];
        }
    const fem_mesh *mesh = &state->topology.mesh;
    double diagonal = 0;
    if (count > 0)
        diagonal =
            fem_aabb_diagonal(count > 1 ? fem_aabb_of(mesh->nodes, mesh->node_count) : own->box);
    pieces->count = first + focus_drop_far_debris(own, count, diagonal);
    return diagonal;
}

frame_focus focus_of_frame(const fem_playback *playback)
{
    frame_focus focus = {.lowest = HUGE_VAL};
    piece_list pieces = {0};
    FEM_RESERVE(pieces, playback->body_count);
    for (size_t b = 0; b < playback->body_count; b++) {
        const fem_body_state *state = &playback->states[b];
        focus.has_thrown |= state->present && is_thrown_ball(state);
        if (state->present && !is_thrown_ball(state))
            focus.size = hypot(focus.size, add_body(&pieces, &focus.lowest, state));
    }
    double slack = playback->scene->recorded ? MOVING_SLACK : STANDING_SLACK;
    focus.box = focus_of_pieces(pieces.items, pieces.count, slack);
    if (pieces.count > 0) {
        focus.medoid = medoid(pieces.items, pieces.count);
        focus.size = fem_min(focus.size, fem_aabb_diagonal(focus.box));
    }
    free(pieces.items);
    return focus;
}
