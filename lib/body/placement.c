#include "body/placement.h"

#include "body/quadratic.h"

static fem_status check_pairs(const char *what, uint32_t (*pairs)[2], size_t count,
                              size_t node_limit, size_t limit, fem_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (pairs[i][0] >= node_limit || pairs[i][1] >= limit)
            return fem_fail(err, FEM_BAD_INPUT, "%s: row %zu is %u, %u, expected below %zu, %zu",
                            what, i, pairs[i][0], pairs[i][1], node_limit, limit);
    return FEM_OK;
}

static fem_status check_nodal(const fem_nodal_conditions *lists, const fem_placement *place,
                              const fem_body *body, size_t nodes, size_t ties, fem_error *err)
{
    size_t all_fixed = FEM_ALL_AXES | (body->kind == FEM_SOLID ? 0 : FEM_FIXED_ROTATION);
    FEM_TRY(check_pairs("pins", lists->pins, lists->pin_count, nodes + ties, all_fixed + 1, err));
    FEM_TRY(
        check_pairs("forces", lists->forced, lists->forced_count, nodes, place->force_count, err));
    FEM_TRY(check_pairs("moves", lists->prescribed, lists->prescribed_count, nodes + ties,
                        place->move_count, err));
    FEM_TRY(check_pairs("timed loads", lists->loaded, lists->loaded_count, nodes, place->load_count,
                        err));
    FEM_TRY(check_pairs("follows", lists->followed, lists->followed_count, nodes,
                        place->follow_count, err));
    return check_pairs("glue", lists->glued, lists->glued_count, nodes + ties, place->glue_count,
                       err);
}

static fem_status check_pressures(const fem_placement *place, const fem_body *body, fem_error *err)
{
    for (size_t i = 0; i < place->pressure_load_count; i++) {
        const fem_pressure_load *load = &place->pressure_loads[i];
        if (!(load->start >= 0 && load->end >= load->start && load->exponent >= 0))
            return fem_fail(err, FEM_BAD_INPUT,
                            "pressure %zu has a time or an exponent out of range", i);
    }
    return check_pairs("pressed triangles", place->pressed, place->pressed_count,
                       body->kind == FEM_SOLID ? body->element_count : 0,
                       place->pressure_load_count, err);
}

static fem_status check_joints(const fem_placement *place, fem_error *err)
{
    for (size_t i = 0; i < place->glue_count; i++)
        if ((place->glue_breaks && place->glue_breaks[i] < 0) ||
            (place->glue_bones && place->glue_bones[i][FEM_NAME_SIZE - 1] != '\0'))
            return fem_fail(err, FEM_BAD_INPUT, "glue %zu has a force or a bone out of range", i);
    for (size_t i = 0; i < place->joint_count; i++) {
        uint32_t kind = place->joint_kinds[i];
        bool has_axis = kind == FEM_HINGE_JOINT || kind == FEM_SLIDER_JOINT;
        if (kind > FEM_ROPE_JOINT || !fem_joint_law_is_valid(kind, &place->joint_laws[i]) ||
            (has_axis && fabs(fem_length(place->joint_shapes[i].axis) - 1) > 1e-6) ||
            place->joint_bodies[i][sizeof place->joint_bodies[i] - 1] != '\0' ||
            place->joint_bones[i][FEM_NAME_SIZE - 1] != '\0')
            return fem_fail(err, FEM_BAD_INPUT, "joint %zu is out of range", i);
    }
    return FEM_OK;
}

static fem_status check_times(const fem_placement *place, fem_error *err)
{
    for (size_t i = 0; i < place->move_count && place->move_keys; i++) {
        size_t first = place->move_keys[i][0], end = first + place->move_keys[i][1];
        bool valid = end <= place->key_count;
        for (size_t k = first + 1; k < end && valid; k++)
            valid = place->keys[k].time > place->keys[k - 1].time;
        if (!valid)
            return fem_fail(err, FEM_BAD_INPUT, "the keys of move %zu are out of order", i);
    }
    for (size_t i = 0; i < place->follow_count; i++)
        if (place->follows[i] > FEM_MAX_FOLLOW_FREQUENCY)
            return fem_fail(err, FEM_BAD_INPUT, "follow %zu has too high a frequency", i);
    return FEM_OK;
}

