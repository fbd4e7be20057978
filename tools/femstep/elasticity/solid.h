/* The deformable part of a piece: its nodes, in the piece's own moving frame.
 *
 * Node n is at centre + rotation (rest[n] + u[n]). Rigid motion lives in that frame, in double
 * precision, so u stays small enough for floats to resolve the strains of steel. */
#ifndef FEMSTEP_ELASTICITY_SOLID_H
#define FEMSTEP_ELASTICITY_SOLID_H

#include "base/parallel.h"
#include "body/playback.h"
#include "solvers/precondition.h"

enum {
    FEM_BLOCK_NODES = 256, /* one task of a pass over the nodes; even */
    FEM_HISTORY = 4,       /* earlier steps that the quasi-Newton method remembers */
};

/* A rigid motion, or the force and torque that drive one: at arm r it is linear + angular x r. */
typedef struct {
    fem_vec3 linear, angular;
} fem_screw;

/* Products of the gradient g with other vectors of the search [J]. */
typedef struct {
    double direction;
    double scaled, last_scaled; /* with H g, now and one step ago */
    double steps[FEM_HISTORY], changes[FEM_HISTORY];
} fem_dots;

/* A range of rows, and what the last pass over it summed. */
typedef struct {
    _Alignas(64) uint32_t first, end, row_end; /* nodes up to `end`, and then turns */
    uint32_t first_run, end_run, first_pin, end_pin;
    fem_screw screw;
    fem_mat3 moment;
    double motion, noise;
    fem_dots dots;
} fem_block;

/* The nodes that one cluster has in one block. */
typedef struct {
    fem_lanes restricted[3]; /* their gradient as felt at the cluster's corners, by axis */
    uint32_t cluster, first, end;
} fem_run_of_nodes;

/* A node whose motion along some world axes is prescribed. */
typedef struct {
    fem_float4_mat3 free; /* projects on the other axes, in the piece's frame */
    uint32_t node, axes;
} fem_pin;

typedef struct {
    uint32_t node;
    fem_vec3 force; /* in world axes [N] */
} fem_load;

typedef struct fem_element_kind fem_element_kind;

typedef struct {
    void *bytes;
    size_t size;
} fem_keepsake;

typedef struct {
    /* Vectors, masses and the diagonal have a row for each node, and then one for each node's turn
     * if it has them. There is room for an even number. */
    size_t node_count, row_count;
    size_t inner_count; /* 0, or half of them: the later half are copies on an inner wall */
    uint32_t *nodes;    /* the body's number for each */
    fem_float4 *rest;   /* from the centre of mass at rest [m] */
    float *masses;      /* [kg] */
    fem_elements elements;
    fem_coarse coarse;
    fem_preconditioner inverse;

    /* All zero if it is made of tets: see elasticity/kind.h. */
    const fem_element_kind *kind;
    void *model; /* the kind's own */
    size_t face_count;
    uint32_t *faces;       /* the body's number for each */
    fem_plastic *plastics; /* for each, or NULL; a strain of 0 if it has not yielded */
    float *indents;        /* or NULL: each node's stiffness as contacts should take it [N/m] */
    FEM_LIST(fem_keepsake) keepsakes; /* what else outlasts a step: numbers, and no indices */

    size_t block_count;
    fem_block *blocks;
    size_t run_count;
    fem_run_of_nodes *runs;
    fem_groups block_slots; /* the elements' slots, by the block of their node */

    size_t pin_count, clamp_count;
    fem_pin *pins; /* by row: those of nodes, and then the clamps, which hold turns */
    FEM_LIST(fem_load) loads;
    size_t steady_count; /* of those: the rest are the air's */
    fem_float4 *breeze;  /* of a kind: the wind's force on each node, in world axes [N] */

    /* The state. Within a step, u and d are the next stage's explicit parts. */
    fem_float4 *u;     /* displacement [m] */
    fem_float4 *d;     /* velocity relative to the frame [m/s] */
    fem_float4 *z;     /* the last stage's unknown: see solvers/stage.h [m] */
    fem_float4 *trend; /* the mean rate of z over the last step, from which the next is guessed */

    /* One stage: the gradient is that of the elastic energy, plus inertia * mass * (z - target),
     * minus `pushes`. The velocity is rate * (z - base). */
    double inertia, rate;
    fem_float4 *target, *base;
    fem_float4 *origin;      /* z at the start of the step */
    fem_float4 *arms;        /* rest + the predicted u */
    fem_float4 *pushes;      /* contact forces [N] */
    fem_mat3 inverse_moment; /* of inertia, at `arms` */

    /* The search. */
    fem_float4 *gradient, *direction, *scaled, *last_scaled;
    fem_float4 *steps[FEM_HISTORY], *changes[FEM_HISTORY]; /* of z, and of H g */
    const void *plan; /* what another solver has laid out for it, in the piece's pool; or NULL */
} fem_solid;

/* The arrays by node that outlast a step: what snapshots and checkpoints keep. */
enum { FEM_STATE_VECTORS = 4 };
static inline fem_float4 *fem_state_vector(const fem_solid *solid, size_t index)
{
    fem_float4 *const vectors[FEM_STATE_VECTORS] = {solid->u, solid->d, solid->z, solid->trend};
    return vectors[index];
}

/* Builds the solid for some of an actor's nodes and tets, both listed in the lattice's order. It is
 * undeformed and still. `numbers` receives the solid's number for each of those nodes. */
fem_solid *fem_solid_new(const fem_body_state *actor, const fem_coarse_grid *coarse_grid,
                         const fem_law *law, const uint32_t *nodes, size_t node_count,
                         const uint32_t *tets, size_t tet_count, fem_vec3 rest_centre,
                         uint32_t *numbers, fem_team *team, fem_pool *pool);

/* Releases what the solid holds outside its pool. */
void fem_solid_free(fem_solid *solid);

static inline size_t fem_solid_outer_count(const fem_solid *solid)
{
    return solid->node_count - solid->inner_count;
}

/* Where node n is in the body's rest shape. */
fem_vec3 fem_solid_rest_point(const fem_solid *solid, const fem_mesh *mesh, size_t n);

static inline size_t fem_solid_element_count(const fem_solid *solid)
{
    return solid->elements.tet_count + solid->face_count;
}

static inline bool fem_solid_is_plate(const fem_solid *solid)
{
    return solid->row_count > solid->node_count;
}

static inline bool fem_solid_can_yield(const fem_solid *solid)
{
    return solid->elements.plasticity.yielded || solid->plastics;
}

/* Lists the elements that have yielded, by the body's numbers, and returns how many there are. */
size_t fem_solid_list_yielded(const fem_solid *solid, uint32_t *elements, fem_plastic *states);

/* The sum of the patches' measures of strain [J]. */
double fem_solid_strain(const fem_solid *solid);

/* The sum of the blocks' screws. */
fem_screw fem_solid_screw(const fem_solid *solid);

#endif
