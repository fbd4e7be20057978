/* A skinned body. Its top node follows the body's centre, and holds the bones and the mesh.
 *
 * glTF ignores where a skinned mesh's node is, but engines cull by it: three.js measures each
 * primitive once, and then moves that sphere with the node. So the node's parent follows the mesh's
 * centre, rotation and radius, and every primitive has the mesh's outermost vertices.
 *
 * Only its bones can hide a skinned mesh. So the unbroken body, the broken one, and the faces that
 * each later frame exposes have bones of their own, under a node whose scale is switched. */
#include "fit/key_reader.h"
#include "formats/gltf_clip.h"
#include "parts.h"

#include <string.h>

/* Too small to draw. With 0, an engine that measures a hidden mesh would cull it for ever. */
static const float HIDDEN = 0x1p-24F;

/* The least scale of the bounds, for a mesh that is crushed to a point. */
static const double MIN_BOUNDS_SCALE = 1e-3;

enum { DIRECTIONS = 3 * 3 * 3 };

typedef struct {
    gltf_clip *clip;
    const uint32_t *materials;
    gltf_node root;
    fem_vec3 *centres; /* the root's translation at each frame */
} skin_writer;

/* Some faces of a track, and the fit that moves them. */
typedef struct {
    const cache_track *track;
    animation *a;
    fem_indices triangles;
} skinned_part;

/* The mean of the points, and the distance of the farthest from it. */
static double bounding_sphere(fem_vec3 *centre, const fem_vec3 *points, size_t count)
{
    double radius = 0;
    *centre = fem_vec(0, 0, 0);
    for (size_t p = 0; p < count; p++)
        *centre = fem_add_scaled(*centre, 1 / (double)count, points[p]);
    for (size_t p = 0; p < count; p++)
        radius = fem_max(radius, fem_distance(points[p], *centre));
    return radius;
}

static void follow_centre(skin_writer *w, const cache_track *track)
{
    float(*translations)[3] = fem_alloc(track->frame_count, sizeof *translations);
    w->centres = FEM_NEW(fem_vec3, track->frame_count);
    for (size_t f = 0; f < track->frame_count; f++) {
        cached_frame cached;
        cache_read_pose(track, f, &cached);
        fem_to_floats(translations[f], cached.translation);
    }
    for (size_t f = 0; f < track->frame_count; f++)
        w->centres[f] = fem_from_floats(translations[f]);
    clip_animate(w->clip, &w->root, "translation", *translations, 3, track->frame_count);
    free(translations);
}

static gltf_node add_bounds(skin_writer *w, const skinned_part *part, const gltf_node *parent,
                            const char *name)
{
    cache_track track =
        track_extract(part->track, &(submesh_request){.triangles = part->triangles});
    size_t count = track.mesh->point_count, frames = track.frame_count;
    transform_key *keys = FEM_NEW(transform_key, frames);
    float(*scales)[3] = fem_alloc(frames, sizeof *scales);
    fem_vec3 centre;
    double at_rest = bounding_sphere(&centre, track.mesh->rest, count);
    transform pose = {.rotation = fem_mat_identity()};
    cached_frame cached = cache_load(&track, 0);
    for (size_t f = 0; f < frames; f++) {
        cache_read(&track, f, &cached);
        transform_sums sums = {0};
        for (size_t p = 0; p < count; p++)
            transform_add_point(&sums, 1, track.mesh->rest[p], cached.points[p]);
        pose = transform_solve(&sums, &pose);
        double radius = bounding_sphere(&centre, cached.points, count);
        double scale = at_rest > 0 ? fem_max(radius / at_rest, MIN_BOUNDS_SCALE) : 1;
        pose.translation = fem_sub(centre, w->centres[f]);
        keys[f] = transform_to_key(&pose, fem_vec(0, 0, 0), &keys[f ? f - 1 : 0]);
        fem_to_floats(scales[f], fem_vec(scale, scale, scale));
    }
    gltf_node node = clip_add_node(w->clip, parent, "%s_bounds", name);
    clip_animate_keys(w->clip, &node, keys, frames);
    clip_animate(w->clip, &node, "scale", *scales, 3, frames);
    cached_frame_free(&cached);
    free(scales);
    free(keys);
    track_free(&track);
    return node;
}

