/* The hierarchy of nodes, with their skins and GPU instances. */
#include "import/gltf/parts.h"

/* A node should have one parent, but some files share one; this many more visits are allowed. */
enum { MAX_REPEATS = 100000 };

typedef struct {
    uint32_t node;
    fem_affine world;
    uint32_t parent; /* the number of its visit plus 1, or 0 */
} visit;

typedef FEM_LIST(visit) visit_list;

/* From a 4 x 4 matrix in columns. */
static fem_affine from_matrix(const double m[16])
{
    return (fem_affine){fem_mat_rows(fem_vec(m[0], m[4], m[8]), fem_vec(m[1], m[5], m[9]),
                                     fem_vec(m[2], m[6], m[10])),
                        fem_vec(m[12], m[13], m[14])};
}

static fem_affine from_parts(fem_vec3 translation, const double q[4], fem_vec3 scale)
{
    return fem_trs_matrix(&(fem_trs){translation, {q[0], q[1], q[2], q[3]}, scale});
}

static fem_trs local_parts(const cJSON *node)
{
    fem_trs parts = {.rotation[3] = 1, fem_vec(1, 1, 1)};
    fem_json_numbers(parts.translation.at, 3, node, "translation");
    fem_json_numbers(parts.rotation, 4, node, "rotation");
    fem_json_numbers(parts.scale.at, 3, node, "scale");
    return parts;
}

static fem_affine local_transform(const cJSON *node)
{
    double matrix[16];
    fem_trs parts = local_parts(node);
    return fem_json_numbers(matrix, 16, node, "matrix") ? from_matrix(matrix)
                                                        : fem_trs_matrix(&parts);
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
                     (visit){child, fem_affine_mul(at.world, local_transform(node_at(g, child))),
                             (uint32_t)i + 1});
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
            FEM_PUSH(*visits, (visit){n, local_transform(node_at(g, n)), 0});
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
        FEM_PUSH(*visits, (visit){n, local_transform(node_at(g, n)), 0});
    }
    return descend(visits, g, err);
}

/* A node with no name has that of its mesh. */
static const char *name_of(const fem_gltf *g, const cJSON *node)
{
    const cJSON *mesh = NULL;
    fem_error ignored;
    if (fem_json_string(node, "name") || !fem_json_get(node, "mesh") ||
        fem_gltf_find(&mesh, g, FEM_GLTF_MESHES, fem_json_get(node, "mesh"), &ignored) != FEM_OK)
        return fem_json_string(node, "name");
    return fem_json_string(mesh, "name");
}

/* Makes the rig's nodes. Joints may lie outside the scene, so this covers every node. */
static fem_status find_worlds(fem_affine *worlds, fem_gltf *g, fem_error *err)
{
    visit_list visits = {0};
    fem_status status = visit_all(&visits, g, err);
    fem_rig_add_node(&g->in->rig, NULL, FEM_NONE, fem_affine_identity(), NULL);
    for (const visit *at = visits.items; at < visits.items + visits.count; at++) {
        const cJSON *node = node_at(g, at->node);
        fem_trs parts = local_parts(node);
        worlds[at->node] = at->world;
        g->nodes[at->node].rig_node = fem_rig_add_node(&g->in->rig, name_of(g, node), at->parent,
                                                       local_transform(node), &parts);
    }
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
    fem_gltf_array binds;
    fem_status status =
        fem_gltf_accessor(&binds, g, fem_json_get(skin, "inverseBindMatrices"), 16,
                          (size_t)cJSON_GetArraySize(fem_json_get(skin, "joints")), err);
    for (const cJSON *joint = first_of(skin, "joints"); joint && status == FEM_OK;
         joint = joint->next) {
        uint32_t n;
        if ((status = fem_gltf_index(&n, g, FEM_GLTF_NODES, joint, err)) != FEM_OK)
            break;
        fem_affine bind =
            binds.values ? from_matrix(binds.values + 16 * joints->count) : fem_affine_identity();
        fem_affine rest = binds.values ? fem_affine_mul(worlds[n], bind) : worlds[n];
        FEM_PUSH(*joints, rest);
        fem_rig_add_bone(&g->in->rig, g->nodes[n].rig_node, bind, rest);
    }
    free(binds.values);
    return status;
}

/* Each is a bone of the rig, and with the extension a node too. */
static fem_status find_instances(fem_gltf_placement *placement, fem_gltf *g, const cJSON *node,
                                 fem_affine world, fem_error *err)
{
    fem_rig_builder *rig = &g->in->rig;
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
    placement->first_node = count > 0 ? (uint32_t)rig->node_names.count : placement->node->rig_node;
    placement->first_bone = (uint32_t)rig->bone_nodes.count;
    for (size_t i = 0; i < FEM_MAX(count, 1U) && status == FEM_OK; i++) {
        const double still[4] = {0, 0, 0, 1};
        fem_affine own =
            from_parts(fem_gltf_vector(&parts[TRANSLATION], i),
                       parts[ROTATION].values ? parts[ROTATION].values + 4 * i : still,
                       parts[SCALE].values ? fem_gltf_vector(&parts[SCALE], i) : fem_vec(1, 1, 1));
        FEM_PUSH(placement->instances, fem_affine_mul(world, own));
        if (count > 0)
            fem_rig_add_node(rig, name_of(g, node), placement->node->rig_node, own, NULL);
        fem_rig_add_bone(rig, placement->first_node + (uint32_t)i, fem_affine_identity(),
                         fem_affine_mul(world, own));
    }
    for (int i = 0; i < PARTS; i++)
        free(parts[i].values);
    return status;
}

static void add_morphs(fem_gltf_node *own, fem_rig_builder *rig, const cJSON *mesh,
                       const cJSON *weights)
{
    own->first_morph = (uint32_t)rig->morph_weights.count;
    own->morph_count =
        (uint32_t)cJSON_GetArraySize(fem_json_get(first_of(mesh, "primitives"), "targets"));
    const cJSON *weight = weights ? weights->child : NULL;
    for (uint32_t m = 0; m < own->morph_count; m++, weight = weight ? weight->next : NULL)
        FEM_PUSH(rig->morph_weights, weight ? cJSON_GetNumberValue(weight) : 0);
}

static fem_status add_node(fem_gltf *g, visit at, const fem_affine *worlds, fem_error *err)
{
    const cJSON *node = node_at(g, at.node), *mesh;
    if (!fem_json_get(node, "mesh"))
        return FEM_OK;
    FEM_TRY(fem_gltf_find(&mesh, g, FEM_GLTF_MESHES, fem_json_get(node, "mesh"), err));
    fem_import_start_part(g->in, name_of(g, node));
    fem_gltf_placement placement = {fem_json_get(node, "weights"), .node = &g->nodes[at.node]};
    if (!placement.weights)
        placement.weights = fem_json_get(mesh, "weights");
    add_morphs(&g->nodes[at.node], &g->in->rig, mesh, placement.weights);
    fem_status status = find_instances(&placement, g, node, at.world, err);
    if (status == FEM_OK)
        status = find_joints(&placement.joints, g, node, worlds, err);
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
    g->nodes = FEM_TAKE(&g->in->pool, fem_gltf_node, g->tables[FEM_GLTF_NODES].count);
    g->in->soup.is_rigged = first_of(g->json, "animations") != NULL;
    fem_status status = visit_scene(&visits, g, err);
    if (status == FEM_OK)
        status = find_worlds(worlds, g, err);
    for (size_t i = 0; i < visits.count && status == FEM_OK; i++)
        status = add_node(g, visits.items[i], worlds, err);
    free(visits.items);
    free(worlds);
    return status;
}
