/* The hierarchy of nodes, with their skins and GPU instances. */
#include "base/rotation.h"
#include "import/gltf/parts.h"

/* A node should have one parent, but some files share one; this many more visits are allowed. */
enum { MAX_REPEATS = 100000 };

typedef struct {
    uint32_t node;
    fem_affine world;
} visit;

typedef FEM_LIST(visit) visit_list;

/* From a 4 x 4 matrix in columns. */
static fem_affine from_matrix(const double m[16])
{
    return (fem_affine){fem_mat_rows(fem_vec(m[0], m[4], m[8]), fem_vec(m[1], m[5], m[9]),
                                     fem_vec(m[2], m[6], m[10])),
                        fem_vec(m[12], m[13], m[14])};
}

static fem_affine from_parts(fem_vec3 translation, const double rotation[4], fem_vec3 scale)
{
    double length = hypot(hypot(rotation[0], rotation[1]), hypot(rotation[2], rotation[3]));
    double unit[4] = {0, 0, 0, 1};
    for (int i = 0; i < 4 && length > 0; i++)
        unit[i] = rotation[i] / length;
    fem_mat3 stretch =
        fem_mat_rows(fem_vec(scale.x, 0, 0), fem_vec(0, scale.y, 0), fem_vec(0, 0, scale.z));
    return (fem_affine){fem_mat_mul(fem_rotation_from_quaternion(unit), stretch), translation};
}

static fem_affine local_transform(const cJSON *node)
{
    double matrix[16], rotation[4] = {0, 0, 0, 1};
    if (fem_json_numbers(matrix, 16, node, "matrix"))
        return from_matrix(matrix);
    fem_vec3 translation = {0}, scale = fem_vec(1, 1, 1);
    fem_json_numbers(translation.at, 3, node, "translation");
    fem_json_numbers(rotation, 4, node, "rotation");
    fem_json_numbers(scale.at, 3, node, "scale");
    return from_parts(translation, rotation, scale);
}

static const cJSON *first_of(const cJSON *object, const char *key)
{
    const cJSON *array = fem_json_get(object, key);
    return array ? array->child : NULL;
}

static const cJSON *node_at(const fem_gltf *g, uint32_t node)
{
    return g->tables[FEM_GLTF_NODES].items[node];
}

/* Appends the descendants of the nodes in the list, parents first. */
static fem_status descend(visit_list *visits, const fem_gltf *g, fem_error *err)
{
    for (size_t i = 0; i < visits->count; i++) {
        const visit at = visits->items[i];
        for (const cJSON *c = first_of(node_at(g, at.node), "children"); c; c = c->next) {
            uint32_t child;
            FEM_TRY(fem_gltf_index(&child, g, FEM_GLTF_NODES, c, err));
            if (visits->count > g->tables[FEM_GLTF_NODES].count + MAX_REPEATS)
                return fem_fail(err, FEM_BAD_INPUT, "its nodes do not form a tree");
            FEM_PUSH(*visits,
                     (visit){child, fem_affine_mul(at.world, local_transform(node_at(g, child)))});
        }
    }
    return FEM_OK;
}

static fem_status visit_all(visit_list *visits, const fem_gltf *g, fem_error *err)
{
    size_t count = g->tables[FEM_GLTF_NODES].count;
    bool *is_child = FEM_TAKE(&g->in->pool, bool, count);
    for (uint32_t n = 0, child; n < count; n++)
        for (const cJSON *c = first_of(node_at(g, n), "children"); c; c = c->next) {
            FEM_TRY(fem_gltf_index(&child, g, FEM_GLTF_NODES, c, err));
            is_child[child] = true;
        }
    for (uint32_t n = 0; n < count; n++)
        if (!is_child[n])
            FEM_PUSH(*visits, (visit){n, local_transform(node_at(g, n))});
    return descend(visits, g, err);
}

static fem_status visit_scene(visit_list *visits, const fem_gltf *g, fem_error *err)
{
    if (g->tables[FEM_GLTF_SCENES].count == 0)
        return visit_all(visits, g, err);
    const cJSON *scene = g->tables[FEM_GLTF_SCENES].items[0];
    if (fem_json_get(g->json, "scene"))
        FEM_TRY(fem_gltf_find(&scene, g, FEM_GLTF_SCENES, fem_json_get(g->json, "scene"), err));
    for (const cJSON *root = first_of(scene, "nodes"); root; root = root->next) {
        uint32_t n;
        FEM_TRY(fem_gltf_index(&n, g, FEM_GLTF_NODES, root, err));
        FEM_PUSH(*visits, (visit){n, local_transform(node_at(g, n))});
    }
    return descend(visits, g, err);
}

