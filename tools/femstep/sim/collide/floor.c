/* Anything against the floor. */
#include "collide/narrow_phase.h"

static const fem_vec3 UP = {{0, 1, 0}};

/* A face whose normal points down by less than this sine is a side. */
static const double DOWNWARD = 0.05;

static void add_contact(sim_pair *pair, const sim_witness *witness, fem_vec3 world, uint32_t vertex,
                        double radius)
{
    sim_witness below = sim_witness_at(fem_vec(world.x, pair->shapes[1]->origin.y, world.z));
    uint64_t feature = sim_feature(SIM_FEATURE_VERTEX, vertex, 0);
    sim_pair_add(pair, 0, witness, &below, UP, 0, feature)->contact.gap -= radius;
}

/* Whether a face at the vertex points down, or the vertex is a local minimum of height. It does not
 * use the facets, so a shape that touches only the floor needs no refit. */
static bool faces_down(const sim_collider *c, uint32_t vertex, fem_vec3 up)
{
    bool is_tip = true;
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++) {
        uint32_t h = c->rings.members[i];
        fem_vec3 normal = sim_triangle_cross(c->points, c->triangles[h / 3]);
        if (fem_dot(normal, up) < -DOWNWARD * fem_length(normal))
            return true;
        is_tip &= fem_dot(fem_sub(c->points[sim_collider_end(c, h)], c->points[vertex]), up) > 0;
    }
    return is_tip;
}

static void collide_vertices(sim_pair *pair, double height, double rise)
{
    const sim_shape *shape = pair->shapes[0];
    const sim_collider *c = sim_collider_finest(shape->collider);
    /* A point p is height + up . p above the floor, and the spin lifts it by tilt . p. Its arc
     * deviates from that line by at most arc_error |p|. */
    fem_vec3 up = shape->rotation.row[1], turn = fem_scale(shape->spin, pair->step);
    fem_vec3 tilt = fem_mat_apply_transposed(shape->rotation, fem_cross(UP, turn));
    double arc_error = fem_min(fem_length(tilt) * fem_length(turn) / 2, 2);
    /* Any node of a sheet may be whipped to the speed of its fastest, and a wrinkle pressed flat.
     */
    double margin =
        pair->margin + arc_error * c->radius + (c->radii ? c->max_move + c->edge_length / 2 : 0);
    for (uint32_t v = 0; v < c->vertex_count; v++) {
        fem_vec3 point = c->points[v];
        double radius = c->radii ? c->radii[v] : 0;
        double gap = height + fem_dot(up, point) - radius, lift = rise + fem_dot(tilt, point);
        if (c->moves)
            lift += fem_dot(up, c->moves[v]);
        if (gap + fem_min(lift, 0) > margin)
            continue;
        /* The underside arrives first, however fast the shape comes. */
        if (gap > margin && !c->radii && !faces_down(c, v, up))
            continue;
        sim_witness witness = sim_witness_on_vertex(c, v);
        add_contact(pair, &witness, sim_pose_apply(&pair->poses[0][0], point), v, radius);
    }
}

void sim_collide_floor(sim_pair *pair)
{
    const sim_shape *shape = pair->shapes[0], *floor = pair->shapes[1];
    double height = shape->origin.y - floor->origin.y;
    double rise = (shape->velocity.y - floor->velocity.y) * pair->step;
    if (shape->kind != SIM_SHAPE_SPHERE) {
        collide_vertices(pair, height, rise);
    } else if (height - shape->half_size.x + fem_min(rise, 0) <= pair->margin) {
        sim_witness centre = sim_witness_at(fem_vec(0, 0, 0));
        add_contact(pair, &centre, shape->origin, 0, 0);
    }
}
