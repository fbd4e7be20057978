/* Springs between two nodes: see mechanics/springs.h. */
#ifndef FEMSTEP_MODELS_SPRINGS_H
#define FEMSTEP_MODELS_SPRINGS_H

#include "mechanics/springs.h"
#include "models/patching.h"

typedef struct {
    fem_lanes_vec3 rest; /* from the first node to the second [m] */
    fem_lanes length;    /* of that */
    fem_lanes stiffness; /* [N/m]; 0 in a lane with no spring */
    fem_term_node nodes[2];
} fem_spring_batch;

/* Springs of which some give way to compression, or have a limit. */
typedef struct {
    fem_spring_batch plain;
    fem_lanes slack;        /* taken from the extension [m] */
    fem_lanes squeezed;     /* the share of its stiffness that it has when that is negative */
    fem_lanes onset, range; /* of the extension, in which the limit takes hold [m] */
    fem_lanes firming;      /* the tension that this adds, over the square of that part [N/m^2] */
} fem_thread_batch;

FEM_DECLARE_VARIANTS(fem_term_function, fem_springs_evaluate);
FEM_DECLARE_VARIANTS(fem_term_function, fem_threads_evaluate);

/* Adds springs to a piece's patches. Their nodes are the piece's, with these rest
 * positions. */
void fem_springs_add(fem_patching *work, const fem_springs *springs, const fem_vec3 *rest);

#endif
