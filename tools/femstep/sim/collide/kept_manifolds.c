#include "collide/kept_manifolds.h"

#include <string.h>

enum { MAX_KEPT = 48 }; /* by one shape; the oldest makes room */

/* A manifold holds while the smaller shape has moved by less than this many slops, and this share
 * of its radius, relative to the other. */
static const double MAX_SLOPS = 2, MAX_SHARE = 4e-3;

/* The smaller shape keeps the manifold. */
static int keeper_of(const sim_pair *pair)
{
    return sim_shape_radius(pair->shapes[1]) < sim_shape_radius(pair->shapes[0]);
}

static double max_motion(const sim_pair *pair, const sim_shape *keeper)
{
    return fem_min(MAX_SLOPS * pair->slop, MAX_SHARE * sim_shape_radius(keeper));
}

bool sim_pair_rests(const sim_pair *pair)
{
    if (!pair->shapes[0]->manifolds || !pair->shapes[1]->manifolds || pair->turn > 2 * MAX_SHARE)
        return false;
    int side = keeper_of(pair);
    const sim_shape *own = pair->shapes[side], *other = pair->shapes[!side];
    fem_vec3 carried =
        fem_add(other->velocity, fem_cross(other->spin, fem_sub(own->origin, other->origin)));
    double speed = fem_distance(own->velocity, carried) +
                   fem_distance(own->spin, other->spin) * sim_shape_radius(own);
    return speed * pair->step < max_motion(pair, own);
}

static sim_kept_manifold describe(const sim_pair *pair, int side)
{
    sim_pose pose = sim_pose_relative(&pair->poses[side][0], &pair->poses[!side][0]);
    return (sim_kept_manifold){.other = pair->shapes[!side]->id,
                               .rotation = pose.rotation,
                               .origin = pose.origin,
                               .signature = {side ? -pair->margin : pair->margin,
                                             sim_shape_radius(pair->shapes[side]),
                                             sim_shape_radius(pair->shapes[!side])}};
}

/* Returns the index of the manifold with that shape, or their count, and sets its first point. */
static size_t find(const sim_kept_manifolds *kept, uint64_t other, size_t *first)
{
    size_t m = *first = 0;
    for (; m < kept->manifolds.count && kept->manifolds.items[m].other != other; m++)
        *first += kept->manifolds.items[m].count;
    return m;
}

static fem_vec3 to_local(const sim_pose *pose, fem_vec3 point)
{
    return fem_mat_apply_transposed(pose->rotation, fem_sub(point, pose->origin));
}

static double distance_of(const sim_contact_point *contact)
{
    return fem_dot(contact->normal, fem_sub(contact->sides[0].point, contact->sides[1].point));
}

bool sim_manifold_reuse(const sim_pair *pair, sim_contact_points *contacts)
{
    int side = keeper_of(pair);
    const sim_shape *keeper = pair->shapes[side];
    const sim_kept_manifolds *kept = keeper->manifolds;
    size_t first = 0, m = find(kept, pair->shapes[!side]->id, &first);
    if (m == kept->manifolds.count)
        return false;
    const sim_kept_manifold *then = &kept->manifolds.items[m], now = describe(pair, side);
    fem_mat3 turn = fem_mat_add_scaled(now.rotation, -1, then->rotation);
    double motion = fem_distance(now.origin, then->origin) +
                    sqrt(fem_mat_dot(turn, turn) / 2) * sim_shape_radius(keeper);
    for (size_t i = 0; i < FEM_COUNT(now.signature); i++)
        if (now.signature[i] != then->signature[i])
            return false;
    if (!(motion < max_motion(pair, keeper)))
        return false;
    FEM_RESERVE(*contacts, contacts->count + then->count);
    for (size_t i = 0; i < then->count; i++) {
        const sim_kept_point *point = &kept->points.items[first + i];
        sim_contact_point *contact = &contacts->items[contacts->count++];
        for (int s = 0; s < 2; s++)
            contact->sides[s] =
                (sim_point_side){pair->indices[s], .weights = {1},
                                 sim_pose_apply(&pair->poses[s][0], point->points[s])};
        contact->normal = fem_mat_apply(pair->poses[!side][0].rotation, point->normal);
        contact->gap = distance_of(contact) + point->offset;
        contact->feature = point->feature;
        contact->adjusted = false;
    }
    return true;
}

void sim_manifold_note(sim_new_manifolds *fresh, const sim_pair *pair,
                       const sim_contact_point *points, size_t count)
{
    int side = keeper_of(pair);
    sim_kept_manifold manifold = describe(pair, side);
    manifold.count = count;
    FEM_PUSH(fresh->found.manifolds, manifold);
    FEM_PUSH(fresh->shapes, pair->indices[side]);
    for (const sim_contact_point *contact = points; contact < points + count; contact++)
        FEM_PUSH(fresh->found.points,
                 (sim_kept_point){
                     contact->feature,
                     {to_local(&pair->poses[0][0], contact->sides[0].point),
                      to_local(&pair->poses[1][0], contact->sides[1].point)},
                     fem_mat_apply_transposed(pair->poses[!side][0].rotation, contact->normal),
                     contact->gap - distance_of(contact)});
}

static void drop(sim_kept_manifolds *kept, size_t m, size_t first)
{
    size_t count = kept->manifolds.items[m].count;
    kept->points.count -= count;
    if (count > 0)
        memmove(kept->points.items + first, kept->points.items + first + count,
                (kept->points.count - first) * sizeof(sim_kept_point));
    memmove(kept->manifolds.items + m, kept->manifolds.items + m + 1,
            (--kept->manifolds.count - m) * sizeof(sim_kept_manifold));
}

void sim_manifolds_keep(sim_new_manifolds *fresh, const sim_shape *shapes)
{
    for (size_t i = 0, next = 0; i < fresh->shapes.count; i++) {
        const sim_kept_manifold *manifold = &fresh->found.manifolds.items[i];
        sim_kept_manifolds *kept = shapes[fresh->shapes.items[i]].manifolds;
        size_t first = 0, m = find(kept, manifold->other, &first);
        if (m < kept->manifolds.count)
            drop(kept, m, first);
        else if (m >= MAX_KEPT)
            drop(kept, 0, 0);
        FEM_PUSH(kept->manifolds, *manifold);
        for (size_t p = 0; p < manifold->count; p++)
            FEM_PUSH(kept->points, fresh->found.points.items[next++]);
    }
    fresh->shapes.count = fresh->found.manifolds.count = fresh->found.points.count = 0;
}

void sim_kept_manifolds_free(sim_kept_manifolds *kept)
{
    fem_free(kept->manifolds.items);
    fem_free(kept->points.items);
}
