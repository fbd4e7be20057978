/* usage: measure step|add SCENE
 * Prints the mean and the worst time of a call [ms]: of 600 steps, or of 1000 additions. */
#include <fempipe_sim.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    fempipe_asset *asset;
    fempipe_world *world;
    fempipe_body_id body;
    fempipe_world_def def = fempipe_default_world_def();
    def.no_sleep = true;
    if (argc != 3 || fempipe_asset_load(argv[2], NULL, &asset) ||
        fempipe_asset_body_count(asset) != 1 || fempipe_world_create(&def, &world) ||
        fempipe_world_add(world, asset, NULL, &body))
        return 1;
    bool steps = strcmp(argv[1], "step") == 0;
    int count = steps ? 600 : 1000;
    double total = 0, worst = 0;
    for (int i = 0; i < count; i++) {
        double began = now();
        if (steps ? fempipe_world_step(world) : fempipe_world_add(world, asset, NULL, &body))
            return 1;
        double time = now() - began;
        total += time;
        worst = time > worst ? time : worst;
        if (!steps && fempipe_body_remove(world, body))
            return 1;
    }
    printf("%.3f %.2f\n", total / count, worst);
    fempipe_world_destroy(world);
    fempipe_asset_release(asset);
    return 0;
}
