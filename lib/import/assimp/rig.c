/* The bones, morph targets and clips of an Assimp scene. */
#include "import/assimp/assimp.h"

#include <assimp/cimport.h>
#include <string.h>

static const double USUAL_TICKS = 25; /* a second, where the file does not say */

static fem_vec3 vector_of(struct aiVector3D v)
{
    return fem_vec(v.x, v.y, v.z);
}

void fem_assimp_add_node(fem_import *in, const struct aiNode *node, uint32_t parent,
                         fem_affine matrix)
{
    struct aiVector3D scale, position;
    struct aiQuaternion q;
    aiDecomposeMatrix(&node->mTransformation, &scale, &q, &position);
    fem_trs parts = {vector_of(position), {q.x, q.y, q.z, q.w}, vector_of(scale)};
    bool valid = isfinite(fem_mat_det(fem_trs_matrix(&parts).linear) + q.x + q.y + q.z + q.w);
    /* The pivots of an FBX node are nodes of Assimp's own making. */
    bool is_pivot = strstr(node->mName.data, "$AssimpFbx$");
    fem_rig_add_node(&in->rig, is_pivot ? NULL : node->mName.data, parent, matrix,
                     valid ? &parts : NULL);
}

/* Its index in the rig, or 0 if there is none. */
static uint32_t find_node(const fem_assimp_tree *tree, const char *name)
{
    for (uint32_t n = 0; n < tree->nodes.count; n++)
        if (strcmp(tree->nodes.items[n].node->mName.data, name) == 0)
            return n + 1;
    return 0;
}

typedef struct {
    uint32_t bone;
    float weight;
} influence;

uint32_t *fem_assimp_rig_mesh(fem_import *in, fem_assimp_tree *tree, size_t place,
                              const struct aiMesh *mesh)
{
    fem_rig_builder *rig = &in->rig;
    const fem_assimp_node *at = &tree->nodes.items[place];
    FEM_LIST(influence) influences = {0};
    fem_indices owners = {0};
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *own = mesh->mBones[b];
        uint32_t node = find_node(tree, own->mName.data);
        if (node == 0)
            continue;
        uint32_t bone =
            fem_rig_add_bone(rig, node, fem_assimp_affine(&own->mOffsetMatrix), at->world);
        for (unsigned w = 0; w < own->mNumWeights; w++) {
            FEM_PUSH(influences, (influence){bone, own->mWeights[w].mWeight});
            FEM_PUSH(owners, own->mWeights[w].mVertexId < mesh->mNumVertices
                                 ? own->mWeights[w].mVertexId
                                 : FEM_NONE);
        }
    }
    uint32_t first_morph = (uint32_t)rig->morph_weights.count;
    for (unsigned m = 0; m < mesh->mNumAnimMeshes; m++)
        FEM_PUSH(rig->morph_weights, 0);
    if (mesh->mNumAnimMeshes > 0)
        FEM_PUSH(tree->morphing, (fem_assimp_morphs){at->node, mesh, first_morph});
    uint32_t *own_bone = &tree->nodes.items[place].bone;
    if (*own_bone == FEM_NONE)
        *own_bone = fem_rig_add_bone(rig, (uint32_t)place + 1, fem_affine_identity(), at->world);
    fem_groups by_vertex = fem_groups_by_label(owners.items, owners.count, mesh->mNumVertices);
    uint32_t *vertices = FEM_NEW(uint32_t, mesh->mNumVertices);
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        for (size_t i = by_vertex.start[v]; influences.items && i < by_vertex.start[v + 1]; i++)
            fem_rig_add_influence(rig, influences.items[by_vertex.members[i]].bone,
                                  influences.items[by_vertex.members[i]].weight);
        fem_vec3 point = vector_of(mesh->mVertices[v]);
        for (unsigned m = 0; m < mesh->mNumAnimMeshes; m++) {
            const struct aiAnimMesh *shape = mesh->mAnimMeshes[m];
            if (shape->mVertices && v < shape->mNumVertices)
                fem_rig_add_offset(rig, first_morph + m,
                                   fem_sub(vector_of(shape->mVertices[v]), point));
        }
        vertices[v] = fem_rig_end_vertex(rig, point, *own_bone);
    }
    fem_groups_free(&by_vertex);
    free(influences.items);
    free(owners.items);
    return vertices;
}

