#include "index/focus.h"

#include "body/surface.h"

#define BULK 0.88          /* the share of the volume that is always in view */
#define MOVING_SLACK 1.3   /* outlier limit in a recording [bulk radii] */
#define STANDING_SLACK 8.0 /* the same in a scene that is not simulated */
#define RESTING_SLACK 4.0  /* added for a piece at rest, times its relative size */
#define RESTING_TIME 1.0   /* at rest if it crosses the bulk's radius more slowly [s] */
#define OBSTACLE_SLACK 3.0 /* admits a bowl or a ramp, but not a landscape */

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
    return fem_distance(fem_aabb_centre(box), centre) + fem_length(fem_aabb_size(box)) / 2;
}

fem_aabb focus_of_pieces(const focus_piece *pieces, size_t count, double slack)
{
    fem_aabb focus = fem_aabb_empty();
    if (count == 0)
        return focus;
    bool any_free = false;
    for (size_t i = 0; i < count; i++)
        any_free |= !pieces[i].fixed;

    sample *samples = FEM_NEW(sample, count);
    fem_vec3 centre = {0};
    for (int axis = 0; axis <= 3; axis++) { /* the fourth round measures the radius */
        for (size_t i = 0; i < count; i++) {
            fem_aabb box = pieces[i].box;
            samples[i].key = axis < 3 ? fem_aabb_centre(box).at[axis] : reach(box, centre);
            samples[i].weight = pieces[i].fixed && any_free ? 0 : padded_volume(box);
        }
        if (axis < 3)
            centre.at[axis] = quantile(samples, count, 0.5);
    }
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

fem_aabb focus_of_frame(const fem_playback *playback, double *lowest)
{
    FEM_LIST(focus_piece) pieces = {0};
    FEM_RESERVE(pieces, playback->body_count);
    for (size_t b = 0; b < playback->body_count; b++) {
        const fem_body_state *state = &playback->states[b];
        if (!state->present)
            continue;
        for (size_t p = 0; p < state->topology.piece_count; p++)
            FEM_PUSH(pieces, (focus_piece){fem_aabb_empty(), state->asset.rigid.fixed != 0,
                                           fem_length(state->poses[p].velocity)});
        measure(pieces.items + pieces.count - state->topology.piece_count, state);
    }
    size_t kept = 0;
    *lowest = HUGE_VAL;
    for (size_t i = 0; i < pieces.count; i++)
        if (isfinite(fem_length(fem_aabb_size(pieces.items[i].box)))) {
            *lowest = fem_min(*lowest, pieces.items[i].box.low.y);
            pieces.items[kept++] = pieces.items[i];
        }
    double slack = playback->scene->recorded ? MOVING_SLACK : STANDING_SLACK;
    fem_aabb focus = focus_of_pieces(pieces.items, kept, slack);
    free(pieces.items);
    return focus;
}
