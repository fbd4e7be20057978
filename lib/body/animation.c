#include "body/animation.h"

#include "base/rotation.h"

#include <string.h>

enum { LONGEST_LIST = 600 }; /* bytes of names in a message */

static fem_status check_names(char (*names)[FEM_NAME_SIZE], size_t count, fem_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (names[i][FEM_NAME_SIZE - 1] != '\0')
            return fem_fail(err, FEM_BAD_INPUT, "the name of a node or a clip has no end");
    return FEM_OK;
}

static fem_status check_channel(const fem_animation *a, const fem_channel *channel, fem_error *err)
{
    size_t targets = channel->property == FEM_MORPH_WEIGHT ? a->morph_count : a->node_count;
    if (channel->clip >= a->clip_count || channel->target >= targets ||
        channel->property > FEM_MORPH_WEIGHT || channel->interpolation > FEM_CUBIC_KEYS ||
        channel->key_count == 0 || (size_t)channel->first_key + channel->key_count > a->key_count)
        return fem_fail(err, FEM_BAD_INPUT, "a channel of a clip is out of range");
    const fem_keyframe *keys = a->keys + channel->first_key;
    for (size_t k = 1; k < channel->key_count; k++)
        if (!(keys[k].time >= keys[k - 1].time))
            return fem_fail(err, FEM_BAD_INPUT, "the keys of a clip go back in time");
    return FEM_OK;
}

static fem_status check_mesh(const fem_animation *a, fem_error *err)
{
    for (size_t v = 0; v < a->vertex_count; v++) {
        fem_vertex_ends first = fem_vertex_starts(a, v), end = a->vertex_ends[v];
        if (end.influence <= first.influence || end.influence > a->influence_count ||
            end.offset < first.offset || end.offset > a->offset_count)
            return fem_fail(err, FEM_BAD_INPUT, "the bones of vertex %zu are out of range", v);
    }
    FEM_TRY(fem_check_indices("bones", a->influence_bones, a->influence_count, a->bone_count, false,
                              err));
    FEM_TRY(fem_check_indices("morph targets", a->offset_morphs, a->offset_count, a->morph_count,
                              false, err));
    FEM_TRY(fem_check_indices("animated corners", a->triangles, 3 * a->triangle_count,
                              a->vertex_count, false, err));
    FEM_TRY(fem_check_indices("drawn vertices", a->drawn_vertices, a->drawn_count, a->vertex_count,
                              false, err));
    return fem_check_indices("triangles of the hull's vertices", a->hull_triangles, a->hull_count,
                             a->triangle_count, false, err);
}

fem_status fem_animation_check(const fem_animation *animation, fem_error *err)
{
    const fem_animation *a = animation;
    FEM_TRY(check_names(a->node_names, a->node_count, err));
    FEM_TRY(check_names(a->clip_names, a->clip_count, err));
    for (size_t n = 0; n < a->node_count; n++)
        FEM_TRY(fem_check_indices("parents of nodes", &a->node_parents[n], 1, n, true, err));
    FEM_TRY(fem_check_indices("nodes of bones", a->bone_nodes, a->bone_count, a->node_count, false,
                              err));
    for (size_t c = 0; c < a->channel_count; c++)
        FEM_TRY(check_channel(a, &a->channels[c], err));
    FEM_TRY(fem_check_indices("played clip", &a->played, 1, a->clip_count, false, err));
    return check_mesh(a, err);
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_animation *a = view;
    if (a->triangle_count == 0 || (a->drawn_count + a->hull_count > 0 && body->kind != FEM_RIGID))
        return fem_fail(err, FEM_BAD_INPUT, "the animation does not fit its body");
    return fem_animation_check(a, err);
}

