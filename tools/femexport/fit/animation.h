/* The motion of one mesh in a form that game engines play: a node for each rigid piece, linear
 * blend skinning, or a node with morph targets. */
#ifndef FEMEXPORT_ANIMATION_H
#define FEMEXPORT_ANIMATION_H

#include "fit/transform.h"
#include "frame_cache.h"
#include "job.h"

enum { MAX_INFLUENCES = 4, MAX_TARGETS = 256 };

/* Weights are in descending order, >= 0, and sum to 1. An unused slot is bone 0 at weight 0. */
typedef struct {
    uint32_t bones[MAX_INFLUENCES];
    float weights[MAX_INFLUENCES];
} influence;

typedef struct animation {
    /* The mesh, relative to the centre of its bounds. */
    fem_vec3 centre;
    fem_vec3 *points;    /* [point_count] */
    float (*normals)[3]; /* [vertex_count] */

    fem_vec3 *pivots; /* of each piece or bone, in mesh coordinates */

    size_t piece_count;
    uint32_t *piece_numbers; /* [piece_count] as the recording has them at the last frame */
    uint32_t *point_pieces;
    /* Before this frame, one closed mesh stands in for the pieces. They are open until they break,
     * and a renderer would not find the inside of glass among them. */
    uint32_t pieces_start;

    size_t bone_count;
    influence *influences;      /* [point_count] */
    struct animation *unbroken; /* with bones: what shows before the break frame, or NULL */
    cache_track unbroken_track;

    size_t target_count;
    float *targets[MAX_TARGETS]; /* xyz of each point, then of each normal */
    /* A stored weight w is played as (w - least) / span, which lies between 0 and 1. */
    float least[MAX_TARGETS], spans[MAX_TARGETS];
    fem_vec3 *reaches;   /* [point_count] its largest offset along each axis [m] */
    double offset_bound; /* sum of the targets' largest offsets [m] */

    /* At each frame, a transform_key for each bone; or one for the node, and after it one for each
     * piece, relative to the node. */
    sink keys;
    sink weights; /* at each frame, MAX_TARGETS floats; only if there are targets */

    double tolerance, error; /* [m] */
} animation;

/* Fits `a`, which starts as {0}, in the mode of the settings. Free it even after a failure. */
fem_status animation_fit(animation *a, const cache_track *track, const job_settings *settings,
                         fem_error *err);

/* The same, for a format that has no bones or targets. It is left with no pieces if the mode is
 * another, or is auto and they miss the tolerance. */
fem_status animation_fit_pieces(animation *a, const cache_track *track,
                                const job_settings *settings, bool single_precision,
                                fem_error *err);

/* Adds a line on how well it fits, unless it is one rigid piece that does. */
void animation_note(const animation *a, const char *name, fem_text *notes);
void animation_free(animation *a);

/* The triangles of each piece. */
fem_groups pieces_triangles(const animation *a, const export_mesh *mesh);

/* The frame from which a triangle shows in its piece. */
uint32_t pieces_opening(const animation *a, const cache_track *track, size_t triangle);

/* The mesh before `pieces_start`, whose `points` and `normals` are under the body's node. */
cache_track pieces_stand_in(const animation *a, const cache_track *track);

/* A point of the mesh at a frame, before its piece's transform. Only remeshing moves it. */
fem_vec3 pieces_point_at(const animation *a, const cache_track *track, size_t point, size_t frame);

/* For each piece, the greatest distance of a point from its pivot [m]; free() it. */
double *pieces_radii(const animation *a, const cache_track *track);

/* Some triangles as a mesh. Its `normals` are the animation's, and pieces_shape sets its `points`
 * to those of a frame, relative to their pivots. They start as at the last. */
submesh pieces_extract(const animation *a, const cache_track *track,
                       const submesh_request *request);
void pieces_shape(submesh *part, const animation *a, const cache_track *track, size_t frame);

typedef struct {
    bool single_precision; /* of the keys */
    bool as_one;           /* all pieces get one node */
    double limit;          /* the fit stops at an error above this [m] */
} piece_options;

/* Each needs the animation's mesh and tolerance. If `may_give_up`, the bone fit stops once it is
 * likely to fail, and leaves an infinite error. It ignores the frames before the break. */
fem_status bones_fit(animation *a, const cache_track *track, size_t max_bones, bool may_give_up,
                     fem_error *err);
fem_status pieces_fit(animation *a, const cache_track *track, const piece_options *options,
                      fem_error *err);
fem_status morph_fit(animation *a, const cache_track *track, fem_error *err);

#endif
