/* A body of rigid pieces: a node, with a child for each piece if it has several. A piece is one
 * mesh. A later frame that exposes some of its faces has a morph target, which holds them at the
 * piece's origin until then. A frame that remeshes it has one that moves its points from then on.
 * So each face has its own shape when it first shows, which matters as Blender bends normals with a
 * shape key. */
#include "fit/key_reader.h"
#include "formats/gltf_clip.h"
#include "parts.h"

#include "base/unicode.h"

typedef struct {
    uint32_t frame;
    bool remeshes; /* or else it hides faces */
} crack_target;

struct gltf_closed_cracks {
    const glb_body *body;
    const submesh *piece;
    uint32_t *point_openings;
    FEM_LIST(crack_target) targets; /* in order of frames */
};

static gltf_closed_cracks find_cracks(const glb_body *body, const submesh *piece)
{
    const export_mesh *mesh = &piece->mesh;
    const cache_track *track = body->track;
    gltf_closed_cracks cracks = {body, piece,
                                 .point_openings = FEM_NEW(uint32_t, mesh->point_count)};
    for (size_t t = 0; t < mesh->surface.triangle_count; t++)
        for (int c = 0; c < 3; c++)
            cracks.point_openings[mesh->vertex_points[mesh->surface.triangles[t][c]]] =
                pieces_opening(body->animation, track, piece->source_triangles[t]);
    bool *needed = FEM_NEW(bool, 2 * track->frame_count);
    for (size_t p = 0; p < mesh->point_count; p++)
        for (uint32_t f = cracks.point_openings[p]; f != FEM_NONE;
             f = track_next_move(track, piece->source_points[p], f))
            needed[2 * (size_t)f + (f > cracks.point_openings[p])] = true;
    for (size_t i = 2 * (body->animation->pieces_start + (size_t)1); i < 2 * track->frame_count;
         i++)
        if (needed[i])
            FEM_PUSH(cracks.targets, (crack_target){(uint32_t)(i / 2), i % 2});
    free(needed);
    return cracks;
}

/* Relative to the pivot. */
static fem_vec3 point_at(const gltf_closed_cracks *cracks, size_t point, size_t frame)
{
    const animation *a = cracks->body->animation;
    uint32_t source = cracks->piece->source_points[point];
    return fem_sub(pieces_point_at(a, cracks->body->track, source, frame),
                   a->pivots[a->point_pieces[source]]);
}

static fem_vec3 offset_of(const gltf_closed_cracks *cracks, uint32_t point, crack_target target)
{
    uint32_t opening = cracks->point_openings[point];
    if (target.remeshes && target.frame > opening)
        return fem_sub(point_at(cracks, point, target.frame),
                       point_at(cracks, point, target.frame - 1));
    if (!target.remeshes && target.frame == opening)
        return fem_scale(point_at(cracks, point, opening), -1);
    return fem_vec(0, 0, 0);
}

void gltf_add_crack_targets(gltf *g, cJSON *primitive, const gltf_closed_cracks *cracks,
                            const fem_indices *vertices)
{
    uint32_t *moved = FEM_NEW(uint32_t, vertices->count);
    float(*offsets)[3] = fem_alloc(vertices->count, sizeof *offsets);
    for (size_t k = 0; k < cracks->targets.count; k++) {
        size_t count = 0;
        for (uint32_t i = 0; i < vertices->count; i++) {
            uint32_t point = cracks->piece->mesh.vertex_points[vertices->items[i]];
            fem_vec3 offset = offset_of(cracks, point, cracks->targets.items[k]);
            fem_to_floats(offsets[count], offset);
            moved[count] = i;
            count += fem_length(offset) > 0;
        }
        gltf_set(gltf_append(primitive, "targets"), "POSITION",
                 gltf_sparse_offsets(g, offsets, moved, count, vertices->count));
    }
    free(offsets);
    free(moved);
}

static void open_cracks(gltf_clip *clip, const gltf_node *node, cJSON *mesh,
                        const gltf_closed_cracks *cracks)
{
    const crack_target *targets = cracks->targets.items;
    size_t count = cracks->targets.count, keys = 1;
    double *frames = FEM_NEW(double, count + 1);
    for (size_t k = 0; k < count; k++) {
        gltf_name_target(mesh, targets[k].remeshes ? "remeshed_at_" : "closed_until_",
                         targets[k].frame);
        if (k == 0 || targets[k].frame != targets[k - 1].frame)
            frames[keys++] = targets[k].frame - 1 + OPENING_SHARE;
    }
    float *weights = FEM_NEW(float, keys *count);
    for (size_t i = 0; i < keys * count; i++) {
        const crack_target *target = &targets[i % count];
        weights[i] = (frames[i / count] > target->frame - 1) == target->remeshes ? 1 : 0;
    }
    gltf_set_floats(mesh, "weights", weights, (int)count);
    size_t values =
        gltf_accessor(clip->g, weights, keys * count, (gltf_layout){GLTF_FLOAT, .width = 1});
    clip_add_steps(clip, node, "weights", values, frames, keys);
    free(frames);
    free(weights);
}

