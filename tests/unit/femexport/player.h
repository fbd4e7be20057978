/* A glTF player written from the specification, which shares nothing with the exporter. */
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
    size_t mesh_count;
    size_t bone_count, target_count; /* the most of any mesh */
    size_t vertex_count;
    fem_vec3 *positions, *normals; /* in the world */
    double area;                   /* of all triangles [m^2] */
    /* The farthest that a vertex of a skinned mesh lies from its node, in the node's own units [m].
     */
    double reach;
} test_pose;

/* All meshes that show at that time [s], under the scene's node number `body`. */
test_pose test_player_pose(const test_player *player, size_t body, double time);
void test_pose_free(test_pose *pose);

#endif
