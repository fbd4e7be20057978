/* The model of a body: all that is the same wherever it is placed and whatever happens to it.
 * Any number of bodies, in any number of worlds, may share one. */
#ifndef SIM_MODEL_MODEL_H
#define SIM_MODEL_MODEL_H

#include "base/arena.h"
#include "body/topology.h"
#include "elements/flex.h"
#include "mechanics/colouring.h"

/* What belongs to each piece of a topology: nodes and elements, in the coarse grid's order if there
 * is one, and the triangles of the collision mesh that are exposed. */
typedef struct {
    fem_groups nodes, elements, triangles;
} sim_partition;

typedef struct {
    double mass;            /* [kg] */
    double gyration_radius; /* [m] */
    double bounding_radius; /* from the centre to the farthest point at rest [m] */
    fem_vec3 rest_centre;   /* of mass */
    fem_mat3 inertia;       /* about that [kg m^2] */
} sim_mass_properties;

typedef struct sim_model {
    fem_asset asset;
    fem_coarse_grid coarse_grid;
    fem_colouring colouring; /* only for a solver that needs it */
    const fem_law *law;      /* `own_law`, or NULL without elements */
    fem_law own_law;
    const sim_element_type *element_type;
    /* Set by the world, from the layers that depend on this one. */
    void (*add_preconditioner)(sim_flex *flex);
    struct sim_fracture_graph *graph; /* NULL unless it has marked faces */

    /* Before any break. */
    fem_topology unbroken;
    sim_partition partition;
    size_t piece_count;              /* 0 for a surface, which is only drawn */
    sim_mass_properties *properties; /* by piece */
    sim_flex_model **flexes;         /* by piece; each NULL in a rigid body */
    uint32_t *node_numbers;          /* of each node within its piece */
    double mass, gyration_radius;    /* in all [kg], and of the heaviest piece [m] */
    fem_pool pool;
    fem_allocator allocator;
} sim_model;

/* Expects `asset`, `coarse_grid` and `colouring`, and builds the rest of this layer's. */
fem_status sim_model_build(sim_model *model, const fem_threads *threads, fem_error *err);
void sim_model_release(sim_model *model);

sim_partition sim_partition_new(const sim_model *model, const fem_topology *topology);
void sim_partition_free(sim_partition *partition);

static inline fem_indices sim_group(const fem_groups *groups, size_t number)
{
    const uint32_t *start = groups->start + number;
    return (fem_indices){groups->members + start[0], start[1] - start[0], 0};
}

sim_mass_properties sim_mass_of_nodes(const sim_model *model, const fem_topology *topology,
                                      fem_indices nodes);

/* For one piece of a partition. It lacks the centre, the numbers and the threads. */
sim_flex_source sim_flex_source_of(const sim_model *model, const fem_topology *topology,
                                   const sim_partition *partition, size_t number);

/* The inertia tensor of masses with this second moment, the sum of m r r^T. */
static inline fem_mat3 sim_inertia_of(fem_mat3 second_moment)
{
    return fem_mat_add_scaled(fem_mat_diagonal(fem_mat_trace(second_moment)), -1, second_moment);
}

#endif
