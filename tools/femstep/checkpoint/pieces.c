#include "checkpoint/pieces.h"

#include "body/quadratic.h"
#include "elements/viscoelasticity.h"
#include "solve/preconditioner.h"

#include <string.h>

#define DECLARE_ROWS(name, label) float(*name)[3];
#define TYPE_OF(type) _Generic(*(type *)0, uint64_t : FEM_U64, default : FEM_F64)
#define STATE_FIELD(type, name, label) FEM_VALUE(saved, label, state.name, TYPE_OF(type)),
#define SENSOR_FIELD(type, name, label) STATE_FIELD(type, sensors.name, label)
#define VECTOR_FIELD(name, label) FEM_ARRAY(saved, label, name, FEM_F32, node_count),

enum {
    MANIFOLD_NUMBERS =
        (sizeof(sim_kept_manifold) - offsetof(sim_kept_manifold, rotation)) / sizeof(double),
    POINT_NUMBERS = (sizeof(sim_kept_point) - offsetof(sim_kept_point, points)) / sizeof(double),
};

/* Nodes and tets go by the body's numbers, which do not depend on how the solver arranges them. */
typedef struct {
    sim_piece_state state;
    uint32_t frozen;

    size_t contact_count;
    uint64_t (*contact_keys)[2];
    fem_vec3 (*contacts)[3];
    double *impact_speeds;
    size_t manifold_count, point_count;
    uint64_t (*manifold_keys)[2], *point_features;
    double (*manifolds)[MANIFOLD_NUMBERS], (*points)[POINT_NUMBERS];
    size_t reaction_count;
    uint32_t *reaction_bodies;
    fem_vec3 *reactions;
    size_t support_count;
    uint32_t *support_nodes;
    fem_vec3 (*supports)[4];

    size_t node_count;
    uint32_t *nodes;
    union {
        struct {
            SIM_STATE_VECTORS(DECLARE_ROWS)
        };
        float (*vectors[SIM_VECTOR_COUNT])[3];
    };
    size_t rotation_count;
    float (*rotations)[SIM_VECTOR_COUNT][3];
    size_t plastic_count;
    uint32_t *plastic_tets;
    fem_plastic *plastics;
    size_t history_count;
    float (*history)[6];

    double factored_inertia;
    size_t kept_size;
    uint8_t *kept;
} saved;

static const fem_field FIELDS[] = {
    // clang-format off
    SIM_PIECE_STATE(STATE_FIELD)
    SIM_PIECE_SENSORS(SENSOR_FIELD)
    SIM_STATE_VECTORS(VECTOR_FIELD)
    FEM_VALUE(saved, "frozen", frozen, FEM_U32),
    // clang-format on
    FEM_ARRAY(saved, "memory_keys", contact_keys, FEM_U64, contact_count),
    FEM_ARRAY(saved, "memories", contacts, FEM_F64, contact_count),
    FEM_OPTIONAL(saved, "impact_speeds", impact_speeds, FEM_F64, contact_count),
    FEM_ARRAY(saved, "manifold_keys", manifold_keys, FEM_U64, manifold_count),
    FEM_ARRAY(saved, "manifolds", manifolds, FEM_F64, manifold_count),
    FEM_ARRAY(saved, "point_features", point_features, FEM_U64, point_count),
    FEM_ARRAY(saved, "points", points, FEM_F64, point_count),
    FEM_ARRAY(saved, "reaction_bodies", reaction_bodies, FEM_U32, reaction_count),
    FEM_ARRAY(saved, "reactions", reactions, FEM_F64, reaction_count),
    FEM_ARRAY(saved, "support_nodes", support_nodes, FEM_U32, support_count),
    FEM_ARRAY(saved, "supports", supports, FEM_F64, support_count),
    FEM_ARRAY(saved, "nodes", nodes, FEM_U32, node_count),
    FEM_ARRAY(saved, "turns", rotations, FEM_F32, rotation_count),
    FEM_ARRAY(saved, "plastic_tets", plastic_tets, FEM_U32, plastic_count),
    FEM_ARRAY(saved, "plastics", plastics, FEM_F32, plastic_count),
    FEM_ARRAY(saved, "history", history, FEM_F32, history_count),
    FEM_VALUE(saved, "factored_inertia", factored_inertia, FEM_F64),
    FEM_ARRAY(saved, "kept", kept, FEM_U8, kept_size),
};
static const fem_layout LAYOUT = FEM_LAYOUT(FEM_PIECE_TAG, 1, saved, FIELDS);

