#include "fracture/rbsm.h"

#include "model/boundary.h"

static void add_particles(sim_rbsm *rbsm)
{
    const sim_fracture_graph *graph = rbsm->graph;
    FEM_PUSH(rbsm->particles, (sim_particle){.cell = FEM_NONE});
    for (uint32_t g = 0; g < graph->cell_count; g++) {
        const sim_rigid_cell *cell = &graph->cells[g];
        if (sim_tet_piece(rbsm->piece->body, cell->tet) != sim_piece_number(rbsm->piece))
            continue;
        rbsm->cell_particles[g] = (uint32_t)rbsm->particles.count;
        FEM_PUSH(rbsm->particles, (sim_particle){.inverse_mass = (float)(1 / cell->mass),
                                                 .inverse_moment = (float)(1 / cell->moment),
                                                 .cell = g});
    }
    rbsm->own_count = rbsm->particles.count;
}

/* From the mean of r r^T over the interface, about its centre. */
static void set_section(sim_bond *bond, fem_mat3 spread, fem_vec3 normal)
{
    fem_vec3 u = fem_perpendicular(normal), v = fem_cross(normal, u);
    double uu = fem_dot(u, fem_mat_apply(spread, u)), uv = fem_dot(u, fem_mat_apply(spread, v)),
           vv = fem_dot(v, fem_mat_apply(spread, v));
    double deviation = hypot((uu - vv) / 2, uv), wide = atan2(2 * uv, uu - vv) / 2;
    bond->narrow = fem_float4_from(fem_add_scaled(fem_scale(u, -sin(wide)), cos(wide), v));
    bond->gyration2[0] = (float)fem_max((uu + vv) / 2 - deviation, 0);
    bond->gyration2[1] = (float)fem_max((uu + vv) / 2 + deviation, 0);
}

void sim_rbsm_update_bond(const sim_rbsm *rbsm, sim_bond *bond)
{
    const sim_fracture_graph *graph = rbsm->graph;
    const sim_interface *interface = &graph->interfaces.items[bond->interface];
    fem_vec3 origin = graph->cells[interface->cells[0]].centre, centre = {0}, normal = {0};
    fem_mat3 spread = {0};
    double area = 0, own = 0; /* the faces' second moments about their own centres */
    for (uint32_t p = interface->first_face; p < interface->end_face; p++) {
        const sim_crack_face *face = &graph->faces.items[p];
        if (!sim_crack_face_closed(face, rbsm->open))
            continue;
        fem_vec3 arm = fem_sub(face->centre, origin);
        area += face->area;
        centre = fem_add_scaled(centre, face->area, arm);
        normal = fem_add_scaled(normal, face->area, face->normal);
        spread = fem_mat_add_scaled(spread, face->area, fem_mat_outer(arm, arm));
        own += face->area * face->area / 10;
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
            fem_add(centre, fem_sub(origin, graph->cells[interface->cells[side]].centre)));
}

static void add_bond(sim_rbsm *rbsm, uint32_t w)
{
    const uint32_t *cells = rbsm->graph->interfaces.items[w].cells;
    sim_bond bond = {.ends = {rbsm->cell_particles[cells[0]], rbsm->cell_particles[cells[1]]},
                     .interface = w,
                     .limit = HUGE_VALF};
    rbsm->interface_bonds[w] = FEM_NONE;
    if (bond.ends[0] == SIM_GROUND || bond.ends[1] == SIM_GROUND)
        return;
    sim_rbsm_update_bond(rbsm, &bond);
    if (!(bond.area > 0))
        return;
    /* Springs in series: 1 / modulus = sum of depth / E, with the depths of the two centres. */
    double compliance = 0;
    for (int side = 0; side < 2; side++) {
        const sim_rigid_cell *cell = &rbsm->graph->cells[cells[side]];
        double depth = fabsf(fem_float4_sum(bond.arms[side] * bond.normal));
        compliance += fem_max(depth, cbrt(cell->volume) / 4) / cell->young;
    }
    bond.modulus = (float)(1 / compliance);
    bond.stiffness = bond.modulus * bond.area;
    rbsm->interface_bonds[w] = (uint32_t)rbsm->bonds.count;
    FEM_PUSH(rbsm->bonds, bond);
}

/* Sums over the pinned nodes of a cell. */
typedef struct {
    fem_mat3 free;
    fem_vec3 arm;
    double count, square;
} pin_sums;

static void add_support(sim_rbsm *rbsm, uint32_t particle, const pin_sums *sums)
{
    const sim_rigid_cell *cell = sim_rbsm_cell(rbsm, particle);
    fem_mat3 constrained = fem_mat_add_scaled(fem_mat_identity(), -1 / sums->count, sums->free);
    fem_vec3 arm = fem_scale(sums->arm, 1 / sums->count);
    double stiffness = cell->young * cbrt(cell->volume);
    double spread = fem_max(sums->square / sums->count - fem_dot(arm, arm), 0) / 2;
    rbsm->particles.items[particle].constrained = true;
    float torsion = (float)(stiffness * spread * fem_mat_trace(constrained) / 3);
    FEM_PUSH(rbsm->supports,
             (sim_rbsm_support){fem_float4_mat_from(constrained), fem_float4_from(arm), particle,
                                (float)stiffness, torsion});
}

