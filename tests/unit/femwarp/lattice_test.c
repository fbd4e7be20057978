#include "command.h"
#include "deformers/freeform.h"
#include "lattice/lattice.h"

static const char *const SHAPES[] = {"box",    "box,2,3,7", "cylinder", "cylinder,x,2,5,2",
                                     "sphere", "free,5,3,4"};

/* Round the cube from -1 to 1, or within a smaller one. A free lattice is bent like a horn. */
static lattice make(const char *plan, basis kind, bool local)
{
    fem_error err;
    lattice l;
    EXPECT_OK(lattice_parse_shape(&l, plan, &err));
    l.basis = kind;
    if (local)
        lattice_fit_within(&l, (fem_aabb){fem_vec(-0.8, -0.7, -0.8), fem_vec(0.8, 0.7, 0.8)});
    else
        lattice_fit(&l, (fem_vec3[]){fem_vec(-1, -1, -1), fem_vec(1, 1, 1)}, 2);
    for (size_t p = 0; l.shape == SHAPE_FREE && p < lattice_point_count(&l); p++) {
        l.rest[p].y += 0.4 * l.rest[p].x * l.rest[p].x - 0.1;
        l.rest[p].z *= 0.9 + 0.1 * l.rest[p].x;
    }
    return l;
}

/* Through its text. Frees the lattice. */
static chain chain_of(lattice *l)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    lattice_write(l, file);
    fclose(file);
    chain c = {0};
    add_file(&c, "lattice", text);
    free(text);
    lattice_free(l);
    return c;
}

static void shake(lattice *l, fem_random *random)
{
    for (size_t p = 0; p < lattice_point_count(l); p++)
        l->shifts[p] = test_random_vector(random, 0.1);
}

static void test_an_unmoved_lattice_changes_nothing(void **state)
{
    (void)state;
    fem_random random = {1};
    for (size_t i = 0; i < 4 * FEM_COUNT(SHAPES); i++) {
        lattice l = make(SHAPES[i / 4], (basis)(i % 2), i % 4 > 1);
        chain c = chain_of(&l);
        for (int trial = 0; trial < 50; trial++) {
            fem_vec3 p = test_random_vector(&random, 2);
            EXPECT_NEAR_VEC(chain_move(&c, p, 1, NULL), p, 0);
        }
        chain_free(&c);
    }
}

static void test_an_affine_lattice_gives_that_map(void **state)
{
    (void)state;
    const fem_mat3 a =
        fem_mat_rows(fem_vec(1.2, 0.3, -0.1), fem_vec(-0.4, 0.8, 0.2), fem_vec(0, 0.5, 1.1));
    const fem_vec3 b = fem_vec(0.3, -2, 0.1);
    fem_random random = {2};
    for (size_t i = 0; i < 2 * FEM_COUNT(SHAPES); i++) {
        lattice l = make(SHAPES[i / 2], (basis)(i % 2), false);
        for (size_t p = 0; p < lattice_point_count(&l); p++)
            l.shifts[p] = fem_sub(fem_add(fem_mat_apply(a, l.rest[p]), b), l.rest[p]);
        chain c = chain_of(&l);
        for (int trial = 0; trial < 600; trial++) {
            /* Half as far again as the lattice reaches; and on or near its axis and centre. */
            fem_vec3 p = test_random_vector(&random, 1.5);
            for (int axis = 0; trial < 200 && axis < 3; axis++)
                p.at[axis] *= axis == trial % 4 ? 1 : trial < 20 ? 0 : pow(10, -(trial % 11));
            fem_mat3 jacobian;
            EXPECT_NEAR_VEC(chain_move(&c, p, 1, &jacobian), fem_add(fem_mat_apply(a, p), b), 1e-9);
            for (int row = 0; row < 3; row++)
                EXPECT_NEAR_VEC(jacobian.row[row], a.row[row], 1e-5);
        }
        chain_free(&c);
    }
}

static double bernstein(int n, int i, double t)
{
    return tgamma(n + 1) / tgamma(i + 1) / tgamma(n - i + 1) * pow(t, i) * pow(1 - t, n - i);
}

static double cubic_bspline(double x)
{
    x = fabs(x);
    return x < 1 ? (4 - 6 * x * x + 3 * x * x * x) / 6 : x < 2 ? pow(2 - x, 3) / 6 : 0;
}

static void test_one_point_pulls_by_its_basis_function(void **state)
{
    (void)state;
    const int ranks[3] = {2, 3, 2}, degrees[3] = {4, 6, 5};
    fem_random random = {3};
    for (int i = 0; i < 4; i++) {
        lattice l = make("box,5,7,6", (basis)(i % 2), i > 1);
        fem_aabb box = l.box;
        l.shifts[2 + 5 * (3 + 7 * 2)].z = 1;
        chain c = chain_of(&l);
        for (int trial = 0; trial < 200; trial++) {
            fem_vec3 p = test_random_vector(&random, 0.7), q = p;
            double weight = 1;
            for (int a = 0; a < 3; a++) {
                double t = (p.at[a] - box.low.at[a]) / fem_aabb_size(box).at[a];
                weight *= i % 2 ? cubic_bspline(t * degrees[a] - ranks[a])
                                : bernstein(degrees[a], ranks[a], t);
            }
            q.z += weight;
            EXPECT_NEAR_VEC(chain_move(&c, p, 1, NULL), q, 1e-11);
        }
        chain_free(&c);
    }
}

