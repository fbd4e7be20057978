#include "common/shapes.h"

#include "base/rotation.h"

void test_add_box(fem_builder *out, fem_vec3 low, fem_vec3 high)
{
    static const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    uint32_t first = (uint32_t)out->positions.count;
    for (unsigned c = 0; c < 8; c++)
        FEM_PUSH(out->positions,
                 fem_vec(c & 1 ? high.x : low.x, c & 2 ? high.y : low.y, c & 4 ? high.z : low.z));
    for (int f = 0; f < 6; f++)
        for (int half = 1; half < 3; half++)
            fem_builder_add(out, first + faces[f][0], first + faces[f][half],
                            first + faces[f][half + 1]);
}

void test_add_torus(fem_builder *out, double ring_radius, double tube_radius, uint32_t steps)
{
    uint32_t first = (uint32_t)out->positions.count, rim = steps / 2;
    for (uint32_t i = 0; i < steps; i++)
        for (uint32_t j = 0; j < rim; j++) {
            double u = 2 * FEM_PI * i / steps, v = 2 * FEM_PI * j / rim;
            double r = ring_radius + tube_radius * cos(v);
            FEM_PUSH(out->positions, fem_vec(r * cos(u), tube_radius * sin(v), r * sin(u)));
            uint32_t row = first + i * rim, next_row = first + (i + 1) % steps * rim,
                     k = (j + 1) % rim;
            fem_builder_add(out, row + j, row + k, next_row + k);
            fem_builder_add(out, row + j, next_row + k, next_row + j);
        }
}

void test_move(fem_builder *shape, fem_vec3 turn, fem_vec3 shift)
{
    fem_mat3 rotation = fem_rotation_from_vector(turn);
    for (size_t v = 0; v < shape->positions.count; v++)
        shape->positions.items[v] =
            fem_add(shift, fem_mat_apply(rotation, shape->positions.items[v]));
}