static void add_supports(sim_rbsm *rbsm)
{
    const sim_piece *piece = rbsm->piece;
    const sim_flex *flex = piece->flex;
    pin_sums *sums = FEM_NEW(pin_sums, rbsm->own_count);
    uint32_t *node_particles = FEM_NEW(uint32_t, flex->model->node_count);
    for (size_t t = 0; t < flex->model->tet_count; t++) {
        uint32_t nodes[FEM_TET_NODES];
        for (int n = 0, count = sim_tet_nodes(nodes, flex->model, t); n < count; n++)
            node_particles[nodes[n]] =
                rbsm->cell_particles[rbsm->graph->tet_cells[flex->model->elements[t]]];
    }
    for (size_t p = 0; p < sim_hold_count(flex); p++) {
        uint32_t particle =
            node_particles[p < flex->pin_count ? flex->pins[p].node
                                               : flex->ties[p - flex->pin_count].at.nodes[4]];
        fem_vec3 arm = fem_sub(sim_hold_rest(piece, p), sim_rbsm_cell(rbsm, particle)->centre);
        pin_sums *sum = &sums[particle];
        sum->free = fem_mat_add_scaled(
            sum->free, 1,
            sim_axes_projection(flex->work.frame, sim_hold_axes(flex, p) ^ FEM_ALL_AXES));
        sum->arm = fem_add(sum->arm, arm);
        sum->square += fem_dot(arm, arm);
        sum->count++;
    }
    for (uint32_t p = 0; p < rbsm->own_count; p++)
        if (sums[p].count > 0)
            add_support(rbsm, p, &sums[p]);
    for (size_t i = 0; i < piece->loads.count; i++)
        rbsm->particles.items[node_particles[piece->loads.items[i].node]].constrained = true;
    fem_free(node_particles);
    fem_free(sums);
}

sim_rbsm sim_rbsm_new(const sim_piece *piece)
{
    const sim_body *body = piece->body;
    const sim_fracture_graph *graph = piece->body->model->graph;
    sim_rbsm rbsm = {piece, graph, .load_factor = 1};
    rbsm.open = fem_copy(body->topology.faces_open, body->asset->cracks.face_count, 1);
    rbsm.cell_particles = FEM_NEW(uint32_t, graph->cell_count);
    rbsm.interface_bonds = FEM_NEW(uint32_t, graph->interfaces.count);
    add_particles(&rbsm);
    for (uint32_t w = 0; w < graph->interfaces.count; w++)
        add_bond(&rbsm, w);
    if (piece->flex && sim_hold_count(piece->flex) + piece->loads.count > 0)
        add_supports(&rbsm);
    return rbsm;
}

void sim_rbsm_free(sim_rbsm *rbsm)
{
    fem_free(rbsm->open);
    fem_free(rbsm->others.items);
    fem_free(rbsm->particles.items);
    fem_free(rbsm->bonds.items);
    fem_free(rbsm->supports.items);
    fem_free(rbsm->cell_particles);
    fem_free(rbsm->interface_bonds);
}

uint32_t *sim_rbsm_components(const sim_rbsm *rbsm, size_t *count)
{
    uint32_t *components = fem_sets_new(rbsm->own_count);
    for (size_t b = 0; b < rbsm->bonds.count; b++) {
        const sim_bond *bond = &rbsm->bonds.items[b];
        if (bond->interface != FEM_NONE && bond->integrity > 0)
            fem_sets_join(components, bond->ends[0], bond->ends[1]);
    }
    *count = fem_sets_number(components, rbsm->own_count);
    return components;
}

void sim_rbsm_add_faces(fem_indices *marks, const sim_rbsm *rbsm, const sim_bond *bond)
{
    const sim_interface *interface = &rbsm->graph->interfaces.items[bond->interface];
    for (uint32_t p = interface->first_face; p < interface->end_face; p++) {
        uint32_t mark = rbsm->graph->faces.items[p].mark;
        if (mark != FEM_NONE && !rbsm->piece->body->topology.faces_open[mark])
            FEM_PUSH(*marks, mark);
    }
}

void sim_rbsm_add_cuts(fem_indices *marks, const sim_rbsm *rbsm)
{
    size_t count = 0;
    uint32_t *components = sim_rbsm_components(rbsm, &count);
    for (size_t b = 0; b < rbsm->bonds.count; b++) {
        const sim_bond *bond = &rbsm->bonds.items[b];
        if (bond->interface != FEM_NONE && components[bond->ends[0]] != components[bond->ends[1]])
            sim_rbsm_add_faces(marks, rbsm, bond);
    }
    fem_free(components);
}

uint32_t sim_rbsm_nearest(const sim_rbsm *rbsm, fem_vec3 point, fem_float4 *arm)
{
    uint32_t best = SIM_GROUND;
    double nearest = HUGE_VAL;
    for (uint32_t p = SIM_GROUND + 1; p < rbsm->own_count; p++) {
        fem_vec3 offset = fem_sub(point, sim_rbsm_cell(rbsm, p)->centre);
        if (fem_dot(offset, offset) < nearest) {
            nearest = fem_dot(offset, offset);
            best = p;
            *arm = fem_float4_from(offset);
        }
    }
    return best;
}
