#include "world/blast.h"

#include "collide/collider.h"
#include "geometry/triangle_bvh.h"
#include "model/animation.h"
#include "model/loads.h"

/* Where substeps end, in shares of SIM_BLAST_TIME. Those after it follow the vibration it leaves.
 */
static const double SUBSTEP_ENDS[] = {0, 0.5, 1, 1.7, 2.7, 4, 6, 10, 17};
static const double SHORTEST_SUBSTEP = 0.1; /* likewise */

/* A triangle is sampled in parts that subtend about this angle [rad]. */
static const double SAMPLE_ANGLE = 0.06;
enum { MAX_DIVISIONS = 64 };

/* Work that is over the budget is aimed at this share of it. */
static const double AIM = 0.95;

double sim_blast_next_time(const sim_blasts *blasts, double time, double end)
{
    double next = end, least = SHORTEST_SUBSTEP * SIM_BLAST_TIME;
    for (size_t i = 0; i < blasts->count * FEM_COUNT(SUBSTEP_ENDS); i++) {
        double at = blasts->items[i / FEM_COUNT(SUBSTEP_ENDS)].time +
                    SUBSTEP_ENDS[i % FEM_COUNT(SUBSTEP_ENDS)] * SIM_BLAST_TIME;
        if (at > time + least && at < end - least)
            next = fem_min(next, at);
    }
    return next;
}

/* Every surface of the world, as it lies now. */
typedef struct {
    FEM_LIST(fem_vec3) positions;
    fem_indices corners;
    fem_indices vertex_starts, triangle_starts; /* by piece, and the end */
    fem_triangle_bvh bvh;
} surfaces;

/* A rigid body's are those of its collision mesh, since a sphere has no collider. */
static void add_surface(surfaces *all, const sim_piece *piece)
{
    const sim_body *body = piece->body;
    const sim_collider *collider = piece->collider ? sim_collider_finest(piece->collider) : NULL;
    fem_triangles own = FEM_TRIANGLES_OF(body->asset->collision_mesh);
    if (body->asset->kind != FEM_RIGID)
        own = collider ? (fem_triangles){collider->vertex_count, collider->points,
                                         collider->triangle_count, collider->triangles}
                       : (fem_triangles){0};
    fem_vec3 *bound = piece->flex && collider ? FEM_NEW(fem_vec3, piece->binding_count) : NULL;
    if (bound)
        sim_piece_vertices(piece, bound);
    for (size_t c = 0; c < 3 * own.triangle_count; c++)
        FEM_PUSH(all->corners, (uint32_t)all->positions.count + own.triangles[c / 3][c % 3]);
    for (size_t v = 0; v < own.vertex_count; v++) {
        fem_vec3 arm = bound ? bound[collider->sources[v]] : own.positions[v];
        if (body->asset->kind == FEM_RIGID)
            arm =
                fem_sub(body->animation ? body->animation->positions[v] : arm, piece->rest_centre);
        else if (piece->obb.half_size.x > 0)
            arm = fem_add(piece->obb.centre, fem_mat_apply(piece->obb.axes, arm));
        FEM_PUSH(all->positions,
                 fem_add(piece->state.centre, fem_mat_apply(piece->state.rotation, arm)));
    }
    fem_free(bound);
}

static surfaces gather_surfaces(const sim_pieces *pieces)
{
    surfaces all = {0};
    for (size_t p = 0; p <= pieces->count; p++) {
        FEM_PUSH(all.vertex_starts, (uint32_t)all.positions.count);
        FEM_PUSH(all.triangle_starts, (uint32_t)all.corners.count / 3);
        if (p < pieces->count)
            add_surface(&all, pieces->items[p]);
    }
    all.bvh = fem_triangle_bvh_build((fem_triangles){all.positions.count, all.positions.items,
                                                     all.corners.count / 3,
                                                     (uint32_t(*)[3])all.corners.items});
    return all;
}

