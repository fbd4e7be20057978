#include "fit/skeleton.h"

#include "fit/blend.h"

/* Tikhonov regularisation: noise per bone, as a share of the tolerance. It favours smooth blends,
 * and keeps the weights defined where bones agree. */
static const double NOISE = 0.05;

enum { SEED_BONES = 3 }; /* nearest bones that are searched for a landmark */

void skeleton_index(skeleton *k)
{
    animation *a = k->a;
    size_t slot_count = MAX_INFLUENCES * k->landmarks.count;
    uint32_t *labels = FEM_NEW(uint32_t, slot_count);
    transform_sums *sums = FEM_NEW(transform_sums, a->bone_count);
    for (size_t i = 0; i < slot_count; i++) {
        uint32_t point = k->landmarks.items[i / MAX_INFLUENCES];
        double weight = a->influences[point].weights[i % MAX_INFLUENCES];
        labels[i] = weight > 0 ? a->influences[point].bones[i % MAX_INFLUENCES] : FEM_NONE;
        if (weight > 0)
            transform_add_point(&sums[labels[i]], weight, a->points[point], a->points[point]);
    }
    for (size_t b = 0; b < a->bone_count; b++)
        if (sums[b].weight > 0)
            a->pivots[b] = round_to_floats(fem_scale(sums[b].from, 1 / sums[b].weight));
    fem_groups_free(&k->bone_slots);
    fem_groups_free(&k->piece_bones);
    k->bone_slots = fem_groups_by_label(labels, slot_count, a->bone_count);
    k->piece_bones = fem_groups_by_label(k->bone_pieces, a->bone_count, k->piece_count);
    free(sums);
    free(labels);
}

fem_vec3 skeleton_skin(const skeleton *k, const transform *transforms, size_t point)
{
    const influence *blend = &k->a->influences[point];
    fem_vec3 sum = fem_vec(0, 0, 0);
    for (size_t i = 0; i < MAX_INFLUENCES && blend->weights[i] > 0; i++)
        sum = fem_add_scaled(sum, blend->weights[i],
                             transform_apply(&transforms[blend->bones[i]], k->a->points[point]));
    return sum;
}

void skeleton_fit_samples(skeleton *k)
{
    landmark_goals goals = landmark_goals_new(k);
    for (size_t f = 0; f < k->samples.count; f++) {
        const sample *s = &k->samples.items[f];
        for (size_t i = 0; i < k->landmarks.count; i++) {
            goals.points[i] = fem_add(s->middle, fem_from_floats(s->points[k->landmarks.items[i]]));
            goals.normals[i] = fem_from_floats(s->normals[k->landmarks.items[i]]);
        }
        skeleton_fit_pose(k, s->transforms, &goals, 1);
    }
    landmark_goals_free(&goals);
}

/* The bones of the point's piece, nearest pivot first. Returns how many. */
static size_t find_near_bones(const skeleton *k, size_t point, uint32_t near[MAX_CANDIDATES])
{
    const uint32_t *start = &k->piece_bones.start[k->point_pieces[point]];
    double distances[MAX_CANDIDATES];
    size_t count = 0;
    for (size_t i = start[0]; i < start[1]; i++) {
        uint32_t bone = k->piece_bones.members[i];
        if (k->bone_slots.start[bone] == k->bone_slots.start[bone + 1])
            continue;
        fem_vec3 arm = fem_sub(k->a->pivots[bone], k->a->points[point]);
        double distance = fem_dot(arm, arm);
        if (count == MAX_CANDIDATES && distance >= distances[count - 1])
            continue;
        count += count < MAX_CANDIDATES;
        size_t at = count - 1;
        for (; at > 0 && distances[at - 1] > distance; at--) {
            distances[at] = distances[at - 1];
            near[at] = near[at - 1];
        }
        distances[at] = distance;
        near[at] = bone;
    }
    return count;
}

static void fill_gram(const skeleton *k, size_t point, blend_problem *problem)
{
    for (size_t f = 0; f < k->samples.count; f++) {
        const sample *s = &k->samples.items[f];
        fem_vec3 goal = fem_add(s->middle, fem_from_floats(s->points[point]));
        fem_vec3 misses[MAX_CANDIDATES];
        for (size_t i = 0; i < problem->count; i++) {
            misses[i] = fem_sub(
                transform_apply(&s->transforms[problem->bones[i]], k->a->points[point]), goal);
            for (size_t j = 0; j <= i; j++)
                problem->gram[i][j] += fem_dot(misses[i], misses[j]);
        }
    }
    double noise = NOISE * k->a->tolerance;
    for (size_t i = 0; i < problem->count; i++) {
        problem->gram[i][i] += noise * noise * (double)k->samples.count;
        for (size_t j = 0; j < i; j++)
            problem->gram[j][i] = problem->gram[i][j];
    }
}

static influence weigh(const skeleton *k, size_t point, const influence *start,
                       const uint32_t *near, size_t near_count)
{
    if (near_count == 1)
        return (influence){{near[0]}, {1}};
    blend_problem problem = {0};
    for (size_t i = 0; i < MAX_INFLUENCES && start->weights[i] > 0; i++)
        problem.bones[problem.count++] = start->bones[i];
    size_t start_count = problem.count;
    for (size_t i = 0; i < near_count && problem.count < MAX_CANDIDATES; i++) {
        bool known = false;
        for (size_t j = 0; j < start_count; j++)
            known |= problem.bones[j] == near[i];
        if (!known)
            problem.bones[problem.count++] = near[i];
    }
    fill_gram(k, point, &problem);
    return blend_solve(&problem, start_count);
}

void skeleton_weigh_landmarks(skeleton *k)
{
    for (size_t i = 0; i < k->landmarks.count; i++) {
        uint32_t point = k->landmarks.items[i], near[MAX_CANDIDATES];
        size_t count = find_near_bones(k, point, near);
        k->a->influences[point] = weigh(k, point, &k->a->influences[point], near, count);
    }
    skeleton_index(k);
}

static uint32_t nearest_landmark(const skeleton *k, size_t point, const uint32_t *bones,
                                 size_t count)
{
    uint32_t nearest = 0;
    double least = HUGE_VAL;
    for (size_t b = 0; b < count; b++)
        for (size_t i = k->bone_slots.start[bones[b]]; i < k->bone_slots.start[bones[b] + 1]; i++) {
            uint32_t landmark = k->landmarks.items[k->bone_slots.members[i] / MAX_INFLUENCES];
            fem_vec3 arm = fem_sub(k->a->points[landmark], k->a->points[point]);
            if (fem_dot(arm, arm) < least) {
                least = fem_dot(arm, arm);
                nearest = landmark;
            }
        }
    return nearest;
}

void skeleton_weigh_rest(skeleton *k, const bool *is_landmark)
{
    influence *influences = k->a->influences;
    for (size_t point = 0; point < k->mesh->point_count; point++) {
        if (is_landmark[point])
            continue;
        uint32_t near[MAX_CANDIDATES];
        size_t count = find_near_bones(k, point, near);
        size_t seed =
            count > 1 ? nearest_landmark(k, point, near, FEM_MIN(count, SEED_BONES)) : point;
        influences[point] = weigh(k, point, &influences[seed], near, count);
    }
}

landmark_goals landmark_goals_new(const skeleton *k)
{
    size_t count = k->landmarks.count;
    return (landmark_goals){FEM_NEW(fem_vec3, count), FEM_NEW(fem_vec3, count)};
}

void landmark_goals_free(landmark_goals *goals)
{
    free(goals->points);
    free(goals->normals);
}
