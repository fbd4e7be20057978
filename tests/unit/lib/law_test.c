/* The SIMD laws against plain double-precision energies and their finite differences. */
#include "common/testing.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/rotation.h"
#include "mechanics/law.h"

static const double MU = 3, LAMBDA = 5;

static double hooke(fem_mat3 twice_strain)
{
    double trace = fem_mat_trace(twice_strain);
    return MU * fem_mat_dot(twice_strain, twice_strain) / 4 + LAMBDA * trace * trace / 8;
}

static double symmetric_hooke(fem_mat3 f)
{
    fem_mat3 sum = fem_mat_add_scaled(f, 1, fem_mat_transpose(f));
    return hooke(fem_mat_add_scaled(sum, -2, fem_mat_identity()));
}

static double corotated(fem_mat3 f)
{
    return symmetric_hooke(fem_mat_mul(fem_mat_transpose(fem_rotation_nearest(f)), f));
}

static double stvk(fem_mat3 f)
{
    return hooke(fem_mat_add_scaled(fem_mat_mul(fem_mat_transpose(f), f), -1, fem_mat_identity()));
}

static double neohookean(fem_mat3 f)
{
    double s = fem_mat_dot(f, f) - 3, j = fem_mat_det(f) - 1, k = LAMBDA + 5 * MU / 6;
    double crush = fem_max(1 - (1 + j) / 0.6, 0), past = fem_max(crush - 1, 0);
    return MU * (s / 2 - j) + 2 * MU / 3 * (s / 4 - log1p(s / 4)) + k * j * j / 2 +
           8 * (MU + k) * 0.2 * (pow(crush, 3) - pow(past, 3));
}

/* With the terms of its row in the table of laws. */
static double ogden_of(fem_mat3 f, const char *name)
{
    const fem_law *law = fem_laws_portable();
    while (strcmp(law->name, name) != 0)
        law++;
    fem_mat3 axes;
    fem_vec3 squares = fem_mat_eigen(fem_mat_mul(fem_mat_transpose(f), f), &axes);
    double volume = fem_mat_det(f), sum = (LAMBDA + 2 * MU / 3) * pow(volume - 1, 2) / 2;
    for (size_t i = 0; i < 3 * law->term_count; i++) {
        double exponent = law->exponents[i / 3];
        sum += 2 * MU * law->shares[i / 3] / (exponent * exponent) *
               (pow(sqrt(squares.at[i % 3]) / cbrt(volume), exponent) - 1);
    }
    return sum;
}

static double ogden(fem_mat3 f)
{
    return ogden_of(f, "ogden");
}

static double mooney_rivlin(fem_mat3 f)
{
    return ogden_of(f, "mooney-rivlin");
}

static const struct {
    const char *name;
    double (*energy)(fem_mat3 f);
    bool when_crushed; /* the plain formula holds there too */
} REFERENCES[] = {{"linear", symmetric_hooke, true},
                  {"corotated", corotated, true},
                  {"stvk", stvk, false},
                  {"neohookean", neohookean, true},
                  {"mooney-rivlin", mooney_rivlin, false},
                  {"ogden", ogden, false}};

static fem_mat3 random_matrix(fem_random *random, double size)
{
    fem_mat3 m;
    for (int e = 0; e < 9; e++)
        m.row[e / 3].at[e % 3] = fem_random_between(random, -size, size);
    return m;
}

static fem_mat3 respond(const fem_law *law, fem_mat3 *h, size_t lane, double *energy)
{
    fem_lanes_mat3 gradient = {0}, stress;
    fem_lanes energies;
    fem_lanes_mat_set(&gradient, lane, *h);
    *h = fem_lanes_mat_get(&gradient, lane);
    fem_law_evaluate(law, &stress, &energies, &gradient,
                     &(fem_moduli){fem_lanes_all((float)MU), fem_lanes_all((float)LAMBDA)});
    *energy = energies[lane];
    return fem_lanes_mat_get(&stress, lane);
}

