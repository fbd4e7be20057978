/* Radial and concentric cracks, as in glass. A spoke has a vertex at each level. Level 0 bounds the
 * central piece. Each further ring has two levels, and a chord ends on either at random. The last
 * level lies beyond the body. */
#include "base/random.h"
#include "patterns/pattern.h"

enum { DEFAULT_SPOKES = 12, DEFAULT_RINGS = 4 };
static const double NARROWEST = 1.5;                    /* least width of a piece [mesh spacings] */
static const double FIRST_RING = 0.07, LAST_RING = 0.6; /* radius / body's */
static const double CHORD_CHANCE = 0.75;
static const double SPOKE_SCATTER = 0.25, SPOKE_WOBBLE = 0.07; /* of the angle between spokes */

typedef struct {
    size_t spokes, rings, levels;
    fem_vec3 centre, axis;
    double first_radius, ratio; /* ring k lies near first_radius * ratio^k */
    uint32_t *edges;            /* [spokes][levels] */
    uint32_t (*sides)[2];       /* regions left and right of the spoke, outward from each vertex */
    fem_random random;
} radial_layout;

static void space_rings(radial_layout *layout, const mark_target *target)
{
    double farthest = 0, gap = NARROWEST * target->spacing;
    for (size_t t = 0; t < target->count; t++)
        farthest =
            fem_max(farthest,
                    fem_length(reject(fem_sub(target->centres[t], layout->centre), layout->axis)));
    layout->first_radius = fem_clamp(gap * (double)layout->spokes / (2 * FEM_PI),
                                     FIRST_RING * farthest, LAST_RING * farthest / 2);
    double span = LAST_RING * farthest / layout->first_radius;
    while (layout->rings > 2 &&
           layout->first_radius * (pow(span, 1 / (double)(layout->rings - 1)) - 1) < gap)
        layout->rings--;
    layout->ratio = layout->rings > 1 ? fem_min(pow(span, 1 / (double)(layout->rings - 1)), 4) : 1;
    layout->levels = 2 * layout->rings;
}

static void place_spoke(radial_layout *layout, fem_complex *walls, const mark_target *target,
                        size_t spoke, double start)
{
    fem_vec3 right = fem_perpendicular(layout->axis), up = fem_cross(layout->axis, right);
    double turns =
        start + (double)spoke + SPOKE_SCATTER * fem_random_between(&layout->random, -1, 1);
    for (size_t level = 0; level < layout->levels; level++) {
        size_t ring = (level + 1) / 2;
        double stagger = fem_random_between(&layout->random, 0.04, 0.3) * (level % 2 ? -1 : 1);
        double radius = layout->first_radius * pow(layout->ratio, (double)ring + stagger);
        double wobble = SPOKE_WOBBLE * fem_random_between(&layout->random, -1, 1);
        double angle = 2 * FEM_PI * (turns + (level % 2 ? wobble : 0)) / (double)layout->spokes;
        if (level + 1 == layout->levels)
            radius = 2 * target->reach;
        fem_vec3 way = fem_add_scaled(fem_scale(right, cos(angle)), sin(angle), up);
        layout->edges[spoke * layout->levels + level] =
            add_wall_edge(walls, target, fem_add_scaled(layout->centre, radius, way), layout->axis);
    }
}

/* Adds the chords between a spoke and the next, and labels the pieces between them. */
static void fill_sector(radial_layout *layout, fem_complex *walls, size_t spoke,
                        uint32_t *last_label)
{
    size_t own = spoke * layout->levels, next = (spoke + 1) % layout->spokes * layout->levels;
    uint32_t inside = 0;
    for (size_t ring = 0; ring < layout->rings; ring++) {
        if (ring > 0 && fem_random_between(&layout->random, 0, 1) > CHORD_CHANCE)
            continue;
        uint64_t bits = ring > 0 ? fem_random_bits(&layout->random) : 0;
        size_t from = 2 * ring - (bits & 1), to = 2 * ring - (bits >> 1 & 1);
        uint32_t outside = ++*last_label;
        add_wall_between(walls, layout->edges[own + from], layout->edges[next + to], inside,
                         outside);
        for (; from < layout->levels; from++)
            layout->sides[own + from][0] = outside;
        for (; to < layout->levels; to++)
            layout->sides[next + to][1] = outside;
        inside = outside;
    }
}

static void generate(pattern_job *job)
{
    const pattern_spec *spec = job->spec;
    const mark_target *target = job->target;
    radial_layout layout = {.spokes = spec->modified & HAS_SPOKES ? spec->spokes : DEFAULT_SPOKES,
                            .rings = spec->modified & HAS_RINGS ? spec->rings : DEFAULT_RINGS,
                            .centre = spec->point,
                            .axis =
                                spec->modified & HAS_TOWARD ? spec->toward : target->axes.row[2],
                            .random = {job->seed}};
    if (!(fem_distance(layout.centre, fem_aabb_centre(target->box)) < target->size))
        return;
    space_rings(&layout, target);
    fem_complex *walls = &add_crack_surface(job)->walls;
    size_t count = layout.spokes * layout.levels;
    double start = fem_random_between(&layout.random, 0, 1);
    uint32_t last_label = 0;
    layout.edges = FEM_NEW(uint32_t, count);
    layout.sides = fem_alloc(count, sizeof *layout.sides);
    for (size_t spoke = 0; spoke < layout.spokes; spoke++)
        place_spoke(&layout, walls, target, spoke, start);
    for (size_t spoke = 0; spoke < layout.spokes; spoke++)
        fill_sector(&layout, walls, spoke, &last_label);
    for (size_t i = 0; i + 1 < count; i++)
        if ((i + 1) % layout.levels != 0)
            add_wall_between(walls, layout.edges[i], layout.edges[i + 1], layout.sides[i][0],
                             layout.sides[i][1]);
    free(layout.edges);
    free(layout.sides);
}

static fem_status parse(pattern_spec *spec, fem_error *err)
{
    return fem_option_vector(&(fem_option){.value = "X,Y,Z", .target = &spec->point}, spec->text,
                             err);
}

const pattern_kind RADIAL_PATTERN = {"radial", HAS_TOWARD | HAS_SPOKES | HAS_RINGS, 0.1, parse,
                                     .generate = generate};
