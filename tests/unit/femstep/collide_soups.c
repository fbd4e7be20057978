/* The surfaces of collide_fixtures.h. */
#include "collide_fixtures.h"

static void add_triangle(test_soup *soup, fem_vec3 a, fem_vec3 b, fem_vec3 c)
{
    FEM_PUSH(*soup, a);
    FEM_PUSH(*soup, b);
    FEM_PUSH(*soup, c);
}

/* A face of the cube from -1 to 1. */
static void add_face(test_soup *soup, int axis, double sign, int cells)
{
    for (int cell = 0; cell < cells * cells; cell++) {
        fem_vec3 corners[4];
        for (int k = 0; k < 4; k++) {
            int i = cell / cells + (k % 3 != 0), j = cell % cells + k / 2;
            corners[k].at[axis] = sign;
            corners[k].at[(axis + 1) % 3] = sign * (2.0 * i / cells - 1);
            corners[k].at[(axis + 2) % 3] = 2.0 * j / cells - 1;
        }
        add_triangle(soup, corners[0], corners[1], corners[2]);
        add_triangle(soup, corners[0], corners[2], corners[3]);
    }
}

test_soup soup_block(fem_vec3 half_size, int cells)
{
    test_soup soup = {0};
    for (int face = 0; face < 6; face++)
        add_face(&soup, face / 2, face % 2 ? 1 : -1, cells);
    for (size_t i = 0; i < soup.count; i++)
        for (int k = 0; k < 3; k++)
            soup.items[i].at[k] *= half_size.at[k];
    return soup;
}

test_soup soup_ball(double radius, int cells)
{
    test_soup soup = soup_block(fem_vec(1, 1, 1), cells);
    for (size_t i = 0; i < soup.count; i++)
        soup.items[i] = fem_scale(fem_unit(soup.items[i]), radius);
    return soup;
}

test_soup soup_lumpy_ball(double radius, int cells)
{
    test_soup soup = soup_ball(1, cells);
    for (size_t i = 0; i < soup.count; i++) {
        fem_vec3 p = soup.items[i];
        double lumps = 0.15 * sin(5 * p.x + 1) * sin(4 * p.y) + 0.1 * sin(6 * p.z);
        double lobes = p.y > 0 ? 0.6 * exp(-30 * pow(fabs(p.z) - 0.35, 2) - 10 * p.x * p.x) : 0;
        soup.items[i] = fem_scale(p, radius * (0.8 + lumps + lobes));
    }
    return soup;
}

test_soup soup_sheet(double half_size, int cells)
{
    test_soup soup = {0};
    add_face(&soup, 1, 1, cells);
    for (size_t i = 0; i < soup.count; i++)
        soup.items[i] = fem_vec(half_size * soup.items[i].x, 0, half_size * soup.items[i].z);
    return soup;
}

test_soup soup_bowl(double radius, int cells)
{
    test_soup ball = soup_ball(radius, 2 * cells), soup = {0};
    for (size_t i = 0; i < ball.count; i += 3)
        if (ball.items[i].y + ball.items[i + 1].y + ball.items[i + 2].y < 0)
            add_triangle(&soup, ball.items[i], ball.items[i + 1], ball.items[i + 2]);
    fem_free(ball.items);
    return soup;
}

typedef struct {
    fem_vec3 normal;
    double offset;
} plane;

static void clip_polygon(test_soup *polygon, plane w)
{
    test_soup kept = {0};
    for (size_t i = 0; i < polygon->count; i++) {
        fem_vec3 a = polygon->items[i], b = polygon->items[(i + 1) % polygon->count];
        double from = fem_dot(w.normal, a) - w.offset, to = fem_dot(w.normal, b) - w.offset;
        if (from <= 0)
            FEM_PUSH(kept, a);
        if ((from <= 0) != (to <= 0))
            FEM_PUSH(kept, fem_add_scaled(a, from / (from - to), fem_sub(b, a)));
    }
    fem_free(polygon->items);
    *polygon = kept;
}

/* A fan about the middle, with each side halved. */
static void add_polygon(test_soup *soup, const test_soup *polygon)
{
    fem_vec3 middle = fem_vec(0, 0, 0);
    for (size_t i = 0; i < polygon->count; i++)
        middle = fem_add_scaled(middle, 1 / (double)polygon->count, polygon->items[i]);
    for (size_t i = 0; i < polygon->count; i++) {
        fem_vec3 a = polygon->items[i], b = polygon->items[(i + 1) % polygon->count];
        fem_vec3 midpoint = fem_scale(fem_add(a, b), 0.5);
        add_triangle(soup, middle, a, midpoint);
        add_triangle(soup, middle, midpoint, b);
    }
}

test_soup soup_fragment(const fem_vec3 *seeds, size_t seed_count, size_t seed, double half_size)
{
    FEM_LIST(plane) planes = {0};
    for (int face = 0; face < 6; face++) {
        plane w = {.offset = half_size};
        w.normal.at[face / 2] = face % 2 ? 1 : -1;
        FEM_PUSH(planes, w);
    }
    for (size_t i = 0; i < seed_count; i++) {
        fem_vec3 normal = fem_unit(fem_sub(seeds[i], seeds[seed]));
        if (i != seed)
            FEM_PUSH(planes, (plane){normal, fem_dot(normal, fem_add(seeds[i], seeds[seed])) / 2});
    }
    test_soup soup = {0};
    for (size_t i = 0; i < planes.count; i++) {
        fem_vec3 normal = planes.items[i].normal, u = fem_perpendicular(normal);
        test_soup polygon = {0};
        for (int k = 0; k < 4; k++, u = fem_cross(normal, u))
            FEM_PUSH(polygon,
                     fem_add_scaled(fem_scale(normal, planes.items[i].offset), 4 * half_size, u));
        for (size_t j = 0; j < planes.count; j++)
            if (j != i)
                clip_polygon(&polygon, planes.items[j]);
        add_polygon(&soup, &polygon);
        fem_free(polygon.items);
    }
    fem_free(planes.items);
    return soup;
}
