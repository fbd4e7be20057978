#include "fracture/rbsm.h"

static void add_particles(sim_rbsm *network)
{
    const sim_body *body = network->piece->body;
    const sim_fracture_graph *graph = network->graph;
    FEM_PUSH(network->particles, (sim_particle){.grain = FEM_NONE});
    for (uint32_t g = 0; g < graph->grain_count; g++) {
        const sim_rigid_cell *grain = &graph->grains[g];
        if (body->topology.node_pieces[body->topology.mesh.tets[grain->tet][0]] !=
            sim_piece_number(network->piece))
            continue;
        network->grain_particles[g] = (uint32_t)network->particles.count;
        FEM_PUSH(network->particles, (sim_particle){.inverse_mass = (float)(1 / grain->mass),
                                                    .inverse_moment = (float)(1 / grain->moment),
                                                    .grain = g});
    }
    network->own_count = network->particles.count;
}

/* From the mean of r r^T over the wall, about its centre. */
static void set_section(sim_bond *bond, fem_mat3 spread, fem_vec3 normal)
{
    fem_vec3 u = fem_perpendicular(normal), v = fem_cross(normal, u);
    double uu = fem_dot(u, fem_mat_apply(spread, u)), uv = fem_dot(u, fem_mat_apply(spread, v)),
           vv = fem_dot(v, fem_mat_apply(spread, v));
    double swing = hypot((uu - vv) / 2, uv), wide = atan2(2 * uv, uu - vv) / 2;
    bond->narrow = fem_float4_from(fem_add_scaled(fem_scale(u, -sin(wide)), cos(wide), v));
    bond->spreads[0] = (float)fem_max((uu + vv) / 2 - swing, 0);
    bond->spreads[1] = (float)fem_max((uu + vv) / 2 + swing, 0);
}

void sim_rbsm_shape(const sim_rbsm *network, sim_bond *bond)
{
    const sim_fracture_graph *graph = network->graph;
    const sim_interface *wall = &graph->walls.items[bond->wall];
    fem_vec3 origin = graph->grains[wall->grains[0]].centre, centre = {0}, normal = {0};
    fem_mat3 spread = {0};
    double area = 0, own = 0; /* the panes' spread about their own centres */
    for (uint32_t p = wall->first_pane; p < wall->end_pane; p++) {
        const sim_crack_face *pane = &graph->panes.items[p];
        if (!sim_crack_face_closed(pane, network->open))
            continue;
        fem_vec3 arm = fem_sub(pane->centre, origin);
        area += pane->area;
        centre = fem_add_scaled(centre, pane->area, arm);
        normal = fem_add_scaled(normal, pane->area, pane->normal);
        spread = fem_mat_add_scaled(spread, pane->area, fem_mat_outer(arm, arm));
        own += pane->area * pane->area / 10;
    }
    bond->area = (float)area;
    bond->stiffness = bond->modulus * bond->area;
    bond->integrity = area > 0 ? 1 : 0;
    if (!(area > 0))
        return;
    centre = fem_scale(centre, 1 / area);
    spread = fem_mat_add_scaled(fem_mat_diagonal(own / area), 1 / area, spread);
    set_section(bond, fem_mat_add_scaled(spread, -1, fem_mat_outer(centre, centre)),
                fem_unit(normal));
    bond->normal = fem_float4_from(fem_unit(normal));
    for (int side = 0; side < 2; side++)
        bond->arms[side] = fem_float4_from(
            fem_add(centre, fem_sub(origin, graph->grains[wall->grains[side]].centre)));
}

static void add_bond(sim_rbsm *network, uint32_t w)
{
    const uint32_t *grains = network->graph->walls.items[w].grains;
    sim_bond bond = {
        .ends = {network->grain_particles[grains[0]], network->grain_particles[grains[1]]},
        .wall = w,
        .limit = HUGE_VALF};
    network->wall_bonds[w] = FEM_NONE;
    if (bond.ends[0] == SIM_GROUND || bond.ends[1] == SIM_GROUND)
        return;
    sim_rbsm_shape(network, &bond);
    if (!(bond.area > 0))
        return;
    /* The two grains are springs in series, each as long as its centre is deep behind the wall. */
    double compliance = 0;
    for (int side = 0; side < 2; side++) {
        const sim_rigid_cell *grain = &network->graph->grains[grains[side]];
        double depth = fabsf(fem_float4_sum(bond.arms[side] * bond.normal));
        compliance += fem_max(depth, cbrt(grain->volume) / 4) / grain->young;
    }
    bond.modulus = (float)(1 / compliance);
    bond.stiffness = bond.modulus * bond.area;
    network->wall_bonds[w] = (uint32_t)network->bonds.count;
    FEM_PUSH(network->bonds, bond);
}

/* Sums over the pinned nodes of a grain. */
typedef struct {
    fem_mat3 free;
    fem_vec3 arm;
    double count, square;
} pinning;

static void add_anchor(sim_rbsm *network, uint32_t particle, const pinning *sums)
{
    const sim_rigid_cell *grain = &network->graph->grains[network->particles.items[particle].grain];
    fem_mat3 held = fem_mat_add_scaled(fem_mat_identity(), -1 / sums->count, sums->free);
    fem_vec3 arm = fem_scale(sums->arm, 1 / sums->count);
    double stiffness = grain->young * cbrt(grain->volume);
    double spread = fem_max(sums->square / sums->count - fem_dot(arm, arm), 0) / 2;
    network->particles.items[particle].held = true;
    FEM_PUSH(network->anchors,
             (sim_rbsm_support){fem_float4_mat_from(held), fem_float4_from(arm), particle,
                                (float)stiffness,
                                (float)(stiffness * spread * fem_mat_trace(held) / 3)});
}

