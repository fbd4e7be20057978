/* Springs between two nodes: see mechanics/springs.h. */
#ifndef SIM_ELEMENTS_SPRINGS_H
#define SIM_ELEMENTS_SPRINGS_H

#include "elements/patch_builder.h"
#include "mechanics/springs.h"

typedef struct {
    sim_lanes_vec3 rest; /* from the first node to the second [m] */
    fem_lanes length;    /* of that */
    fem_lanes stiffness; /* [N/m]; 0 in a lane with no spring */
    sim_term_node nodes[2];
} sim_spring_batch;

/* Springs of which some are softer in compression, or have a strain limit. */
typedef struct {
    sim_spring_batch plain;
    fem_lanes slack;        /* subtracted from the extension [m] */
    fem_lanes compression;  /* the share of the stiffness under compression */
    fem_lanes onset, range; /* of the extension, over which the limit ramps up [m] */
    fem_lanes stiffening;   /* added tension / (extension - onset)^2 [N/m^2] */
} sim_limited_spring_batch;

FEM_DECLARE_VARIANTS(sim_term_function, sim_springs_evaluate);
FEM_DECLARE_VARIANTS(sim_term_function, sim_limited_springs_evaluate);

/* Adds springs to the patches. `rest` has the positions of the model's nodes. */
void sim_springs_add(sim_patch_builder *work, const fem_springs *springs, const fem_vec3 *rest);

#endif
