/* Each strain is written in terms of the displacements, to avoid cancellation in single
 * precision. */
#include "elements/cloth_terms.h"

FEM_INLINE fem_lanes hinge_term(const sim_hinge_batch *batch, const sim_curved_hinge_batch *curved,
                                int count, const fem_float4 *displacements, fem_float4 *slots)
{
    sim_lanes_vec3 du[3], r = {0}, change = {0}, edge = {0}, gradients[3];
    FEM_UNROLL
    for (int i = 0; i < count; i++) {
        du[i] = sim_term_read(displacements, batch->nodes[i + 1], batch->nodes[0]);
        r = sim_lanes_add_scaled(r, batch->flat[i], du[i]);
        if (curved)
            change = sim_lanes_add_scaled(change, curved->curl[i], du[i]);
    }
    if (curved) {
        edge = sim_lanes_add(curved->edge, du[0]);
        r = sim_lanes_sub(r, sim_lanes_add(sim_lanes_cross(du[0], curved->curled),
                                           sim_lanes_cross(edge, change)));
    }
    sim_lanes_vec3 moment = sim_lanes_scale(r, batch->stiffness);
    FEM_UNROLL
    for (int i = 0; i < count; i++) {
        gradients[i] = sim_lanes_scale(moment, batch->flat[i]);
        if (curved)
            gradients[i] =
                sim_lanes_add_scaled(gradients[i], curved->curl[i], sim_lanes_cross(edge, moment));
    }
    if (curved)
        gradients[0] = sim_lanes_add(
            gradients[0], sim_lanes_cross(moment, sim_lanes_add(curved->curled, change)));
    sim_term_scatter(slots, batch->nodes, gradients, count);
    return sim_lanes_dot(moment, r);
}

float FEM_VARIANT(sim_row_hinges_evaluate)(const void *batches, size_t count,
                                           const fem_float4 *displacements, fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (const sim_hinge_batch *batch = batches; count-- > 0; batch++)
        measure += hinge_term(batch, NULL, 2, displacements, gradients);
    return fem_lanes_sum(measure);
}

float FEM_VARIANT(sim_flat_hinges_evaluate)(const void *batches, size_t count,
                                            const fem_float4 *displacements, fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (const sim_hinge_batch *batch = batches; count-- > 0; batch++)
        measure += hinge_term(batch, NULL, 3, displacements, gradients);
    return fem_lanes_sum(measure);
}

float FEM_VARIANT(sim_curved_hinges_evaluate)(const void *batches, size_t count,
                                              const fem_float4 *displacements,
                                              fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (const sim_curved_hinge_batch *batch = batches; count-- > 0; batch++)
        measure += hinge_term(&batch->plain, batch, 3, displacements, gradients);
    return fem_lanes_sum(measure);
}

/* A triangle: its edges from the first corner, twice its area vector at rest, and the change in
 * that. */
typedef struct {
    sim_lanes_vec3 sides[2], area, change;
} triangle;

FEM_INLINE triangle triangle_of(const sim_lanes_vec3 rest[2], const sim_lanes_vec3 du[2])
{
    sim_lanes_vec3 second = sim_lanes_add(rest[1], du[1]);
    return (triangle){
        {sim_lanes_add(rest[0], du[0]), second},
        sim_lanes_cross(rest[0], rest[1]),
        sim_lanes_add(sim_lanes_cross(du[0], second), sim_lanes_cross(rest[0], du[1]))};
}

/* Adds the gradient of load . (twice the area as a vector), by its three corners. */
FEM_INLINE void add_area_gradient(sim_lanes_vec3 corners[3], const triangle *face,
                                  sim_lanes_vec3 load)
{
    sim_lanes_vec3 first = sim_lanes_cross(face->sides[1], load),
                   second = sim_lanes_cross(load, face->sides[0]);
    corners[0] = sim_lanes_sub(corners[0], sim_lanes_add(first, second));
    corners[1] = sim_lanes_add(corners[1], first);
    corners[2] = sim_lanes_add(corners[2], second);
}

FEM_INLINE fem_lanes area_term(sim_lanes_vec3 corners[3], const triangle *face, fem_lanes stiffness)
{
    sim_lanes_vec3 now = sim_lanes_add(face->area, face->change);
    fem_lanes before = fem_lanes_sqrt(sim_lanes_dot(face->area, face->area)) + 1e-18F;
    fem_lanes after = fem_lanes_sqrt(sim_lanes_dot(now, now)) + 1e-6F * before;
    fem_lanes growth =
        0.5F * sim_lanes_dot(face->change, sim_lanes_add(now, face->area)) / (before + after);
    add_area_gradient(corners, face, sim_lanes_scale(now, 0.5F * stiffness * growth / after));
    return stiffness * growth * growth;
}

/* Splits the five vectors from node 0 into the edges of the outer, inner and middle triangles.
 * Returns three times the offset from the inner centroid to the outer. */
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

static fem_lanes prism_term(const sim_prism_batch *batch, const fem_float4 *displacements,
                            fem_float4 *slots)
{
    sim_lanes_vec3 du[5], rest_sides[3][2], moved_sides[3][2], gradients[6] = {0};
    FEM_UNROLL
    for (int i = 0; i < 5; i++)
        du[i] = sim_term_read(displacements, batch->nodes[i + 1], batch->nodes[0]);
    sim_lanes_vec3 rise = split_prism(rest_sides, batch->rest);
    sim_lanes_vec3 rise_change = split_prism(moved_sides, du);
    triangle middle = triangle_of(rest_sides[2], moved_sides[2]);
    rise = sim_lanes_add(rise, rise_change);
    fem_lanes growth =
        (sim_lanes_dot(middle.change, rise) + sim_lanes_dot(middle.area, rise_change)) * (1.0F / 6);
    fem_lanes tension = batch->volume_stiffness * growth, measure = tension * growth;
    add_area_gradient(gradients, &middle, sim_lanes_scale(rise, tension * (1.0F / 12)));
    sim_lanes_vec3 apart =
        sim_lanes_scale(sim_lanes_add(middle.area, middle.change), tension * (1.0F / 6));
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        gradients[3 + i] = sim_lanes_sub(gradients[i], apart);
        gradients[i] = sim_lanes_add(gradients[i], apart);
    }
    FEM_UNROLL
    for (size_t wall = 0; wall < 2; wall++) {
        triangle face = triangle_of(rest_sides[wall], moved_sides[wall]);
        measure += area_term(gradients + 3 * wall, &face, batch->area_stiffness);
    }
    sim_term_scatter(slots, batch->nodes, gradients + 1, 5);
    return measure;
}

float FEM_VARIANT(sim_prisms_evaluate)(const void *batches, size_t count,
                                       const fem_float4 *displacements, fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (const sim_prism_batch *batch = batches; count-- > 0; batch++)
        measure += prism_term(batch, displacements, gradients);
    return fem_lanes_sum(measure);
}
