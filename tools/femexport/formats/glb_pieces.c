/* A body of rigid pieces: a node, with a child for each piece if it has several. A piece is one
 * mesh, as it is at the end. Each frame that cracks it has a morph target, which undoes that until
 * then: it holds the new faces at the piece's origin, and remeshed points where they were. */
#include "fit/key_reader.h"
#include "formats/gltf_clip.h"
#include "parts.h"

#include "base/unicode.h"

struct gltf_closed_cracks {
    const glb_body *body;
    const submesh *piece;
    uint32_t *point_openings;
    fem_indices frames; /* at which it changes, in rising order */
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
                track->openings[piece->source_triangles[t]];
    bool *changes = FEM_NEW(bool, track->frame_count);
    for (size_t p = 0; p < mesh->point_count; p++)
        for (uint32_t f = cracks.point_openings[p]; f != FEM_NONE;
             f = track_next_move(track, piece->source_points[p], f))
            changes[f] = true;
    for (uint32_t f = 1; f < track->frame_count; f++)
        if (changes[f])
            FEM_PUSH(cracks.frames, f);
    free(changes);
    return cracks;
}

/* From where a point of the piece is at that frame, to where it is drawn at the one before. */
static fem_vec3 offset_before(const gltf_closed_cracks *cracks, uint32_t point, uint32_t frame)
{
    const animation *a = cracks->body->animation;
    uint32_t source = cracks->piece->source_points[point], opening = cracks->point_openings[point];
    if (frame < opening)
        return fem_vec(0, 0, 0);
    fem_vec3 before = frame == opening ? a->pivots[a->point_pieces[source]]
                                       : pieces_point_at(a, cracks->body->track, source, frame - 1);
    return fem_sub(before, pieces_point_at(a, cracks->body->track, source, frame));
}

void gltf_add_crack_targets(gltf *g, cJSON *primitive, const gltf_closed_cracks *cracks,
                            const fem_indices *vertices)
{
    uint32_t *moved = FEM_NEW(uint32_t, vertices->count);
    float(*offsets)[3] = fem_alloc(vertices->count, sizeof *offsets);
    for (size_t k = 0; k < cracks->frames.count; k++) {
        size_t count = 0;
        for (uint32_t i = 0; i < vertices->count; i++) {
            uint32_t point = cracks->piece->mesh.vertex_points[vertices->items[i]];
            fem_vec3 offset = offset_before(cracks, point, cracks->frames.items[k]);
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
                        const fem_indices *openings)
{
    size_t count = openings->count;
    float *weights = FEM_NEW(float, (count + 1) * count);
    double *frames = FEM_NEW(double, count + 1);
    for (size_t k = 0; k < count; k++) {
        gltf_name_target(mesh, "closed_until_", openings->items[k]);
        frames[k + 1] = openings->items[k] - 1 + OPENING_SHARE;
        for (size_t key = 0; key <= k; key++)
            weights[key * count + k] = 1;
    }
    gltf_set_floats(mesh, "weights", weights, (int)count);
    size_t values =
        gltf_accessor(clip->g, weights, (count + 1) * count, (gltf_layout){GLTF_FLOAT, .width = 1});
    clip_add_steps(clip, node, "weights", values, frames, count + 1);
    free(frames);
    free(weights);
}

static void add_piece_mesh(gltf_clip *clip, const glb_body *body, const gltf_node *node,
                           fem_indices triangles)
{
    uint32_t *openings = FEM_NEW(uint32_t, triangles.count);
    for (size_t i = 0; i < triangles.count; i++)
        openings[i] = body->track->openings[triangles.items[i]];
    submesh piece = pieces_extract(body->animation, body->track,
                                   &(submesh_request){triangles, .groups = openings});
    free(openings);
    gltf_closed_cracks cracks = find_cracks(body, &piece);
    animation still = {.points = piece.mesh.points, .normals = piece.mesh.normals};
    gltf_mesh source = {&piece.mesh, &still, body->materials, .closed_cracks = &cracks};
    size_t mesh_number;
    cJSON *mesh = gltf_add_mesh(clip->g, &source, node->name, &mesh_number);
    if (cracks.frames.count > 0)
        open_cracks(clip, node, mesh, &cracks.frames);
    gltf_set(node->json, "mesh", gltf_share_mesh(clip->g, mesh, mesh_number));
    free(cracks.point_openings);
    free(cracks.frames.items);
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
        add_piece(clip, body, &node, group_members(&triangles, i));
    }
    fem_groups_free(&triangles);
    key_reader_free(&keys);
    return root.name;
}
