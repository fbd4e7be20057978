/* The rigid body spring model (RBSM; Kawai, 1978): a piece as rigid cells joined by springs,
 * integrated explicitly with small displacements. It resolves impacts and running cracks, which are
 * far too fast for the world's step, and decides which faces open.
 *
 * All quantities are in the piece's rest axes, and relative to the initial motion and stress. */
#ifndef SIM_FRACTURE_RBSM_H
#define SIM_FRACTURE_RBSM_H

#include "fracture/graph.h"
#include "model/piece.h"

/* A bond's ratio of shear to normal stiffness. Poisson's ratio is then near 0.17. */
static const float SIM_SHEAR_STIFFNESS = 0.4F;

/* Where a crack is already running, shear opens it at this multiple of the strength. */
static const float SIM_SHEAR_STRENGTH = 1.5F;

/* The bending stress is taken at this many radii of gyration from an interface's centre: short of
 * its edge, since a failing edge sheds its load inward. */
static const float SIM_OUTER_FIBRE = 1.3F;

/* Faces break together if their overload is at least this fraction of the greatest. */
static const float SIM_OVERLOAD_BAND = 0.85F;

/* The local damping that brings an RBSM to equilibrium. */
static const float SIM_RELAXATION = 0.5F;

typedef struct {
    fem_float4 displacement, rotation, velocity, spin;
    fem_float4 force, torque;           /* of this explicit step */
    fem_float4 load, load_torque;       /* constant */
    float inverse_mass, inverse_moment; /* 0 for the ground */
    uint32_t cell;                      /* or FEM_NONE for the ground and for other bodies */
    bool constrained;                   /* by a pin, a grip or an applied force */
} sim_particle;

/* The spring of an interface, or of a contact, which has no `integrity`. */
typedef struct {
    fem_float4 arms[2], normal; /* from the first particle to the second */
    fem_float4 gap, gap_rate;   /* added to the second's displacement from the first [m], [m/s] */
    fem_float4 slip;
    fem_float4 narrow; /* the direction in the interface along which it is narrowest */
    uint32_t ends[2];
    uint32_t interface; /* or FEM_NONE */
    float area;         /* still closed [m^2] */
    float modulus;      /* stress per opening [Pa/m] */
    float stiffness;    /* [N/m] */
    float gyration2[2]; /* its squared radii of gyration: along `narrow`, and across that [m^2] */
    float limit;        /* the opening at which damage starts, or infinite [m] */
    float ductility;    /* it breaks at this many times that opening */
    float integrity;    /* 1 - damage */
    float friction;
} sim_bond;

/* The pinned nodes of one cell. */
typedef struct {
    fem_float4_mat3 constrained; /* projects on the axes that they hold */
    fem_float4 arm;
    uint32_t particle;
    float stiffness, torsion; /* [N/m], [N m] */
} sim_rbsm_support;

enum { SIM_GROUND = 0 }; /* a particle that never moves */

typedef struct {
    const sim_piece *piece;
    const sim_fracture_graph *graph;
    uint8_t *open; /* a copy of the body's faces_open */
    FEM_LIST(sim_particle) particles;
    FEM_LIST(sim_bond) bonds;
    FEM_LIST(sim_rbsm_support) supports;
    FEM_LIST(const sim_piece *) others; /* that have a particle each, after the cells */
    size_t own_count;                   /* particles of the ground and the cells, which are first */
    uint32_t *cell_particles;           /* SIM_GROUND for a cell of another piece */
    uint32_t *interface_bonds;          /* or FEM_NONE */
    double dt, time;                    /* [s] */
    float load_factor;                  /* the fraction of the particles' loads that acts */
    float damping; /* Cundall's local damping: a fraction of the unbalanced force */
} sim_rbsm;

sim_rbsm sim_rbsm_new(const sim_piece *piece);
void sim_rbsm_free(sim_rbsm *rbsm);

/* Sets a bond's shape and stiffness from the faces of its interface that are still closed. */
void sim_rbsm_update_bond(const sim_rbsm *rbsm, sim_bond *bond);

/* Chooses a stable time step of at least `shortest` [s], and softens springs too stiff for it. */
void sim_rbsm_set_time_step(sim_rbsm *rbsm, double shortest);

/* Enables damage in the bonds of brittle interfaces. Any softening must come first. */
void sim_rbsm_set_strengths(sim_rbsm *rbsm);

/* The cell whose centre is nearest to a point of the rest shape, and the arm from that centre. */
uint32_t sim_rbsm_nearest(const sim_rbsm *rbsm, fem_vec3 point, fem_float4 *arm);

/* Advances by one time step. Returns whether a bond took damage. */
typedef bool sim_rbsm_kernel(sim_rbsm *rbsm);
FEM_DECLARE_VARIANTS(sim_rbsm_kernel, sim_rbsm_step);

/* Repeatedly solves for equilibrium and breaks the most overloaded bonds, until none is overloaded
 * or the RBSM is disconnected. Its strengths must be set, and a free piece's loads must balance. */
void sim_rbsm_break_static(sim_rbsm *rbsm);

/* Labels the particles by connected component, from the ground's 0; fem_free() it. */
uint32_t *sim_rbsm_components(const sim_rbsm *rbsm, size_t *count);

/* Adds the faces of a bond's interface that the body still has closed. */
void sim_rbsm_add_faces(fem_indices *marks, const sim_rbsm *rbsm, const sim_bond *bond);

/* Adds the marked faces between components. A broken interface within one component stays closed,
 * since it would not be visible. */
void sim_rbsm_add_cuts(fem_indices *marks, const sim_rbsm *rbsm);

static inline const sim_rigid_cell *sim_rbsm_cell(const sim_rbsm *rbsm, size_t particle)
{
    return &rbsm->graph->cells[rbsm->particles.items[particle].cell];
}

FEM_INLINE fem_float4 sim_particle_at(const sim_particle *particle, fem_float4 arm)
{
    return particle->displacement + fem_float4_cross(particle->rotation, arm);
}

/* The relative motion of a bond's second end. */
typedef struct {
    float opening;                /* [m] */
    fem_float4 sliding;           /* [m] */
    fem_float4 rotation, bending; /* a [rad], and G a: see rbsm_simd.c */
} sim_bond_strain;

FEM_INLINE sim_bond_strain sim_bond_strain_of(const sim_bond *bond, fem_float4 apart,
                                              fem_float4 rotation)
{
    float opening = fem_float4_sum(apart * bond->normal);
    float edgewise =
        (bond->gyration2[1] - bond->gyration2[0]) * fem_float4_sum(rotation * bond->narrow);
    return (sim_bond_strain){
        opening, apart - opening * bond->normal, rotation,
        fem_float4_add_scaled(bond->gyration2[0] * rotation, edgewise, bond->narrow)};
}

/* The squared effective opening, which combines tension, bending and Mohr-Coulomb shear [m^2]. */
FEM_INLINE float sim_bond_effective_opening2(const sim_bond *bond, const sim_bond_strain *strain)
{
    float square = fem_float4_sum(strain->rotation * strain->bending);
    float pulled = strain->opening + SIM_OUTER_FIBRE * sqrtf(FEM_MAX(square, 0));
    float sheared = SIM_SHEAR_STIFFNESS * sqrtf(fem_float4_sum(strain->sliding * strain->sliding));
    sheared = (sheared + bond->friction * FEM_MIN(strain->opening, 0)) / SIM_SHEAR_STRENGTH;
    pulled = FEM_MAX(pulled, 0);
    sheared = FEM_MAX(sheared, 0);
    return pulled * pulled + sheared * sheared;
}

#endif