/* The solid angle of a triangle at the origin (Van Oosterom and Strackee, 1983). */
static double solid_angle(const fem_vec3 at[3])
{
    double lengths[3] = {fem_length(at[0]), fem_length(at[1]), fem_length(at[2])};
    double below = lengths[0] * lengths[1] * lengths[2];
    for (int c = 0; c < 3; c++)
        below += lengths[c] * fem_dot(at[(c + 1) % 3], at[(c + 2) % 3]);
    return 2 * atan2(fabs(fem_dot(at[0], fem_cross(at[1], at[2]))), below);
}

/* Adds the sum of r times the solid angle over what is seen of a triangle, along its normal, to its
 * corners. */
static void expose_triangle(fem_vec3 *sums, const surfaces *all, size_t t, fem_vec3 centre)
{
    const fem_triangles *mesh = &all->bvh.mesh;
    fem_vec3 arms[3], normal = fem_unit(fem_triangle_area(mesh, t));
    for (int c = 0; c < 3; c++)
        arms[c] = fem_sub(fem_triangle_corner(mesh, t, c), centre);
    normal = fem_scale(normal, fem_dot(normal, arms[0]) < 0 ? -1 : 1);
    double width = fem_aabb_diagonal(fem_aabb_of(arms, 3));
    double nearest = fem_distance(fem_triangles_closest(mesh, t, centre), centre);
    int n = (int)fem_clamp(ceil(width / (SAMPLE_ANGLE * nearest + 1e-300)), 1, MAX_DIVISIONS);
    fem_mat3 corners = fem_mat_rows(arms[0], arms[1], arms[2]);
    for (int k = 0; k < n * n; k++) {
        /* The parts beyond the triangle's long side are folded back, as those that point down. */
        int i = k / n, j = k % n, down = i + j >= n, way = down ? -1 : 1;
        fem_vec3 at[3], mean = {0};
        for (int c = 0; c < 3; c++) {
            double a = (down ? n - i : i) + way * (c == 1), b = (down ? n - j : j) + way * (c == 2);
            fem_vec3 weights = fem_scale(fem_vec(n - a - b, a, b), 1.0 / n);
            at[c] = fem_mat_apply_transposed(corners, weights);
            mean = fem_add_scaled(mean, 1.0 / 3, weights);
        }
        fem_vec3 ray = fem_mat_apply_transposed(corners, mean);
        double distance = fem_length(ray);
        if (!(distance > 0) ||
            fem_ray_cast(&all->bvh, centre, fem_unit(ray), distance * (1 - 1e-6)).triangle !=
                FEM_NONE)
            continue;
        double angle = solid_angle(at);
        for (int c = 0; c < 3; c++) {
            fem_vec3 *sum = &sums[mesh->triangles[t][c]];
            *sum = fem_add_scaled(*sum, mean.at[c] * distance * angle, normal);
        }
    }
}

/* `rate` is the share of the blast's impulse that acts in a second. */
static void load_piece(sim_piece *piece, size_t index, const surfaces *all, fem_vec3 *sums,
                       const sim_blast *blast, double rate)
{
    const sim_collider *collider = piece->collider;
    double area = 0;
    for (size_t t = all->triangle_starts.items[index]; t < all->triangle_starts.items[index + 1];
         t++) {
        area += fem_length(fem_triangle_area(&all->bvh.mesh, t));
        expose_triangle(sums, all, t, blast->centre);
    }
    area /= collider && collider->sheet ? 1 : 2;
    double scale = rate * sqrt(2 * piece->mass / area * blast->energy / (4 * FEM_PI));
    for (size_t first = all->vertex_starts.items[index], v = first;
         v < all->vertex_starts.items[index + 1]; v++) {
        fem_vec3 arm = fem_sub(all->positions.items[v], piece->state.centre);
        if (fem_length(sums[v]) > 0)
            sim_load_add_at(piece,
                            piece->flex && collider
                                ? &piece->bindings[collider->sources[v - first]].at
                                : &(sim_node_weights){0},
                            sim_piece_to_local(piece, arm), fem_scale(sums[v], scale));
    }
}

