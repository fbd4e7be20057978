/* A flex: the flexible part of a piece, in the floating frame of reference formulation.
 *
 * Node n is at centre + rotation (rest[n] + u[n]). The frame carries the rigid motion in double
 * precision, so u stays small enough for floats to resolve the strains of steel. A flex has a
 * constant model, which many can share, a state that outlasts a step, and a workspace. */
#ifndef SIM_ELEMENTS_FLEX_H
#define SIM_ELEMENTS_FLEX_H

#include "base/parallel.h"
#include "elements/coarse_space.h"
#include "elements/plasticity.h"
#include "mechanics/fibre.h"
#include "mechanics/prony.h"

enum {
    SIM_BLOCK_NODES = 256, /* rows in one task of a pass over the nodes; even */
    SIM_HISTORY = 4,       /* correction pairs that L-BFGS keeps */
};

/* Elements are evaluated in batches, one to a SIMD lane. A patch is a run of batches, and one task.
 * It has a slot of its own for each row that it touches, so no two threads write the same force,
 * and the slots of a row are always summed in the same order. */
typedef struct {
    uint32_t first_batch, batch_count, first_slot, slot_count;
    bool has_term; /* its forces come from `term`, and not from elements */
    sim_term term;
} sim_patch;

typedef struct sim_element_type sim_element_type;

struct sim_flex_model {
    const sim_element_type *type;
    const fem_law *law;
    /* Vectors have a row for each node, then one for each node's rotation if it has any, and room
     * for an even number. */
    size_t node_count, row_count, block_count;
    size_t inner_count;        /* 0, or half of the nodes: the later half lie on an inner wall */
    uint32_t *nodes;           /* the body's number for each */
    fem_float4 *rest;          /* from the centre of mass at rest [m] */
    float *masses;             /* lumped, by row [kg] */
    fem_float4_mat3 *diagonal; /* each row's block of the stiffness at rest [N/m] */
    float (*floors)[2];        /* by node, or NULL: see elements/slivers.h */
    double stiffness;          /* the sum of the diagonal of K, over that of M [1/s^2] */
    float *contact_stiffness;  /* by node, or NULL to take it from the diagonal [N/m] */

    size_t tet_count, face_count; /* one of them is 0 */
    uint32_t *elements;           /* the body's number for each */
    bool plastic, creeps;         /* some element can yield or creep; some can creep or relax */
    size_t patch_count, slot_count;
    sim_patch *patches;
    uint32_t *slot_nodes;
    fem_groups block_slots; /* the slots, by the block of their row */

    /* Of tets. Tet i is in lane i % 8 of batch i / 8, and those that make cubes come first. */
    uint32_t (*corners)[4];
    sim_batch *batches;
    size_t cube_batch_count;
    sim_cube_batch *cube_batches;
    sim_ductility *ductility;                              /* by batch, if it is plastic */
    fem_lanes_fibre *fibres;                               /* by batch, times the volume; or NULL */
    size_t prony_count;                                    /* see elements/viscoelasticity.h */
    float prony_shares[FEM_LANES], prony_rates[FEM_LANES]; /* [1], [1/s] */
    sim_cell_member *cell_members; /* by tet, or NULL: see elements/pressure_cells.h */
    sim_cube_cells *cube_cells;    /* by batch of cubes, if there are cells */
    size_t cell_batch_count;
    sim_coarse_space coarse;
    size_t corner_count; /* the nodes that are not on edges */

    /* Of quadratic tets, or NULL: see elements/quadratic.h. They have no cubes, cells or coarse
     * space. */
    uint32_t (*edges)[FEM_TET_EDGES];
    struct sim_quadratic_batch *quadratics;

    const void *data; /* of faces: the element type's own */
    fem_pool pool;
};

/* The vectors of the state, with their names in a checkpoint. Within a step, u and d are the
 * explicit parts of the next stage. */
#define SIM_STATE_VECTORS(X)                                                                       \
    X(u, "displacements") /* [m] */                                                                \
    X(d, "velocities")    /* relative to the frame [m/s] */                                        \
    X(z, "unknowns")      /* of the last stage: see solve/stage.h [m] */                           \
    X(trend, "trends")    /* the mean rate of z over the last step, for the predictor [m/s] */

