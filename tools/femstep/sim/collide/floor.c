/* Anything against the floor. */
#include "collide/narrow_phase.h"

static const fem_vec3 UP = {{0, 1, 0}};

/* A face that is steeper than this sine is a side. */
static const double DOWNWARD = 0.05;

static sim_candidate *propose(const sim_pair *pair, const sim_site *site, fem_vec3 world,
                              uint32_t name)
{
    sim_site below = sim_site_at(fem_vec(world.x, pair->shapes[1]->origin.y, world.z));
    return sim_pair_propose(pair, 0, site, &below, UP, 0, sim_feature(SIM_FEATURE_VERTEX, name, 0));
}

/* A needle's tip has only sides, and counts too. It does without the facets, so that a shape which
 * meets only the floor is never fitted. */
static bool faces_down(const sim_collider *collider, uint32_t vertex, fem_vec3 up)
{
    bool is_tip = true;
    for (uint32_t i = collider->rings.start[vertex]; i < collider->rings.start[vertex + 1]; i++) {
        const uint32_t *corners = collider->triangles[collider->rings.members[i] / 3];
        fem_vec3 base = collider->points[corners[0]];
        fem_vec3 normal = fem_cross(fem_sub(collider->points[corners[1]], base),
                                    fem_sub(collider->points[corners[2]], base));
        if (fem_dot(normal, up) < -DOWNWARD * fem_length(normal))
            return true;
        uint32_t next = sim_collider_end(collider, collider->rings.members[i]);
        is_tip &= fem_dot(fem_sub(collider->points[next], collider->points[vertex]), up) > 0;
    }
    return is_tip;
}

static void collide_vertices(const sim_pair *pair, double height, double rise)
{
    const sim_shape *shape = pair->shapes[0];
    const sim_collider *collider = sim_collider_in_full(shape->collider);
    /* A point p is `height` + up . p above the floor, and the spin lifts it by tilt . p. In the
     * course of a turn it leaves that straight line by at most `stray` times its distance. */
    fem_vec3 up = shape->rotation.row[1], turn = fem_scale(shape->spin, pair->step);
    fem_vec3 tilt = fem_mat_apply_transposed(shape->rotation, fem_cross(UP, turn));
    double stray = fem_min(fem_length(tilt) * fem_length(turn) / 2, 2);
    double reach = pair->reach + stray * collider->radius;
    for (uint32_t v = 0; v < collider->vertex_count; v++) {
        fem_vec3 point = collider->points[v];
        double gap = height + fem_dot(up, point), lift = rise + fem_dot(tilt, point);
        double radius = collider->radii ? collider->radii[v] : 0;
        gap -= radius;
        if (collider->moves)
            lift += fem_dot(up, collider->moves[v]);
        if (gap + fem_min(lift, 0) > reach)
            continue;
        /* The underside arrives first, however fast the shape comes. */
        if (gap > reach && !collider->radii && !faces_down(collider, v, up))
            continue;
        sim_site site = sim_site_on_vertex(collider, v);
        propose(pair, &site, sim_placing_apply(&pair->placings[0][0], point), v)->touch.gap -=
            radius;
    }
}

void sim_collide_floor(const sim_pair *pair)
{
    const sim_shape *shape = pair->shapes[0], *floor = pair->shapes[1];
    double height = shape->origin.y - floor->origin.y;
    double rise = (shape->velocity.y - floor->velocity.y) * pair->step;
    if (shape->kind != SIM_SHAPE_SPHERE) {
        collide_vertices(pair, height, rise);
    } else if (height - shape->half_size.x + fem_min(rise, 0) <= pair->reach) {
        sim_site centre = sim_site_at(fem_vec(0, 0, 0));
        propose(pair, &centre, shape->origin, 0);
    }
}
