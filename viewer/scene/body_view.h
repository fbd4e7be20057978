/* The drawing state of one body. */
#ifndef FEMVIEW_SCENE_BODY_VIEW_H
#define FEMVIEW_SCENE_BODY_VIEW_H

#include "base/sets.h"
#include "scene/camera.h"
#include "scene/draw_list.h"
#include "scene/field.h"
#include "skin/render_mesh.h"

typedef struct {
    uint32_t from, to; /* nodes for the cage, vertices for a crack */
    uint32_t owner;    /* a tet for the cage, the inner triangle for a crack */
} view_edge;
typedef FEM_LIST(view_edge) view_edges;

typedef struct {
    /* The same for the whole recording. */
    fem_render_mesh render_mesh;
    fem_groups by_material;   /* triangles */
    draw_material *materials; /* the surface's, with default grey replaced by a colour */
    bool varies;              /* some material has textures or vertex colours */
    double glass_volume;      /* of a solid that is glass all over, or 0 [m^3] */
    uint32_t *cell_shards;    /* cells with no marked crack between them are one shard */
    size_t shard_count;

    /* An untextured rigid ball has two levels of detail: its surface and its collision mesh. */
    fem_surface fine, coarse;

    /* Made when first drawn. */
    view_edges cage, cracks;
    uint64_t cage_revision; /* split_count + 1 when `cage` was built */
    bool cracks_found;

    /* At the current frame. */
    const fem_body_state *state;
    bool apart;          /* its shards are drawn apart */
    fem_vec3 *offsets;   /* of each shard [m] */
    double *node_values; /* of the quantity shown */
    bool *measured;      /* by piece, whether it has that quantity; NULL if all do */
    fem_recovery stress; /* in its place, if that is the stress in quadratic tets */
    size_t first_colour; /* colour number of its first piece */
    size_t first_vertex; /* in the draw list */
    index_span span;
} body_view;

/* `original` is the view of the body state->original, which may be this one. `*plain_count` counts
 * the default colours given out. Free it even after a failure. */
fem_status body_view_start(body_view *body, const body_view *original, const fem_body_state *state,
                           size_t *plain_count, draw_list *list, fem_error *err);
void body_view_free(body_view *body);

/* Moves the shards apart by `explode` times their distance from the body's middle. */
void body_view_pose(body_view *body, const fem_body_state *state, const camera *view,
                    double explode);

/* Adds the skin's vertices and batches. A quantity needs `node_values`. */
void body_view_draw(body_view *body, const field *quantity, draw_list *list);

/* The batch for one material, with an empty span. */
render_batch body_view_batch(const body_view *body, const field *quantity, uint32_t material);

/* The part that something belongs to: its shard if they are drawn apart, and else its piece. */
uint32_t body_view_vertex_part(const body_view *body, uint32_t vertex);
uint32_t body_view_tet_part(const body_view *body, uint32_t tet);

/* The `paint` of the point of `part` that rests at `rest`, in `tet` if there are tets. */
void body_view_paint_point(float paint[3], const body_view *body, const field *quantity,
                           uint32_t part, uint32_t tet, fem_vec3 rest);

/* Where things are drawn, in the world [m]. */
fem_vec3 body_view_vertex(const body_view *body, uint32_t vertex);
fem_vec3 body_view_tet_offset(const body_view *body, uint32_t tet);

#endif
