/* Crack points in any order. Points in a row, or along one side of the body, are a line. Others
 * outline the crack itself, which is then a height field over the plane that fits them best. */
#include "table/points.h"
#include "base/sets.h"
#include "patterns/line.h"

static const double IN_A_ROW = 0.15; /* spacings of the mesh, root mean square */
static const double ONE_SIDE = 0.7;  /* length of the mean unit normal: an arc of 160 degrees */
static const double FLAT = 1e-3;     /* spacings, root mean square */
enum { MOST_POINTS = 20000, MOST_KNOTS = 48, DIRECTIONS = 32 };

/* The crack covers the convex outline of its points, and a margin. */
typedef struct {
    fem_vec3 normals[DIRECTIONS];
    double limits[DIRECTIONS];
} outline;

typedef struct {
    const fem_vec3 *points;
    size_t count;
    fem_vec3 mean, deviations;
    fem_mat3 axes;
} cloud;

static fem_status parse(fem_wish *wish, fem_error *err)
{
    fem_coordinates xyz = {0};
    fem_status status = fem_coordinates_read(&xyz, wish->text, "xyz", HUGE_VAL, err);
    for (size_t i = 0; i + 3 <= xyz.count; i += 3)
        FEM_PUSH(wish->points, fem_vec(xyz.items[i], xyz.items[i + 1], xyz.items[i + 2]));
    free(xyz.items);
    if (status == FEM_OK && (wish->points.count == 0 || wish->points.count > MOST_POINTS))
        return fem_fail(err, FEM_BAD_INPUT, "it lists %zu points: give 1 to %d, as x y z a line",
                        wish->points.count, MOST_POINTS);
    return status;
}

static void draw_in_order(fem_drafting *job, const cloud *given)
{
    uint64_t *keys = FEM_NEW(uint64_t, given->count);
    fem_vec3 *sorted = FEM_NEW(fem_vec3, given->count);
    for (size_t i = 0; i < given->count; i++) {
        double along = fem_dot(fem_sub(given->points[i], given->mean), given->axes.row[0]);
        keys[i] = (uint64_t)(0x1p50 + 0x1p40 * along / job->stock->size);
    }
    uint32_t *order = fem_order_by_key(keys, given->count);
    for (size_t i = 0; i < given->count; i++)
        sorted[i] = given->points[order[i]];
    fem_line_draw(job, sorted, given->count);
    free(order);
    free(sorted);
    free(keys);
}

static bool reaches(const void *extent, fem_vec3 point)
{
    const outline *shape = extent;
    for (int i = 0; i < DIRECTIONS; i++)
        if (fem_dot(shape->normals[i], point) > shape->limits[i])
            return false;
    return true;
}

static outline *outline_of(const cloud *given, double margin)
{
    outline *shape = FEM_NEW(outline, 1);
    for (int i = 0; i < DIRECTIONS; i++) {
        double angle = 2 * FEM_PI * i / DIRECTIONS;
        shape->normals[i] =
            fem_mat_apply_transposed(given->axes, fem_vec(cos(angle), sin(angle), 0));
        shape->limits[i] = -HUGE_VAL;
        for (size_t p = 0; p < given->count; p++)
            shape->limits[i] =
                fem_max(shape->limits[i], fem_dot(shape->normals[i], given->points[p]) + margin);
    }
    return shape;
}

/* Shepard's interpolation, with weights of 1 / distance^4. */
static fem_vec3 surface_at(const cloud *given, double u, double v, double spacing)
{
    double sum = 0, height = 0;
    for (size_t p = 0; p < given->count; p++) {
        fem_vec3 local = fem_mat_apply(given->axes, fem_sub(given->points[p], given->mean));
        double du = (local.x - u) / spacing, dv = (local.y - v) / spacing;
        double square = du * du + dv * dv + FLAT;
        sum += 1 / (square * square);
        height += local.z / (square * square);
    }
    return fem_add(given->mean, fem_mat_apply_transposed(given->axes, fem_vec(u, v, height / sum)));
}

/* Knots about a spacing apart across the points, and one far out at each end. */
static size_t place_knots(double *knots, const cloud *given, int axis, const fem_stock *stock)
{
    double low = 0, high = 0;
    for (size_t p = 0; p < given->count; p++) {
        double along = fem_dot(fem_sub(given->points[p], given->mean), given->axes.row[axis]);
        low = fem_min(low, along);
        high = fem_max(high, along);
    }
    size_t inner = (size_t)fem_clamp(ceil((high - low) / stock->spacing) + 1, 2, MOST_KNOTS);
    if (given->deviations.z < FLAT * stock->spacing)
        inner = 0;
    double far = stock->reach + fem_distance(given->mean, fem_aabb_centre(stock->box));
    knots[0] = low - far;
    for (size_t i = 0; i < inner; i++)
        knots[i + 1] = low + (high - low) * (double)i / (double)(inner - 1);
    knots[inner + 1] = high + far;
    return inner + 2;
}

static void draw_sheet(fem_drafting *job, const cloud *given)
{
    const fem_stock *stock = job->stock;
    double us[MOST_KNOTS + 2], vs[MOST_KNOTS + 2];
    uint32_t columns = (uint32_t)place_knots(us, given, 0, stock);
    uint32_t rows = (uint32_t)place_knots(vs, given, 1, stock);
    fem_draft *draft = fem_draft_add(job);
    for (uint32_t i = 0; i < rows * columns; i++) {
        fem_complex_add_point(&draft->walls,
                              surface_at(given, us[i % columns], vs[i / columns], stock->spacing));
        if (i % columns > 0 && i / columns > 0)
            fem_walls_add_quad(&draft->walls, (uint32_t[]){i - columns - 1, i - columns, i, i - 1},
                               0, 1);
    }
    /* Each point stands for its share of the crack, so the margin is about half their spacing. */
    double share = 2 * sqrt(given->deviations.x * given->deviations.y / (double)given->count);
    draft->reaches = reaches;
    draft->extent = outline_of(
        given, job->wish->modified & FEM_DEPTH ? job->wish->depth : fem_max(share, stock->spacing));
}

static void draw(fem_drafting *job)
{
    const fem_stock *stock = job->stock;
    cloud given = {.points = job->wish->points.items, .count = job->wish->points.count};
    if (!fem_points_near(stock, given.points, given.count))
        return;
    given.mean = fem_principal_axes(&given.axes, &given.deviations, given.points, given.count);
    if ((job->wish->modified & FEM_TOWARD) || given.deviations.y < IN_A_ROW * stock->spacing ||
        fem_length(fem_mean_inward(stock, given.points, given.count)) > ONE_SIDE)
        draw_in_order(job, &given);
    else
        draw_sheet(job, &given);
}

const fem_pattern_kind fem_points_kind = {"points", FEM_TOWARD | FEM_DEPTH, 0.6, parse, draw};
