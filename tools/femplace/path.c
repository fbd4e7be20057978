#include "path.h"

#include "base/rotation.h"
#include "body/rig.h"
#include "columns.h"
#include "import/format.h"
#include "import/model.h"

#include <strings.h>

static const double NODE_RATE = 120; /* keys a second */
enum { MAX_NODE_KEYS = 200000 };

/* Two rotations about one axis may be any number of turns apart. */
static void add_key(path_source *path, double time, fem_vec3 shift, fem_vec3 rotation, bool winds)
{
    fem_path_key key = {time, shift, .rotation = rotation};
    if (path->keys.count > 0) {
        const fem_path_key *last = &path->keys.items[path->keys.count - 1];
        winds &= fem_length(fem_cross(fem_unit(rotation), fem_unit(last->rotation))) < 1e-6;
        key.turned = fem_add(last->turned,
                             winds ? fem_sub(rotation, last->rotation)
                                   : fem_rotation_between(fem_rotation_from_vector(last->rotation),
                                                          fem_rotation_from_vector(rotation)));
    }
    FEM_PUSH(path->keys, key);
}

static fem_status read_table(path_source *path, fem_text *notes, fem_error *err)
{
    enum { TIME, X, AX = X + 3, QX = AX + 4, COUNT = QX + 4 };
    static const column_kind kinds[COUNT] = {
        {"time", "s"}, {"x", "m"}, {"y", "m"}, {"z", "m"},
        {"ax", ""},    {"ay", ""}, {"az", ""}, {"degrees", "degrees"},
        {"qx", ""},    {"qy", ""}, {"qz", ""}, {"qw", ""}};
    number_table table = {0};
    fem_status status = number_table_read(&table, path->file, kinds, COUNT, QX, notes, err);
    if (status == FEM_OK && !table.given[TIME])
        status = fem_fail(err, FEM_BAD_INPUT, "%s has no column named time", path->file);
    for (size_t r = 0; r < table.row_count && status == FEM_OK; r++) {
        const double *row = table.numbers + r * COUNT;
        fem_vec3 rotation;
        status = number_table_rotation(&rotation, &table, r, AX, QX, err);
        if (status == FEM_OK && !(r > 0 ? row[TIME] > row[TIME - COUNT] + 1e-9 : row[TIME] >= 0))
            status = fem_fail(err, FEM_BAD_INPUT,
                              "%s: row %zu is at %g s: the times must rise from 0 or later",
                              path->file, r + 1, row[TIME]);
        if (status == FEM_OK)
            add_key(path, row[TIME], fem_vec(row[X], row[X + 1], row[X + 2]), rotation,
                    !table.given[QX + 3]);
    }
    if (status == FEM_OK && path->keys.count < 2)
        status = fem_fail(err, FEM_BAD_INPUT, "%s has one key, and a path needs two", path->file);
    number_table_free(&table);
    return status;
}

static bool moves_node(const fem_channel *channel, uint32_t node)
{
    return channel->property != FEM_MORPH_WEIGHT && (node == FEM_NONE || channel->target == node);
}

/* By default the first clip that moves the node, and the one node that it moves. */
static fem_status choose_node(uint32_t *clip, uint32_t *node, const path_source *path,
                              const fem_animation *a, fem_error *err)
{
    *clip = *node = FEM_NONE;
    if (path->node)
        FEM_TRY(fem_animation_find_node(node, a, "node", path->node, err));
    if (path->clip)
        FEM_TRY(fem_animation_find_clip(clip, a, path->clip, err));
    if (a->clip_count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "the model has no clips: export it with its animation");
    for (size_t c = 0; c < a->channel_count && *clip == FEM_NONE; c++)
        *clip = moves_node(&a->channels[c], *node) ? a->channels[c].clip : FEM_NONE;
    *clip = *clip == FEM_NONE ? 0 : *clip;
    bool several = false;
    for (const fem_channel *c = a->channels; c < a->channels + a->channel_count && !path->node; c++)
        if (c->clip == *clip && moves_node(c, FEM_NONE)) {
            several |= *node != FEM_NONE && *node != c->target;
            *node = c->target;
        }
    if (*node != FEM_NONE && !several)
        return FEM_OK;
    fem_text list = {0};
    fem_names_list(&list, a->node_names, a->node_count);
    fem_error_set(err, "choose one of its nodes with --node: %s", list.items ? list.items : "");
    free(list.items);
    return FEM_BAD_INPUT;
}

static fem_status sample_node(path_source *path, const fem_animation *a, fem_error *err)
{
    uint32_t clip, node;
    FEM_TRY(choose_node(&clip, &node, path, a, err));
    fem_rig rig;
    fem_rig_start(&rig, a, clip);
    rig.repeats = false;
    fem_affine back = fem_affine_inverse(rig.nodes[node]);
    path->origin = rig.nodes[node].translation;
    size_t steps = (size_t)fem_clamp(ceil(rig.duration * NODE_RATE - 1e-3), 1, MAX_NODE_KEYS);
    bool finite = true;
    for (size_t k = 0; k <= steps && finite; k++) {
        double time = fem_max(rig.duration, 1 / NODE_RATE) * (double)k / (double)steps;
        fem_rig_pose(&rig, time);
        fem_mat3 change = fem_mat_mul(rig.nodes[node].linear, back.linear);
        finite = fem_length(rig.nodes[node].translation) + fem_mat_dot(change, change) < 1e15;
        if (finite)
            add_key(path, time, fem_sub(rig.nodes[node].translation, path->origin),
                    fem_rotation_between(fem_mat_identity(), fem_rotation_nearest(change)), false);
    }
    fem_rig_free(&rig);
    return finite ? FEM_OK : fem_fail(err, FEM_BAD_INPUT, "the node goes out of range");
}

static bool is_model(const path_source *path)
{
    static const char *const extensions[] = {"glb", "gltf", "fbx", "dae", "vrm"};
    for (size_t i = 0; i < FEM_COUNT(extensions); i++)
        if (strcasecmp(fem_path_extension(path->file), extensions[i]) == 0)
            return true;
    return path->node || path->clip;
}

fem_status path_load(path_source *path, const char *assets, fem_text *notes, fem_error *err)
{
    path->is_node = is_model(path);
    if (!path->is_node)
        return read_table(path, notes, err);
    fem_model model = {.assets = assets, .needs_no_faces = true};
    fem_status status = fem_model_read(&model, path->file, err);
    if (status == FEM_OK && (status = sample_node(path, &model.animation, err)) != FEM_OK)
        fem_error_prefix(err, "%s", path->file);
    fem_model_free(&model);
    return status;
}

void path_free(path_source *path)
{
    free(path->file);
    free(path->keys.items);
}
