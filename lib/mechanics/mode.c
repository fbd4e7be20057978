#include "mechanics/mode.h"

#include "base/random.h"
#include "base/rotation.h"
#include "mechanics/assembly.h"
#include "mechanics/pressure.h"
#include "mechanics/recovery.h"
#include "mechanics/sparse/cholesky.h"

enum { MOST_ITERATIONS = 30 };

/* The shift that makes K definite, as a share of its diagonal. */
static const double SHIFT = 1e-11;

static const double SETTLED = 5e-4; /* change of the eigenvalue in an iteration */

/* A mode whose participation ratio is under this is local. A free beam's is 0.45. */
static const double LOCAL = 0.15;

static const double MOST_ERROR = 99;

typedef struct {
    size_t count;
    double *masses, mass;
    fem_vec3 *arms;
    fem_mat3 second_moment;
} mass_points;

double *fem_heaviest_masses(const fem_stiffness *stiffness, const fem_mesh *mesh)
{
    size_t piece_count = 0, heaviest = 0;
    uint32_t *pieces = fem_mesh_pieces(mesh, &piece_count);
    double *totals = FEM_NEW(double, piece_count), *masses = FEM_NEW(double, mesh->node_count);
    for (size_t n = 0; n < mesh->node_count; n++)
        totals[pieces[n]] += stiffness->masses[n];
    for (size_t p = 1; p < piece_count; p++)
        if (totals[p] > totals[heaviest])
            heaviest = p;
    for (size_t n = 0; n < mesh->node_count; n++)
        masses[n] = pieces[n] == heaviest ? stiffness->masses[n] : 0;
    fem_free(totals);
    fem_free(pieces);
    return masses;
}

/* Of the heaviest piece. */
static mass_points weigh(const fem_stiffness *stiffness, const fem_mesh *mesh)
{
    mass_points points = {mesh->node_count, fem_heaviest_masses(stiffness, mesh),
                          .arms = FEM_NEW(fem_vec3, mesh->node_count)};
    fem_vec3 sum = {0};
    for (size_t n = 0; n < points.count; n++) {
        points.mass += points.masses[n];
        sum = fem_add_scaled(sum, points.masses[n], fem_sub(mesh->nodes[n], mesh->nodes[0]));
    }
    for (size_t n = 0; n < points.count; n++) {
        fem_vec3 arm = points.arms[n] =
            fem_add_scaled(fem_sub(mesh->nodes[n], mesh->nodes[0]), -1 / points.mass, sum);
        points.second_moment =
            fem_mat_add_scaled(points.second_moment, points.masses[n], fem_mat_outer(arm, arm));
    }
    return points;
}

/* Removes the rigid motion, and scales the rest to a mean square of 1. Returns its former size. */
static double normalise(fem_vec3 *shape, const mass_points *points)
{
    fem_vec3 linear = {0}, angular = {0};
    for (size_t n = 0; n < points->count; n++) {
        linear = fem_add_scaled(linear, points->masses[n] / points->mass, shape[n]);
        angular = fem_add_scaled(angular, points->masses[n], fem_cross(points->arms[n], shape[n]));
    }
    fem_mat3 inertia = fem_mat_add_scaled(fem_mat_diagonal(fem_mat_trace(points->second_moment)),
                                          -1, points->second_moment);
    angular = fem_mat_apply(fem_mat_inverse(inertia), angular);
    double square = 0;
    for (size_t n = 0; n < points->count; n++) {
        shape[n] = fem_sub(shape[n], fem_add(linear, fem_cross(angular, points->arms[n])));
        square += points->masses[n] / points->mass * fem_dot(shape[n], shape[n]);
    }
    for (size_t n = 0; n < points->count; n++)
        shape[n] = fem_scale(shape[n], points->masses[n] > 0 ? 1 / sqrt(square) : 0);
    return sqrt(square);
}

/* Factors K + shift M, over the mean of K's diagonal so that floats can hold it. */
static void factor(const fem_cholesky *matrix, const fem_stiffness *stiffness, double scale,
                   double shift)
{
    for (size_t n = 0; n < stiffness->node_count; n++)
        for (size_t b = stiffness->row_starts[n]; b < stiffness->row_starts[n + 1]; b++) {
            double added = stiffness->columns[b] == n ? shift * stiffness->masses[n] : 0;
            fem_mat3 block = fem_mat_scale(
                fem_mat_add_scaled(stiffness->blocks[b], added, fem_mat_identity()), 1 / scale);
            fem_cholesky_add(matrix, n, stiffness->columns[b], (const double *)&block, 3, 0, 3);
        }
    FEM_DISPATCH(fem_cholesky_factor)(matrix, NULL);
}

