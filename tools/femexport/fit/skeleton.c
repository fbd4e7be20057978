#include "fit/skeleton.h"

#include "fit/blend.h"

/* Every bone is taken to add noise of this share of the tolerance. That favours smooth blends, and
 * keeps the weights defined where bones agree. */
static const double NOISE = 0.05;

enum { SEED_BONES = 3 }; /* how many of the nearest bones are searched for a nearby probe */

void skeleton_index(skeleton *k)
{
    animation *a = k->a;
    size_t slot_count = MOST_INFLUENCES * k->probes.count;
    uint32_t *labels = FEM_NEW(uint32_t, slot_count);
    motion_sums *sums = FEM_NEW(motion_sums, a->bone_count);
    for (size_t i = 0; i < slot_count; i++) {
        uint32_t place = k->probes.items[i / MOST_INFLUENCES];
        double weight = a->influences[place].weights[i % MOST_INFLUENCES];
        labels[i] = weight > 0 ? a->influences[place].bones[i % MOST_INFLUENCES] : FEM_NONE;
        if (weight > 0)
            motion_add_point(&sums[labels[i]], weight, a->points[place], a->points[place]);
    }
    for (size_t b = 0; b < a->bone_count; b++)
        if (sums[b].weight > 0) {
            float rounded[3];
            fem_to_floats(rounded, fem_scale(sums[b].from, 1 / sums[b].weight));
            a->pivots[b] = fem_from_floats(rounded);
        }
    fem_groups_free(&k->bone_slots);
    fem_groups_free(&k->piece_bones);
    k->bone_slots = fem_groups_by_label(labels, slot_count, a->bone_count);
    k->piece_bones = fem_groups_by_label(k->bone_pieces, a->bone_count, k->piece_count);
    free(sums);
    free(labels);
}

fem_vec3 skeleton_skin(const skeleton *k, const motion *motions, size_t place)
{
    const influence *blend = &k->a->influences[place];
    fem_vec3 sum = fem_vec(0, 0, 0);
    for (size_t i = 0; i < MOST_INFLUENCES && blend->weights[i] > 0; i++)
        sum = fem_add_scaled(sum, blend->weights[i],
                             motion_apply(&motions[blend->bones[i]], k->a->points[place]));
    return sum;
}

void skeleton_fit_samples(skeleton *k)
{
    probe_goals goals = probe_goals_new(k);
    for (size_t f = 0; f < k->samples.count; f++) {
        const sample *s = &k->samples.items[f];
        for (size_t i = 0; i < k->probes.count; i++) {
            goals.points[i] = fem_add(s->middle, fem_from_floats(s->points[k->probes.items[i]]));
            goals.normals[i] = fem_from_floats(s->normals[k->probes.items[i]]);
        }
        skeleton_fit_motions(k, s->motions, &goals, 1);
    }
    probe_goals_free(&goals);
}

/* The bones of the place's piece, nearest pivot first. Returns how many. */
static size_t find_near_bones(const skeleton *k, size_t place, uint32_t near[MOST_CANDIDATES])
{
    const uint32_t *start = &k->piece_bones.start[k->place_pieces[place]];
    double distances[MOST_CANDIDATES];
    size_t count = 0;
    for (size_t i = start[0]; i < start[1]; i++) {
        uint32_t bone = k->piece_bones.members[i];
        if (k->bone_slots.start[bone] == k->bone_slots.start[bone + 1])
            continue;
        fem_vec3 arm = fem_sub(k->a->pivots[bone], k->a->points[place]);
        double distance = fem_dot(arm, arm);
        if (count == MOST_CANDIDATES && distance >= distances[count - 1])
            continue;
        count += count < MOST_CANDIDATES;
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

static void fill_gram(const skeleton *k, size_t place, blend_problem *problem)
{
    for (size_t f = 0; f < k->samples.count; f++) {
        const sample *s = &k->samples.items[f];
        fem_vec3 goal = fem_add(s->middle, fem_from_floats(s->points[place]));
        fem_vec3 misses[MOST_CANDIDATES];
        for (size_t i = 0; i < problem->count; i++) {
            misses[i] =
                fem_sub(motion_apply(&s->motions[problem->bones[i]], k->a->points[place]), goal);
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

static influence weigh(const skeleton *k, size_t place, const influence *start,
                       const uint32_t *near, size_t near_count)
{
    if (near_count == 1)
        return (influence){{near[0]}, {1}};
    blend_problem problem = {0};
    for (size_t i = 0; i < MOST_INFLUENCES && start->weights[i] > 0; i++)
        problem.bones[problem.count++] = start->bones[i];
    size_t start_count = problem.count;
    for (size_t i = 0; i < near_count && problem.count < MOST_CANDIDATES; i++) {
        bool known = false;
        for (size_t j = 0; j < start_count; j++)
            known |= problem.bones[j] == near[i];
        if (!known)
            problem.bones[problem.count++] = near[i];
    }
    fill_gram(k, place, &problem);
    return blend_solve(&problem, start_count);
}

void skeleton_weigh_probes(skeleton *k)
{
    for (size_t i = 0; i < k->probes.count; i++) {
        uint32_t place = k->probes.items[i], near[MOST_CANDIDATES];
        size_t count = find_near_bones(k, place, near);
        k->a->influences[place] = weigh(k, place, &k->a->influences[place], near, count);
    }
    skeleton_index(k);
}

static uint32_t nearest_probe(const skeleton *k, size_t place, const uint32_t *bones, size_t count)
{
    uint32_t nearest = 0;
    double least = HUGE_VAL;
    for (size_t b = 0; b < count; b++)
        for (size_t i = k->bone_slots.start[bones[b]]; i < k->bone_slots.start[bones[b] + 1]; i++) {
            uint32_t probe = k->probes.items[k->bone_slots.members[i] / MOST_INFLUENCES];
            fem_vec3 arm = fem_sub(k->a->points[probe], k->a->points[place]);
            if (fem_dot(arm, arm) < least) {
                least = fem_dot(arm, arm);
                nearest = probe;
            }
        }
    return nearest;
}

void skeleton_weigh_rest(skeleton *k, const bool *is_probe)
{
    influence *influences = k->a->influences;
    for (size_t place = 0; place < k->subject->place_count; place++) {
        if (is_probe[place])
            continue;
        uint32_t near[MOST_CANDIDATES];
        size_t count = find_near_bones(k, place, near);
        size_t seed = count > 1 ? nearest_probe(k, place, near, FEM_MIN(count, SEED_BONES)) : place;
        influences[place] = weigh(k, place, &influences[seed], near, count);
    }
}

probe_goals probe_goals_new(const skeleton *k)
{
    size_t count = k->probes.count;
    return (probe_goals){FEM_NEW(fem_vec3, count), FEM_NEW(fem_vec3, count)};
}

void probe_goals_free(probe_goals *goals)
{
    free(goals->points);
    free(goals->normals);
}
