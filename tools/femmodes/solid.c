/* The matrices of a solid. */
#include "body/quadratic.h"
#include "mechanics/assembly.h"
#include "mechanics/stress.h"
#include "mechanics/surface_load.h"
#include "structure.h"

/* At rest, with the pressures that it has in the end. */
static fem_loaded_surface pressed_surface(const structure *s, fem_pool *pool)
{
    fem_loaded_surface surface =
        fem_loaded_surface_new(&s->state.placement, &s->state.topology, FEM_NONE, NULL, pool);
    fem_loaded_surface_press(&surface, HUGE_VAL, 1);
    return surface;
}

/* A gas resists a change of its volume by exponent p / V. */
static void add_gases(structure *s)
{
    fem_loaded_surface surface = pressed_surface(s, &s->pool);
    s->gases = (vector_set){FEM_TAKE(&s->pool, double *, surface.load_count), 0, s->length};
    for (size_t l = 0; l < surface.load_count; l++) {
        const fem_load_state *gas = &surface.states[l];
        if (!(surface.loads[l].exponent > 0 && gas->rest_volume > 0))
            continue;
        double *vector = s->gases.items[s->gases.count++] = FEM_TAKE(&s->pool, double, s->length);
        double root =
            sqrt(surface.loads[l].exponent * (gas->pressure + FEM_ATMOSPHERE) / gas->rest_volume);
        for (size_t p = 0; p < surface.patch_count; p++)
            for (int n = 0; n < surface.node_count && surface.patches[p].load == l; n++)
                vector_add_at(vector, 3 * (size_t)surface.patches[p].nodes[n],
                              fem_mat_apply(s->state.placement.rotation,
                                            fem_scale(surface.patches[p].areas[n], root)));
    }
}

static void assemble_stiffness(structure *s)
{
    const fem_mesh *mesh = &s->state.topology.mesh;
    fem_pool pool = {0};
    fem_stiffness k = fem_assemble(&s->state.asset.materials, mesh, &pool);
    fem_groups graph = fem_stiffness_graph(&k);
    fem_cholesky_analyse(&s->pattern, &graph, mesh->nodes, mesh->node_count, 3, &s->pool);
    fem_groups_free(&graph);
    s->stiffness = fem_cholesky_new_matrix(&s->pattern, &s->pool);
    for (size_t n = 0; n < k.node_count; n++)
        for (size_t b = k.row_starts[n]; b < k.row_starts[n + 1]; b++)
            structure_add_block(&s->stiffness, n, k.columns[b],
                                fem_mat_rotate(s->state.placement.rotation, k.blocks[b]));
    fem_pool_free(&pool);
    add_gases(s);
}

typedef struct {
    double at[FEM_TET_NODES][FEM_TET_NODES];
} tet_products;

static void add_products(tet_products *sum, double weight, const double *values, int count)
{
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++)
            sum->at[a][b] += weight * values[a] * values[b];
}

/* Over the tetrahedron with the centre and covariance of the material, which is the tet itself if
 * that is whole. The rule is Gauss's on a cube that is collapsed onto it. */
static void integrate_quadratic(tet_products *sum, const fem_mesh *mesh, size_t tet)
{
    static const double PLACES[4] = {0.0694318442029737, 0.3300094782075719, 0.6699905217924281,
                                     0.9305681557970263},
                        WEIGHTS[4] = {0.3478548451374538, 0.6521451548625461, 0.6521451548625461,
                                      0.3478548451374538};
    fem_barycentric corners[4];
    fem_tet_equivalent_simplex(corners, mesh, tet);
    for (int q = 0; q < 64; q++) {
        double a = PLACES[q % 4], b = PLACES[q / 4 % 4], c = PLACES[q / 16], values[FEM_TET_NODES];
        fem_tet_point point = {.volume = 1};
        point.at = fem_barycentric_mix(
            corners[0], a,
            fem_barycentric_mix(corners[1], b, fem_barycentric_mix(corners[2], c, corners[3])));
        if (mesh->bows)
            fem_tet_point_evaluate(&point, mesh, tet);
        fem_bernstein(values, point.at);
        add_products(sum,
                     WEIGHTS[q % 4] * WEIGHTS[q / 4 % 4] * WEIGHTS[q / 16] * a * a * b *
                         fem_max(point.volume, 0),
                     values, FEM_TET_NODES);
    }
}

/* The integrals of the products of the nodes' weights, but for a factor. */
static tet_products mass_products(const fem_mesh *mesh, size_t tet, mass_kind kind)
{
    tet_products sum = {{{0}}};
    if (mesh->edges && kind == MASS_CONSISTENT) {
        integrate_quadratic(&sum, mesh, tet);
        return sum;
    }
    fem_tet_point points[FEM_TET_POINTS];
    for (int q = 0, count = fem_tet_quadrature(points, mesh, tet); q < count; q++) {
        double values[FEM_TET_NODES];
        fem_tet_weights(values, mesh, points[q].at);
        add_products(&sum, points[q].volume, values, mesh->edges ? FEM_TET_NODES : 4);
    }
    for (int c = 0; c < 4 && kind == MASS_CONSISTENT; c++)
        sum.at[c][c] += points->volume * points->at.at[c] / 4;
    return sum;
}

