/* The wall between two sites is their bisector, clipped by the other bisectors and by a box. A
 * corner is keyed by the four sites or box faces that define it, so that walls share corners. */
#include "base/map.h"
#include "base/sets.h"
#include "patterns/pattern.h"
#include "skin/cut/triangulate.h"

#include <string.h>

enum { BOX_FACES = 6, DEFAULT_MAX_CELLS = 400 };
static const double MIN_TETS = 10;      /* per cell; smaller cells would be merged */
static const double ANYWHERE_TETS = 27; /* per cell */

typedef struct {
    fem_vec3 point;
    uint32_t plane; /* the site or box face that bounds the next edge */
} corner;

typedef FEM_LIST(corner) outline;

typedef struct {
    site_list sites; /* relative to `centre`, and shrunk along the grain */
    const wood_grain *grain;
    fem_vec3 centre;
    double reach;
    outline wall, spare;
    fem_map corners;
    fem_loops loop;
} diagram;

/* Sutherland-Hodgman: keeps the part where normal . x <= offset. */
static void clip(diagram *work, fem_vec3 normal, double offset, uint32_t plane)
{
    outline old = work->wall;
    work->wall = work->spare;
    work->wall.count = 0;
    for (size_t i = 0; i < old.count; i++) {
        corner from = old.items[i], to = old.items[(i + 1) % old.count];
        double a = fem_dot(normal, from.point) - offset, b = fem_dot(normal, to.point) - offset;
        if (a <= 0)
            FEM_PUSH(work->wall, from);
        if ((a <= 0) != (b <= 0))
            FEM_PUSH(work->wall, (corner){fem_add_scaled(from.point, a / (a - b),
                                                         fem_sub(to.point, from.point)),
                                          a <= 0 ? plane : from.plane});
    }
    work->spare = old;
}

/* `order` lists the sites by distance from `own`, so most bisectors vanish after a few. */
static void find_wall(diagram *work, uint32_t own, uint32_t other, const uint32_t *order)
{
    const fem_vec3 *sites = work->sites.items;
    fem_vec3 middle = fem_scale(fem_add(sites[own], sites[other]), 0.5);
    fem_vec3 normal = fem_unit(fem_sub(sites[other], sites[own]));
    fem_vec3 right = fem_scale(fem_perpendicular(normal), 4 * work->reach);
    work->wall.count = 0;
    for (int i = 0; i < 4; i++, right = fem_cross(normal, right))
        FEM_PUSH(work->wall, (corner){fem_add(middle, right), 0});
    for (size_t i = 0; i < work->sites.count && work->wall.count > 0; i++) {
        fem_vec3 away = fem_sub(sites[order[i]], sites[own]);
        if (order[i] != own && order[i] != other)
            clip(work, away, fem_dot(away, fem_add(sites[order[i]], sites[own])) / 2, order[i]);
    }
    for (uint32_t face = 0; face < BOX_FACES && work->wall.count > 0; face++) {
        fem_vec3 out = fem_vec(0, 0, 0);
        out.at[face / 2] = face % 2 ? 1 : -1;
        clip(work, out, work->reach, MAX_SITES + face);
    }
}

static uint64_t corner_key(uint32_t planes[4])
{
    uint64_t key = 0;
    for (int i = 0; i < 4; i++) {
        int least = 0;
        for (int k = 1; k < 4; k++)
            least = planes[k] < planes[least] ? k : least;
        key = key << 16 | planes[least];
        planes[least] = FEM_NONE;
    }
    return key;
}

static void add_wall(diagram *work, fem_complex *walls, uint32_t own, uint32_t other)
{
    const outline *wall = &work->wall;
    fem_loops *loop = &work->loop;
    loop->points.count = loop->starts.count = 0;
    for (size_t i = 0; i < wall->count; i++) {
        uint32_t planes[4] = {own, other, wall->items[i].plane,
                              wall->items[(i + wall->count - 1) % wall->count].plane};
        uint32_t *point = fem_map_at(&work->corners, corner_key(planes));
        if (*point == FEM_NONE)
            *point = fem_complex_add_point(
                walls, fem_add(work->centre,
                               scale_along(work->grain, work->grain->ratio, wall->items[i].point)));
        FEM_PUSH(loop->points, *point);
    }
    loop->count = 1;
    FEM_PUSH(loop->starts, 0);
    FEM_PUSH(loop->starts, (uint32_t)wall->count);
    fem_vec3 across = fem_sub(work->sites.items[other], work->sites.items[own]);
    fem_loops_triangulate(walls, loop, scale_along(work->grain, 1 / work->grain->ratio, across),
                          (fem_facet){.sides = {own, other}});
}

static uint32_t *order_by_distance(const site_list *sites, uint32_t own)
{
    uint64_t *keys = FEM_NEW(uint64_t, sites->count);
    for (size_t s = 0; s < sites->count; s++) {
        double distance = fem_distance(sites->items[s], sites->items[own]);
        memcpy(&keys[s], &distance, sizeof distance); /* positive doubles sort as their bits do */
    }
    uint32_t *order = fem_order_by_key(keys, sites->count);
    free(keys);
    return order;
}

static void generate_cells(pattern_job *job, size_t wanted, double min_tets)
{
    diagram work = {.sites = sample_sites(job, wanted, min_tets),
                    .centre = fem_aabb_centre(job->target->box),
                    .reach = job->target->reach,
                    .grain = &job->target->grain};
    fem_complex *walls = &add_crack_surface(job)->walls;
    for (size_t s = 0; s < work.sites.count; s++)
        work.sites.items[s] = scale_along(work.grain, 1 / work.grain->ratio,
                                          fem_sub(work.sites.items[s], work.centre));
    for (uint32_t own = 0; own < work.sites.count; own++) {
        uint32_t *order = order_by_distance(&work.sites, own);
        for (uint32_t other = own + 1; other < work.sites.count; other++) {
            find_wall(&work, own, other, order);
            if (work.wall.count >= 3)
                add_wall(&work, walls, own, other);
        }
        free(order);
    }
    free(work.sites.items);
    free(work.wall.items);
    free(work.spare.items);
    fem_map_free(&work.corners);
    fem_loops_free(&work.loop);
}

static fem_status parse(pattern_spec *spec, fem_error *err)
{
    fem_option count = {.target = &spec->cell_count, .low = 2, .high = MAX_SITES};
    return fem_option_count(&count, spec->text, err);
}

static void generate_voronoi(pattern_job *job)
{
    generate_cells(job, job->spec->cell_count, MIN_TETS);
}

static void generate_anywhere(pattern_job *job)
{
    bool bounded = job->spec->modified & HAS_MAX_CELLS;
    generate_cells(job, bounded ? job->spec->max_cells : DEFAULT_MAX_CELLS, ANYWHERE_TETS);
}

const pattern_kind VORONOI_PATTERN = {"voronoi", HAS_IMPACT | HAS_SPREAD, 0.6, parse,
                                      .generate = generate_voronoi};
const pattern_kind ANYWHERE_PATTERN = {"anywhere", HAS_IMPACT | HAS_SPREAD | HAS_MAX_CELLS, 0.6,
                                       NULL, .generate = generate_anywhere};
