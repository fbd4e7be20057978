/* A mannequin that faces +x and stands on y = 0, and its clips. */
#include "import/repair/contour.h"
#include "import/repair/remesh.h"
#include "rig.h"

enum { HIPS, CHEST, HEAD, LEFT, ARM = 0, FOREARM, THIGH, SHIN, FOOT, SIDE_BONES };

static const double BLEND = 0.02, COARSEST_STEP = 0.016; /* [m] */
static const double AREA = 2.2;                          /* [m^2], roughly */

#define SIDE(end, first, z)                                                                        \
    {"arm" end, CHEST, {{0, 1.4, (z)*0.19}}, {{0, 1.17, (z)*0.35}}, 0.052},                        \
        {"forearm" end, (first) + ARM, {{0, 1.17, (z)*0.35}}, {{0, 0.92, (z)*0.5}}, 0.045},        \
        {"thigh" end, HIPS, {{0, 0.9, (z)*0.11}}, {{0, 0.5, (z)*0.17}}, 0.075},                    \
        {"shin" end, (first) + THIGH, {{0, 0.5, (z)*0.17}}, {{0, 0.1, (z)*0.21}}, 0.056},          \
    {                                                                                              \
        "foot" end, (first) + SHIN, {{0, 0.06, (z)*0.21}}, {{0.15, 0.045, (z)*0.22}}, 0.048        \
    }

static const bone BONES[] = {{"hips", -1, {{0, 0.98, 0}}, {{0, 1.1, 0}}, 0.135},
                             {"chest", HIPS, {{0, 1.16, 0}}, {{0, 1.34, 0}}, 0.14},
                             {"head", CHEST, {{0.01, 1.57, 0}}, {{0.015, 1.65, 0}}, 0.1},
                             SIDE(".L", LEFT, -1),
                             SIDE(".R", LEFT + SIDE_BONES, 1)};

static double distance_to(fem_vec3 point)
{
    double sum = 0;
    for (size_t b = 0; b < FEM_COUNT(BONES); b++)
        sum += exp(-bone_distance(&BONES[b], point) / BLEND);
    return fem_max(-BLEND * log(sum), -point.y);
}

static fem_containment classify(const void *context, fem_vec3 centre, double radius)
{
    (void)context;
    double distance = distance_to(centre);
    return fabs(distance) < radius ? FEM_MIXED : distance < 0 ? FEM_ALL_IN : FEM_ALL_OUT;
}

static fem_vec3 crossing(const void *context, fem_vec3 in, fem_vec3 out)
{
    (void)context;
    double depth = -distance_to(in), height = distance_to(out);
    return fem_add_scaled(in, fem_clamp(depth / (depth + height), 0.02, 0.98), fem_sub(out, in));
}

static face_corner corner_at(fem_vec3 point)
{
    fem_vec3 slope;
    point.y = point.y < 1e-3 ? 0 : point.y;
    for (int i = 0; i < 3; i++) {
        fem_vec3 step = fem_scale(fem_mat_identity().row[i], 1e-3);
        slope.at[i] = distance_to(fem_add(point, step)) - distance_to(fem_sub(point, step));
    }
    return (face_corner){point, fem_unit(slope), point.z / 2 + 0.5, point.y / 2};
}

void make_figure(faces *out, const dimensions *d)
{
    double count = (double)d->triangles, edge = sqrt(AREA / (0.433 * count));
    fem_triangles mesh = fem_contour(&(fem_implicit_surface){classify, crossing, NULL},
                                     (fem_aabb){{{-0.2, -0.03, -0.6}}, {{0.25, 1.8, 0.6}}},
                                     fem_min(COARSEST_STEP, edge / 2));
    fem_simplify(&mesh, (fem_simplify_options){.tolerance = edge * edge / 3,
                                               .longest = 1.6 * edge,
                                               .budget = d->triangles,
                                               .max_tolerance = HUGE_VAL,
                                               .avoid_slivers = true});
    for (size_t t = 0; t < mesh.triangle_count; t++) {
        face f = {.count = 3, .material = "figure-d8c3a5"};
        for (int c = 0; c < 3; c++)
            f.corners[c] = corner_at(fem_triangle_corner(&mesh, t, c));
        FEM_PUSH(*out, f);
    }
    fem_triangles_free(&mesh);
}

/* On the spot. A turn about +z swings a limb forward. */
static double run(bone_pose *bones, double phase)
{
    double angle = 2 * FEM_PI * phase;
    bones[HIPS].shift.y = 0.01 - 0.035 * cos(2 * angle);
    bones[HIPS].turn = fem_vec(0, -0.1 * sin(angle), -0.1);
    bones[CHEST].turn = fem_vec(0, 0.22 * sin(angle), -0.08);
    bones[HEAD].turn = fem_vec(0, -0.12 * sin(angle), 0.12);
    for (int side = 0; side < 2; side++) {
        bone_pose *own = bones + LEFT + (ptrdiff_t)side * SIDE_BONES;
        double stride = angle + FEM_PI * side, inward = side ? 1 : -1;
        own[THIGH].turn = fem_vec(0.06 * inward, 0, 0.33 + 0.6 * sin(stride));
        own[SHIN].turn.z = -0.85 - 0.62 * cos(stride + 0.45);
        own[FOOT].turn.z = 0.2 * sin(stride);
        own[ARM].turn = fem_vec(0.25 * inward, 0, -0.6 * sin(stride));
        own[FOREARM].turn = fem_scale(fem_vec(0, 0.5 * inward, 0.86), 1.1 - 0.25 * sin(stride));
    }
    return 0;
}

static double breathe(bone_pose *bones, double phase)
{
    (void)bones;
    return (1 - cos(2 * FEM_PI * phase)) / 2;
}

static fem_vec3 swell_belly(fem_vec3 point)
{
    fem_vec3 from = fem_sub(point, fem_vec(0.14, 1.1, 0));
    return fem_vec(0.08 * pow(fem_max(1 - fem_dot(from, from) / 0.05, 0), 2), 0, 0);
}

static const clip CLIPS[] = {{"run", 0.7, run}, {"breathe", 2, breathe}};

const rig FIGURE_RIG = {BONES, FEM_COUNT(BONES), CLIPS, FEM_COUNT(CLIPS), swell_belly};