/* The part's farthest vertex each way along the axes and the diagonals. */
static void find_extremes(uint32_t extremes[DIRECTIONS], const skinned_part *part)
{
    const export_mesh *mesh = part->track->mesh;
    for (int d = 0; d < DIRECTIONS; d++) {
        const int x = d % 3 - 1, y = d / 3 % 3 - 1, z = d / 9 - 1;
        double farthest = -HUGE_VAL;
        for (size_t i = 0; i < 3 * part->triangles.count; i++) {
            uint32_t vertex = mesh->surface.triangles[part->triangles.items[i / 3]][i % 3];
            double along = fem_dot(mesh->rest[mesh->vertex_points[vertex]], fem_vec(x, y, z));
            if (along > farthest) {
                farthest = along;
                extremes[d] = vertex;
            }
        }
    }
}

/* For each bone its joint in the part's skin, or FEM_NONE if it moves none of the faces. */
static uint32_t *number_joints(const skinned_part *part)
{
    const export_mesh *mesh = part->track->mesh;
    uint32_t *joints = FEM_NEW(uint32_t, part->a->bone_count), count = 0;
    for (size_t i = 0; i < 3 * part->triangles.count; i++) {
        uint32_t vertex = mesh->surface.triangles[part->triangles.items[i / 3]][i % 3];
        const influence *blend = &part->a->influences[mesh->vertex_points[vertex]];
        for (size_t k = 0; k < MAX_INFLUENCES && blend->weights[k] > 0; k++)
            joints[blend->bones[k]] = 1;
    }
    for (size_t b = 0; b < part->a->bone_count; b++)
        joints[b] = joints[b] ? count++ : FEM_NONE;
    return joints;
}

/* Returns the skin's number. */
static size_t add_skin(skin_writer *w, const skinned_part *part, const uint32_t *joints,
                       const gltf_node *parent, const char *name)
{
    size_t number, count = 0, frames = part->track->frame_count;
    cJSON *skin = gltf_add(w->clip->g, "skins", name, &number);
    cJSON *list = cJSON_AddArrayToObject(skin, "joints");
    gltf_set(skin, "skeleton", w->root.number);
    key_reader reader = key_reader_start(part->a, frames);
    transform_key *keys = FEM_NEW(transform_key, frames);
    float(*unbind)[16] = fem_alloc(part->a->bone_count, sizeof *unbind);
    for (size_t b = 0; b < part->a->bone_count; b++) {
        if (joints[b] == FEM_NONE)
            continue;
        const transform_key *world = key_reader_get(&reader, b);
        for (size_t f = 0; f < frames; f++) {
            keys[f] = world[f];
            keys[f].translation = fem_sub(world[f].translation, w->centres[f]);
        }
        gltf_node bone = clip_add_node(w->clip, parent, "%s_bone%03zu", name, b);
        clip_animate_keys(w->clip, &bone, keys, frames);
        gltf_push(list, bone.number);
        float *matrix = unbind[count++];
        matrix[0] = matrix[5] = matrix[10] = matrix[15] = 1;
        fem_to_floats(matrix + 12, fem_scale(part->a->pivots[b], -1));
    }
    gltf_set(skin, "inverseBindMatrices",
             gltf_accessor(w->clip->g, unbind, count, (gltf_layout){GLTF_FLOAT, .width = 16}));
    free(unbind);
    free(keys);
    key_reader_free(&reader);
    return number;
}

static size_t add_mesh(skin_writer *w, const skinned_part *part, const uint32_t *joints,
                       const char *name)
{
    size_t number, count = part->track->mesh->point_count;
    animation renumbered = *part->a;
    renumbered.influences = fem_copy(part->a->influences, count, sizeof(influence));
    for (influence *blend = renumbered.influences; blend < renumbered.influences + count; blend++)
        for (size_t k = 0; k < MAX_INFLUENCES && blend->weights[k] > 0; k++)
            blend->bones[k] = joints[blend->bones[k]];
    uint32_t extremes[DIRECTIONS] = {0};
    find_extremes(extremes, part);
    gltf_mesh source = {part->track->mesh, &renumbered, w->materials, .triangles = &part->triangles,
                        .extremes = {extremes, .count = DIRECTIONS}};
    cJSON *mesh = gltf_add_mesh(w->clip->g, &source, name, &number);
    free(renumbered.influences);
    return gltf_share_mesh(w->clip->g, mesh, number);
}

