#include "elements/return_map.h"

/* Up to this elastic strain, every law's von Mises stress is 3 mu e to about 0.5%. So a tet whose
 * stress is below this share of its limit does not flow. */
static const float SMALL_STRAIN = 2e-3F, NEAR_YIELD = 0.98F;

/* The flow that is committed fades to zero as det Fe falls from INTACT to CRUSHED, so that a flat
 * or inverted shape does not become permanent. */
static const float CRUSHED = 0.15F, INTACT = 0.4F;

/* The yield stress rises steeply once w = |Fp^-1 - I| exceeds this, as when a tet has been pressed
 * to a thirteenth of its height. A flatter one would be too stiff to solve for. */
static const float MAX_DISTORTION = 12;

/* The flow in one step is at most FLOW_LIMIT (MAX_DISTORTION - w) / (1 + w), which is about the
 * strain that remains below that bound, or else MIN_FLOW_LIMIT. */
static const float FLOW_LIMIT = 0.45F, MIN_FLOW_LIMIT = 0.02F;

/* Of two symmetric matrices that commute. */
FEM_INLINE fem_lanes_mat3 multiply(const fem_lanes_mat3 *a, const fem_lanes_mat3 *b)
{
    fem_lanes_mat3 product = fem_lanes_mat_mul(a, false, b, false);
    product.at[1][0] = product.at[0][1];
    product.at[2][0] = product.at[0][2];
    product.at[2][1] = product.at[1][2];
    return product;
}

/* scale m + shift I */
FEM_INLINE fem_lanes_mat3 affine(fem_lanes_mat3 m, fem_lanes scale, fem_lanes shift)
{
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        m.at[e / 3][e % 3] *= scale;
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        m.at[i][i] += shift;
    return m;
}

FEM_INLINE fem_lanes_mat3 shifted(fem_lanes_mat3 m, float shift)
{
    return affine(m, fem_lanes_all(1), fem_lanes_all(shift));
}

FEM_INLINE fem_lanes_mat3 deviator(fem_lanes_mat3 m)
{
    return affine(m, fem_lanes_all(1), fem_lanes_mat_trace(&m) * (-1.0F / 3));
}

FEM_INLINE fem_lanes determinant(const fem_lanes_mat3 *m, const fem_lanes_mat3 *cofactor)
{
    return fem_mad(m->at[0][0], cofactor->at[0][0],
                   fem_mad(m->at[0][1], cofactor->at[0][1], m->at[0][2] * cofactor->at[0][2]));
}

/* det(I + h) - 1 */
FEM_INLINE fem_lanes dilation(const fem_lanes_mat3 *h)
{
    fem_lanes_mat3 cofactor = fem_lanes_mat_cofactor(h);
    return fem_lanes_mat_trace(h) + (fem_lanes_mat_trace(&cofactor) + determinant(h, &cofactor));
}

/* log(C) / 2 = atanh(Z), where Z = (C - I) / (C + I). Five terms are within 1e-7 up to a stretch of
 * 1.3 in one step, and stay bounded for a tet that is flat. */
FEM_INLINE fem_lanes_mat3 strain_of(const fem_lanes_mat3 *h, bool finite)
{
    fem_lanes_mat3 twice = finite ? fem_lanes_mat_mul(h, true, h, false) : (fem_lanes_mat3){0};
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        twice.at[e / 3][e % 3] += h->at[e / 3][e % 3] + h->at[e % 3][e / 3];
    if (!finite)
        return affine(twice, fem_lanes_all(0.5F), fem_lanes_all(0));
    fem_lanes_mat3 sum = shifted(twice, 2), cofactor = fem_lanes_mat_cofactor(&sum);
    fem_lanes_mat3 z =
        affine(multiply(&twice, &cofactor), 1 / determinant(&sum, &cofactor), fem_lanes_all(0));
    fem_lanes_mat3 square = multiply(&z, &z);
    fem_lanes_mat3 series = affine(square, fem_lanes_all(1.0F / 9), fem_lanes_all(1.0F / 7));
    FEM_UNROLL
    for (int power = 5; power > 0; power -= 2)
        series = shifted(multiply(&square, &series), 1 / (float)power);
    return multiply(&z, &series);
}

