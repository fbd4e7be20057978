/* One body on the stage. */
#ifndef FEMVIEW_STAGE_FIGURE_H
#define FEMVIEW_STAGE_FIGURE_H

#include "base/sets.h"
#include "skin/render_mesh.h"
#include "stage/camera.h"
#include "stage/field.h"
#include "stage/scenery.h"

typedef struct {
    uint32_t from, to; /* nodes for the cage, vertices for a crack */
    uint32_t owner;    /* a tet for the cage, the inner triangle for a crack */
} figure_edge;
typedef FEM_LIST(figure_edge) figure_edges;

typedef struct {
    /* The same for the whole recording. */
    fem_render_mesh render_mesh;
    fem_groups by_look;         /* triangles */
    fem_render_material *looks; /* the surface's, with a colour of the palette for a plain one */
    uint32_t *images;           /* of each look, in the scenery; or FEM_NONE */
    uint32_t *cell_shards;      /* cells that no marked crack parts make one shard */
    size_t shard_count;

    /* For a plain rigid ball: its own surface, and its hull, which stands in while it looks small.
     */
    fem_surface fine, coarse;

    /* Made when first drawn. */
    figure_edges cage, cracks;
    uint64_t cage_revision; /* the actor's split_count + 1 */
    bool cracks_found;

    /* At the current frame. */
    const fem_body_state *state;
    bool apart;          /* its shards are drawn apart */
    fem_vec3 *offsets;   /* of each shard [m] */
    double *node_values; /* of the quantity shown */
    size_t first_colour; /* in the palette, for its pieces */
    size_t first_vertex; /* in the scenery */
    scenery_span span;
} figure;

/* `*plain_count` is how many colours of the palette are taken. Free it even after a failure. */
fem_status figure_start(figure *body, const fem_body_state *state, size_t *plain_count,
                        scenery *set, fem_error *err);
void figure_free(figure *body);

/* Moves the shards apart by `explode` times their distance from the body's middle. */
void figure_pose(figure *body, const fem_body_state *state, const camera *view, double explode);

/* Adds the skin's vertices and batches. A quantity needs `node_values`. */
void figure_draw(figure *body, const field *quantity, scenery *set);

/* How the body is painted, by a quantity or by piece; PAINT_LOOK if its looks hold. */
paint_kind figure_paint(const figure *body, const field *quantity);

/* The batch for one look, but for its span. */
scenery_batch figure_batch(const figure *body, const field *quantity, uint32_t look);

/* The part that something belongs to: its shard if they are drawn apart, and else its piece. */
uint32_t figure_vertex_part(const figure *body, uint32_t vertex);
uint32_t figure_tet_part(const figure *body, uint32_t tet);

/* The paint of the point of `part` that rests at `rest`, and follows `tet` if there are tets. */
void figure_paint_point(float paint[3], const figure *body, const field *quantity, uint32_t part,
                        uint32_t tet, fem_vec3 rest);

/* Where things are drawn, in the world [m]. */
fem_vec3 figure_vertex(const figure *body, uint32_t vertex);
fem_vec3 figure_tet_offset(const figure *body, uint32_t tet);

#endif