static const fem_law *law_named(const fem_law *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    EXPECT(table->name);
    return table;
}

static void check_against_reference(const fem_law *law, double (*energy_of)(fem_mat3 f), fem_mat3 f,
                                    size_t lane)
{
    const double step = 1e-6;
    double energy = 0;
    fem_mat3 h = fem_mat_add_scaled(f, -1, fem_mat_identity()),
             stress = respond(law, &h, lane, &energy);
    f = fem_mat_add_scaled(h, 1, fem_mat_identity());
    double scale = MU + sqrt(fem_mat_dot(stress, stress));
    EXPECT_NEAR(energy, energy_of(f), 2e-5 * (MU + energy));
    for (int e = 0; e < 9; e++) {
        fem_mat3 ahead = f, behind = f;
        ahead.row[e / 3].at[e % 3] += step;
        behind.row[e / 3].at[e % 3] -= step;
        EXPECT_NEAR(stress.row[e / 3].at[e % 3],
                    (energy_of(ahead) - energy_of(behind)) / (2 * step), 2e-4 * scale);
    }
}

static void stress_is_the_gradient_of_the_energy(void **state)
{
    (void)state;
    const fem_law *tables[] = {fem_laws_portable(), FEM_DISPATCH(fem_laws)()};
    fem_random random = {1};
    for (size_t trial = 0; trial < 2000; trial++) {
        size_t row = trial / 2 % FEM_COUNT(REFERENCES);
        bool crushed = trial % 3 == 0 && REFERENCES[row].when_crushed;
        fem_mat3 stretch = fem_mat_add_scaled(random_matrix(&random, 0.1), 1, fem_mat_identity());
        if (crushed)
            stretch.row[2].z = fem_random_between(&random, -0.5, 0.5);
        fem_mat3 f =
            fem_mat_mul(fem_rotation_from_vector(random_matrix(&random, 2).row[0]), stretch);
        check_against_reference(law_named(tables[trial % 2], REFERENCES[row].name),
                                REFERENCES[row].energy, f, trial / 8 % FEM_LANES);
    }
}

static void every_law_is_hookes_at_strains_below_float_resolution(void **state)
{
    (void)state;
    fem_random random = {2};
    for (const fem_law *law = FEM_DISPATCH(fem_laws)(); law->name; law++)
        for (size_t trial = 0; trial < 50; trial++) {
            const double size = 1e-8;
            double energy = 0;
            fem_mat3 h = random_matrix(&random, size), stress = respond(law, &h, 0, &energy);
            fem_mat3 twice = fem_mat_add_scaled(h, 1, fem_mat_transpose(h));
            fem_mat3 expected =
                fem_mat_add_scaled(fem_mat_diagonal(LAMBDA * fem_mat_trace(h)), MU, twice);
            for (int i = 0; i < 3; i++)
                EXPECT_NEAR_VEC(stress.row[i], expected.row[i], 1e-5 * MU * size);
            EXPECT_NEAR(energy, hooke(twice), 1e-4 * MU * size * size);
        }
}

static void a_collapsed_or_mirrored_element_has_finite_stress(void **state)
{
    (void)state;
    const fem_mat3 shapes[] = {fem_mat_diagonal(0), fem_mat_diagonal(-1),
                               fem_mat_outer(fem_vec(1, 0, 0), fem_vec(1, 0, 0))};
    for (const fem_law *law = FEM_DISPATCH(fem_laws)(); law->name; law++)
        for (size_t i = 0; i < FEM_COUNT(shapes); i++) {
            double energy = 0;
            fem_mat3 h = fem_mat_add_scaled(shapes[i], -1, fem_mat_identity()),
                     stress = respond(law, &h, 3, &energy);
            EXPECT(isfinite(fem_mat_dot(stress, stress)) && isfinite(energy));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stress_is_the_gradient_of_the_energy),
        cmocka_unit_test(every_law_is_hookes_at_strains_below_float_resolution),
        cmocka_unit_test(a_collapsed_or_mirrored_element_has_finite_stress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