static const fem_field FIELDS[] = {
    FEM_ARRAY(fem_animation, "node_names", node_names, FEM_U8, node_count),
    FEM_ARRAY(fem_animation, "node_parents", node_parents, FEM_U32, node_count),
    FEM_ARRAY(fem_animation, "node_matrices", node_matrices, FEM_F64, node_count),
    FEM_ARRAY(fem_animation, "node_parts", node_parts, FEM_F64, node_count),
    FEM_ARRAY(fem_animation, "bone_nodes", bone_nodes, FEM_U32, bone_count),
    FEM_ARRAY(fem_animation, "bone_binds", bone_binds, FEM_F64, bone_count),
    FEM_ARRAY(fem_animation, "bone_rests", bone_rests, FEM_F64, bone_count),
    FEM_ARRAY(fem_animation, "points", points, FEM_F64, vertex_count),
    FEM_ARRAY(fem_animation, "vertex_ends", vertex_ends, FEM_U32, vertex_count),
    FEM_ARRAY(fem_animation, "bones", influence_bones, FEM_U32, influence_count),
    FEM_ARRAY(fem_animation, "weights", influence_weights, FEM_F32, influence_count),
    FEM_ARRAY(fem_animation, "offset_morphs", offset_morphs, FEM_U32, offset_count),
    FEM_ARRAY(fem_animation, "offsets", offsets, FEM_F32, offset_count),
    FEM_ARRAY(fem_animation, "morph_weights", morph_weights, FEM_F64, morph_count),
    FEM_ARRAY(fem_animation, "triangles", triangles, FEM_U32, triangle_count),
    FEM_ARRAY(fem_animation, "clip_names", clip_names, FEM_U8, clip_count),
    FEM_ARRAY(fem_animation, "channels", channels, FEM_U32, channel_count),
    FEM_ARRAY(fem_animation, "keys", keys, FEM_F32, key_count),
    FEM_VALUE(fem_animation, "played", played, FEM_U32),
    FEM_OPTIONAL(fem_animation, "drawn_vertices", drawn_vertices, FEM_U32, drawn_count),
    FEM_OPTIONAL(fem_animation, "hull_sources", hull_triangles, FEM_U32, hull_count),
};

const fem_chunk_type fem_animation_chunk = {FEM_LAYOUT("ANIM", 1, fem_animation, FIELDS),
                                            "animation",
                                            "mesh2tet, mesh2shell or mesh2rigid",
                                            {"MESH", "HULL"},
                                            .check = check};

fem_status fem_animation_get(const fem_body *body, fem_animation *animation, fem_error *err)
{
    *animation = (fem_animation){0};
    return fem_body_has(body, &fem_animation_chunk)
               ? fem_body_get(body, &fem_animation_chunk, animation, err)
               : FEM_OK;
}

fem_affine fem_trs_matrix(const fem_trs *parts)
{
    const double *q = parts->rotation;
    double length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3])), unit[4] = {0, 0, 0, 1};
    for (int i = 0; i < 4 && length > 0; i++)
        unit[i] = q[i] / length;
    fem_vec3 s = parts->scale;
    fem_mat3 stretch = fem_mat_rows(fem_vec(s.x, 0, 0), fem_vec(0, s.y, 0), fem_vec(0, 0, s.z));
    return (fem_affine){fem_mat_mul(fem_rotation_from_quaternion(unit), stretch),
                        parts->translation};
}

void fem_names_list(fem_text *text, char (*names)[FEM_NAME_SIZE], size_t count)
{
    size_t start = text->count, left = 0, last = count;
    for (size_t i = 0; i < count; i++) {
        if (!names[i][0] || (last < count && strcmp(names[i], names[last]) == 0))
            continue;
        if (text->count - start < LONGEST_LIST)
            fem_text_add(text, "%s%s", last < count ? ", " : "", names[i]);
        else
            left++;
        last = i;
    }
    if (left > 0)
        fem_text_add(text, " and %zu more", left);
}

fem_status fem_name_missing(const char *noun, const char *name, char (*names)[FEM_NAME_SIZE],
                            size_t count, fem_error *err)
{
    fem_text list = {0};
    fem_names_list(&list, names, count);
    if (list.count > 0)
        fem_error_set(err, "no %s is named '%.100s'. The %ss are: %s", noun, name, noun,
                      list.items);
    else
        fem_error_set(err, "no %s is named '%.100s': the model has none", noun, name);
    fem_free(list.items);
    return FEM_BAD_INPUT;
}

static bool find_name(uint32_t *found, const char *name, char (*names)[FEM_NAME_SIZE], size_t count)
{
    char cut[FEM_NAME_SIZE];
    fem_name_copy(cut, name);
    for (*found = 0; *found < count && name[0]; ++*found)
        if (strcmp(names[*found], cut) == 0)
            return true;
    return false;
}

fem_status fem_animation_find_clip(uint32_t *clip, const fem_animation *animation, const char *name,
                                   fem_error *err)
{
    if (find_name(clip, name, animation->clip_names, animation->clip_count))
        return FEM_OK;
    char *end;
    unsigned long number = strtoul(name, &end, 10);
    for (*clip = 0; *clip < animation->clip_count; ++*clip) {
        const char *bar = strrchr(animation->clip_names[*clip], '|');
        if ((bar && strcmp(bar + 1, name) == 0) || (end > name && !*end && number == *clip))
            return FEM_OK;
    }
    return fem_name_missing("clip", name, animation->clip_names, animation->clip_count, err);
}

fem_status fem_animation_find_node(uint32_t *node, const fem_animation *animation, const char *noun,
                                   const char *name, fem_error *err)
{
    return find_name(node, name, animation->node_names, animation->node_count)
               ? FEM_OK
               : fem_name_missing(noun, name, animation->node_names, animation->node_count, err);
}