#define SIM_DECLARE_VECTOR(name, label) fem_float4 *name;
typedef struct {
    union {
        struct {
            SIM_STATE_VECTORS(SIM_DECLARE_VECTOR)
        };
        fem_float4
            *vectors[sizeof(struct {SIM_STATE_VECTORS(SIM_DECLARE_VECTOR)}) / sizeof(void *)];
    };
    uint8_t *yielded;                   /* by batch: whether `plastic_batches` is defined there */
    sim_plastic_batch *plastic_batches; /* likewise */
    fem_plastic *plastics;              /* by plastic face; a strain of 0 if it has not yielded */
    fem_lanes_tensor *history;          /* or NULL: see elements/viscoelasticity.h */
    fem_float4 *wind_forces;            /* by node of a shell, in world axes [N] */
} sim_flex_state;

enum { SIM_VECTOR_COUNT = FEM_COUNT(((sim_flex_state *)0)->vectors) };

/* A twist (at arm r the velocity is linear + angular x r), or a wrench (force and torque). */
typedef struct {
    fem_vec3 linear, angular;
} sim_spatial;

/* Dot products of the gradient g with the other vectors of L-BFGS [J]. */
typedef struct {
    double direction;
    double scaled, last_scaled; /* with H g, now and one iteration ago */
    double steps[SIM_HISTORY], changes[SIM_HISTORY];
} sim_dots;

/* A range of rows that is one task, and the partial sums of the last pass over it. */
typedef struct {
    _Alignas(64) uint32_t first, end, row_end; /* nodes up to `end`, and then rotations */
    uint32_t first_run, end_run, first_pin, end_pin;
    sim_spatial sum;
    fem_mat3 second_moment;
    double kinetic, noise;
    sim_dots dots;
} sim_block;

typedef struct {
    double strain_measure; /* about twice the elastic energy: sum of V |P|^2 / modulus [J] */
    bool flowing;          /* some element yielded or crept */
} sim_patch_result;

typedef struct {
    /* Inputs of the force kernels. The law is the model's, except in inversion recovery. */
    const fem_law *law;
    bool ignores_cells;   /* likewise: see model/inversion.h */
    double elapsed;       /* since the plastic state was committed; 0 in statics [s] */
    double damping;       /* beta [s] */
    bool is_static;       /* all that can relax has done so */
    bool measures_energy; /* of tets: the strain measure is exact, and the forces are not */
    /* Their results. */
    fem_float4 *slot_gradients; /* of the elastic energy: minus the force [N] */
    sim_patch_result *patches;
    fem_lanes *cell_stresses; /* by batch of pressure cells [Pa] */

    /* One stage: the gradient is that of the elastic energy, plus inertia * mass * (z - target),
     * minus `contact_forces`. The velocity is rate * (z - base). */
    double inertia, rate;
    fem_float4 *target, *base;
    fem_float4 *origin;         /* z at the start of the step */
    fem_float4 *arms;           /* rest + the predicted u */
    fem_float4 *contact_forces; /* [N] */
    fem_mat3 inverse_inertia;   /* about the frame's origin, at `arms` */

    /* The minimiser. */
    sim_block *blocks;
    fem_float4 *gradient, *direction, *scaled, *last_scaled;
    fem_float4 *steps[SIM_HISTORY], *changes[SIM_HISTORY]; /* of z, and of H g */
    uint32_t *hessian_index;                               /* by node: see contact_hessian.c */
    struct sim_preconditioner *preconditioner;
    fem_float4 *tie_gradients; /* by node, if there are ties [N] */
    fem_mat3 frame;            /* the piece's rotation, as the pins and ties have it */
    bool distorted;            /* among contacts, and beyond small strain */
    double slowest;            /* the piece's lowest frequency [rad/s] */
    double factored_inertia;   /* the c of K + c M in its factor; 0 calls for a new one */
    const void *plan;          /* of a solver in solve/study, or NULL */
} sim_flex_work;

