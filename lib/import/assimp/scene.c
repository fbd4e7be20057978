/* From an Assimp scene to polygons in the scene's own axes. */
#include "import/assimp/assimp.h"

typedef struct {
    const struct aiNode *node;
    fem_affine world;
} placed_node;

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

static fem_corner corner_of(const struct aiMesh *mesh, unsigned vertex, fem_affine world)
{
    struct aiVector3D p = mesh->mVertices[vertex];
    return fem_corner_make(fem_affine_point(world, wide_vec(p.x, p.y, p.z)),
                           fem_affine_normal(world, item_of(mesh->mNormals, vertex)),
                           item_of(mesh->mTextureCoords[0], vertex));
}

static fem_status add_mesh(fem_import *in, const struct aiMesh *mesh, fem_affine world,
                           fem_error *err)
{
    bool mirrored = fem_mat_det(world.linear) < 0;
    for (unsigned f = 0; f < mesh->mNumFaces; f++) {
        unsigned count = mesh->mFaces[f].mNumIndices;
        for (unsigned i = 0; i < count; i++) {
            unsigned vertex = mesh->mFaces[f].mIndices[mirrored ? (count - i) % count : i];
            FEM_PUSH(in->polygon, corner_of(mesh, vertex, world));
        }
        in->soup.has_uvs |= count >= 3 && mesh->mTextureCoords[0];
        FEM_TRY(fem_import_end_polygon(in, mesh->mMaterialIndex, err));
    }
    return FEM_OK;
}

fem_status fem_assimp_meshes(fem_import *in, const struct aiScene *scene, fem_affine root,
                             fem_error *err)
{
    FEM_LIST(placed_node) queue = {0};
    fem_status status = FEM_OK;
    FEM_PUSH(queue, (placed_node){scene->mRootNode, root});
    for (size_t n = 0; n < queue.count && status == FEM_OK; n++) {
        placed_node at = queue.items[n];
        for (unsigned i = 0; i < at.node->mNumMeshes && status == FEM_OK; i++)
            status = add_mesh(in, scene->mMeshes[at.node->mMeshes[i]], at.world, err);
        for (unsigned i = 0; i < at.node->mNumChildren; i++) {
            const struct aiNode *child = at.node->mChildren[i];
            fem_affine own = fem_assimp_affine(&child->mTransformation);
            FEM_PUSH(queue, (placed_node){child, fem_affine_mul(at.world, own)});
        }
    }
    free(queue.items);
    return status;
}