static void add_anchors(sim_rbsm *network)
{
    const sim_piece *piece = network->piece;
    const sim_flex *flex = piece->flex;
    pinning *sums = FEM_NEW(pinning, network->own_count);
    uint32_t *node_particles = FEM_NEW(uint32_t, flex->model->node_count);
    for (size_t i = 0; i < 4 * flex->model->tet_count; i++)
        node_particles[flex->model->corners[i / 4][i % 4]] =
            network->grain_particles[network->graph->tet_grains[flex->model->elements[i / 4]]];
    for (size_t p = 0; p < flex->pin_count; p++) {
        const sim_pin *pin = &flex->pins[p];
        uint32_t particle = node_particles[pin->node];
        fem_vec3 arm =
            fem_sub(piece->body->topology.mesh.nodes[flex->model->nodes[pin->node]],
                    network->graph->grains[network->particles.items[particle].grain].centre);
        pinning *sum = &sums[particle];
        sum->free = fem_mat_add_scaled(sum->free, 1, fem_mat_from_float4(&pin->free));
        sum->arm = fem_add(sum->arm, arm);
        sum->square += fem_dot(arm, arm);
        sum->count++;
    }
    for (uint32_t p = 0; p < network->own_count; p++)
        if (sums[p].count > 0)
            add_anchor(network, p, &sums[p]);
    for (size_t i = 0; i < piece->loads.count; i++)
        network->particles.items[node_particles[piece->loads.items[i].node]].held = true;
    fem_free(node_particles);
    fem_free(sums);
}

sim_rbsm sim_rbsm_new(const sim_piece *piece)
{
    const sim_body *body = piece->body;
    const sim_fracture_graph *graph = piece->body->model->graph;
    sim_rbsm network = {piece,
                        graph,
                        fem_copy(body->topology.faces_open, body->asset->cracks.face_count, 1),
                        .grain_particles = FEM_NEW(uint32_t, graph->grain_count),
                        .loading = 1,
                        .wall_bonds = FEM_NEW(uint32_t, graph->walls.count)};
    add_particles(&network);
    for (uint32_t w = 0; w < graph->walls.count; w++)
        add_bond(&network, w);
    if (piece->flex && piece->flex->pin_count + piece->loads.count > 0)
        add_anchors(&network);
    return network;
}

void sim_rbsm_free(sim_rbsm *network)
{
    fem_free(network->open);
    fem_free(network->others.items);
    fem_free(network->particles.items);
    fem_free(network->bonds.items);
    fem_free(network->anchors.items);
    fem_free(network->grain_particles);
    fem_free(network->wall_bonds);
}

uint32_t *sim_rbsm_parts(const sim_rbsm *network, size_t *count)
{
    uint32_t *parts = fem_sets_new(network->own_count);
    for (size_t b = 0; b < network->bonds.count; b++) {
        const sim_bond *bond = &network->bonds.items[b];
        if (bond->wall != FEM_NONE && bond->integrity > 0)
            fem_sets_join(parts, bond->ends[0], bond->ends[1]);
    }
    *count = fem_sets_number(parts, network->own_count);
    return parts;
}

bool sim_rbsm_has_parted(const sim_rbsm *network)
{
    size_t count = 0;
    fem_free(sim_rbsm_parts(network, &count));
    return count > 2; /* the ground is a part of its own */
}

void sim_rbsm_add_faces(fem_indices *faces, const sim_rbsm *network, const sim_bond *bond)
{
    const sim_interface *wall = &network->graph->walls.items[bond->wall];
    for (uint32_t p = wall->first_pane; p < wall->end_pane; p++) {
        uint32_t mark = network->graph->panes.items[p].mark;
        if (mark != FEM_NONE && !network->piece->body->topology.faces_open[mark])
            FEM_PUSH(*faces, mark);
    }
}

void sim_rbsm_add_partings(fem_indices *faces, const sim_rbsm *network)
{
    size_t count = 0;
    uint32_t *parts = sim_rbsm_parts(network, &count);
    for (size_t b = 0; b < network->bonds.count; b++) {
        const sim_bond *bond = &network->bonds.items[b];
        if (bond->wall != FEM_NONE && parts[bond->ends[0]] != parts[bond->ends[1]])
            sim_rbsm_add_faces(faces, network, bond);
    }
    fem_free(parts);
}

uint32_t sim_rbsm_nearest(const sim_rbsm *network, fem_vec3 point, fem_float4 *arm)
{
    uint32_t best = SIM_GROUND;
    double nearest = HUGE_VAL;
    for (uint32_t p = SIM_GROUND + 1; p < network->own_count; p++) {
        fem_vec3 offset =
            fem_sub(point, network->graph->grains[network->particles.items[p].grain].centre);
        if (fem_dot(offset, offset) < nearest) {
            nearest = fem_dot(offset, offset);
            best = p;
            *arm = fem_float4_from(offset);
        }
    }
    return best;
}
