#include "checkpoint/pieces.h"

#include "world/holds.h"

#include <string.h>

/* Nodes and tets go by the body's numbers, which do not depend on how the solver arranges them. */
typedef struct {
    fem_motion motion;
    uint32_t frozen;
    size_t haunt_count;
    fem_haunt *haunts;

    size_t memory_count;
    uint64_t (*memory_keys)[2];
    fem_vec3 (*memories)[3];
    size_t reaction_count;
    uint32_t *reaction_bodies;
    fem_vec3 *reactions;

    size_t node_count;
    uint32_t *nodes;
    float (*vectors[FEM_STATE_VECTORS])[3];
    size_t turn_count;
    float (*turns)[FEM_STATE_VECTORS][3];
    size_t plastic_count;
    uint32_t *plastic_tets;
    fem_plastic *plastics;

    double factored_inertia;
    size_t coarse_count, factor_count;
    fem_mat3 *factored_ties;
    float (*pivots)[6];
    float *factor;
    size_t kept_size;
    uint8_t *kept;
} saved;

static const fem_field FIELDS[] = {
    FEM_VALUE(saved, "rotation", motion.rotation, FEM_F64),
    FEM_VALUE(saved, "centre", motion.centre, FEM_F64),
    FEM_VALUE(saved, "velocity", motion.velocity, FEM_F64),
    FEM_VALUE(saved, "momentum", motion.momentum, FEM_F64),
    FEM_VALUE(saved, "spin", motion.spin, FEM_F64),
    FEM_VALUE(saved, "moment", motion.moment, FEM_F64),
    FEM_VALUE(saved, "contact_impulse", motion.tallies.contact_impulse, FEM_F64),
    FEM_VALUE(saved, "floor_impulse", motion.tallies.floor_impulse, FEM_F64),
    FEM_VALUE(saved, "air_impulse", motion.tallies.air_impulse, FEM_F64),
    FEM_VALUE(saved, "penetration", motion.tallies.penetration, FEM_F64),
    FEM_VALUE(saved, "iterations", motion.tallies.iterations, FEM_F64),
    FEM_VALUE(saved, "residual", motion.tallies.residual, FEM_F64),
    FEM_VALUE(saved, "still_time", motion.still_time, FEM_F64),
    FEM_OPTIONAL(saved, "haunt", haunts, FEM_F64, haunt_count),
    FEM_VALUE(saved, "untangling", motion.untangling, FEM_F64),
    FEM_VALUE(saved, "calm_time", motion.calm_time, FEM_F64),
    FEM_VALUE(saved, "calm_burden", motion.calm_burden, FEM_F64),
    FEM_VALUE(saved, "frozen", frozen, FEM_U32),
    FEM_VALUE(saved, "sleep_group", motion.sleep_group, FEM_U64),
    FEM_ARRAY(saved, "memory_keys", memory_keys, FEM_U64, memory_count),
    FEM_ARRAY(saved, "memories", memories, FEM_F64, memory_count),
    FEM_ARRAY(saved, "reaction_bodies", reaction_bodies, FEM_U32, reaction_count),
    FEM_ARRAY(saved, "reactions", reactions, FEM_F64, reaction_count),
    FEM_ARRAY(saved, "nodes", nodes, FEM_U32, node_count),
    FEM_ARRAY(saved, "displacements", vectors[0], FEM_F32, node_count),
    FEM_ARRAY(saved, "velocities", vectors[1], FEM_F32, node_count),
    FEM_ARRAY(saved, "unknowns", vectors[2], FEM_F32, node_count),
    FEM_ARRAY(saved, "trends", vectors[3], FEM_F32, node_count),
    FEM_ARRAY(saved, "turns", turns, FEM_F32, turn_count),
    FEM_ARRAY(saved, "plastic_tets", plastic_tets, FEM_U32, plastic_count),
    FEM_ARRAY(saved, "plastics", plastics, FEM_F32, plastic_count),
    FEM_VALUE(saved, "factored_inertia", factored_inertia, FEM_F64),
    FEM_ARRAY(saved, "factored_ties", factored_ties, FEM_F64, coarse_count),
    FEM_ARRAY(saved, "pivots", pivots, FEM_F32, coarse_count),
    FEM_ARRAY(saved, "factor", factor, FEM_F32, factor_count),
    FEM_ARRAY(saved, "kept", kept, FEM_U8, kept_size),
};
static const fem_layout LAYOUT = FEM_LAYOUT(FEM_PIECE_TAG, 1, saved, FIELDS);

_Static_assert(sizeof(fem_motion) == 63 * sizeof(double) && FEM_STATE_VECTORS == 4 &&
                   sizeof(fem_memory) == 11 * sizeof(double),
               "new state needs a row in FIELDS and in formats/checkpoint.md");

