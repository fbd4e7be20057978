#include "world/events.h"

#include "base/map.h"
#include "base/random.h"

/* Joints break together if they bear this share of the worst one's overload. */
static const double ALIKE = 0.7;

/* Until the step ends, an event names a piece by one of its nodes, since it may yet split. */
static void name_piece(fem_event *event, int side, const sim_piece *piece)
{
    event->who.bodies[side] = piece ? piece->body->index : FEM_NONE;
    event->who.pieces[side] = piece ? (uint32_t)piece->id : 0;
}

static void break_joint(sim_world *world, uint32_t number, fem_vec3 force, double step)
{
    sim_joint *joint = &world->joints.items[number];
    fem_vec3 ends[2];
    sim_joint_locate(joint, 0, ends);
    fem_event event = {
        {FEM_JOINT_BREAK, .joint = number},
        {world->time + step / 2, ends[0], fem_unit(force), .size = fem_length(force)}};
    for (int e = 0; e < 2; e++)
        name_piece(&event, e, sim_anchor_piece(&joint->points.items->ends[e]));
    FEM_PUSH(world->events, event);
    joint->broken = true;
}

bool sim_events_break_joints(sim_world *world, const sim_pieces *solved, double step, bool all)
{
    fem_vec3 *forces = NULL;
    for (size_t p = 0; p < solved->count; p++)
        for (size_t i = 0; i < solved->items[p]->impulses.count; i++) {
            const sim_impulse *own = &solved->items[p]->impulses.items[i];
            if (own->joint == FEM_NONE)
                continue;
            forces = forces ? forces : FEM_NEW(fem_vec3, world->joints.count);
            forces[own->joint] = fem_add_scaled(forces[own->joint], 1 / step, own->impulse);
        }
    if (!forces)
        return false;
    double worst = 0;
    for (size_t j = 0; j < world->joints.count; j++)
        if (fem_length(forces[j]) > 0)
            worst = fem_max(worst, fem_length(forces[j]) / world->joints.items[j].law.break_force);
    double enough = all ? 1 : fem_max(1, ALIKE * worst);
    for (uint32_t j = 0; worst > 1 && j < world->joints.count; j++)
        if (fem_length(forces[j]) > enough * world->joints.items[j].law.break_force)
            break_joint(world, j, forces[j], step);
    fem_free(forces);
    return worst > 1;
}

void sim_events_add_impacts(sim_world *world, const sim_pieces *solved)
{
    for (size_t p = 0; p < solved->count; p++)
        for (size_t i = 0; i < solved->items[p]->impulses.count; i++) {
            const sim_impulse *own = &solved->items[p]->impulses.items[i];
            if (own->joint != FEM_NONE)
                continue;
            fem_event event = {{FEM_IMPACT, .joint = FEM_NONE},
                               {own->time, own->point, fem_unit(own->impulse),
                                fem_length(own->impulse), own->speed}};
            name_piece(&event, 0, solved->items[p]);
            name_piece(&event, 1, own->other);
            FEM_PUSH(world->events, event);
        }
}

static uint64_t pair_key(const fem_event_parties *who)
{
    return fem_mix(fem_pair_key(who->bodies[0], who->pieces[0])) ^
           fem_pair_key(who->bodies[1], who->pieces[1]);
}

void sim_events_finish(sim_world *world, bool failed)
{
    fem_map pairs = {0};
    size_t kept = 0;
    for (fem_event *event = world->events.items; event < world->events.items + world->events.count;
         event++) {
        if (failed && event->who.kind == FEM_JOINT_BREAK)
            world->joints.items[event->who.joint].broken = false;
        if (failed)
            continue;
        for (int s = 0; s < 2 && event->who.bodies[s] != FEM_NONE; s++) {
            const fem_topology *now = &world->bodies.items[event->who.bodies[s]]->topology;
            event->who.pieces[s] =
                now->mesh.node_count ? now->node_pieces[event->who.pieces[s]] : 0;
        }
        uint32_t *first =
            event->who.kind == FEM_IMPACT ? fem_map_at(&pairs, pair_key(&event->who)) : NULL;
        if (first && *first != FEM_NONE) {
            fem_impact_merge(&world->events.items[*first].what, &event->what);
            continue;
        }
        if (first)
            *first = (uint32_t)kept;
        world->events.items[kept++] = *event;
    }
    world->events.count = kept;
    fem_map_free(&pairs);
}
