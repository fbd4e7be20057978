/* The RBSM of an impact: other pieces become single particles, and contacts become unilateral
 * bonds.
 *
 * A step is much longer than an impact. So the gaps are scaled down until all the contacts that
 * would close within the step do so, in the same order, within a few contact times. */
#include "base/map.h"
#include "fracture/impact.h"

/* The simulated window, as a multiple of the contact time plus half the lowest period. */
static const double WINDOW = 1.5;

/* A piece's radius of curvature is taken as this fraction of its radius of gyration. */
static const double ROUNDNESS = 0.5;

/* Contacts of two particles with similar normals are merged, with weights that fall to zero over
 * this fraction of the Hertz indentation. */
static const double MERGED_DEPTH = 0.5;

/* A contact with under this fraction of the impact's energy does not set the start time. */
static const double NEGLIGIBLE = 0.01;

typedef struct {
    double stiffness, depth, time; /* [N/m], [m], [s] */
} hertz_contact;

typedef struct {
    sim_rbsm *rbsm;
    sim_impact impact;
    double young;      /* of the piece [Pa] */
    fem_map particles; /* of other pieces, by id */
    fem_indices near;  /* the contacts that take part */
    double start;      /* when the first of them closes [s] */
    double gap_scale;
} impact_setup;

static double mass_of(const sim_piece *piece)
{
    return piece && piece->motion_type == SIM_DYNAMIC ? piece->mass : HUGE_VAL;
}

/* Young's modulus at one of the piece's tets [Pa]. */
static double young_at(const sim_piece *piece)
{
    const sim_body *body = piece->body;
    if (body->topology.mesh.tet_count == 0)
        return body->asset->materials.table[0].young;
    const sim_fracture_graph *graph = body->model->graph;
    uint32_t origin = body->topology.node_origins[(uint32_t)piece->id];
    uint32_t tet = piece->flex ? piece->flex->model->elements[0]
                               : graph->corners.members[graph->corners.start[origin]] / 4;
    return fem_element_material(&body->asset->materials, tet)->young;
}

/* Hertz's impact, F = 4/3 E sqrt(R) d^(3/2), and the linear spring with the same peak force. A side
 * with no material is given the modulus `young`. */
static hertz_contact hertz_of(const sim_contact *contact, double mass, double speed, double young)
{
    double compliance = 0, curvature = 0;
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = contact->sides[s].piece;
        const sim_body *body = piece ? piece->body : NULL;
        compliance += 1 / (body && body->asset->materials.table ? young_at(piece) : young);
        if (body)
            curvature += 1 / (body->asset->rigid.shape == FEM_RIGID_SPHERE
                                  ? body->asset->rigid.half_size.x
                                  : ROUNDNESS * piece->gyration_radius);
    }
    double factor = 4 / (3 * compliance * sqrt(curvature));
    double depth = pow(1.25 * mass * speed * speed / factor, 0.4);
    return (hertz_contact){1.25 * factor * sqrt(depth), depth, 2.94 * depth / speed};
}

static bool is_known(const impact_setup *work, const sim_piece *piece, size_t below)
{
    return piece == work->rbsm->piece ||
           (piece && fem_map_get(&work->particles, piece->id) < below);
}

static void add_particle(impact_setup *work, const sim_piece *piece)
{
    sim_rbsm *rbsm = work->rbsm;
    if (!isfinite(mass_of(piece)) || is_known(work, piece, FEM_NONE))
        return;
    *fem_map_at(&work->particles, piece->id) = (uint32_t)rbsm->particles.count;
    FEM_PUSH(rbsm->others, piece);
    FEM_PUSH(rbsm->particles,
             (sim_particle){
                 .inverse_mass = piece->held_axes & FEM_ALL_AXES ? 0 : (float)(1 / piece->mass),
                 .inverse_moment = (float)(fem_mat_trace(sim_piece_inverse_inertia(piece)) / 3),
                 .cell = FEM_NONE});
}

/* First the piece's own contacts, then those of what it touches. */
static void gather(impact_setup *work, const sim_contacts *contacts)
{
    for (int ring = 0; ring < 2; ring++) {
        size_t known = work->rbsm->particles.count;
        work->near.count = 0;
        for (uint32_t c = 0; c < contacts->count; c++) {
            const sim_side *sides = contacts->items[c].sides;
            const sim_piece *a = sides[0].piece, *b = sides[1].piece;
            if (a == b || !(is_known(work, a, known) || is_known(work, b, known)))
                continue;
            add_particle(work, a);
            add_particle(work, b);
            FEM_PUSH(work->near, c);
        }
    }
}

static fem_vec3 rest_point(const sim_side *side)
{
    const sim_piece *piece = side->piece;
    fem_vec3 point = piece->rest_centre;
    if (!piece->flex)
        return fem_add(point, fem_mat_apply_transposed(piece->state.rotation, side->arm));
    for (size_t i = 0; i < side->node_count; i++)
        point = fem_add_scaled(point, side->weights[i],
                               fem_from_float4(piece->flex->model->rest[side->nodes[i]]));
    return point;
}