static void pack_contacts(saved *record, const fem_piece *piece, fem_pool *pool)
{
    size_t count = record->memory_count = piece->memories.count;
    record->memory_keys = fem_pool_alloc(pool, count, sizeof *record->memory_keys);
    record->memories = fem_pool_alloc(pool, count, sizeof *record->memories);
    for (size_t i = 0; i < count; i++) {
        const fem_memory *memory = &piece->memories.items[i];
        record->memory_keys[i][0] = memory->other;
        record->memory_keys[i][1] = memory->feature;
        record->memories[i][0] = memory->force;
        record->memories[i][1] = memory->point;
        record->memories[i][2] = memory->mean_force;
    }
    count = record->reaction_count = piece->reactions.count;
    record->reaction_bodies = FEM_TAKE(pool, uint32_t, count);
    record->reactions = FEM_TAKE(pool, fem_vec3, count);
    for (size_t i = 0; i < count; i++) {
        record->reaction_bodies[i] = piece->reactions.items[i].member;
        record->reactions[i] = piece->reactions.items[i].impulse;
    }
}

static size_t kept_size(const fem_solid *solid)
{
    size_t size = 0;
    for (size_t k = 0; k < solid->keepsakes.count; k++)
        size += solid->keepsakes.items[k].size;
    return size;
}

static void pack_kind(saved *record, const fem_solid *solid, fem_pool *pool)
{
    record->turn_count = solid->row_count - record->node_count;
    record->turns = fem_pool_alloc(pool, record->turn_count, sizeof *record->turns);
    for (size_t n = 0; n < record->turn_count; n++)
        for (size_t v = 0; v < FEM_STATE_VECTORS; v++)
            memcpy(record->turns[n][v], &fem_state_vector(solid, v)[record->node_count + n],
                   3 * sizeof(float));
    record->kept = FEM_TAKE(pool, uint8_t, kept_size(solid));
    for (size_t k = 0; k < solid->keepsakes.count; k++) {
        const fem_keepsake *keepsake = &solid->keepsakes.items[k];
        memcpy(record->kept + record->kept_size, keepsake->bytes, keepsake->size);
        record->kept_size += keepsake->size;
    }
}

static void pack_solid(saved *record, const fem_solid *solid, fem_pool *pool)
{
    record->node_count = fem_solid_outer_count(solid);
    record->nodes = solid->nodes;
    for (size_t v = 0; v < FEM_STATE_VECTORS; v++) {
        record->vectors[v] = fem_pool_alloc(pool, solid->node_count, sizeof *record->vectors[v]);
        for (size_t n = 0; n < record->node_count; n++)
            memcpy(record->vectors[v][n], &fem_state_vector(solid, v)[n], 3 * sizeof(float));
    }
    pack_kind(record, solid, pool);
    size_t room = fem_solid_can_yield(solid) ? fem_solid_element_count(solid) : 0;
    record->plastic_tets = FEM_TAKE(pool, uint32_t, room);
    record->plastics = FEM_TAKE(pool, fem_plastic, room);
    record->plastic_count = fem_solid_list_yielded(solid, record->plastic_tets, record->plastics);

    record->factored_inertia = solid->inverse.factored_inertia;
    if (record->factored_inertia == 0)
        return;
    record->coarse_count = solid->coarse.size;
    record->factored_ties = solid->inverse.factored_ties;
    record->pivots = solid->coarse.skyline.pivots;
    record->factor_count = solid->coarse.skyline.value_count;
    record->factor = solid->coarse.skyline.factor;
}

fem_status fem_piece_save(const fem_piece *piece, fem_writer *writer, fem_error *err)
{
    fem_pool pool = {0};
    fem_chunk chunk = {0};
    saved record = {.motion = piece->motion, .frozen = piece->dormant != NULL};
    record.haunts = &record.motion.haunt;
    record.haunt_count = 1;
    pack_contacts(&record, piece, &pool);
    if (fem_piece_shape(piece))
        pack_solid(&record, fem_piece_shape(piece), &pool);
    fem_record_encode(&chunk, &LAYOUT, &record);
    /* A state that could not be read back must not replace the last good one. */
    fem_status status = fem_record_decode(&record, &LAYOUT, &chunk, err) == FEM_OK
                            ? fem_writer_put(writer, &chunk, err)
                            : fem_fail_within(err, FEM_NUMERICAL, "the state has overflowed");
    fem_chunk_free(&chunk);
    fem_pool_free(&pool);
    return status;
}

static void unpack_contacts(fem_piece *piece, const saved *record)
{
    for (size_t i = 0; i < record->memory_count; i++)
        FEM_PUSH(piece->memories, (fem_memory){record->memory_keys[i][0], record->memory_keys[i][1],
                                               record->memories[i][0], record->memories[i][1],
                                               record->memories[i][2]});
    for (size_t i = 0; i < record->reaction_count; i++)
        FEM_PUSH(piece->reactions,
                 (fem_reaction){record->reaction_bodies[i], record->reactions[i]});
}