static void pack_contacts(saved *record, const sim_piece *piece, fem_pool *pool)
{
    size_t count = record->contact_count = piece->contact_cache.count;
    record->contact_keys = fem_pool_alloc(pool, count, sizeof *record->contact_keys);
    record->contacts = fem_pool_alloc(pool, count, sizeof *record->contacts);
    record->impact_speeds = FEM_TAKE(pool, double, count);
    for (size_t i = 0; i < count; i++) {
        const sim_cached_contact *cached = &piece->contact_cache.items[i];
        record->contact_keys[i][0] = cached->other;
        record->contact_keys[i][1] = cached->feature;
        record->contacts[i][0] = cached->force;
        record->contacts[i][1] = cached->point;
        record->contacts[i][2] = cached->mean_force;
        record->impact_speeds[i] = cached->impact_speed;
    }
    count = record->reaction_count = piece->reactions.count;
    record->reaction_bodies = FEM_TAKE(pool, uint32_t, count);
    record->reactions = FEM_TAKE(pool, fem_vec3, count);
    for (size_t i = 0; i < count; i++) {
        record->reaction_bodies[i] = piece->reactions.items[i].body;
        record->reactions[i] = piece->reactions.items[i].impulse;
    }
}

static void pack_supports(saved *record, const sim_piece *piece, fem_pool *pool)
{
    size_t count = record->support_count = piece->supports.count;
    record->support_nodes = FEM_TAKE(pool, uint32_t, count);
    record->supports = fem_pool_alloc(pool, count, sizeof *record->supports);
    for (size_t i = 0; i < count; i++) {
        const sim_support *own = &piece->supports.items[i];
        record->support_nodes[i] = own->node;
        memcpy(record->supports[i], (fem_vec3[]){own->rest, own->point, own->impulse, own->moment},
               sizeof record->supports[i]);
    }
}

static void pack_manifolds(saved *record, const sim_kept_manifolds *kept, fem_pool *pool)
{
    record->manifold_count = kept->manifolds.count;
    record->manifold_keys =
        fem_pool_alloc(pool, record->manifold_count, sizeof *record->manifold_keys);
    record->manifolds = fem_pool_alloc(pool, record->manifold_count, sizeof *record->manifolds);
    for (size_t m = 0; m < record->manifold_count; m++) {
        const char *bytes = (const char *)&kept->manifolds.items[m];
        memcpy(record->manifold_keys[m], bytes, sizeof *record->manifold_keys);
        memcpy(record->manifolds[m], bytes + sizeof *record->manifold_keys,
               sizeof *record->manifolds);
    }
    record->point_count = kept->points.count;
    record->point_features = FEM_TAKE(pool, uint64_t, record->point_count);
    record->points = fem_pool_alloc(pool, record->point_count, sizeof *record->points);
    for (size_t p = 0; p < record->point_count; p++) {
        const sim_kept_point *point = &kept->points.items[p];
        record->point_features[p] = point->feature;
        memcpy(record->points[p], (const char *)point + sizeof point->feature,
               sizeof *record->points);
    }
}

