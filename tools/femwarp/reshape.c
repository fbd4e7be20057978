#include "reshape.h"

#include "body/animation.h"
#include "body/playback.h"
#include "body/stiffness.h"
#include "body/vertex_attributes.h"
#include "inversion.h"
#include "mechanics/coarse_grid.h"
#include "mechanics/colouring.h"
#include "skin/skin.h"

#include <string.h>

/* The chunks that follow the warp. Their arrays lie in the body or, once changed, in the pool. */
typedef struct {
    fem_surface surface;
    fem_mesh mesh;
    fem_collision_mesh collision_mesh;
    fem_skin skin;
    fem_tears tears;
    fem_placement placement;
    fem_pool pool;
} chunks;

static const struct {
    const fem_chunk_type *type;
    size_t offset;
} FOLLOWERS[] = {/* each after its sources */
                 {&fem_surface_chunk, offsetof(chunks, surface)},
                 {&fem_mesh_chunk, offsetof(chunks, mesh)},
                 {&fem_collision_mesh_chunk, offsetof(chunks, collision_mesh)},
                 {&fem_tears_chunk, offsetof(chunks, tears)},
                 {&fem_skin_chunk, offsetof(chunks, skin)},
                 {&fem_placement_chunk, offsetof(chunks, placement)}};

static void *own_copy(chunks *p, const void *items, size_t count, size_t size)
{
    return items ? fem_pool_adopt(&p->pool, fem_copy(items, count, size)) : NULL;
}

static fem_vec3 *warped(chunks *p, const warp *w, const fem_vec3 *points, size_t count,
                        warp_counts *counts)
{
    fem_vec3 *copy = own_copy(p, points, count, sizeof *points);
    warp_points(w, copy, NULL, copy ? count : 0, counts);
    return copy;
}

static void warp_tangents(chunks *p, fem_surface *s, const fem_vec3 *before, const warp *w)
{
    s->tangents = own_copy(p, s->tangents, s->vertex_count, sizeof *s->tangents);
    for (size_t v = 0; s->tangents && v < s->vertex_count; v++) {
        fem_mat3 jacobian;
        warp_move(w, before[v], &jacobian);
        fem_vec3 tangent = fem_mat_apply(jacobian, fem_from_floats(s->tangents[v]));
        if (s->tangents[v][3] != 0 && isfinite(fem_length(tangent)))
            fem_to_floats(s->tangents[v],
                          fem_tangent_along(tangent, fem_from_floats(s->normals[v])));
    }
}

static void warp_surface(chunks *p, fem_surface *s, const warp *w, warp_counts *counts)
{
    const fem_vec3 *before = s->positions;
    s->positions = own_copy(p, s->positions, s->vertex_count, sizeof *s->positions);
    s->normals = own_copy(p, s->normals, s->vertex_count, sizeof *s->normals);
    warp_points(w, s->positions, s->normals, s->vertex_count, counts);
    warp_tangents(p, s, before, w);
}

/* Scales a thick shell's thickness by det J / |cof(J) n|. A thin shell keeps its own. */
static void stretch_wall(chunks *p, const fem_mesh *before, const warp *w)
{
    p->mesh.thickness = own_copy(p, before->thickness, before->node_count, sizeof(double));
    for (size_t n = 0; n < before->node_count; n++) {
        fem_mat3 jacobian;
        fem_vec3 across = fem_sub(before->nodes[n], before->inner[n]);
        warp_move(w, fem_add_scaled(before->inner[n], 0.5, across), &jacobian);
        double stretch = fem_mat_det(jacobian) /
                         fem_length(fem_mat_apply(fem_mat_cofactor(jacobian), fem_unit(across)));
        if (stretch > 0 && isfinite(stretch))
            p->mesh.thickness[n] *= stretch;
    }
}

static void warp_bows(chunks *p, const fem_mesh *before, const warp *w)
{
    p->mesh.bows = own_copy(p, before->bows, before->tet_count, sizeof *before->bows);
    for (size_t i = 0; before->bows && i < FEM_TET_EDGES * before->tet_count; i++) {
        const uint32_t *tet = before->tets[i / FEM_TET_EDGES];
        const uint8_t *ends = FEM_EDGE_ENDS[i % FEM_TET_EDGES];
        fem_vec3 *bow = &p->mesh.bows[i / FEM_TET_EDGES][i % FEM_TET_EDGES];
        fem_vec3 middle = fem_add_scaled(
            *bow, 0.5, fem_add(before->nodes[tet[ends[0]]], before->nodes[tet[ends[1]]]));
        *bow = fem_add_scaled(warp_move(w, middle, NULL), -0.5,
                              fem_add(p->mesh.nodes[tet[ends[0]]], p->mesh.nodes[tet[ends[1]]]));
    }
}

