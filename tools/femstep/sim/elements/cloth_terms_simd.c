/* Each measure is written in the displacements, with no difference of two large terms. */
#include "elements/cloth_terms.h"

FEM_INLINE fem_lanes bend(const sim_flat_batch *batch, const sim_curled_batch *curls, int count,
                          const fem_float4 *displacements, fem_float4 *slots)
{
    sim_lanes_vec3 moves[3], r = {0}, gained = {0}, edge = {0}, pulls[3];
    FEM_UNROLL
    for (int i = 0; i < count; i++) {
        moves[i] = sim_term_read(displacements, batch->nodes[i + 1], batch->nodes[0]);
        r = sim_lanes_add_scaled(r, batch->flat[i], moves[i]);
        if (curls)
            gained = sim_lanes_add_scaled(gained, curls->curl[i], moves[i]);
    }
    if (curls) {
        edge = sim_lanes_add(curls->edge, moves[0]);
        r = sim_lanes_sub(r, sim_lanes_add(sim_lanes_cross(moves[0], curls->curled),
                                           sim_lanes_cross(edge, gained)));
    }
    sim_lanes_vec3 moment = sim_lanes_scale(r, batch->stiffness);
    FEM_UNROLL
    for (int i = 0; i < count; i++) {
        pulls[i] = sim_lanes_scale(moment, batch->flat[i]);
        if (curls)
            pulls[i] =
                sim_lanes_add_scaled(pulls[i], curls->curl[i], sim_lanes_cross(edge, moment));
    }
    if (curls)
        pulls[0] =
            sim_lanes_add(pulls[0], sim_lanes_cross(moment, sim_lanes_add(curls->curled, gained)));
    sim_term_scatter(slots, batch->nodes, pulls, count);
    return sim_lanes_dot(moment, r);
}

float FEM_VARIANT(sim_rows_evaluate)(const void *batches, size_t count,
                                     const fem_float4 *displacements, fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (const sim_flat_batch *batch = batches; count-- > 0; batch++)
        measure += bend(batch, NULL, 2, displacements, gradients);
    return fem_lanes_sum(measure);
}

float FEM_VARIANT(sim_flats_evaluate)(const void *batches, size_t count,
                                      const fem_float4 *displacements, fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (const sim_flat_batch *batch = batches; count-- > 0; batch++)
        measure += bend(batch, NULL, 3, displacements, gradients);
    return fem_lanes_sum(measure);
}

float FEM_VARIANT(sim_curls_evaluate)(const void *batches, size_t count,
                                      const fem_float4 *displacements, fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (const sim_curled_batch *batch = batches; count-- > 0; batch++)
        measure += bend(&batch->plain, batch, 3, displacements, gradients);
    return fem_lanes_sum(measure);
}

/* A triangle by its sides from the first corner: twice its area as a vector, at rest and gained. */
typedef struct {
    sim_lanes_vec3 sides[2], area, gained;
} triangle;

FEM_INLINE triangle triangle_of(const sim_lanes_vec3 rest[2], const sim_lanes_vec3 moves[2])
{
    sim_lanes_vec3 second = sim_lanes_add(rest[1], moves[1]);
    return (triangle){
        {sim_lanes_add(rest[0], moves[0]), second},
        sim_lanes_cross(rest[0], rest[1]),
        sim_lanes_add(sim_lanes_cross(moves[0], second), sim_lanes_cross(rest[0], moves[1]))};
}

/* Adds the gradient of load . (twice the area as a vector), by its three corners. */
FEM_INLINE void press(sim_lanes_vec3 corners[3], const triangle *face, sim_lanes_vec3 load)
{
    sim_lanes_vec3 first = sim_lanes_cross(face->sides[1], load),
                   second = sim_lanes_cross(load, face->sides[0]);
    corners[0] = sim_lanes_sub(corners[0], sim_lanes_add(first, second));
    corners[1] = sim_lanes_add(corners[1], first);
    corners[2] = sim_lanes_add(corners[2], second);
}

FEM_INLINE fem_lanes keep_area(sim_lanes_vec3 corners[3], const triangle *face, fem_lanes stiffness)
{
    sim_lanes_vec3 now = sim_lanes_add(face->area, face->gained);
    fem_lanes before = fem_lanes_sqrt(sim_lanes_dot(face->area, face->area)) + 1e-18F;
    fem_lanes after = fem_lanes_sqrt(sim_lanes_dot(now, now)) + 1e-6F * before;
    fem_lanes gain =
        0.5F * sim_lanes_dot(face->gained, sim_lanes_add(now, face->area)) / (before + after);
    press(corners, face, sim_lanes_scale(now, 0.5F * stiffness * gain / after));
    return stiffness * gain * gain;
}

/* Of five vectors from node 0: the sides of the outer, inner and halfway triangles. Returns three
 * times the rise from the inner to the outer. */
FEM_INLINE sim_lanes_vec3 split_prism(sim_lanes_vec3 sides[3][2], const sim_lanes_vec3 arms[5])
{
    sim_lanes_vec3 rise = sim_lanes_scale(arms[2], fem_lanes_all(-1));
    FEM_UNROLL
    for (int i = 0; i < 2; i++) {
        sides[0][i] = arms[i];
        sides[1][i] = sim_lanes_sub(arms[3 + i], arms[2]);
        sides[2][i] = sim_lanes_scale(sim_lanes_add(sides[0][i], sides[1][i]), fem_lanes_all(0.5F));
        rise = sim_lanes_add(rise, sim_lanes_sub(arms[i], arms[3 + i]));
    }
    return rise;
}

static fem_lanes keep_prism(const sim_prism_batch *batch, const fem_float4 *displacements,
                            fem_float4 *slots)
{
    sim_lanes_vec3 moves[5], rest_sides[3][2], moved_sides[3][2], pulls[6] = {0};
    FEM_UNROLL
    for (int i = 0; i < 5; i++)
        moves[i] = sim_term_read(displacements, batch->nodes[i + 1], batch->nodes[0]);
    sim_lanes_vec3 rise = split_prism(rest_sides, batch->rest);
    sim_lanes_vec3 risen = split_prism(moved_sides, moves);
    triangle middle = triangle_of(rest_sides[2], moved_sides[2]);
    rise = sim_lanes_add(rise, risen);
    fem_lanes gain =
        (sim_lanes_dot(middle.gained, rise) + sim_lanes_dot(middle.area, risen)) * (1.0F / 6);
    fem_lanes tension = batch->volume_stiffness * gain, measure = tension * gain;
    press(pulls, &middle, sim_lanes_scale(rise, tension * (1.0F / 12)));
    sim_lanes_vec3 apart =
        sim_lanes_scale(sim_lanes_add(middle.area, middle.gained), tension * (1.0F / 6));
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        pulls[3 + i] = sim_lanes_sub(pulls[i], apart);
        pulls[i] = sim_lanes_add(pulls[i], apart);
    }
    FEM_UNROLL
    for (size_t wall = 0; wall < 2; wall++) {
        triangle face = triangle_of(rest_sides[wall], moved_sides[wall]);
        measure += keep_area(pulls + 3 * wall, &face, batch->area_stiffness);
    }
    sim_term_scatter(slots, batch->nodes, pulls + 1, 5);
    return measure;
}

float FEM_VARIANT(sim_prisms_evaluate)(const void *batches, size_t count,
                                       const fem_float4 *displacements, fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (const sim_prism_batch *batch = batches; count-- > 0; batch++)
        measure += keep_prism(batch, displacements, gradients);
    return fem_lanes_sum(measure);
}
