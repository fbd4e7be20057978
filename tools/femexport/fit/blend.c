#include "fit/blend.h"

/* Least relative gain of a step, so that neighbouring points keep the same bones. */
static const double MIN_GAIN = 0.01;

typedef struct {
    size_t count;
    size_t members[MAX_INFLUENCES];
    double weights[MAX_INFLUENCES];
    double cost; /* infinite if a weight would be negative */
} blend;

/* The minimum is at w = y / sum y, where G y = 1, and its value is 1 / sum y. */
static void weigh(blend *b, const blend_problem *problem)
{
    double rows[MAX_INFLUENCES][MAX_INFLUENCES], y[MAX_INFLUENCES], sum = 0;
    b->cost = HUGE_VAL;
    for (size_t i = 0; i < b->count; i++) {
        y[i] = 1;
        for (size_t k = 0; k < b->count; k++)
            rows[i][k] = problem->gram[b->members[i]][b->members[k]];
    }
    for (size_t pivot = 0; pivot < b->count; pivot++)
        for (size_t i = pivot + 1; i < b->count; i++) {
            double factor = rows[i][pivot] / rows[pivot][pivot];
            for (size_t k = pivot + 1; k < b->count; k++)
                rows[i][k] -= factor * rows[pivot][k];
            y[i] -= factor * y[pivot];
        }
    for (size_t i = b->count; i-- > 0;) {
        for (size_t k = i + 1; k < b->count; k++)
            y[i] -= rows[i][k] * y[k];
        y[i] /= rows[i][i];
        if (!(y[i] > 0 && isfinite(y[i])))
            return;
        sum += y[i];
    }
    for (size_t i = 0; i < b->count; i++)
        b->weights[i] = y[i] / sum;
    b->cost = 1 / sum;
}

static void consider(blend *best, blend *trial, const blend_problem *problem)
{
    weigh(trial, problem);
    if (trial->cost < best->cost)
        *best = *trial;
}

static blend best_subset(const blend_problem *problem, size_t count)
{
    blend best = {.count = 1, .weights = {1}, .cost = HUGE_VAL};
    for (unsigned mask = (1U << count) - 1; mask > 0; mask--) {
        blend trial = {0};
        for (size_t i = 0; i < count; i++)
            if (mask >> i & 1)
                trial.members[trial.count++] = i;
        consider(&best, &trial, problem);
        if (best.count == count && isfinite(best.cost))
            break;
    }
    return best;
}

static blend best_neighbour(const blend *from, const blend_problem *problem)
{
    blend best = *from;
    for (size_t candidate = 0; candidate < problem->count; candidate++) {
        bool member = false;
        for (size_t i = 0; i < from->count; i++)
            member |= from->members[i] == candidate;
        for (size_t slot = 0; !member && slot <= from->count && slot < MAX_INFLUENCES; slot++) {
            blend trial = *from;
            trial.members[slot] = candidate;
            trial.count += slot == from->count;
            consider(&best, &trial, problem);
        }
    }
    return best;
}

influence blend_solve(const blend_problem *problem, size_t start_count)
{
    blend best = best_subset(problem, start_count);
    for (;;) {
        blend next = best_neighbour(&best, problem);
        if (!(next.cost < (1 - MIN_GAIN) * best.cost))
            break;
        best = next;
    }
    uint32_t bones[MAX_INFLUENCES] = {0};
    for (size_t i = 0; i < best.count; i++)
        bones[i] = problem->bones[best.members[i]];
    return blend_round(bones, best.weights, best.count);
}

/* Multiples of 2^-20 add up to exactly 1 in any order, however far away the bones are. */
influence blend_round(const uint32_t *bones, double *weights, size_t count)
{
    size_t chosen[MAX_INFLUENCES];
    double kept[MAX_INFLUENCES], total = 0;
    size_t slots = FEM_MIN(count, (size_t)MAX_INFLUENCES);
    for (size_t slot = 0; slot < slots; slot++) {
        size_t heaviest = 0;
        for (size_t i = 1; i < count; i++)
            heaviest = weights[i] > weights[heaviest] ? i : heaviest;
        chosen[slot] = heaviest;
        total += kept[slot] = weights[heaviest];
        weights[heaviest] = -1;
    }
    influence result = {.weights = {1}};
    for (size_t slot = 0; slot < slots && total > 0; slot++) {
        float weight = (float)(floor(kept[slot] / total * 0x1p20) * 0x1p-20);
        if (slot == 0 || weight > 0)
            result.bones[slot] = bones[chosen[slot]];
        if (slot > 0) {
            result.weights[slot] = weight;
            result.weights[0] -= weight;
        }
    }
    return result;
}
