#include "geometry/polygon.h"

fem_vec3 fem_polygon_area(const fem_vec3 *corners, size_t count)
{
    fem_vec3 area = {0};
    for (size_t i = 1; i + 1 < count; i++)
        area = fem_add_scaled(
            area, 0.5,
            fem_cross(fem_sub(corners[i], corners[0]), fem_sub(corners[i + 1], corners[0])));
    return area;
}

/* The 2D orientation test: above 0 where a, b, c turn left about the normal. */
static double orientation(fem_vec3 a, fem_vec3 b, fem_vec3 c, fem_vec3 normal)
{
    return fem_dot(fem_cross(fem_sub(b, a), fem_sub(c, a)), normal);
}

typedef struct {
    const fem_vec3 *corners;
    fem_vec3 normal;
    uint32_t *next, *previous; /* of the corners that are left */
    fem_indices reflex;        /* only these can lie inside an ear */
} outline;

static double orientation_at(const outline *o, uint32_t i)
{
    return orientation(o->corners[o->previous[i]], o->corners[i], o->corners[o->next[i]],
                       o->normal);
}

static bool is_ear(const outline *o, uint32_t tip)
{
    fem_vec3 a = o->corners[o->previous[tip]], b = o->corners[tip], c = o->corners[o->next[tip]];
    if (!(orientation_at(o, tip) > 0))
        return false;
    for (size_t i = 0; i < o->reflex.count; i++) {
        fem_vec3 p = o->corners[o->reflex.items[i]];
        if (o->next[o->reflex.items[i]] != FEM_NONE && orientation(a, b, p, o->normal) >= 0 &&
            orientation(b, c, p, o->normal) >= 0 && orientation(c, a, p, o->normal) >= 0 &&
            fem_distance(p, a) > 0 && fem_distance(p, b) > 0 && fem_distance(p, c) > 0)
            return false;
    }
    return true;
}

static void clip_ears(uint32_t (*triangles)[3], const fem_vec3 *corners, uint32_t count)
{
    outline o = {corners, fem_polygon_area(corners, count), FEM_NEW(uint32_t, count),
                 .previous = FEM_NEW(uint32_t, count)};
    for (uint32_t i = 0; i < count; i++) {
        o.next[i] = (i + 1) % count;
        o.previous[i] = (i + count - 1) % count;
        if (!(orientation_at(&o, i) > 0))
            FEM_PUSH(o.reflex, i);
    }
    bool self_intersects = false; /* it crosses itself, so that no ear is left to find */
    for (uint32_t left = count, tip = 1; left >= 3; left--) {
        for (uint32_t tried = 0; !self_intersects && !is_ear(&o, tip); tip = o.next[tip])
            self_intersects = ++tried == left;
        uint32_t before = o.previous[tip], after = o.next[tip], *out = triangles[count - left];
        out[0] = before;
        out[1] = tip;
        out[2] = after;
        o.next[before] = after;
        o.previous[after] = before;
        o.next[tip] = FEM_NONE;
        tip = o.next[after]; /* skipping a corner avoids a fan of slivers */
    }
    fem_free(o.next);
    fem_free(o.previous);
    fem_free(o.reflex.items);
}

void fem_polygon_triangulate(uint32_t (*triangles)[3], const fem_vec3 *corners, size_t count)
{
    if (count > 4) {
        clip_ears(triangles, corners, (uint32_t)count);
        return;
    }
    uint32_t first = 0;
    if (count == 4) {
        fem_vec3 normal = fem_polygon_area(corners, count);
        first = !(orientation(corners[0], corners[1], corners[2], normal) > 0 &&
                  orientation(corners[0], corners[2], corners[3], normal) > 0);
    }
    for (uint32_t t = 0; t + 2 < count; t++) {
        triangles[t][0] = first;
        triangles[t][1] = first + t + 1;
        triangles[t][2] = (first + t + 2) % 4;
    }
}
