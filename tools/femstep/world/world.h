/* The whole simulation. */
#ifndef FEMSTEP_WORLD_WORLD_H
#define FEMSTEP_WORLD_WORLD_H

#include "base/text.h"
#include "contact/joints.h"
#include "world/energy.h"
#include "world/settings.h"
#include "world/snapshot.h"

typedef struct {
    fem_settings settings;
    fem_team *team;
    fem_playback playback; /* holds the members' actors */
    size_t member_count;
    fem_member *members;
    fem_joints joints;

    size_t frame;
    double time; /* [s] */
    fem_costs costs;
    fem_energy_budget energy;

    /* The deepest overlap that a body was found in when it appeared, and which body. */
    double overlap;
    const fem_member *overlapping;

    fem_text notes; /* lines for the user, about the scene */

    /* The SPLT chunks of this frame, in order. The recorder writes and releases them. */
    fem_chunks splits;

    fem_collision *collision;
} fem_world;

/* Expects `settings` and `team`, and all else zero. The scene must outlive the world. */
fem_status fem_world_start(fem_world *world, const fem_scene *scene, fem_error *err);
void fem_world_free(fem_world *world);

/* Advances by one frame, and sets the members' reports. */
fem_status fem_world_advance(fem_world *world, fem_error *err);

/* The parts of that. */
void fem_world_open_frame(fem_world *world);
fem_status fem_world_step(fem_world *world, double step, fem_error *err);
void fem_world_close_frame(fem_world *world, double length);

/* Moves everything to the equilibrium that it would come to rest in. */
fem_status fem_world_settle(fem_world *world, fem_error *err);

/* The pieces of all members that are present; free(items). */
fem_pieces fem_world_pieces(const fem_world *world);

/* Wakes a piece, and all that fell asleep with it. */
void fem_world_wake(fem_world *world, fem_piece *piece);

#endif
