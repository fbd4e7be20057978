/* From an Assimp scene to polygons in the scene's own axes. */
#include "import/assimp/assimp.h"

#include <string.h>

static fem_vec3 wide_vec(float x, float y, float z)
{
    return fem_vec(fem_float_to_decimal(x), fem_float_to_decimal(y), fem_float_to_decimal(z));
}

fem_affine fem_assimp_affine(const struct aiMatrix4x4 *m)
{
    return (fem_affine){fem_mat_rows(wide_vec(m->a1, m->a2, m->a3), wide_vec(m->b1, m->b2, m->b3),
                                     wide_vec(m->c1, m->c2, m->c3)),
                        wide_vec(m->a4, m->b4, m->c4)};
}

static fem_vec3 item_of(const struct aiVector3D *array, unsigned i)
{
    return array ? fem_vec(array[i].x, array[i].y, array[i].z) : (fem_vec3){0};
}

/* In the older formats a colour texture hides the vertex colours, which are then often masks. */
static bool shows_colours(const fem_import *in, const struct aiScene *scene,
                          const struct aiMesh *mesh)
{
    const struct aiMaterial *material = scene->mMaterials[mesh->mMaterialIndex];
    return mesh->mColors[0] &&
           (in->materials_are_numbered ||
            (aiGetMaterialTextureCount(material, aiTextureType_DIFFUSE) == 0 &&
             aiGetMaterialTextureCount(material, aiTextureType_BASE_COLOR) == 0));
}

static uint32_t extras_of(fem_import *in, const struct aiMesh *mesh, unsigned vertex,
                          fem_affine world, bool coloured)
{
    fem_soup *soup = &in->soup;
    fem_attributes extras = FEM_NO_EXTRAS;
    bool any = false;
    if (mesh->mNormals && mesh->mTangents && mesh->mBitangents) {
        fem_vec3 normal = fem_affine_normal(world, item_of(mesh->mNormals, vertex));
        fem_vec3 tangent = fem_mat_apply(world.linear, item_of(mesh->mTangents, vertex));
        fem_vec3 bitangent = fem_mat_apply(world.linear, item_of(mesh->mBitangents, vertex));
        fem_to_floats(extras.tangent, fem_unit(tangent));
        extras.tangent[3] = fem_dot(fem_cross(normal, tangent), bitangent) < 0 ? -1 : 1;
        soup->has_tangents = any = true;
    }
    if (coloured) {
        struct aiColor4D colour = mesh->mColors[0][vertex];
        memcpy(extras.colour, (float[]){colour.r, colour.g, colour.b, colour.a},
               sizeof extras.colour);
        for (int i = 0; i < 3 && !in->materials_are_numbered; i++) /* only glTF's are linear */
            extras.colour[i] = fem_linear_from_srgb(fem_clamp(extras.colour[i], 0, 1));
        soup->has_colours = any = true;
    }
    for (int set = 1; set < FEM_UV_SETS && mesh->mTextureCoords[0]; set++)
        if (mesh->mTextureCoords[set]) {
            extras.uv_sets[set][0] = mesh->mTextureCoords[set][vertex].x;
            extras.uv_sets[set][1] = mesh->mTextureCoords[set][vertex].y;
            soup->has_uvs = soup->has_uv_set[set] = any = true;
        }
    return any ? fem_soup_extras(soup, extras) : 0;
}

static uint32_t material_of(const fem_import *in, const struct aiScene *scene,
                            const struct aiMesh *mesh)
{
    struct aiString name;
    if (!in->materials_are_numbered)
        return mesh->mMaterialIndex;
    if (aiGetMaterialString(scene->mMaterials[mesh->mMaterialIndex], AI_MATKEY_NAME, &name))
        return FEM_NONE;
    char *end;
    unsigned long number = strtoul(name.data, &end, 10);
    return end > name.data && number < in->materials.count ? (uint32_t)number : FEM_NONE;
}