static fem_status unpack_manifolds(sim_kept_manifolds *kept, const saved *record, fem_error *err)
{
    size_t total = 0;
    for (size_t m = 0; m < record->manifold_count; m++)
        total += FEM_MIN(record->manifold_keys[m][1], record->point_count + 1);
    FEM_TRY(fem_check_count("points of manifolds", record->point_count, total, err));
    for (size_t m = 0; m < record->manifold_count; m++) {
        sim_kept_manifold manifold = {record->manifold_keys[m][0],
                                      .count = record->manifold_keys[m][1]};
        memcpy((char *)&manifold + sizeof *record->manifold_keys, record->manifolds[m],
               sizeof *record->manifolds);
        FEM_PUSH(kept->manifolds, manifold);
    }
    for (size_t p = 0; p < record->point_count; p++) {
        sim_kept_point point = {.feature = record->point_features[p]};
        memcpy((char *)&point + sizeof point.feature, record->points[p], sizeof *record->points);
        FEM_PUSH(kept->points, point);
    }
    return FEM_OK;
}

/* The blocks of "kept": the forces of the wind on a shell, and then a preconditioner's caches. */
enum { KEPT_BLOCKS = 1 + SIM_CACHE_BLOCKS };

static size_t list_kept(sim_cache_block blocks[KEPT_BLOCKS], const sim_flex *flex)
{
    size_t size = 0;
    blocks[0] = (sim_cache_block){
        flex->state.wind_forces,
        flex->state.wind_forces ? flex->model->node_count * sizeof(fem_float4) : 0};
    memcpy(blocks + 1, flex->work.preconditioner->caches, SIM_CACHE_BLOCKS * sizeof *blocks);
    for (size_t k = 0; k < KEPT_BLOCKS; k++)
        size += blocks[k].size;
    return size;
}

static void pack_kept(saved *record, const sim_flex *flex, fem_pool *pool)
{
    record->rotation_count = flex->model->row_count - record->node_count;
    record->rotations = fem_pool_alloc(pool, record->rotation_count, sizeof *record->rotations);
    for (size_t n = 0; n < record->rotation_count; n++)
        for (size_t v = 0; v < SIM_VECTOR_COUNT; v++)
            memcpy(record->rotations[n][v], &flex->state.vectors[v][record->node_count + n],
                   3 * sizeof(float));
    sim_cache_block blocks[KEPT_BLOCKS];
    record->kept = FEM_TAKE(pool, uint8_t, list_kept(blocks, flex));
    for (size_t k = 0; k < KEPT_BLOCKS; record->kept_size += blocks[k++].size)
        if (blocks[k].size > 0)
            memcpy(record->kept + record->kept_size, blocks[k].bytes, blocks[k].size);
}

/* The flex's points by rising number in the body; fem_free() it. */
static uint32_t *order_points(const sim_flex *flex)
{
    uint64_t *keys = FEM_NEW(uint64_t, sim_flex_point_count(flex));
    for (size_t p = 0; p < sim_flex_point_count(flex); p++)
        keys[p] = sim_point_number(flex->model, p);
    uint32_t *order = fem_order_by_key(keys, sim_flex_point_count(flex));
    fem_free(keys);
    return order;
}

static void pack_history(saved *record, const sim_flex *flex, fem_pool *pool)
{
    size_t stride = sim_history_stride(flex->model);
    record->history_count = stride * sim_flex_point_count(flex);
    record->history = fem_pool_alloc(pool, record->history_count, sizeof *record->history);
    uint32_t *order = order_points(flex);
    for (size_t i = 0; i < sim_flex_point_count(flex); i++)
        sim_history_get(flex, order[i], record->history + stride * i);
    fem_free(order);
}

static fem_status unpack_history(sim_flex *flex, const saved *record, fem_error *err)
{
    size_t stride = sim_history_stride(flex->model);
    FEM_TRY(fem_check_count("rows of history", record->history_count,
                            stride * sim_flex_point_count(flex), err));
    uint32_t *order = stride ? order_points(flex) : NULL;
    for (size_t i = 0; order && i < sim_flex_point_count(flex); i++)
        sim_history_put(flex, order[i], record->history + stride * i);
    fem_free(order);
    return FEM_OK;
}

