/* Surfaces swept out by an outline. */
#include "geometry/polygon.h"
#include "shape.h"

static fem_vec3 point_of(const outline *curve, size_t i)
{
    return fem_vec(curve->items[i % curve->count].x, curve->items[i % curve->count].y, 0);
}

static fem_vec3 normal_after(const outline *curve, size_t i)
{
    fem_vec3 along = fem_sub(point_of(curve, i + 1), point_of(curve, i));
    return fem_unit(fem_vec(along.y, -along.x, 0));
}

/* The ends of the segment after point i, with v rising from 0 to 1 along the curve. */
static void segment_ends(face_corner ends[2], const outline *curve, size_t i, double length)
{
    ends[0].v = ends[1].v;
    ends[1].v += fem_distance(point_of(curve, i), point_of(curve, i + 1)) / length;
    for (size_t e = 0; e < 2; e++) {
        fem_vec3 beside = normal_after(curve, e ? i + 1 : i + curve->count - 1);
        bool sharp = curve->items[(i + e) % curve->count].sharp;
        ends[e].position = point_of(curve, i + e);
        ends[e].normal = fem_unit(fem_add_scaled(normal_after(curve, i), !sharp, beside));
    }
}

static double length_of(const outline *curve, size_t stretches)
{
    double length = 0;
    for (size_t i = 0; i < stretches; i++)
        length += fem_distance(point_of(curve, i), point_of(curve, i + 1));
    return length;
}

static face_corner revolved(face_corner c, size_t step, size_t segments)
{
    double angle = 2 * FEM_PI * (double)(step % segments) / (double)segments;
    /* Exactly 0 at the quarter turns. */
    double x = fabs(cos(angle)) > 1e-12 ? cos(angle) : 0;
    double z = fabs(sin(angle)) > 1e-12 ? -sin(angle) : 0;
    if (c.position.x == 0)
        c.normal = fem_vec(0, c.normal.y > 0 ? 1 : -1, 0);
    return (face_corner){fem_vec(x * c.position.x, c.position.y, z * c.position.x),
                         fem_vec(x * c.normal.x, c.normal.y, z * c.normal.x),
                         (double)step / (double)segments, c.v};
}

void add_revolved(faces *out, const outline *profile, size_t segments)
{
    double length = length_of(profile, profile->count - 1);
    face_corner ends[2] = {0};
    for (size_t i = 0; i + 1 < profile->count; i++) {
        segment_ends(ends, profile, i, length);
        for (size_t s = 0; s < segments; s++)
            add_quad(out, revolved(ends[0], s, segments), revolved(ends[0], s + 1, segments),
                     revolved(ends[1], s + 1, segments), revolved(ends[1], s, segments));
    }
}

static face_corner extruded(face_corner c, double from, double to, size_t step, size_t segments)
{
    c.u = (double)step / (double)segments;
    c.position.z = step == segments ? to : from + c.u * (to - from);
    return c;
}

static void add_ends(faces *out, const outline *section, double from, double to)
{
    fem_vec3 *points = FEM_NEW(fem_vec3, section->count);
    uint32_t(*triangles)[3] = fem_alloc(section->count, sizeof *triangles);
    for (size_t i = 0; i < section->count; i++)
        points[i] = point_of(section, i);
    fem_polygon_triangulate(triangles, points, section->count);
    fem_aabb box = fem_aabb_of(points, section->count);
    double width = fem_max(fem_aabb_size(box).x, fem_aabb_size(box).y);
    for (int far = 0; far < 2; far++)
        for (size_t t = 0; t + 2 < section->count; t++) {
            face f = {.count = 3};
            for (int c = 0; c < 3; c++) {
                fem_vec3 p = points[triangles[t][far ? c : 2 - c]];
                f.corners[c] =
                    (face_corner){fem_vec(p.x, p.y, far ? to : from), fem_vec(0, 0, far ? 1 : -1),
                                  (p.x - box.low.x) / width, (p.y - box.low.y) / width};
            }
            FEM_PUSH(*out, f);
        }
    free(points);
    free(triangles);
}

static void add_sides(faces *out, const outline *section, size_t stretches, double from, double to,
                      size_t segments)
{
    double length = length_of(section, stretches);
    face_corner ends[2] = {0};
    for (size_t i = 0; i < stretches; i++) {
        segment_ends(ends, section, i, length);
        for (size_t s = 0; s < segments; s++)
            add_quad(out, extruded(ends[0], from, to, s, segments),
                     extruded(ends[1], from, to, s, segments),
                     extruded(ends[1], from, to, s + 1, segments),
                     extruded(ends[0], from, to, s + 1, segments));
    }
}

void add_ribbon(faces *out, const outline *curve, double from, double to, size_t segments)
{
    add_sides(out, curve, curve->count - 1, from, to, segments);
}

void add_extruded(faces *out, const outline *section, double from, double to, size_t segments)
{
    add_sides(out, section, section->count, from, to, segments);
    add_ends(out, section, from, to);
}
