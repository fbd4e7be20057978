/* A piece as rigid grains joined by springs (Kawai, 1978), stepped explicitly with small
 * displacements. It follows what is far too fast for the world's step, an impact or a running
 * crack, and decides which faces open.
 *
 * All is in the piece's rest axes, and is a change from the motion and stress at the start. */
#ifndef SIM_FRACTURE_RBSM_H
#define SIM_FRACTURE_RBSM_H

#include "fracture/graph.h"
#include "model/piece.h"

/* A bond's stiffness in shear, as a share of that in tension: Poisson's ratio is then near 0.17. */
static const float SIM_SHEAR_STIFFNESS = 0.4F;

/* Where a crack is already running, shear opens it at this multiple of the strength. */
static const float SIM_SHEAR_STRENGTH = 1.5F;

/* Bending opens a wall as at this many radii of gyration from its middle: short of its edge, since
 * an edge that gives way sheds its load inward. */
static const float SIM_FIBRE = 1.3F;

typedef struct {
    fem_float4 shift, turn, velocity, spin;
    fem_float4 force, torque;           /* of this tick */
    fem_float4 load, twist;             /* lasting */
    float inverse_mass, inverse_moment; /* 0 for the ground */
    uint32_t grain;                     /* or FEM_NONE for the ground and for other bodies */
    bool held;                          /* by a pin, a grip or an applied force */
} sim_particle;

/* A wall, or with no `integrity` a contact. */
typedef struct {
    fem_float4 arms[2], normal; /* from the first particle to the second */
    fem_float4 gap, drift;      /* added to the second's displacement from the first [m], [m/s] */
    fem_float4 slip;
    fem_float4 narrow; /* the direction in the wall along which it is narrowest */
    uint32_t ends[2];
    uint32_t wall;    /* or FEM_NONE */
    float area;       /* still closed [m^2] */
    float modulus;    /* stress per opening [Pa/m] */
    float stiffness;  /* [N/m] */
    float spreads[2]; /* its squared radii of gyration: along `narrow`, and across that [m^2] */
    float limit;      /* the opening at which damage starts, or infinite [m] */
    float ductility;  /* it parts at this many times that opening */
    float integrity;  /* the share of its stiffness that damage has left */
    float friction;
} sim_bond;

/* The pinned nodes of one grain. */
typedef struct {
    fem_float4_mat3 held; /* projects on the axes that they hold */
    fem_float4 arm;
    uint32_t particle;
    float stiffness, torsion; /* [N/m], [N m] */
} sim_rbsm_support;

enum { SIM_GROUND = 0 }; /* a particle that never moves */

typedef struct {
    const sim_piece *piece;
    const sim_fracture_graph *graph;
    uint8_t *open; /* a copy of the actor's faces_open */
    FEM_LIST(sim_particle) particles;
    FEM_LIST(sim_bond) bonds;
    FEM_LIST(sim_rbsm_support) anchors;
    FEM_LIST(const sim_piece *) others; /* that have a particle each, after the grains */
    size_t own_count;                   /* particles: the ground and the grains, which come first */
    uint32_t *grain_particles;          /* SIM_GROUND for a grain of another piece */
    uint32_t *wall_bonds;               /* or FEM_NONE */
    double tick, time;                  /* [s] */
    float loading;                      /* the share of the particles' loads that acts */
    float calming; /* the share of unbalanced force that damping takes (Cundall) */
} sim_rbsm;

sim_rbsm sim_rbsm_new(const sim_piece *piece);
void sim_rbsm_free(sim_rbsm *network);

/* Sets a bond's shape and stiffness from the panes of its wall that are still closed. */
void sim_rbsm_shape(const sim_rbsm *network, sim_bond *bond);

/* Chooses a stable tick of at least `shortest` [s], softening the springs that it is too long for.
 */
void sim_rbsm_tune(sim_rbsm *network, double shortest);

/* After any tuning: lets the bonds of brittle walls take damage past their strength. */
void sim_rbsm_embrittle(sim_rbsm *network);

/* The grain whose centre is nearest to a point of the rest shape, and the arm from that centre. */
uint32_t sim_rbsm_nearest(const sim_rbsm *network, fem_vec3 point, fem_float4 *arm);

/* Advances by one tick. Returns whether a bond took damage. */
typedef bool sim_rbsm_step_function(sim_rbsm *network);
FEM_DECLARE_VARIANTS(sim_rbsm_step_function, sim_rbsm_step);

/* Equal for particles that unbroken walls join, numbered from the ground's 0; fem_free() it. */
uint32_t *sim_rbsm_parts(const sim_rbsm *network, size_t *count);

bool sim_rbsm_has_parted(const sim_rbsm *network);

/* Adds the faces of a bond's wall that the actor still has closed. */
void sim_rbsm_add_faces(fem_indices *faces, const sim_rbsm *network, const sim_bond *bond);

/* Adds the faces between its parts. A wall that broke but has one part on both sides stays closed:
 * it would not show. */
void sim_rbsm_add_partings(fem_indices *faces, const sim_rbsm *network);

FEM_INLINE fem_float4 sim_particle_at(const sim_particle *particle, fem_float4 arm)
{
    return particle->shift + fem_float4_cross(particle->turn, arm);
}

/* Of a bond's second end from its first. */
typedef struct {
    float opening;         /* [m] */
    fem_float4 sliding;    /* [m] */
    fem_float4 turn, bent; /* a [rad], and G a: see tick_simd.c */
} sim_bond_strain;

FEM_INLINE sim_bond_strain sim_bond_strain_of(const sim_bond *bond, fem_float4 apart,
                                              fem_float4 turn)
{
    float opening = fem_float4_sum(apart * bond->normal);
    float edgewise = (bond->spreads[1] - bond->spreads[0]) * fem_float4_sum(turn * bond->narrow);
    return (sim_bond_strain){
        opening, apart - opening * bond->normal, turn,
        fem_float4_add_scaled(bond->spreads[0] * turn, edgewise, bond->narrow)};
}

/* The square of the plain opening that would harm the bond as much [m^2]. */
FEM_INLINE float sim_bond_severity(const sim_bond *bond, const sim_bond_strain *strain)
{
    float bending = fem_float4_sum(strain->turn * strain->bent);
    float pulled = strain->opening + SIM_FIBRE * sqrtf(FEM_MAX(bending, 0));
    float sheared = SIM_SHEAR_STIFFNESS * sqrtf(fem_float4_sum(strain->sliding * strain->sliding));
    sheared = (sheared + bond->friction * FEM_MIN(strain->opening, 0)) / SIM_SHEAR_STRENGTH;
    pulled = FEM_MAX(pulled, 0);
    sheared = FEM_MAX(sheared, 0);
    return pulled * pulled + sheared * sheared;
}

#endif
