/* The linear response of a piece to a load that rises as exp(s t), on its own finite elements:
 *
 *   (K + S + s^2 M) u = f,    S: its supports
 *
 * With s as the rate of an impact, this has the right limits: the static answer for a slow blow,
 * and for a fast one the impedance of a rod or a plate, whose far parts have yet to feel it. The
 * piece itself is not changed, and a rigid fragment serves as well as any. All is in its rest axes.
 */
#ifndef SIM_FRACTURE_RESPONSE_H
#define SIM_FRACTURE_RESPONSE_H

#include "model/piece.h"

typedef struct {
    fem_vec3 arm; /* from the piece's centre [m] */
    fem_vec3 force;
} sim_point_load;
typedef FEM_LIST(sim_point_load) sim_point_loads;

/* A spring and a mass in series. */
typedef struct {
    fem_vec3 arm, normal;
    double compliance, inverse_mass; /* [m/N], [1/kg] */
} sim_bearing;
typedef FEM_LIST(sim_bearing) sim_bearings;

typedef struct {
    uint32_t node;
    float weight;
} sim_node_share;

typedef struct {
    const sim_piece *piece;
    const fem_threads *threads;
    double radius; /* over which a point's force is spread [m] */
    sim_bearings supports;

    sim_flex *flex; /* its z is u times `scale`, so small that any law is linear */
    double scale;
    fem_float4 *load;
    sim_spatial wrench; /* of that */
    FEM_LIST(sim_node_share) shares;
    fem_indices share_ends; /* by support */
    double inverse_mass;    /* for a unit load: f . u = compliance + inverse_mass / s^2 */
    double compliance;
    fem_pool pool;
} sim_response;

/* The extents of the box with the piece's inertia, longest first [m]. */
fem_vec3 sim_piece_extents(const sim_piece *piece);

/* Sets the fields up to `radius`. The supports come next. */
sim_response sim_response_begin(const sim_piece *piece, const fem_threads *threads);
void sim_response_free(sim_response *response);

/* The inverse mass that the piece would show a unit force if it were rigid [1/kg]. */
double sim_response_rigid(const sim_response *response, sim_point_load load, double rate);

/* Makes the flex, with no load. A piece that has never had one needs the body's partition. */
void sim_response_build(sim_response *response, const sim_partition *partition);

/* Spreads the loads' total force evenly over the material near any of them. Returns how many times
 * more material that is than for the first alone. */
double sim_response_load(sim_response *response, const sim_point_load *loads, size_t count);

void sim_response_weigh(sim_response *response, fem_vec3 gravity);

void sim_response_solve(sim_response *response, double rate);

#endif