/* The far end of a rope is not on the body, and stays. */
static void warp_joint(fem_joint_shape *shape, uint32_t kind, const warp *w)
{
    fem_mat3 jacobian;
    shape->points[0] = warp_move(w, shape->points[0], &jacobian);
    if (kind != FEM_ROPE_JOINT)
        shape->points[1] = shape->points[0];
    fem_vec3 axis = fem_mat_apply(jacobian, shape->axis);
    if (fem_length(axis) > 0 && isfinite(fem_length(axis)))
        shape->axis = fem_unit(axis);
}

static void warp_placement(chunks *p, const warp *w)
{
    fem_placement *place = &p->placement;
    place->moves = own_copy(p, place->moves, place->move_count, sizeof *place->moves);
    for (size_t m = 0; m < place->move_count; m++)
        place->moves[m].pivot = warp_move(w, place->moves[m].pivot, NULL);
    place->joint_shapes =
        own_copy(p, place->joint_shapes, place->joint_count, sizeof *place->joint_shapes);
    for (size_t j = 0; j < place->joint_count; j++)
        warp_joint(&place->joint_shapes[j], place->joint_kinds[j], w);
}

static fem_status warp_chunks(chunks *p, const warp *w, warp_counts *counts, fem_error *err)
{
    const fem_mesh before = p->mesh;
    warp_surface(p, &p->surface, w, counts);
    warp_surface(p, &p->skin.surface, w, counts);
    p->collision_mesh.positions =
        warped(p, w, p->collision_mesh.positions, p->collision_mesh.vertex_count, counts);
    p->mesh.nodes = warped(p, w, before.nodes, before.node_count, counts);
    p->mesh.inner = warped(p, w, before.inner, before.node_count, counts);
    FEM_TRY(warp_check(counts, err));
    if (before.inner)
        stretch_wall(p, &before, w);
    warp_bows(p, &before, w);
    warp_placement(p, w);
    p->mesh.cell_size = 0; /* it is no longer a voxel grid */
    p->mesh.grid_origin = fem_vec(0, 0, 0);
    if (p->skin.method == FEM_SKIN_TRILINEAR)
        p->skin.method = FEM_SKIN_BARYCENTRIC;
    FEM_TRY(inversion_check_tets(&before, before.nodes, p->mesh.nodes, err));
    return inversion_check_faces(&before, &p->mesh, err);
}

static void drop(fem_body *body, const fem_chunk_type *type, fem_text *tools)
{
    if (fem_body_has(body, type) && !(tools->items && strstr(tools->items, type->producer)))
        fem_text_add(tools, "%s%s", tools->count ? " | " : "", type->producer);
    fem_body_drop(body, type);
}

static void drop_stale(fem_body *body, fem_text *notes)
{
    fem_text tools = {0};
    bool cut = fem_body_has(body, &fem_cracks_chunk);
    drop(body, &fem_materials_chunk, &tools);
    drop(body, &fem_stiffness_chunk, &tools);
    drop(body, &fem_coarse_grid_chunk, &tools);
    drop(body, &fem_colouring_chunk, &tools);
    drop(body, &fem_cracks_chunk, &tools);
    if (cut)
        drop(body, &fem_skin_chunk, &tools);
    if (body->kind == FEM_RIGID) {
        drop(body, &fem_rigid_chunk, &tools);
        fem_body_drop(body, &fem_collision_mesh_chunk);
        body->kind = FEM_SURFACE;
        fem_body_rename(body, body->name);
    }
    if (tools.count > 0)
        fem_text_add(notes,
                     "body '%.64s' has a new shape, so what was precomputed for it is stale and "
                     "has been dropped: run %s again\n",
                     body->name, tools.items);
    free(tools.items);
    if (fem_body_has(body, &fem_animation_chunk))
        fem_text_add(notes, "body '%.64s' loses its clips, which are of its old shape\n",
                     body->name);
    fem_body_drop(body, &fem_animation_chunk);
}

fem_status reshape_body(fem_body *body, const chain *c, warp_counts *counts, fem_text *notes,
                        fem_error *err)
{
    chunks p = {0};
    for (size_t i = 0; i < FEM_COUNT(FOLLOWERS); i++)
        if (fem_body_has(body, FOLLOWERS[i].type))
            FEM_TRY(fem_body_get(body, FOLLOWERS[i].type, (char *)&p + FOLLOWERS[i].offset, err));
    size_t moved_before = counts->moved;
    fem_status status = warp_chunks(&p, &(warp){c, .amount = 1}, counts, err);
    bool reshaped = counts->moved > moved_before;
    if (status == FEM_OK && reshaped && p.placement.follow_count > 0)
        status =
            fem_fail(err, FEM_BAD_INPUT,
                     "it follows a clip, which is of its old shape: warp the recording instead");
    if (status == FEM_OK && reshaped) {
        drop_stale(body, notes);
        for (size_t i = 0; i < FEM_COUNT(FOLLOWERS); i++)
            if (fem_body_has(body, FOLLOWERS[i].type))
                fem_body_put(body, FOLLOWERS[i].type, (char *)&p + FOLLOWERS[i].offset);
    }
    fem_pool_free(&p.pool);
    return status == FEM_OK ? FEM_OK : fem_fail_within(err, status, "body '%s'", body->name);
}