/* A Dirichlet condition: a row whose motion along some world axes is prescribed. */
typedef struct {
    fem_float4_mat3 free; /* projects on the other axes, in the piece's frame */
    uint32_t node, axes;
} sim_pin;

/* A material point, as a weighted sum of nodes. */
typedef struct {
    uint32_t count, nodes[FEM_TET_NODES];
    float weights[FEM_TET_NODES];
} sim_node_weights;

static inline fem_float4 sim_weighted(const sim_node_weights *point, const fem_float4 *vector)
{
    fem_float4 sum = {0};
    for (uint32_t i = 0; i < point->count; i++)
        sum += point->weights[i] * vector[point->nodes[i]];
    return sum;
}

/* A Dirichlet condition between the nodes of a quadratic tet, which a stiff spring enforces. */
typedef struct {
    fem_float4_mat3 fixed; /* projects on its axes, in the piece's frame */
    fem_float4 target;     /* for z [m] */
    fem_float4 gradient;   /* of its spring, at the last evaluation [N] */
    sim_node_weights at;
    fem_vec3 rest;         /* in the body's coordinates [m] */
    fem_vec3 start;        /* that, with the placement's offsets */
    float stiffness;       /* [N/m] */
    uint32_t origin, axes; /* the former is its number among the placement's nodes */
} sim_tie;

struct sim_flex {
    const sim_flex_model *model;
    sim_flex_state state;
    sim_flex_work work;
    size_t pin_count, clamp_count;
    sim_pin *pins; /* by row: those of nodes, and then the clamps, which fix rotations */
    size_t tie_count;
    sim_tie *ties;
    struct sim_pressure_load *pressure; /* or NULL: see elements/pressure_load.h */
    sim_flex_model *own_model;          /* NULL if the model is shared */
    fem_pool pool;
};

/* What a model is built from: some nodes and elements of a mesh, in the coarse grid's order. */
typedef struct {
    const sim_element_type *type;
    const fem_law *law;
    const fem_mesh *mesh;
    const fem_materials *materials;
    const fem_coarse_grid *coarse_grid;
    const double *node_masses;
    fem_indices nodes, elements;
    fem_vec3 rest_centre;
    uint32_t *numbers; /* by node of the mesh: receives the model's number for each of `nodes` */
    const fem_threads *threads;
} sim_flex_source;

/* The operations of one kind of element. */
struct sim_element_type {
    bool has_rotations; /* each node has a second row: see elements/node_rotation.h */
    bool is_fabric;     /* it buckles under any load, so no frame can follow it */
    /* Gets a model with its counts, nodes and elements, which it may reorder before it calls
     * sim_flex_model_place_nodes. Sets the patches and slots, the diagonal and its own data. */
    void (*build)(sim_flex_model *model, const sim_flex_source *source);
    /* Sets a patch's slots and its result at the displacements z. */
    void (*evaluate)(sim_flex *flex, size_t patch, const fem_float4 *z);
    /* Makes the plastic flow at z permanent; only for a patch that is flowing. */
    void (*commit)(sim_flex *flex, size_t patch, const fem_float4 *z);
};

extern const sim_element_type SIM_TET_ELEMENTS, SIM_QUADRATIC_ELEMENTS, SIM_SHELL_ELEMENTS,
    SIM_SPRING_WALL_ELEMENTS, SIM_FABRIC_ELEMENTS;

sim_flex_model *sim_flex_model_new(const sim_flex_source *source);
void sim_flex_model_place_nodes(sim_flex_model *model, const sim_flex_source *source);
void sim_flex_model_free(sim_flex_model *model);

/* Undeformed and still. */
sim_flex *sim_flex_new(const sim_flex_model *model);
void sim_flex_free(sim_flex *flex);

static inline void sim_flex_evaluate(sim_flex *flex, size_t patch, const fem_float4 *z)
{
    flex->model->type->evaluate(flex, patch, z);
}

static inline size_t sim_flex_outer_count(const sim_flex *flex)
{
    return flex->model->node_count - flex->model->inner_count;
}

static inline size_t sim_flex_element_count(const sim_flex *flex)
{
    return flex->model->tet_count + flex->model->face_count;
}