static void add_key(fem_rig_builder *rig, double time, fem_vec3 xyz, double w)
{
    FEM_PUSH(rig->keys,
             (fem_keyframe){fem_narrow(time), .value = {fem_narrow(xyz.x), fem_narrow(xyz.y),
                                                        fem_narrow(xyz.z), fem_narrow(w)}});
}

static void add_node_channels(fem_rig_builder *rig, const struct aiNodeAnim *keys, uint32_t node,
                              double ticks)
{
    for (unsigned k = 0; k < keys->mNumPositionKeys; k++)
        add_key(rig, keys->mPositionKeys[k].mTime / ticks, vector_of(keys->mPositionKeys[k].mValue),
                0);
    fem_rig_end_channel(rig, node, FEM_TRANSLATION, FEM_LINEAR_KEYS);
    for (unsigned k = 0; k < keys->mNumRotationKeys; k++) {
        struct aiQuaternion q = keys->mRotationKeys[k].mValue;
        add_key(rig, keys->mRotationKeys[k].mTime / ticks, fem_vec(q.x, q.y, q.z), q.w);
    }
    fem_rig_end_channel(rig, node, FEM_ROTATION, FEM_LINEAR_KEYS);
    for (unsigned k = 0; k < keys->mNumScalingKeys; k++)
        add_key(rig, keys->mScalingKeys[k].mTime / ticks, vector_of(keys->mScalingKeys[k].mValue),
                0);
    fem_rig_end_channel(rig, node, FEM_SCALE, FEM_LINEAR_KEYS);
}

/* Importers name such a channel after the node or the mesh, and some add a star and a number. */
static bool is_named(const struct aiString *channel, const struct aiString *name)
{
    size_t length = strlen(name->data);
    return strncmp(channel->data, name->data, length) == 0 &&
           (channel->data[length] == '\0' || channel->data[length] == '*');
}

static void add_morph_channels(fem_rig_builder *rig, const struct aiMeshMorphAnim *keys,
                               const fem_assimp_morphs *target, double ticks)
{
    if (!is_named(&keys->mName, &target->node->mName) &&
        !is_named(&keys->mName, &target->mesh->mName))
        return;
    for (unsigned m = 0; m < target->mesh->mNumAnimMeshes; m++) {
        for (const struct aiMeshMorphKey *key = keys->mKeys; key < keys->mKeys + keys->mNumKeys;
             key++)
            for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
                if (key->mValues[i] == m)
                    add_key(rig, key->mTime / ticks, fem_vec(key->mWeights[i], 0, 0), 0);
        fem_rig_end_channel(rig, target->first_morph + m, FEM_MORPH_WEIGHT, FEM_LINEAR_KEYS);
    }
}

void fem_assimp_clips(fem_import *in, const fem_assimp_tree *tree, const struct aiScene *scene)
{
    for (unsigned a = 0; a < scene->mNumAnimations; a++) {
        const struct aiAnimation *clip = scene->mAnimations[a];
        double ticks = clip->mTicksPerSecond > 0 ? clip->mTicksPerSecond : USUAL_TICKS;
        fem_rig_add_clip(&in->rig, clip->mName.data);
        for (unsigned c = 0; c < clip->mNumChannels; c++) {
            uint32_t node = find_node(tree, clip->mChannels[c]->mNodeName.data);
            if (node > 0)
                add_node_channels(&in->rig, clip->mChannels[c], node, ticks);
        }
        for (unsigned c = 0; c < clip->mNumMorphMeshChannels; c++)
            for (size_t m = 0; m < tree->morphing.count; m++)
                add_morph_channels(&in->rig, clip->mMorphMeshChannels[c], &tree->morphing.items[m],
                                   ticks);
    }
}