/* A strain N with no trace, for which N^3 = p N + q I. */
typedef struct {
    fem_lanes_mat3 n, square;
    fem_lanes p, q;
    fem_lanes size; /* e */
    bool finite;
} deviatoric;

/* exp(-N flow / e) - I, by Horner's rule on a I + b N + c N^2. */
FEM_INLINE fem_lanes_mat3 flow_increment(const deviatoric *strain, fem_lanes flow)
{
    enum { TERMS = 8 };
    fem_lanes share = -flow / strain->size, a = {0}, b = {0}, c = {0};
    if (!strain->finite)
        return affine(strain->n, share, a);
    FEM_UNROLL
    for (int term = TERMS; term > 0; term--) {
        fem_lanes factor = share * (1 / (float)term), of_n = fem_mad(c, strain->p, a + 1);
        a = factor * c * strain->q;
        c = factor * b;
        b = factor * of_n;
    }
    fem_lanes_mat3 sum = affine(strain->n, b, a);
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        sum.at[e / 3][e % 3] = fem_mad(c, strain->square.at[e / 3][e % 3], sum.at[e / 3][e % 3]);
    return sum;
}

/* The yield and creep parameters of this stage. */
typedef struct {
    fem_lanes limit, hardening;
    fem_lanes creep;    /* the share of the strain that creeps away */
    fem_lanes max_flow; /* the upper bound on the flow */
    float committed;    /* the share of the flow that has really happened */
} flow_rule;

FEM_INLINE flow_rule flow_rule_of(const sim_flex *flex, size_t batch)
{
    const sim_ductility *ductility = &flex->model->ductility[batch];
    float ahead = (float)(flex->work.elapsed + flex->work.damping);
    flow_rule found = {.limit = ductility->yield,
                       .max_flow = fem_lanes_all(FLOW_LIMIT * MAX_DISTORTION),
                       .committed = ahead > 0 ? (float)flex->work.elapsed / ahead : 1};
    found.hardening = ductility->hardening * found.committed;
    if (flex->model->creeps)
        found.creep = ductility->creep * ahead / (1 + ductility->creep * ahead);
    if (flex->state.yielded[batch]) {
        const sim_plastic_batch *plastic = &flex->state.plastic_batches[batch];
        fem_lanes square = fem_lanes_mat_dot(&plastic->offset, &plastic->offset),
                  w = fem_lanes_sqrt(square);
        found.max_flow = fem_lanes_max(FLOW_LIMIT * (MAX_DISTORTION - w) / (1 + w),
                                       fem_lanes_all(MIN_FLOW_LIMIT));
        fem_lanes stiffening =
            fem_lanes_max(square - MAX_DISTORTION * MAX_DISTORTION, fem_lanes_all(0));
        stiffening = fem_mad(stiffening, stiffening, fem_lanes_all(1));
        found.limit = stiffening * fem_mad(ductility->hardening, plastic->strain, found.limit);
        found.creep /= stiffening;
    }
    return found;
}

FEM_INLINE fem_lanes intact_share(const fem_lanes_mat3 *trial)
{
    fem_lanes share = (dilation(trial) + (1 - CRUSHED)) * (1 / (INTACT - CRUSHED));
    return fem_lanes_min(fem_lanes_max(share, fem_lanes_all(0)), fem_lanes_all(1));
}

/* `stiffness` is the law's von Mises stress over 3 mu e. */
FEM_INLINE fem_lanes flow_of(const flow_rule *rule, fem_lanes size, fem_lanes stiffness)
{
    fem_lanes excess = fem_mad(stiffness, size, -rule->limit) / (stiffness + rule->hardening);
    return fem_lanes_min(fem_lanes_max(excess, rule->creep * size), rule->max_flow);
}

/* The von Mises measure of the Kirchhoff stress Pe Fe^T, over 3 mu. */
FEM_INLINE fem_lanes von_mises(const fem_lanes_mat3 *elastic, const fem_lanes_mat3 *stress,
                               fem_lanes mu, bool finite)
{
    fem_lanes_mat3 shearing = deviator(finite ? sim_stress_pull_back(stress, elastic) : *stress);
    return fem_lanes_sqrt(1.5F * fem_lanes_mat_dot(&shearing, &shearing)) / (3 * mu + 1e-30F);
}