static void pack_flex(saved *record, const sim_flex *flex, fem_pool *pool)
{
    const sim_flex_model *model = flex->model;
    record->node_count = sim_flex_outer_count(flex);
    record->nodes = model->nodes;
    for (size_t v = 0; v < SIM_VECTOR_COUNT; v++) {
        record->vectors[v] = fem_pool_alloc(pool, model->node_count, sizeof *record->vectors[v]);
        for (size_t n = 0; n < record->node_count; n++)
            memcpy(record->vectors[v][n], &flex->state.vectors[v][n], 3 * sizeof(float));
    }
    pack_kept(record, flex, pool);
    if (flex->state.history)
        pack_history(record, flex, pool);
    size_t room = model->plastic ? sim_flex_point_count(flex) : 0;
    record->plastic_tets = FEM_TAKE(pool, uint32_t, room);
    record->plastics = FEM_TAKE(pool, fem_plastic, room);
    record->plastic_count = sim_flex_list_yielded(flex, record->plastic_tets, record->plastics);

    record->factored_inertia = flex->work.factored_inertia;
}

fem_status fem_piece_save(const sim_piece *piece, fem_writer *writer, fem_error *err)
{
    fem_pool pool = {0};
    fem_chunk chunk = {0};
    saved record = {.state = piece->state, .frozen = piece->frozen_flex != NULL};

    pack_contacts(&record, piece, &pool);
    pack_supports(&record, piece, &pool);
    pack_manifolds(&record, &piece->manifolds, &pool);
    if (sim_piece_flex(piece))
        pack_flex(&record, sim_piece_flex(piece), &pool);
    fem_record_encode(&chunk, &LAYOUT, &record);
    /* A state that could not be read back must not replace the last good one. */
    fem_status status = fem_record_decode(&record, &LAYOUT, &chunk, err) == FEM_OK
                            ? fem_writer_put(writer, &chunk, err)
                            : fem_fail_within(err, FEM_NUMERICAL, "the state has overflowed");
    fem_chunk_free(&chunk);
    fem_pool_free(&pool);
    return status;
}

static void unpack_contacts(sim_piece *piece, const saved *record)
{
    for (size_t i = 0; i < record->contact_count; i++)
        FEM_PUSH(piece->contact_cache,
                 (sim_cached_contact){record->contact_keys[i][0], record->contact_keys[i][1],
                                      record->contacts[i][0], record->contacts[i][1],
                                      record->contacts[i][2],
                                      record->impact_speeds ? record->impact_speeds[i] : 0});
    for (size_t i = 0; i < record->reaction_count; i++)
        FEM_PUSH(piece->reactions,
                 (sim_reaction){record->reaction_bodies[i], record->reactions[i]});
    for (size_t i = 0; i < record->support_count; i++) {
        const fem_vec3 *row = record->supports[i];
        FEM_PUSH(piece->supports,
                 (sim_support){i, record->support_nodes[i], row[0], row[1], row[2], row[3]});
    }
}

static fem_status unpack_nodes(sim_piece *piece, const saved *record, fem_error *err)
{
    const sim_body *body = piece->body;
    sim_flex *flex = piece->flex;
    size_t outer = sim_flex_outer_count(flex);
    FEM_TRY(fem_check_count("turns", record->rotation_count, flex->model->row_count - outer, err));
    FEM_TRY(fem_check_indices("nodes", record->nodes, record->node_count,
                              body->topology.mesh.node_count, false, err));
    for (size_t i = 0; i < record->node_count; i++) {
        uint32_t n = body->node_numbers[record->nodes[i]];
        if (n >= outer || flex->model->nodes[n] != record->nodes[i])
            return fem_fail(err, FEM_BAD_INPUT, "node %u is in another piece", record->nodes[i]);
        for (size_t v = 0; v < SIM_VECTOR_COUNT; v++)
            memcpy(&flex->state.vectors[v][n], record->vectors[v][i], 3 * sizeof(float));
        for (size_t v = 0; v < SIM_VECTOR_COUNT && record->rotation_count > 0; v++)
            memcpy(&flex->state.vectors[v][outer + n], record->rotations[i][v], 3 * sizeof(float));
    }
    return FEM_OK;
}