/* Quadrature points. An element that is not a quadratic tet has one. */
static inline size_t sim_points_per_tet(const sim_flex_model *model)
{
    return model->edges ? FEM_TET_POINTS : 1;
}

static inline size_t sim_flex_point_count(const sim_flex *flex)
{
    return sim_points_per_tet(flex->model) * sim_flex_element_count(flex);
}

/* The length of `batches`. */
static inline size_t sim_point_batches(const sim_flex_model *model)
{
    return sim_points_per_tet(model) * sim_ceil_div(model->tet_count, FEM_LANES);
}

/* Of a point, in the batches. */
static inline size_t sim_point_batch(const sim_flex_model *model, size_t point)
{
    size_t count = sim_points_per_tet(model);
    return point / count / FEM_LANES * count + point % count;
}

static inline size_t sim_point_lane(const sim_flex_model *model, size_t point)
{
    return point / sim_points_per_tet(model) % FEM_LANES;
}

/* The corners, and then the nodes of the edges. Returns how many. */
static inline int sim_tet_nodes(uint32_t nodes[FEM_TET_NODES], const sim_flex_model *model,
                                size_t tet)
{
    __builtin_memcpy(nodes, model->corners[tet], sizeof *model->corners);
    if (model->edges)
        __builtin_memcpy(nodes + 4, model->edges[tet], sizeof *model->edges);
    return model->edges ? FEM_TET_NODES : 4;
}

static inline bool sim_flex_is_plate(const sim_flex *flex)
{
    return flex->model->type->has_rotations;
}

/* Where node n is in the body's rest shape. */
fem_vec3 sim_flex_rest_point(const sim_flex_model *model, const fem_mesh *mesh, size_t n);

/* The sum of the patches' strain measures [J]. */
double sim_flex_strain(const sim_flex *flex);
/* Of its nodes, relative to the frame [J]. */
double sim_flex_kinetic_energy(const sim_flex *flex);
sim_spatial sim_flex_block_sum(const sim_flex *flex);

/* The trace of a row's block of the stiffness at rest [N/m]. */
static inline float sim_stiffness_trace(const sim_flex_model *model, size_t row)
{
    const fem_float4 *block = model->diagonal[row].column;
    return block[0][0] + block[1][1] + block[2][2];
}

/* Against a contact, with its neighbours fixed [N/m]. */
static inline double sim_node_stiffness(const sim_flex_model *model, size_t node)
{
    return model->contact_stiffness ? model->contact_stiffness[node]
                                    : sim_stiffness_trace(model, node) / 3;
}

/* A row's inertia term in the current stage [N/m]. */
static inline double sim_inertia_term(const sim_flex *flex, size_t row)
{
    return flex->work.inertia * flex->model->masses[row];
}

/* Projects on some of the world's axes, in a frame with this rotation. */
fem_mat3 sim_axes_projection(fem_mat3 rotation, uint32_t axes);

/* Sets `tie_gradients` at z. */
void sim_ties_evaluate(sim_flex *flex);

/* Projects on the axes that a pin fixes. */
static inline fem_mat3 sim_pin_fixed(const sim_pin *pin)
{
    return fem_mat_add_scaled(fem_mat_identity(), -1, fem_mat_from_float4(&pin->free));
}

/* Removes from a vector what lies along the fixed axes of pins and clamps `first` up to `end`. */
static inline void sim_pins_project(const sim_flex *flex, size_t first, size_t end,
                                    fem_float4 *vector)
{
    for (size_t p = first; p < end; p++) {
        const sim_pin *pin = &flex->pins[p];
        vector[pin->node] = fem_float4_apply(&pin->free, vector[pin->node]);
    }
}

/* The mean plastic strain in each of a batch of tets. */
FEM_INLINE fem_lanes sim_plastic_strains(const sim_flex *flex, size_t batch)
{
    size_t count = sim_points_per_tet(flex->model);
    fem_lanes sum = {0};
    for (size_t b = count * batch; flex->state.yielded && b < count * (batch + 1); b++)
        if (flex->state.yielded[b])
            sum += flex->state.plastic_batches[b].strain;
    return sum / (float)count;
}

#endif
