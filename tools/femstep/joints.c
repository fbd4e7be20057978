#include "joints.h"

#include <string.h>

static sim_body_id id_of(const sim_body_id *ids, sim_body_id body)
{
    return ids && body != FEM_NONE ? ids[body] : body;
}

static bool takes_part(const fem_simulation *simulation, const sim_body_id *ids, sim_body_id body)
{
    return sim_body_read(simulation->world, id_of(ids, body)).piece_count > 0;
}

static fem_status find_partner(sim_body_id *partner, const fem_simulation *simulation,
                               const sim_body_id *ids, sim_body_id body, const char *name,
                               const char *verb, fem_error *err)
{
    size_t count = 0;
    for (sim_body_id b = 0; b < simulation->body_count; b++)
        if (b != body && strcmp(fem_simulation_name(simulation, b), name) == 0 &&
            takes_part(simulation, ids, b)) {
            *partner = b;
            count++;
        }
    if (count == 1)
        return FEM_OK;
    char(*names)[FEM_NAME_SIZE] = fem_alloc(simulation->body_count, FEM_NAME_SIZE);
    for (sim_body_id b = 0; b < simulation->body_count; b++)
        if (b != body && takes_part(simulation, ids, b))
            fem_name_copy(names[b], fem_simulation_name(simulation, b));
    fem_text others = {0};
    fem_names_list(&others, names, simulation->body_count);
    fem_error_set(
        err,
        "body '%s' is %s to '%s', and %zu other bodies have that name: give it to exactly "
        "one, with --name%s%s",
        fem_simulation_name(simulation, body), verb, name, count,
        others.count ? ". The others are: " : "", others.count ? others.items : "");
    fem_free(others.items);
    fem_free(names);
    return FEM_BAD_INPUT;
}

static fem_status find_bone(uint32_t *bone, const fem_simulation *simulation,
                            const sim_body_id *ids, sim_body_id body, const char *name,
                            fem_error *err)
{
    *bone = FEM_NONE;
    if (!name[0] || body == FEM_NONE)
        return FEM_OK;
    const fem_animation *clips =
        &sim_body_read(simulation->world, id_of(ids, body)).asset->animation;
    fem_status status =
        clips->hull_triangles
            ? fem_animation_find_node(bone, clips, "bone", name, err)
            : fem_fail(err, FEM_BAD_INPUT, "--bone needs an obstacle of mesh2rigid --animation");
    if (status != FEM_OK)
        fem_error_prefix(err, "body '%s'", fem_simulation_name(simulation, body));
    return status;
}

static fem_status add_glue(fem_simulation *simulation, const sim_body_id *ids, sim_body_id body,
                           uint32_t glue, fem_error *err)
{
    const fem_placement *place = &simulation->defs[body].placement;
    sim_body_id partner = 0;
    uint32_t bone;
    FEM_TRY(find_partner(&partner, simulation, ids, body, place->glue_bodies[glue], "glued", err));
    FEM_TRY(find_bone(&bone, simulation, ids, partner,
                      place->glue_bones ? place->glue_bones[glue] : "", err));
    sim_bodies_glue(simulation->world, id_of(ids, body), glue, id_of(ids, partner), bone);
    return FEM_OK;
}

static fem_status add_joint(fem_simulation *simulation, const sim_body_id *ids, sim_body_id body,
                            size_t joint, fem_error *err)
{
    const fem_placement *place = &simulation->defs[body].placement;
    const fem_joint_shape *shape = &place->joint_shapes[joint];
    sim_body_id bodies[2] = {body, FEM_NONE};
    sim_joint_def def = {place->joint_kinds[joint], .law = place->joint_laws[joint],
                         .axis = fem_mat_apply(place->rotation, shape->axis)};
    if (place->joint_bodies[joint][0])
        FEM_TRY(find_partner(&bodies[1], simulation, ids, body, place->joint_bodies[joint],
                             "joined", err));
    FEM_TRY(find_bone(&def.bone, simulation, ids, bodies[1], place->joint_bones[joint], err));
    def.has_bone = def.bone != FEM_NONE;
    for (int e = 0; e < 2; e++)
        def.ends[e] = sim_body_point_at(
            simulation->world, id_of(ids, bodies[e]),
            fem_add(place->translation, fem_mat_apply(place->rotation, shape->points[e])));
    sim_joint_id id = sim_joint_create(simulation->world, &def);
    if (def.kind == FEM_ROPE_JOINT)
        FEM_PUSH(simulation->ropes, id);
    return FEM_OK;
}

fem_status fem_joints_create(fem_simulation *simulation, const sim_body_id *ids, fem_error *err)
{
    for (sim_body_id b = 0; b < simulation->body_count; b++) {
        const fem_placement *place = &simulation->defs[b].placement;
        for (uint32_t g = 0; g < place->glue_count && takes_part(simulation, ids, b); g++)
            FEM_TRY(add_glue(simulation, ids, b, g, err));
        for (size_t j = 0; j < place->joint_count && takes_part(simulation, ids, b); j++)
            FEM_TRY(add_joint(simulation, ids, b, j, err));
    }
    return FEM_OK;
}