/* A reader of the first version would leave out what these do. */
static uint32_t version_of(const void *view)
{
    const fem_placement *place = view;
    return place->joint_count + place->key_count + place->load_count + place->follow_count > 0 ||
                   place->wake > 0 || place->glue_breaks
               ? 2
               : 1;
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_placement *place = view;
    fem_mat3 skew = fem_mat_add_scaled(fem_mat_rotate(place->rotation, fem_mat_identity()), -1,
                                       fem_mat_identity());
    if (!(fem_mat_dot(skew, skew) < 1e-12 && fem_mat_det(place->rotation) > 0))
        return fem_fail(err, FEM_BAD_INPUT, "the placement's matrix is not a rotation");
    if (place->friction < 0 || place->restitution < 0 || place->restitution > 1 || place->start < 0)
        return fem_fail(err, FEM_BAD_INPUT, "friction, restitution or start time is out of range");
    for (size_t i = 0; i < place->move_count; i++)
        if (!(place->moves[i].start >= 0 && place->moves[i].end > place->moves[i].start))
            return fem_fail(err, FEM_BAD_INPUT, "move %zu does not end after it starts", i);
    for (size_t i = 0; i < place->glue_count; i++)
        if (place->glue_bodies[i][sizeof place->glue_bodies[i] - 1] != '\0')
            return fem_fail(err, FEM_BAD_INPUT, "glue %zu: the body's name has no end", i);
    if (place->offsets)
        FEM_TRY(fem_check_count("offsets", place->offset_count, body->node_count, err));
    if (place->pressures)
        FEM_TRY(fem_check_count("pressures", place->pressure_count, body->node_count, err));
    FEM_TRY(check_pressures(place, body, err));
    FEM_TRY(check_joints(place, err));
    FEM_TRY(check_times(place, err));
    FEM_TRY(fem_check_indices("tets of ties", place->tie_tets, place->tie_count,
                              body->element_count, false, err));
    for (size_t i = 0; i < place->tie_count; i++)
        if (!(fem_measure_total(&place->tie_measures[i]) > 0))
            return fem_fail(err, FEM_BAD_INPUT, "tie %zu has no area", i);
    FEM_TRY(check_nodal(&place->nodal, place, body, FEM_MAX(body->node_count, 1), 0, err));
    return check_nodal(&place->quadratic, place, body, place->quadratic_nodes, place->tie_count,
                       err);
}

