#include "import/gather.h"

#include <assimp/scene.h>
#include <float.h>

/* The point X of a mesh lies at shift + linear X. */
typedef struct {
    const struct aiNode *node;
    fem_mat3 linear;
    fem_vec3 shift;
} placed_node;

/* Assimp keeps single precision. A value that is a decimal of six digits but for that rounding
 * gets the decimal back, so that a box of 0.1 m is not one of 0.100000001 m. */
static double widen(float value)
{
    static const double scales[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    size_t digits = 0;
    while (digits + 1 < FEM_COUNT(scales) && fabsf(value) * scales[digits] < 1e5)
        digits++;
    double decimal = rint(value * scales[digits]) / scales[digits];
    return fabs(decimal - value) <= 1.5 * FLT_EPSILON * fabsf(value) ? decimal : value;
}

static fem_vec3 wide_vec(float x, float y, float z)
{
    return fem_vec(widen(x), widen(y), widen(z));
}

static placed_node place(const struct aiNode *node, fem_mat3 linear, fem_vec3 shift)
{
    const struct aiMatrix4x4 *m = &node->mTransformation;
    fem_mat3 own = fem_mat_rows(wide_vec(m->a1, m->a2, m->a3), wide_vec(m->b1, m->b2, m->b3),
                                wide_vec(m->c1, m->c2, m->c3));
    return (placed_node){node, fem_mat_mul(linear, own),
                         fem_add(shift, fem_mat_apply(linear, wide_vec(m->a4, m->b4, m->c4)))};
}

static fem_corner corner_of(const fem_gathering *g, const struct aiMesh *mesh, unsigned vertex,
                            const placed_node *at, fem_mat3 for_normals)
{
    struct aiVector3D p = mesh->mVertices[vertex];
    fem_corner corner = {
        .position = fem_add(at->shift, fem_mat_apply(at->linear, wide_vec(p.x, p.y, p.z)))};
    if (mesh->mNormals && !g->ignore_normals) {
        struct aiVector3D n = mesh->mNormals[vertex];
        fem_vec3 normal = fem_unit(fem_mat_apply(for_normals, fem_vec(n.x, n.y, n.z)));
        if (isfinite(fem_length(normal)))
            fem_to_floats(corner.normal, normal);
    }
    if (mesh->mTextureCoords[0]) {
        struct aiVector3D uv = mesh->mTextureCoords[0][vertex];
        corner.uv[0] = isfinite(uv.x) ? uv.x : 0;
        corner.uv[1] = isfinite(uv.y) ? uv.y : 0;
    }
    return corner;
}

static fem_status add_mesh(fem_gathering *g, const struct aiMesh *mesh, const placed_node *at,
                           fem_error *err)
{
    if (g->soup.looks.count + mesh->mNumFaces > FEM_MOST_TRIANGLES)
        return fem_fail(err, FEM_BAD_INPUT, "it has over %d triangles: decimate it first",
                        FEM_MOST_TRIANGLES);
    bool mirrored = fem_mat_det(at->linear) < 0, finite = true;
    fem_mat3 for_normals = fem_mat_scale(fem_mat_cofactor(at->linear), mirrored ? -1 : 1);
    FEM_LIST(fem_corner) corners = {0};
    for (unsigned f = 0; f < mesh->mNumFaces && finite; f++) {
        unsigned count = mesh->mFaces[f].mNumIndices;
        if (count < 3)
            continue;
        corners.count = 0;
        for (unsigned i = 0; i < count; i++) {
            unsigned vertex = mesh->mFaces[f].mIndices[mirrored ? (count - i) % count : i];
            FEM_PUSH(corners, corner_of(g, mesh, vertex, at, for_normals));
            finite &= fem_length(corners.items[i].position) <= FLT_MAX;
        }
        fem_soup_add_polygon(&g->soup, corners.items, count, mesh->mMaterialIndex);
        g->soup.has_uvs |= mesh->mTextureCoords[0] != NULL;
        g->face_count++;
    }
    free(corners.items);
    if (!finite)
        return fem_fail(err, FEM_BAD_INPUT, "a vertex is not at a finite place: export it again");
    return FEM_OK;
}

fem_status fem_gather(fem_gathering *gathering, const struct aiScene *scene, fem_error *err)
{
    FEM_LIST(placed_node) queue = {0};
    fem_status status = FEM_OK;
    if (scene->mRootNode)
        FEM_PUSH(queue, place(scene->mRootNode, fem_mat_identity(), gathering->origin));
    for (size_t n = 0; n < queue.count && status == FEM_OK; n++) {
        placed_node at = queue.items[n];
        for (unsigned i = 0; i < at.node->mNumMeshes && status == FEM_OK; i++)
            status = add_mesh(gathering, scene->mMeshes[at.node->mMeshes[i]], &at, err);
        for (unsigned i = 0; i < at.node->mNumChildren; i++)
            FEM_PUSH(queue, place(at.node->mChildren[i], at.linear, at.shift));
    }
    free(queue.items);
    return status;
}