/* Joints may lie outside the scene, so this covers every node. */
static fem_status find_worlds(fem_affine *worlds, const fem_gltf *g, fem_error *err)
{
    visit_list visits = {0};
    fem_status status = visit_all(&visits, g, err);
    for (size_t i = 0; i < visits.count; i++)
        worlds[visits.items[i].node] = visits.items[i].world;
    free(visits.items);
    return status;
}

static fem_status find_joints(fem_affines *joints, fem_gltf *g, const cJSON *node,
                              const fem_affine *worlds, fem_error *err)
{
    if (!fem_json_get(node, "skin"))
        return FEM_OK;
    const cJSON *skin;
    FEM_TRY(fem_gltf_find(&skin, g, FEM_GLTF_SKINS, fem_json_get(node, "skin"), err));
    for (const cJSON *joint = first_of(skin, "joints"); joint; joint = joint->next) {
        uint32_t n;
        FEM_TRY(fem_gltf_index(&n, g, FEM_GLTF_NODES, joint, err));
        FEM_PUSH(*joints, worlds[n]);
    }
    fem_gltf_array binds;
    fem_status status = fem_gltf_accessor(&binds, g, fem_json_get(skin, "inverseBindMatrices"), 16,
                                          joints->count, err);
    for (size_t j = 0; status == FEM_OK && binds.values && j < joints->count; j++)
        joints->items[j] = fem_affine_mul(joints->items[j], from_matrix(binds.values + 16 * j));
    free(binds.values);
    return status;
}

static fem_status find_instances(fem_affines *instances, fem_gltf *g, const cJSON *node,
                                 fem_affine world, fem_error *err)
{
    enum { TRANSLATION, ROTATION, SCALE, PARTS };
    static const char *const keys[PARTS] = {"TRANSLATION", "ROTATION", "SCALE"};
    const cJSON *attributes =
        fem_json_get(fem_gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    fem_gltf_array parts[PARTS] = {0};
    fem_status status = FEM_OK;
    size_t count = 0;
    for (int i = 0; i < PARTS && status == FEM_OK; i++) {
        status = fem_gltf_accessor(&parts[i], g, fem_json_get(attributes, keys[i]),
                                   i == ROTATION ? 4 : 3, count, err);
        count = count ? count : parts[i].count;
        if (status == FEM_OK && parts[i].values && parts[i].count == 0)
            status = fem_fail(err, FEM_BAD_INPUT, "a node's %s has no instances", keys[i]);
    }
    for (size_t i = 0; i < FEM_MAX(count, 1U) && status == FEM_OK; i++) {
        const double still[4] = {0, 0, 0, 1};
        fem_affine own =
            from_parts(fem_gltf_vector(&parts[TRANSLATION], i),
                       parts[ROTATION].values ? parts[ROTATION].values + 4 * i : still,
                       parts[SCALE].values ? fem_gltf_vector(&parts[SCALE], i) : fem_vec(1, 1, 1));
        FEM_PUSH(*instances, fem_affine_mul(world, own));
    }
    for (int i = 0; i < PARTS; i++)
        free(parts[i].values);
    return status;
}

static fem_status add_node(fem_gltf *g, visit at, const fem_affine *worlds, fem_error *err)
{
    const cJSON *node = node_at(g, at.node), *mesh;
    if (!fem_json_get(node, "mesh"))
        return FEM_OK;
    FEM_TRY(fem_gltf_find(&mesh, g, FEM_GLTF_MESHES, fem_json_get(node, "mesh"), err));
    const char *name = fem_json_string(node, "name");
    fem_import_start_part(g->in, name ? name : fem_json_string(mesh, "name"));
    fem_gltf_placement placement = {.weights = fem_json_get(node, "weights")};
    if (!placement.weights)
        placement.weights = fem_json_get(mesh, "weights");
    fem_status status = find_joints(&placement.joints, g, node, worlds, err);
    if (status == FEM_OK)
        status = find_instances(&placement.instances, g, node, at.world, err);
    for (const cJSON *p = first_of(mesh, "primitives"); p && status == FEM_OK; p = p->next)
        status = fem_gltf_add_primitive(g, p, &placement, err);
    free(placement.joints.items);
    free(placement.instances.items);
    return status;
}

fem_status fem_gltf_add_scene(fem_gltf *g, fem_error *err)
{
    fem_affine *worlds = FEM_NEW(fem_affine, g->tables[FEM_GLTF_NODES].count);
    visit_list visits = {0};
    fem_status status = visit_scene(&visits, g, err);
    if (status == FEM_OK && g->tables[FEM_GLTF_SKINS].count > 0)
        status = find_worlds(worlds, g, err);
    for (size_t i = 0; i < visits.count && status == FEM_OK; i++)
        status = add_node(g, visits.items[i], worlds, err);
    free(visits.items);
    free(worlds);
    return status;
}
