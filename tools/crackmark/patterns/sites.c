/* Best-candidate sampling (Mitchell, 1991) spaces the sites, and a few steps of Lloyd's method draw
 * them in from the surface. More steps would give a honeycomb, which no real break looks like. */
#include "patterns/sites.h"

#include "base/random.h"
#include "body/shell.h"

enum { CANDIDATES = 4, LLOYD_STEPS = 1, SAMPLES_PER_SITE = 24, LEAST_SAMPLES = 4000 };
static const double DEFAULT_SPREAD = 0.1; /* of the body's diagonal */
static const double NARROWEST = 1.7;      /* cell at an impact, in spacings of the mesh */
static const double JITTER = 0.2;         /* in spacings: keeps five sites off one sphere */

typedef struct {
    const fem_stock *stock;
    fem_indices tets; /* those that may break */
    double *widths;   /* of a cell at each, up to a common factor */
    double *chances;  /* running sum */
    fem_random random;
} ground;

static bool may_break(const fem_drafting *job, fem_vec3 point)
{
    for (size_t i = 0; i < job->request->unbreakable.count; i++)
        if (fem_region_contains(&job->request->unbreakable.items[i], point, job->stock->size))
            return false;
    return fem_region_contains(&job->wish->within, point, job->stock->size);
}

/* With cells of width max(least, scale * widths), sums the number that each tet holds. */
static double count_cells(ground *land, double least, double scale)
{
    const fem_mesh *mesh = &land->stock->mesh;
    double sum = 0;
    for (size_t i = 0; i < land->tets.count; i++) {
        uint32_t tet = land->tets.items[i];
        double width = fem_max(least, scale * land->widths[i]);
        sum += mesh->face_count
                   ? fem_length(fem_face_area(mesh->nodes, mesh->faces[tet])) / (width * width)
                   : fem_mesh_element_volume(mesh, tet) / (width * width * width);
        land->chances[i] = sum;
    }
    return sum;
}

/* Cells widen steadily with distance from the impact, but are never too narrow for the mesh. */
static void crowd(ground *land, const fem_wish *wish, size_t wanted)
{
    const fem_stock *stock = land->stock;
    double spread = wish->modified & FEM_SPREAD ? wish->spread : DEFAULT_SPREAD * stock->size;
    double least = NARROWEST * stock->spacing, low = 1e-6 * least, high = stock->size;
    spread = fem_max(spread, 1e-3 * least);
    for (size_t i = 0; i < land->tets.count; i++) {
        double distance = fem_distance(stock->centres[land->tets.items[i]], wish->impact);
        land->widths[i] = 1 + fem_min(distance, 100 * stock->size) / spread;
    }
    while (high > 1.05 * low) {
        double middle = sqrt(low * high);
        *(count_cells(land, least, middle) > (double)wanted ? &low : &high) = middle;
    }
    for (size_t i = 0; i < land->tets.count; i++)
        land->widths[i] = fem_max(least, high * land->widths[i]);
}

static size_t pick_tet(ground *land)
{
    size_t low = 0, high = land->tets.count - 1;
    double chance = fem_random_between(&land->random, 0, land->chances[high]);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (land->chances[middle] < chance)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static fem_vec3 jittered(ground *land, fem_vec3 point)
{
    fem_vec3 size = fem_aabb_size(land->stock->box);
    for (int i = 0; i < 3; i++)
        point.at[i] += JITTER * fem_min(land->stock->spacing, size.at[i]) *
                       fem_random_between(&land->random, -1, 1);
    return point;
}

static size_t nearest_site(const fem_sites *sites, fem_vec3 point, double *square)
{
    size_t nearest = 0;
    *square = HUGE_VAL;
    for (size_t s = 0; s < sites->count; s++) {
        fem_vec3 gap = fem_sub(sites->items[s], point);
        if (fem_dot(gap, gap) < *square) {
            *square = fem_dot(gap, gap);
            nearest = s;
        }
    }
    return nearest;
}

static void add_site(fem_sites *sites, ground *land)
{
    fem_vec3 best = fem_vec(0, 0, 0);
    double most_room = -1;
    for (int k = 0; k < CANDIDATES; k++) {
        size_t i = pick_tet(land);
        fem_vec3 point = jittered(land, land->stock->centres[land->tets.items[i]]);
        double square = 0;
        nearest_site(sites, point, &square);
        if (sqrt(square) / land->widths[i] > most_room) {
            most_room = sqrt(square) / land->widths[i];
            best = point;
        }
    }
    FEM_PUSH(*sites, best);
}

static void relax(fem_sites *sites, ground *land)
{
    fem_vec3 *pulls = FEM_NEW(fem_vec3, sites->count);
    double *counts = FEM_NEW(double, sites->count), square = 0;
    for (size_t k = 0; k < FEM_MAX(LEAST_SAMPLES, SAMPLES_PER_SITE * sites->count); k++) {
        fem_vec3 point = land->stock->centres[land->tets.items[pick_tet(land)]];
        size_t s = nearest_site(sites, point, &square);
        pulls[s] = fem_add(pulls[s], fem_sub(point, sites->items[s]));
        counts[s]++;
    }
    for (size_t s = 0; s < sites->count; s++)
        sites->items[s] =
            jittered(land, fem_add_scaled(sites->items[s], 1 / (counts[s] + 1), pulls[s]));
    free(counts);
    free(pulls);
}

fem_sites fem_sites_scatter(const fem_drafting *job, size_t wanted, double least_tets)
{
    const fem_stock *stock = job->stock;
    fem_sites sites = {0};
    ground land = {.stock = stock, .random = {job->seed}};
    for (uint32_t t = 0; t < stock->count; t++)
        if (may_break(job, stock->centres[t]))
            FEM_PUSH(land.tets, t);
    if (land.tets.count == 0)
        return sites;
    size_t part_count = 0; /* a separate part with only one site would not crack */
    free(fem_mesh_pieces(&stock->mesh, &part_count));
    wanted = FEM_MAX(wanted, FEM_MIN(2 * part_count, FEM_MOST_SITES));
    wanted = FEM_MIN(wanted, (size_t)fem_max(2, (double)land.tets.count / least_tets));
    land.widths = FEM_NEW(double, land.tets.count);
    land.chances = FEM_NEW(double, land.tets.count);
    for (size_t i = 0; i < land.tets.count; i++)
        land.widths[i] = stock->spacing;
    if (job->wish->modified & FEM_IMPACT)
        crowd(&land, job->wish, wanted);
    count_cells(&land, 0, 1);
    do
        add_site(&sites, &land);
    while (sites.count < wanted);
    for (int step = 0; step < LLOYD_STEPS; step++)
        relax(&sites, &land);
    free(land.widths);
    free(land.chances);
    free(land.tets.items);
    return sites;
}