static void test_jacobians_are_true_and_a_local_lattice_stays_local(void **state)
{
    (void)state;
    fem_random random = {4};
    for (size_t i = 0; i < 4 * FEM_COUNT(SHAPES); i++) {
        bool local = i % 4 > 1;
        lattice l = make(SHAPES[i / 4], (basis)(i % 2), local);
        fem_aabb bounds = fem_aabb_of(l.rest, lattice_point_count(&l));
        shake(&l, &random);
        chain c = chain_of(&l);
        expect_true_jacobians(&c, 0.7, 1e-5);
        /* Lines from well inside to well outside have no jump. */
        for (int line = 0; local && line < 4; line++) {
            fem_vec3 start = test_random_vector(&random, 0.2),
                     way = fem_unit(test_random_vector(&random, 1));
            fem_vec3 before = fem_sub(chain_move(&c, start, 1, NULL), start);
            EXPECT(fem_length(before) > 0);
            for (int step = 1; step < 1000; step++) {
                fem_vec3 p = fem_add_scaled(start, 0.002 * step, way);
                fem_vec3 shift = fem_sub(chain_move(&c, p, 1, NULL), p);
                EXPECT_NEAR_VEC(shift, before, 0.005);
                EXPECT(fem_aabb_overlap(bounds, (fem_aabb){p, p}) || fem_length(shift) == 0);
                before = shift;
            }
        }
        chain_free(&c);
    }
}

static void add_drag(chain *c, fem_vec3 from, fem_vec3 to)
{
    char text[200];
    snprintf(text, sizeof text, "%.17g,%.17g,%.17g,%.17g,%.17g,%.17g", from.x, from.y, from.z, to.x,
             to.y, to.z);
    add_option(c, "drag", text);
}

static void test_dragged_points_reach_their_targets(void **state)
{
    (void)state;
    enum { MOST = 56 }; /* of the 64 that a 4 x 4 x 4 lattice can meet */
    fem_random random = {5};
    for (size_t i = 0; i <= 4 * FEM_COUNT(SHAPES); i++) {
        chain c = {0};
        if (i < 4 * FEM_COUNT(SHAPES)) {
            lattice l = make(SHAPES[i / 4], (basis)(i % 2), i % 4 > 1);
            shake(&l, &random);
            c = chain_of(&l);
        }
        fem_vec3 from[MOST], to[MOST];
        size_t count = i < 2 || i == 4 * FEM_COUNT(SHAPES) ? MOST : 8;
        for (size_t d = 0; d < count; d++) {
            from[d] = test_random_vector(&random, count == MOST ? 1 : 0.35);
            to[d] = fem_add(from[d], test_random_vector(&random, 0.05));
            add_drag(&c, from[d], to[d]);
        }
        prepare(&c);
        EXPECT(c.deformers.count == 1);
        for (size_t d = 0; d < count; d++)
            EXPECT_NEAR_VEC(chain_move(&c, from[d], 1, NULL), to[d], 1e-9);
        chain_free(&c);
    }
}

/* For one drag, the least change moves each point in proportion to its weight. */
static void test_a_drag_is_the_least_change_and_conflicts_are_averaged(void **state)
{
    (void)state;
    lattice l = make("box", BERNSTEIN, false);
    fem_vec3 from = fem_vec(0.3, -0.5, 0.8), u;
    for (int a = 0; a < 3; a++)
        u.at[a] = (from.at[a] - l.box.low.at[a]) / fem_aabb_size(l.box).at[a];
    chain c = chain_of(&l);
    add_drag(&c, from, fem_add(from, fem_vec(0.1, 0, 0)));
    add_drag(&c, from, fem_add(from, fem_vec(0.3, 0, 0)));
    EXPECT(!prepare(&c));
    double weights[64], squared = 0;
    for (int p = 0; p < 64; p++) {
        weights[p] =
            bernstein(3, p % 4, u.x) * bernstein(3, p / 4 % 4, u.y) * bernstein(3, p / 16, u.z);
        squared += weights[p] * weights[p];
    }
    for (int p = 0; p < 64; p++)
        EXPECT_NEAR_VEC(freeform_lattice(c.deformers.items)->shifts[p],
                        fem_vec(0.2 * weights[p] / squared, 0, 0), 1e-11);
    chain_free(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_unmoved_lattice_changes_nothing),
        cmocka_unit_test(test_an_affine_lattice_gives_that_map),
        cmocka_unit_test(test_one_point_pulls_by_its_basis_function),
        cmocka_unit_test(test_jacobians_are_true_and_a_local_lattice_stays_local),
        cmocka_unit_test(test_dragged_points_reach_their_targets),
        cmocka_unit_test(test_a_drag_is_the_least_change_and_conflicts_are_averaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
