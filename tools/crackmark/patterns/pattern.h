/* The kinds of pattern. A new one is a file here, a row in pattern.c and an option. */
#ifndef CRACKMARK_PATTERNS_PATTERN_H
#define CRACKMARK_PATTERNS_PATTERN_H

#include "patterns/target.h"

#include "body/cracks.h"
#include "body/region.h"
#include "skin/cut/complex.h"
#include "tool/options.h"

typedef struct pattern_kind pattern_kind;

typedef struct {
    bool given;
    fem_trigger kind;
    double value;
} trigger_spec;

/* One pattern option, with its modifiers. */
typedef struct {
    const pattern_kind *kind;
    const char *text; /* its value; "" for a flag */
    trigger_spec trigger;
    bool is_default; /* the default pattern, not given by the user */

    fem_vec3 point, normal;    /* of a plane; `point` is also a radial centre, or a brick's sides */
    FEM_LIST(fem_vec3) points; /* of --points and --line */
    fem_complex cutter;
    size_t cell_count;

    /* Modifiers. Bit i of `modified` says that modifier i was given. */
    unsigned modified;
    fem_region within;
    fem_vec3 impact, toward;
    double spread, depth;
    size_t max_cells, spokes, rings;
} pattern_spec;

typedef enum {
    HAS_WITHIN = 1,
    HAS_IMPACT = 2,
    HAS_SPREAD = 4,
    HAS_TOWARD = 8,
    HAS_DEPTH = 16,
    HAS_MAX_CELLS = 32,
    HAS_SPOKES = 64,
    HAS_RINGS = 128,
} modifier_bit;

enum { MAX_SITES = 4096 }; /* of one Voronoi pattern */

/* The geometry of one crack. Starts as {0}. */
typedef struct {
    /* They partition all space within the target's `reach`. A wall whose source is FEM_NONE only
     * closes a region, and does not break. */
    fem_complex walls;

    /* Optional: whether the crack includes this point of its walls. `extent` is one allocation. */
    bool (*reaches)(const void *extent, fem_vec3 point);
    void *extent;
} crack_surface;

typedef FEM_LIST(fem_region) region_list;

typedef struct {
    const pattern_spec *spec;
    const mark_target *target;
    const region_list *unbreakable;
    uint64_t seed;
    FEM_LIST(crack_surface) surfaces; /* the result: one, or one for each part of a cutter */
} pattern_job;

struct pattern_kind {
    const char *name;
    unsigned modifiers;                                      /* those it takes, besides --within */
    double roughness;                                        /* its default */
    fem_status (*parse)(pattern_spec *spec, fem_error *err); /* reads spec->text; may be NULL */
    void (*generate)(pattern_job *job);
    /* Or NULL: fails if the pattern does not suit this body. */
    fem_status (*check)(const pattern_spec *spec, const mark_target *target, fem_error *err);
};

/* Reads the model that a cutter names. `assets` may be NULL. */
fem_status cutter_load(pattern_spec *spec, const char *assets, fem_error *err);

extern const pattern_kind PLANE_PATTERN, POINTS_PATTERN, LINE_PATTERN, VORONOI_PATTERN,
    ANYWHERE_PATTERN, RADIAL_PATTERN, CUTTER_PATTERN, BRICKS_PATTERN, PARTS_PATTERN;

const pattern_kind *pattern_kind_named(const char *name);

/* Generates the surfaces of a pattern whose first crack will be number `crack`. */
pattern_job pattern_generate(const pattern_spec *spec, const mark_target *target,
                             const region_list *unbreakable, uint64_t seed, size_t crack);
void pattern_job_free(pattern_job *job);

/* What the patterns share. */

#define WALL_ASYMMETRY 1.0731 /* keeps midpoints off the body's centre */

/* Adds an empty surface to the job. */
crack_surface *add_crack_surface(pattern_job *job);

/* Scales to unit length; the zero vector is a usage error. */
fem_status make_direction(fem_vec3 *vector, fem_error *err);

/* Two triangles on the corners, which run counter-clockwise seen from `front`. */
void add_wall_quad(fem_complex *walls, const uint32_t corners[4], uint32_t behind, uint32_t front);

/* Adds the ends of a segment through `point` along the unit `axis`, long enough to span the target.
 * Returns the index of the first. */
uint32_t add_wall_edge(fem_complex *walls, const mark_target *target, fem_vec3 point,
                       fem_vec3 axis);

/* A wall between two such segments. Left and right are as seen from the tip of their axis. */
void add_wall_between(fem_complex *walls, uint32_t from, uint32_t to, uint32_t left,
                      uint32_t right);

/* v - (v . a) a, for the unit axis a. */
static inline fem_vec3 reject(fem_vec3 vector, fem_vec3 axis)
{
    return fem_add_scaled(vector, -fem_dot(vector, axis), axis);
}

typedef FEM_LIST(fem_vec3) site_list;

/* At most `wanted` well-spaced sites, in general position, in the breakable material. There is at
 * most one for every `min_tets` tets, but at least two if there is any such material. */
site_list sample_sites(const pattern_job *job, size_t wanted, double min_tets);

#endif