/* The secant value of that stiffness, from the law's stress at a strain of `size`. */
FEM_INLINE fem_lanes secant(fem_lanes mises, fem_lanes size)
{
    const float slight = 1e-5F; /* a strain at which the ratio would be mostly rounding */
    fem_lanes ratio = (mises + slight) / (size + slight);
    return fem_lanes_min(fem_lanes_max(ratio, fem_lanes_all(0.5F)), fem_lanes_all(2));
}

FEM_INLINE void commit(sim_plastic_batch *after, const sim_plastic_batch *before,
                       const deviatoric *strain, fem_lanes flow)
{
    fem_lanes_mat3 change = flow_increment(strain, flow);
    fem_lanes_mat3 offset = sim_offsets_compose(&before->offset, &change, strain->finite);
    if (strain->finite) { /* so that rounding cannot add up to a change of volume */
        fem_lanes excess =
            fem_lanes_select(FEM_COMPARE(flow, >, 0), dilation(&offset) / 3, fem_lanes_all(0));
        offset = affine(offset, 1 - excess, -excess);
    }
    *after = (sim_plastic_batch){offset, before->strain + flow};
}

FEM_INLINE bool radial_return(const sim_flex *flex, size_t batch, const fem_lanes_mat3 *trial,
                              fem_lanes_mat3 *stress, sim_plastic_batch *after, bool finite)
{
    static const sim_plastic_batch virgin = {0};
    const fem_moduli *moduli = &flex->model->batches[batch].moduli;
    flow_rule rule = flow_rule_of(flex, batch);
    fem_lanes mises = von_mises(trial, stress, moduli->mu, finite);
    if (!fem_lanes_any(FEM_COMPARE(mises, >, NEAR_YIELD * rule.limit) |
                       FEM_COMPARE(rule.creep, >, 0)))
        return false;
    deviatoric strain = {.n = deviator(strain_of(trial, finite)), .finite = finite};
    strain.p = 0.5F * fem_lanes_mat_dot(&strain.n, &strain.n);
    strain.size = fem_lanes_sqrt(fem_mad(strain.p, fem_lanes_all(4.0F / 3), fem_lanes_all(1e-30F)));
    strain.square = multiply(&strain.n, &strain.n);
    strain.q = fem_lanes_mat_dot(&strain.square, &strain.n) * (1.0F / 3);

    fem_lanes flow = flow_of(&rule, strain.size, fem_lanes_all(1));
    fem_lane_mask large =
        FEM_COMPARE(rule.limit, >, SMALL_STRAIN) & FEM_COMPARE(rule.limit, <, 2 * strain.size);
    fem_lanes_mat3 change, elastic, relaxed;
    if (finite && fem_lanes_any(large)) { /* correct it by the law's own stress */
        if (fem_lanes_any(FEM_COMPARE(flow, >, 0))) {
            change = flow_increment(&strain, flow);
            elastic = sim_offsets_compose(trial, &change, true);
            fem_law_evaluate(flex->work.law, &relaxed, NULL, &elastic, moduli);
            mises = von_mises(&elastic, &relaxed, moduli->mu, true);
        }
        fem_lanes stiffness = secant(mises, strain.size - flow);
        flow = fem_lanes_select(large, flow_of(&rule, strain.size, stiffness), flow);
    }
    if (!fem_lanes_any(FEM_COMPARE(flow, >, 0)))
        return false;
    change = flow_increment(&strain, flow);
    elastic = sim_offsets_compose(trial, &change, finite);
    fem_law_evaluate(flex->work.law, &relaxed, NULL, &elastic, moduli);
    *stress = finite ? sim_stress_pull_back(&relaxed, &change) : relaxed;
    if (after)
        commit(after, flex->state.yielded[batch] ? &flex->state.plastic_batches[batch] : &virgin,
               &strain, flow * rule.committed * (finite ? intact_share(trial) : fem_lanes_all(1)));
    return true;
}

bool FEM_VARIANT(sim_return_map)(const sim_flex *flex, size_t batch, const fem_lanes_mat3 *trial,
                                 fem_lanes_mat3 *stress, sim_plastic_batch *after)
{
    if (flex->model->law->objective)
        return radial_return(flex, batch, trial, stress, after, true);
    return radial_return(flex, batch, trial, stress, after, false);
}
