/* Shell FEM: a flex made of the plates of mechanics/plate.h. */
#ifndef SIM_ELEMENTS_SHELL_H
#define SIM_ELEMENTS_SHELL_H

#include "elements/flex.h"
#include "mechanics/plate.h"

enum { SIM_SHELL_PATCH_BATCHES = 64 };

/* The `data` of a model of SIM_SHELL_ELEMENTS. */
typedef struct {
    fem_plates plates;
    fem_cholesky pattern; /* the symbolic factorisation of its stiffness */
    fem_groups colours;   /* of patches that share no node, and so are assembled in parallel */
    size_t colour_count;
} sim_shell;

/* Node n with these displacements and rotations. */
FEM_INLINE fem_plate_node sim_shell_node(const sim_flex_model *model, const fem_float4 *z, size_t n)
{
    fem_plate_node node = {__builtin_convertvector(z[n], fem_double4),
                           __builtin_convertvector(z[model->node_count + n], fem_double4)};
    if (model->law->objective) {
        fem_double4 squares = node.rotation * node.rotation;
        double half = 8 / (16 + squares[0] + squares[1] + squares[2]);
        node.rotation =
            half * (node.rotation + (fem_double4){0, 0, 0, 4}) - (fem_double4){0, 0, 0, 1};
    }
    return node;
}

static inline fem_plate_options sim_shell_options(sim_flex *flex)
{
    return (fem_plate_options){flex->model->law->objective, flex->state.plastics, false,
                               flex->work.elapsed,          flex->work.damping,   .rounding = 0};
}

/* The element type's `evaluate`, or its `commit`. */
typedef void sim_shell_function(sim_flex *flex, size_t index, const fem_float4 *z, bool commits);
FEM_DECLARE_VARIANTS(sim_shell_function, sim_shell_evaluate);

/* Sets a matrix of the shell's pattern to its tangent stiffness at these nodes. */
void sim_shell_assemble(fem_cholesky *matrix, const sim_flex_model *model,
                        const fem_plate_options *options, const fem_plate_node *nodes,
                        const fem_threads *threads);

#endif
