/* What the command line asks for. */
#ifndef CRACKMARK_REQUEST_H
#define CRACKMARK_REQUEST_H

#include "patterns/pattern.h"
#include "strength.h"

#include "body/tears.h"
#include "skin/cut/complex.h"

/* How shells tear. */
typedef struct {
    fem_tear_style style;
    double spacing, ductility;
    size_t splits;
    bool has_style, has_splits, has_ductility, jagged;
} tear_options;

static inline bool has_tear_options(const tear_options *tearing)
{
    return tearing->has_style || tearing->has_splits || tearing->has_ductility || tearing->jagged ||
           tearing->spacing > 0;
}

/* Starts as {0}. */
typedef struct {
    FEM_LIST(pattern_spec) specs;
    region_list unbreakable;
    const char *body_name, *assets;
    size_t seed;
    double roughness;
    bool has_roughness;
    tear_options tearing;
    strength_options strength;

    /* While parsing. */
    pattern_spec early;   /* modifiers that came before any pattern */
    trigger_spec leading; /* the last trigger, if triggers come before their patterns */
    bool leading_unused;
} mark_request;

/* The table of options that fills the request; free() it. */
fem_option *mark_request_options(mark_request *request);

/* Checks that the options fit together. Adds a default pattern if `need_pattern`. */
fem_status mark_request_finish(mark_request *request, bool need_pattern, fem_error *err);

/* Binds the regions to the body, and fails if one of the patterns does not suit it. */
fem_status mark_request_check(const mark_request *request, const fem_body *body,
                              const mark_target *target, fem_error *err);

/* Reads the models that the options name, once --assets is known. */
fem_status mark_request_load(mark_request *request, fem_error *err);
void mark_request_free(mark_request *request);

#endif