static fem_status add_mesh(fem_import *in, const struct aiScene *scene, const struct aiMesh *mesh,
                           fem_affine world, const uint32_t *rig_vertices, fem_error *err)
{
    bool mirrored = fem_mat_det(world.linear) < 0, coloured = shows_colours(in, scene, mesh);
    uint32_t material = material_of(in, scene, mesh);
    for (unsigned f = 0; f < mesh->mNumFaces; f++) {
        unsigned count = mesh->mFaces[f].mNumIndices;
        for (unsigned i = 0; i < count; i++) {
            unsigned vertex = mesh->mFaces[f].mIndices[mirrored ? (count - i) % count : i];
            struct aiVector3D p = mesh->mVertices[vertex];
            fem_corner corner =
                fem_corner_make(fem_affine_point(world, wide_vec(p.x, p.y, p.z)),
                                fem_affine_normal(world, item_of(mesh->mNormals, vertex)),
                                item_of(mesh->mTextureCoords[0], vertex));
            corner.extras = extras_of(in, mesh, vertex, world, coloured);
            corner.rig_vertex = rig_vertices ? rig_vertices[vertex] : 0;
            FEM_PUSH(in->polygon, corner);
        }
        in->soup.has_uvs |= count >= 3 && mesh->mTextureCoords[0];
        FEM_TRY(fem_import_end_polygon(in, material, err));
    }
    return FEM_OK;
}

static void note_hidden_colours(fem_import *in, const struct aiScene *scene)
{
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        if (scene->mMeshes[i]->mColors[0] && !shows_colours(in, scene, scene->mMeshes[i])) {
            fem_text_add(&in->model->notes, "vertex colours under a colour texture are left out\n");
            return;
        }
}

static fem_assimp_tree list_nodes(fem_import *in, const struct aiScene *scene, fem_affine root)
{
    fem_assimp_tree tree = {0};
    FEM_PUSH(tree.nodes, (fem_assimp_node){scene->mRootNode, root, FEM_NONE});
    fem_rig_add_node(&in->rig, NULL, FEM_NONE, fem_affine_identity(), NULL);
    fem_assimp_add_node(in, scene->mRootNode, 0, root);
    for (uint32_t n = 0; n < tree.nodes.count; n++) {
        fem_assimp_node at = tree.nodes.items[n];
        for (unsigned i = 0; i < at.node->mNumChildren; i++) {
            const struct aiNode *child = at.node->mChildren[i];
            fem_affine own = fem_assimp_affine(&child->mTransformation);
            FEM_PUSH(tree.nodes, (fem_assimp_node){child, fem_affine_mul(at.world, own), FEM_NONE});
            fem_assimp_add_node(in, child, n + 1, own);
        }
    }
    return tree;
}

fem_status fem_assimp_meshes(fem_import *in, const struct aiScene *scene, fem_affine root,
                             fem_error *err)
{
    fem_assimp_tree tree = list_nodes(in, scene, root);
    fem_status status = FEM_OK;
    in->soup.is_rigged = scene->mNumAnimations > 0;
    for (uint32_t n = 0; n < tree.nodes.count && status == FEM_OK; n++) {
        fem_assimp_node at = tree.nodes.items[n];
        in->soup.node = n + 1;
        if (at.node->mNumMeshes > 0)
            fem_import_start_part(in, at.node->mName.data);
        for (unsigned i = 0; i < at.node->mNumMeshes && status == FEM_OK; i++) {
            const struct aiMesh *mesh = scene->mMeshes[at.node->mMeshes[i]];
            uint32_t *rigged = in->soup.is_rigged ? fem_assimp_rig_mesh(in, &tree, n, mesh) : NULL;
            status = add_mesh(in, scene, mesh, at.world, rigged, err);
            free(rigged);
        }
    }
    fem_assimp_clips(in, &tree, scene);
    note_hidden_colours(in, scene);
    free(tree.nodes.items);
    free(tree.morphing.items);
    return status;
}