static uint32_t end_of(const impact_setup *work, const sim_side *side, fem_float4 *arm)
{
    const sim_piece *own = work->rbsm->piece;
    if (side->piece == own)
        return sim_rbsm_nearest(work->rbsm, rest_point(side), arm);
    if (!is_known(work, side->piece, FEM_NONE))
        return SIM_GROUND;
    *arm = fem_float4_from(fem_mat_apply_transposed(own->state.rotation, side->arm));
    return fem_map_get(&work->particles, side->piece->id);
}

/* Its `area` is 1, a weight for merging, and its `limit` the depth over which that fades. */
static sim_bond bond_of(const impact_setup *work, const sim_contact *contact)
{
    fem_mat3 axes = fem_mat_mul(contact->axes, work->rbsm->piece->state.rotation);
    fem_vec3 velocity = sim_contact_velocity(contact);
    double mass = 1 / (1 / mass_of(contact->sides[0].piece) + 1 / mass_of(contact->sides[1].piece));
    hertz_contact hertz =
        hertz_of(contact, fem_min(mass, 4 * work->impact.mass), work->impact.speed, work->young);
    bool joint = contact->max_force > 0;
    double gap = joint ? 0 : fem_max(contact->gap.x + work->start * velocity.x, 0);
    sim_bond bond = {.normal = fem_float4_from(axes.row[0]),
                     .gap = fem_float4_from(fem_scale(axes.row[0], work->gap_scale * gap)),
                     .gap_rate = fem_float4_from(fem_mat_apply_transposed(axes, velocity)),
                     .interface = FEM_NONE,
                     .area = 1,
                     .stiffness = (float)hertz.stiffness,
                     .limit = (float)(MERGED_DEPTH * hertz.depth),
                     .integrity = joint ? 1 : 0,
                     .friction = (float)contact->friction};
    for (int end = 0; end < 2; end++)
        bond.ends[end] = end_of(work, &contact->sides[1 - end], &bond.arms[end]);
    return bond;
}

static uint64_t key_of(const sim_bond *bond)
{
    int axis = 0;
    for (int i = 1; i < 3; i++)
        axis = fabsf(bond->normal[i]) > fabsf(bond->normal[axis]) ? i : axis;
    uint64_t facing = bond->integrity > 0 ? 6 : (uint64_t)(2 * axis + (bond->normal[axis] > 0));
    return (uint64_t)bond->ends[0] << 34 | (uint64_t)bond->ends[1] << 4 | facing;
}

static float gap_of(const sim_bond *bond)
{
    return fem_float4_sum(bond->gap * bond->normal);
}

static void blend(sim_bond *merged, const sim_bond *bond)
{
    float weight = 1 - (gap_of(bond) - gap_of(merged)) / merged->limit;
    if (!(weight > 0))
        return;
    merged->area += weight;
    float share = weight / merged->area;
    for (int end = 0; end < 2; end++)
        merged->arms[end] += share * (bond->arms[end] - merged->arms[end]);
    merged->gap_rate += share * (bond->gap_rate - merged->gap_rate);
}

/* One bond for each pair of particles and direction of normal: the nearest contact, moved to the
 * weighted mean of those about as near. The result is then independent of the mesh resolution. */
static void add_contacts(const impact_setup *work, const sim_contacts *contacts)
{
    size_t count = work->near.count;
    sim_bond *bonds = FEM_NEW(sim_bond, count);
    uint64_t *keys = FEM_NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        bonds[i] = bond_of(work, &contacts->items[work->near.items[i]]);
        keys[i] = key_of(&bonds[i]);
    }
    uint32_t *order = fem_order_by_key(keys, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const sim_bond *nearest = &bonds[order[first]];
        for (; end < count && keys[order[end]] == keys[order[first]]; end++)
            if (gap_of(&bonds[order[end]]) < gap_of(nearest))
                nearest = &bonds[order[end]];
        sim_bond merged = *nearest;
        merged.area = 0;
        for (size_t i = first; i < end; i++)
            blend(&merged, &bonds[order[i]]);
        merged.limit = HUGE_VALF;
        if (merged.ends[0] != merged.ends[1])
            FEM_PUSH(work->rbsm->bonds, merged);
    }
    fem_free(order);
    fem_free(keys);
    fem_free(bonds);
}

double sim_rbsm_add_contacts(sim_rbsm *rbsm, const sim_contacts *contacts, sim_impact impact,
                             double step)
{
    impact_setup work = {rbsm, impact, sim_rbsm_cell(rbsm, SIM_GROUND + 1)->young, .start = step};
    gather(&work, contacts);
    for (size_t i = 0; i < work.near.count; i++) {
        sim_impact other = sim_impact_of(&contacts->items[work.near.items[i]], step);
        if (other.energy > NEGLIGIBLE * impact.energy)
            work.start = fem_min(work.start, fem_max(other.contact->gap.x, 0) / other.speed);
    }
    /* A heavy striker adds its mass to the piece's vibration. */
    const sim_piece *piece = rbsm->piece;
    double half_period = M_PI / piece->frequency * sqrt(1 + impact.mass / piece->mass);
    double contact_time = hertz_of(impact.contact, impact.mass, impact.speed, work.young).time;
    double window = fem_min(WINDOW * (contact_time + half_period), step);
    work.gap_scale = fem_max(window - contact_time, window / 2) / step;
    add_contacts(&work, contacts);
    fem_map_free(&work.particles);
    fem_free(work.near.items);
    return window;
}
