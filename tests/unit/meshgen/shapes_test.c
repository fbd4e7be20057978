#include "common/testing.h"
#include "shape.h"

static void test_normals_face_out_also_when_stretched(void **state)
{
    (void)state;
    shape_maker *const makers[] = {make_box,  make_sheet,   make_sphere, make_cylinder, make_pot,
                                   make_bowl, make_airfoil, make_arch,   make_bunny};
    const dimensions d = {
        .radius = 1, .height = 2, .thickness = 0.2, .res = 48, .naca = 4415, .triangles = 20000};
    for (size_t m = 0; m < FEM_COUNT(makers); m++) {
        faces shape = {0};
        makers[m](&shape, &d);
        faces_stretch(&shape, fem_vec(1, 1.3, 0.8));
        for (size_t f = 0; f < shape.count; f++) {
            const face_corner *c = shape.items[f].corners;
            fem_vec3 facing = fem_cross(fem_sub(c[1].position, c[0].position),
                                        fem_sub(c[2].position, c[0].position));
            for (size_t i = 0; i < shape.items[f].count; i++) {
                EXPECT_NEAR(fem_length(c[i].normal), 1, 1e-12);
                FAIL_UNLESS(fem_dot(c[i].normal, facing) > 0, "shape %zu, face %zu", m, f);
                EXPECT(fabs(c[i].u - 0.5) <= 1 && fabs(c[i].v - 0.5) < 0.501);
            }
        }
        free(shape.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_normals_face_out_also_when_stretched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