static fem_status unpack_plastics(sim_piece *piece, const saved *record, fem_error *err)
{
    const sim_flex_model *model = piece->flex->model;
    const fem_mesh *mesh = &piece->body->topology.mesh;
    size_t tet_count = fem_points_per_element(mesh) * fem_mesh_element_count(mesh);
    FEM_TRY(fem_check_indices("yielded tets", record->plastic_tets, record->plastic_count,
                              tet_count, false, err));
    if (record->plastic_count == 0 || !model->plastic)
        return FEM_OK;
    const fem_plastic **states = FEM_NEW(const fem_plastic *, tet_count);
    for (size_t i = 0; i < record->plastic_count; i++)
        states[record->plastic_tets[i]] = &record->plastics[i];
    for (size_t e = 0; e < sim_flex_point_count(piece->flex); e++)
        if (states[sim_point_number(model, e)])
            sim_plasticity_put(piece->flex, e, states[sim_point_number(model, e)]);
    fem_free(states);
    return FEM_OK;
}

/* The factor affects only convergence, so one that does not fit (another release's) is dropped. */
static void unpack_factor(sim_flex *flex, const saved *record)
{
    sim_cache_block blocks[KEPT_BLOCKS];
    if (record->kept_size != list_kept(blocks, flex))
        return;
    for (size_t k = 0, at = 0; k < KEPT_BLOCKS; at += blocks[k++].size)
        if (blocks[k].size > 0)
            memcpy(blocks[k].bytes, record->kept + at, blocks[k].size);
    flex->work.factored_inertia = record->factored_inertia;
}

/* Replaying the splits says nothing of which fragments have elements by now. */
static void match_elements(sim_piece *piece, const sim_partition *partition, const saved *record)
{
    if (piece->frozen_flex) {
        piece->flex = piece->frozen_flex;
        piece->frozen_flex = NULL;
    }
    if (record->node_count > 0 && !piece->flex)
        sim_piece_add_flex(piece, partition, sim_piece_number(piece));
    if (record->node_count == 0 && piece->motion_type == SIM_DYNAMIC) {
        sim_flex_free(piece->flex);
        piece->flex = NULL;
    }
}

static fem_status unpack(sim_piece *piece, const sim_world *world, const saved *record,
                         fem_error *err)
{
    FEM_TRY(fem_check_count("nodes of a piece", record->node_count,
                            piece->flex ? sim_flex_outer_count(piece->flex) : 0, err));
    FEM_TRY(fem_check_indices("bodies of reactions", record->reaction_bodies,
                              record->reaction_count, world->bodies.count, false, err));
    FEM_TRY(fem_check_indices("held nodes", record->support_nodes, record->support_count,
                              piece->body->topology.mesh.node_count, true, err));
    sim_boundary_apply(piece, piece->body->state.grip_time);
    piece->state = record->state;
    unpack_contacts(piece, record);
    FEM_TRY(unpack_manifolds(&piece->manifolds, record, err));
    if (!piece->flex)
        return FEM_OK;
    sim_pins_orient(piece);
    unpack_factor(piece->flex, record);
    FEM_TRY(unpack_nodes(piece, record, err));
    FEM_TRY(unpack_history(piece->flex, record, err));
    return unpack_plastics(piece, record, err);
}

fem_status fem_piece_restore(sim_piece *piece, sim_world *world, const sim_partition *partition,
                             const fem_chunk *chunk, fem_error *err)
{
    FEM_ENTER(&world->arena);
    saved record;
    FEM_TRY(fem_record_decode(&record, &LAYOUT, chunk, err));
    if (!sim_body_is_broken(piece->body))
        return unpack(piece, world, &record, err);
    match_elements(piece, partition, &record);
    FEM_TRY(unpack(piece, world, &record, err));
    if (record.frozen && piece->flex &&
        (piece->motion_type == SIM_DYNAMIC || piece->fully_pinned)) {
        piece->frozen_flex = piece->flex;
        piece->flex = NULL;
        piece->motion_type = piece->fully_pinned ? SIM_KINEMATIC : SIM_DYNAMIC;
    }
    sim_piece_update_collider(piece, partition, sim_piece_number(piece));
    return FEM_OK;
}
