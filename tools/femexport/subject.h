/* One body as it is exported.
 *
 * Its surface repeats a vertex at every seam of the UVs or normals. The repeats share a *place*,
 * and formats that can keep corners apart from points write only those. The cells of a crack
 * pattern share no place, so each is a closed surface of its own. */
#ifndef FEMEXPORT_SUBJECT_H
#define FEMEXPORT_SUBJECT_H

#include "skin/render_mesh.h"

typedef struct {
    /* Set by the caller. */
    const fem_body_state *state;
    size_t number;   /* in the scene */
    fem_vec3 origin; /* is taken from every position */

    /* The same for the whole recording. */
    fem_surface surface;
    bool rigid; /* it moves as a whole, by its actor's one pose */
    size_t place_count;
    uint32_t *vertex_places;
    uint32_t *place_vertices; /* one vertex at each place */
    fem_vec3 *rest;           /* of each place */
    uint32_t *triangle_order; /* by cell, then by look */

    /* At the current frame. */
    fem_vec3 *points;    /* of each place */
    uint32_t *pieces;    /* of each place */
    float (*normals)[3]; /* of each vertex */
    double seam_gap;     /* the farthest that a vertex has been from its place so far [m] */

    fem_render_mesh render_mesh;
    fem_pool pool;
} subject;

typedef struct {
    size_t corner_count;
    uint32_t vertices[4];
    uint32_t look;
} subject_face;

/* Free it even after a failure. */
fem_status subject_start(subject *s, fem_error *err);
fem_status subject_update(subject *s, fem_error *err);
void subject_free(subject *s);

/* The face that starts at number `*at` of the triangle order; moves `*at` past it. */
subject_face subject_next_face(const subject *s, size_t *at, bool quads);

#endif