static double potential_of(const sim_blast_pulse *pulse)
{
    double sum = 0;
    for (size_t p = 0; p < pulse->pieces.count; p++) {
        const sim_piece *piece = pulse->pieces.items[p].piece;
        const sim_flex *flex = piece->flex;
        for (size_t i = pulse->pieces.items[p].first; i < piece->steady_load_count; i++) {
            const sim_load *load = &piece->loads.items[i];
            fem_vec3 arm = flex ? fem_add(fem_from_float4(flex->model->rest[load->node]),
                                          fem_from_float4(flex->state.u[load->node]))
                                : load->arm;
            sum += fem_dot(load->force,
                           fem_add(piece->state.centre, fem_mat_apply(piece->state.rotation, arm)));
        }
    }
    return sum;
}

static double progress(const sim_blast *blast, double time)
{
    return fem_clamp((time - blast->time) / SIM_BLAST_TIME, 0, 1);
}

static bool acts(const sim_blast *blast, double time, double step)
{
    return progress(blast, time + step) - progress(blast, time) > 1e-6;
}

bool sim_blast_acts(const sim_blasts *blasts, double time, double step)
{
    for (size_t i = 0; i < blasts->count; i++)
        if (acts(&blasts->items[i], time, step))
            return true;
    return false;
}

void sim_blast_load(sim_blast_pulse *pulse, const sim_blasts *blasts, const sim_pieces *pieces,
                    double time, double step)
{
    surfaces all = {0};
    for (const sim_blast *blast = blasts->items; blast < blasts->items + blasts->count; blast++) {
        double from = progress(blast, time), to = progress(blast, time + step);
        if (!acts(blast, time, step))
            continue;
        for (size_t p = 0; p < pieces->count && !all.vertex_starts.items; p++)
            FEM_PUSH(pulse->pieces,
                     (sim_blasted){pieces->items[p], pieces->items[p]->steady_load_count});
        if (!all.vertex_starts.items)
            all = gather_surfaces(pieces);
        /* As the work of a steady force on a free mass grows. */
        pulse->budget += blast->energy * (to * to - from * from);
        fem_vec3 *sums = FEM_NEW(fem_vec3, all.positions.count);
        for (size_t p = 0; p < pieces->count; p++)
            if (pieces->items[p]->motion_type != SIM_KINEMATIC)
                load_piece(pieces->items[p], p, &all, sums, blast, (to - from) / step);
        fem_free(sums);
    }
    size_t kept = 0;
    for (size_t p = 0; p < pulse->pieces.count; p++)
        if (pulse->pieces.items[p].piece->steady_load_count > pulse->pieces.items[p].first)
            pulse->pieces.items[kept++] = pulse->pieces.items[p];
    pulse->pieces.count = kept;
    pulse->potential = potential_of(pulse);
    fem_triangle_bvh_free(&all.bvh);
    fem_free(all.positions.items);
    fem_free(all.corners.items);
    fem_free(all.vertex_starts.items);
    fem_free(all.triangle_starts.items);
}

/* The work is convex in the loads, and 0 without them, so it falls at least as fast as they do. */
bool sim_blast_limit(sim_blast_pulse *pulse)
{
    double work = potential_of(pulse) - pulse->potential;
    if (!(work > pulse->budget))
        return false;
    double factor = AIM * pulse->budget / work;
    for (const sim_blasted *own = pulse->pieces.items;
         own < pulse->pieces.items + pulse->pieces.count; own++)
        for (size_t i = own->first; i < own->piece->steady_load_count; i++)
            own->piece->loads.items[i].force = fem_scale(own->piece->loads.items[i].force, factor);
    pulse->potential *= factor;
    return true;
}