static fem_free_mode iterate(const fem_cholesky *matrix, const fem_stiffness *stiffness,
                             const mass_points *points)
{
    size_t count = points->count;
    double scale = 0, node_mass = points->mass / (double)count, inverse = 0;
    for (size_t n = 0; n < count; n++)
        scale += fem_mat_trace(stiffness->blocks[stiffness->row_starts[n]]) / (3 * (double)count);
    factor(matrix, stiffness, scale, SHIFT * scale / node_mass);
    fem_free_mode mode = {.shape = FEM_NEW(fem_vec3, count)};
    float(*vector)[3] = fem_alloc(count, sizeof *vector);
    fem_random random = {1};
    for (size_t i = 0; i < 3 * count; i++)
        mode.shape[i / 3].at[i % 3] = fem_random_between(&random, -1, 1);
    normalise(mode.shape, points);
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        for (size_t n = 0; n < count; n++)
            fem_to_floats(vector[n], fem_scale(mode.shape[n], points->masses[n] / node_mass));
        FEM_DISPATCH(fem_cholesky_solve)(matrix, vector[0], NULL);
        for (size_t n = 0; n < count; n++)
            mode.shape[n] = fem_from_floats(vector[n]);
        double before = inverse;
        inverse = normalise(mode.shape, points);
        if (inverse - before < SETTLED * inverse)
            break;
    }
    fem_free(vector);
    double fourth = 0;
    for (size_t n = 0; n < count; n++)
        fourth += points->masses[n] / points->mass * pow(fem_dot(mode.shape[n], mode.shape[n]), 2);
    double square = (1 / inverse - SHIFT) * scale / node_mass;
    mode.frequency = square > 0 && isfinite(square) ? sqrt(square) : 0;
    mode.local = !(1 / fourth > LOCAL);
    return mode;
}

fem_free_mode fem_lowest_mode(const fem_stiffness *stiffness, const fem_mesh *mesh,
                              double most_work)
{
    fem_free_mode mode = {0};
    size_t count = mesh->node_count;
    fem_pool pool = {0};
    fem_groups graph = fem_stiffness_graph(stiffness);
    fem_cholesky pattern;
    fem_cholesky_analyse(&pattern, &graph, mesh->nodes, count, 3, &pool);
    fem_groups_free(&graph);
    if (pattern.work < most_work) {
        fem_cholesky matrix = fem_cholesky_new(&pattern, &pool);
        mass_points points = weigh(stiffness, mesh);
        mode = iterate(&matrix, stiffness, &points);
        fem_free(points.masses);
        fem_free(points.arms);
    }
    fem_pool_free(&pool);
    if (mode.frequency == 0) {
        fem_free(mode.shape);
        return (fem_free_mode){0};
    }
    return mode;
}

fem_vec3 *fem_bending_shape(const fem_stiffness *stiffness, const fem_mesh *mesh)
{
    const double poisson = 0.3;
    mass_points points = weigh(stiffness, mesh);
    fem_mat3 axes;
    fem_mat_eigen(points.second_moment, &axes);
    for (size_t n = 0; n < points.count; n++) {
        fem_vec3 p = fem_mat_apply(axes, points.arms[n]);
        points.arms[n] = fem_mat_apply_transposed(
            axes, fem_vec(-p.x * p.z, poisson * p.y * p.z,
                          (p.x * p.x + poisson * (p.z * p.z - p.y * p.y)) / 2));
    }
    fem_free(points.masses);
    return points.arms;
}

/* Twice the energy density of a strain. */
static double energy_of(fem_tensor strain, const fem_materials *materials, size_t tet)
{
    fem_mat3 e = fem_tensor_matrix(strain);
    fem_fibre fibre = materials->fibres ? materials->fibres[tet] : (fem_fibre){0};
    fem_vec3 along = fem_from_floats(fibre.direction);
    double stretch = fem_dot(along, fem_mat_apply(e, along));
    return fibre.modulus * stretch * stretch +
           2 * fem_material_mu(fem_element_material(materials, tet)) * fem_mat_dot(e, e) +
           fem_element_lambda(materials, tet) * fem_mat_trace(e) * fem_mat_trace(e);
}

double fem_stiffness_error(const fem_vec3 *shape, const fem_mesh *mesh,
                           const fem_materials *materials)
{
    fem_pool pool = {0};
    size_t per_tet = fem_points_per_element(mesh);
    fem_tensor *strains = FEM_NEW(fem_tensor, per_tet * mesh->tet_count),
               *own = FEM_TAKE(&pool, fem_tensor, 4 * mesh->tet_count),
               *smooth = FEM_TAKE(&pool, fem_tensor, 4 * mesh->tet_count);
    double *volumes = FEM_TAKE(&pool, double, mesh->tet_count), energy = 0, error = 0;
    for (size_t t = 0; t < mesh->tet_count; t++) {
        fem_tet_point points[FEM_TET_POINTS];
        uint32_t nodes[FEM_TET_NODES];
        int count = fem_element_nodes(nodes, mesh, t);
        fem_tet_quadrature(points, mesh, t);
        for (size_t q = 0; q < per_tet; q++) {
            fem_mat3 h = {0};
            for (int n = 0; n < count; n++)
                h = fem_mat_add_scaled(h, 1,
                                       fem_mat_outer(shape[nodes[n]], points[q].gradients[n]));
            strains[per_tet * t + q] = fem_tensor_from(h);
            volumes[t] += points[q].volume;
            energy += points[q].volume * energy_of(strains[per_tet * t + q], materials, t);
        }
    }
    fem_recovery recovery = fem_recovery_new(strains, mesh, materials);
    fem_recover_extremes(own, smooth, &recovery);
    fem_recovery_free(&recovery);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        fem_tensor sum = {{0}};
        for (size_t c = 4 * t; c < 4 * t + 4; c++) {
            for (int e = 0; e < 6; e++)
                sum.at[e] += own[c].at[e] -= smooth[c].at[e];
            error += volumes[t] / 20 * energy_of(own[c], materials, t);
        }
        error += volumes[t] / 20 * energy_of(sum, materials, t);
    }
    fem_pool_free(&pool);
    return energy > 0 ? error / fem_max(energy - error, error / MOST_ERROR) : 0;
}
