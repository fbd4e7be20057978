/* A glTF player written from the specification, which shares nothing with the exporter. It knows
 * only meshes of one primitive, and times that are keys. */
#ifndef TESTS_FEMEXPORT_PLAYER_H
#define TESTS_FEMEXPORT_PLAYER_H

#include "base/text.h"
#include "base/vec.h"

#include <cjson/cJSON.h>

typedef struct {
    cJSON *json;
    const char *buffer;
} test_player;

/* It points into `glb`. Release `json` with cJSON_Delete. */
test_player test_player_open(const fem_text *glb);

typedef struct {
    size_t vertex_count, bone_count, target_count;
    fem_vec3 *positions, *normals; /* in the world; free() both */
} test_pose;

/* The mesh of the node with that name. */
test_pose test_player_pose(const test_player *player, const char *name, size_t key);

#endif
