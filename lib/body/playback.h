/* Following a recording frame by frame, in constant memory. */
#ifndef FEM_BODY_PLAYBACK_H
#define FEM_BODY_PLAYBACK_H

#include "body/placement.h"
#include "body/scene.h"
#include "body/topology.h"
#include "body/warp.h"

/* One body at the current frame. */
typedef struct {
    const fem_body *body;
    bool recorded; /* frames follow its scene */
    fem_asset asset;
    fem_placement placement;
    fem_warp warp;         /* zero if it has none */
    fem_topology topology; /* replaced by each split */

    /* Changed by frames; see fem_pose. A rigid body has one piece and no nodes. */
    bool present;
    const fem_pose *poses;
    float (*displacements)[3];
    float (*velocities)[3];
    fem_extra_dofs extra_kind;
    float (*extras)[3], (*extra_rates)[3]; /* by node, or NULL */
    size_t plastic_count;
    const uint32_t *plastic_tets;
    const fem_plastic *plastics;
    float (*relaxed)[6]; /* by quadrature point, or NULL */
    fem_report report;
    size_t support_count;
    const uint32_t *support_nodes;
    const fem_support_force *supports;
    fem_vec3 *positions; /* of the nodes, in the world [m] */
    /* For each vertex of its render mesh, if the body is warped; else NULL. */
    const fem_vec3 *drawn_points;
    float (*drawn_normals)[3];

    uint32_t original; /* the first body with the same asset, whose memory it shares */
    fem_pool pool;
} fem_body_state;

typedef struct {
    const fem_scene *scene;
    size_t body_count;
    fem_body_state *states;
    size_t frame_count; /* frames applied so far */
    fem_frame frame;    /* the current one */
    fem_chunk held;     /* what `frame` points into */
    fem_chunk skipped;  /* a frame that was skipped since, or empty */
    fem_chunk spare, incoming;
} fem_playback;

/* By piece, whether its stress is known; fem_free() it. A fragment that is simulated as rigid has
 * no displacement at all, and so no stress. */
bool *fem_pieces_with_stress(const fem_body_state *state);

/* Starts with every body unbroken, at rest in its placed pose, at time 0. That is all there is to
 * a scene with no recording. `scene` must outlive the playback. */
fem_status fem_playback_start(fem_playback *playback, const fem_scene *scene, fem_error *err);

/* Reads on to the next frame, or sets `*done` and leaves the last frame current. After a failure
 * the last whole frame is still current, unless a split has come since. */
fem_status fem_playback_next(fem_playback *playback, fem_reader *reader, bool *done,
                             fem_error *err);

/* Applies one chunk of the recording, for a caller who seeks. Every split before a frame must be
 * applied, in order, and going back past one takes a new playback. A frame that is a patch needs
 * the one before it to be applied or skipped last; others can come in any order. A frame's buffer
 * is kept, and `chunk` is left with a spare one. */
fem_status fem_playback_apply(fem_playback *playback, fem_chunk *chunk, fem_error *err);

/* Takes a frame only as the base of the next, whatever splits have been applied. */
fem_status fem_playback_skip(fem_playback *playback, fem_chunk *chunk, fem_error *err);
void fem_playback_free(fem_playback *playback);

fem_vec3 fem_node_velocity(const fem_body_state *state, size_t node);

/* Where a node's copy on the inner wall is, and its velocity, if the extras are FEM_EXTRA_INNER. */
fem_vec3 fem_inner_node_position(const fem_body_state *state, size_t node);
fem_vec3 fem_inner_node_velocity(const fem_body_state *state, size_t node);

/* Where the point with rest position `rest` is now, if it follows `element` (ignored when the body
 * has none). On a shell it is taken to lie on that face. */
fem_vec3 fem_material_point(const fem_body_state *state, uint32_t element, fem_vec3 rest);

#endif
