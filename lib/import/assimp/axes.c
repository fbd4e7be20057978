/* Units and up axes. What Assimp does about an FBX file's depends on its version, but it does all
 * of that in the root's transform, which the file itself cannot set: we put our own there. */
#include "import/assimp/assimp.h"

#include <string.h>

static const double SAME = 1e-6; /* within the rounding of single precision */

static const struct aiMetadataEntry *find_entry(const struct aiScene *scene, const char *key)
{
    const struct aiMetadata *data = scene->mMetaData;
    for (unsigned i = 0; data && i < data->mNumProperties; i++)
        if (strcmp(data->mKeys[i].data, key) == 0 && data->mValues[i].mData)
            return &data->mValues[i];
    return NULL;
}

static double stated_number(const struct aiScene *scene, const char *key, double otherwise)
{
    const struct aiMetadataEntry *entry = find_entry(scene, key);
    if (entry && entry->mType == AI_INT32)
        return *(const int32_t *)entry->mData;
    if (entry && entry->mType == AI_FLOAT)
        return fem_float_to_decimal(*(const float *)entry->mData);
    return entry && entry->mType == AI_DOUBLE ? *(const double *)entry->mData : otherwise;
}

/* Whether the name of the importer that Assimp chose has that word. */
static bool imported_as(const struct aiScene *scene, const char *word)
{
    const struct aiMetadataEntry *entry = find_entry(scene, "SourceAsset_Format");
    return entry && entry->mType == AI_AISTRING &&
           strstr(((const struct aiString *)entry->mData)->data, word);
}

/* Scales, and takes the axis `up` to +Y by the least turn. */
static fem_affine upright(double metres, fem_vec3 up)
{
    fem_vec3 right = up.x != 0 ? fem_vec(0, -up.x, 0) : fem_vec(1, 0, 0);
    return (fem_affine){.linear =
                            fem_mat_scale(fem_mat_rows(right, up, fem_cross(right, up)), metres)};
}

static fem_affine fbx_root(const struct aiScene *scene)
{
    double axis = stated_number(scene, "UpAxis", 1);
    double centimetres = stated_number(scene, "UnitScaleFactor", 1);
    fem_vec3 up = {0};
    up.at[axis == 0 || axis == 2 ? (int)axis : 1] =
        stated_number(scene, "UpAxisSign", 1) < 0 ? -1 : 1;
    return upright((centimetres > 0 ? centimetres : 1) / 100, up);
}

fem_status fem_assimp_root(fem_affine *root, fem_import *in, const struct aiScene *scene,
                           const char *bytes, size_t size, fem_error *err)
{
    *root = fem_assimp_affine(&scene->mRootNode->mTransformation);
    bool is_3mf = imported_as(scene, "3mf"); /* in which Z is always up */
    if (imported_as(scene, "FBX")) {
        *root = fbx_root(scene);
    } else if (is_3mf || imported_as(scene, "AMF")) {
        double metres;
        if ((is_3mf ? fem_3mf_unit : fem_xml_unit)(&metres, bytes, size, err) != FEM_OK)
            return fem_fail_within(err, FEM_BAD_INPUT, "%s", in->name);
        *root = upright(metres, is_3mf ? fem_vec(0, 0, 1) : fem_vec(0, 1, 0));
    } else if (!imported_as(scene, "Collada")) { /* whose root Assimp always sets right */
        return FEM_OK;
    }
    fem_vec3 y = fem_mat_column(root->linear, 1);
    in->model->unit_applied = fabs(fem_length(y) - 1) > SAME;
    in->model->up_applied = fem_unit(y).y < 1 - SAME;
    return FEM_OK;
}