/* A node of that name, with a mesh under it for each part of the model. They share a skin. */
static const char *add_named_meshes(skin_writer *w, const skinned_part *whole,
                                    const mesh_parts *named, const gltf_node *parent,
                                    const char *name)
{
    gltf_node group = clip_add_node(w->clip, parent, "%s", name);
    uint32_t *joints = number_joints(whole);
    size_t skin = add_skin(w, whole, joints, parent, group.name);
    for (size_t i = 0; i < named->count; i++) {
        skinned_part part = {whole->track, whole->a, named->items[i].triangles};
        gltf_node bounds = add_bounds(w, &part, &group, named->items[i].name);
        gltf_node node = clip_add_node(w->clip, &bounds, "%s", named->items[i].name);
        gltf_set(node.json, "mesh", add_mesh(w, &part, joints, node.name));
        gltf_set(node.json, "skin", skin);
    }
    free(joints);
    return group.name;
}

/* Returns the name of the mesh's node. Only a body's own mesh is split as its model was. */
static const char *add_part(skin_writer *w, const skinned_part *part, const gltf_node *parent,
                            const char *name)
{
    const export_mesh *mesh = part->track->mesh;
    if (strcmp(name, mesh->state->body->name) == 0) {
        mesh_parts named = mesh_parts_of(mesh, part->triangles);
        const char *group =
            named.count > 0 ? add_named_meshes(w, part, &named, parent, name) : NULL;
        mesh_parts_free(&named);
        if (group)
            return group;
    }
    gltf_node bounds = add_bounds(w, part, parent, name);
    gltf_node node = clip_add_node(w->clip, &bounds, "%s", name);
    uint32_t *joints = number_joints(part);
    gltf_set(node.json, "mesh", add_mesh(w, part, joints, node.name));
    gltf_set(node.json, "skin", add_skin(w, part, joints, parent, node.name));
    free(joints);
    return node.name;
}

/* The part shows from that frame on, or with `until` before it. */
static const char *add_switched_part(skin_writer *w, const skinned_part *part, const char *name,
                                     size_t frame, bool until)
{
    gltf_node gate = clip_add_node(w->clip, &w->root, "%s_switch", name);
    clip_switch_scale(w->clip, &gate, frame, until ? 1 : HIDDEN, until ? HIDDEN : 1);
    return add_part(w, part, &gate, name);
}

static void add_other_stages(skin_writer *w, const glb_body *body, const fem_groups *openings,
                             const char *name)
{
    animation *a = body->animation;
    const export_mesh *mesh = a->unbroken_track.mesh;
    skinned_part part = {&a->unbroken_track,
                         a->unbroken,
                         {mesh->triangle_order, .count = mesh->surface.triangle_count}};
    char *own = fem_format("%s_unbroken", name);
    add_switched_part(w, &part, own, body->track->break_frame, true);
    free(own);
    for (size_t f = body->track->break_frame + 1; f < body->track->frame_count; f++) {
        part = (skinned_part){body->track, a, group_members(openings, f)};
        own = fem_format("%s_cracks%zu", name, f);
        if (part.triangles.count > 0)
            add_switched_part(w, &part, own, f, false);
        free(own);
    }
}

const char *glb_add_skinned(gltf_clip *clip, const glb_body *body)
{
    const cache_track *track = body->track;
    const char *name = track->mesh->state->body->name;
    skin_writer w = {clip, body->materials, .root = clip_add_node(clip, NULL, "%s_bones", name)};
    follow_centre(&w, track);
    clip_add_presence(clip, &w.root, track, HIDDEN);
    fem_groups openings = track_triangles_by_opening(track, track->break_frame);
    skinned_part part = {track, body->animation, group_members(&openings, track->break_frame)};
    if (track->break_frame == 0) {
        name = add_part(&w, &part, &w.root, name);
    } else {
        name = add_switched_part(&w, &part, name, track->break_frame, false);
        add_other_stages(&w, body, &openings, name);
    }
    fem_groups_free(&openings);
    free(w.centres);
    return name;
}
