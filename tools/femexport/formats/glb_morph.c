/* A body with morph targets: one moving node. The faces that each later frame exposes are a child
 * with the same weights, whose scale is 0 until then. */
#include "fit/key_reader.h"
#include "formats/gltf_clip.h"
#include "parts.h"

/* Returns their accessor. The last of each frame, for the bounds, is 0. */
static size_t add_weights(gltf *g, animation *a, size_t frame_count, float first[MAX_TARGETS])
{
    for (size_t f = 0; f < frame_count; f++) {
        float later[MAX_TARGETS], *weights = f == 0 ? first : later;
        spool_read(&a->weights, weights, sizeof later, f * sizeof later);
        for (size_t k = 0; k < a->target_count; k++)
            weights[k] = (weights[k] - a->least[k]) / a->spans[k];
        weights[a->target_count] = 0;
        sink_write(&g->buffer, weights, (a->target_count + 1) * sizeof *weights);
    }
    gltf_layout layout = {GLTF_FLOAT, .width = 1};
    return gltf_accessor_written(g, frame_count * (a->target_count + 1), layout);
}

/* three.js culls by a mesh's bounds plus its largest single target, which their sum can exceed. So
 * one more target, which is never applied, holds the largest offset of any frame. */
static void add_bounds_target(gltf *g, const glb_body *body, cJSON *item, fem_indices triangles)
{
    const export_mesh *mesh = body->track->mesh;
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < 3 * triangles.count; i++) {
        uint32_t vertex = mesh->surface.triangles[triangles.items[i / 3]][i % 3];
        box = fem_aabb_include(box, body->animation->reaches[mesh->vertex_points[vertex]]);
    }
    float reach[1][3];
    fem_to_floats(reach[0], box.high);
    cJSON *primitive;
    cJSON_ArrayForEach(primitive, cJSON_GetObjectItem(item, "primitives"))
    {
        int positions =
            cJSON_GetObjectItem(cJSON_GetObjectItem(primitive, "attributes"), "POSITION")->valueint;
        const cJSON *accessor =
            cJSON_GetArrayItem(cJSON_GetObjectItem(g->root, "accessors"), positions);
        size_t count = (size_t)cJSON_GetObjectItem(accessor, "count")->valueint;
        gltf_set(gltf_append(primitive, "targets"), "POSITION",
                 gltf_sparse_offsets(g, reach, &(uint32_t){0}, 1, count));
    }
    gltf_name_target(item, "bounds", 0);
}

static void add_mesh(gltf_clip *clip, const glb_body *body, const gltf_node *node,
                     fem_indices triangles, size_t weights, const float *first_weights)
{
    const animation *a = body->animation;
    size_t number;
    gltf_mesh source = {body->track->mesh, a, body->materials, .triangles = &triangles};
    cJSON *mesh = gltf_add_mesh(clip->g, &source, node->name, &number);
    for (size_t k = 0; k < a->target_count; k++)
        gltf_name_target(mesh, "shape", k);
    if (a->target_count > 0) {
        add_bounds_target(clip->g, body, mesh, triangles);
        gltf_set_floats(mesh, "weights", first_weights, (int)a->target_count + 1);
        clip_add_linear(clip, node, "weights", weights, body->track->frame_count);
    }
    gltf_set(node->json, "mesh", gltf_share_mesh(clip->g, mesh, number));
}

const char *glb_add_morphing(gltf_clip *clip, const glb_body *body)
{
    animation *a = body->animation;
    const cache_track *track = body->track;
    gltf_node root = clip_add_node(clip, NULL, "%s", track->mesh->state->body->name);
    key_reader keys = key_reader_start(a, track->frame_count);
    clip_animate_keys(clip, &root, key_reader_get(&keys, 0), track->frame_count);
    key_reader_free(&keys);
    clip_add_presence(clip, &root, track, 0);

    float first[MAX_TARGETS];
    size_t weights = a->target_count ? add_weights(clip->g, a, track->frame_count, first) : 0;
    fem_groups openings = track_triangles_by_opening(track, 0);
    for (size_t f = 0; f < track->frame_count; f++) {
        fem_indices triangles = group_members(&openings, f);
        if (triangles.count == 0)
            continue;
        gltf_node node = root;
        if (f > 0) {
            node = clip_add_node(clip, &root, "%s_cracks%zu", root.name, f);
            clip_switch_scale(clip, &node, f, 0, 1);
        }
        mesh_parts parts = f == 0 ? mesh_parts_of(track->mesh, triangles) : (mesh_parts){0};
        for (size_t i = 0; i < parts.count; i++) {
            gltf_node child = clip_add_node(clip, &node, "%s", parts.items[i].name);
            add_mesh(clip, body, &child, parts.items[i].triangles, weights, first);
        }
        if (parts.count == 0)
            add_mesh(clip, body, &node, triangles, weights, first);
        mesh_parts_free(&parts);
    }
    fem_groups_free(&openings);
    return root.name;
}
