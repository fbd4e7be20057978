#include "bunny_sdf.h"

#include "base/memory.h"

const fem_aabb BUNNY_BOUNDS = {{{-17, -0.5, -10}}, {{16, 30, 10}}};

/* An ellipsoid, pitched up by `pitch` [rad], and smoothly united with the rest over `blend`
 * [cm]. */
typedef struct {
    double centre[3], radii[3], pitch, blend;
} blob;

/* Of the side z > 0; the other is its mirror image. */
static const blob FLESH[] = {
    {{-3.9, 7.0, 0}, {8.2, 7.4, 6.5}, 0.25, 0.1},    /* rump */
    {{3.0, 8.6, 0}, {6.4, 5.4, 5.0}, 1.0, 2.6},      /* chest */
    {{-4.0, 5.0, 4.7}, {5.2, 4.7, 3.2}, 0.35, 0.7},  /* haunch */
    {{-0.9, 1.1, 6.2}, {4.6, 1.5, 1.8}, 0, 0.5},     /* hind foot */
    {{5.5, 4.6, 2.5}, {4.6, 1.8, 1.7}, 1.72, 1.1},   /* foreleg */
    {{7.1, 1.0, 2.5}, {2.3, 1.4, 1.6}, 0, 0.9},      /* paw */
    {{7.6, 15.4, 0}, {4.9, 4.3, 3.9}, -0.25, 1.3},   /* skull */
    {{8.6, 13.7, 1.9}, {3.1, 2.5, 2.6}, 0, 1.0},     /* cheek */
    {{10.7, 14.8, 0}, {3.1, 2.3, 2.1}, -0.4, 1.0},   /* bridge of the nose */
    {{11.7, 12.6, 0}, {1.2, 0.9, 1.0}, 0, 0.5},      /* chin */
    {{12.5, 13.5, 0.9}, {1.35, 1.15, 1.25}, 0, 0.3}, /* whisker pad */
    {{2.5, 0.85, 5.25}, {1.4, 0.95, 0.75}, 0, 0.15}, /* hind toes */
    {{3.0, 0.9, 6.25}, {1.5, 1.0, 0.78}, 0, 0.15},   {{2.4, 0.85, 7.2}, {1.4, 0.95, 0.75}, 0, 0.15},
    {{8.5, 0.7, 1.65}, {1.1, 0.85, 0.62}, 0, 0.15}, /* front toes */
    {{8.85, 0.75, 2.5}, {1.15, 0.9, 0.65}, 0, 0.15}, {{8.5, 0.7, 3.35}, {1.1, 0.85, 0.62}, 0, 0.15},
};
static const blob NOSE = {{13.35, 14.55, 0}, {0.62, 0.55, 0.85}, -0.3, 0.15};
static const blob EYE = {{9.8, 16.1, 2.4}, {1.38, 1.48, 1.3}, 0, 0.15};
static const blob GLINT = {{10.5, 16.7, 3.36}, {0.28, 0.28, 0.28}, 0, 0};
static const blob TAIL = {{-13.2, 5.4, 0}, {2.85, 2.85, 2.85}, 0, 0.7};
static const blob BIB = {{9.3, 10.0, 0}, {5.6, 3.7, 3.1}, 0.95, 0};
static const blob MUZZLE = {{12.4, 12.9, 0}, {2.6, 2.0, 2.5}, 0, 0};

/* The two ears differ, as a live animal's do. */
typedef struct {
    double root[3], along[3], opening[3];
} ear;

static const ear EARS[] = {{{6.4, 17.8, 1.7}, {-0.24, 1, 0.27}, {0.75, 0, 0.8}},
                           {{6.4, 17.8, -1.7}, {-0.52, 1, -0.33}, {0.75, 0, -0.8}}};
static const double EAR_LENGTH = 10.6;

static fem_vec3 vec_of(const double v[3])
{
    return fem_vec(v[0], v[1], v[2]);
}

/* Cubic smooth minimum of two distances, over the width `blend`. It has continuous curvature. */
static double smooth_min(double a, double b, double blend)
{
    double reach = 1.5 * blend, overlap = fem_max(reach - fabs(a - b), 0) / reach;
    return fem_min(a, b) - overlap * overlap * overlap * reach / 6;
}

/* First-order distance to an ellipsoid: its implicit function over the norm of the gradient. */
static double ellipsoid(fem_vec3 p, fem_vec3 radii)
{
    fem_vec3 q = fem_vec(p.x / radii.x, p.y / radii.y, p.z / radii.z);
    double level = fem_length(q);
    double slope = fem_length(fem_vec(q.x / radii.x, q.y / radii.y, q.z / radii.z));
    return slope > 0 ? level * (level - 1) / slope : -radii.z;
}