static const fem_field FIELDS[] = {
    FEM_VALUE(fem_placement, "rotation", rotation, FEM_F64),
    FEM_VALUE(fem_placement, "translation", translation, FEM_F64),
    FEM_VALUE(fem_placement, "velocity", velocity, FEM_F64),
    FEM_VALUE(fem_placement, "spin", spin, FEM_F64),
    FEM_VALUE(fem_placement, "friction", friction, FEM_F64),
    FEM_VALUE(fem_placement, "restitution", restitution, FEM_F64),
    FEM_VALUE(fem_placement, "has_restitution", has_restitution, FEM_U32),
    FEM_VALUE(fem_placement, "start", start, FEM_F64),
    FEM_OPTIONAL(fem_placement, "offsets", offsets, FEM_F64, offset_count),
    FEM_ARRAY(fem_placement, "pins", pins, FEM_U32, pin_count),
    FEM_ARRAY(fem_placement, "forces", forces, FEM_F64, force_count),
    FEM_ARRAY(fem_placement, "force_points", force_points, FEM_F64, force_count),
    FEM_ARRAY(fem_placement, "forced", forced, FEM_U32, forced_count),
    FEM_OPTIONAL(fem_placement, "pressures", pressures, FEM_F64, pressure_count),
    FEM_ARRAY(fem_placement, "pressure_loads", pressure_loads, FEM_F64, pressure_load_count),
    FEM_ARRAY(fem_placement, "pressed", pressed, FEM_U32, pressed_count),
    FEM_ARRAY(fem_placement, "pressed_corners", pressed_corners, FEM_F64, pressed_count),
    FEM_ARRAY(fem_placement, "moves", moves, FEM_F64, move_count),
    FEM_ARRAY(fem_placement, "gripped", prescribed, FEM_U32, prescribed_count),
    FEM_ARRAY(fem_placement, "glue_bodies", glue_bodies, FEM_U8, glue_count),
    FEM_ARRAY(fem_placement, "glued", glued, FEM_U32, glued_count),
    FEM_OPTIONAL(fem_placement, "forced_shares", forced_shares, FEM_F64, forced_count),
    FEM_VALUE(fem_placement, "nodes2", quadratic_nodes, FEM_U32),
    FEM_ARRAY(fem_placement, "pins2", quadratic.pins, FEM_U32, quadratic.pin_count),
    FEM_ARRAY(fem_placement, "forced2", quadratic.forced, FEM_U32, quadratic.forced_count),
    FEM_OPTIONAL(fem_placement, "forced_shares2", quadratic.forced_shares, FEM_F64,
                 quadratic.forced_count),
    FEM_ARRAY(fem_placement, "gripped2", quadratic.prescribed, FEM_U32, quadratic.prescribed_count),
    FEM_ARRAY(fem_placement, "glued2", quadratic.glued, FEM_U32, quadratic.glued_count),
    FEM_ARRAY(fem_placement, "tie_tets", tie_tets, FEM_U32, tie_count),
    FEM_ARRAY(fem_placement, "tie_moments", tie_measures, FEM_F64, tie_count),
    FEM_VALUE(fem_placement, "wake", wake, FEM_F64),
    FEM_OPTIONAL(fem_placement, "move_keys", move_keys, FEM_U32, move_count),
    FEM_ARRAY(fem_placement, "keys", keys, FEM_F64, key_count),
    FEM_ARRAY(fem_placement, "timed_loads", loads, FEM_F64, load_count),
    FEM_ARRAY(fem_placement, "loaded", loaded, FEM_U32, loaded_count),
    FEM_ARRAY(fem_placement, "loaded_shares", loaded_shares, FEM_F64, loaded_count),
    FEM_ARRAY(fem_placement, "loaded2", quadratic.loaded, FEM_U32, quadratic.loaded_count),
    FEM_ARRAY(fem_placement, "loaded_shares2", quadratic.loaded_shares, FEM_F64,
              quadratic.loaded_count),
    FEM_VALUE(fem_placement, "clip", clip, FEM_U32),
    FEM_ARRAY(fem_placement, "follows", follows, FEM_F64, follow_count),
    FEM_ARRAY(fem_placement, "followed", followed, FEM_U32, followed_count),
    FEM_ARRAY(fem_placement, "followed2", quadratic.followed, FEM_U32, quadratic.followed_count),
    FEM_OPTIONAL(fem_placement, "glue_breaks", glue_breaks, FEM_F64, glue_count),
    FEM_OPTIONAL(fem_placement, "glue_bones", glue_bones, FEM_U8, glue_count),
    FEM_ARRAY(fem_placement, "joint_kinds", joint_kinds, FEM_U32, joint_count),
    FEM_ARRAY(fem_placement, "joint_shapes", joint_shapes, FEM_F64, joint_count),
    FEM_ARRAY(fem_placement, "joint_laws", joint_laws, FEM_F64, joint_count),
    FEM_ARRAY(fem_placement, "joint_bodies", joint_bodies, FEM_U8, joint_count),
    FEM_ARRAY(fem_placement, "joint_bones", joint_bones, FEM_U8, joint_count),
};

const fem_chunk_type fem_placement_chunk = {FEM_LAYOUT("PLAC", 2, fem_placement, FIELDS),
                                            "placement",
                                            "femplace",
                                            {"MESH"},
                                            .check = check,
                                            .version_of = version_of};

fem_status fem_placement_get(const fem_body *body, fem_placement *placement, fem_error *err)
{
    if (fem_body_has(body, &fem_placement_chunk))
        return fem_body_get(body, &fem_placement_chunk, placement, err);
    *placement = (fem_placement){.rotation = fem_mat_identity(), .friction = FEM_DEFAULT_FRICTION};
    return FEM_OK;
}

fem_status fem_placement_select(fem_placement *place, const fem_mesh *mesh, fem_error *err)
{
    if (!mesh->edges) {
        place->tie_count = 0;
        return FEM_OK;
    }
    if (!fem_placement_suits_quadratic(place) ||
        (place->quadratic_nodes > 0 && place->quadratic_nodes != mesh->node_count))
        return fem_fail(err, FEM_BAD_INPUT,
                        "its pins and loads were placed on linear tets: run femplace after "
                        "femassemble, or give femassemble --order 1");
    place->nodal = place->quadratic;
    place->tie_count *= place->quadratic_nodes > 0;
    return FEM_OK;
}

double fem_placement_last_arrival(const fem_placement *place)
{
    double time = place->wake;
    for (size_t i = 0; i < place->move_count; i++)
        time = fem_max(time, fem_max(place->moves[i].end, place->moves[i].release));
    for (size_t i = 0; i < place->pressure_load_count; i++)
        time =
            fem_max(time, fem_max(place->pressure_loads[i].end, place->pressure_loads[i].release));
    return time;
}

fem_vec3 fem_tie_centre(const fem_placement *place, const fem_mesh *mesh, size_t tie)
{
    return fem_tet_rest_point(mesh, place->tie_tets[tie],
                              fem_measure_mean(&place->tie_measures[tie]));
}