static void assemble_mass(const structure *s, mass_kind kind)
{
    const fem_mesh *mesh = &s->state.topology.mesh;
    for (size_t n = 0; n < mesh->node_count && kind == MASS_LUMPED; n++)
        structure_add_block(&s->mass, n, n, fem_mat_diagonal(s->state.topology.node_masses[n]));
    double *lumped = fem_tet_masses(&s->state.asset.materials, mesh);
    for (size_t t = 0; t < mesh->tet_count && kind != MASS_LUMPED; t++) {
        uint32_t nodes[FEM_TET_NODES];
        size_t count = (size_t)fem_element_nodes(nodes, mesh, t);
        tet_products products = mass_products(mesh, t, kind);
        double mass = 0, total = 0;
        for (size_t a = 0; a < count; a++) {
            mass += lumped[count * t + a];
            for (size_t b = 0; b < count; b++)
                total += products.at[a][b];
        }
        for (size_t a = 0; a < count; a++)
            for (size_t b = 0; b <= a; b++)
                structure_add_block(&s->mass, nodes[a], nodes[b],
                                    fem_mat_diagonal(mass / total * products.at[a][b]));
    }
    free(lumped);
}

/* The areas are quadratic in the positions, so central differences are exact. Only the symmetric
 * part is kept, which is all of it on a closed surface or one whose edge is held. */
static void add_load_stiffness(const structure *s, const fem_loaded_surface *surface,
                               const fem_surface_patch *patch, const fem_cholesky *geometric)
{
    const fem_vec3 *rest = s->state.topology.mesh.nodes;
    fem_vec3 points[FEM_TET_NODES] = {0}, areas[2][FEM_TET_NODES];
    fem_mat3 slopes[FEM_TET_NODES][FEM_TET_NODES];
    double step = fem_distance(rest[patch->nodes[0]], rest[patch->nodes[1]]);
    int count = surface->node_count;
    for (int k = 0; k < 3 * count; k++) {
        for (int side = 0; side < 2; side++) {
            for (int n = 0; n < count; n++)
                points[n] = fem_sub(rest[patch->nodes[n]], rest[patch->nodes[0]]);
            points[k / 3].at[k % 3] += side ? step : -step;
            FEM_DISPATCH(fem_patch_areas)(areas[side], surface, patch, points);
        }
        for (int e = 0; e < 3 * count; e++)
            slopes[e / 3][k / 3].row[e % 3].at[k % 3] =
                (areas[1][e / 3].at[e % 3] - areas[0][e / 3].at[e % 3]) / (2 * step);
    }
    for (int a = 0; a < count; a++)
        for (int b = 0; b <= a; b++) {
            fem_mat3 both = fem_mat_add_scaled(slopes[a][b], 1, fem_mat_transpose(slopes[b][a]));
            structure_add_block(geometric, patch->nodes[a], patch->nodes[b],
                                fem_mat_scale(fem_mat_rotate(s->state.placement.rotation, both),
                                              surface->states[patch->load].pressure / 2));
        }
}

static void add_pressures(const structure *s, double *forces, const fem_cholesky *geometric)
{
    size_t count = s->state.topology.mesh.node_count;
    fem_pool pool = {0};
    fem_loaded_surface surface = pressed_surface(s, &pool);
    fem_vec3 *local = FEM_TAKE(&pool, fem_vec3, count);
    fem_loaded_surface_add_forces(local, &surface);
    for (size_t n = 0; n < count; n++)
        vector_add_at(forces, 3 * n, fem_mat_apply(s->state.placement.rotation, local[n]));
    for (size_t p = 0; p < surface.patch_count; p++)
        add_load_stiffness(s, &surface, &surface.patches[p], geometric);
    fem_pool_free(&pool);
}

/* G_ab = sum over the points of V (g_a . stress g_b) I */
static void add_stress(const structure *s, const double *displacement,
                       const fem_cholesky *geometric)
{
    fem_body_state state = s->state;
    const fem_mesh *mesh = &state.topology.mesh;
    fem_mat3 back = fem_mat_transpose(state.placement.rotation);
    state.asset.materials.model = "linear";
    state.displacements = fem_alloc(mesh->node_count, sizeof *state.displacements);
    for (size_t n = 0; n < mesh->node_count; n++)
        fem_to_floats(state.displacements[n], fem_mat_apply(back, vector_at(displacement, 3 * n)));
    fem_stress *stresses = FEM_NEW(fem_stress, mesh->tet_count);
    fem_recovery field;
    fem_error unused; /* the law is in the table */
    fem_body_stress_field(&state, stresses, &field, &unused);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        fem_tet_point points[FEM_TET_POINTS];
        uint32_t nodes[FEM_TET_NODES];
        int count = fem_element_nodes(nodes, mesh, t);
        tet_products sum = {{{0}}};
        for (int q = 0, end = fem_tet_quadrature(points, mesh, t); q < end; q++) {
            fem_tensor own;
            for (int e = 0; e < 6; e++)
                own.at[e] = field.mesh ? field.values[FEM_TET_POINTS * t + (size_t)q].at[e]
                                       : stresses[t].cauchy[e];
            fem_mat3 stress = fem_mat_rotate(back, fem_tensor_matrix(own));
            for (int a = 0; a < count; a++)
                for (int b = 0; b <= a; b++)
                    sum.at[a][b] +=
                        points[q].volume * fem_dot(points[q].gradients[a],
                                                   fem_mat_apply(stress, points[q].gradients[b]));
        }
        for (int a = 0; a < count; a++)
            for (int b = 0; b <= a; b++)
                structure_add_block(geometric, nodes[a], nodes[b], fem_mat_diagonal(sum.at[a][b]));
    }
    fem_recovery_free(&field);
    free(stresses);
    free(state.displacements);
}

const element_kind MODES_SOLID = {3, assemble_stiffness, assemble_mass, add_pressures, add_stress};
