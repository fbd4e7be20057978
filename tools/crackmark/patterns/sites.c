/* Best-candidate sampling (Mitchell, 1991) spaces the sites, and one Lloyd step draws them in from
 * the surface. More steps would make the cells too regular. */
#include "patterns/pattern.h"

#include "base/random.h"
#include "body/shell.h"

enum { CANDIDATES = 4, LLOYD_STEPS = 1, SAMPLES_PER_SITE = 24, MIN_SAMPLES = 4000 };
static const double DEFAULT_SPREAD = 0.1; /* of the body's diagonal */
static const double NARROWEST = 1.7;      /* least cell width [mesh spacings] */
static const double JITTER = 0.2;         /* [mesh spacings]; keeps five sites off one sphere */

typedef struct {
    const mark_target *target;
    fem_indices tets;   /* those that may break */
    double *widths;     /* wanted cell width at each, up to a factor */
    double *cumulative; /* cumulative distribution over the tets */
    fem_random random;
} sampler;

static bool may_break(const pattern_job *job, fem_vec3 point)
{
    for (size_t i = 0; i < job->unbreakable->count; i++)
        if (fem_region_contains(&job->unbreakable->items[i], point, job->target->size))
            return false;
    return fem_region_contains(&job->spec->within, point, job->target->size);
}

/* Returns the number of cells, sum V / w^3 (sum A / w^2 on a shell), for the widths w = max(least,
 * scale * widths), and stores the partial sums. */
static double count_cells(sampler *domain, double least, double scale)
{
    const fem_mesh *mesh = &domain->target->mesh;
    double sum = 0;
    for (size_t i = 0; i < domain->tets.count; i++) {
        uint32_t tet = domain->tets.items[i];
        double width = fem_max(least, scale * domain->widths[i]);
        sum += mesh->face_count
                   ? fem_length(fem_face_area(mesh->nodes, mesh->faces[tet])) / (width * width)
                   : fem_mesh_element_volume(mesh, tet) / (width * width * width);
        domain->cumulative[i] = sum;
    }
    return sum;
}

/* Sets w = max(least, s (1 + distance from the impact / spread)), with s found by bisection to give
 * `wanted` cells. */
static void grade_widths(sampler *domain, const pattern_spec *spec, size_t wanted)
{
    const mark_target *target = domain->target;
    double spread = spec->modified & HAS_SPREAD ? spec->spread : DEFAULT_SPREAD * target->size;
    double least = NARROWEST * target->spacing, low = 1e-6 * least, high = target->size;
    spread = fem_max(spread, 1e-3 * least);
    for (size_t i = 0; i < domain->tets.count; i++) {
        double distance = fem_distance(target->centres[domain->tets.items[i]], spec->impact);
        domain->widths[i] = 1 + fem_min(distance, 100 * target->size) / spread;
    }
    while (high > 1.05 * low) {
        double middle = sqrt(low * high);
        *(count_cells(domain, least, middle) > (double)wanted ? &low : &high) = middle;
    }
    for (size_t i = 0; i < domain->tets.count; i++)
        domain->widths[i] = fem_max(least, high * domain->widths[i]);
}

static size_t pick_tet(sampler *domain)
{
    size_t low = 0, high = domain->tets.count - 1;
    double chance = fem_random_between(&domain->random, 0, domain->cumulative[high]);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (domain->cumulative[middle] < chance)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static fem_vec3 jittered(sampler *domain, fem_vec3 point)
{
    fem_vec3 size = fem_aabb_size(domain->target->box);
    for (int i = 0; i < 3; i++)
        point.at[i] += JITTER * fem_min(domain->target->spacing, size.at[i]) *
                       fem_random_between(&domain->random, -1, 1);
    return point;
}

static size_t nearest_site(const site_list *sites, const wood_grain *grain, fem_vec3 point,
                           double *square)
{
    size_t nearest = 0;
    *square = HUGE_VAL;
    for (size_t s = 0; s < sites->count; s++) {
        fem_vec3 gap = scale_along(grain, 1 / grain->ratio, fem_sub(sites->items[s], point));
        if (fem_dot(gap, gap) < *square) {
            *square = fem_dot(gap, gap);
            nearest = s;
        }
    }
    return nearest;
}

static void add_site(site_list *sites, sampler *domain)
{
    fem_vec3 best = fem_vec(0, 0, 0);
    double best_clearance = -1;
    for (int k = 0; k < CANDIDATES; k++) {
        size_t i = pick_tet(domain);
        fem_vec3 point = jittered(domain, domain->target->centres[domain->tets.items[i]]);
        double square = 0;
        nearest_site(sites, &domain->target->grain, point, &square);
        if (sqrt(square) / domain->widths[i] > best_clearance) {
            best_clearance = sqrt(square) / domain->widths[i];
            best = point;
        }
    }
    FEM_PUSH(*sites, best);
}

static void relax(site_list *sites, sampler *domain)
{
    fem_vec3 *offsets = FEM_NEW(fem_vec3, sites->count);
    double *counts = FEM_NEW(double, sites->count), square = 0;
    for (size_t k = 0; k < FEM_MAX(MIN_SAMPLES, SAMPLES_PER_SITE * sites->count); k++) {
        fem_vec3 point = domain->target->centres[domain->tets.items[pick_tet(domain)]];
        size_t s = nearest_site(sites, &domain->target->grain, point, &square);
        offsets[s] = fem_add(offsets[s], fem_sub(point, sites->items[s]));
        counts[s]++;
    }
    for (size_t s = 0; s < sites->count; s++)
        sites->items[s] =
            jittered(domain, fem_add_scaled(sites->items[s], 1 / (counts[s] + 1), offsets[s]));
    free(counts);
    free(offsets);
}

site_list sample_sites(const pattern_job *job, size_t wanted, double min_tets)
{
    const mark_target *target = job->target;
    site_list sites = {0};
    sampler domain = {.target = target, .random = {job->seed}};
    for (uint32_t t = 0; t < target->count; t++)
        if (may_break(job, target->centres[t]))
            FEM_PUSH(domain.tets, t);
    if (domain.tets.count == 0)
        return sites;
    size_t part_count = 0; /* a separate part with only one site would not crack */
    free(fem_mesh_pieces(&target->mesh, &part_count));
    wanted = FEM_MAX(wanted, FEM_MIN(2 * part_count, MAX_SITES));
    wanted = FEM_MIN(wanted, (size_t)fem_max(2, target_tet_worth(target) *
                                                    (double)domain.tets.count / min_tets));
    domain.widths = FEM_NEW(double, domain.tets.count);
    domain.cumulative = FEM_NEW(double, domain.tets.count);
    for (size_t i = 0; i < domain.tets.count; i++)
        domain.widths[i] = target->spacing;
    if (job->spec->modified & HAS_IMPACT)
        grade_widths(&domain, job->spec, wanted);
    count_cells(&domain, 0, 1);
    do
        add_site(&sites, &domain);
    while (sites.count < wanted);
    for (int step = 0; step < LLOYD_STEPS; step++)
        relax(&sites, &domain);
    free(domain.widths);
    free(domain.cumulative);
    free(domain.tets.items);
    return sites;
}