static double blob_distance(const blob *b, fem_vec3 point)
{
    fem_vec3 p = fem_sub(point, vec_of(b->centre));
    if (b->pitch != 0) {
        double c = cos(b->pitch), s = sin(b->pitch);
        p = fem_vec(c * p.x + s * p.y, c * p.y - s * p.x, p.z);
    }
    return ellipsoid(p, vec_of(b->radii));
}

static double add_blob(double distance, const blob *b, fem_vec3 point)
{
    double reach = fem_max(b->radii[0], fem_max(b->radii[1], b->radii[2])) + 2 * b->blend;
    if (fem_distance(point, vec_of(b->centre)) - reach > fem_max(distance, 0) * 2)
        return distance; /* too far to matter */
    return smooth_min(distance, blob_distance(b, point), b->blend);
}

static fem_vec3 mirrored(fem_vec3 p)
{
    return fem_vec(p.x, p.y, fabs(p.z));
}

/* x across the ear, y up from its middle, z out of its opening. It curves back a little, and is
 * widest above the middle. */
static fem_vec3 in_ear(const ear *e, fem_vec3 point)
{
    fem_vec3 along = fem_unit(vec_of(e->along)), p = fem_sub(point, vec_of(e->root));
    fem_vec3 across = fem_unit(fem_cross(along, vec_of(e->opening)));
    double y = fem_dot(p, along) - EAR_LENGTH / 2, t = fem_clamp(2 * y / EAR_LENGTH, -1.5, 1.5);
    return fem_vec(fem_dot(p, across) / (1 + 0.16 * t), y,
                   fem_dot(p, fem_cross(across, along)) + 0.5 * (t * t - 1));
}

static double ear_hollow(fem_vec3 p)
{
    return ellipsoid(fem_sub(p, fem_vec(0, 0.5, 1.0)), fem_vec(1.4, 4.1, 1.25));
}

static double ear_distance(const ear *e, fem_vec3 point)
{
    fem_vec3 p = in_ear(e, point);
    double outside = ellipsoid(p, fem_vec(2.1, EAR_LENGTH / 2 + 0.3, 1.25));
    return -smooth_min(-outside, ear_hollow(p), 0.45);
}

/* A ball of soft tufts. */
static double tail_distance(fem_vec3 point)
{
    fem_vec3 d = fem_unit(fem_sub(point, vec_of(TAIL.centre)));
    double tufts = sin(6 * d.x + 1) * sin(6 * d.y + 2) * cos(6 * d.z);
    return blob_distance(&TAIL, point) - 0.11 * tufts;
}

static double fur_distance(fem_vec3 point)
{
    double distance = blob_distance(&FLESH[0], point);
    for (size_t i = 1; i < FEM_COUNT(FLESH); i++)
        distance = add_blob(distance, &FLESH[i], mirrored(point));
    for (size_t i = 0; i < FEM_COUNT(EARS); i++)
        distance = smooth_min(distance, ear_distance(&EARS[i], point), 0.7);
    return distance;
}

double bunny_distance(fem_vec3 point)
{
    double distance = add_blob(fur_distance(point), &NOSE, point);
    distance = add_blob(distance, &EYE, mirrored(point));
    if (point.x < 0)
        distance = smooth_min(distance, tail_distance(point), TAIL.blend);
    return -smooth_min(-distance, point.y, 0.25); /* flat underneath, so that it stands */
}

static double everywhere(fem_vec3 point)
{
    (void)point;
    return -1;
}

static double pale_fur(fem_vec3 point)
{
    double front = smooth_min(blob_distance(&BIB, point), blob_distance(&MUZZLE, point), 1);
    return fem_min(front, blob_distance(&TAIL, point) - 0.3);
}

static double inner_ears(fem_vec3 point)
{
    return fem_min(ear_hollow(in_ear(&EARS[0], point)), ear_hollow(in_ear(&EARS[1], point))) - 0.03;
}

static double nose(fem_vec3 point)
{
    return blob_distance(&NOSE, point) - 0.02;
}

static double eyes(fem_vec3 point)
{
    return blob_distance(&EYE, mirrored(point)) - 0.03;
}

static double glints(fem_vec3 point)
{
    return blob_distance(&GLINT, mirrored(point));
}

const marking BUNNY_MARKINGS[MARKING_COUNT] = {
    {"fur-d9b48f", everywhere}, {"pale-fbf4ea", pale_fur}, {"ear-f0a3a0", inner_ears},
    {"nose-e2808a", nose},      {"eye-21150f", eyes},      {"glint-ffffff", glints}};
