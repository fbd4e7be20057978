/* The overlay where every tie occurs: tetrahedra with corners on a small grid, cut by each other.
 */
#include "base/random.h"
#include "body/mesh.h"
#include "common/testing.h"
#include "skin/cut/overlay.h"

/* Returns its volume. */
static double random_tet(fem_complex *complex, fem_random *random, uint32_t outside)
{
    const uint32_t corners[4] = {0, 1, 2, 3};
    double volume = 0;
    while (volume <= 0) {
        complex->points.count = 0;
        for (int i = 0; i < 4; i++) {
            uint64_t bits = fem_random_bits(random);
            fem_complex_add_point(complex, fem_vec((double)(bits & 3), (double)(bits >> 2 & 3),
                                                   (double)(bits >> 4 & 3)));
        }
        volume = fem_tet_volume(complex->points.items, corners);
    }
    for (int i = 0; i < 4; i++)
        FEM_PUSH(complex->facets,
                 fem_facet_on((fem_facet){.sides = {0, outside}}, FEM_TET_FACES[i][0],
                              FEM_TET_FACES[i][1], FEM_TET_FACES[i][2]));
    return volume;
}

/* Fails unless the label is closed. */
static double volume_of(const fem_complex *complex, uint32_t label)
{
    size_t count = complex->points.count;
    int *balance = fem_alloc(count, count * sizeof(int));
    double volume = 0;
    for (size_t f = 0; f < complex->facets.count; f++) {
        const fem_facet *facet = &complex->facets.items[f];
        int sense = (facet->sides[0] == label) - (facet->sides[1] == label);
        volume += sense *
                  fem_dot(fem_facet_corner(complex, facet, 0), fem_facet_area(complex, facet)) / 3;
        for (int i = 0; i < 3; i++) {
            size_t from = facet->corners[i], to = facet->corners[(i + 1) % 3];
            balance[count * from + to] += sense;
            balance[count * to + from] -= sense;
        }
    }
    for (size_t i = 0; i < count * count; i++)
        EXPECT(balance[i] == 0);
    free(balance);
    return volume;
}

/* The volume that the solid of one seed has in common with the cutter of another. */
static double common_volume(uint64_t solid_seed, uint64_t cutter_seed)
{
    fem_complex solid = {0};
    fem_pattern cutter = {.anchor = fem_vec(-1, -1, -1), .anchor_label = 1};
    fem_labels labels = {0};
    double whole = random_tet(&solid, &(fem_random){solid_seed}, FEM_NONE);
    random_tet(&cutter.walls, &(fem_random){cutter_seed}, 1);
    fem_overlay(&solid, &cutter, &labels);
    double inside = volume_of(&solid, fem_labels_part(&labels, 0, 0));
    double outside = volume_of(&solid, fem_labels_part(&labels, 0, 1));
    EXPECT(inside > -1e-9 && outside > -1e-9);
    EXPECT_NEAR(inside + outside, whole, 1e-9);
    fem_complex_free(&solid);
    fem_complex_free(&cutter.walls);
    fem_labels_free(&labels);
    return inside;
}

static void test_parts_are_closed_and_add_up_whichever_cuts_which(void **state)
{
    (void)state;
    size_t meetings = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        double common = common_volume(seed, seed / 2);
        EXPECT_NEAR(common_volume(seed / 2, seed), common, 1e-9);
        meetings += common > 1e-3;
    }
    EXPECT(meetings > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parts_are_closed_and_add_up_whichever_cuts_which)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
