/* What the command line asks for. */
#ifndef CRACKMARK_REQUEST_H
#define CRACKMARK_REQUEST_H

#include "body/region.h"
#include "body/tears.h"
#include "skin/cut/complex.h"
#include "tool/options.h"

typedef struct fem_pattern_kind fem_pattern_kind;

typedef struct {
    bool given;
    fem_trigger kind;
    double value;
} fem_cue;

/* One pattern option, with the options that modify it. */
typedef struct {
    const fem_pattern_kind *kind;
    const char *text; /* its value; "" for a flag */
    fem_cue cue;
    bool unasked; /* it is the default */

    fem_vec3 point, normal;    /* of a plane; `point` is also the centre of a radial pattern */
    FEM_LIST(fem_vec3) points; /* of --points and --line */
    fem_complex cutter;
    size_t cell_count;

    /* Modifiers. Bit i of `modified` says that modifier i was given. */
    unsigned modified;
    fem_region within;
    fem_vec3 impact, toward;
    double spread, depth;
    size_t most_cells, spokes, rings;
} fem_wish;

typedef enum {
    FEM_WITHIN = 1,
    FEM_IMPACT = 2,
    FEM_SPREAD = 4,
    FEM_TOWARD = 8,
    FEM_DEPTH = 16,
    FEM_MOST_CELLS = 32,
    FEM_SPOKES = 64,
    FEM_RINGS = 128,
} fem_modifier;

enum { FEM_MOST_SITES = 4096 }; /* of one Voronoi pattern */

/* How shells tear. */
typedef struct {
    fem_tear_style style;
    double spacing, ductility;
    size_t splits;
    bool has_style, has_splits, has_ductility, jagged;
} fem_manner;

static inline bool fem_manner_is_given(const fem_manner *manner)
{
    return manner->has_style || manner->has_splits || manner->has_ductility || manner->jagged ||
           manner->spacing > 0;
}

/* Starts as {0}. */
typedef struct {
    FEM_LIST(fem_wish) wishes;
    FEM_LIST(fem_region) unbreakable;
    const char *body_name, *assets;
    size_t seed;
    double roughness;
    bool has_roughness;
    fem_manner manner;

    /* While parsing. */
    fem_wish early;  /* modifiers that came before any pattern */
    fem_cue leading; /* the last trigger, if triggers come before their patterns */
    bool leading_unused;
} fem_request;

/* The table of options that fills the request; free() it. */
fem_option *fem_request_options(fem_request *request);

/* Checks that the options fit together. Without a pattern, adds the default one if `need_pattern`.
 */
fem_status fem_request_finish(fem_request *request, bool need_pattern, fem_error *err);

/* Reads the models that the options name, once --assets is known. */
fem_status fem_request_load(fem_request *request, fem_error *err);
void fem_request_free(fem_request *request);

#endif
