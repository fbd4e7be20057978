/* When to renew a factor that is of an earlier shape: once the extra iterations that its age has
 * cost add up to the price of a new one. */
#ifndef SIM_SOLVE_FACTOR_AGE_H
#define SIM_SOLVE_FACTOR_AGE_H

#include "mechanics/sparse/cholesky.h"

/* Counts of solves with a factor. All are 0 when it is new. */
typedef struct {
    double taken;  /* in this step */
    double usual;  /* what a step took when the factor was new, or 0 before one has */
    double excess; /* what the steps since have taken beyond that */
} sim_factor_age;

/* A step is expected to take at least this many. */
#define SIM_MIN_SOLVES 5.0

/* In iterations. The other costs are in multiplications of a factoring. */
static inline double sim_factor_price(const fem_cholesky *matrix, double assembling,
                                      double evaluating)
{
    return (matrix->work + assembling) / (3 * (double)matrix->factor_count + evaluating);
}

static inline bool sim_factor_is_overdue(const sim_factor_age *age, double price)
{
    return age->excess + age->taken > price + fem_max(age->usual, SIM_MIN_SOLVES);
}

static inline void sim_factor_end_step(sim_factor_age *age, double price)
{
    const double forgetting = 0.95;
    if (age->taken == 0 || sim_factor_is_overdue(age, price))
        return;
    double usual = age->usual > 0 ? forgetting * age->usual : age->taken;
    age->usual = fem_max(fem_min(usual, age->taken), SIM_MIN_SOLVES);
    age->excess = fem_max(age->excess + age->taken - age->usual, 0);
    age->taken = 0;
}

/* Whether a factor's inertia term, with `floor` for the stiffness, is within a ratio of this. */
static inline bool sim_inertia_is_near(double inertia, double factored, double floor, double ratio)
{
    return factored > 0 && inertia + floor < ratio * (factored + floor) &&
           factored + floor < ratio * (inertia + floor);
}

#endif
