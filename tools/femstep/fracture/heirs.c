#include "fracture/heirs.h"

#include "base/rotation.h"
#include "mechanics/spring_network.h"
#include "rigid/fragments.h"
#include "world/holds.h"

typedef struct {
    const uint32_t *items;
    size_t count;
} span;

static span members_of(const fem_groups *groups, uint32_t number)
{
    return (span){groups->members + groups->start[number],
                  groups->start[number + 1] - groups->start[number]};
}

static bool may_be_rigid(const fem_estate *estate, uint32_t number, const fem_solid *parent)
{
    const fem_member *member = estate->member;
    span nodes = members_of(&estate->sorting.nodes, number),
         tets = members_of(&estate->sorting.tets, number);
    bool only_cracked = tets.count == fem_solid_element_count(parent);
    if (only_cracked || member->fragments == FEM_FRAGMENTS_DEFORMABLE)
        return false;
    for (size_t i = 0; i < nodes.count; i++)
        if (fem_holds_node(member, nodes.items[i]))
            return false;
    for (size_t i = 0; i < tets.count && fem_solid_can_yield(parent); i++) {
        const fem_material *material =
            fem_element_material(&member->actor->materials, tets.items[i]);
        if (material->yield > 0 || material->creep > 0)
            return false;
    }
    return true;
}

/* The old frame, moved to the new centre. */
static void inherit_frame(fem_piece *piece, const fem_piece *parent)
{
    const fem_motion *from = &parent->motion;
    fem_motion *motion = &piece->motion;
    fem_vec3 arm = fem_mat_apply(from->rotation, fem_sub(piece->rest_centre, parent->rest_centre));
    motion->rotation = from->rotation;
    motion->centre = fem_add(from->centre, arm);
    motion->velocity = fem_add(from->velocity, fem_cross(from->spin, arm));
    motion->spin = from->spin;
}

static void inherit_solid(const fem_estate *estate, fem_solid *solid, const fem_solid *parent)
{
    size_t outer = fem_solid_outer_count(solid); /* then come turns, or the inner wall */
    for (size_t n = 0; n < solid->row_count; n++) {
        size_t old = n / outer * fem_solid_outer_count(parent) +
                     estate->node_numbers[solid->nodes[n % outer]];
        solid->u[n] = parent->u[old];
        solid->d[n] = parent->d[old];
    }
    for (size_t f = 0; f < solid->face_count && solid->plastics && parent->plastics; f++)
        solid->plastics[f] = parent->plastics[estate->tet_numbers[solid->faces[f]]];
    fem_elements *elements = &solid->elements;
    for (size_t t = 0; t < elements->tet_count && elements->plasticity.yielded; t++)
        fem_plasticity_carry(&elements->plasticity, t, &parent->elements.plasticity,
                             estate->tet_numbers[elements->tets[t]]);
}

/* Gives a rigid piece the pose that fits its nodes best, and their momentum. */
static void set_rigid(const fem_estate *estate, fem_piece *piece, span nodes,
                      const fem_solid *parent)
{
    const fem_body_state *actor = estate->member->actor;
    fem_motion *motion = &piece->motion;
    fem_vec3 spin = fem_mat_apply_transposed(motion->rotation, motion->spin);
    fem_vec3 shift = {0}, velocity = {0}, momentum = {0};
    fem_mat3 fit = {0};
    size_t layers = parent->inner_count ? 2 : 1;
    for (size_t i = 0; i < layers * nodes.count; i++) {
        uint32_t node = nodes.items[i / layers];
        size_t old = estate->node_numbers[node] + i % layers * parent->inner_count;
        double mass = actor->node_masses[node] / (double)layers;
        fem_vec3 rest = fem_sub(i % layers ? fem_inner_layer_position(&actor->mesh, node)
                                           : actor->mesh.nodes[node],
                                piece->rest_centre);
        fem_vec3 arm = fem_add(rest, fem_from_float4(parent->u[old]));
        fem_vec3 own = fem_add(fem_cross(spin, arm), fem_from_float4(parent->d[old]));
        shift = fem_add_scaled(shift, mass / piece->mass, arm);
        velocity = fem_add_scaled(velocity, mass / piece->mass, own);
        momentum = fem_add_scaled(momentum, mass, fem_cross(arm, own));
        fit = fem_mat_add_scaled(fit, mass, fem_mat_outer(arm, rest));
    }
    momentum = fem_add_scaled(momentum, -piece->mass, fem_cross(shift, velocity));
    momentum = fem_mat_apply(motion->rotation, momentum);
    motion->centre = fem_add(motion->centre, fem_mat_apply(motion->rotation, shift));
    motion->velocity = fem_add(motion->velocity, fem_mat_apply(motion->rotation, velocity));
    motion->rotation = fem_mat_mul(motion->rotation, fem_rotation_nearest(fit));
    motion->spin = fem_mat_apply(fem_piece_inverse_moment(piece), momentum);
}

fem_piece *fem_heir_new(const fem_estate *estate, uint32_t number, const fem_piece *parent)
{
    fem_piece *piece = fem_piece_outline(estate->member, &estate->sorting, number);
    inherit_frame(piece, parent);
    const fem_solid *shape = fem_piece_shape(parent);
    if (shape && fem_fragment_is_stiff(piece, estate->step) &&
        may_be_rigid(estate, number, shape)) {
        set_rigid(estate, piece, members_of(&estate->sorting.nodes, number), shape);
    } else if (shape) {
        fem_piece_fill(piece, &estate->sorting, number);
        inherit_solid(estate, piece->solid, shape);
    }
    fem_piece_expose(piece, &estate->sorting, number);
    fem_holds_attach(piece, estate->member->grip_time);
    return piece;
}
