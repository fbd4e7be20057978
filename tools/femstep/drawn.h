/* What a recording draws vertex by vertex: obstacles that play a clip, and ropes. Each has a WARP
 * chunk, so every reader shows it. */
#ifndef FEMSTEP_DRAWN_H
#define FEMSTEP_DRAWN_H

#include "body/rig.h"
#include "simulation.h"

/* Adds those chunks, and after the other bodies one for each rope. A scene that has them already
 * stays as it is. */
fem_status fem_drawn_prepare(fem_scene *scene, fem_error *err);

typedef struct {
    fem_rig rig;     /* of an obstacle */
    size_t rope;     /* or 1 + its place among the ropes */
    fem_surface own; /* at rest */
} fem_drawn_body;

/* Starts as {0}. The lists are a frame's. */
typedef struct {
    FEM_LIST(fem_drawn_body) bodies;
    fem_indices counts;
    FEM_LIST(fem_vec3) points;
    FEM_LIST(float) normals;
} fem_drawn;

fem_status fem_drawn_start(fem_drawn *drawn, const fem_simulation *simulation, fem_error *err);

/* Sets the lists, and marks as absent the ropes that do not hold. */
void fem_drawn_update(fem_drawn *drawn, const fem_simulation *simulation, fem_row_counts *rows);
void fem_drawn_free(fem_drawn *drawn);

#endif
