/* A nearly empty tet would leave its nodes without mass or stiffness, so fills and mass shares have
 * a lower bound. The added mass is taken from other tets, and the centre of mass is restored. */
#include "voxel/cubes.h"

static const double MIN_FILL = 0.01, MIN_SHARE = 0.04;
static const double WHOLE = 1 - 1e-9;  /* a fill above this is 1 but for rounding */
static const double STEEPEST_TILT = 3; /* largest |tilt| [1 / cell] */
enum { HALVINGS = 50, TILT_STEPS = 6 };

/* In cubic cells. A tet is a third or a sixth of one, halved some times, so rounding can be undone.
 */
static double tet_volume(const fem_mesh *mesh, size_t tet)
{
    return 1 / rint(pow(mesh->cell_size, 3) / fem_tet_volume(mesh->nodes, mesh->tets[tet]));
}

typedef struct {
    double floor, scale;
    bool scale_whole; /* whole tets too must give up material */
} fill_rule;

static double apply_rule(fill_rule rule, double fill)
{
    return fill > WHOLE && !rule.scale_whole ? 1 : fem_clamp(rule.scale * fill, rule.floor, 1);
}

static double volume_under(fill_rule rule, const double *fills, const double *volumes, size_t count)
{
    double volume = 0;
    for (size_t t = 0; t < count; t++)
        volume += volumes[t] * apply_rule(rule, fills[t]);
    return volume;
}

static fill_rule find_rule(const double *fills, const double *volumes, size_t count)
{
    double volume = volume_under((fill_rule){0, 1, false}, fills, volumes, count);
    /* The bound is lowered for a wall far thinner than a cell. */
    fill_rule rule = {
        fem_min(MIN_FILL,
                0.1 * volume / volume_under((fill_rule){1, 1, false}, fills, volumes, count)),
        1, false};
    if (volume_under(rule, fills, volumes, count) <= volume)
        return rule;
    rule.scale_whole =
        volume_under((fill_rule){rule.floor, 0.9, false}, fills, volumes, count) > volume;
    double low = 0, high = 1;
    for (int i = 0; i < HALVINGS; i++) {
        rule.scale = (low + high) / 2;
        *(volume_under(rule, fills, volumes, count) > volume ? &high : &low) = rule.scale;
    }
    return rule;
}

/* Returns the offset of `centre` from the mesh's centre of mass [cells]. `spread` is its derivative
 * by the tilt: the mass-weighted covariance of the corners within a tet. */
static fem_vec3 measure(fem_mat3 *spread, const fem_mesh *mesh, fem_vec3 centre)
{
    fem_vec3 moment = {0};
    double total = 0;
    *spread = (fem_mat3){0};
    for (size_t t = 0; t < mesh->tet_count; t++) {
        double mass = tet_volume(mesh, t) * mesh->fill[t];
        fem_vec3 arms[4], mean = {0};
        for (int c = 0; c < 4; c++) {
            arms[c] =
                fem_scale(fem_sub(centre, mesh->nodes[mesh->tets[t][c]]), 1 / mesh->cell_size);
            mean = fem_add_scaled(mean, fem_mesh_mass_share(mesh, t, c), arms[c]);
        }
        for (int c = 0; c < 4; c++)
            *spread =
                fem_mat_add_scaled(*spread, mass * fem_mesh_mass_share(mesh, t, c),
                                   fem_mat_outer(fem_sub(arms[c], mean), fem_sub(arms[c], mean)));
        moment = fem_add_scaled(moment, mass, mean);
        total += mass;
    }
    *spread = fem_mat_scale(*spread, 1 / total);
    return fem_scale(moment, 1 / total);
}

/* Multiplies each share by exp(tilt . x), and finds the tilt by Newton's method. */
static void move_centre(fem_mesh *mesh, fem_vec3 centre)
{
    double left = STEEPEST_TILT;
    for (int step = 0; step < TILT_STEPS; step++) {
        fem_mat3 spread;
        fem_vec3 offset = measure(&spread, mesh, centre);
        fem_vec3 tilt = fem_mat_apply(fem_mat_inverse(spread), offset);
        double length = fem_min(fem_length(tilt), left);
        if (!(length > 1e-7)) /* single precision cannot hold less */
            return;
        left -= length;
        tilt = fem_scale(fem_unit(tilt), length / mesh->cell_size);
        for (size_t t = 0; t < mesh->tet_count; t++) {
            double shares[4], sum = 0;
            for (int c = 0; c < 4; c++) {
                fem_vec3 arm =
                    fem_sub(mesh->nodes[mesh->tets[t][c]], mesh->nodes[mesh->tets[t][0]]);
                sum += shares[c] = mesh->mass_shares[t][c] * exp(fem_dot(tilt, arm));
            }
            for (int c = 0; c < 4; c++)
                mesh->mass_shares[t][c] = (float)(shares[c] / sum);
        }
    }
}

static void set_shares(float shares[4], const double weights[4], double added)
{
    double sum = weights[0] + weights[1] + weights[2] + weights[3] + added;
    for (int c = 0; c < 4; c++) /* what the floor added is spread evenly */
        shares[c] = (float)fem_max((weights[c] + added / 4) / sum, MIN_SHARE);
}

void weigh_tets(fem_mesh *mesh, const double *all_weights, const fem_vec3 *exact, fem_pool *pool)
{
    double *fills = FEM_NEW(double, mesh->tet_count), volume = 0;
    double *volumes = FEM_NEW(double, mesh->tet_count);
    fem_vec3 moment = {0};
    bool all_whole = true;
    for (size_t t = 0; t < mesh->tet_count; t++) {
        const double *weights = all_weights + 4 * t;
        volumes[t] = tet_volume(mesh, t);
        for (int c = 0; c < 4; c++) {
            fills[t] += weights[c] / volumes[t];
            volume += weights[c];
            moment = fem_add_scaled(moment, weights[c],
                                    fem_sub(mesh->nodes[mesh->tets[t][c]], mesh->grid_origin));
        }
        all_whole &= fills[t] > WHOLE;
    }
    if (!all_whole) {
        fill_rule rule = find_rule(fills, volumes, mesh->tet_count);
        mesh->fill = FEM_TAKE(pool, float, mesh->tet_count);
        mesh->mass_shares = fem_pool_alloc(pool, mesh->tet_count, sizeof *mesh->mass_shares);
        for (size_t t = 0; t < mesh->tet_count; t++) {
            mesh->fill[t] = (float)apply_rule(rule, fills[t]);
            set_shares(mesh->mass_shares[t], all_weights + 4 * t,
                       volumes[t] * fem_max(0, rule.floor - fills[t]));
        }
        move_centre(mesh, exact ? *exact : fem_add_scaled(mesh->grid_origin, 1 / volume, moment));
    }
    free(volumes);
    free(fills);
}
