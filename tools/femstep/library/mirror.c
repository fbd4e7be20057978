/* The world as a scene with a body for each slot, for femstep's recorder and its ropes. */
#include "library/handle.h"

void fem_world_drop_mirror(fempipe_world *world)
{
    fem_tracked_clear(&world->mirror_heap);
    world->mirror = NULL;
    world->revision++;
}

fempipe_status fem_world_mirror(fempipe_world *world, fem_mirror **mirror)
{
    const fem_contents *contents = world->contents;
    if (!world->mirror) {
        FEM_ENTER_HEAP(&world->mirror_heap);
        fem_mirror *made = FEM_NEW(fem_mirror, 1);
        size_t count = contents->bodies.count;
        made->simulation =
            (fem_simulation){&made->scene, .run = world->run, .world = contents->sim,
                             .defs = FEM_NEW(sim_body_def, count), .body_count = count};
        for (size_t b = 0; b < count; b++) {
            const fem_body_slot *slot = &contents->bodies.items[b];
            bool is_rope = fem_world_has_joint(world, slot->rope);
            bool shows = slot->serial && (is_rope || !slot->rope.serial);
            FEM_PUSH(made->scene.bodies, shows ? *fem_slot_body(slot) : (fem_body){.name = ""});
            made->simulation.defs[b].placement = slot->placement;
            if (is_rope)
                FEM_PUSH(made->simulation.ropes, slot->rope.index);
        }
        FEM_API_TRY(fem_api_status(
            fem_drawn_start(&made->recorder.drawn, &made->simulation, fem_api_error())));
        made->recorder.writes_whole = true; /* the spool can be rewound */
        world->mirror = made;
    }
    world->mirror->simulation.frame = contents->frame;
    *mirror = world->mirror;
    return FEMPIPE_OK;
}