static fem_status unpack_nodes(const fem_piece *piece, const saved *record, fem_error *err)
{
    const fem_member *member = piece->member;
    const fem_solid *solid = piece->solid;
    size_t outer = fem_solid_outer_count(solid);
    FEM_TRY(fem_check_count("turns", record->turn_count, solid->row_count - outer, err));
    FEM_TRY(fem_check_indices("nodes", record->nodes, record->node_count,
                              member->actor->mesh.node_count, false, err));
    for (size_t i = 0; i < record->node_count; i++) {
        uint32_t n = member->node_numbers[record->nodes[i]];
        if (n >= outer || solid->nodes[n] != record->nodes[i])
            return fem_fail(err, FEM_BAD_INPUT, "node %u is in another piece", record->nodes[i]);
        for (size_t v = 0; v < FEM_STATE_VECTORS; v++)
            memcpy(&fem_state_vector(solid, v)[n], record->vectors[v][i], 3 * sizeof(float));
        for (size_t v = 0; v < FEM_STATE_VECTORS && record->turn_count > 0; v++)
            memcpy(&fem_state_vector(solid, v)[outer + n], record->turns[i][v], 3 * sizeof(float));
    }
    return FEM_OK;
}

static fem_status unpack_plastics(const fem_piece *piece, const saved *record, fem_error *err)
{
    fem_elements *elements = &piece->solid->elements;
    size_t tet_count = fem_mesh_element_count(&piece->member->actor->mesh);
    FEM_TRY(fem_check_indices("yielded tets", record->plastic_tets, record->plastic_count,
                              tet_count, false, err));
    if (record->plastic_count == 0)
        return FEM_OK;
    const fem_plastic **states = FEM_NEW(const fem_plastic *, tet_count);
    for (size_t i = 0; i < record->plastic_count; i++)
        states[record->plastic_tets[i]] = &record->plastics[i];
    for (size_t t = 0; t < elements->tet_count; t++)
        if (states[elements->tets[t]])
            fem_plasticity_put(&elements->plasticity, t, states[elements->tets[t]]);
    for (size_t f = 0; f < piece->solid->face_count && piece->solid->plastics; f++)
        if (states[piece->solid->faces[f]])
            piece->solid->plastics[f] = *states[piece->solid->faces[f]];
    free(states);
    return FEM_OK;
}

/* The factor only steers the search. One that does not fit, from another release, is made anew. */
static void unpack_factor(fem_solid *solid, const saved *record)
{
    if (solid->kind && record->kept_size == kept_size(solid)) {
        solid->inverse.factored_inertia = record->factored_inertia;
        for (size_t k = 0, at = 0; k < solid->keepsakes.count; k++) {
            const fem_keepsake *keepsake = &solid->keepsakes.items[k];
            memcpy(keepsake->bytes, record->kept + at, keepsake->size);
            at += keepsake->size;
        }
    }
    fem_skyline *skyline = &solid->coarse.skyline;
    if (solid->kind || record->coarse_count != solid->coarse.size ||
        record->factor_count != skyline->value_count || !record->pivots || !record->factor)
        return;
    solid->inverse.factored_inertia = record->factored_inertia;
    memcpy(solid->inverse.factored_ties, record->factored_ties,
           record->coarse_count * sizeof *record->factored_ties);
    memcpy(skyline->pivots, record->pivots, record->coarse_count * sizeof *record->pivots);
    memcpy(skyline->factor, record->factor, record->factor_count * sizeof *record->factor);
}

/* Replaying the splits says nothing of which fragments have elements by now. */
static void match_elements(fem_piece *piece, const fem_sorting *sorting, const saved *record)
{
    if (record->node_count > 0 && !piece->solid)
        fem_piece_fill(piece, sorting, fem_piece_number(piece));
    if (record->node_count == 0 && piece->freedom == FEM_FLOATING) {
        fem_solid_free(piece->solid);
        piece->solid = NULL;
    }
}

static fem_status unpack(fem_piece *piece, const fem_world *world, const saved *record,
                         fem_error *err)
{
    FEM_TRY(fem_check_count("nodes of a piece", record->node_count,
                            piece->solid ? fem_solid_outer_count(piece->solid) : 0, err));
    FEM_TRY(fem_check_indices("bodies of reactions", record->reaction_bodies,
                              record->reaction_count, world->member_count, false, err));
    fem_holds_attach(piece, piece->member->grip_time);
    piece->motion = record->motion;
    piece->motion.haunt =
        record->haunts && record->haunt_count > 0 ? *record->haunts : (fem_haunt){0};
    unpack_contacts(piece, record);
    if (!piece->solid)
        return FEM_OK;
    fem_pins_orient(piece);
    unpack_factor(piece->solid, record);
    FEM_TRY(unpack_nodes(piece, record, err));
    return unpack_plastics(piece, record, err);
}

fem_status fem_piece_restore(fem_piece *piece, const fem_world *world, const fem_sorting *sorting,
                             const fem_chunk *chunk, fem_error *err)
{
    saved record;
    FEM_TRY(fem_record_decode(&record, &LAYOUT, chunk, err));
    if (!fem_member_is_broken(piece->member))
        return unpack(piece, world, &record, err);
    match_elements(piece, sorting, &record);
    FEM_TRY(unpack(piece, world, &record, err));
    if (record.frozen && piece->freedom == FEM_FLOATING) {
        piece->dormant = piece->solid;
        piece->solid = NULL;
    }
    fem_piece_expose(piece, sorting, fem_piece_number(piece));
    return FEM_OK;
}
