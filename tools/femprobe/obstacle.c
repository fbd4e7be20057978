#include "obstacle.h"

#include "geometry/triangles.h"

void obstacle_choose(selected_body *selected)
{
    const fem_collision_mesh *surface = &selected->state->topology.collision_mesh;
    const fem_region nearest = {FEM_REGION_NEAR, .centre = selected->point};
    fem_error unused;
    if (fem_region_nodes(&selected->vertices, selected->region, surface->positions,
                         surface->vertex_count, &unused) != FEM_OK)
        fem_region_nodes(&selected->vertices, &nearest, surface->positions, surface->vertex_count,
                         &unused);
}

obstacle_motion obstacle_measure(const selected_body *selected, const fem_playback *playback)
{
    const fem_placement *placed = &selected->state->placement;
    const fem_triangles surface = FEM_TRIANGLES_OF(selected->state->topology.collision_mesh);
    double *areas = FEM_NEW(double, surface.vertex_count), total = 0;
    for (size_t c = 0; c < 3 * surface.triangle_count; c++)
        areas[surface.triangles[c / 3][c % 3]] += fem_length(fem_triangle_area(&surface, c / 3));
    for (size_t i = 0; i < selected->vertices.count; i++)
        total += areas[selected->vertices.items[i]];

    fem_moving_point *now = fem_rigid_surface_now(playback, selected->state);
    obstacle_motion sum = {.ymin = HUGE_VAL};
    for (size_t i = 0; i < selected->vertices.count; i++) {
        uint32_t v = selected->vertices.items[i];
        double share = total > 0 ? areas[v] / total : 1 / (double)selected->vertices.count;
        fem_vec3 start =
            fem_add(placed->translation, fem_mat_apply(placed->rotation, surface.positions[v]));
        sum.centre = fem_add_scaled(sum.centre, share, now[v].position);
        sum.velocity = fem_add_scaled(sum.velocity, share, now[v].velocity);
        sum.displacement = fem_add_scaled(sum.displacement, share, fem_sub(now[v].position, start));
        sum.speed_max = fem_max(sum.speed_max, fem_length(now[v].velocity));
        sum.ymin = fem_min(sum.ymin, now[v].position.y);
    }
    free(now);
    free(areas);
    return sum;
}