static void add_piece_mesh(gltf_clip *clip, const glb_body *body, const gltf_node *node,
                           fem_indices triangles)
{
    uint32_t *openings = FEM_NEW(uint32_t, triangles.count);
    for (size_t i = 0; i < triangles.count; i++)
        openings[i] = pieces_opening(body->animation, body->track, triangles.items[i]);
    submesh piece = pieces_extract(body->animation, body->track,
                                   &(submesh_request){triangles, .groups = openings});
    free(openings);
    gltf_closed_cracks cracks = find_cracks(body, &piece);
    for (size_t p = 0; p < piece.mesh.point_count; p++)
        piece.mesh.points[p] = point_at(&cracks, p, cracks.point_openings[p]);
    animation still = {.points = piece.mesh.points, .normals = piece.mesh.normals};
    gltf_mesh source = {&piece.mesh, &still, body->materials, .closed_cracks = &cracks};
    size_t mesh_number;
    cJSON *mesh = gltf_add_mesh(clip->g, &source, node->name, &mesh_number);
    if (cracks.targets.count > 0)
        open_cracks(clip, node, mesh, &cracks);
    gltf_set(node->json, "mesh", gltf_share_mesh(clip->g, mesh, mesh_number));
    free(cracks.point_openings);
    free(cracks.targets.items);
    submesh_free(&piece);
}

/* A whole body has a child for each part of its model. A piece of one stays a single mesh, which
 * can be selected, and only lists its parts. */
static void add_piece(gltf_clip *clip, const glb_body *body, const gltf_node *node,
                      fem_indices triangles)
{
    mesh_parts parts = mesh_parts_of(body->track->mesh, triangles);
    bool split = parts.count > 0 && body->animation->piece_count == 1;
    fem_text names = {0};
    for (size_t i = 0; i < parts.count; i++)
        if (split) {
            gltf_node child = clip_add_node(clip, node, "%s", parts.items[i].name);
            add_piece_mesh(clip, body, &child, parts.items[i].triangles);
        } else {
            fem_text_add(&names, "%s%s", i ? ", " : "", parts.items[i].name);
        }
    if (names.count > 0) {
        char *printable = fem_printable(names.items);
        cJSON_AddStringToObject(cJSON_AddObjectToObject(node->json, "extras"), "parts", printable);
        free(printable);
    }
    if (!split)
        add_piece_mesh(clip, body, node, triangles);
    free(names.items);
    mesh_parts_free(&parts);
}

static void add_still_mesh(gltf_clip *clip, const glb_body *body, const gltf_node *node,
                           const export_mesh *mesh, fem_indices triangles)
{
    animation still = {.points = mesh->points, .normals = mesh->normals};
    gltf_mesh source = {mesh, &still, body->materials, .triangles = &triangles};
    size_t number;
    cJSON *item = gltf_add_mesh(clip->g, &source, node->name, &number);
    gltf_set(node->json, "mesh", gltf_share_mesh(clip->g, item, number));
}

static void add_stand_in(gltf_clip *clip, const glb_body *body, const gltf_node *root)
{
    cache_track unbroken = pieces_stand_in(body->animation, body->track);
    const export_mesh *mesh = unbroken.mesh;
    gltf_node node = clip_add_node(clip, root, "%s_unbroken", root->name);
    clip_switch_scale(clip, &node, body->animation->pieces_start, 1, 0);
    fem_indices all = {mesh->triangle_order, .count = mesh->surface.triangle_count};
    mesh_parts parts = mesh_parts_of(mesh, all);
    for (size_t i = 0; i < parts.count; i++) {
        gltf_node child = clip_add_node(clip, &node, "%s", parts.items[i].name);
        add_still_mesh(clip, body, &child, mesh, parts.items[i].triangles);
    }
    if (parts.count == 0)
        add_still_mesh(clip, body, &node, mesh, all);
    mesh_parts_free(&parts);
    track_free(&unbroken);
}

const char *glb_add_pieces(gltf_clip *clip, const glb_body *body)
{
    animation *a = body->animation;
    size_t frames = body->track->frame_count;
    key_reader keys = key_reader_start(a, frames);
    fem_groups triangles = pieces_triangles(a, body->track->mesh);
    gltf_node root = clip_add_node(clip, NULL, "%s", body->track->mesh->state->body->name);
    clip_animate_keys(clip, &root, key_reader_get(&keys, 0), frames);
    clip_add_presence(clip, &root, body->track, 0);
    for (size_t i = 0; i < a->piece_count; i++) {
        gltf_node node = root;
        if (a->piece_count > 1) {
            node = clip_add_node(clip, &root, "%s_piece%u", root.name, a->piece_numbers[i]);
            clip_animate_keys(clip, &node, key_reader_get(&keys, 1 + i), frames);
        }
        if (a->pieces_start > 0)
            clip_switch_scale(clip, &node, a->pieces_start, 0, 1);
        add_piece(clip, body, &node, group_members(&triangles, i));
    }
    if (a->pieces_start > 0)
        add_stand_in(clip, body, &root);
    fem_groups_free(&triangles);
    key_reader_free(&keys);
    return root.name;
}
