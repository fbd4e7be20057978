/* usage: play SCENE FRAMES OUTPUT HISTORY
 * Records a scene on a floor through fempipe_sim.h, with threads of its own kind. Halfway, it saves
 * the world, does other things with it, and restores it. */
#include <fempipe_sim.h>
#include <stdio.h>
#include <stdlib.h>

static void check(fempipe_status status)
{
    if (status == FEMPIPE_OK)
        return;
    fprintf(stderr, "%s\n", fempipe_last_error());
    exit(1);
}

static void backwards(void *user, size_t count, void (*task)(void *, size_t), void *context)
{
    (void)user;
    while (count > 0)
        task(context, --count);
}

static void run(fempipe_world *world, int steps)
{
    while (steps-- > 0)
        check(fempipe_world_step(world));
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    int frames = atoi(argv[2]);
    const double centre[3] = {0, 0.5, 0.5};
    fempipe_asset *scene;
    fempipe_world *world;
    fempipe_state *state;
    fempipe_world_def def = fempipe_default_world_def();
    def.has_floor = true;
    def.host.parallel_for = backwards;
    def.host.thread_count = 3;
    check(fempipe_asset_load(argv[1], NULL, &scene));
    check(fempipe_world_create(&def, &world));
    check(fempipe_world_add(world, scene, NULL, NULL));
    check(fempipe_world_start_recording(world));
    run(world, frames / 2);
    check(fempipe_world_save(world, &state));
    check(fempipe_world_add_blast(world, centre, 50, (frames / 2) / def.fps));
    run(world, 5);
    check(fempipe_world_restore(world, state));
    run(world, frames - frames / 2);
    check(fempipe_world_write_recording(world, argv[3], argv[4]));
    fempipe_world_destroy(world);
    fempipe_asset_release(scene);
    return 0;
}
