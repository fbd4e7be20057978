/* Glass: cracks that run out from an impact, joined by straight chords that rarely line up.
 *
 * A spoke has a post at each level. Level 0 is the rim of the piece in the middle. Each further
 * ring has two levels, and a chord ends on either. The last level lies beyond the body. */
#include "base/random.h"
#include "patterns/pattern.h"

enum { DEFAULT_SPOKES = 12, DEFAULT_RINGS = 4 };
static const double NARROWEST = 1.5;                    /* piece, in spacings of the mesh */
static const double FIRST_RING = 0.07, LAST_RING = 0.6; /* of the way to the farthest material */
static const double CHORD_CHANCE = 0.75;
static const double SPOKE_SCATTER = 0.25, SPOKE_WOBBLE = 0.07; /* of the angle between spokes */

typedef struct {
    size_t spokes, rings, levels;
    fem_vec3 centre, axis;
    double first_radius, ratio; /* ring k lies near first_radius * ratio^k */
    uint32_t *posts;            /* [spokes][levels] */
    uint32_t (*sides)[2];       /* left and right of the spoke, outward from each post */
    fem_random random;
} web;

static fem_vec3 thinnest_axis(const fem_stock *stock)
{
    fem_mat3 axes;
    fem_vec3 deviations;
    fem_principal_axes(&axes, &deviations, stock->centres, stock->count);
    return axes.row[2];
}

static void space_rings(web *plan, const fem_stock *stock)
{
    double farthest = 0, gap = NARROWEST * stock->spacing;
    for (size_t t = 0; t < stock->count; t++)
        farthest = fem_max(
            farthest, fem_length(fem_across(fem_sub(stock->centres[t], plan->centre), plan->axis)));
    plan->first_radius = fem_clamp(gap * (double)plan->spokes / (2 * FEM_PI), FIRST_RING * farthest,
                                   LAST_RING * farthest / 2);
    double span = LAST_RING * farthest / plan->first_radius;
    while (plan->rings > 2 &&
           plan->first_radius * (pow(span, 1 / (double)(plan->rings - 1)) - 1) < gap)
        plan->rings--;
    plan->ratio = plan->rings > 1 ? fem_min(pow(span, 1 / (double)(plan->rings - 1)), 4) : 1;
    plan->levels = 2 * plan->rings;
}

static void plant_spoke(web *plan, fem_complex *walls, const fem_stock *stock, size_t spoke,
                        double start)
{
    fem_vec3 right = fem_perpendicular(plan->axis), up = fem_cross(plan->axis, right);
    double turns = start + (double)spoke + SPOKE_SCATTER * fem_random_between(&plan->random, -1, 1);
    for (size_t level = 0; level < plan->levels; level++) {
        size_t ring = (level + 1) / 2;
        double stagger = fem_random_between(&plan->random, 0.04, 0.3) * (level % 2 ? -1 : 1);
        double radius = plan->first_radius * pow(plan->ratio, (double)ring + stagger);
        double wobble = SPOKE_WOBBLE * fem_random_between(&plan->random, -1, 1);
        double angle = 2 * FEM_PI * (turns + (level % 2 ? wobble : 0)) / (double)plan->spokes;
        if (level + 1 == plan->levels)
            radius = 2 * stock->reach;
        fem_vec3 way = fem_add_scaled(fem_scale(right, cos(angle)), sin(angle), up);
        plan->posts[spoke * plan->levels + level] =
            fem_walls_add_post(walls, stock, fem_add_scaled(plan->centre, radius, way), plan->axis);
    }
}

/* Adds the chords between a spoke and the next, and labels the pieces between them. */
static void fill_sector(web *plan, fem_complex *walls, size_t spoke, uint32_t *last_label)
{
    size_t own = spoke * plan->levels, next = (spoke + 1) % plan->spokes * plan->levels;
    uint32_t inside = 0;
    for (size_t ring = 0; ring < plan->rings; ring++) {
        if (ring > 0 && fem_random_between(&plan->random, 0, 1) > CHORD_CHANCE)
            continue;
        uint64_t bits = ring > 0 ? fem_random_bits(&plan->random) : 0;
        size_t from = 2 * ring - (bits & 1), to = 2 * ring - (bits >> 1 & 1);
        uint32_t outside = ++*last_label;
        fem_walls_add_fence(walls, plan->posts[own + from], plan->posts[next + to], inside,
                            outside);
        for (; from < plan->levels; from++)
            plan->sides[own + from][0] = outside;
        for (; to < plan->levels; to++)
            plan->sides[next + to][1] = outside;
        inside = outside;
    }
}

static void draw(fem_drafting *job)
{
    const fem_wish *wish = job->wish;
    const fem_stock *stock = job->stock;
    web plan = {.spokes = wish->modified & FEM_SPOKES ? wish->spokes : DEFAULT_SPOKES,
                .rings = wish->modified & FEM_RINGS ? wish->rings : DEFAULT_RINGS,
                .centre = wish->point,
                .axis = wish->modified & FEM_TOWARD ? wish->toward : thinnest_axis(stock),
                .random = {job->seed}};
    if (!(fem_distance(plan.centre, fem_aabb_centre(stock->box)) < stock->size))
        return;
    space_rings(&plan, stock);
    fem_complex *walls = &fem_draft_add(job)->walls;
    size_t count = plan.spokes * plan.levels;
    double start = fem_random_between(&plan.random, 0, 1);
    uint32_t last_label = 0;
    plan.posts = FEM_NEW(uint32_t, count);
    plan.sides = fem_alloc(count, sizeof *plan.sides);
    for (size_t spoke = 0; spoke < plan.spokes; spoke++)
        plant_spoke(&plan, walls, stock, spoke, start);
    for (size_t spoke = 0; spoke < plan.spokes; spoke++)
        fill_sector(&plan, walls, spoke, &last_label);
    for (size_t i = 0; i + 1 < count; i++)
        if ((i + 1) % plan.levels != 0)
            fem_walls_add_fence(walls, plan.posts[i], plan.posts[i + 1], plan.sides[i][0],
                                plan.sides[i][1]);
    free(plan.posts);
    free(plan.sides);
}

static fem_status parse(fem_wish *wish, fem_error *err)
{
    return fem_option_vector(&(fem_option){.value = "X,Y,Z", .target = &wish->point}, wish->text,
                             err);
}

const fem_pattern_kind fem_radial_kind = {"radial", FEM_TOWARD | FEM_SPOKES | FEM_RINGS, 0.1, parse,
                                          draw};
